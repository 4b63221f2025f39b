"""Make a move pass through its pins: poses that the artist has fixed."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...core.errors import CamOnError
from ...geometry.arrays import Floats, Ints, distances_along, length
from ...geometry.meshes import OUTLINE_DIRECTIONS
from ...geometry.rotations import wrap, yaw_pitch_roll
from ..framing_guide import PIN_SECONDS
from ..model import Pin
from ..scene import ShotScene

PIN_TOLERANCE = 0.15  # camera distances by which a route may miss a pin, and still be bent onto it


def check_pins(scene: ShotScene) -> None:
    """Raise CamOnError for a pin that lies beyond the limits or inside a solid."""
    for pin in scene.shot.strict_pins:
        frames, eye = np.array([pin.frame]), pin.eye[None, None]
        if scene.confines.violation(frames, eye).item() > 0.25 * scene.guide.clearance:
            raise CamOnError(f"The camera's limits exclude {pin.label}. Move it, or widen the limits.")
        if not scene.shot.motion.avoid_obstacles:
            continue
        hits = scene.world.first_hits(frames, eye, eye + 4 * scene.guide.scale * OUTLINE_DIRECTIONS)
        # A room's walls may face outwards too, but then they do not part the pin from the subject.
        towards = scene.world.first_hits(frames, eye, scene.guide.centre[frames, None])
        if hits.from_behind.mean() > 0.8 and towards.from_behind.item():
            raise CamOnError(f"The camera is inside {towards.names.item()!r} at {pin.label}. Move it into the open.")


def onto_pins(scene: ShotScene, eyes: Floats) -> Floats:
    """Bend a route that comes close to the strict pins as little as possible, so that it meets them exactly."""
    if not (pins := scene.shot.strict_pins):
        return eyes
    frames = [pin.frame for pin in pins]
    misses = np.array([pin.eye for pin in pins]) - eyes[frames]
    if length(misses).max() > PIN_TOLERANCE * scene.guide.scale:
        raise unreachable(scene, pins[length(misses).argmax()])
    # The bend is a polynomial of the distance travelled, so that two pins leave a straight track straight.
    powers = np.vander(distances_along(eyes) / scene.guide.scale, len(pins))
    return eyes + powers @ np.linalg.lstsq(powers[frames], misses, rcond=None)[0]


def unreachable(scene: ShotScene, pin: Pin) -> CamOnError:
    motion = scene.shot.motion.kind.name.title()
    return CamOnError(f"{motion} motion cannot pass through {pin.label}. Move or remove it, or use Free motion.")


def aims_through(pins: Sequence[Pin], frames: Ints, aims: Floats, fps: float) -> Floats:
    """Bend the aims at `frames` smoothly, so that they meet the pins, which must be among those frames."""
    bent = aims.copy()
    if pins:
        rows = np.searchsorted(frames, [pin.frame for pin in pins])
        misses = wrap(np.array([yaw_pitch_roll(pin.rotation)[:2] for pin in pins]) - aims[rows, :2])
        bent[:, :2] += _eased_through(frames[rows], misses, frames, fps)
    return bent


def roll_through(pins: Sequence[Pin], frame_count: int, fps: float) -> Floats:
    """Return the roll on each frame. The horizon tilts only near pins that tilt it."""
    if not pins:
        return np.zeros(frame_count)
    rolls = np.array([yaw_pitch_roll(pin.rotation)[2:] for pin in pins])
    return _eased_through(np.array([pin.frame for pin in pins]), rolls, np.arange(frame_count), fps)[:, 0]


def _eased_through(knots: Ints, values: Floats, frames: Ints, fps: float) -> Floats:
    """Return a smooth curve through the values that settles at zero away from the knots."""
    ease = 1.5 * PIN_SECONDS * fps
    rests = np.unique(np.concatenate([knots - ease, knots + ease, knots - ease - 1, knots + ease + 1]))
    rests = rests[np.abs(rests[:, None] - knots).min(axis=1) >= ease - 1e-6]
    times = np.concatenate([knots, rests])
    order = np.argsort(times)
    curve = PchipInterpolator(times[order], np.pad(values, ((0, len(rests)), (0, 0)))[order])
    return curve(frames.clip(times.min(), times.max()))
