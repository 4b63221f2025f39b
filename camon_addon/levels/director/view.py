"""The director's output: the blended camera, with shake and sway added."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..model import Effects
from ..vectors import Vec, add, basis, clamp, cross, out_of
from .framing import Framing
from .situation import Instant

NEAR_HALVINGS = 4
CORNERS = ((1, 1), (-1, -1), (1, -1), (-1, 1))  # the ends of both diagonals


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


def view_of(
    framing: Framing, position: Vec, shake: Vec, effects: Iterable[tuple[Effects, float]], instant: Instant
) -> View:
    """Turn a framing into a view. `effects` pairs each camera's effects with its share of the blend."""
    angles, time = add(framing.angles, shake), instant.time
    for effect, share in effects:
        if effect.sway:
            position = add(
                position, out_of(basis(*framing.angles), waves(time * effect.sway_frequency, 3)), share * effect.sway
            )
        if effect.shake:
            angles = add(angles, waves(time * effect.shake_frequency, 0), share * math.radians(effect.shake))
    _, up, forward = basis(*angles)
    vertical_fov = math.degrees(2 * math.atan2(framing.half_height, framing.depth))
    if instant.situation.fov_offset:
        vertical_fov = clamp(vertical_fov + instant.situation.fov_offset, 1.0, 179.0)
    lens = vertical_fov, framing.orthographic > 0.5, 2 * framing.half_height, framing.near, framing.far
    return View(position, forward, up, *lens, "", False)


def with_clear_near_plane(view: View, instant: Instant) -> View:
    """Halve the near distance while a wall cuts the near plane, as the edge of a corner may."""
    slope, eye, right = math.tan(math.radians(view.vertical_fov) / 2), view.position, cross(view.forward, view.up)
    for _ in range(NEAR_HALVINGS):
        middle, high = add(eye, view.forward, view.near), view.near * slope
        a, b, c, d = (add(add(middle, right, x * high * instant.aspect), view.up, y * high) for x, y in CORNERS)
        if not (instant.cast(eye, a) or instant.cast(a, b) or instant.cast(c, d)):
            break
        view = view._replace(near=view.near / 2)
    return view


def waves(cycles: float, first: int) -> Vec:
    """Three unrelated wobbles between -1 and 1. Sines, because every language computes them alike."""
    phases = (math.tau * cycles * (1 + 0.13 * channel) + 1.7 * channel for channel in range(first, first + 3))
    a, b, c = ((2 * math.sin(phase) + math.sin(2.17 * phase)) / 3 for phase in phases)
    return a, b, c
