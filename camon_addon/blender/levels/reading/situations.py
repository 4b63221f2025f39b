"""Turning recorded frames into what a game would tell the director: targets, platforms, switches and events."""

import numpy as np

from ....core.progress import Progress, Work
from ....geometry.rotations import to_channels
from ....levels.director.situation import Placement, Sighting, Situation
from ....levels.model import Level
from .layout import Layout
from .moments import Moment, turn_between
from .recording import ENABLED, IS_ON, PRESENCE, Recording


class Situations:
    """Gives the director's input for any moment of a level."""

    def __init__(self, layout: Layout, recording: Recording, level: Level) -> None:
        self._layout, self._recording, self._level, self._targets = layout, recording, level, layout.of_role("TARGET")
        self._platforms = {key: part for key, (part, _) in layout.of_role("PLATFORM").items() if recording.moves(part)}
        objects = {key: item.part.obj for key, item in layout.items.items()}
        self._events = [(each.override.event, objects[each.id]) for each in level.cameras if each.override.event]
        regions = {region.id: objects[region.id] for region in level.regions}
        self._keyed_regions = {key: obj for key, obj in regions.items() if (obj, ENABLED) in recording.rest.values}

    def at(self, moment: Moment) -> Situation:
        metres, platforms = self._layout.metres, {}
        targets = {
            key: Sighting(moment.position(part, metres), part.obj in moment.airborne, moment.value(part.obj, PRESENCE))
            for key, (part, _) in self._targets.items()
        }
        for key, part in self._platforms.items():
            now, rest = moment.world_in_metres(part, metres), self._recording.rest.world_in_metres(part, metres)
            if not np.array_equal(now, rest):
                w, x, y, z = to_channels(turn_between(rest, now)[None], "QUATERNION")[0].tolist()
                platforms[key] = Placement(tuple(now[:3, 3].tolist()), (x, y, z, w))
        events = {event for event, camera in self._events if moment.value(camera, IS_ON)}
        switches = {key: bool(moment.value(obj, ENABLED)) for key, obj in self._keyed_regions.items()}
        return Situation(targets, platforms, switches, frozenset(events))

    def on_every_frame(self) -> Work[list[Situation]]:
        frames, situations = range(self._layout.scene.frame_start, self._layout.scene.frame_end + 1), []
        for done, frame in enumerate(frames):
            yield Progress(done / len(frames), "Following the player")
            situations.append(self.at(self._recording.moments[frame]))
        # A platform that is left out is at rest, and would leap to where the next frame has it.
        moved = {key for situation in situations for key in situation.platforms}
        at_rest = {each.id: Placement(each.position) for each in self._level.platforms if each.id in moved}
        return [situation._replace(platforms=at_rest | dict(situation.platforms)) for situation in situations]
