"""The stored settings of a shot, and the scene's list of shots."""

import math
from collections.abc import Iterable
from typing import Literal

import bpy

from ...shots.motions import MOTIONS, MotionKind
from ...shots.solvers import SOLVERS, SolverKind
from ..data.fields import (
    FIXED,
    Field,
    active_field,
    amount_field,
    block_field,
    bool_field,
    choice_field,
    float_field,
    group_field,
    hidden_text,
    int_field,
    int_vector_field,
    length_field,
    list_field,
    object_field,
    seconds_field,
    share_field,
    switch_field,
    text_field,
    weight_field,
)
from ..data.versions import SHOT_FORMAT_VERSION, Versioned
from .access import scene_of, scene_settings
from .coverage import CamOnCoverage
from .impostor import CamOnImpostors
from .level import CamOnLevel
from .shot_options import CamOnBound, CamOnFollow, CamOnHold, CamOnObstacleRule, CamOnPin, CamOnVolumeLimit
from .shot_queries import frame_range
from .subject import CamOnSubject

Job = Literal["SHOTS", "LEVELS", "IMPOSTORS"]
ShotOpening = Literal["CUT", "FLOW", "REUSE", "REVERSE"]


def _items(kinds: Iterable[MotionKind | SolverKind]) -> list[tuple[str, str, str]]:
    return [(kind.name, kind.label, kind.description) for kind in kinds]


def _source_name(shot: "CamOnShot") -> str:
    return next((other.name for other in scene_settings(scene_of(shot)).shots if other.uid == shot.source_uid != 0), "")


def _set_source(shot: "CamOnShot", name: str) -> None:
    """Store the named shot's id. Blender has pointers only to data-blocks, and a shot is not one."""
    shot.source_uid = next((other.uid for other in scene_settings(scene_of(shot)).shots if other.name == name), 0)


def go_to_shot(settings: "CamOnScene", index: int) -> None:
    """Make a shot active, and bring the playhead into it. Setting `active_shot`, as scripts do, leaves that alone."""
    settings.active_shot = index
    if index < len(settings.shots):
        shot = settings.shots[index]
        scene, (first, last) = scene_of(shot), frame_range(shot)
        if not first <= scene.frame_current <= last:
            scene.frame_current = first


class CamOnResult(Versioned):
    """What the last solve of a shot left behind."""

    newest_version = SHOT_FORMAT_VERSION

    report = hidden_text("Report", "The last solve's report")
    digest = hidden_text("Digest", "Identifies the report; empty until solved")
    inputs = hidden_text("Inputs", "Checksum of the scene that was solved")
    error = hidden_text("Error", "Why Solve All passed this shot by")
    marker = hidden_text("Marker", "The marker that CamOn made for the cut")
    end_marker = hidden_text("End Marker", "The same for the cut out of the shot")
    marker_frames = int_vector_field(
        name="Marker Frames", description="Where CamOn put those two", size=2, options={"HIDDEN"}
    )
    set_up_goals = hidden_text("Set-Up Goals", "Checksum of the goals that describe the set-up which its pins hold")
    alternatives = hidden_text("Alternatives", "The answers on offer")
    rough_move = hidden_text("Rough Move", "The move that Keep My Move started from")


def _lens(name: str, description: str, default: float) -> Field[float]:
    return amount_field(name, description, default, min=1, unit="CAMERA")


def _height(name: str, description: str, default: float) -> Field[float]:
    return float_field(name=name, description=description, default=default, subtype="DISTANCE", options=FIXED)


