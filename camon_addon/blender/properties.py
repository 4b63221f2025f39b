"""What CamOn stores in a .blend file. Names, types and defaults here are public, so they must not change."""

import math
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

FIXED: Any = set()  # the options of a property that cannot be keyframed

SOLVERS = [
    ("HYBRID", "Hybrid", "Plan the whole shot at once, so that the camera moves before the wall arrives", 0),
    ("REACTIVE", "Reactive", "React frame by frame without looking ahead, as a game's camera does", 1),
]


def _switch(name: str, description: str, default: bool = False) -> Any:
    return BoolProperty(name=name, description=description, default=default, options=FIXED)


def _weight(description: str) -> Any:
    return FloatProperty(name="Weight", description=description, default=1, min=0, max=100, soft_max=5)


def _share(name: str, description: str, default: float, **more: Any) -> Any:
    return FloatProperty(name=name, description=description, default=default, min=0, max=1, subtype="FACTOR", **more)


def _active(name: str) -> Any:
    return IntProperty(name=f"Active {name}", description=f"The {name.lower()} being edited", min=0, options=FIXED)


class Versioned:
    # Blender does not store defaults, so the default must never be a real version.
    format_version: IntProperty(name="Format", description="Version of the stored data", options={"HIDDEN"})


class CamOnSubject(Versioned, PropertyGroup):
    kind: EnumProperty(
        name="Type",
        description="What the subject is made of",
        items=[
            ("OBJECT", "Object", "An object with its children, or one of its bones", "OBJECT_DATA", 0),
            ("COLLECTION", "Collection", "Everything in a collection", "OUTLINER_COLLECTION", 1),
        ],
        options=FIXED,
    )
    object: PointerProperty(type=bpy.types.Object, name="Object", description="The object to film, with its children")
    collection: PointerProperty(type=bpy.types.Collection, name="Collection", description="The collection to film")
    bone: StringProperty(name="Bone", description="Film only what this bone and its children carry, such as a face")
    forward: EnumProperty(
        name="Front",
        description="The axis that the subject faces at rest",
        items=[
            (identifier, label, f"The subject faces its own {label}", number)
            for number, (identifier, label) in enumerate(
                [("NEG_Y", "-Y"), ("POS_Y", "+Y"), ("NEG_X", "-X"), ("POS_X", "+X"), ("NEG_Z", "-Z"), ("POS_Z", "+Z")]
            )
        ],
        options=FIXED,
    )
    weight: _weight("How much this subject counts beside the others")

    use_visibility: _switch("Visibility", "Control how much of the subject is seen", default=True)
    visibility: _share("Visible", "Share of the subject to show. Zero asks for it to be hidden", 1)
    visibility_weight: _weight("How much visibility counts beside the other goals")

    use_size: _switch("Size in Frame", "Control how large the subject appears", default=True)
    size: FloatProperty(
        name="Size",
        description="Share of the frame's width or height that the subject fills, whichever is larger",
        default=0.5,
        min=0.01,
        max=10,
        soft_min=0.05,
        soft_max=1,
        subtype="FACTOR",
    )
    size_weight: _weight("How much size counts beside the other goals")

    use_view: _switch("View Angle", "Control which side the subject is seen from")
    azimuth: FloatProperty(
        name="Around",
        description="0° is the subject's front, 90° its left and 180° its back",
        subtype="ANGLE",
        step=100,
    )
    elevation: FloatProperty(
        name="Above",
        description="The camera's angle above the subject",
        subtype="ANGLE",
        step=100,
        default=math.radians(10),
        soft_min=-math.pi / 2,
        soft_max=math.pi / 2,
    )
    view_weight: _weight("How much the view angle counts beside the other goals")

    use_position: _switch("Position in Frame", "Control where the subject appears")
    position: FloatVectorProperty(
        name="Position",
        description="The subject's centre, in shares of the frame from its bottom left corner",
        size=2,
        default=(0.5, 0.5),
        min=0,
        max=1,
        subtype="XYZ",
    )
    position_weight: _weight("How much the position counts beside the other goals")


class CamOnObstacleRule(Versioned, PropertyGroup):
    collection: PointerProperty(type=bpy.types.Collection, name="Collection", description="The objects to treat apart")
    mode: EnumProperty(
        name="Treat As",
        description="How the collection affects the camera",
        items=[
            ("IGNORE", "Ignored", "Neither hides the subject nor stops the camera", 0),
            ("SEE_THROUGH", "See-Through", "Stops the camera but hides nothing, like glass", 1),
        ],
        options=FIXED,
    )


