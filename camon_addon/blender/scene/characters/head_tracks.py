"""Following the heads that bones or names tell. Each is measured once, and then rides on one matrix."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix

from ....geometry.arrays import UP, Bools, Floats, hold_nearest, length, transform, unit
from ....geometry.meshes import Mesh
from ....geometry.rotations import body_axes
from ....shots.model import Head
from ...data.matrices import to_array
from ...data.narrowing import present
from ..members import CharacterRig, attached_to, carried_by, lineage, posing_armature
from ..surfaces import Surface
from .heads import head_bone, names_a_face
from .rest_front import Skeleton
from .skinning import BoneRegion

MOST_OBLONG = 2.5  # a thing named head that is longer than this for its thickness is a board or a tool

HeadKey = tuple[int, ...]  # the session ids of its carrier and of what instances it, and then the instance's numbers


@dataclass(frozen=True, eq=False)
class HeadPath:
    """A head's shape and its places, with no reference to Blender's data."""

    points: Floats  # in its own space, where -Y is its front and Z its up
    matrices: Floats  # from there to the world, on each frame
    present: Bools
    has_bone: bool

    def with_part(self, other: "HeadPath") -> "HeadPath":
        return replace(self, points=np.concatenate([self.points, other.points]), present=self.present | other.present)

    def as_head(self, name: str) -> Head | None:
        """None if it never shows, or has only the name of a head."""
        linear = self.matrices[:, :3, :3]
        scales = length(linear.swapaxes(1, 2))
        shown = self.present & scales.all(axis=1)
        if not shown.any():
            return None
        size = np.ptp(self.points, axis=0) * np.median(scales[shown], axis=0)
        if not size[0] * size[2] or (not self.has_bone and size.max() > MOST_OBLONG * size.min()):
            return None
        middle, held = (self.points.min(axis=0) + self.points.max(axis=0)) / 2, hold_nearest(shown)
        centre = linear @ middle + self.matrices[:, :3, 3]
        return Head(name, centre[held], unit(-linear[held, :, 1]), shown, float(size[0]) / 2, float(size[2]) / 2)


class _Carrier(NamedTuple):
    """The bone or the object that a head rides on."""

    obj: Object
    bone: str = ""
    region: BoneRegion | None = None

    def matrix(self, depsgraph: Depsgraph) -> Matrix:
        evaluated = self.obj.evaluated_get(depsgraph)
        if self.bone:
            return evaluated.matrix_world @ present(evaluated.pose).bones[self.bone].matrix
        return evaluated.matrix_world.copy()

    def head_axes(self, depsgraph: Depsgraph) -> Floats:
        """The matrix from the head's own space to the carrier's. Unless bones tell, it faces its root's -Y."""
        to_own = np.linalg.pinv(to_array(self.obj.evaluated_get(depsgraph).matrix_world)[:3, :3])
        root = unit(to_array(lineage(self.obj)[-1].evaluated_get(depsgraph).matrix_world)[:3, :3].T)
        front = to_own @ (-root[1] if abs(root[1, 2]) < 0.9 else np.sign(root[1, 2]) * root[2])
        up, matrix = to_own @ UP, np.eye(4)
        if self.bone:
            skeleton = Skeleton(self.obj)
            told_front, told_up = skeleton.front(), skeleton.up()
            front, up = front if told_front is None else told_front, up if told_up is None else told_up
            matrix[:3, :3] = to_array(CharacterRig(self.obj, ()).bones[self.bone].matrix_local)[:3, :3].T
        matrix[:3, :3] = matrix[:3, :3] @ body_axes(front[None], up[None])[0]
        return matrix


