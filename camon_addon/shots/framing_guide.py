"""What the subjects and goals imply before any obstacle is known: where to look, from how far, how briskly.

Solvers measure length in units of `distance` and time in units of 1 / `pace`, so that one set of constants
serves a mouse and a spaceship.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, median_filter

from ..geometry.arrays import TINY, Bools, Floats, Ints, hold_nearest, length, limit_length, pieces, runs, unit
from ..geometry.rotations import angle_between, wrap
from .head_room import closeness_of, lift_of, looking_room_of
from .model import Shot, Subject
from .stillness import Stillness, stillness_of

EYE_LEVEL = 0.8  # of the way from the centre to the top
CALM_SPEED = 1.2  # camera distances a second; faster subjects raise the pace
CALM_ORBIT = 0.7  # radians a second that the view goal may turn without raising the pace
CALM_TURN_RATE = np.radians(60)
CIRCLING_SECONDS = 4  # a turn must last for half of this to raise the automatic top turn rate
BRISK = 0.4  # of the top speed, unless the subjects are nearly as fast
LEAD_ROOM = 0.1  # of the frame, at full speed
MOST_LEAD = 0.11  # with looking room
ROUNDING = 0.02  # of a length or a speed
PIN_SECONDS = 1.2  # how long before and after a pin the goals give way to it


@dataclass(frozen=True)
class Guide:
    """The ideal framing on each frame, and the speeds and distances that suit the subjects."""

    masses: Floats  # (subjects, frames), summing to 1: each subject's share in where the camera looks
    centre: Floats
    aside: Floats  # from the centre to where a held camera looks
    screen: Floats  # where the centre belongs in the frame
    radii: Floats  # (subjects,)
    distances: Floats  # (subjects, frames): where each has its wanted size
    distance: Floats  # the same for all together
    stride: Floats  # what counts as a long way for the camera; a long lens does not make it proportionally longer
    eye_height: Floats  # above the centre
    view: Floats  # the weighted sum of the wanted directions towards the camera
    lead: Floats  # room to leave ahead of a run or a look, as a world vector in frame units
    lift: Floats  # how far above the frame's middle the subjects belong, for their head room
    closeness: Floats  # the share of the frame's height that a head fills
    place_is_free: Bools  # the artist has not placed the subjects in the frame
    freedom: Floats  # how much framing counts: 1, but 0 at a pin and while the subjects enter or leave
    stillness: Stillness
    teleports: tuple[int, ...]
    pace: float  # 1 for a calm subject, more for a fast one
    top_speed: float
    brisk_speed: float  # any faster is a dash
    top_turn_rate: float
    clearance: float

    @cached_property
    def scale(self) -> float:
        return float(np.median(self.distance))

    @cached_property
    def view_is_free(self) -> Bools:
        """The artist has not asked for a view angle."""
        return ~self.view.any(axis=1)

    def rounded(self, unit: float) -> "Guide":
        """Round off what depends a little on the shot's length, as medians do. `unit` is a length."""

        def in_steps(sizes: Floats | float, unit: float) -> Floats:
            return unit * np.exp(np.round(np.log(np.abs(sizes) / unit + TINY) / ROUNDING) * ROUNDING)

        sizes = ("radii", "distances", "distance", "stride", "eye_height", "top_speed", "brisk_speed", "clearance")
        return replace(
            self,
            **{name: in_steps(getattr(self, name), unit) for name in sizes},
            **{name: in_steps(getattr(self, name), 1) for name in ("closeness", "pace")},
            **{name: getattr(self, name).round(2) for name in ("screen", "lead", "lift")},
        )


class _Takes(NamedTuple):
    """The runs of frames between teleports, within which values are smoothed and compared."""

    parts: list[Ints]
    fps: float

    def smooth(self, values: Floats, seconds: float) -> Floats:
        if len(values) == 1:
            return values
        sigma = seconds * self.fps
        return np.concatenate([gaussian_filter1d(values[part], sigma, 0, mode="nearest") for part in self.parts])

    def rate(self, values: Floats) -> Floats:
        steps = [np.gradient(values[part], axis=0) if len(part) > 1 else 0 * values[part] for part in self.parts]
        return np.concatenate(steps) * self.fps


