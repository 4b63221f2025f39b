"""The stored settings of a level: those of its zones, fields, rails, targets and groups, and the scene's own."""

import math

from bpy.types import Mesh, Object, Scene, bpy_struct

from ...levels import model
from ..data.fields import (
    FIXED,
    PATH,
    Field,
    active_field,
    amount_field,
    bool_field,
    choice_field,
    float_field,
    group_field,
    hidden_text,
    int_field,
    length_field,
    list_field,
    object_field,
    share_field,
    spread_field,
    switch_field,
    text_field,
    vector_field,
)
from ..data.narrowing import Context, instance_of
from ..data.versions import LEVEL_FORMAT_VERSION, Versioned, stamp
from .access import level_settings
from .floor import CamOnFloor
from .game_camera import CamOnGameCamera
from .part_fields import had_field, level_object_field
from .part_roles import PartRole, activate_layer, note_picks, scale_level_defaults

RAIL = model.Rail("")
AXES: tuple[tuple[model.Axes, str, str], ...] = (
    ("blender", "Blender", "Z up, right-handed"),
    ("gltf", "glTF, Godot", "Y up, right-handed"),
    ("unity", "Unity", "Y up, left-handed"),
    ("unreal", "Unreal", "Z up, left-handed"),
)
ROLES: tuple[tuple[PartRole, str, str], ...] = (
    ("NONE", "None", "No part of the level"),
    ("ZONE", "Zone", "A volume that asks for a camera"),
    ("CAMERA", "Game Camera", "A camera that zones, fields or events ask for"),
    ("RAIL", "Rail", "A curve that a camera rides on"),
    ("GRADIENT", "Gradient Field", "A volume that blends two cameras between two planes"),
    ("PAINTING", "Painted Field", "A floor that blends cameras by painted weights"),
    ("TARGET", "Target", "A point to frame"),
    ("GROUP", "Group", "Targets that are framed together"),
    ("PLATFORM", "Platform", "Stands for something that the game moves"),
    ("PLAYED", "Played Camera", "Holds the keys that Bake writes"),
)


def _layer_picked(region: bpy_struct, _context: Context) -> None:
    if (field := instance_of(Object, region.id_data)).mode == "WEIGHT_PAINT":
        activate_layer(field)


def _mesh_height(obj: Object) -> float:
    """Measure the mesh itself: the wire modifier leaves the object no dimensions."""
    heights = [vertex.co.z for vertex in obj.data.vertices] if isinstance(obj.data, Mesh) else []
    return max(heights, default=0) - min(heights, default=0)


def _tallness(region: bpy_struct) -> float:
    return _mesh_height(obj := instance_of(Object, region.id_data)) * abs(obj.scale.z)


def _set_tallness(region: bpy_struct, tallness: float) -> None:
    if height := _mesh_height(obj := instance_of(Object, region.id_data)):
        obj.scale.z = math.copysign(tallness / height, obj.scale.z)


class CamOnLayer(Versioned):
    """One camera of a painted field, with the vertex group that holds its weights."""

    camera = level_object_field("Camera", "The camera that these weights ask for", "CAMERA")
    vertex_group = text_field(name="Weights", description="The vertex group that holds them", options=FIXED)


class CamOnRegion(Versioned):
    """The settings of a zone, a gradient field or a painted field."""

    priority = int_field(name="Priority", description="The highest wins; among equals, the last entered", options=FIXED)
    enabled = bool_field(name="Enabled", description="The game can switch this. Key it to try that", default=True)
    camera = level_object_field("Camera", "The camera for a player in this zone", "CAMERA")
    start_camera = level_object_field("From", "The camera at the start plane", "CAMERA")
    end_camera = level_object_field("To", "The camera at the end plane", "CAMERA")
    start_at = share_field("Start", "Where the start plane lies along the field's own X", 0, options=FIXED)
    end_at = share_field("End", "Where the end plane lies along the field's own X", 1, options=FIXED)
    start_plane = object_field("Start Plane", "An object whose XY plane is used instead, as for a corner")
    end_plane = object_field("End Plane", "An object whose XY plane is used instead, as for a corner")
    height = length_field("Height", "How far above the floor the field reaches", model.Painting("").height)
    layers = list_field(CamOnLayer, "Cameras", "The cameras that are painted on the floor")
    active_layer = active_field("Camera", update=_layer_picked)
    tallness = float_field(
        name="Height",
        description="How tall it is. This scales the object",
        subtype="DISTANCE",
        min=0.001,
        options=FIXED,
        get=_tallness,
        set=_set_tallness,
    )


class CamOnRail(Versioned):
    """How the dolly chooses its place on a rail."""

    speed_limit = float_field(
        name="Top Speed",
        description="The dolly goes no faster",
        default=RAIL.speed_limit,
        min=0,
        unit="VELOCITY",
        options=FIXED,
    )
    travel_weight = amount_field("Calm", "How much the dolly minds moving", RAIL.travel_weight)
    distance = length_field("Distance", "The wanted distance from the player", RAIL.distance)
    least_distance = length_field("Least", "The dolly backs away to keep this", RAIL.least_distance)
    distance_weight = amount_field("Weight", "How much the distance matters", RAIL.distance_weight)
    angle = spread_field("Angle", "From the rail's direction to the player: 0° follows, 90° is abreast, 180° leads", 0)
    angle_weight = amount_field("Weight", "How much the angle matters", RAIL.angle_weight)
    boss = object_field(
        "Boss", "A target or object that should not hide the player", update=lambda rail, _: note_picks(rail, "boss")
    )
    had_boss = had_field("Boss")
    boss_weight = amount_field("Weight", "How much a hidden player matters", RAIL.boss_weight)
    extras = object_field(
        "Extras",
        "A group of minor characters to keep in frame",
        "EMPTY",
        update=lambda rail, _: note_picks(rail, "extras"),
    )
    had_extras = had_field("Extras")
    extras_weight = amount_field("Weight", "How much each one out of frame matters", RAIL.extras_weight)
    spacing = length_field("Spacing", "The distance between the points in the exported file", RAIL.spacing, min=0.001)
    imported_points = hidden_text("Imported Points", "A checksum, by which imported points are not sampled again")


