"""The rays with which a camera feels for walls, and what they ask of it. Godot's feelers.gd is the same."""

import math

from ..vectors import UP, ZERO, Vec, add, basis, between, clamp, dot, lerp, out_of, sub, wrap, yaw_and_pitch, yawed
from .rig_state import Feeler, Findings, RigState

ANGLES = (0.14, 0.32, 0.56, 0.9)  # radians to each side of the boom
CHEST = 0.3  # radii above the target's middle, from where they start
FORESIGHTS = (0.35, 0.7)  # seconds
STEADYING = 0.15  # seconds, for the velocity
EASING_OFF = 1.2  # of the boom, by which a feeler a radian aside allows more than it finds
SWING, FALLOFF = 1.4, 0.4  # radians a second for a feeler that is wholly blocked; radians, over which that fades
CHASE = 0.9  # radians a second towards the target's trail, for each foreseen place that the eye cannot see
TURNING = 0.6  # of the comfortable distance, down to which it pulls in ahead of the stick
HASTE = 0.35  # of the way to what a feeler allows, at a walk
WALKING = 1.2  # radii a second
COMFORT = 1.1  # times the distance from which the target just fits the frame
EDGE = 0.05  # of a feeler; a greater change in one tick means that it has passed an edge
HALVINGS = 6  # of the tick, to find when
FORESEEN_STOP = 0.7  # of the way to a wall ahead, where the target is foreseen to stop
STEEPEST = math.radians(60)
ROUND_THE_EYE: tuple[Vec, ...] = (
    *((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)),
    *((0.7, 0, 0.7), (-0.7, 0, 0.7), (0.7, 0, -0.7), (-0.7, 0, -0.7)),
)


def chest_of(state: RigState) -> Vec:
    return add(state.target.centre, UP, CHEST * state.target.radius)


def comfort_of(state: RigState) -> float:
    return COMFORT * state.target.radius / state.slope


def climbed(boom: Vec, angle: float) -> Vec:
    if not angle:
        return boom
    yaw, pitch = yaw_and_pitch(boom)
    return add(ZERO, basis(yaw, min(pitch + angle, max(pitch, STEEPEST)))[2], math.hypot(*boom))


