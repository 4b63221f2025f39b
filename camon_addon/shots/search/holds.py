"""Decide on which steps between frames the camera stands exactly still, and on which it does not turn either."""

from typing import NamedTuple

import numpy as np

from ...geometry.arrays import Bools, Floats, Ints, pieces, runs
from ..scene import ShotScene
from .costs import picture_cost

SHORTEST_HOLD = 1.3  # seconds: a shorter one looks like a stumble
EASE_SECONDS = 0.5  # taken from each end of a hold, to ease into the move
DEAD_ZONE = 0.45  # of the room round the subjects, in which they may move without the camera turning
PLACED_DEAD_ZONE = 0.03  # of the frame, where the artist has placed them
WATCHED = 8  # frames of each hold
SPOILT = 0.15  # the rise in the picture's cost that keeps a hold from shifting further


class Fixed(NamedTuple):
    """What the refinement may not change, for each of a pose's 5 or 6 values."""

    frozen: Bools  # (samples, values): it stays as it is
    still: Bools  # (samples - 1, values): it is the same at the next sample
    rough: Floats | None = None  # (samples, values): poses from which it should differ smoothly, however they move

    def levelled(self, poses: Floats) -> Floats:
        """Give all samples of each hold one value: that of a frozen sample, or else their mean."""
        poses = poses.copy()
        for values, frozen, still in zip(poses.T, self.frozen.T, self.still.T, strict=True):
            for first, last in runs(still):
                held, is_frozen = values[first : last + 2], frozen[first : last + 2]
                held[:] = held[is_frozen][0] if is_frozen.any() else held.mean()
        return poses


class HoldPictures:
    """Watches the picture of each hold while the refinement shifts it. A fault there stays on screen for long."""

    def __init__(self, scene: ShotScene, frames: Ints, eyes: Floats, fixed: Fixed) -> None:
        self._scene, self._frames = scene, frames
        holds = [(first, last + 1) for first, last in runs(fixed.still[:, 0]) if not fixed.frozen[first, 0]]
        self._samples = np.array([np.linspace(*ends, WATCHED) for ends in holds], dtype=int).reshape(-1, WATCHED)
        self._least = self._costs(eyes)

    def spoilt_at(self, eyes: Floats) -> Bools:
        """Return the samples of the holds that look clearly worse from there than they have, and stop watching them."""
        found, spoilt = self._costs(eyes), np.zeros(len(eyes), dtype=bool)
        is_worse = found > self._least + SPOILT
        for samples in self._samples[is_worse]:
            spoilt[samples[0] : samples[-1] + 1] = True
        self._samples, self._least = self._samples[~is_worse], np.minimum(self._least, found)[~is_worse]
        return spoilt

    def _costs(self, eyes: Floats) -> Floats:
        if not (samples := self._samples.ravel()).size:
            return np.zeros(0)
        return picture_cost(self._scene, self._frames[samples], eyes[samples, None]).reshape(-1, WATCHED).mean(axis=1)


def still_places(scene: ShotScene, frames: Ints, eyes: Floats) -> Bools:
    """Return the steps on which a route stands for long enough to count as a hold. `frames` have no cut."""
    stands = ~np.diff(eyes[frames], axis=0).any(axis=1)
    if not scene.shot.motion.kind.is_free:
        return stands
    return _long_and_eased(scene, frames, stands & ~scene.guide.stillness.cues[frames[:-1]])


def still_aims(scene: ShotScene, frames: Ints, eyes: Floats, stands: Bools) -> Bools:
    """Return the steps on which a standing camera need not turn: its subjects rest, or stay well inside the frame."""
    stillness, steps = scene.guide.stillness, frames[:-1]
    aims = np.unwrap(scene.aim(frames, eyes[frames, None])[:, 0], axis=0)
    drift = aims / _dead_zone(scene, frames)[:, : aims.shape[1]]
    is_calm, is_cued = stillness.is_calm[steps], stillness.cues[steps]
    still = stands & is_calm
    for first, last in runs(stands & ~is_cued):
        # Stretches of rest and of action take turns. An action joins the hold if all of that fits one frame.
        start = first
        for part in pieces(last + 1 - first, np.flatnonzero(np.diff(is_calm[first : last + 1])) + 1):
            end = first + part[-1] + 1
            if is_calm[end - 1]:
                continue
            still[first + part] = fits = (np.ptp(drift[start : end + 1], axis=0) < 1).all()
            start = start if fits else end
    for first, last in runs(still):
        pins = [pin for pin in scene.shot.strict_pins if frames[first] <= pin.frame <= frames[last + 1]]
        still[first : last + 1] = all(pin.has_pose_of(pins[0]) for pin in pins)
    return _long_and_eased(scene, frames, still, eased=np.pad(stands, 1)) & stands


def _dead_zone(scene: ShotScene, frames: Ints) -> Floats:
    """Return how far (1, 3) the ideal yaw, pitch and zoom may drift before the camera has to follow."""
    guide, zoom = scene.guide, np.median(scene.shot.lens.zoom[frames], axis=0)
    filled = 2 * guide.radii.max() * zoom / np.median(guide.distance[frames])
    room = DEAD_ZONE * (1 - filled).clip(min=0) ** 2 if guide.place_is_free[frames].all() else 0
    return np.append(np.maximum(room, PLACED_DEAD_ZONE) / zoom, PLACED_DEAD_ZONE)[None]


def _long_and_eased(scene: ShotScene, frames: Ints, still: Bools, eased: Bools | None = None) -> Bools:
    """Drop short holds and trim the others, but never the artist's. A cue's move eases within the cue.

    `eased` tells, with one more value at each end, beside which steps a hold still needs its trim.
    """
    stillness, steps, second = scene.guide.stillness, frames[:-1], scene.shot.fps / scene.guide.pace
    needs_ease = np.pad(~stillness.cues[steps], 1) & (True if eased is None else eased)
    kept, ease = stillness.held[steps] & still, round(EASE_SECONDS * second)
    for first, last in runs(still):
        before, after = int(needs_ease[first]), int(needs_ease[last + 2])
        if last + 1 - first >= SHORTEST_HOLD * second * (before + after) / 2:
            kept[first + ease * before : last + 1 - ease * after] = True
    return kept
