"""The director's output: the blended camera, with shake and sway added."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..model import Effects
from ..vectors import Vec, add, basis, out_of
from .framing import Framing


class View(NamedTuple):
    """The camera that the game shows for one frame."""

    position: Vec
    forward: Vec
    up: Vec
    vertical_fov: float  # degrees
    orthographic: bool
    ortho_height: float
    near: float
    far: float
    camera: str  # the id of the newest camera in the blend
    is_cut: bool  # this view does not continue the last


def view_of(framing: Framing, effects: Iterable[tuple[Effects, float]], time: float, camera: str, is_cut: bool) -> View:
    """Turn a framing into a view. `effects` pairs each camera's effects with its share of the blend."""
    position, angles = framing.eye, framing.angles
    for effect, share in effects:
        if effect.sway:
            position = add(
                position, out_of(basis(*framing.angles), _waves(time * effect.sway_frequency, 3)), share * effect.sway
            )
        if effect.shake:
            angles = add(angles, _waves(time * effect.shake_frequency, 0), share * math.radians(effect.shake))
    _, up, forward = basis(*angles)
    vertical_fov = math.degrees(2 * math.atan2(framing.half_height, framing.depth))
    lens = vertical_fov, framing.orthographic > 0.5, 2 * framing.half_height, framing.near, framing.far
    return View(position, forward, up, *lens, camera, is_cut)


def _waves(cycles: float, first: int) -> Vec:
    """Three unrelated wobbles between -1 and 1. Sines, because every language computes them alike."""
    phases = (math.tau * cycles * (1 + 0.13 * channel) + 1.7 * channel for channel in range(first, first + 3))
    a, b, c = ((2 * math.sin(phase) + math.sin(2.17 * phase)) / 3 for phase in phases)
    return a, b, c
