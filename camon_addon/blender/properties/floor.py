"""The settings of Audit Level and Place Cameras."""

import math
from typing import Literal

import bpy

from ...floors.model import FloorGoals
from ..data.fields import (
    FIXED,
    Field,
    active_field,
    amount_field,
    block_field,
    choice_field,
    int_field,
    length_field,
    list_field,
    object_field,
    share_field,
    spread_field,
    switch_field,
)
from ..data.versions import Versioned

GOALS = FloorGoals()


class CamOnStart(Versioned):
    """A place from which the walkable floor is explored."""

    object = object_field("Start", "An object at which the player can start, or arrive by a lift or a portal")


class CamOnFloor(Versioned):
    """How the player moves and should be seen: `scene.camon.level.floor`."""

    use_height = switch_field("Set Height", "Off, the player's height is measured")
    height = length_field("Height", "How tall the player is", 1.8, min=0.001)
    use_radius = switch_field("Set Radius", "Off, the player's radius is measured")
    radius = length_field("Radius", "How near the player's middle comes to a wall", 0.3, min=0.001)
    use_step = switch_field("Set Step", "Off, a step is a fifth of the player's height")
    step = length_field("Step", "The highest step that the player walks up", 0.35)
    slope = amount_field(
        "Slope", "The steepest floor", math.radians(50), subtype="ANGLE", min=math.radians(1), max=math.radians(80)
    )
    jump_height = length_field("Jump Height", "The highest ledge that the player jumps onto", 1)
    jump_reach = length_field("Jump Reach", "The widest gap that the player jumps over", 2)
    starts = list_field(CamOnStart, "Starts", "Where the player starts, apart from where it stands")
    active_start = active_field("Start")
    use_grid = switch_field("Set Grid", "Off, the grid follows from the sizes of the player and the level")
    grid = length_field("Grid", "The distance between the places that are tried", 0.25, min=0.001)
    within = object_field("Within", "Look only at the floor inside this object's bounding box")
    ignored = block_field(bpy.types.Collection, "Ignore", "Objects that are no walls, such as doors and the sky")

    least_visibility = share_field(
        "Least Visible", "The share of the player that must show", GOALS.least_visibility, options=FIXED
    )
    least_size = share_field(
        "Least Size", "The share of the frame's height that the player must fill", GOALS.least_size, options=FIXED
    )
    greatest_turn = spread_field(
        "Greatest Turn", "A change of view by more reverses the controls", math.degrees(GOALS.greatest_turn)
    )
    least_area = amount_field(
        "Least Patch", "Smaller patches are painted, but not listed", GOALS.least_area, unit="AREA"
    )

    kind: Field[Literal["AUTO", "PANNING", "FIXED"]] = choice_field(
        "Cameras",
        "The kind of camera to place",
        ("AUTO", "Automatic", "Fixed where that is enough, on rails in long corridors, and otherwise panning"),
        ("PANNING", "Panning", "Cameras that turn after the player"),
        ("FIXED", "Fixed", "Cameras that stay as they are"),
    )
    size = amount_field(
        "Size in Frame", "The wanted share of the frame's height", GOALS.size, min=0.01, max=0.9, subtype="FACTOR"
    )
    size_weight = amount_field("Weight", "How much the size matters, beside seeing the player", GOALS.size_weight)
    pitch = amount_field(
        "Look Down", "The wanted angle down to the player", GOALS.pitch, subtype="ANGLE", max=math.radians(60)
    )
    pitch_weight = amount_field("Weight", "How much the angle matters, beside seeing the player", GOALS.pitch_weight)
    seed = int_field(name="Seed", description="Another seed gives other cameras", min=0, options=FIXED)

    heat_map = block_field(bpy.types.Mesh, "Heat Map", "The last audit", options={"HIDDEN"})
    show_heat_map = switch_field("Heat Map", "Paint the last audit on the floor", True)


CLASSES = (CamOnStart, CamOnFloor)
