"""The search trees of obstacles, built when they are first needed."""

import hashlib
import random
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from ..meshes import Mesh
from .casters import Caster
from .obstacles import Obstacle

Tree = TypeVar("Tree")
CACHED_MOVER_TRIANGLES = 1_500_000  # beyond this, poses of deforming movers are dropped, and rebuilt when needed


class _TreeCache(Generic[Tree]):
    def __init__(self, build: Callable[[Mesh], Tree]) -> None:
        self._build, self._room = build, CACHED_MOVER_TRIANGLES
        self._lasting: WeakKeyDictionary[Mesh, Tree] = WeakKeyDictionary()  # each goes with its mesh
        self._poses: dict[Mesh, Tree] = {}
        self._dice = random.Random(0)

    def of(self, obstacle: Obstacle, mesh: Mesh) -> Tree:
        built = self._lasting if len(obstacle.meshes) == 1 else self._poses
        if mesh not in built:
            if built is self._poses:
                self._room -= len(mesh.triangles)
            while self._room < 0 and self._poses:
                # Not the oldest: solvers sweep through the shot again and again, and would never find a pose kept.
                del self._poses[dropped := self._dice.choice(list(self._poses))]
                self._room += len(dropped.triangles)
            built[mesh] = self._build(mesh)
        return built[mesh]


class Trees:
    """A cache of ray trees and nearest-point trees, which one solve can hand to the next."""

    def __init__(self, caster: Caster) -> None:
        self.caster, self.rays, self.points = caster, _TreeCache(caster.ray_tree), _TreeCache(caster.point_tree)
        self._chunks: dict[tuple[bytes, int | None], Mesh] = {}

    def with_known_meshes(self, obstacles: list[Obstacle]) -> list[Obstacle]:
        """A still chunk that is as it was last time gets its trees again. Those of the others are dropped."""
        earlier, self._chunks, found = self._chunks, {}, []
        for obstacle in obstacles:
            if not obstacle.moves:
                mesh = obstacle.meshes[0]
                shape = hashlib.blake2b(mesh.vertices.tobytes() + mesh.triangles.tobytes()).digest()
                key = shape, mesh.transparency and mesh.transparency.checksum
                self._chunks[key] = earlier.get(key, mesh)
                obstacle = replace(obstacle, meshes=(self._chunks[key],))
            found.append(obstacle)
        return found
