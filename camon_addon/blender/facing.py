"""Which way a subject faces on each frame."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from ..geometry.arrays import UP, Floats, Ints, length
from ..geometry.rotations import body_axes, nearest_rotation
from .matrices import to_array
from .members import Rig
from .skinning import rig_matrix

AXES = {
    f"{sign}_{name}": factor * np.eye(3)[axis]
    for axis, name in enumerate("XYZ")
    for sign, factor in (("POS", 1), ("NEG", -1))
}


class Facing:
    def __init__(self, root: Any, rig: Rig | None, bone: str, forward: str) -> None:
        self._root, self._rig, self._bone, self._forward = root, rig, bone, forward
        self._roots: list[Floats | None] = []
        self._carriers: list[Floats] = []
        self._poses: list[Floats] = []
        self.loads: Counter[str] = Counter()

    def record(self, depsgraph: Any, largest_part: Floats) -> None:
        """`largest_part` is the matrix that stands in where there is no rig."""
        self._roots.append(self._root and to_array(self._root.evaluated_get(depsgraph).matrix_world))
        self._carriers.append(rig_matrix(self._rig, depsgraph) if self._rig else largest_part)
        if self._rig:
            self._poses.append(_pose_matrices(self._rig.armature.evaluated_get(depsgraph).pose.bones))

    def front_now(self, depsgraph: Any, largest_part: Floats) -> Floats:
        """For a live camera: forgets the frames before."""
        self._roots, self._carriers, self._poses = [], [], []
        self.record(depsgraph, largest_part)
        return self._front_and_up()[0][0]

    def axes(self) -> Floats:
        return body_axes(*self._front_and_up())

    def _front_and_up(self) -> tuple[Floats, Floats]:
        frames = _unscaled(np.array(self._carriers))
        # The rest pose's space, as the root sees it. A root that only groups its parts says nothing.
        rest = np.eye(3)
        if self._root is not None:
            roots = _unscaled(np.array(self._roots))
            if np.ptp(roots, axis=0).max() > 1e-4 or np.ptp(frames, axis=0).max() < 1e-4:
                rest, frames = frames[0].T @ roots[0], roots
        forward = AXES[self._forward]
        upright = np.median(frames[:, 2], axis=0)  # the world's up, as the subject's own axes mostly see it
        if self._forward == "NEG_Y" and abs(upright[1]) > 0.9:  # turned on import from a Y-up format
            forward = np.sign(upright[1]) * UP
        up = max((axis for axis in AXES.values() if not axis @ forward), key=lambda axis: axis @ (upright + 0.3 * UP))
        turned = rest.T @ self._turn_from_rest() @ rest if self._rig else np.eye(3)
        return frames @ turned @ forward, frames @ up

    @cached_property
    def _bones(self) -> tuple[Ints, Floats, Floats]:
        """The bones that carry something: their indices, their loads, and the inverses of their rest rotations."""
        assert self._rig
        armature = self._rig.armature
        names = [bone.name for bone in armature.pose.bones]
        loads = np.array([name == self._bone if self._bone else self.loads[name] for name in names], dtype=float)
        used = np.flatnonzero(loads)
        rests = np.array([armature.data.bones[names[index]].matrix_local for index in used]).reshape(-1, 4, 4)
        return used, loads[used], rests[:, :3, :3].transpose(0, 2, 1)

    def _turn_from_rest(self) -> Floats:
        """The rotation that most of the body shares, so that swinging limbs do not count."""
        used, loads, from_rest = self._bones
        if not len(used):
            return np.eye(3)
        turns = _unscaled(np.array([pose[used] for pose in self._poses])) @ from_rest
        mean, weights = np.eye(3), np.broadcast_to(loads, turns.shape[:2])
        for _ in range(3):
            mean = nearest_rotation(np.einsum("tb,tbij->tij", weights, turns))
            weights = loads / (0.05 + ((turns - mean[:, None]) ** 2).sum(axis=(2, 3)))
        return mean


def _pose_matrices(bones: Any) -> Floats:
    values = np.empty((len(bones), 4, 4), dtype=np.float32)
    bones.foreach_get("matrix", values.ravel())
    return values.transpose(0, 2, 1)


def _unscaled(matrices: Floats) -> Floats:
    linear = matrices[..., :3, :3]
    return linear / np.maximum(length(np.swapaxes(linear, -1, -2)), 1e-12)[..., None, :]
