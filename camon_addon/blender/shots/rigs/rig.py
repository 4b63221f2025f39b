"""Telling which controls move a camera, and refusing a camera whose controls are not understood."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from bpy import types
from bpy.types import Constraint, Object, Scene

from ....core.errors import CamOnError
from ....geometry.arrays import Floats
from ...data.keys.animation import CameraBlock, moving_paths
from ...data.keys.layers import has_layers
from ...data.narrowing import camera_data, present
from ...properties.access import scene_of
from ...properties.camera_layer import is_layer_constraint
from ...properties.shot import CamOnShot
from ...properties.shot_queries import sets_lens, subject_target
from ...scene.camera_channels import DELTA_PATHS, DOF_PATH, FOCUS_PATH, check_keyable, lens_path
from ...scene.members import lineage, with_attached
from . import parts
from .controls import ON_A_COPY, Channel, Control, carries_like_a_parent, lens_channel, rig_error
from .parts import Part

Tracking = types.TrackToConstraint | types.DampedTrackConstraint | types.LockedTrackConstraint
ADD_CAMERA_RIGS = {"Dolly_Rig": ("Camera", "Aim"), "Crane_Rig": ("Camera", "Aim", "Crane_Arm")}  # and their bones
ON_BONE = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # their camera looks along its bone
NEVER_SEEN = ("EMPTY", "CAMERA", "ARMATURE", "LIGHT")
LONGEST_CHAIN = 4  # of controls that copy one another


@dataclass(frozen=True)
class Rig:
    """A camera with the parts through which it is keyed. A plain camera has two: its location and its rotation."""

    camera: Object
    parts: list[Part]
    has_constraints: bool
    offset: tuple[Control, Control] | None = None  # between these two bones lies a layer of the artist's

    @property
    def channels(self) -> list[Channel]:
        return [channel for part in self.parts for channel in part.channels]

    @property
    def layered_blocks(self) -> list[CameraBlock]:
        """The data-blocks with noise or additive layers that stay on top of the move."""
        carriers = [obj for obj in lineage(self.camera) if obj.type in ("EMPTY", "CAMERA")]
        blocks = [*carriers, camera_data(self.camera), *(channel.block for channel in self.channels)]
        return list(filter(has_layers, dict.fromkeys(blocks)))

    @property
    def is_plain(self) -> bool:
        """Whether nothing but its parent comes between the camera's keyframes and what it shows."""
        return not (self.has_constraints or self.layered_blocks or any(each.is_locked for each in self.channels))


def rig_of(camera: Object, scene: Scene, subjects: Collection[object] = ()) -> Rig:
    """Raise CamOnError for whatever would make the camera show something other than what is solved."""
    if camera.type != "CAMERA":
        raise CamOnError(f"{camera.name!r} is not a camera. Pick a camera object for the shot.")
    name = f"Camera {camera.name!r}"
    if camera not in scene.objects.values():
        raise CamOnError(f"{name} is no longer in the scene. Pick another camera for the shot, or clear the field.")
    if camera_data(camera).type not in ("PERSP", "ORTHO"):
        raise rig_error(f"{name} is neither a perspective nor an orthographic camera", "Change its lens type")
    if moving_paths(camera) & DELTA_PATHS:
        raise rig_error(f"{name} has animated delta transforms", "Remove that animation")
    if min(camera.scale[axis] * camera.delta_scale[axis] for axis in range(3)) <= 0:
        raise CamOnError(f"{name} has a zero or negative scale. Clear its scale with Alt+S.")
    finder = _PartFinder(scene, subjects)
    own = Control(camera)
    rig = _built_by_add_on(camera, finder) or Rig(camera, finder.parts_of(own, np.eye(3)), bool(_constraints(own)))
    for part in rig.parts:
        if all(channel.is_locked for channel in part.channels):
            block, path, *_ = part.channels[0]
            raise rig_error(f"{block.name!r} has its {path} locked, and locked channels are never keyed", "Unlock it")
    _check_channels(rig.channels)
    return rig


def rig_for(shot: CamOnShot, camera: Object) -> Rig:
    """The same, with the checks of the lens and the focus that this shot needs."""
    rig, data = rig_of(camera, scene_of(shot), list(map(subject_target, shot.subjects))), camera_data(camera)
    paths = [lens_path(data)] if sets_lens(shot) or data.type == "ORTHO" or shot.motion == "WITH_CAMERA" else []
    _check_channels([lens_channel(camera, path) for path in paths + ([FOCUS_PATH, DOF_PATH] if shot.use_focus else [])])
    if shot.use_focus and (target := present(data.dof).focus_object):
        raise CamOnError(
            f"Camera {camera.name!r} already focuses on {target.name!r}. Clear that, or turn Follow Focus off."
        )
    return rig


def needs_copy(camera: Object, scene: Scene, shot: CamOnShot | None) -> bool:
    """Tell whether a solve is sure to be refused, with the advice to solve on a copy."""
    try:
        rig_for(shot, camera) if shot else rig_of(camera, scene)
    except CamOnError as error:
        return ON_A_COPY in str(error)
    return False


