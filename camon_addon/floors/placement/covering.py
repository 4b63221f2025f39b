"""Choosing few cameras that cover the floor: rails first, then a greedy set cover, then removing spare cameras."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...core.progress import Progress, Work, portion
from ...geometry.arrays import Bools, Floats, Ints, distances_along, length
from .corridors import SHORTEST, find_corridors, rails_along
from .placed_camera import CameraJudge, CameraSetup, Coverage
from .viewpoint_search import CANDIDATES, eyes_seeing, sample_of, search_viewpoints

# The least floor that earns a camera, in squares of the player's height. It is smaller while over SPARED is bare.
WORTH_A_CAMERA, WORTH_A_CAMERA_IN_NEED = 0.2, 0.04
SPARED = 0.008
LEAST_SIDE_PATCH = 5.0  # a smaller patch, apart from a camera's main one, would make for short shots
CLOSING = 0.2  # of a spot's worth, for each player height by which a rail camera must close in
HELPERS = 3  # the neighbours that try to take over from a camera


class ChosenCamera(NamedTuple):
    """A camera of the covering, with the floor that it is responsible for."""

    setup: CameraSetup
    cover: Coverage
    held: Ints  # the spots that count as covered by it


class Covering:
    """The search for cameras that cover the wanted spots. A bare spot is one that no camera covers yet."""

    def __init__(self, judge: CameraJudge, wanted: Bools, rng: np.random.Generator) -> None:
        self._judge, self._floor, self._wanted, self._rng = judge, judge.floor, wanted, rng
        self._spots_in_a_square = judge.floor.walker.height**2 / judge.floor.spot_area
        self.placed: list[ChosenCamera] = []

    def run(self) -> Work[list[ChosenCamera]]:
        if self._judge.goals.kind == "auto":
            yield from portion(self._lay_rails(), 0, 0.15)
        yield from portion(self._fill(), 0.15, 0.4)
        yield from portion(self._thin_out(), 0.4, 0.9)
        yield from portion(self._fill(), 0.9, 1)
        return self.placed

    def _bare(self, placed: list[ChosenCamera]) -> Bools:
        bare = self._wanted.copy()
        for camera in placed:
            bare[camera.held] = False
        return bare

    def _worth_a_camera(self, bare: Bools) -> float:
        is_enough = bare.sum() <= SPARED * self._wanted.sum()
        return (WORTH_A_CAMERA if is_enough else WORTH_A_CAMERA_IN_NEED) * self._spots_in_a_square

    def _placed(self, setup: CameraSetup, bare: Bools) -> ChosenCamera:
        cover = self._judge.cover(setup)
        good = cover.spots[cover.is_good & self._wanted[cover.spots]]
        patches = self._floor.patches(good)
        gains = np.bincount(patches, bare[good], minlength=1)
        is_large = np.bincount(patches)[patches] >= LEAST_SIDE_PATCH * self._spots_in_a_square
        return ChosenCamera(setup, cover, good[is_large | (patches == gains.argmax())])

    def _best(
        self, setups: list[CameraSetup], bare: Bools, incumbent: ChosenCamera | None = None
    ) -> ChosenCamera | None:
        rivals = [self._placed(setup, bare) for setup in setups] + ([incumbent] if incumbent else [])

        def gain(camera: ChosenCamera) -> float:
            spots = camera.held[bare[camera.held]]
            rows = np.searchsorted(camera.cover.spots, spots)
            closing = camera.cover.closing[rows] / self._floor.walker.height
            return float((self._judge.worth(spots, camera.cover.yaws[rows]) - CLOSING * closing).sum())

        return max(rivals, key=gain, default=None)

    def _lay_rails(self) -> Work[None]:
        corridors = yield from portion(find_corridors(self._floor, self._judge.flow), 0, 0.4)
        railless = self._wanted.copy()
        for done, line in enumerate(corridors):
            yield Progress(0.4 + 0.6 * done / len(corridors), "Laying rails")
            gaps, nearest = KDTree(line[:, :3]).query(self._floor.spots.feet)
            along = gaps <= np.minimum(line[nearest, 3], np.median(line[:, 3])) / 2 + self._floor.spots.spacing
            bare = railless & along
            line_length = distances_along(line[:, :3])[-1]
            least = max(0.4 * along.sum(), 0.5 * SHORTEST * along.sum() * self._floor.walker.height / line_length)
            if bare.sum() >= least:
                best = self._best(list(rails_along(self._judge, line)), along & self._wanted)
                if best and bare[best.held].sum() >= least:
                    self.placed.append(best)
                    # What it glimpses of other corridors must not keep those from having rails of their own.
                    railless[best.held[along[best.held]]] = False
        self.placed = [self._without_side_streets(camera) for camera in self.placed]

    def _without_side_streets(self, camera: ChosenCamera) -> ChosenCamera:
        """Return a rail camera without the floor that it must close in on, where another rail sees that at ease."""
        at_ease, cover = np.zeros(len(self._wanted), dtype=bool), camera.cover
        for other in (each.cover for each in self.placed):
            at_ease[other.spots[other.is_good & (other.closing == 0)]] = True
        kept = (cover.closing == 0) | ~at_ease[cover.spots]
        cover = cover._replace(is_good=cover.is_good & kept, visible=cover.visible * kept)
        return ChosenCamera(camera.setup, cover, np.intersect1d(camera.held, cover.spots[kept]))

    def _fill(self) -> Work[None]:
        bare, given_up = self._bare(self.placed), ~self._wanted
        total, radius = max(bare.sum(), 1), self._floor.walker.height
        while len(left := np.flatnonzero(bare & ~given_up)):
            yield Progress(1 - len(left) / total, "Placing cameras")
            patches = self._floor.patches(left)
            largest = left[patches == np.bincount(patches).argmax()]
            if len(largest) < self._worth_a_camera(bare) / 2:
                return
            pivot = self._floor.middles[self._rng.choice(largest)]
            best = self._best(self._candidates(bare, pivot, 3 * CANDIDATES), bare)
            if best and bare[best.held].sum() >= self._worth_a_camera(bare):
                self.placed.append(best)
                bare[best.held], radius = False, self._floor.walker.height
            else:  # giving up ever more, so that goals out of reach fail soon
                given_up[largest[length(self._floor.middles[largest] - pivot) < radius]] = True
                radius *= 1.3

    def _candidates(self, bare: Bools, pivot: Floats, fresh: int, *eyes: Floats) -> list[CameraSetup]:
        """Return cameras for the bare spots round a point. The near spots are sampled more densely."""
        near = self._judge.spots_near(pivot, 1.2 * self._judge.reach())
        if not len(near := near[bare[near]]):
            return []
        away = length(self._floor.middles[near] - pivot) / self._floor.walker.height
        spots, weights = sample_of(near, 1 / (4 + away**2), self._rng)
        nearest = near[np.argsort(away, kind="stable")[: round(4 * self._spots_in_a_square)]]
        first = np.vstack([eyes_seeing(self._judge, nearest, fresh, self._rng), *eyes])
        return search_viewpoints(self._judge, spots, weights, first, self._rng)

    def _improved(self, placed: list[ChosenCamera], index: int) -> list[ChosenCamera]:
        """Return the cameras with one of them moved, to cover more of what the others leave bare."""
        camera, bare = placed[index], self._bare([*placed[:index], *placed[index + 1 :]])
        own = camera.held[bare[camera.held]]
        pivot = self._floor.middles[self._rng.choice(own if len(own) else camera.held)]
        best = self._best(self._candidates(bare, pivot, CANDIDATES, camera.setup.eye)[:2], bare, camera)
        return [*placed[:index], best or camera, *placed[index + 1 :]]

    def _thin_out(self) -> Work[None]:
        """Move each camera once, and then remove those whose neighbours can take over."""
        movable = [index for index, camera in enumerate(self.placed) if not camera.setup.rail]
        for done, index in enumerate(movable):
            yield Progress(0.3 * done / len(movable), "Moving cameras")
            self.placed = self._improved(self.placed, index)
        for done, index in enumerate(reversed(movable)):
            yield Progress(0.3 + 0.7 * done / len(movable), "Doing with fewer cameras")
            before, fewer = self._bare(self.placed), [*self.placed[:index], *self.placed[index + 1 :]]
            for helper in (*self._neighbours(fewer, self._bare(fewer) & ~before), None):
                after = self._bare(fewer)
                if after.sum() - before.sum() < self._worth_a_camera(after):
                    self.placed = fewer
                    break
                fewer = fewer if helper is None else self._improved(fewer, helper)

    def _neighbours(self, placed: list[ChosenCamera], lost: Bools) -> list[int]:
        rim = self._floor.grown(lost)
        touching = [(-rim[camera.held].sum(), index) for index, camera in enumerate(placed) if not camera.setup.rail]
        return [index for contact, index in sorted(touching)[:HELPERS] if contact]