def make_guide(shot: Shot) -> Guide:
    subjects = shot.subjects
    radii = np.array([subject.radius for subject in subjects])
    masses = _masses(subjects, radii)
    centres = np.array([subject.centre for subject in subjects])
    centre = np.einsum("st,std->td", masses, centres)
    radius = float(masses.mean(axis=1) @ radii)
    teleports = _teleports(centres, masses, radius)

    takes = _Takes(pieces(shot.frame_count, teleports), shot.fps)
    smooth, rate = takes.smooth, takes.rate
    extents = np.array([smooth(subject.extents, 1.0) for subject in subjects])
    distances = np.array([_distance_for_size(shot, *pair) for pair in zip(subjects, extents, strict=True)])
    spread = smooth(((length(centres - centre) + extents[..., 0] / 2) * (masses > 0.01)).max(axis=0), 0.5)
    fits_all = spread * shot.lens.zoom[:, 0] / 0.45 * ((masses > 0.01).sum(axis=0) > 1)
    distance = np.maximum((masses * distances).sum(axis=0), fits_all)
    if (grouped := shot.goals["group"].weight > 0).any():
        sizes = np.column_stack([2 * spread, extents[..., 1].max(axis=0)])
        distance = np.where(grouped, (sizes * shot.lens.zoom).max(axis=1) / shot.goals["group"].wanted, distance)

    frame_height, freedom = distance / shot.lens.zoom[:, 1], _freedom(shot)
    stillness = stillness_of(shot, masses, frame_height)
    aside, fits_hold = _held_frames(shot, stillness, centre, radius)
    distance = np.maximum(distance, smooth(maximum_filter1d(fits_hold, round(2 * shot.fps) | 1), 0.4))
    stride = np.minimum(distance, distance**0.35 * np.maximum(4 * radius, fits_all) ** 0.65)

    view = np.sum([subject.importance("view")[:, None] * subject.wanted_view for subject in subjects], axis=0)
    orbit = length(smooth(np.cross(unit(view), rate(unit(view))), 0.7))
    velocity = smooth(np.einsum("st,std->td", masses, np.array([rate(path) for path in centres])), 0.25)
    speed = length(velocity)
    fastest_orbit = np.percentile(orbit, 90)
    pace = float(max(1, np.percentile(speed / stride, 95) / CALM_SPEED, fastest_orbit / CALM_ORBIT))
    haste = (speed / (2 * radius) - 1.2).clip(0, 2) / 2
    placed = np.sum([subject.importance("position") for subject in subjects], axis=0)
    closeness, lift, looking_room = _room_for_heads(shot, masses, frame_height)
    lift, unplaced = smooth(lift, 0.6) * (placed == 0), (1 - 10 * placed).clip(min=0)[:, None]
    lead = limit_length(LEAD_ROOM * haste[:, None] * unit(velocity) + smooth(looking_room, 0.6), MOST_LEAD) * unplaced
    for first, last in runs(stillness.held):
        lead[first : last + 2] = lead[first : last + 2].mean(axis=0) * stillness.rests[first : last + 1].mean()
    screen = np.einsum("st,std->td", masses, np.array([_place_in_frame(subject) for subject in subjects]))
    scale, motion = float(np.median(distance)), shot.motion
    # The near plane must not cut into walls, unless it is so large that no shot would be left.
    least_clearance = min(float(shot.lens.near_corner().max()), 0.2 * scale)
    dolly = length(rate(distance[:, None])).max()
    pin_speed, pin_turn_rate = _pace_of_pins(shot)
    usual_speed = 1.5 * speed.max() + dolly + max(stride.max(), 1.3 * scale * fastest_orbit)
    sweep = abs(motion.orbit_angle) * shot.fps / max(1, (~stillness.held).sum())
    usual_turn_rate = max(CALM_TURN_RATE * pace, 1.4 * _circling_rate(velocity, radius, shot.fps))
    top_speed = motion.top_speed or float(max(usual_speed + scale * sweep, 1.8 * pin_speed))
    return Guide(
        masses=masses,
        centre=centre,
        aside=aside,
        screen=screen + lift[:, None] * [0, 1],
        radii=radii,
        distances=distances,
        distance=distance,
        stride=stride,
        eye_height=EYE_LEVEL * (masses * extents[..., 2]).sum(axis=0),
        view=view,
        lead=lead,
        lift=lift,
        closeness=closeness,
        place_is_free=placed == 0,
        freedom=freedom,
        stillness=stillness,
        teleports=teleports,
        pace=pace,
        top_speed=top_speed,
        brisk_speed=min(top_speed, max(BRISK * top_speed, 1.5 * float(speed.max()))),
        top_turn_rate=motion.top_turn_rate or float(max(usual_turn_rate, 1.8 * pin_turn_rate, 1.3 * sweep)),
        clearance=motion.clearance or max(0.3 * radius, least_clearance),
    )


