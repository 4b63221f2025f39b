"""What the game lays over the level's cameras: a camera of its own, a lens and an offset, and impulses."""

import math

from ..model import Camera
from ..vectors import ZERO, Vec, add, basis, between, clamp, out_of
from .blends import eased
from .framing import CameraState, Framing, Mixer
from .situation import Impulse, Instant, OwnCamera
from .view import waves

IMPULSE_FREQUENCY = 9.0
MOST_IMPULSES = 16


class GameLayer:
    """Remembers the running impulses, and how far the game's own camera has taken over."""

    def __init__(self) -> None:
        self._impulses: list[tuple[float, Impulse]] = []  # with the times at which they began
        self._own: OwnCamera | None = None  # the last one, to blend back from
        self._is_on, self._progress, self._mixer = False, 0.0, Mixer()

    def advance(self, instant: Instant, seconds: float) -> bool:
        """Take in the end of a step. Returns whether that makes a cut."""
        now, time = instant.situation, instant.time
        running = [(began, each) for began, each in self._impulses if time - began < each.seconds]
        self._impulses = [*running, *((time, each) for each in now.impulses if each.seconds > 0)][-MOST_IMPULSES:]
        if now.own_blend > 0:
            self._progress = clamp(self._progress + (seconds if self._is_on else -seconds) / now.own_blend, 0.0, 1.0)
        self._is_on, self._own = now.own_camera is not None, now.own_camera or self._own
        is_cut = now.own_blend <= 0 and self._progress != self._is_on
        self._progress = float(self._is_on) if is_cut else self._progress
        return is_cut

    @property
    def share(self) -> float:
        """Of the game's own camera in the view."""
        return eased(self._progress, 1, 1)

    def over(self, framing: Framing) -> Framing:
        if not (self._own and self._progress):
            self._mixer = Mixer()
            return framing
        (eye, yaw, pitch, roll, fov, height), orthographic = self._own
        angles = math.radians(yaw), math.radians(pitch), math.radians(roll)
        state = CameraState(eye, angles, framing.focus, math.tan(math.radians(fov) / 2), height / 2)
        own = Framing.of(state, Camera("", orthographic=orthographic, near=framing.near, far=framing.far))
        return self._mixer.mixed("", framing, own, self.share)

    def shake(self, instant: Instant) -> Vec:
        """Return what the impulses add to yaw, pitch and roll."""
        total = ZERO
        for began, impulse in self._impulses:
            age, away = instant.time - began, math.dist(impulse.position, instant.sphere().centre)
            left = (1 - age / impulse.seconds) * max(0.0, 1 - away / max(impulse.reach, 1e-9))
            total = add(total, waves(age * IMPULSE_FREQUENCY, 0), math.radians(impulse.strength) * left**2)
        return total


def offset_eye(framing: Framing, instant: Instant) -> Vec:
    """Return the eye with the game's offset, which stops short of a wall."""
    eye, offset = framing.eye, instant.situation.offset
    if not (far := math.hypot(*offset)):
        return eye
    move, margin = out_of(basis(*framing.angles), offset), 2 * framing.near / far
    met = instant.cast(eye, add(eye, move, 1 + margin))
    return between(eye, add(eye, move), max(0.0, met.share * (1 + margin) - margin) if met else 1.0)
