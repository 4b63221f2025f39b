"""How far the ground lies below characters. Hold Height tells jumps by it."""

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Vector

from ....geometry.arrays import UP, Floats
from ....geometry.rays.obstacles import PlacedMesh, still_chunks
from ....geometry.rays.world import World
from ...scene.ray_casters import choose_caster
from ...scene.ray_hits import hits_along, surface_hits
from ...scene.still_scenery import scenery_without
from ...scene.surfaces import changing_objects
from .bodies import Bodies

DEPTH = 10_000.0  # down to which still ground is looked for, in Blender's units
BOXES = 32  # along each character's way, outside which no mesh is read


class Ground:
    """Casts rays at moving ground on each frame, and at still ground once for all frames."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self.changing: set[Object] = set()  # these must show on every frame that is watched
        self._middles: dict[Object, list[Floats]] = {key: [] for key in bodies}
        self._above_changing: dict[Object, list[float]] = {key: [] for key in bodies}
        self._still: list[PlacedMesh] = []

    def note_changes(self, depsgraph: Depsgraph) -> None:
        self.changing, _ = changing_objects(depsgraph)
        self.changing -= set.intersection(*self._bodies.values())  # a lone character is nobody's ground

    def watch(self, depsgraph: Depsgraph, middles: dict[Object, Floats]) -> None:
        """Take in the next frame."""
        for key, middle in middles.items():
            self._middles[key].append(middle)
            self._above_changing[key].append(_clearance(depsgraph, middle, self._bodies[key]))

    def read_still(self, depsgraph: Depsgraph) -> None:
        """Call this after the last frame, with the whole scene showing."""
        ways = (way for middles in self._middles.values() for way in np.array_split(np.array(middles), BOXES))
        self._reach = np.array([(way.min(axis=0) - DEPTH * UP, way.max(axis=0)) for way in ways if len(way)])
        self._still = scenery_without(self.changing.union(*self._bodies.values()), depsgraph, self._reach)

    def clearances(self) -> dict[Object, Floats]:
        """Return each character's height above the ground on each frame. It is infinite over no ground."""
        middles = np.array(list(self._middles.values()))
        box = np.array([self._reach[:, 0].min(axis=0), self._reach[:, 1].max(axis=0)])
        world = World(list(still_chunks(self._still, box, True, box[1])), 1, choose_caster())
        shares = world.first_hits(np.zeros(len(middles), int), middles, middles - DEPTH * UP).fractions
        above_still = np.where(shares < 1, DEPTH * shares, np.inf)
        return dict(zip(self._middles, np.minimum(above_still, list(self._above_changing.values())), strict=True))


def _clearance(depsgraph: Depsgraph, point: Floats, body: set[Object]) -> float:
    hits = hits_along(depsgraph, Vector(point.tolist()), Vector((0, 0, -1)), gap=1e-3)
    return next((float(point[2] - hit.place.z) for hit, _ in surface_hits(depsgraph, hits, without=body)), np.inf)
