"""The two models of a Godot project, the scenery and the player, with a node for all that moves or is aimed at."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from bpy.types import Object, ViewLayer
from scipy.spatial import KDTree

from ....core.progress import Work
from ....engines.godot.gaits import gaits_in, looped
from ....engines.godot.level_scene import Player, pose_matrix
from ....engines.godot.models import STILL, Clip, ModelNode, model_file
from ....geometry.arrays import Floats
from ....levels.vectors import Vec
from ...data.keys.animation import moves_itself
from ...data.units import frame_rate
from ...floors.surveying import walker_of
from ...levels.reading.moments import Moment
from ...levels.reading.parts import Part
from ...levels.reading.reader import Reading
from ...levels.reading.recording import followed_by
from ...properties.access import level_settings
from ...scene.members import carrying_bone, instanced_collection, lineage, main_rig, posing_armature, with_attached
from .gltf import as_gltf
from .meshes import FrozenSurface, SceneFreezer
from .motion import Motion, read_motion
from .skeletons import Skeleton


class Carrier(NamedTuple):
    """A node that the timeline or the game moves, and that the director finds by its name."""

    name: str
    position: Vec


class Piece(NamedTuple):
    """A surface with its place in the scene, and the armature that poses it."""

    surface: FrozenSurface
    part: Part
    rig: Part | None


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
    """Splits the frozen surfaces into the scenery's model and the player's. Call `read_motion` before the files."""

    def __init__(self, reading: Reading, frozen: SceneFreezer, player: Part) -> None:
        self._reading, self._frozen, self._fps = reading, frozen, frame_rate(reading.layout.scene)
        self._first, self._figure = reading.recording.rest, self._followed(player)
        self._body = with_attached([self._figure.obj], reading.layout.scene.objects)
        self._carriers = dict(self._named_carriers())
        lively = {
            each.owner for each in frozen.surfaces if any(map(moves_itself, lineage(each.owner) + lineage(each.source)))
        }
        lively |= {each.owner for each in frozen.surfaces if posing_armature(each.source)}
        copies = InstanceCopies(lively | {part.selectable for part in self._carriers}, self._first)
        pieces = [self._piece(surface, copies.part_of(surface)) for surface in frozen.surfaces]
        self._own = [piece for piece in pieces if piece.surface.owner in self._body]
        self._scenery = [piece for piece in pieces if piece.surface.owner not in self._body]
        self._rig = main_rig(self._body)
        self.player, self.motion = self._measure_player(self._figure), Motion([self._first], {}, {}, False)

    def read_motion(self, view_layer: ViewLayer) -> Work[None]:
        """Play the timeline, and give whatever really moves a node to carry it."""
        pieces, rigs = (*self._own, *self._scenery), defaultdict[Object, set[Object]](set)
        for piece in pieces:
            if piece.rig:
                rigs[piece.rig.obj].add(piece.surface.owner)
        movers = (
            next((link for link in _chain(piece.rig or piece.part) if moves_itself(link.obj)), None) for piece in pieces
        )
        movers = list(dict.fromkeys(filter(None, movers)))
        player = self._rig.armature if self._rig and self._rig.armature in rigs else None
        self.motion = yield from read_motion(view_layer, [*movers, *self._carriers, self._figure], rigs, player)
        for part in movers:
            if part not in self._carriers and _changes(self.motion.track(part)):
                self._carriers[part] = Carrier(
                    part.obj.name, self.motion.moments[0].position(part, self._reading.metres)
                )

    def scenery_file(self) -> bytes:
        carriers = {part: carrier for part, carrier in self._carriers.items() if part.selectable not in self._body}
        nodes, meshes, timeline, _ = self._model(self._scenery, carriers, np.eye(4))
        return model_file("CamOn Scenery", nodes, meshes, [timeline])

    def player_file(self) -> bytes:
        carriers = {part: carrier for part, carrier in self._carriers.items() if part.selectable in self._body}
        to_figure = np.linalg.inv(pose_matrix(self.player.feet, self.player.heading))
        nodes, meshes, timeline, skeletons = self._model(self._own, carriers, to_figure)
        gaits = (
            gaits_in(timeline, self._moves(self._figure, to_figure), self.player.walker.height)
            if timeline.tracks
            else {}
        )
        for skeleton in (each for each in skeletons if self._rig and each.part.obj == self._rig.armature):
            at_rest = {index: nodes[index].matrix for index in timeline.tracks}
            for name, poses in self.motion.gaits.items():
                tracks = {index: np.repeat(matrix[None], len(poses), axis=0) for index, matrix in at_rest.items()}
                clip = Clip(name, self._fps, tracks | skeleton.tracks(poses))
                gaits[name] = clip if name == "Jump" else looped(clip)
        return model_file("CamOn Player", nodes, meshes, [timeline, *gaits.values()])

    def lowest(self) -> float:
        heights = [self._reading.metres * piece.surface.corners[:, 2].min() for piece in self._scenery]
        return float(min(heights, default=self.player.feet[2]))

    def _named_carriers(self) -> Iterator[tuple[Part, Carrier]]:
        """Yield a node for each target and platform. For a target on a bone, it holds the skeleton."""
        level, items = self._reading.level, self._reading.layout.items
        for target in level.targets:
            if target.id != level.player:
                part = self._followed(items[target.id].part)
                instance = "".join(f"{instancer.name}/" for instancer in part.instancers)
                position = self._first.position(part, self._reading.metres) if target.bone else target.position
                yield part, Carrier(instance + target.node.removeprefix(instance), position)
        for platform in level.platforms:
            yield items[platform.id].part, Carrier(platform.name, platform.position)

    def _piece(self, surface: FrozenSurface, part: Part) -> Piece:
        """A character that nothing animates or aims at stays a plain mesh."""
        armature = posing_armature(surface.source)
        rig = Part(armature, part.instancers) if armature and armature.pose and armature.pose.bones else None
        is_rigged = rig and (rig.obj.animation_data or rig in self._carriers or surface.owner in self._body)
        return Piece(surface, part, rig if is_rigged else None)

    def _moves(self, part: Part, space: Floats) -> Floats:
        """Return how a part has moved since the first frame, in a model's space."""
        track = space @ np.diag([self._reading.metres] * 3 + [1]) @ self.motion.track(part)
        return track @ np.linalg.pinv(track[0])

    def _model(
        self, pieces: list[Piece], carriers: dict[Part, Carrier], space: Floats
    ) -> tuple[list[ModelNode], bytes, Clip, list[Skeleton]]:
        """Return one model's nodes, meshes and timeline. Carriers come first: Godot renames later nodes of one name."""
        places = {part: index for index, part in enumerate(carriers)}

        def first_of(chain: list[Part]) -> int | None:
            return next((places[part] for part in chain if part in places), None)

        nodes = [
            ModelNode(carrier.name, space @ pose_matrix(carrier.position), first_of(_chain(part)[1:]))
            for part, carrier in carriers.items()
        ]
        tracks = {index: self._moves(part, space) @ nodes[index].matrix for part, index in places.items()}
        tracks = {index: track for index, track in tracks.items() if _changes(track)}
        in_metres, skeletons = space @ np.diag([self._reading.metres] * 3 + [1]), dict[Part, Skeleton]()
        for rig in dict.fromkeys(piece.rig for piece in pieces if piece.rig):
            placed, poses = in_metres @ self.motion.track(rig), self.motion.poses[rig.obj]
            skeletons[rig] = Skeleton(rig, len(nodes), placed[0], poses[0])
            nodes += skeletons[rig].nodes(first_of(_chain(rig)))
            tracks |= skeletons[rig].tracks(poses, placed) if _changes(poses) else {}
        ignored = level_settings(self._reading.layout.scene).floor.ignored
        passable, surfaces = set(ignored.all_objects if ignored else ()), []
        for surface, part, rig in pieces:
            matrix, parent, skin = in_metres @ surface.matrix, first_of(_chain(part)), None
            if rig and (skeleton := skeletons[rig]):
                skin = skeleton.skin(surface, matrix) if surface.source.find_armature() == rig.obj else None
                parent = (
                    skeleton.joints.start - 1
                    if skin
                    else skeleton.joint(carrying_bone(surface.source, rig.obj)) or parent
                )
            flags = {"passable": bool(rig or passable & {surface.owner, surface.source}), "movable": parent is not None}
            flags["unseen"] = surface.is_replaced
            marks = tuple(mark for mark, is_set in flags.items() if is_set)
            surfaces.append(ModelNode(surface.source.name, np.eye(4) if skin else matrix, parent, "", marks, skin))
        meshes, names = as_gltf(piece.surface.mesh for piece in pieces)
        nodes += [node._replace(mesh=names[piece.surface.mesh]) for node, piece in zip(surfaces, pieces, strict=True)]
        return nodes, meshes, Clip("Timeline", self._fps, tracks), list(skeletons.values())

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


def still_scenery_file(frozen: SceneFreezer, metres: float) -> bytes:
    """Return the scenery of a file without a level, as it is on the first frame."""
    meshes, names = as_gltf(surface.mesh for surface in frozen.surfaces)
    in_metres = np.diag([metres] * 3 + [1])
    nodes = [
        ModelNode(each.source.name, in_metres @ each.matrix, None, names[each.mesh], ("unseen",) * each.is_replaced)
        for each in frozen.surfaces
    ]
    return model_file("CamOn Scenery", nodes, meshes)


def _changes(track: Floats) -> bool:
    return bool(np.ptp(track, axis=0).max() > STILL)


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
