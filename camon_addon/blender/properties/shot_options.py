"""The smaller groups of settings that a shot holds, and those stored on an object."""

import math
from typing import Literal

import bpy

from ..data.fields import (
    FIXED,
    Field,
    block_field,
    bool_field,
    choice_field,
    float_field,
    group_field,
    hidden_text,
    int_field,
    length_field,
    object_field,
    switch_field,
    text_field,
    vector_field,
    weight_field,
)
from ..data.narrowing import instance_of, typed_context
from ..data.versions import Versioned
from .camera_layer import apply_shake
from .impostor import CamOnImpostor
from .level import CamOnPart

BoundKind = Literal["FRAME", "MARKER", "ENTERS", "NEAR"]
ObstacleMode = Literal["IGNORE", "SEE_THROUGH", "OPAQUE"]


class CamOnBound(Versioned):
    """What starts or ends a shot: a frame, a marker or an event."""

    kind: Field[BoundKind] = choice_field(
        "At",
        "What sets this end of the shot. A shot ends on the frame before its marker or event",
        ("FRAME", "Frame", "A frame number"),
        ("MARKER", "Marker", "A timeline marker"),
        ("ENTERS", "Enters Volume", "When a subject's centre enters a volume"),
        ("NEAR", "Comes Near", "When two subjects' centres come within a distance"),
    )
    marker = text_field(name="Marker", description="The timeline marker's name")
    subject = object_field("Who", "The character that sets off the event")
    other = object_field("And", "The character that it comes near")
    volume = object_field("Volume", "A closed mesh, or an empty shown as a cube or a sphere", "MESH", "EMPTY")
    distance = length_field("Within", "How near counts", 2)
    occurrence = int_field(
        name="Time No.", description="Which time that it happens counts", default=1, min=1, options=FIXED
    )
    event_frame = int_field(name="Event Frame", description="When it happened at the last solve", options={"HIDDEN"})


class CamOnPin(Versioned):
    """A pose that the camera takes on one frame."""

    frame = int_field(name="Frame", description="When the camera takes this pose", options=FIXED)
    location = vector_field(name="Location", description="In the world", subtype="TRANSLATION", options=FIXED)
    rotation = vector_field(
        name="Rotation", description="In the world", size=4, default=(1, 0, 0, 0), subtype="QUATERNION", options=FIXED
    )
    from_alternative = switch_field("From Alternative", "Steers towards a chosen alternative, and yields if it must")
    aims_itself = switch_field("Aim at Subjects", "Pin only the camera's place, and let the solver aim it")


class CamOnHold(Versioned):
    """A stretch in which the camera neither moves nor turns."""

    frame_start = int_field(name="Start", description="First frame on which the camera is still", options=FIXED)
    frame_end = int_field(name="End", description="Last frame on which the camera is still", options=FIXED)


class CamOnVolumeLimit(Versioned):
    """A volume that the camera stays inside or outside."""

    volume = object_field("Volume", "A closed mesh, or an empty shown as a cube or a sphere", "MESH", "EMPTY")
    mode: Field[Literal["INSIDE", "OUTSIDE"]] = choice_field(
        "Stay",
        "Which side of the volume the camera keeps to",
        ("INSIDE", "Inside", "The camera stays inside the volume"),
        ("OUTSIDE", "Outside", "The camera stays out of the volume"),
    )


class CamOnObstacleRule(Versioned):
    """A collection that blocks the camera or its view otherwise than its materials suggest."""

    collection = block_field(bpy.types.Collection, "Collection", "The objects to treat apart")
    mode: Field[ObstacleMode] = choice_field(
        "Treat As",
        "How the collection affects the camera",
        ("IGNORE", "Ignored", "Neither hides the subject nor stops the camera"),
        ("SEE_THROUGH", "See-Through", "Stops the camera but hides nothing, like glass"),
        ("OPAQUE", "Opaque", "Stops the camera and hides what is behind it, whatever its materials"),
    )


class CamOnFollow(Versioned):
    """The constraints of the Follow solver."""

    use_height = switch_field("Set Height", "Set the height yourself. Otherwise it follows the subject's goals")
    height = float_field(name="Height", description="Above the subject's centre", default=0.7, subtype="DISTANCE")
    height_weight = weight_field("How firmly the camera keeps its height")
    use_distance = switch_field("Set Distance", "Set the distance yourself. Otherwise it follows Size in Frame")
    distance = float_field(
        name="Distance", description="From the subject's centre", default=4, min=1e-4, subtype="DISTANCE"
    )
    distance_weight = weight_field("How firmly the camera keeps its distance")
    use_orientation = switch_field("Set Side", "Set the side yourself. Otherwise it is the view angle, or behind")
    orientation = float_field(
        name="Side", description="0° is the subject's front and 180° its back", default=math.pi, subtype="ANGLE"
    )
    orientation_weight = weight_field("How firmly the camera keeps to that side")
    coherence = float_field(
        name="Least Gain",
        description="The least improvement for which the camera stirs once the subject rests",
        default=0.05,
        min=0.001,
        soft_max=1,
    )
    coherence_weight = weight_field("How firmly the camera keeps the motion that it had on the frame before")
    visibility_weight = weight_field("How vigorously the camera moves away from what hides the subject")
    visibility_every = int_field(
        name="Check Every", description="Frames between visibility checks", default=1, min=1, max=120, options=FIXED
    )
    pruning: Field[Literal["COOPERATIVE", "COMPETITIVE"]] = choice_field(
        "Pruning",
        "How distance and side narrow the search",
        ("COOPERATIVE", "Co-operative", "Only where both agree"),
        ("COMPETITIVE", "Competitive", "Whichever is missed more decides"),
    )


def _shake_changed(group: "CamOnObject", context: bpy.types.Context) -> None:
    apply_shake(instance_of(bpy.types.Object, group.id_data), typed_context(context).scene)


class CamOnObject(Versioned):
    """All that CamOn stores on an object, as `object.camon`."""

    part = group_field(CamOnPart, "Part", "What the object is in the level of game cameras")
    impostor = group_field(CamOnImpostor, "Impostor", "How the object is baked")
    set_up = hidden_text("Set-Up", "Identifies the set-up of Cover Scene that this camera is")
    is_layer = bool_field(name="Is Layer", description="Holds a camera's shake, roll and offsets", options={"HIDDEN"})
    shake = float_field(
        name="Shake",
        description="How far a hand-held camera wavers",
        min=0,
        soft_max=math.radians(5),
        subtype="ANGLE",
        step=10,
        precision=2,
        options=FIXED,
        update=_shake_changed,
    )
    shake_period = float_field(
        name="Period",
        description="The time from one waver to the next",
        default=0.8,
        min=0.02,
        soft_max=3,
        subtype="TIME_ABSOLUTE",
        options=FIXED,
        update=_shake_changed,
    )
