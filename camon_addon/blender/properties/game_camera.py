"""A game camera's settings. They are copied to and from the level file by name, so the names must match."""

import math
from typing import Literal

from bpy.types import Camera, Object, bpy_struct

from ...levels import model
from ..data.fields import (
    FIXED,
    Field,
    active_field,
    amount_field,
    bool_field,
    choice_field,
    float_field,
    group_field,
    int_field,
    length_field,
    list_field,
    object_field,
    seconds_field,
    share_field,
    spread_field,
    switch_field,
    text_field,
)
from ..data.narrowing import instance_of
from ..data.versions import Versioned, stamp
from .access import level_settings, part_settings
from .part_fields import had_field, level_object_field
from .part_roles import note_picks

CameraKind = Literal["FIXED", "ANIMATED", "DYNAMIC", "ORBIT"]

BLEND, DYNAMICS, EFFECTS = model.Blend(), model.Dynamics(), model.Effects()
ORBIT, WALLS = model.Orbit(), model.Walls()


def _stamp_part(group: bpy_struct, _context: object) -> None:
    """An older CamOn must refuse a camera that it would get wrong."""
    stamp(part_settings(instance_of(Object, group.id_data)))


def _pitch_limit(name: str, description: str, degrees: float) -> Field[float]:
    steepest = math.radians(89)
    return amount_field(name, description, math.radians(degrees), subtype="ANGLE", min=-steepest, max=steepest)


def _upright_share(camera: bpy_struct) -> float:
    """Return the sensor's height over the focal length, at the aspect that the level is framed for."""
    if not isinstance(data := (obj := instance_of(Object, camera.id_data)).data, Camera):
        return 1.0
    aspect = next((level_settings(scene).aspect for scene in obj.users_scene), 16 / 9)
    if data.sensor_fit == "VERTICAL":
        return data.sensor_height / data.lens
    return data.sensor_width / data.lens / (max(aspect, 1) if data.sensor_fit == "AUTO" else aspect)


def _set_field_of_view(camera: bpy_struct, angle: float) -> None:
    if isinstance(data := instance_of(Object, camera.id_data).data, Camera):
        data.lens *= _upright_share(camera) / (2 * math.tan(angle / 2))


def _freedom(name: str) -> Field[Literal["FREE", "LIMITED", "FIXED"]]:
    return choice_field(
        name,
        "How far the camera may turn from where it points now",
        ("FREE", "Free", "It turns as far as it needs"),
        ("LIMITED", "Limited", "It turns within a range, and moves for the rest"),
        ("FIXED", "Fixed", "It moves instead of turning"),
    )


class CamOnBlend(Versioned):
    """How the view changes over to a camera."""

    time = seconds_field("Time", "How long the change to this camera takes. Zero is a cut", BLEND.time)
    ease_in = share_field("Ease In", "How gently the blend starts", BLEND.ease_in, options=FIXED)
    ease_out = share_field("Ease Out", "How gently the blend ends", BLEND.ease_out, options=FIXED)


class CamOnTransition(Versioned):
    """A blend that replaces the usual one after a particular camera."""

    source = level_object_field("From", "The camera after which this blend is used", "CAMERA")
    blend = group_field(CamOnBlend, "Blend", "The blend from that camera")


class CamOnDynamics(Versioned):
    """How a Dynamic camera follows its target."""

    rail = level_object_field("Rail", "A curve for the camera to ride on", "RAIL")
    had_rail = had_field("Rail")
    safe_x = share_field("Centre X", "The safe zone's middle, from the left", DYNAMICS.safe_x, options=FIXED)
    safe_y = share_field("Y", "The safe zone's middle, from the bottom", DYNAMICS.safe_y, options=FIXED)
    safe_width = share_field("Width", "The camera rests while the target is inside", DYNAMICS.safe_width, options=FIXED)
    safe_height = share_field(
        "Height", "The camera rests while the target is inside", DYNAMICS.safe_height, options=FIXED
    )
    yaw_mode = _freedom("Pan")
    yaw_range = spread_field("Range", "How far it pans to either side", DYNAMICS.yaw_range)
    pitch_mode = _freedom("Tilt")
    pitch_range = spread_field("Range", "How far it tilts up or down", DYNAMICS.pitch_range)
    distance_mode: Field[Literal["FREE", "LIMITED", "FIXED", "FIT"]] = choice_field(
        "Distance",
        "How far the camera is from the plane through the target",
        ("FREE", "Free", "Whatever it comes to"),
        ("LIMITED", "Limited", "Between a least and a greatest distance"),
        ("FIXED", "Fixed", "Always the same"),
        ("FIT", "Fit", "So that the target or group fills a share of the frame, within the limits"),
    )
    distance = length_field("At", "The distance to the plane through the target", DYNAMICS.distance)
    least_distance = length_field("Least", "The camera comes no nearer", DYNAMICS.least_distance)
    greatest_distance = length_field("Greatest", "The camera falls no farther behind", DYNAMICS.greatest_distance)
    fill = amount_field("Fill", "The share of the frame's shorter side to fill", DYNAMICS.fill, min=0.01, max=1)
    damping_sideways = seconds_field("Sideways", "How long sideways moves lag", DYNAMICS.damping_sideways)
    damping_vertical = seconds_field("Vertical", "How long moves up and down the frame lag", DYNAMICS.damping_vertical)
    damping_depth = seconds_field("Depth", "How long moves to and from the target lag", DYNAMICS.damping_depth)
    damping_aim = seconds_field("Aim", "How long turns lag", DYNAMICS.damping_aim)
    holds_framing = switch_field("Hold Framing", "While it lags, turn beyond the limits to keep the target in place")
    look_ahead = seconds_field("Look Ahead", "Frame where the target will be after this time", DYNAMICS.look_ahead)
    holds_height = switch_field("Hold Height", "Ignore a jump until the target lands, or falls below where it began")


