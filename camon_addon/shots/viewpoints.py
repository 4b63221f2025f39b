"""Global search: viewpoints all round the subjects at one frame, and what each costs."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..geometry.arrays import UP, Bools, Floats, interpolate, length, pieces, unit
from ..geometry.rotations import angles_of, direction_of
from . import costs
from .goals import Stage

SAMPLES = 9
TIGHT = 12.0  # cost of touching a surface, falling to nothing at the clearance
NO_ROOM = 0.4  # of the clearance
BURIED = 200.0
FRONT_BIAS = 0.02  # only breaks ties
THREE_QUARTER_FRONT = direction_of(np.radians(35), np.zeros(()))

# Rings as (camera distances, degrees above the preferred elevation, viewpoints).
RINGS = (
    *((1.0, rise, count) for rise, count in ((-25, 12), (-11, 24), (0, 48), (13, 36), (28, 24), (50, 12))),
    *((0.8, rise, count) for rise, count in ((-11, 12), (0, 40), (15, 28), (32, 16))),
    *((0.62, rise, count) for rise, count in ((-11, 12), (3, 32), (20, 20), (45, 10))),
    *((0.46, rise, count) for rise, count in ((-10, 10), (6, 24), (30, 14))),
    *((0.3, rise, count) for rise, count in ((-5, 10), (15, 14), (55, 6))),
    *((1.22, rise, count) for rise, count in ((-1, 40), (14, 20), (32, 12))),
    *((1.55, rise, count) for rise, count in ((-2, 24), (16, 12))),
)
TRAIL_OFFSETS = np.array([sign * along for sign in (-1, 1) for along in np.linspace(0.3, 1.3, 11)])


class Viewpoints(NamedTuple):
    eyes: Floats
    costs: Floats
    blind: Bools  # it misses the visibility goals badly


class ViewpointSearch:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        guide = stage.guide
        self._takes = pieces(stage.shot.frame_count, guide.teleports)
        self._travelled = np.concatenate([[0], np.cumsum(length(np.diff(guide.centre, axis=0)))])

    def around(self, frame: int) -> Floats:
        return np.concatenate([self._lattice(frame), self._trail(frame)])

    def assess(self, frame: int, eyes: Floats) -> Viewpoints:
        """The viewpoints that have room for the camera."""
        stage, frames = self._stage, np.array([frame])
        tightness = np.zeros(len(eyes))
        if stage.shot.motion.avoid_obstacles:
            gaps = stage.world.nearest(frames, eyes[None], stage.guide.clearance)[0][0] / stage.guide.clearance
            kept = np.flatnonzero(gaps >= min(NO_ROOM, np.percentile(gaps.clip(max=1), 90)))
            eyes, tightness = eyes[kept], 1 - gaps[kept].clip(max=1)
        error = costs.sight_error(stage, frames, eyes[None], SAMPLES)[0]
        framing = costs.framing_residuals(stage, frames, eyes[None], stage.aim(frames, eyes[None]))[0]
        front = stage.shot.subjects[stage.guide.masses[:, frame].argmax()].axes[frame] @ THREE_QUARTER_FRONT
        cost = (
            np.einsum("nk,nk->n", framing, framing)
            + costs.SIGHT * error * (0.3 + 0.7 * error)
            + TIGHT * tightness**2
            + FRONT_BIAS * (1 - unit(eyes - stage.guide.centre[frame]) @ front)
            + BURIED * self._buried(frame, eyes)
        )
        return Viewpoints(eyes, cost, error > 0.5 * self._most_error(frame))

    def _most_error(self, frame: int) -> float:
        return float(np.sqrt(sum(s.importance(s.visibility)[frame] for s in self._stage.shot.subjects)))

    def _buried(self, frame: int, eyes: Floats) -> Bools:
        """Inside a solid or under the floor: the first surface on the way to the subject is seen from behind."""
        if not self._stage.shot.motion.avoid_obstacles:
            return np.zeros(len(eyes), dtype=bool)
        centre = self._stage.guide.centre[frame]
        return self._stage.world.first_hits(np.array([frame]), eyes[None], centre[None, None]).from_behind[0]

    def _lattice(self, frame: int) -> Floats:
        """Fixed in azimuth, so that a viewpoint keeps its bearing from knot to knot."""
        guide = self._stage.guide
        distance, view = guide.distance[frame], guide.view[frame]
        preferred = angles_of(view)[1] if view.any() else np.arcsin(min(0.6, guide.eye_height[frame] / distance))
        radii, azimuths, rises = _lattice_coordinates()
        directions = direction_of(azimuths, (preferred + rises).clip(-1.55, 1.55))
        return guide.centre[frame] + distance * radii[:, None] * directions

    def _trail(self, frame: int) -> Floats:
        """Where the subjects have been or will be: free space even in a passage that the lattice misses."""
        guide = self._stage.guide
        take = self._takes[np.searchsorted(guide.teleports, frame, side="right")]
        along = self._travelled[frame] + TRAIL_OFFSETS * guide.distance[frame]
        places = interpolate(along, self._travelled[take], guide.centre[take])
        return np.concatenate([places + share * guide.eye_height[frame] * UP for share in (0.2, 0.9)])


@cache
def _lattice_coordinates() -> tuple[Floats, Floats, Floats]:
    radii, rises, counts = np.array(RINGS).T
    counts = counts.astype(int)
    azimuths = [(np.arange(count) + 0.5 * (ring % 2)) * 2 * np.pi / count for ring, count in enumerate(counts)]
    return np.repeat(radii, counts), np.concatenate(azimuths), np.repeat(np.radians(rises), counts)