class CamOnShot(Versioned):
    """One camera move: its frames, its subjects, and how the camera may film them."""

    newest_version = SHOT_FORMAT_VERSION

    camera = object_field("Camera", "When empty, the scene's camera if no other shot has it, or a new one", "CAMERA")
    locked = switch_field("Locked", "Leave this shot's camera as it is")
    use_range = switch_field("Own Range", "Solve these frames instead of the scene's range")
    frame_start = int_field(name="Start", description="First frame of the shot", default=1, options=FIXED)
    frame_end = int_field(name="End", description="Last frame of the shot", default=250, options=FIXED)
    start = group_field(CamOnBound, "Start", "What starts the shot")
    end = group_field(CamOnBound, "End", "What ends the shot")
    subjects = list_field(CamOnSubject, "Subjects", "What the shot films")
    active_subject = active_field("Subject")
    use_focus = switch_field("Follow Focus", "Turn on depth of field and keyframe the focus distance to the subjects")

    use_group = switch_field("Keep All in Frame", "Frame all subjects together")
    group_size = float_field(
        name="Size", description="Share of the frame that they fill", default=0.75, min=0.05, max=1, subtype="FACTOR"
    )
    group_weight = weight_field("How much the group counts beside each subject's goals")
    # These four are off where nothing is stored, as in a shot of version 1. `add_shot` switches them on.
    use_foreground = switch_field("Clear Foreground", "Keep walls, trunks and bystanders from looming in front")
    foreground_weight = weight_field("How much a clear foreground counts beside the other goals")
    use_background = switch_field("Clean Background", "Let nothing grow out of a head, and stay inside the set")
    background_weight = weight_field("How much a clean background counts beside the other goals")
    use_face = switch_field("Face", "Prefer the front unless a view angle is set, and let the frame cut no face")
    face_weight = weight_field("How much faces count beside the other goals")
    use_room = switch_field("Head and Looking Room", "Keep the eyes high in the frame, with room where they look")
    room_weight = weight_field("How much head room and looking room count beside the other goals")
    use_rough_move = switch_field(
        "Keep My Move", "Start from the camera's own animation, and change it only where it fails"
    )
    rough_move_weight = amount_field(
        "Strength",
        "How closely to keep to your move, beside the other goals",
        1,
        min=0.01,
        max=100,
        soft_min=0.1,
        soft_max=10,
    )
    may_mirror = switch_field("Either Side", "Swap left and right in the goals if the line or a wall calls for it")

    opening: Field[ShotOpening] = choice_field(
        "Opens",
        "How the shot follows the one before",
        ("CUT", "With a Cut", "Cut to the best new view"),
        ("FLOW", "Flowing On", "Carry on the move of the shot before, without a cut"),
        ("REUSE", "On a Set-Up", "Return to the camera position and lens on which an earlier shot ended"),
        ("REVERSE", "As a Reverse", "Mirror an earlier shot on the other subject, from the same side of the line"),
    )
    uid = int_field(name="Id", description="Identifies the shot whatever its name and place", options={"HIDDEN"})
    source_uid = int_field(name="Source Id", description="The id of the source shot", options={"HIDDEN"})
    source = text_field(
        name="Of Shot", description="The earlier shot to reuse or reverse", get=_source_name, set=_set_source
    )
    handles = int_field(
        name="Handles",
        description="Frames for which the camera carries on beyond each cut, so that the cut can be moved",
        default=12,
        min=0,
        max=240,
        options=FIXED,
    )
    keep_line = switch_field("Keep to the Line", "Stay on the last shot's side of the line between two subjects", True)
    avoid_jump_cut = switch_field("Avoid Jump Cut", "Change the angle by 30° or more, or the size clearly", True)

    motion = choice_field("Motion", "How the camera may move", *_items(MOTIONS.values()))
    orbit_angle = float_field(
        name="Sweep",
        description="How far the camera circles. The solver picks the direction",
        default=math.pi / 2,
        min=0,
        subtype="ANGLE",
        step=100,
        options=FIXED,
    )
    curve = object_field("Curve", "The curve that the camera rides on", "CURVE")
    end_to_end = switch_field("End to End", "Travel the whole curve at a steady speed, not just where the goals lead")
    eye_height = length_field("Eye Height", "How far above the floor a walk-through's camera is", 1.6, min=1e-3)
    dwell = seconds_field("Dwell", "How long a walk-through looks at each subject", 2)
    leader = object_field("Goes With", "The camera whose path this one takes", "CAMERA")
    use_lens = switch_field("Set Lens", "Give the camera this focal length. Otherwise it keeps its own")
    lens = _lens("Lens", "The focal length", 35)
    use_zoom = switch_field("Allow Zoom", "Let the solver change the focal length")
    lens_min = _lens("Widest", "The shortest focal length", 24)
    lens_max = _lens("Longest", "The longest focal length", 70)

    holds = list_field(CamOnHold, "Holds", "Stretches in which the camera neither moves nor turns")
    let_enter = switch_field(
        "Let Enter", "Open on a still frame that the subjects walk into. A hold from the first frame sets for how long"
    )
    let_leave = switch_field(
        "Let Leave", "End on a still frame that the subjects walk out of. A hold to the last frame sets from when"
    )

    pins = list_field(CamOnPin, "Pins", "Poses that the camera passes through")
    part_start = int_field(name="From", description="First frame to solve again", default=1, options=FIXED)
    part_end = int_field(name="To", description="Last frame to solve again", default=50, options=FIXED)
    use_min_height = switch_field("Set Least Height", "Keep the camera above a height")
    min_height = _height("Lowest", "The camera's least height in the world", 0.5)
    use_max_height = switch_field("Set Greatest Height", "Keep the camera below a height")
    max_height = _height("Highest", "The camera's greatest height in the world", 3)
    volume_limits = list_field(CamOnVolumeLimit, "Volumes", "Where the camera may be")

    use_top_speed = switch_field("Set Top Speed", "Set the limit yourself. Otherwise it follows the subject's speed")
    top_speed = amount_field("Top Speed", "The camera's greatest speed", 5, min=1e-4, unit="VELOCITY")
    use_top_turn_rate = switch_field(
        "Set Top Turn Rate", "Set the limit yourself. Otherwise it follows the subject's speed"
    )
    top_turn_rate = float_field(
        name="Top Turn Rate",
        description="The greatest angle that the camera turns in one second",
        default=math.radians(60),
        min=math.radians(0.1),
        subtype="ANGLE",
        step=100,
        options=FIXED,
    )
    use_clearance = switch_field("Set Clearance", "Set the distance yourself. Otherwise it follows the subject's size")
    clearance = length_field("Clearance", "How far the camera stays from every surface", 0.3, min=1e-5)
    smoothness = share_field("Smoothness", "Higher values move more calmly and frame more loosely", 0.5, options=FIXED)
    avoid_obstacles = switch_field(
        "Avoid Obstacles", "Keep the camera out of walls. They hide the subject either way", True
    )
    obstacle_rules = list_field(CamOnObstacleRule, "Exceptions", "Special collections")

    solver = choice_field("Solver", "How the move is found", *_items(SOLVERS.values()))
    seed = int_field(name="Seed", description="The same seed gives the same move", min=0, options=FIXED)
    use_potential_field = switch_field(
        "Potential Field", "Pull the ideal camera towards the goals on every frame", True
    )
    use_global_search = switch_field("Evolutionary Search", "Look for a new place when the subject is lost", True)
    use_roadmap = switch_field("Roadmap", "Travel round obstacles to the new place instead of jumping there", True)
    frame_coherence = share_field(
        "Coherence", "Search for a new place when less than this is visible", 0.9, options=FIXED
    )
    jump_below = share_field(
        "Jump Below", "Jump to the ideal camera when less than this is visible", 0.05, options=FIXED
    )

    static_pick: Field[Literal["NEAREST", "LONGEST"]] = choice_field(
        "Static Pick",
        "How the Pareto solver picks a static camera",
        ("NEAREST", "Nearest to All", "The camera nearest to the best compromises at all key times"),
        ("LONGEST", "Best for Longest", "The camera that is a best compromise at the most key times"),
    )
    follow = group_field(CamOnFollow, "Follow", "The follow camera's constraints")

    kind_name = hidden_text("Kind", "The preset that was applied last")
    from_arguments = bool_field(
        name="From Arguments",
        description="Made by a command or a script, whose next run replaces it",
        options={"HIDDEN"},
    )
    result = group_field(CamOnResult, "Result", "What the last solve achieved")


