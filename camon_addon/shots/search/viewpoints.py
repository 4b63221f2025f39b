"""Global search: viewpoints all round the subjects at one frame, and what each costs."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...geometry.arrays import UP, Bools, Floats, Ints, distances_along, interpolate, pieces, unit
from ...geometry.rotations import angles_of, direction_of
from ..scene import ShotScene
from . import costs

NO_ROOM = 0.4  # of the clearance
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
RING_STEP = 1.2
OWN_RINGS = slice(12, 120)  # the full-distance rings next to the preferred elevation
TRAIL_OFFSETS = np.array([sign * along for sign in (-1, 1) for along in np.linspace(0.3, 1.3, 11)])


class Viewpoints(NamedTuple):
    """Places for the camera on one frame, with their costs."""

    eyes: Floats
    costs: Floats
    blind: Bools  # it misses an essential goal badly

    def best(self, count: int) -> Floats:
        return self.eyes[np.argsort(self.costs, kind="stable")[:count]]


class Candidates:
    """Viewpoints whose costs are lower bounds until they are examined with rays, and infinite if they have no room."""

    def __init__(self, scene: ShotScene, frame: int, eyes: Floats) -> None:
        self._scene, self._frames, self.eyes = scene, np.array([frame]), eyes
        frames, row = self._frames, eyes[None]
        self._composition = costs.composition_cost(scene, frames, row, scene.aim(frames, row))[0]
        self._composition += front_bias(scene, frames, row)[0]
        self._gaps = np.full(len(eyes), np.nan)
        self.costs = self._composition.copy()
        self.usable, self.blind = np.zeros((2, len(eyes)), dtype=bool)

    def examine(self, chosen: Ints) -> None:
        scene, frames, gaps = self._scene, self._frames, self._gaps
        if not len(new := chosen[np.isnan(gaps[chosen])]):
            return
        gaps[new], self.costs[new] = costs.room(scene, frames, self.eyes[None, new])[0], np.inf
        # Where hardly any of them has room, the roomiest must do.
        least = NO_ROOM if np.isnan(gaps).any() else min(NO_ROOM, np.percentile(gaps, 90))
        if len(due := np.flatnonzero((gaps >= least) & ~self.usable)):
            cost, error = costs.obstacle_cost(scene, frames, self.eyes[None, due], gaps[None, due])
            most_error = np.sqrt(sum(goal.weight[frames] for goal in scene.goals if goal.is_essential))
            self.costs[due], self.blind[due] = self._composition[due] + cost[0], error[0] > 0.5 * most_error
            self.usable[due] = True

    def all_usable(self) -> Viewpoints:
        self.examine(np.arange(len(self.eyes)))
        return Viewpoints(self.eyes[self.usable], self.costs[self.usable], self.blind[self.usable])


class ViewpointSearch:
    """Proposes viewpoints: a lattice of rings round the subjects, and places along their path."""

    def __init__(self, scene: ShotScene, in_steps: bool = False) -> None:
        """With `in_steps` the rings grow in steps, so a slightly different size is searched for in the same places."""
        self._scene = scene
        guide = scene.guide
        self._takes = pieces(scene.shot.frame_count, guide.teleports)
        self._travelled = distances_along(guide.centre)
        radii_away = guide.scale / guide.radii.max()
        self._rounding = RING_STEP ** round(np.log(radii_away) / np.log(RING_STEP)) / radii_away if in_steps else 1

    def around(self, frame: int) -> Floats:
        guide = self._scene.guide
        parts = [
            self._lattice(frame, guide.centre[frame] + guide.aside[frame], guide.distance[frame]),
            self._trail(frame),
        ]
        parts += [pin.eye[None] for pin in self._scene.shot.pins]  # waiting at a pin is always a way to reach it
        for index, subject in enumerate(self._scene.shot.subjects):
            # A shot over one subject's shoulder lies on that subject's own ring, not on the group's.
            if subject.importance("size")[frame] and guide.distances[index, frame] < 0.6 * guide.distance[frame]:
                parts.append(self._lattice(frame, subject.centre[frame], guide.distances[index, frame])[OWN_RINGS])
        return self._scene.confines.project(np.array([frame]), np.concatenate(parts)[None])[0]

    def survey(self, frame: int) -> Viewpoints:
        return Candidates(self._scene, frame, self.around(frame)).all_usable()

    def _lattice(self, frame: int, centre: Floats, distance: float) -> Floats:
        """Return the rings round a centre. Their azimuths are fixed, so a viewpoint keeps its bearing over time."""
        guide = self._scene.guide
        view, distance = guide.view[frame], distance * self._rounding
        preferred = angles_of(view)[1] if view.any() else np.arcsin(min(0.6, guide.eye_height[frame] / distance))
        radii, azimuths, rises = _lattice_coordinates()
        directions = direction_of(azimuths, (preferred + rises).clip(-1.55, 1.55))
        return centre + distance * radii[:, None] * directions

    def _trail(self, frame: int) -> Floats:
        """Return places on the subjects' own path, which are free even in a passage that the lattice misses."""
        guide = self._scene.guide
        take = self._takes[np.searchsorted(guide.teleports, frame, side="right")]
        along = self._travelled[frame] + TRAIL_OFFSETS * guide.distance[frame]
        first, last = np.searchsorted(self._travelled, [along.min(), along.max()])
        near = slice(np.clip(first - 1, take[0], take[-1]), np.clip(last + 1, take[0], take[-1]) + 1)
        places = interpolate(along, self._travelled[near], guide.centre[near])
        return np.concatenate([places + share * guide.eye_height[frame] * UP for share in (0.2, 0.9)])


def front_bias(scene: ShotScene, frames: Ints, eyes: Floats) -> Floats:
    """Return a cost (t, n) so small that it only breaks ties, in favour of seeing the main subject's face."""
    axes = scene.shot.subjects[scene.guide.masses[:, frames].sum(axis=1).argmax()].axes[frames]
    outwards = unit(eyes - scene.guide.centre[frames, None])
    return FRONT_BIAS * (1 - np.einsum("tnd,td->tn", outwards, axes @ THREE_QUARTER_FRONT))


@cache
def _lattice_coordinates() -> tuple[Floats, Floats, Floats]:
    radii, rises, counts = np.array(RINGS).T
    counts = counts.astype(int)
    azimuths = [(np.arange(count) + 0.5 * (ring % 2)) * 2 * np.pi / count for ring, count in enumerate(counts)]
    return np.repeat(radii, counts), np.concatenate(azimuths), np.repeat(np.radians(rises), counts)
