"""The follow camera of Bourne and Sattar: it moves one step at a time, with no knowledge of the future."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....geometry.arrays import TINY, UP, Floats, length, limit_length, unit
from ....geometry.lens import Lens
from ....geometry.rotations import across, direction_of, wrap
from .local_search import FrameProblem, search

# How far along each line (n, 3) is free, from 0 to 1: of what hides the target, or with True of what is solid.
Rays = Callable[[Floats, Floats, bool], Floats]

FREQUENCY = 2.4  # radians a second at which the camera closes in, with all weights 1
DOMAIN = 0.25  # wanted distances from the camera to the ends of the four rays
STRIDE = 4.0  # target radii: a distant camera dodges no more wildly than one at this distance
SAFE_SHARE = 0.5  # of the wanted distance
DEAD_ZONE = 0.05  # of the target's radius: moving less is limbs, not travel
TURN_SECONDS = 0.6  # a character can spin round far faster than a camera should circle it
AIM_SECONDS = 0.07
SETTLE_SECONDS = 1.5  # after the target stops, the camera has this long before it is brought to rest
LOST_SECONDS = 1.0
FEELERS = np.array([*direction_of(np.arange(8) * np.pi / 4, np.zeros(())), UP, -UP])
FEELER_REACH = 2.0  # clearances


class FollowTarget(NamedTuple):
    """What the camera follows on one frame."""

    centre: Floats  # the weighted mean of the subjects
    facing: float  # anticlockwise from +X
    radius: float
    main: Floats  # the weightiest subject's centre, from which visibility is checked


class FollowConstraints(NamedTuple):
    """The constraints on one frame."""

    height: float  # above the target's centre
    distance: float
    orientation: float
    least_improvement: float
    height_weight: float
    distance_weight: float
    orientation_weight: float
    coherence_weight: float
    visibility_weight: float
    screen: tuple[float, float]


class FollowSettings(NamedTuple):
    """The settings that stay the same throughout a shot."""

    clearance: float  # 0 to pass through walls
    top_speed: float
    top_turn_rate: float
    visibility_every: int
    competitive: bool
    seed: int


class FollowCamera:
    """A third-person camera that keeps a height, a distance and a side, and dodges occluders."""

    def __init__(self, settings: FollowSettings) -> None:
        self._settings, self._rng = settings, np.random.default_rng(settings.seed)
        self._steps, self._lost = 0, 0.0
        self.eye, self.aim = np.zeros(3), np.zeros(2)

    def step(
        self, target: FollowTarget, wanted: FollowConstraints, lens: Lens, frame: int, seconds: float, rays: Rays
    ) -> bool:
        """Move on by `seconds`. Return True if the camera had to cut."""
        self._steps += 1
        if self._steps == 1 or self._has_teleported(target, seconds) or self._lost > LOST_SECONDS:
            eye, sees = self._opening(target, wanted, rays)
            if sees or self._lost <= LOST_SECONDS:
                is_cut = self._steps > 1
                self._start_at(eye, target, wanted)
                self.aim = self._wanted_aim(wanted, lens, frame)
                return is_cut
            self._lost = 0.0  # a cut would show no more
        self._track(target, wanted, seconds)
        side, up = across(self.eye - self._look)
        self._sides = np.array([side, -side, 0.6 * up, -0.6 * up, 0 * up])
        if (self._steps - 2) % self._settings.visibility_every == 0:
            self._free = self._cast(target, wanted, rays)
        self._shade += (1 - np.exp(-seconds / 0.15)) * ((self._free < 1) - self._shade)
        self._was_shaded = (self._was_shaded and self._rested > 0) or bool((self._free < 1).any() or self._walls.any())
        self._lost = (self._lost + seconds) * (self._free[4] < 1 and wanted.visibility_weight > 0)
        self._move(target, wanted, seconds, rays)
        turn = wrap(self._wanted_aim(wanted, lens, frame) - self.aim) * (1 - np.exp(-seconds / AIM_SECONDS))
        self.aim = self.aim + limit_length(turn, self._settings.top_turn_rate * seconds) * (length(turn) > 1e-6)
        return False

    def _has_teleported(self, target: FollowTarget, seconds: float) -> bool:
        usual = 5 * seconds * length(self._target_velocity)  # unknown until the second step is done
        return self._steps > 2 and bool(length(target.centre - self._look) > 2 * target.radius + usual)

    def _opening(self, target: FollowTarget, wanted: FollowConstraints, rays: Rays) -> tuple[Floats, bool]:
        """Return the wanted place, or the nearest bearing with room, and whether it sees the target."""
        turns = np.radians([0, 25, -25, 50, -50, 90, -90, 135, -135, 180])
        bearings, flat = target.facing + wanted.orientation + turns, _flat_distance(wanted)
        booms = np.column_stack([flat * np.cos(bearings), flat * np.sin(bearings), np.full(len(turns), wanted.height)])
        starts, longer = np.tile(target.centre, (len(turns), 1)), 1 + self._settings.clearance / wanted.distance
        free = (rays(starts, starts + longer * booms, self._settings.clearance > 0) * longer - longer + 1).clip(0.1, 1)
        seen = rays(np.broadcast_to(target.main, starts.shape), starts + free[:, None] * booms, False) >= 1
        pick = (free + 0.5 * seen - 0.15 * np.abs(turns)).argmax()
        return target.centre + free[pick] * booms[pick], bool(seen[pick] and free[pick] > 0.1)

    def _start_at(self, eye: Floats, target: FollowTarget, wanted: FollowConstraints) -> None:
        self.eye, self._look, self._wanted, self._steps = eye, target.centre, wanted, 1
        self._velocity, self._target_velocity, self._facing = np.zeros(3), np.zeros(3), target.facing
        self._free, self._shade, self._lost, self._rested = np.ones(5), np.zeros(5), 0.0, 0.0
        self._bearing = target.facing
        self._was_shaded, self._escape, self._walls = False, 1.0, np.zeros(3)

    def _track(self, target: FollowTarget, wanted: FollowConstraints, seconds: float) -> None:
        gap, turn = target.centre - self._look, wrap(np.array(target.facing - self._facing))
        move, turn = gap - limit_length(gap, DEAD_ZONE * target.radius), turn - turn.clip(-0.1, 0.1)
        changed = length(move) > 1e-6 * target.radius or abs(turn) > 1e-6 or wanted != self._wanted
        self._rested = 0.0 if changed or self._free[4] < 1 else self._rested + seconds
        self._look, self._facing, self._wanted = self._look + move, self._facing + float(turn), wanted
        self._bearing += (1 - np.exp(-seconds / TURN_SECONDS)) * (self._facing - self._bearing)
        self._target_velocity += (1 - np.exp(-seconds / 0.15)) * (move / seconds - self._target_velocity)

    def _cast(self, target: FollowTarget, wanted: FollowConstraints, rays: Rays) -> Floats:
        """Cast rays from the target to four points round the camera, and a fifth to the camera itself."""
        ends = self.eye + DOMAIN * min(length(self.eye - self._look), STRIDE * target.radius) * self._sides
        return rays(np.tile(target.main, (5, 1)), ends, False) if wanted.visibility_weight else np.ones(5)

    def _move(self, target: FollowTarget, wanted: FollowConstraints, seconds: float, rays: Rays) -> None:
        scale, here = wanted.distance, (self.eye - self._look) / wanted.distance
        # A faster target makes for a brisker camera, so that one set of weights suits all.
        pace = max(1.0, float(length(self._target_velocity)) / scale / 0.8)
        weights = np.array([wanted.height_weight, wanted.distance_weight, 0.5 * wanted.orientation_weight])
        mass = max(wanted.coherence_weight, 0.02) / (FREQUENCY * pace) ** 2
        damping = 1 - np.exp(-2 * seconds * np.sqrt(max(weights.max(), 0.05) / mass))
        travel = (self._velocity + damping * (self._target_velocity - self._velocity)) * seconds / scale
        sides, shade = self._sides, self._shade
        # A thin obstacle can hide the target while both side rays pass it; then either side will do.
        if self._free[0] != self._free[1] or shade[4] < 0.1:
            self._escape = np.sign(self._free[0] - self._free[1] or self._velocity @ sides[0]) or 1.0
        cornered = shade[:2].min() * (0.4 + 0.6 * shade[4])
        dodge = 0.7 * shade @ sides - 1.5 * shade[4] * self._escape * sides[0]
        vigour = min(1, STRIDE * target.radius / scale)
        problem = FrameProblem(
            height=wanted.height / scale,
            bearing=self._bearing + wanted.orientation,
            weights=weights,
            coherent=here + travel,
            inertia=mass / seconds**2,
            slope=vigour * (wanted.visibility_weight * dodge + self._walls),
            safe=unit(here) * min(SAFE_SHARE, 0.8 * self._free[4] * length(here)),
            safe_weight=3 * vigour * wanted.visibility_weight * cornered,
        )
        radius = min(0.5, (weights.sum() + 4 * wanted.visibility_weight + 3) / problem.inertia)
        move = (search(problem, radius, self._settings.competitive, self._rng) - here) * scale
        at_rest = self._rested > 0 and abs(self._facing - self._bearing) < 0.02
        if at_rest and not self._worth_moving(problem, here, wanted):
            move = self._velocity * seconds * np.exp(-seconds / 0.12)
            move *= length(move) > 2e-3 * scale * seconds
        move = limit_length(move, self._settings.top_speed * seconds)
        start, self.eye = self.eye, self._clear_of_walls(self.eye + move, target, rays) if move.any() else self.eye
        self._velocity = (self.eye - start) / seconds

    def _worth_moving(self, problem: FrameProblem, here: Floats, wanted: FollowConstraints) -> bool:
        """Frame coherence: once the target rests, the camera stays unless it can gain enough nearby."""
        costs = problem.constraint_cost((here + np.concatenate([[0 * UP], 0.03 * FEELERS, 0.15 * FEELERS])).T)
        # Next to an obstacle, occlusion and the constraints would push it to and fro for ever.
        patience = max(1, self._rested / SETTLE_SECONDS) ** 4 if self._was_shaded else 1
        return costs[0] - costs.min() > 0.02 * wanted.least_improvement * patience

    def _clear_of_walls(self, eye: Floats, target: FollowTarget, rays: Rays) -> Floats:
        """Slide the move along walls. Bourne and Sattar rely on visibility for this, which is not always enough."""
        gap = eye - target.centre
        eye = target.centre + gap * max(1, 1.1 * target.radius / (length(gap) + TINY))
        if not (clearance := self._settings.clearance):
            return eye
        move = eye - self.eye
        ends = self.eye + np.vstack([FEELER_REACH * clearance * FEELERS, move + 0.6 * clearance * unit(move)])
        free: Floats = rays(np.broadcast_to(self.eye, ends.shape), ends, True)
        self._walls = 3 * limit_length((1 - free[:-1]) ** 2 @ FEELERS, 1.0)
        if free[-1] >= 1:
            return eye
        side: Floats = across(move)[0] * length(move)
        slides = np.array([move * [1, 0, 1], move * [0, 1, 1], (move + side) / 2, (move - side) / 2, side, -side])
        ends = self.eye + slides + 0.6 * clearance * unit(slides)
        is_open = rays(np.broadcast_to(self.eye, ends.shape), ends, True) >= 1
        return self.eye + is_open.any() * slides[np.where(is_open, slides @ move, -np.inf).argmax()]

    def _wanted_aim(self, wanted: FollowConstraints, lens: Lens, frame: int) -> Floats:
        ahead = AIM_SECONDS * (self._target_velocity - self._velocity) * (self._rested == 0)  # makes up for the lag
        towards = self._look + ahead - self.eye
        return lens.aim(np.array([frame]), towards[None, None], np.array([[wanted.screen]]))[0, 0]


def _flat_distance(wanted: FollowConstraints) -> float:
    return float(np.sqrt(max(wanted.distance**2 - wanted.height**2, (0.05 * wanted.distance) ** 2)))
