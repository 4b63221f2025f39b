"""Motion along a curve: choose where on the artist's curve the camera is at each moment."""

import numpy as np
from scipy.interpolate import CubicSpline

from ...core.progress import Progress, Work
from ...geometry.arrays import Floats, Ints, distances_along, interpolate, length, transform
from ...geometry.curves import smoothed
from ..model import Route
from ..scene import ShotScene
from ..search.path_cost import CROSSING, PIN, path_cost, place_costs
from ..search.pins import onto_pins

STOPS = 240
KNOT_SECONDS = 0.3
TRAVEL = 1.0  # multiplies the square of the speed, in camera distances a second
SMOOTH_SECONDS = 0.5


def plan(scene: ShotScene) -> Work[Route]:
    return Route(onto_pins(scene, (yield from _ride(scene))))


def _ride(scene: ShotScene) -> Work[Floats]:
    shot, track = scene.shot, _Track(scene)
    frames = np.arange(shot.frame_count)
    assert shot.motion.rail
    if shot.motion.rail.end_to_end:
        along = np.linspace(0, track.length, shot.frame_count)
        both_ways = track.at(frames, np.column_stack([along, along[::-1]]))
        return both_ways[:, path_cost(scene, frames, both_ways, scene.aim(frames, both_ways)).argmin()]
    step = max(1, round(KNOT_SECONDS * shot.fps / scene.guide.pace))
    knots = np.unique(np.concatenate([frames[::step], frames[-1:], shot.pinned_frames]))
    along = np.interp(frames, knots, (yield from _best_stops(scene, track, knots)))
    sigma = SMOOTH_SECONDS * shot.fps / scene.guide.pace * 4 ** (shot.motion.smoothness - 0.5)
    smooth = smoothed(along, sigma)
    if pinned := [pin.frame for pin in shot.strict_pins]:
        bumps = np.exp(-0.5 * ((frames[:, None] - pinned) / (2 * sigma)) ** 2)
        smooth += bumps @ np.linalg.lstsq(bumps[pinned], (along - smooth)[pinned], rcond=None)[0]
    return track.at(frames, smooth[:, None])[:, 0]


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


def _best_stops(scene: ShotScene, track: _Track, knots: Ints) -> Work[Floats]:
    """Return the best distance at each knot, by dynamic programming. On a closed curve they run on past its end."""
    shot, guide, stops = scene.shot, scene.guide, track.stops
    ways = track.way(stops[None], stops[:, None])
    totals, previous = np.zeros(len(stops)), []
    for index, frame in enumerate(knots):
        yield Progress(index / len(knots), "Riding the curve")
        frames = knots[index : index + 1]
        eyes = track.at(frames, stops[None])
        seconds = max(1, frame - knots[max(index - 1, 0)]) / shot.fps
        if index:
            moves = TRAVEL * (ways / guide.stride[frame]) ** 2 / (seconds * guide.pace) + totals
            moves[np.abs(ways) > max(guide.top_speed * seconds, 1.01 * stops[1])] = np.inf
            moves += CROSSING * _walls_between(scene, frames, eyes, ways / stops[1])
            previous.append(moves.argmin(axis=1))
            totals = moves.min(axis=1)
        totals += place_costs(scene, frames, eyes, scene.aim(frames, eyes))[0][0] * seconds * guide.pace
        for pin in (pin for pin in shot.pins if pin.frame == frame):
            totals += 100 * PIN * (length(eyes[0] - pin.eye) / guide.scale) ** 2
    picks = [totals.argmin()]
    for sources in reversed(previous):
        picks.append(sources[picks[-1]])
    along = stops[picks[::-1]]
    return along[0] + np.concatenate([[0], np.cumsum(track.way(along[:-1], along[1:]))])


def _walls_between(scene: ShotScene, frames: Ints, eyes: Floats, steps: Floats) -> Floats:
    """Count the surfaces that the curve passes through on each move (to, from) of so many steps."""
    if not scene.shot.motion.avoid_obstacles:
        return np.zeros(1)
    walls = scene.world.collides(frames, eyes, np.roll(eyes, -1, axis=1))[0]
    passed = np.concatenate([[0], np.cumsum(np.tile(walls, 3))])
    sources = np.arange(len(walls)) + len(walls)
    return np.abs(passed[sources + steps.round().astype(int)] - passed[sources])