def _check_channels(channels: list[Channel]) -> None:
    paths: dict[CameraBlock, set[str]] = defaultdict(set)
    for channel in channels:
        paths[channel.block] |= set() if channel.is_locked else {channel.path}
    for block, own in paths.items():
        try:
            check_keyable(block, repr(block.name), own, beneath_layers=True)
        except CamOnError as error:
            raise CamOnError(f"{error} Or {ON_A_COPY}.") from error


def _built_by_add_on(camera: Object, finder: "_PartFinder") -> Rig | None:
    """Return the dolly or the crane of Add Camera Rigs."""
    armature = camera.parent if camera.parent_type == "BONE" else None
    bones = ADD_CAMERA_RIGS.get(armature.get("rig_id"), ()) if armature and armature.pose else ()
    if not (armature and bones and all(bone in present(armature.pose).bones for bone in bones)):
        return None
    head = Control(armature, "Camera")
    found = finder.parts_of(head, ON_BONE)
    # An arm whose camera the artist has moved off its end stays as it is.
    is_on_arm = not head.owner.location.length and head.owner.path_from_id("location") not in moving_paths(armature)
    if "Crane_Arm" in bones and is_on_arm:
        found[0] = parts.swinging(Control(armature, "Crane_Arm"))
    return Rig(camera, found, True, (head, Control(armature, camera.parent_bone)))


def _constraints(control: Control) -> list[Constraint]:
    """Return those that act on some frame."""
    moving = moving_paths(control.obj)
    return [
        each
        for each in control.owner.constraints
        if not is_layer_constraint(each)
        and getattr(each, "target", True)
        and (each.enabled or moving & {each.path_from_id("enabled"), each.path_from_id("mute")})
        and (each.influence > 0 or each.path_from_id("influence") in moving)
    ]


def _is_whole(control: Control, constraint: Constraint) -> bool:
    """Tell whether a constraint has its full influence on every frame."""
    switches = {constraint.path_from_id(name) for name in ("influence", "enabled", "mute")}
    return constraint.influence == 1 and not switches & moving_paths(control.obj)


class _PartFinder:
    """Follows a control's constraints to the controls behind them."""

    def __init__(self, scene: Scene, subjects: Collection[object]) -> None:
        self._scene, self._subjects = scene, subjects

    def parts_of(self, control: Control, camera_rotation: Floats, depth: int = 0) -> list[Part]:
        """The first part places the camera."""
        tracks, copies, paths = [], [], []
        for each in _constraints(control):
            if isinstance(each, Tracking):
                tracks.append(each)
            elif (
                isinstance(each, types.CopyTransformsConstraint)
                and each.mix_mode == "REPLACE"
                and depth < LONGEST_CHAIN
            ):
                copies.append(each)
            elif isinstance(each, types.FollowPathConstraint) and _is_whole(control, each) and not paths:
                paths.append(each)
            elif not carries_like_a_parent(each):
                raise rig_error(
                    f"{control.label!r} has the constraint {each.name!r}, which overrides keys", "Disable it"
                )
        # Where constraints blend, all of their targets are keyed to the same pose, so the influence does not matter.
        whole = max((index for index, each in enumerate(copies) if _is_whole(control, each)), default=None)
        sources = [self.parts_of(self._target(control, each), camera_rotation, depth + 1) for each in copies[whole:]]
        if whole is None:
            place = parts.riding(control, paths[0]) if paths else parts.placing(control)
            sources.insert(0, [place, parts.turning(control, camera_rotation, bool(paths))])
        aims = {(aim := self._aiming(control, each)).channels[0]: aim for each in tracks}
        if len(sources) == len(tracks) == 1 and tracks[0].type == "TRACK_TO" and _is_whole(control, tracks[0]):
            return [sources[0][0], *aims.values()]
        others = [*(part for source in sources[1:] for part in source), *aims.values()]
        return [*sources[0], *map(parts.agreeing, others)]

    def _aiming(self, control: Control, constraint: Tracking) -> Part:
        is_on_bone = control.bone and constraint.track_axis == "TRACK_Y"
        if constraint.track_axis != "TRACK_NEGATIVE_Z" and not is_on_bone:
            cause = f"The constraint {constraint.name!r} does not point the camera's lens at its target"
            raise rig_error(cause, "Set its Track Axis to -Z")
        return parts.aiming(self._target(control, constraint), getattr(constraint, "use_target_z", False))

    def _target(self, control: Control, constraint: Tracking | types.CopyTransformsConstraint) -> Control:
        """Return a constraint's target, unless keying it would move something in the picture."""
        target = present(constraint.target)
        carried = with_attached([target], self._scene.objects) - with_attached([control.obj], self._scene.objects)
        if target in self._subjects or any(obj.type not in NEVER_SEEN or obj.is_instancer for obj in carried):
            cause = (
                f"The constraint {constraint.name!r} ties the camera to {target.name!r}, which is part of the picture"
            )
            raise rig_error(cause, "Give it an empty as its target")
        return Control(
            target, constraint.subtarget if target.pose and constraint.subtarget in target.pose.bones else ""
        )
