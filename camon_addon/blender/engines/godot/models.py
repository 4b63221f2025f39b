"""The two models of a Godot project, the scenery and the player, with a node for each target and platform."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from scipy.spatial import KDTree

from ....engines.godot.level_scene import USUAL_LIGHT, LevelBackdrop, Player, pose_matrix
from ....engines.godot.models import ModelNode, model_file
from ....geometry.arrays import Floats
from ....levels.vectors import Vec
from ...floors.surveying import walker_of
from ...levels.reading.moments import Moment
from ...levels.reading.parts import Part
from ...levels.reading.reader import Reading
from ...levels.reading.recording import followed_by
from ...properties.access import level_settings
from ...scene.members import instanced_collection, lineage, with_attached
from .gltf import as_gltf
from .meshes import FrozenSurface, SceneFreezer


class Carrier(NamedTuple):
    """A node that the director finds by its name, and that the game may move."""

    name: str
    position: Vec


class InstanceCopies:
    """Finds which nested instance a surface is, by its matrix: Blender names only the outermost instancer."""

    def __init__(self, owners: set[Object], moment: Moment) -> None:
        copies: dict[tuple[Object, Object], dict[Part, Floats]] = defaultdict(dict)
        for part in (part for owner in owners for part in _parts_within(Part(owner))):
            if np.isfinite(matrix := moment.world(part)).all():
                copies[part.selectable, part.obj][part] = matrix.ravel()
        self._copies = {key: (list(found), KDTree(list(found.values()))) for key, found in copies.items()}

    def part_of(self, surface: FrozenSurface) -> Part:
        if (key := (surface.owner, surface.source)) not in self._copies:
            return Part(surface.source, () if surface.source == surface.owner else (surface.owner,))
        parts, matrices = self._copies[key]
        return parts[matrices.query(surface.matrix.ravel())[1]]


class Models:
    """Splits the frozen surfaces into the scenery's model and the player's."""

    def __init__(self, reading: Reading, frozen: SceneFreezer, player: Part) -> None:
        self._reading, self._frozen = reading, frozen
        self._first = reading.recording.moments[reading.recording.first]
        figure = self._followed(player)
        self._body = with_attached([figure.obj], reading.layout.scene.objects)
        self._own = [surface for surface in frozen.surfaces if surface.owner in self._body]
        self._scenery = [surface for surface in frozen.surfaces if surface.owner not in self._body]
        self._carriers = dict(self._find_carriers())
        self._copies = InstanceCopies({part.selectable for part in self._carriers}, self._first)
        self.player = self._measure_player(figure)

    def scenery_file(self) -> bytes:
        carriers = {part: carrier for part, carrier in self._carriers.items() if part.selectable not in self._body}
        return self._model("CamOn Scenery", self._scenery, carriers, np.eye(4))

    def player_file(self) -> bytes:
        carriers = {part: carrier for part, carrier in self._carriers.items() if part.selectable in self._body}
        to_figure = np.linalg.inv(pose_matrix(self.player.feet, self.player.heading))
        return self._model("CamOn Player", self._own, carriers, to_figure)

    def backdrop(self) -> LevelBackdrop:
        heights = [self._reading.metres * surface.corners[:, 2].min() for surface in self._scenery]
        light = USUAL_LIGHT if self._frozen.light is None else tuple(self._frozen.light.tolist())
        return LevelBackdrop(float(min(heights, default=self.player.feet[2])), light)

    def _find_carriers(self) -> Iterator[tuple[Part, Carrier]]:
        """Yield a node for each target and platform. A target on a bone gets none: the models have no skeletons."""
        level, items = self._reading.level, self._reading.layout.items
        for target in level.targets:
            if target.id != level.player and not target.bone:
                part = self._followed(items[target.id].part)
                instance = "".join(f"{instancer.name}/" for instancer in part.instancers)
                yield part, Carrier(instance + target.node.removeprefix(instance), target.position)
        for platform in level.platforms:
            yield items[platform.id].part, Carrier(platform.name, platform.position)

    def _model(self, name: str, surfaces: list[FrozenSurface], carriers: dict[Part, Carrier], space: Floats) -> bytes:
        """Return one model as a .glb file. Carriers come first, because Godot renames the later nodes of one name."""
        places = {part: index for index, part in enumerate(carriers)}

        def first_of(chain: list[Part]) -> int | None:
            return next((places[part] for part in chain if part in places), None)

        nodes = [
            ModelNode(carrier.name, space @ pose_matrix(carrier.position), first_of(_chain(part)[1:]))
            for part, carrier in carriers.items()
        ]
        meshes, mesh_names = as_gltf(surface.mesh for surface in surfaces)
        in_metres = space @ np.diag([self._reading.metres] * 3 + [1])
        ignored = level_settings(self._reading.layout.scene).floor.ignored
        passable = set(ignored.all_objects if ignored else ())
        for surface in surfaces:
            parent = first_of(_chain(self._copies.part_of(surface)))
            flags = {"passable": bool(passable & {surface.owner, surface.source}), "movable": parent is not None}
            marks = tuple(mark for mark, is_set in flags.items() if is_set)
            matrix = in_metres @ surface.matrix
            nodes.append(ModelNode(surface.source.name, matrix, parent, mesh_names[surface.mesh], marks))
        return model_file(name, nodes, meshes)

    def _followed(self, target: Part) -> Part:
        followed = self._reading.layout.item(followed_by(target.obj)[0], target, ("targets",))
        return followed.part if followed else target

    def _measure_player(self, figure: Part) -> Player:
        """Measure the player as the audit does, so that the two agree."""
        walker, (_, _, ground) = walker_of(self._reading)
        x, y, z = self._reading.player.position
        axes = self._first.world(figure)[:3, :3]
        side = -axes[:, 0] if np.linalg.det(axes) < 0 else axes[:, 0]  # a mirror image's left is on its right
        return Player(walker, (x, y, float(ground)), math.atan2(side[1], side[0]), float(z - ground), bool(self._own))


def _parts_within(part: Part) -> Iterator[Part]:
    """Yield every part that this one instances, however deep."""
    if (collection := instanced_collection(part.obj)) and part.obj not in part.instancers:
        for obj in collection.all_objects:
            yield (inner := Part(obj, (*part.instancers, part.obj)))
            yield from _parts_within(inner)


def _chain(part: Part) -> list[Part]:
    """The part and all that carries it, nearest first."""
    outside = _chain(Part(part.instancers[-1], part.instancers[:-1])) if part.instancers else []
    return [Part(obj, part.instancers) for obj in lineage(part.obj)] + outside
