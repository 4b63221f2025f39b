"""The goal of seeing the subject from a chosen side."""

from collections.abc import Iterator

import numpy as np

from ...geometry.arrays import Floats, Ints, unit
from ...geometry.rotations import angles_of, direction_of, wrap
from ..review.take import Take
from ..scene import CameraBatch
from .base import Goal, Residual, soften

VIEW = 5.0  # multiplies the square of the error in radians
EXACT, EXACT_WITHIN = 10.0, 0.04  # the same for a small miss, in a shot whose holds would otherwise stop short
AXIS_WEIGHTS = np.array([1, 1, 2.2])  # a camera that must give way steps aside before it changes its height


class ViewAngle(Goal):
    """Measures the camera's azimuth and elevation from the subject's front."""

    weak_below, missed_below = 0.75, 0.87
    is_matched = True

    def measure(self, cameras: CameraBatch) -> Floats:
        subject, frames = self.subject, cameras.frames
        angles = np.stack(angles_of((cameras.eyes - subject.centre[frames, None]) @ subject.axes[frames]), axis=-1)
        if self.shot.motion.orbit_angle:  # an orbit only starts at the azimuth
            angles[frames > 0, :, 0] = self.wanted[frames[frames > 0], :1]
        return angles

    @staticmethod
    def score(wanted: Floats, measured: Floats) -> Floats:
        return (1 - np.abs(wrap(wanted - measured)) / np.pi).prod(axis=-1)

    def cost_without_rays(self, cameras: CameraBatch) -> Iterator[Residual]:
        subject, frames = self.subject, cameras.frames
        outwards = unit(cameras.eyes - subject.centre[frames, None])
        error = outwards - subject.wanted_view[frames, None]
        yield VIEW * self.weight[frames], error * AXIS_WEIGHTS
        yield EXACT * self.weight[frames] * self.picture_weight[frames], soften(error, EXACT_WITHIN)

    def why_weak(self, take: Take, frames: Ints) -> str:
        cosines = (direction_of(*take.measured[self][frames].T) * direction_of(*self.wanted[frames].T)).sum(axis=1)
        if cosines.mean() > 0.95:  # straight above or below, where azimuth means nothing
            return ""
        centre, distance = self.subject.centre[frames], self.guide.distances[self.index, frames, None]
        wanted, degrees = (
            centre + self.subject.wanted_view[frames] * distance,
            np.degrees(np.arccos(cosines.min().clip(-1, 1))),
        )
        name = take.solid_between(frames, centre, wanted)
        cause = f"{name} is in the way" if name else take.what_held_back(frames, wanted)
        return f"up to {degrees:.0f}° off the view angle, {cause}"

    @staticmethod
    def mirrored(wanted: Floats) -> Floats:
        return wanted * [-1, 1]