class CamOnOrbit(Versioned):
    """How an Orbit camera stands to its target, and how far the stick may turn it."""

    distance = length_field("Distance", "From the target, where no wall is in the way", ORBIT.distance, min=0.01)
    shoulder = length_field("Shoulder", "How far the camera is to the right", ORBIT.shoulder, min=-1e7)
    height = length_field("Height", "How far above the target's middle it looks", ORBIT.height, min=-1e7)
    least_pitch = _pitch_limit("Tilt Down To", "How far the stick may tilt the view down", ORBIT.least_pitch)
    greatest_pitch = _pitch_limit("Up To", "How far the stick may tilt the view up", ORBIT.greatest_pitch)
    recentring = amount_field(
        "Recentring", "How soon it swings behind a moving target. 0 is never, 1 a leash", ORBIT.recentring, max=20
    )
    recentring_delay = seconds_field("After", "How long it waits once the stick is let go", ORBIT.recentring_delay)
    damping = seconds_field("Damping", "How long it lags behind the target", ORBIT.damping)


class CamOnWalls(Versioned):
    """How a Dynamic or Orbit camera keeps clear of the scenery."""

    avoids = bool_field(
        name="Avoid Walls",
        description="Keep the target in sight: close in along the rail, or swing and pull in",
        options=FIXED,
        update=_stamp_part,
    )
    clearance = length_field("Clearance", "How far from walls it tries to stay", WALLS.clearance)
    thinnest = length_field("Ignore Up To", "It does not pull in for a post that is thinner", WALLS.thinnest)
    ease_out = seconds_field("Ease Out", "How slowly it backs out again", WALLS.ease_out)


class CamOnAnimation(Versioned):
    """Which frames an Animated camera plays, and when."""

    clock: Field[Literal["ACTIVATION", "LEVEL"]] = choice_field(
        "Starts",
        "When the animation begins",
        ("ACTIVATION", "When Shown", "Each time that the camera comes into use"),
        ("LEVEL", "With Level", "When the level starts, or the player respawns"),
    )
    loops = switch_field("Loop", "Start again at the end, instead of holding the last pose")
    use_range = switch_field("Set Frames", "Choose the frames. Otherwise they are the action's, or the scene's")
    frame_start = int_field(name="Start", description="The first frame to export", default=1, options=FIXED)
    frame_end = int_field(name="End", description="The last frame to export", default=48, options=FIXED)
    rate = amount_field("Frame Rate", "Frames a second in the game. Zero means the scene's rate", 0)


class CamOnEffects(Versioned):
    """Shake and sway, which are added to any kind of camera."""

    shake = spread_field("Shake", "How far the view trembles", EFFECTS.shake, soft_max=math.radians(5))
    shake_frequency = amount_field("Per Second", "How often the view trembles", EFFECTS.shake_frequency)
    sway = length_field("Sway", "How far the camera drifts about", EFFECTS.sway)
    sway_frequency = amount_field("Per Second", "How often the camera drifts to and fro", EFFECTS.sway_frequency)


class CamOnOverride(Versioned):
    """The game event that switches a camera on, wherever the player is."""

    event = text_field(name="Event", description="The name by which the game switches this camera on", options=FIXED)
    priority = int_field(name="Priority", description="It wins over lower zones", default=100, options=FIXED)
    duration = seconds_field("Duration", "How long it stays on. Zero means for as long as the event does", 0)
    is_on = bool_field(name="On", description="Stands for the event in Preview and Bake. It can be keyed")


class CamOnGameCamera(Versioned):
    """All the settings of a game camera: `obj.camon.part.camera`."""

    kind: Field[CameraKind] = choice_field(
        "Kind",
        "How the camera behaves in the game",
        ("FIXED", "Fixed", "It stays as it is"),
        ("ANIMATED", "Animated", "It plays its keys"),
        ("DYNAMIC", "Dynamic", "It turns and moves to keep its target in a safe zone"),
        ("ORBIT", "Orbit", "The stick or the mouse turns it round its target, as in a third-person game"),
        update=_stamp_part,
    )
    field_of_view = float_field(
        name="Field of View",
        description="From the bottom of the game's screen to its top. This sets the focal length",
        subtype="ANGLE",
        min=math.radians(1),
        max=math.radians(170),
        options=FIXED,
        get=lambda camera: 2 * math.atan(_upright_share(camera) / 2),
        set=_set_field_of_view,
    )
    target = object_field(
        "Target",
        "A target, a group or any object to frame. Empty means the player",
        update=lambda camera, _: note_picks(camera, "target"),
    )
    had_target = had_field("Target")
    blend = group_field(CamOnBlend, "Blend", "The change to this camera")
    transitions = list_field(CamOnTransition, "Exceptions", "Blends from particular cameras")
    active_transition = active_field("Exception")
    dynamics = group_field(CamOnDynamics, "Dynamics", "How a dynamic camera follows")
    orbit = group_field(CamOnOrbit, "Orbit", "How an orbit camera turns")
    walls = group_field(CamOnWalls, "Walls", "How it keeps clear of the scenery")
    animation = group_field(CamOnAnimation, "Animation", "How an animated camera plays")
    effects = group_field(CamOnEffects, "Effects", "Shake and sway")
    override = group_field(CamOnOverride, "Override", "The event that switches the camera on")


CLASSES = (
    CamOnBlend,
    CamOnTransition,
    CamOnDynamics,
    CamOnOrbit,
    CamOnWalls,
    CamOnAnimation,
    CamOnEffects,
    CamOnOverride,
    CamOnGameCamera,
)
