"""The channels of a camera that CamOn keys, and whether they can take keys."""

from bpy.types import Camera, Object, PoseBone

from ...core.errors import CamOnError
from ..data.keys.animation import CameraBlock, active_curves, driven_paths
from ..data.versions import check_group

FOCUS_PATH, DOF_PATH = "dof.focus_distance", "dof.use_dof"
DELTA_PATHS = {"delta_location", "delta_rotation_euler", "delta_rotation_quaternion"}


def rotation_path(owner: Object | PoseBone) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
        owner.rotation_mode, "rotation_euler"
    )


def lens_path(data: Camera) -> str:
    return "ortho_scale" if data.type == "ORTHO" else "lens"


def check_keyable(block: CameraBlock, name: str, paths: set[str], beneath_layers: bool = False) -> None:
    """Refuse a data-block on which new keyframes for these paths would have no effect."""
    if not block.is_editable or (block.override_library and block.override_library.is_system_override):
        raise CamOnError(f"{name} is linked from a library. Make it local or override it, or pick another camera.")
    if driven := sorted(driven_paths(block) & paths):
        raise CamOnError(f"{name} has a driver on {driven[0]}, which overrides keys. Remove or mute the driver.")
    animation = block.animation_data
    if animation is None:
        return
    blended = animation.action_influence < 1 if animation.action_blend_type == "REPLACE" else not beneath_layers
    if animation.use_tweak_mode or blended or any(track.is_solo for track in animation.nla_tracks):
        raise CamOnError(
            f"{name} is blended in the NLA. Leave tweak mode and solo, and set its action to Replace at 1."
        )
    if animation.action:
        check_group(animation.action.path_resolve("camon"))
    for curve in active_curves(block):
        if curve.data_path not in paths:
            continue
        if curve.mute or (curve.group and curve.group.mute):
            raise CamOnError(f"{name} has a muted {curve.data_path} curve. Unmute it in the Graph Editor.")
        if curve.sampled_points or any(not modifier.mute and modifier.type != "NOISE" for modifier in curve.modifiers):
            raise CamOnError(f"{name} has a modifier or samples on {curve.data_path}. Mute or remove them, then solve.")
