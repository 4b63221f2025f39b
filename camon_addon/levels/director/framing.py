"""A camera described from its target. Blending in these terms keeps the target framed."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..model import Camera
from ..vectors import Vec, basis, between, into, lerp, out_of, sub, wrap


class CameraState(NamedTuple):
    """One camera's position, angles and lens, before any blending."""

    eye: Vec
    angles: Vec  # yaw, pitch and roll in radians
    focus: Vec
    slope: float  # the tangent of half the vertical field of view
    half_height: float  # of an orthographic view


class Framing(NamedTuple):
    """A camera relative to its focus, in values that can be mixed linearly."""

    focus: Vec
    offset: Vec  # from the eye to the focus, along right, up and forward; the last reaches the target's plane
    angles: Vec
    depth: float  # as that distance, but positive even for a target behind the camera
    half_height: float  # of the view at that depth
    orthographic: float
    near: float
    far: float

    @classmethod
    def of(cls, state: CameraState, camera: Camera) -> "Framing":
        offset = into(basis(*state.angles), sub(state.focus, state.eye))
        depth = max(offset[2], math.hypot(*offset) / 2, 0.01)
        half_height = state.half_height if camera.orthographic else state.slope * depth
        return cls(state.focus, offset, state.angles, depth, half_height, camera.orthographic, camera.near, camera.far)

    @property
    def eye(self) -> Vec:
        return sub(self.focus, out_of(basis(*self.angles), self.offset))


class Mixer:
    """Mixes framings. It remembers which way round a blend went, so that opposite cameras do not swap sides halfway."""

    def __init__(self) -> None:
        self._turns: dict[str, float] = {}

    def mixed(self, key: str, under: Framing, over: Framing, share: float) -> Framing:
        (yaw, pitch, roll), (to_yaw, to_pitch, to_roll) = under.angles, over.angles
        before = self._turns.get(key, 0.0) if 0 < share < 1 else 0.0
        turn = self._turns[key] = before + wrap(to_yaw - yaw - before)
        return Framing(
            between(under.focus, over.focus, share),
            between(under.offset, over.offset, share),
            (yaw + share * turn, lerp(pitch, to_pitch, share), roll + share * wrap(to_roll - roll)),
            *(lerp(a, b, share) for a, b in zip(under[3:], over[3:], strict=True)),
        )

    def weighted(self, weights: Mapping[str, float], framings: Mapping[str, Framing]) -> Framing:
        first, *others = sorted(weights)
        whole, total = framings[first], weights[first]
        for camera in others:
            total += weights[camera]
            whole = self.mixed(camera, whole, framings[camera], weights[camera] / total if total else 1.0)
        return whole
