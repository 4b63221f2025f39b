"""Which way a subject faces on each frame."""

from collections import defaultdict
from functools import cached_property

import bpy
import numpy as np

from ....geometry.arrays import UP, Floats, Ints, RowLog, length, transform, unit
from ....geometry.heading import Heading, tumbles
from ....geometry.meshes import Mesh
from ....geometry.rotations import body_axes, nearest_rotation
from ...data.matrices import to_array
from ...properties.subject import Axis, Front
from ..members import CharacterRig
from ..surfaces import Surface
from .bone_loads import OBJECT_ITSELF, bone_loads
from .rest_front import AXES, Skeleton, axis_label, nearest_axis
from .skinning import rig_matrix

IDENTITY = np.eye(4)
SHAPE_POINTS = 200  # of each surface, to tell whether the subject is round
HOW_TO_SET = "If that is wrong, set Front under Subjects, or give --front."


class Facing:
    """Works out where a subject faces. Call `weigh` for each surface, `record` on each frame, and then `finish`."""

    def __init__(self, root: bpy.types.Object | None, rig: CharacterRig | None, bone: str, forward: Front) -> None:
        """`forward` is a key of `AXES` in the root's own space, or "AUTO" to ask the bones."""
        self._root, self._rig, self._bone = root, rig, bone
        self._forward: Front = forward
        skeleton = Skeleton(rig.armature) if rig else None
        self._bones_front = skeleton.front() if skeleton and forward == "AUTO" else None
        self._bones_up = skeleton.up() if skeleton else None
        self._has_face = forward != "AUTO" or bool(skeleton and skeleton.is_creature) or self._bones_front is not None
        # The carriers are the matrices of the rig, or else of the largest part.
        self._roots, self._carriers, self._poses = RowLog(), RowLog(), RowLog()
        self._loads: dict[str, float] = defaultdict(float)
        self._first_points: list[Floats] = []
        self._live: tuple[Heading, Floats] | None = None

    def weigh(self, surface: Surface, mesh: Mesh) -> None:
        """Take in one of the subject's surfaces as it is on the first frame."""
        self._first_points.append(transform(surface.matrix, mesh.vertices[:: 1 + len(mesh.vertices) // SHAPE_POINTS]))
        if self._rig:
            for bone, load in bone_loads(self._rig, surface, mesh).items():
                self._loads[bone] += load

    def record(self, depsgraph: bpy.types.Depsgraph, largest_part: Floats) -> None:
        """Take in the next frame. Without a rig, the matrix of the `largest_part` tells how the subject turns."""
        if self._root:
            self._roots.extend(to_array(self._root.evaluated_get(depsgraph).matrix_world)[None])
        self._carriers.extend((rig_matrix(self._rig, depsgraph) if self._rig else largest_part)[None])
        if self._rig:
            self._poses.extend(_pose_matrices(self._rig.armature.evaluated_get(depsgraph))[None])

    def front_now(self, depsgraph: bpy.types.Depsgraph, largest_part: Floats) -> Floats:
        """The level front for a live camera, which calls this once a step in place of `record`."""
        self._roots, self._carriers, self._poses = RowLog(), RowLog(), RowLog()
        self.record(depsgraph, largest_part)
        frames, posed = self._orientations(self._bones_front is not None, self._turn_from_rest())
        rest = self._live[1] if self._live else self._rest_axes(frames)
        rotation, place = _posed_axes(posed, rest)[0], self._places()[0]
        self._live = self._live or (Heading(rotation, place, self._shape(rotation)), rest)
        self._live[0].step(rotation, place)
        return self._live[0].front

    def finish(self, name: str) -> tuple[Floats, str]:
        """The subject's axes on each frame, and what a report should say of its front, if anything."""
        turn = self._turn_from_rest()
        frames, posed = self._orientations(self._bones_front is not None, turn)
        rest = self._rest_axes(frames)
        rotations = _posed_axes(posed, rest)
        if not tumbles(rotations):
            # The view leans with the object, as on a slope, but not with a pose.
            own_up = rest[1] if self._bones_front is None else AXES[nearest_axis(_usual_up(frames) + 0.3 * rest[1])]
            return body_axes(-rotations[..., 1], frames @ own_up), self._note(name, rotations[0], turn)
        fronts, rolls = Heading.of_whole_shot(rotations, self._places(), self._shape(rotations[0]))
        note = f"{name!r} rolls, so its front is the way it travels." if rolls else self._note(name, rotations[0], turn)
        return body_axes(fronts, np.broadcast_to(UP, fronts.shape)), note

    def _note(self, name: str, first_axes: Floats, turn: Floats) -> str:
        if self._forward != "AUTO":
            return ""
        frames, posed = self._orientations(of_armature=False, turn=turn)
        assumed = nearest_axis(_own_axes(frames, "NEG_Y")[0])
        if self._bones_front is None:
            reason = "has no bones that tell its front"
            return f"{name!r} {reason}, so it is taken to face its own {axis_label(assumed)}. {HOW_TO_SET}"
        found = nearest_axis(-first_axes[:, 1] @ posed[0])
        if found == assumed:
            return ""
        return f"By its bones, {name!r} faces its own {axis_label(found)}. {HOW_TO_SET}"

    def _orientations(self, of_armature: bool, turn: Floats) -> tuple[Floats, Floats]:
        """Rotations (t, 3, 3) of the space in which the front is given: as the object has it, and with the pose."""
        frames, to_rig = _unscaled(self._carriers.rows()), np.eye(3)
        if self._roots and not of_armature:
            roots = _unscaled(self._roots.rows())
            # A root that only groups its parts, and lets them turn, says nothing.
            if np.ptp(roots, axis=0).max() > 1e-4 or np.ptp(frames, axis=0).max() < 1e-4:
                to_rig, frames = frames[0].T @ roots[0], roots
        return frames, frames @ to_rig.T @ turn @ to_rig

    def _rest_axes(self, frames: Floats) -> Floats:
        """The front and the up at rest, as rows."""
        if self._bones_front is None:
            return _own_axes(frames, "NEG_Y" if self._forward == "AUTO" else self._forward)
        up = _up_beside(self._bones_front, _usual_up(frames)) if self._bones_up is None else self._bones_up
        return np.array([self._bones_front, up])

    def _shape(self, first_axes: Floats) -> Floats | None:
        return None if self._has_face or not self._first_points else np.concatenate(self._first_points) @ first_axes

    def _places(self) -> Floats:
        """Where the subject is on each frame, also if only its bones travel."""
        carriers = self._carriers.rows()
        if not self._rig or not len(self._bones[0]):
            return carriers[:, :3, 3]
        used, loads, _ = self._bones
        joints = self._poses.rows()[:, used[loads.argmax()], 3, :3]
        return transform(carriers, joints[:, None])[:, 0]

    @cached_property
    def _bones(self) -> tuple[Ints, Floats, Floats]:
        """The bones that carry something: their indices, their loads, and the inverses of their rest rotations."""
        assert self._rig and self._rig.armature.pose
        bones = self._rig.armature.pose.bones
        names = [*bones.keys(), OBJECT_ITSELF]
        loads = np.array([name == self._bone if self._bone else self._loads[name] for name in names], dtype=float)
        used = np.flatnonzero(loads)
        rests = np.array([*(to_array(bone.bone.matrix_local) for bone in bones), np.eye(4)])[used]
        return used, loads[used], rests[:, :3, :3].transpose(0, 2, 1)

    def _turn_from_rest(self) -> Floats:
        """The rotation that most of the body shares, so that swinging limbs do not count."""
        if not self._rig or not len(self._bones[0]):
            return np.eye(3)
        used, loads, from_rest = self._bones
        turns = _unscaled(self._poses.rows()[:, used].swapaxes(2, 3)) @ from_rest
        mean, weights, turns = np.eye(3), loads[None, None], turns.reshape(len(turns), -1, 9)
        squares = np.einsum("tbi,tbi->tb", turns, turns)[:, None]
        for _ in range(5):
            mean = nearest_rotation((weights @ turns).reshape(-1, 3, 3))
            # Each bone's squared distance from the mean, whose own square is 3.
            weights = loads / (0.05 + squares + 3 - 2 * mean.reshape(-1, 1, 9) @ turns.swapaxes(1, 2))
        return mean


def _own_axes(frames: Floats, forward: Axis) -> Floats:
    """The front and the up, as rows, of an object that is said to face one of its axes."""
    usual_up, front = _usual_up(frames), AXES[forward]
    if forward == "NEG_Y" and abs(usual_up[1]) > 0.9:  # turned on import from a Y-up format
        front = np.sign(usual_up[1]) * UP
    return np.array([front, _up_beside(front, usual_up)])


def _usual_up(frames: Floats) -> Floats:
    """The world's up, as the object's own axes mostly see it."""
    if tumbles(frames):  # then its ups nearly cancel, and how it starts decides
        return unit(frames[:, 2].mean(axis=0) + 0.5 * frames[0, 2])
    return np.median(frames[:, 2], axis=0)


def _up_beside(front: Floats, usual_up: Floats) -> Floats:
    return max((axis for axis in AXES.values() if abs(axis @ front) < 0.5), key=lambda a: a @ (usual_up + 0.3 * UP))


def _posed_axes(posed: Floats, rest: Floats) -> Floats:
    return body_axes(posed @ rest[0], posed @ rest[1])


def _pose_matrices(armature: bpy.types.Object) -> Floats:
    """Return the bones' matrices, transposed, and last the identity, for what the object carries itself."""
    assert armature.pose
    values = np.empty((len(armature.pose.bones) + 1, 4, 4), dtype=np.float32)
    armature.pose.bones.foreach_get("matrix", values[:-1].ravel())
    values[-1] = IDENTITY
    return values


def _unscaled(matrices: Floats) -> Floats:
    linear = matrices[..., :3, :3]
    return linear / np.maximum(length(np.swapaxes(linear, -1, -2)), 1e-12)[..., None, :]
