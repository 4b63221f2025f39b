"""Values that vary over a surface, such as the alpha of a material, as expressions that numpy evaluates.

Every value is an array whose last axis has one component for a number, or three for a colour or a vector.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from .arrays import Floats


class SurfacePoints(NamedTuple):
    """Where some rays meet a surface."""

    facing: Floats  # (n, 1): the cosine between the normal and the way back along the ray; negative from behind
    attributes: Floats  # (n, columns): UVs and the like, interpolated from the triangles' corners


@dataclass(frozen=True)
class RayCosine:
    """Stands for `SurfacePoints.facing` in a formula."""


@dataclass(frozen=True)
class Columns:
    """Stands for some columns of `SurfacePoints.attributes` in a formula."""

    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Formula:
    """A call that waits for the points at which it is evaluated."""

    function: Callable[..., Floats]
    arguments: tuple["Value | str", ...]

    @cached_property
    def checksum(self) -> int:
        return zlib.crc32(repr((self.function.__name__, *map(checksum_of, self.arguments))).encode())


Value: TypeAlias = Floats | RayCosine | Columns | Formula


def constant(*components: float) -> Floats:
    return np.array(components, dtype=np.float32)


def apply(function: Callable[..., Floats], *arguments: Value | str) -> Value:
    """Return the function's result if no argument varies, and otherwise a formula for it."""
    if any(isinstance(argument, RayCosine | Columns | Formula) for argument in arguments):
        return Formula(function, arguments)
    with np.errstate(all="ignore"):
        return function(*arguments)


def is_always(value: Value, number: float) -> bool:
    return isinstance(value, np.ndarray) and bool((np.abs(value - number) < 1e-6).all())


def evaluate(value: Value, points: SurfacePoints) -> Floats:
    results: dict[Formula, Floats] = {}  # a node that feeds several others is evaluated once

    def result_of(part: Value) -> Floats:
        if isinstance(part, RayCosine):
            return points.facing
        if isinstance(part, Columns):
            return points.attributes[:, part.start : part.stop]
        if not isinstance(part, Formula):
            return part
        if part not in results:
            arguments = (each if isinstance(each, str) else result_of(each) for each in part.arguments)
            results[part] = part.function(*arguments)
        return results[part]

    with np.errstate(all="ignore"):
        return result_of(value)


def checksum_of(value: Value | str) -> int:
    """Return a checksum that is the same in every run. Functions count by their names."""
    if isinstance(value, Formula):
        return value.checksum
    return zlib.crc32(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