class HeadTrack:
    """Records one head, whose parts `HeadTracks.consider` gives it."""

    def __init__(self, carrier: _Carrier, axes: Floats) -> None:
        self.carrier, self._axes = carrier, axes
        self.parts: dict[Object, Floats] = {}  # points in the carrier's space
        self._matrices: dict[int, Floats] = {}

    def record(self, frame: int, depsgraph: Depsgraph, part: "HeadPart", matrix: Floats, mesh: Mesh) -> None:
        """Note that a part shows on this frame, with its surface's matrix and mesh."""
        if frame in self._matrices:
            return
        carried = to_array(self.carrier.matrix(depsgraph))
        if part.is_instance:
            carried = matrix @ to_array(part.source.evaluated_get(depsgraph).matrix_world.inverted_safe()) @ carried
        if not self.carrier.bone and mesh.vertices is not part.vertices:  # whatever deforms it may also move it
            now, before = transform(matrix, mesh.vertices), transform(carried, self.parts[part.source])
            carried[:3, 3] += now.mean(axis=0) - before.mean(axis=0)
        self._matrices[frame] = carried

    def path(self, frame_count: int) -> HeadPath:
        matrices, shown = np.zeros((frame_count, 4, 4)), np.zeros(frame_count, dtype=bool)
        matrices[list(self._matrices)], shown[list(self._matrices)] = list(self._matrices.values()), True
        points = np.concatenate(list(self.parts.values())) @ self._axes[:3, :3]
        return HeadPath(points, matrices[hold_nearest(shown)] @ self._axes, shown, bool(self.carrier.bone))


class HeadPart(NamedTuple):
    """A surface's share in a head."""

    track: HeadTrack
    source: Object
    is_instance: bool
    vertices: Floats  # of its mesh when it was measured


class HeadTracks:
    """Finds the heads among surfaces. Call `consider` for each new surface, and record the parts that it returns."""

    def __init__(self) -> None:
        self.tracks: dict[HeadKey, HeadTrack] = {}
        self._rigs: dict[Object, _Carrier | None] = {}
        # Instances share these two.
        self._shapes: dict[Object, tuple[_Carrier, Floats] | None] = {}
        self._axes: dict[Object, Floats] = {}

    def consider(self, surface: Surface, mesh: Mesh, depsgraph: Depsgraph) -> HeadPart | None:
        source, is_instance = surface.source, surface.owner != surface.source
        if source not in self._shapes:
            carrier = self._carrier_of(source)
            self._shapes[source] = carrier and self._measure(carrier, surface, mesh, depsgraph)
        if (shape := self._shapes[source]) is None:
            return None
        carrier, points = shape
        # An instance's first number tells its object in the collection, and the others tell the copies apart.
        copy = [surface.owner.session_uid, *(n for n in surface.key[3:] if isinstance(n, int))] if is_instance else []
        if (key := (carrier.obj.session_uid, *copy)) not in self.tracks:
            if carrier.obj not in self._axes:
                self._axes[carrier.obj] = carrier.head_axes(depsgraph)
            self.tracks[key] = HeadTrack(carrier, self._axes[carrier.obj])
        self.tracks[key].parts[source] = points
        return HeadPart(self.tracks[key], source, is_instance, mesh.vertices)

    def paths(self, frame_count: int) -> dict[HeadKey, HeadPath]:
        return {key: track.path(frame_count) for key, track in self.tracks.items()}

    @cached_property
    def _carried(self) -> dict[Object, list[Object]]:
        return carried_by(bpy.data.objects)

    def _carrier_of(self, source: Object) -> _Carrier | None:
        if armature := posing_armature(source):
            if armature not in self._rigs:
                rig = CharacterRig(armature, ())
                bone = head_bone(rig, names_a_face)
                region = BoneRegion(rig, bone, attached_to([armature], self._carried)) if bone else None
                self._rigs[armature] = region and _Carrier(armature, bone, region)
            if carrier := self._rigs[armature]:
                return carrier
        return next((_Carrier(obj) for obj in reversed(lineage(source)) if names_a_face(obj.name)), None)

    @staticmethod
    def _measure(
        carrier: _Carrier, surface: Surface, mesh: Mesh, depsgraph: Depsgraph
    ) -> tuple[_Carrier, Floats] | None:
        uninstanced = surface._replace(matrix=to_array(surface.source.evaluated_get(depsgraph).matrix_world))
        vertices = carrier.region.some_vertices(uninstanced, mesh, depsgraph) if carrier.region else mesh.vertices
        to_carrier = np.linalg.pinv(to_array(carrier.matrix(depsgraph))) @ uninstanced.matrix
        return (carrier, transform(to_carrier, vertices)) if len(vertices) else None
