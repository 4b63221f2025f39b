"""Reading the player's size, the reachable floor and the goals from the scene."""

import numpy as np
from bpy.types import Object, ViewLayer

from ...core.errors import CamOnError
from ...core.progress import Work, portion
from ...floors.floor import NO_FLOOR, Floor, find_floor
from ...floors.model import FloorGoals, Walker
from ...floors.scenery import Scenery
from ...geometry.arrays import UP, Floats
from ...geometry.meshes import transform_bounds
from ...geometry.rotations import direction_of
from ..levels.reading.moments import Moment
from ..levels.reading.parts import Part
from ..levels.reading.reader import Reading, read_scene
from ..levels.reading.shapes import shape_of
from ..levels.reading.walls import Walls
from ..properties.access import level_settings, scene_of
from ..properties.part_roles import NO_PLAYER, in_metres
from ..properties.scene_checks import check_scene

RADII = (0.1, 0.2)  # of the height: arms and weapons do not count, as they do not in a game's capsule
STEP = 0.2  # of the height
SKY = 30  # player heights round the floor, within which a camera may stand


def survey(view_layer: ViewLayer, player: Object | None = None) -> Work[tuple[Reading, Floor]]:
    scene = scene_of(view_layer)
    check_scene(scene)
    settings = level_settings(scene).floor
    reading = yield from portion(read_scene(view_layer, player, with_scenery=True), 0, 0.2)
    if not reading.level.player:
        raise CamOnError(NO_PLAYER)
    walker, feet = walker_of(reading)
    if (bounds := reading.scenery_bounds()) is None:
        raise CamOnError(NO_FLOOR.format(height=walker.height))
    if settings.within:
        box = reading.metres * _box_of(settings.within, view_layer)
        bounds = np.array([np.maximum(bounds[0], box[0]), np.maximum(np.minimum(bounds[1], box[1]), box[0])])
    world = yield from portion(reading.world(bounds + SKY * walker.height * np.array([[-1], [1]])), 0.2, 0.3)
    starts = {reading.player.name: feet}
    for start in (start.object for start in settings.starts if start.object):
        starts[start.name] = reading.metres * Moment().world(Part(start))[:3, 3]
    grid = in_metres(settings, "grid") if settings.use_grid else None
    walls = reading.walls or (yield from portion(Walls(reading.recording, reading.metres).collect(), 0.3, 0.3))
    rays = walls.at(reading.recording.rest)
    return reading, (yield from portion(find_floor(Scenery(world, rays), bounds, walker, starts, grid), 0.3, 1))


def goals_of(reading: Reading) -> FloorGoals:
    settings = level_settings(reading.layout.scene).floor
    goals = FloorGoals(*(getattr(settings, name) for name in FloorGoals._fields))
    return goals._replace(kind=goals.kind.lower(), least_area=in_metres(settings, "least_area"))


def walker_of(reading: Reading) -> tuple[Walker, Floats]:
    """Measure the player, and return it with its feet's position on the first frame. The reading must have scenery."""
    settings = level_settings(reading.layout.scene).floor
    target = reading.player
    middle, metres = np.add(target.position, target.offset), reading.metres
    body = reading.recording.outlines.get(reading.layout.items[target.id].part.obj)
    if body is None:  # a plain point: its origin is the feet, unless it is the middle too
        bottom = target.position.z if target.offset.z > 0 else middle[2] - target.radius
        width, height = 0.0, max(2 * (middle[2] - bottom), target.radius)
    else:
        widths = np.ptp(body @ direction_of(np.linspace(0, np.pi, 24), np.zeros(1)).T, axis=0)
        bottom, width, height = metres * body[:, 2].min(), metres * widths.min(), metres * np.ptp(body[:, 2])
    above_feet = (middle[2] - bottom) / max(height, 1e-9)
    height = in_metres(settings, "height") if settings.use_height else float(height)
    if height < 1e-3:
        raise CamOnError(f"The player {target.name!r} has no height. Set its Height under Player and Floor.")
    radius = float(np.clip(width / 2, *np.multiply(RADII, height)))
    radius = in_metres(settings, "radius") if settings.use_radius else radius
    step = in_metres(settings, "step") if settings.use_step else STEP * height
    moves = min(step, height / 2), settings.slope, in_metres(settings, "jump_height"), in_metres(settings, "jump_reach")
    walker = Walker(height, min(radius, height / 2), float(np.clip(above_feet, 0, 1)) * height, *moves)
    return walker, middle * [1, 1, 0] + bottom * UP


def _box_of(obj: Object, view_layer: ViewLayer) -> Floats:
    if obj.type == "MESH":
        corners = shape_of(obj, view_layer).vertices
    elif obj.type == "EMPTY":
        corners = obj.empty_display_size * np.array([[-1] * 3, [1] * 3])
    else:
        corners = np.array(obj.bound_box, dtype=float)
    corners = corners if len(corners) else np.zeros((1, 3))
    return transform_bounds(Moment().world(Part(obj)), np.array([corners.min(axis=0), corners.max(axis=0)]))
