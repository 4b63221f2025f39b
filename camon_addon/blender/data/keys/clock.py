"""Converting between frames that render and animation time, which differ under Time Stretching.

The scene's range, the playhead, shots, pins and reports count frames. Keys, strips and markers lie in animation time.
"""

import math
from ctypes import c_float
from typing import NamedTuple

from bpy.types import Scene


class Clock(NamedTuple):
    """Converts between the frames that render and animation time, which differ under Time Stretching."""

    step: float  # the animation time from one frame to the next

    @classmethod
    def of(cls, scene: Scene) -> "Clock":
        return cls(scene.render.frame_map_old / scene.render.frame_map_new)

    def time(self, frame: float) -> float:
        """A frame's animation time, in Blender's single precision: the last digit can decide where a marker cuts."""
        return c_float(c_float(frame).value * c_float(self.step).value).value

    def first_frame_from(self, time: float) -> int:
        frame = math.floor(time / self.step)
        return frame if self.time(frame) >= time else frame + 1

    def last_frame_until(self, time: float) -> int:
        frame = math.ceil(time / self.step)
        return frame if self.time(frame) <= time else frame - 1

    def marker_time(self, frame: int) -> int:
        """The latest time at which a marker can lie and be in force on this frame."""
        return math.floor(self.time(frame))

    def next_cut(self, frame: int) -> int:
        """The first frame from this one on which a marker can switch cameras. Markers lie on whole times only."""
        return self.first_frame_from(self.marker_time(frame - 1) + 1) if self.step < 1 else frame