class Feelers:
    """One round of feeling, for the boom from the target's chest to where the eye would be without walls."""

    def __init__(self, state: RigState) -> None:
        self._state, self._chest = state, chest_of(state)
        self.felt: dict[str, Feeler] = {}  # by name, for the next round to compare with
        self._boom = sub(state.eye, self._chest)
        self._hurry = clamp(math.hypot(*state.walls.trail) / STEADYING / max(WALKING * state.target.radius, 1e-6), 1, 3)
        whole = max(math.hypot(*self._boom), 1e-6)
        self._comfort, self._margin = clamp(comfort_of(state) / whole, 1e-6, 1.0), state.camera.walls.clearance / whole

    def findings(self) -> Findings:
        state, memory = self._state, self._state.walls
        level = self._feel("level", self._chest, self._boom, self._margin)
        boom = climbed(self._boom, memory.shown.climb)
        room = self._feel("boom", self._chest, boom, self._margin)
        warnings = [self._beside(boom, way * angle) for angle in ANGLES for way in (1, -1)]
        warnings += [self._foresee(boom, seconds) for seconds in FORESIGHTS]
        wary = max(self._comfort * (TURNING if state.look[0] else 1), min(share for share, _ in warnings))
        if memory.eye and not state.look[0]:  # what is only near is heeded without haste
            wary = max(wary, lerp(memory.eased.room, wary, min(1.0, HASTE * self._hurry)))
        may_swing = state.camera.kind == "orbit" or not (state.dolly or state.settings.distance_mode == "free")
        swing = sum(swing for _, swing in warnings) if may_swing else 0.0
        end = add(add(self._chest, boom, min(room, memory.shown.room)), memory.detour)
        return Findings(min(room, wary), swing, self._climb(level), self._push(end))

    def free_share(self, start: Vec, line: Vec, margin: float = 0.0) -> float:
        """Return the share of a line that is free, less a margin. Of three rays the middle counts, so posts do not."""
        cast, line = self._state.instant.cast, add(ZERO, line, 1 + margin)
        if not (met := cast(start, add(start, line))):
            return 1.0
        aside = math.atan2(self._state.camera.walls.thinnest, met.share * math.hypot(*line))
        sides = (cast(start, add(start, yawed(line, way * aside))) for way in (1, -1))
        share = sorted([met.share, *(side.share if side else 1.0 for side in sides)])[1] * (1 + margin)
        return max(share - margin, share / 2)

    def _feel(self, name: str, start: Vec, line: Vec, margin: float = 0.0) -> float:
        """Return a feeler's free share over the last tick. If it passed an edge, each side counts for its time.

        Else a hair's difference in the target's place could move the edge by a whole tick, and the camera with it.
        Under the stick, too many edges sweep by for that to be worth its rays.
        """
        share, last = self.free_share(start, line, margin), self._state.walls.feelers.get(name)
        self.felt[name] = Feeler(start, line, share)
        if not last or self._state.freedom < 1 or abs(share - last.share) < EDGE:
            return share
        moment = 0.5
        for halving in range(HALVINGS):
            then = self.free_share(between(last.start, start, moment), between(last.line, line, moment), margin)
            moment += (0.25 if abs(then - last.share) < abs(then - share) else -0.25) / 2**halving
        return lerp(share, last.share, moment)

    def _beside(self, boom: Vec, angle: float) -> tuple[float, float]:
        """Return the share of the boom that a feeler at that angle allows, and the swing away from what it meets."""
        share = self._feel(f"beside {angle}", self._chest, yawed(boom, angle), self._margin)
        swing = SWING * (1 - share) * math.exp(-abs(angle) / FALLOFF) * self._state.freedom
        return share + EASING_OFF * abs(angle), -math.copysign(swing, angle)

    def _climb(self, free: float) -> float:
        """Return how far the boom must rise to have a comfortable length before a wall."""
        pitch = abs(yaw_and_pitch(self._boom)[1])
        return clamp(math.acos(min(1.0, free / self._comfort) * math.cos(pitch)) - pitch, 0.0, STEEPEST) * (
            free < self._comfort
        )

    def _foresee(self, boom: Vec, seconds: float) -> tuple[float, float]:
        """Return the boom's free share after that time, and the swing that keeps the target in sight there."""
        state, turning = self._state, self._state.look[0]
        ahead = add(ZERO, state.walls.trail, seconds / STEADYING)
        if math.hypot(*ahead) < 0.01 and not turning:
            return 1.0, 0.0
        met = state.instant.cast(self._chest, add(self._chest, ahead, 1 / FORESEEN_STOP))
        start = add(self._chest, ahead, met.share if met else 1.0)
        share = self._feel(f"boom in {seconds}", start, yawed(boom, turning * seconds / 2), self._margin)
        if turning or not state.walls.eye:
            return share, 0.0
        unseen = 1 - self._feel(f"eye in {seconds}", start, sub(state.walls.eye, start))
        to_trail = wrap(yaw_and_pitch(ahead)[0] + math.pi - yaw_and_pitch(boom)[0])
        return share, self._hurry * CHASE * min(1.0, 3 * unseen) * clamp(2 * to_trail, -1.0, 1.0) * (1 - state.locked)

    def _push(self, eye: Vec) -> Vec:
        """Return the move that gives an eye its clearance."""
        axes, clearance, push = basis(self._state.angles[0], 0.0), self._state.camera.walls.clearance, ZERO
        for way in ROUND_THE_EYE:
            end = add(eye, out_of(axes, way), 1.5 * clearance)
            if met := self._state.instant.cast(eye, end):
                gap = dot(met.normal, sub(add(eye, push), between(eye, end, met.share)))
                push = add(push, met.normal, max(0.0, clearance - gap))
        return push