class CamOnTarget(Versioned):
    """The ball that cameras frame."""

    offset = vector_field(name="Offset", description="Along the world's axes", subtype="TRANSLATION", options=FIXED)
    radius = length_field("Radius", "Of a ball that holds the target", model.Target("").radius)
    presence = share_field("Presence", "Scales its weight in groups. The game can change it; key it to try that", 1)
    node = hidden_text("Node", "The name of what it follows in the game, where this file lacks that")


class CamOnMember(Versioned):
    """One target of a group."""

    target = object_field("Target", "A target or any object")
    weight = amount_field("Weight", "How strongly it draws the group's centre", 1)


class CamOnPart(Versioned):
    """An object's role in the level, its id, and the settings of every role: `obj.camon.part`."""

    newest_version = LEVEL_FORMAT_VERSION

    role: Field[PartRole] = choice_field("Role", "What the object is in the level", *ROLES, options={"HIDDEN"})
    id = hidden_text("Id", "Its id in the level file")
    id_owner = hidden_text("Id Owner", "The object's name when it got the id, which tells it from its duplicates")
    label = hidden_text("Label", "Its name in an imported file, where Blender had to change that")
    parent_name = hidden_text("Parent Name", "What a camera last rode on, by which Check notices its deletion")
    region = group_field(CamOnRegion, "Region", "The settings of a zone or field")
    camera = group_field(CamOnGameCamera, "Camera", "The settings of a game camera")
    rail = group_field(CamOnRail, "Rail", "The settings of a rail")
    target = group_field(CamOnTarget, "Target", "The settings of a target")
    members = list_field(CamOnMember, "Members", "The targets of a group")
    active_member = active_field("Member")


class CamOnProblem(Versioned):
    """One finding of Check Level or Audit Level, as the panel lists it."""

    message = hidden_text("Message", "What is wrong, and the cure")
    is_error = bool_field(name="Is Error", description="It stops the export", options={"HIDDEN"})
    offender = object_field("Offender", "The object at fault")
    other = object_field("Other", "The second zone of a blend")
    has_place = bool_field(name="Has Place", description="It lies at a place on the floor", options={"HIDDEN"})
    place = vector_field(name="Place", description="Where on the floor it lies", options={"HIDDEN"})


def _player_picked(level: bpy_struct, _context: Context) -> None:
    scale_level_defaults(instance_of(Scene, level.id_data))


def _stamp_level(level: bpy_struct, _context: Context) -> None:
    """An older CamOn must refuse a level that it would get wrong."""
    stamp(level_settings(instance_of(Scene, level.id_data)))


class CamOnLevel(Versioned):
    """The scene's own settings for its level: `scene.camon.level`."""

    newest_version = LEVEL_FORMAT_VERSION

    player = object_field("Player", "The character or target whose place picks the camera", update=_player_picked)
    default_camera = level_object_field("Default Camera", "The camera for where no zone or field applies", "CAMERA")
    least_shot = amount_field(
        "Least Shot",
        "Zones change the camera no sooner than this after the last change",
        0,
        subtype="TIME_ABSOLUTE",
        soft_max=3,
        update=_stamp_level,
    )
    aspect = amount_field(
        "Aspect", "Width over height of the screen that the cameras are framed for", 16 / 9, min=0.1, max=10
    )
    respawn_jump = length_field("Respawn Jump", "In Preview and Bake, a longer move in one frame is a respawn", 5)
    export_path = text_field(
        name="File", description="Where the level was last exported", subtype="FILE_PATH", options=PATH
    )
    godot_folder = text_field(
        name="Godot Project", description="Where Export to Godot last wrote", subtype="DIR_PATH", options=PATH
    )
    godot_name = text_field(
        name="Name in Godot",
        description="The level's folder in the project. Empty keeps that of its last export, or takes the file's name",
        options=FIXED,
    )
    uid = hidden_text("Id", "By which a Godot project knows the level again, whatever the file is called")
    floor = group_field(CamOnFloor, "Floor", "The settings of Audit Level and Place Cameras")
    axes: Field[model.Axes] = choice_field("Axes", "The axes of the exported file", *AXES)
    show_overlay = switch_field("Show in Viewport", "Draw zones, links, fields, dollies and safe zones", True)
    view_follows = switch_field("View Follows", "In Preview, the viewport shows what the game camera sees", True)
    is_checked = bool_field(name="Is Checked", description="Check Level has run", options={"HIDDEN"})
    problems = list_field(CamOnProblem, "Problems", "What the last check or audit found")
    active_problem = active_field("Problem")


CLASSES = (CamOnLayer, CamOnRegion, CamOnRail, CamOnTarget, CamOnMember, CamOnPart, CamOnProblem, CamOnLevel)
