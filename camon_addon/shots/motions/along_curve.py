"""Motion along a curve: choose where on the artist's curve the camera is at each moment."""

from collections.abc import Iterator

import numpy as np
from scipy.interpolate import CubicSpline

from ...core.progress import Progress, Work
from ...geometry.arrays import Bools, Floats, Ints, distances_along, interpolate, length, transform
from ...geometry.curves import smoothed
from ..model import Route
from ..scene import ShotScene
from ..search.path_cost import CROSSING, PIN, framing_cost, path_cost, surroundings
from ..search.pins import onto_pins
from .timing import Timing, steps_with_a_reason

STOPS = 240
KNOT_SECONDS = 0.3
TRAVEL = 1.0  # multiplies the square of the speed, in camera distances a second
CUED_TRAVEL = 0.05  # the same while a keyed goal asks for the move
SMOOTH_SECONDS = 0.5
RAY_SPACING = 0.1  # camera distances
KNOTS_AT_ONCE = 8


def plan(scene: ShotScene) -> Work[Route]:
    return Route(onto_pins(scene, (yield from _ride(scene))))


def _ride(scene: ShotScene) -> Work[Floats]:
    shot, track = scene.shot, _Track(scene)
    frames = np.arange(shot.frame_count)
    assert shot.motion.rail
    if shot.motion.rail.end_to_end:
        along = track.length * Timing(scene, ~scene.guide.stillness.held).share
        both_ways = track.at(frames, np.column_stack([along, track.length - along]))
        return both_ways[:, path_cost(scene, frames, both_ways, scene.aim(frames, both_ways)).argmin()]
    timing = Timing(scene, steps_with_a_reason(scene))
    step = max(1, round(KNOT_SECONDS * shot.fps / scene.guide.pace))
    knots = np.unique(np.concatenate([frames[::step], frames[-1:], shot.pinned_frames, timing.moves.ravel()]))
    along = np.interp(frames, knots, (yield from _best_stops(scene, track, knots, timing.speeds > 0)))[:, None]
    sigma = SMOOTH_SECONDS * shot.fps / scene.guide.pace * 4 ** (shot.motion.smoothness - 0.5)
    smooth = timing.with_pauses(smoothed(along, sigma), timing.stops_of(along))
    # Smoothing leaves the stops where they are, so only the pins within a move need a correction.
    if pinned := [pin.frame for pin in shot.strict_pins if timing.progress[pin.frame] % 1]:
        clock = timing.share * timing.speeds.sum()
        bumps = np.exp(-0.5 * ((clock[:, None] - clock[pinned]) / (2 * sigma)) ** 2)
        bumps *= np.sin(np.pi * (timing.progress % 1))[:, None]
        smooth += bumps @ np.linalg.lstsq(bumps[pinned], (along - smooth)[pinned], rcond=None)[0]
    return track.at(frames, smooth)[:, 0]


class _Track:
    """The curve as a smooth spline, by distance along it."""

    def __init__(self, scene: ShotScene) -> None:
        rail = scene.shot.motion.rail
        assert rail
        self.closed, self._matrices = rail.closed, rail.matrices
        points = np.concatenate([rail.points, rail.points[:1]]) if rail.closed else rail.points
        along = distances_along(transform(rail.matrices[0], points))
        self.length = float(along[-1])
        even = np.linspace(0, self.length, STOPS + 1)
        self.stops = even[:-1] if rail.closed else even
        places = interpolate(even, along, points)
        self._spline = CubicSpline(even, places, bc_type="periodic" if rail.closed else "natural")

    def at(self, frames: Ints, along: Floats) -> Floats:
        """Return the places (t, n, 3) at distances (t, n)."""
        return transform(self._matrices[frames], self._spline(along if self.closed else along.clip(0, self.length)))

    def way(self, start: Floats, end: Floats) -> Floats:
        return (end - start + self.length / 2) % self.length - self.length / 2 if self.closed else end - start


def _best_stops(scene: ShotScene, track: _Track, knots: Ints, is_moving: Bools) -> Work[Floats]:
    """Return the best distance at each knot, by dynamic programming. On a closed curve they run on past its end."""
    shot, guide, stops = scene.shot, scene.guide, track.stops
    ways = track.way(stops[None], stops[:, None])
    totals, previous = np.zeros(len(stops)), []
    for index, (frame, places) in enumerate(zip(knots, _place_costs(scene, track, knots), strict=True)):
        yield Progress(index / len(knots), "Riding the curve")
        frames = knots[index : index + 1]
        eyes = track.at(frames, stops[None])
        seconds = max(1, frame - knots[max(index - 1, 0)]) / shot.fps
        if index and not is_moving[frame - 1]:
            previous.append(np.arange(len(stops)))
        elif index:
            travel = CUED_TRAVEL if guide.stillness.cues[frame - 1] else TRAVEL
            moves = travel * (ways / guide.stride[frame]) ** 2 / (seconds * guide.pace) + totals
            moves[np.abs(ways) > max(guide.top_speed * seconds, 1.01 * stops[1])] = np.inf
            moves += CROSSING * _walls_between(scene, frames, eyes, ways / stops[1])
            previous.append(moves.argmin(axis=1))
            totals = moves.min(axis=1)
        totals += places * seconds * guide.pace
        for pin in (pin for pin in shot.pins if pin.frame == frame):
            totals += 100 * PIN * (length(eyes[0] - pin.eye) / guide.scale) ** 2
    picks = [totals.argmin()]
    for sources in reversed(previous):
        picks.append(sources[picks[-1]])
    along = stops[picks[::-1]]
    return along[0] + np.concatenate([[0], np.cumsum(track.way(along[:-1], along[1:]))])


def _place_costs(scene: ShotScene, track: _Track, knots: Ints) -> Iterator[Floats]:
    """Yield the cost of every stop at each knot. Where stops lie close together, only some get rays."""
    every = int(np.clip(RAY_SPACING * scene.guide.scale / track.stops[1], 1, 4))
    probed = np.union1d(np.arange(0, len(track.stops), every), len(track.stops) - 1)
    for frames in np.array_split(knots, 1 + len(knots) // KNOTS_AT_ONCE):
        eyes = track.at(frames, np.tile(track.stops, (len(frames), 1)))
        obstacles = interpolate(track.stops, track.stops[probed], surroundings(scene, frames, eyes[:, probed]).cost.T)
        yield from framing_cost(scene, frames, eyes, scene.aim(frames, eyes)) + obstacles.T


def _walls_between(scene: ShotScene, frames: Ints, eyes: Floats, steps: Floats) -> Floats:
    """Count the surfaces that the curve passes through on each move (to, from) of so many steps."""
    if not scene.shot.motion.avoid_obstacles:
        return np.zeros(1)
    walls = scene.world.collides(frames, eyes, np.roll(eyes, -1, axis=1))[0]
    passed = np.concatenate([[0], np.cumsum(np.tile(walls, 3))])
    sources = np.arange(len(walls)) + len(walls)
    return np.abs(passed[sources + steps.round().astype(int)] - passed[sources])
