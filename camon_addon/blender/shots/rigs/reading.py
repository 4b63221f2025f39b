"""What a rig does on a shot's frames: its joints, its present move, and whether it makes a solved move."""

from collections.abc import Sequence

import numpy as np
from bpy.types import ChildOfConstraint, ViewLayer

from ....core.progress import Work
from ....geometry.arrays import Floats, length
from ....geometry.rotations import nearest_rotation
from ....shots.model import Poses
from ....shots.rigging.joints import Joint
from ...data.keys.layers import layers_muted
from ...data.transaction import Transaction
from ...properties.access import scene_of
from .controls import rig_error
from .joint_reader import JointReader
from .probing import Prober
from .rig import Rig

SAME_PLACE = 0.01  # metres
SAME_ANGLE = 0.1  # degrees
SAME_LENS = 0.005


def settle_inverses(rig: Rig, view_layer: ViewLayer, changes: Transaction) -> None:
    """Set the inverse of each new Child Of now. Blender would do so on whichever frame it first has influence."""
    view_layer.update()
    for constraint in rig.camera.constraints:
        if (
            isinstance(constraint, ChildOfConstraint)
            and constraint.set_inverse_pending
            and (target := constraint.target)
        ):
            bone = target.pose.bones.get(constraint.subtarget) if target.pose else None
            carrier = target.matrix_world @ bone.matrix if bone else target.matrix_world
            changes.set(constraint, inverse_matrix=carrier.inverted_safe(), set_inverse_pending=False)


def read_joints(rig: Rig, view_layer: ViewLayer, frames: Sequence[int]) -> Work[tuple[Joint, ...]]:
    reader, joints = JointReader(rig.camera, view_layer, frames), []
    with layers_muted(rig.layered_blocks):
        for part in rig.parts:
            joints.append((yield from part.read(reader)))
    return tuple(joints)


def read_move(rig: Rig, view_layer: ViewLayer, frames: Sequence[int]) -> Work[tuple[Poses, Floats]]:
    """Return the camera's poses without what is layered on top, and how much its lens magnifies."""
    with layers_muted(rig.layered_blocks):
        prober = Prober(rig.camera, view_layer, frames)
        track, bones = yield from prober.play(lambda graph: [graph.stand_in(*each) for each in rig.offset or ()])
    matrices = bones[0] @ np.linalg.solve(bones[1], track.matrices()) if rig.offset else track.matrices()
    return Poses(matrices[:, :3, 3], nearest_rotation(matrices[:, :3, :3])), track.lens().magnification


def check_move(rig: Rig, view_layer: ViewLayer, frames: range, solved: Poses, magnification: Floats) -> Work[None]:
    """Raise CamOnError unless the keyed rig makes the solved move."""
    shown, lens = yield from read_move(rig, view_layer, frames)
    metres = length(shown.eyes - solved.eyes) * scene_of(view_layer).unit_settings.scale_length
    chords = np.linalg.norm(shown.rotations - solved.rotations, axis=(1, 2)) / np.sqrt(8)
    degrees, zoom = np.degrees(2 * np.arcsin(chords.clip(max=1))), np.abs(lens / magnification - 1)
    same_place = max(SAME_PLACE, 2e-6 * np.abs(solved.eyes).max())  # what single precision allows
    errors = np.nan_to_num([metres / same_place, degrees / SAME_ANGLE, zoom / SAME_LENS], nan=np.inf)
    if errors.max() <= 1:
        return
    at = int(errors.max(axis=0).argmax())
    miss = f"{metres[at]:.2f} m and {degrees[at]:.1f}°" if errors[:2].max() > 1 else f"{zoom[at]:.0%} in its lens"
    cause = (
        f"Camera {rig.camera.name!r} would miss the solved move by {miss} on frame {frames[at]}, so nothing was changed"
    )
    if locked := next((channel for channel in rig.channels if channel.is_locked), None):
        raise rig_error(cause, f"Unlock {locked.path}[{locked.array_index}] of {locked.block.name!r}")
    raise rig_error(cause, "Simplify its rig")
