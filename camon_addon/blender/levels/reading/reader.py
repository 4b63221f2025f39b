"""Reading a scene's level: list its items, record what moves, then turn both into the level that a game gets."""

import numpy as np
from bpy.types import Object, ViewLayer

from ....core.progress import Progress, Work, portion
from ....geometry.arrays import Floats
from ....geometry.meshes import transform_bounds
from ....geometry.rays.obstacles import still_chunks
from ....geometry.rays.world import World
from ....geometry.rotations import to_channels
from ....levels import model
from ....levels.director.situation import Placement, Sighting, Situation
from ...scene.ray_casters import choose_caster
from .item_reader import ItemReader
from .layout import Layout
from .moments import Moment, turn_between
from .recording import ENABLED, IS_ON, PRESENCE, Recording
from .walls import Walls

SCENERY_MARGIN = 100.0  # metres round the level within which walls count


class Reading:
    """A level as it was read from a scene, with the objects, the motion and the scenery behind it."""

    def __init__(self, layout: Layout, recording: Recording, level: model.Level) -> None:
        self.layout, self.recording, self.level, self.metres = layout, recording, level, layout.metres
        self.walls: Walls | None = None  # if a camera avoids them
        self._targets = layout.of_role("TARGET")
        self._platforms = {key: part for key, (part, _) in layout.of_role("PLATFORM").items() if recording.moves(part)}
        objects = {key: item.part.obj for key, item in layout.items.items()}
        self._events = [(each.override.event, objects[each.id]) for each in level.cameras if each.override.event]
        regions = {region.id: objects[region.id] for region in level.regions}
        self._keyed_regions = {key: obj for key, obj in regions.items() if (obj, ENABLED) in recording.rest.values}

    @property
    def player(self) -> model.Target:
        return next(target for target in self.level.targets if target.id == self.level.player)

    def situation_at(self, moment: Moment) -> Situation:
        """Return what a game would tell the director at that moment: targets, platforms, switches and events."""
        metres, platforms = self.metres, {}
        targets = {
            key: Sighting(moment.position(part, metres), part.obj in moment.airborne, moment.value(part.obj, PRESENCE))
            for key, (part, _) in self._targets.items()
        }
        for key, part in self._platforms.items():
            now, rest = moment.world_in_metres(part, metres), self.recording.rest.world_in_metres(part, metres)
            if not np.array_equal(now, rest):
                w, x, y, z = to_channels(turn_between(rest, now)[None], "QUATERNION")[0].tolist()
                platforms[key] = Placement(tuple(now[:3, 3].tolist()), (x, y, z, w))
        events = {event for event, camera in self._events if moment.value(camera, IS_ON)}
        switches = {key: bool(moment.value(obj, ENABLED)) for key, obj in self._keyed_regions.items()}
        return Situation(targets, platforms, switches, frozenset(events), rays=self.walls and self.walls.at(moment))

    def walk(self) -> Work[dict[float, Situation]]:
        """Return the situation on every frame and subframe, in order, by the frames since the first."""
        first, situations = self.recording.first, dict[float, Situation]()
        frames = sorted([*range(first, self.layout.scene.frame_end + 1), *self.recording.subframes])
        for done, frame in enumerate(frames):
            yield Progress(done / len(frames), "Following the player")
            situations[frame - first] = self.situation_at(self.recording.moments[frame])
        # A platform that is left out is at rest, and would leap to where the next frame has it.
        moved = {key for situation in situations.values() for key in situation.platforms}
        at_rest = {each.id: Placement(each.position) for each in self.level.platforms if each.id in moved}
        return {time: now._replace(platforms=at_rest | dict(now.platforms)) for time, now in situations.items()}

    def scenery_bounds(self) -> Floats | None:
        if not (placed := self.recording.scenery):
            return None
        boxes = transform_bounds(np.array([p.matrix for p in placed]), np.array([p.mesh.bounds for p in placed]))
        return self.metres * np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])

    def world(self, reach: Floats | None = None) -> Work[World]:
        """Return the first frame's scenery for ray casts, in metres: within a box, or else round the level."""
        if reach is None:
            points = [point for region in self.level.regions for point in region.vertices]
            points += [camera.pose.position for camera in self.level.cameras] or [model.ORIGIN]
            reach = np.array([np.min(points, axis=0) - SCENERY_MARGIN, np.max(points, axis=0) + SCENERY_MARGIN])
        to_metres, chunks = np.diag([self.metres] * 3 + [1]), []
        placed = [item._replace(matrix=to_metres @ item.matrix) for item in self.recording.scenery]
        for chunk in still_chunks(placed, reach, True):
            yield Progress(0.5, "Collecting walls")
            chunks.append(chunk)
        return World(chunks, 1, choose_caster())


def read_scene(
    view_layer: ViewLayer,
    player: Object | None = None,
    *,
    whole_timeline: bool = False,
    with_scenery: bool = False,
    earlier: Reading | None = None,
) -> Work[Reading]:
    """Read the level of a view layer. An earlier reading's recording is used again if it holds all that is needed."""
    layout = Layout(view_layer, player)
    recording = Recording(layout, whole_timeline, with_scenery)
    if earlier and earlier.recording.covers(recording):
        recording = earlier.recording
    else:
        yield from portion(recording.record(view_layer), 0, 0.7)
    level = yield from portion(ItemReader(layout, recording).read_level(view_layer), 0.7, 1)
    reading = Reading(layout, recording, level)
    if earlier and recording is earlier.recording:
        reading.walls = earlier.walls
    elif recording.has_walls or (with_scenery and level.avoids_walls):
        reading.walls = yield from portion(Walls(recording, layout.metres).collect(), 1, 1)
    return reading
