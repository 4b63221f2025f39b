"""How far the ground lies below characters. What stands still is asked once, for all frames."""

from typing import Any

import numpy as np

from ....geometry.arrays import UP, Floats
from ....geometry.rays.obstacles import PlacedMesh, still_chunks
from ....geometry.rays.world import World
from ...scene.ray_casters import choose_caster
from ...scene.still_scenery import scenery_without
from ...scene.surfaces import changing_objects
from .bodies import Bodies

DEPTH = 10_000.0  # down to which still ground is looked for, in Blender's units
BOXES = 32  # along each character's way, outside which no mesh is read
OWN_SURFACES = 12  # that a ray may pass on its way from a character's middle to the ground


class Ground:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self.changing: set[Any] = set()  # these must show on every frame that is watched
        self._middles: dict[Any, list[Floats]] = {key: [] for key in bodies}
        self._above_changing: dict[Any, list[float]] = {key: [] for key in bodies}
        self._still: list[PlacedMesh] = []

    def note_changes(self, depsgraph: Any) -> None:
        self.changing, _ = changing_objects(depsgraph)
        self.changing -= set.intersection(*self._bodies.values())  # a lone character is nobody's ground

    def watch(self, depsgraph: Any, middles: dict[Any, Floats]) -> None:
        """Take in the next frame."""
        for key, middle in middles.items():
            self._middles[key].append(middle)
            self._above_changing[key].append(_clearance(depsgraph, middle, self._bodies[key]))

    def read_still(self, depsgraph: Any) -> None:
        """After the last frame, with the whole scene showing."""
        ways = (way for middles in self._middles.values() for way in np.array_split(np.array(middles), BOXES))
        self._reach = np.array([(way.min(axis=0) - DEPTH * UP, way.max(axis=0)) for way in ways if len(way)])
        self._still = scenery_without(self.changing.union(*self._bodies.values()), depsgraph, self._reach)

    def clearances(self) -> dict[Any, Floats]:
        """For each frame that was watched; infinite over no ground."""
        middles = np.array(list(self._middles.values()))
        box = np.array([self._reach[:, 0].min(axis=0), self._reach[:, 1].max(axis=0)])
        world = World(list(still_chunks(self._still, box, True, box[1])), 1, choose_caster())
        shares = world.first_hits(np.zeros(len(middles), int), middles, middles - DEPTH * UP).fractions
        above_still = np.where(shares < 1, DEPTH * shares, np.inf)
        return dict(zip(self._middles, np.minimum(above_still, list(self._above_changing.values())), strict=True))


def _clearance(depsgraph: Any, point: Floats, body: set[Any]) -> float:
    start = point
    for _ in range(OWN_SURFACES):
        met, place, _, _, obj, _ = depsgraph.scene_eval.ray_cast(depsgraph, start.tolist(), (0, 0, -1))
        if not met:
            break
        if obj.original not in body:
            return float(point[2] - place[2])
        start = np.array(place, dtype=float) - 1e-3 * UP
    return np.inf
