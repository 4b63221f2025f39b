"""The two models of a Godot project, the scenery and the player, with a node for each target and platform."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...geometry.arrays import Floats
from ...godot.level_scene import USUAL_LIGHT, Setting, Walker, placed
from ...godot.models import ModelNode, model_file
from ...levels.vectors import Vec
from ..members import lineage, with_attached
from .godot_meshes import Freezer, Frozen, as_gltf
from .parts import Part
from .reading import Reading
from .recording import followed_by
from .surveying import walker_of


class Carrier(NamedTuple):
    """A node that the director finds by its name, and that the game may move."""

    name: str
    position: Vec


class Models:
    def __init__(self, reading: Reading, frozen: Freezer, player: Part) -> None:
        self._reading, self._frozen, self._floor = reading, frozen, reading.layout.scene.camon.level.floor
        self._player = _followed(player)
        self._body = with_attached([self._player.obj], reading.layout.scene.objects)
        self._own: list[Frozen] = []
        self._scenery: list[Frozen] = []
        for surface in frozen.surfaces:
            is_own = surface.owner in self._body or self._player in _chain_of(surface)
            (self._own if is_own else self._scenery).append(surface)
        self._carriers = dict(self._find_carriers())
        self.walker = self._measure_walker()

    def scenery(self) -> bytes:
        carriers = {part: carrier for part, carrier in self._carriers.items() if part.obj not in self._body}
        return self._model("CamOn Scenery", self._scenery, carriers, np.eye(4))

    def player(self) -> bytes:
        carriers = {part: carrier for part, carrier in self._carriers.items() if part.obj in self._body}
        to_figure = np.linalg.inv(placed(self.walker.feet, self.walker.heading))
        return self._model("CamOn Player", self._own, carriers, to_figure)

    def setting(self) -> Setting:
        heights = [self._reading.metres * surface.corners[:, 2].min() for surface in self._scenery]
        light = USUAL_LIGHT if self._frozen.light is None else _vec(self._frozen.light)
        return Setting(float(min(heights, default=self.walker.feet[2])), light)

    def _find_carriers(self) -> Iterator[tuple[Part, Carrier]]:
        """The models have no skeletons, so a target on a bone gets no node."""
        level, items = self._reading.level, self._reading.layout.items
        for target in level.targets:
            if target.id != level.player and not target.bone:
                part = _followed(items[target.id].part)
                instance = "".join(f"{instancer.name}/" for instancer in part.instancers)
                yield part, Carrier(instance + target.node.removeprefix(instance), target.position)
        for platform in level.platforms:
            yield items[platform.id].part, Carrier(platform.name, platform.position)

    def _model(self, name: str, surfaces: list[Frozen], carriers: dict[Part, Carrier], space: Floats) -> bytes:
        """Carriers come first, because Godot numbers the later nodes of one name."""
        places = {part: index for index, part in enumerate(carriers)}

        def first_of(chain: list[Part]) -> int | None:
            return next((places[part] for part in chain if part in places), None)

        nodes = [
            ModelNode(carrier.name, space @ placed(carrier.position), first_of(_chain(part)[1:]))
            for part, carrier in carriers.items()
        ]
        meshes, mesh_names = as_gltf(surface.mesh for surface in surfaces)
        in_metres = space @ np.diag([self._reading.metres] * 3 + [1])
        passable = set(self._floor.ignored.all_objects) if self._floor.ignored else set()
        for surface in surfaces:
            parent = first_of(_chain_of(surface))
            marks = ("passable",) * bool(passable & {surface.owner, surface.source})
            marks += ("movable",) * (parent is not None)
            matrix = in_metres @ surface.matrix
            nodes.append(ModelNode(surface.source.name, matrix, parent, mesh_names[surface.mesh], marks))
        return model_file(name, nodes, meshes)

    def _measure_walker(self) -> Walker:
        """As the audit has it, so that the two agree."""
        reading = self._reading
        target = reading.player
        side = reading.recording.moments[reading.recording.first].world(self._player)[:3, 0]
        (height, radius, _, *moves), (_, _, ground) = walker_of(reading)
        feet, origin = (
            (target.position.x, target.position.y, float(ground)),
            (0.0, 0.0, float(target.position.z - ground)),
        )
        step, slope, jump_height, jump_reach = moves
        return Walker(
            feet,
            math.atan2(side[1], side[0]),
            origin,
            height,
            radius,
            step,
            slope,
            jump_height,
            jump_reach,
            bool(self._own),
        )


def _followed(target: Part) -> Part:
    followed: Any = followed_by(target.obj)[0]
    if followed is None:
        return target
    is_inside = target.instancers and followed.name in target.instancers[-1].instance_collection.all_objects
    return Part(followed, target.instancers if is_inside else ())


def _chain(part: Part) -> list[Part]:
    """The part and all that carries it, nearest first."""
    outside = _chain(Part(part.instancers[-1], part.instancers[:-1])) if part.instancers else []
    return [Part(obj, part.instancers) for obj in lineage(part.obj)] + outside


def _chain_of(surface: Frozen) -> list[Part]:
    return _chain(Part(surface.source, () if surface.source == surface.owner else (surface.owner,)))


def _vec(vector: Floats) -> Vec:
    return float(vector[0]), float(vector[1]), float(vector[2])