class CamOnResult(Versioned, PropertyGroup):
    report: StringProperty(name="Report", description="The last solve's report", options={"HIDDEN"})
    digest: StringProperty(name="Digest", description="Identifies the report; empty until solved", options={"HIDDEN"})


class CamOnShot(Versioned, PropertyGroup):
    camera: PointerProperty(
        type=bpy.types.Object,
        name="Camera",
        description="The camera to animate. When empty, the scene's camera, or a new one",
        poll=lambda _shot, candidate: getattr(candidate, "type", "") == "CAMERA",
    )
    use_range: _switch("Own Range", "Solve these frames instead of the scene's range")
    frame_start: IntProperty(name="Start", description="First frame of the shot", default=1, options=FIXED)
    frame_end: IntProperty(name="End", description="Last frame of the shot", default=250, options=FIXED)
    subjects: CollectionProperty(type=CamOnSubject, name="Subjects", description="What the shot films")
    active_subject: _active("Subject")
    use_focus: _switch("Follow Focus", "Turn on depth of field and keyframe the focus distance to the subjects")

    use_top_speed: _switch("Set Top Speed", "Set the limit yourself. Otherwise it follows the subject's speed")
    top_speed: FloatProperty(
        name="Top Speed", description="The camera's greatest speed", default=5, min=1e-4, unit="VELOCITY", options=FIXED
    )
    use_top_turn_rate: _switch("Set Top Turn Rate", "Set the limit yourself. Otherwise it follows the subject's speed")
    top_turn_rate: FloatProperty(
        name="Top Turn Rate",
        description="The greatest angle that the camera turns in one second",
        default=math.radians(60),
        min=math.radians(0.1),
        subtype="ANGLE",
        step=100,
        options=FIXED,
    )
    use_clearance: _switch("Set Clearance", "Set the distance yourself. Otherwise it follows the subject's size")
    clearance: FloatProperty(
        name="Clearance",
        description="How far the camera stays from every surface",
        default=0.3,
        min=1e-5,
        subtype="DISTANCE",
        options=FIXED,
    )
    smoothness: _share("Smoothness", "Higher values move more calmly and frame more loosely", 0.5, options=FIXED)
    avoid_obstacles: _switch("Avoid Obstacles", "Keep the camera out of walls. They hide the subject either way", True)
    obstacle_rules: CollectionProperty(type=CamOnObstacleRule, name="Exceptions", description="Special collections")

    solver: EnumProperty(name="Solver", description="How the move is found", items=SOLVERS, options=FIXED)
    seed: IntProperty(name="Seed", description="The same seed gives the same move", min=0, options=FIXED)
    use_potential_field: _switch("Potential Field", "Pull the ideal camera towards the goals on every frame", True)
    use_global_search: _switch("Evolutionary Search", "Look for a new place when the subject is lost", True)
    use_roadmap: _switch("Roadmap", "Travel round obstacles to the new place instead of jumping there", True)
    frame_coherence: _share("Coherence", "Search for a new place when less than this is visible", 0.9, options=FIXED)
    jump_below: _share("Jump Below", "Jump to the ideal camera when less than this is visible", 0.05, options=FIXED)

    from_arguments: BoolProperty(
        name="From Arguments",
        description="Made by a command or a script, whose next run replaces it",
        options={"HIDDEN"},
    )
    result: PointerProperty(type=CamOnResult, name="Result", description="What the last solve achieved")


class CamOnScene(Versioned, PropertyGroup):
    shots: CollectionProperty(type=CamOnShot, name="Shots", description="The scene's shots")
    active_shot: _active("Shot")
    show_path: _switch("Show Path", "Draw the solved path in the viewport: green is good, red is weak", True)


class CamOnAction(Versioned, PropertyGroup):
    written_keys: StringProperty(name="Written Keys", description="Checksums of CamOn's own keys", options={"HIDDEN"})


CLASSES = (CamOnSubject, CamOnObstacleRule, CamOnResult, CamOnShot, CamOnScene, CamOnAction)
OWNERS: dict[Any, type[PropertyGroup]] = {bpy.types.Scene: CamOnScene, bpy.types.Action: CamOnAction}


def is_registered() -> bool:
    return "camon" in bpy.types.Scene.bl_rna.properties


def register() -> None:
    for group in CLASSES:
        bpy.utils.register_class(group)
    for owner, group in OWNERS.items():
        owner.camon = PointerProperty(type=group, name="CamOn", description="CamOn's data")


def unregister() -> None:
    for owner in OWNERS:
        del owner.camon
    for group in reversed(CLASSES):
        bpy.utils.unregister_class(group)