def _freedom(shot: Shot) -> Floats:
    gaps = np.abs(np.arange(shot.frame_count)[:, None] - [pin.frame for pin in shot.strict_pins])
    share = (gaps.min(axis=1, initial=10**9) / (PIN_SECONDS * shot.fps)).clip(max=1)
    return share**2 * (3 - 2 * share) * (1 if shot.passing is None else ~shot.passing)


def _held_frames(shot: Shot, stillness: Stillness, centre: Floats, radius: float) -> tuple[Floats, Floats]:
    """Return `Guide.aside`, and the distance from which a held frame takes in all that happens in it."""
    aside, distance = np.zeros_like(centre), np.zeros(len(centre))
    for first, last in runs(stillness.held):
        frames = np.arange(first, last + 2)
        shown = centre[frames if shot.passing is None else frames[~shot.passing[frames]]]
        aside[frames] = (shown.min(axis=0) + shown.max(axis=0)) / 2 - centre[frames]
        if (way := length(np.ptp(shown, axis=0))) > radius:
            distance[frames] = (way + radius) * shot.lens.zoom[frames, 0] / 0.8
    return aside, distance


def _room_for_heads(shot: Shot, masses: Floats, frame_height: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the closeness, the lift and the looking room, averaged over the subjects."""
    (closeness, lift), looking_room = np.zeros((2, shot.frame_count)), np.zeros((shot.frame_count, 3))
    for subject, mass in zip(shot.subjects, masses, strict=True):
        if subject.head:
            closeness += mass * closeness_of(subject.head, frame_height)
            lift += mass * lift_of(subject, subject.head, frame_height)
            looking_room += mass[:, None] * looking_room_of(subject.head, frame_height)
    share = shot.goals["room"].weight.clip(max=1)
    return closeness, share * lift, share[:, None] * looking_room


def _pace_of_pins(shot: Shot) -> tuple[float, float]:
    """Return the mean speed and turn rate that the most demanding pair of pins needs."""
    rates = [
        np.array([length(late.eye - early.eye), angle_between(late.rotation[:, 2], early.rotation[:, 2])])
        * (shot.fps / (late.frame - early.frame))
        for early, late in pairwise(shot.strict_pins)
    ]
    speed, turn_rate = np.max([np.zeros(2), *rates], axis=0)
    return speed, turn_rate


def _circling_rate(velocity: Floats, radius: float, fps: float) -> float:
    """Return the fastest rate at which the subjects keep turning, as on a spiral stair. Corners are too brief."""
    turns = wrap(np.diff(np.arctan2(velocity[:, 1], velocity[:, 0]), append=0)) * fps
    travels = length(velocity[:, :2]) > 0.5 * radius
    return float(np.abs(median_filter(turns * travels, round(CIRCLING_SECONDS * fps) | 1, mode="constant")).max())


def _masses(subjects: tuple[Subject, ...], radii: Floats) -> Floats:
    """Return each subject's share in where the camera looks: weight times radius, after Burelli and Yannakakis."""
    # A subject that should be hidden counts only when it is alone.
    weights = [subject.weight * subject.present * (subject.wanted_in_sight + 1e-4) for subject in subjects]
    masses = np.array(weights) * radii[:, None]
    anyone = masses.sum(axis=0) > 0
    masses = masses[:, hold_nearest(anyone)] if anyone.any() else np.ones_like(masses)
    return masses / masses.sum(axis=0)


def _teleports(centres: Floats, masses: Floats, radius: float) -> tuple[int, ...]:
    """Return the frames on which the subjects arrive by a step far longer than their bodies and their usual steps."""
    steps = (length(np.diff(centres, axis=1)) * masses[:, 1:]).sum(axis=0)
    usual = median_filter(steps, size=7, mode="mirror") if len(steps) else steps
    return tuple(int(step) + 1 for step in np.flatnonzero(steps > 2 * radius + 5 * usual))


def _distance_for_size(shot: Shot, subject: Subject, extents: Floats) -> Floats:
    depth = (extents[:, :2] * shot.lens.zoom).max(axis=1) / subject.wanted_size
    return np.maximum(depth + 0.3 * extents[:, 0], 1.2 * shot.lens.near + extents[:, 0] / 2) + TINY


def _place_in_frame(subject: Subject) -> Floats:
    position = subject.goals["position"]
    return 0.5 + (position.wanted - 0.5) * np.minimum(1, 10 * position.weight)[:, None]
