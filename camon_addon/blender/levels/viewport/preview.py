"""Preview: the director's view of the current frame, or of a player who is being dragged."""

import math
from dataclasses import replace

from bpy.types import ViewLayer

from ....core.progress import Work, portion
from ....levels.director.director import Director
from ....levels.director.playback import Playback, PreviewFrame
from ....levels.director.situation import Situation
from ....levels.model import ORIGIN, Level
from ..play import playback_of
from ..reading.reader import Reading, read_scene

DRAGGED = 1e-3  # metres from where the timeline has it
DROPPED_FRAMES = 10  # up to which a leap of the playhead counts as playing


class Preview:
    """Shows the recorded playback, and runs a live director while something is dragged from its recorded place."""

    def __init__(self, reading: Reading, playback: Playback) -> None:
        self.reading, self.playback = reading, playback
        self._live: Director | None = None
        self._turn = 0.0, 0.0  # by the mouse, since the last tick
        self._steered_frame: int | None = None

    @classmethod
    def start(cls, view_layer: ViewLayer, earlier: "Preview | None" = None) -> Work["Preview"]:
        """Read the level and start a preview. An earlier preview's recording is used again if it can be."""
        reading = yield from portion(
            read_scene(view_layer, whole_timeline=True, earlier=earlier and earlier.reading), 0, 0.9
        )
        preview = cls(reading, (yield from portion(playback_of(reading, reading.level.aspect), 0.9, 1)))
        if earlier and _rules(earlier.playback) == _rules(preview.playback):  # a drag must not make the camera snap
            preview._live = earlier._live
        return preview

    def on_frame(self) -> PreviewFrame:
        """Return the view on a new frame. An orbit that the mouse has turned goes on from there while it plays."""
        index, last = self._index(), self._steered_frame
        self._steered_frame = index if self._live and last is not None and 0 < index - last <= DROPPED_FRAMES else None
        if self._live and last is not None and self._steered_frame is not None:
            return self._stepped(self._live, self.playback.walk[index], (index - last) * self.playback.seconds)
        self._live = None
        return self.playback.still(index)

    def turn(self, left: float, up: float) -> None:
        """Turn an orbit camera by these radians, as the stick would."""
        self._turn, self._steered_frame = (self._turn[0] + left, self._turn[1] + up), self._index()
        self._live = self._live or self.playback.director_at(self._index())

    def _stepped(self, director: Director, now: Situation, seconds: float) -> PreviewFrame:
        (left, up), self._turn = self._turn, (0.0, 0.0)
        look = (left / seconds, up / seconds) if seconds else (0.0, 0.0)
        return PreviewFrame.of(director, director.step(now._replace(look=look), seconds))

    def on_tick(self, seconds: float) -> PreviewFrame:
        """Return the view while the timeline rests. Time runs on only once something has left its recorded place."""
        if self._live is None:
            if self.is_as_recorded():
                return self.playback.still(self._index())
            self._live = self.playback.director_at(self._index())
        return self._stepped(self._live, self._now(), seconds)

    def is_as_recorded(self) -> bool:
        return _agree(self._now(), self.playback.walk[self._index()])

    def _now(self) -> Situation:
        """Return the scene as it stands. Blender may not evaluate what is hidden, so that keeps its recorded place."""
        recorded = self.reading.recording.moments[self.reading.recording.first + self._index()]
        hidden = {obj: matrix for obj, matrix in recorded.matrices.items() if not obj.visible_get()}
        values = {key: value for key, value in recorded.values.items() if not key[0].visible_get()}
        return self.reading.situation_at(replace(recorded, matrices=hidden, values=values))

    def _index(self) -> int:
        frame = self.reading.layout.scene.frame_current
        return min(max(frame - self.reading.recording.first, 0), len(self.playback.walk) - 1)


def _rules(playback: Playback) -> tuple[float, Level]:
    """Return all that the director goes by, apart from where the targets are."""
    targets = tuple(target._replace(position=ORIGIN) for target in playback.level.targets)
    return playback.aspect, playback.level._replace(targets=targets)


def _agree(now: Situation, recorded: Situation) -> bool:
    pairs = [(seen, recorded.targets[key]) for key, seen in now.targets.items()]
    pairs += [(placed, recorded.platforms.get(key)) for key, placed in now.platforms.items()]
    is_in_place = all(other and math.dist(one.position, other.position) < DRAGGED for one, other in pairs)
    return is_in_place and (now.events, now.switches) == (recorded.events, recorded.switches)
