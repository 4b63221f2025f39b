"""The stored settings of a shot's subject."""

import math
from typing import Literal

import bpy

from ..data.fields import (
    Field,
    block_field,
    choice_field,
    enum_field,
    float_field,
    object_field,
    share_field,
    switch_field,
    text_field,
    vector_field,
    weight_field,
)
from ..data.versions import Versioned

Axis = Literal["NEG_Y", "POS_Y", "NEG_X", "POS_X", "NEG_Z", "POS_Z"]
Front = Axis | Literal["AUTO"]
SubjectPart = Literal["WHOLE", "UPPER", "HEAD"]
SubjectAnchor = Literal["CENTRE", "EYES"]

FRONT_AXES = [
    (identifier, label, f"The subject faces its own {label}", number)
    for number, (identifier, label) in enumerate(
        [("NEG_Y", "-Y"), ("POS_Y", "+Y"), ("NEG_X", "-X"), ("POS_X", "+X"), ("NEG_Z", "-Z"), ("POS_Z", "+Z")]
    )
]
AUTOMATIC = len(FRONT_AXES)


def _get_front(subject: "CamOnSubject") -> int:
    if not subject.is_property_set("forward"):
        return AUTOMATIC
    return next(number for identifier, _, _, number in FRONT_AXES if identifier == subject.forward)


def _set_front(subject: "CamOnSubject", number: int) -> None:
    if number == AUTOMATIC:
        subject.property_unset("forward")
    else:
        subject.forward = FRONT_AXES[number][0]


class CamOnSubject(Versioned):
    """An object, bone or collection that a shot films, and the settings of its goals."""

    kind = enum_field(
        name="Type",
        description="What the subject is made of",
        items=[
            ("OBJECT", "Object", "An object with its children, or one of its bones", "OBJECT_DATA", 0),
            ("COLLECTION", "Collection", "Everything in a collection", "OUTLINER_COLLECTION", 1),
        ],
        options=set(),
    )
    object = object_field("Object", "The object to film, with its children")
    collection = block_field(bpy.types.Collection, "Collection", "The collection to film")
    bone = text_field(name="Bone", description="Film only what this bone and its children carry, such as a face")
    forward = enum_field(
        name="Front Axis",
        description="The axis that the subject faces at rest. Until it is set, the front is automatic",
        items=FRONT_AXES,
        options=set(),
    )
    # Stores nothing itself: it shows `forward`, with Automatic for as long as that is unset.
    front: Field[Front] = Field(
        bpy.props.EnumProperty(
            name="Front",
            description="The axis that the subject faces at rest",
            items=[("AUTO", "Automatic", "Find the front from the bones, or else take -Y", AUTOMATIC), *FRONT_AXES],
            default="AUTO",
            get=_get_front,
            set=_set_front,
            options=set(),
        )
    )
    part: Field[SubjectPart] = choice_field(
        "Show",
        "The part of the subject that the goals are about. The rest may leave the frame",
        ("WHOLE", "Whole", "All of it"),
        ("UPPER", "Waist Up", "The head and the upper body"),
        ("HEAD", "Head", "The bone or object named head, or else the top of the body"),
    )
    weight = weight_field("How much this subject counts beside the others")

    use_visibility = switch_field("Visibility", "Control how much of the subject is seen", default=True)
    visibility = share_field("Visible", "Share of the subject to show. Zero asks for it to be hidden", 1)
    visibility_weight = weight_field("How much visibility counts beside the other goals")

    use_size = switch_field("Size in Frame", "Control how large the subject appears", default=True)
    size = float_field(
        name="Size",
        description="Share of the frame's width or height that the subject fills, whichever is larger",
        default=0.5,
        min=0.01,
        max=10,
        soft_min=0.05,
        soft_max=1,
        subtype="FACTOR",
    )
    size_weight = weight_field("How much size counts beside the other goals")

    use_view = switch_field("View Angle", "Control which side the subject is seen from")
    azimuth = float_field(
        name="Around",
        description="0° is the subject's front, 90° its left and 180° its back",
        subtype="ANGLE",
        step=100,
    )
    elevation = float_field(
        name="Above",
        description="The camera's angle above the subject",
        subtype="ANGLE",
        step=100,
        default=math.radians(10),
        soft_min=-math.pi / 2,
        soft_max=math.pi / 2,
    )
    view_weight = weight_field("How much the view angle counts beside the other goals")

    use_position = switch_field("Position in Frame", "Control where the subject appears")
    position = vector_field(
        name="Position",
        description="The subject's centre, in shares of the frame from its bottom left corner",
        size=2,
        default=(0.5, 0.5),
        min=0,
        max=1,
        subtype="XYZ",
    )
    position_weight = weight_field("How much the position counts beside the other goals")
    anchor: Field[SubjectAnchor] = choice_field(
        "Places",
        "The point of the subject that the position is about",
        ("CENTRE", "Centre", "The centre of its bounds"),
        ("EYES", "Eyes", "The middle of its head, for placing the eye line"),
    )