class CamOnScene(Versioned):
    """All that CamOn stores on a scene, as `scene.camon`."""

    shots = list_field(CamOnShot, "Shots", "The scene's shots")
    last_uid = int_field(name="Last Id", description="The newest shot's id", options={"HIDDEN"})
    level = group_field(CamOnLevel, "Level", "The settings of the game cameras")
    impostors = group_field(CamOnImpostors, "Impostors", "The settings that all bakes share")
    coverage = group_field(CamOnCoverage, "Coverage", "The settings of Cover Scene")
    format_of = block_field(bpy.types.Scene, "Format Of", "The scene whose sequence this one reframes")
    active_shot = active_field("Shot")
    picked_shot = active_field(
        "Shot", get=lambda settings: settings.active_shot, set=go_to_shot
    )  # what the list shows and sets
    job: Field[Job] = choice_field(
        "Job",
        "Which of CamOn's jobs the sidebar shows",
        ("SHOTS", "Shots", "Solve camera moves"),
        ("LEVELS", "Game", "Game cameras: zones, rails and blend fields"),
        ("IMPOSTORS", "Impostors", "Bake sprite atlases, and make crowds of them"),
    )
    auto_solve = switch_field("Auto Solve", "Solve the active shot again after each drag or change of its settings")
    show_boxes = switch_field("Show Boxes", "In camera view, draw a box that you can drag round each subject", True)
    show_path = switch_field("Show Path", "Draw the solved path in the viewport: green is good, red is weak", True)


class CamOnAction(Versioned):
    """What CamOn stores on an action, to tell its own keyframes from the artist's."""

    written_keys = hidden_text("Written Keys", "Checksums of CamOn's own keys")
