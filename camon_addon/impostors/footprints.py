"""The parts of a crowd's ground that buildings and other obstacles take up."""

import numpy as np

from ..geometry.arrays import UP, Bools, Floats, transform
from ..geometry.meshes import Mesh, transform_bounds
from ..geometry.rays.casters import RayTree

MOST_CELLS = 512  # along a side
KNEE, CHEST = 0.25, 0.7  # of a member's height. What is lower than the knee is stepped over.
INDOORS = 0.8  # a roof over this share of the ground is that of the crowd's own hall


class Footprints:
    """A grid over the ground, on which obstacles are marked: what is under their roofs, and where their walls are."""

    def __init__(self, ground: Mesh, tree: RayTree, member_height: float) -> None:
        low, high = ground.bounds
        self._height, self._corner = member_height, low[:2]
        self._cell = max(member_height / 8, float((high - low)[:2].max()) / MOST_CELLS)
        shape = np.maximum(np.ceil((high - low)[:2] / self._cell), 1).astype(int)
        middles = self._corner + self._cell * (np.moveaxis(np.indices(shape.tolist()), 0, -1) + 0.5)
        above = np.dstack([middles, np.full(shape, high[2] + member_height)])
        drop = -UP * (high[2] - low[2] + 2 * member_height)
        triangles, fractions = tree.first_hit(*_rays(above, drop, np.eye(4)))
        self._floor = above + fractions.reshape(*shape, 1) * drop
        self._is_ground = triangles.reshape(shape) >= 0
        self._is_taken = np.zeros(shape, dtype=bool)

    def mark(self, obstacle: Mesh, tree: RayTree, matrix: Floats) -> None:
        low, high = transform_bounds(matrix, obstacle.bounds)
        first, last = (np.floor((end[:2] - self._corner) / self._cell).astype(int) for end in (low, high))
        cells = tuple(slice(max(start - 1, 0), max(stop + 2, 0)) for start, stop in zip(first, last, strict=True))
        floor, to_local = self._floor[cells], np.linalg.pinv(matrix)
        can_reach = self._is_ground[cells] & (floor[..., 2] + KNEE * self._height < high[2])
        if not can_reach.any():
            return

        def blocked(level: float, behind: Floats, span: Floats) -> Bools:
            found = np.zeros_like(can_reach)
            found[can_reach] = tree.blocked(
                *_rays(floor[can_reach] + level * self._height * UP - behind, span, to_local)
            )
            return found

        is_covered = blocked(KNEE, np.zeros(3), UP * (high[2] - floor[can_reach][:, 2].min()))
        if is_covered.sum() < INDOORS * self._is_ground.sum():
            self._is_taken[cells] |= is_covered
        for level in (KNEE, CHEST):
            for across in self._cell * np.eye(3)[:2]:
                self._is_taken[cells] |= blocked(level, across / 2, across)

    def rectangles(self) -> Floats:
        """Return the corners (n, 4, 3) of rectangles at height zero that cover the marked cells."""
        rows, ends = np.nonzero(np.diff(self._is_taken, axis=1, prepend=False, append=False))
        x, starts, stops = rows[::2], ends[::2], ends[1::2]
        corners = np.array([(x, starts), (x + 1, starts), (x + 1, stops), (x, stops)]).transpose(2, 0, 1)
        return np.pad(self._corner + self._cell * corners, [(0, 0), (0, 0), (0, 1)])


def _rays(starts: Floats, span: Floats, matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Return parallel rays in another space, as a `RayTree` takes them."""
    moved = transform(matrix, starts.reshape(-1, 3)).astype(np.float32)
    return moved, np.tile(matrix[:3, :3] @ span, (len(moved), 1)).astype(np.float32), np.ones(len(moved), np.float32)
