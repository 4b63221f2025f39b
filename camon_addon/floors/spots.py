"""The spots of a grid on which the player can stand, on every storey."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.errors import CamOnError
from ..core.progress import Progress, Work
from ..geometry.arrays import UP, Bools, Floats, Ints, length
from .model import Walker
from .scenery import Scenery

USUAL_COLUMNS, MOST_COLUMNS, MOST_SPOTS = 80_000, 2_000_000, 500_000
MOST_SURFACES = 200  # above each other
COLUMNS_AT_ONCE = 2500
FINE, COARSE = 1 / 8, 1 / 3  # of the player's height: the range of an automatic grid
SQUEEZE = 0.97  # the player still fits an opening of this share of its size
KEY = np.array([1 << 24, 1], dtype=np.int64)  # numpy 1 on Windows would choose 32 bits


@dataclass(frozen=True)
class Spots:
    """Places where the player can stand, sorted by grid cell and then from the top down."""

    feet: Floats
    cells: Ints  # (n, 2); a cell's middle lies at origin + spacing * cell
    ceilings: Floats  # inf under the sky
    slopes: Floats  # as tangents
    origin: Floats
    spacing: float

    def __len__(self) -> int:
        return len(self.feet)

    def take(self, kept: Bools | Ints) -> "Spots":
        columns = self.feet, self.cells, self.ceilings, self.slopes
        feet, cells, ceilings, slopes = (column[kept] for column in columns)
        return Spots(feet, cells, ceilings, slopes, self.origin, self.spacing)

    @cached_property
    def keys(self) -> Ints:
        return self.cells @ KEY

    def beside(self, spots: Ints, offset: Ints) -> tuple[Ints, Ints]:
        """Pair each of the spots with every spot in the cell at that offset from its own."""
        wanted = self.keys[spots] + offset @ KEY
        first, after = np.searchsorted(self.keys, wanted), np.searchsorted(self.keys, wanted, side="right")
        counts = after - first
        return np.repeat(spots, counts), np.arange(counts.sum()) + np.repeat(after - np.cumsum(counts), counts)


def spacing_for(bounds: Floats, walker: Walker, chosen: float | None) -> float:
    width, depth, _ = np.ptp(bounds, axis=0)
    least = math.sqrt(width * depth / MOST_COLUMNS)
    ample = math.sqrt(width * depth / USUAL_COLUMNS)
    spacing = chosen or min(max(ample, FINE * walker.height), COARSE * walker.height)
    if spacing < least:
        raise _too_large(f"{width:.0f} m by {depth:.0f} m", spacing, least)
    return spacing


def _too_large(size: str, spacing: float, least: float) -> CamOnError:
    return CamOnError(
        f"The level is too large for a grid of {spacing:.3g} m: it measures {size}. Under Player and Floor, raise Grid "
        f"to {1.05 * least:.3g} m or more, pick an object for Within, or put far scenery in the Ignore collection."
    )


def find_spots(scenery: Scenery, bounds: Floats, walker: Walker, spacing: float) -> Work[Spots]:
    origin = bounds[0, :2] + spacing * np.array([0.4637, 0.5171])  # off the edges of modular pieces
    width, depth = (math.ceil(side / spacing) + 1 for side in np.ptp(bounds, axis=0)[:2])
    found, count = [], 0
    for first in range(0, width * depth, COLUMNS_AT_ONCE):
        yield Progress(first / (width * depth), "Finding the floor")
        cells = np.column_stack(np.divmod(np.arange(first, min(first + COLUMNS_AT_ONCE, width * depth)), depth))
        column, heights, ceilings, slopes = _surfaces(scenery, origin + spacing * cells, bounds[:, 2], walker)
        feet = np.column_stack([origin + spacing * cells[column], heights])
        feet, fits = _made_room(scenery, feet, walker, spacing)
        found.append((feet[fits], cells[column][fits], ceilings[fits], slopes[fits]))
        if (count := count + len(feet[fits])) > MOST_SPOTS:
            expected = count * width * depth / (first + len(cells))
            size = f"about {expected * spacing**2:.0f} m² of floor"
            raise _too_large(size, spacing, spacing * math.sqrt(expected / MOST_SPOTS))
    feet, cells, ceilings, slopes = map(np.concatenate, zip(*found, strict=True))
    return Spots(feet, cells, ceilings, slopes, origin, spacing).take(np.lexsort((-feet[:, 2], cells @ KEY)))


def _surfaces(scenery: Scenery, places: Floats, heights: Floats, walker: Walker) -> tuple[Floats, ...]:
    """Cast rays down each column for surfaces to stand on. Normals are ignored, since modellers flip them."""
    columns, ceilings = np.arange(len(places)), np.full(len(places), np.inf)
    top, bottom, found = heights[1] + walker.height, heights[0] - 0.01 * walker.height, []
    for _ in range(MOST_SURFACES):
        tops = np.minimum(ceilings - 0.002 * walker.height, top)
        hits = scenery.first_hits(*(np.column_stack([places[columns], z]) for z in (tops, np.full_like(tops, bottom))))
        levels, cosines, met = tops + hits.fractions * (bottom - tops), np.abs(hits.facing), hits.fractions < 1
        stands = met & (cosines >= math.cos(walker.slope)) & (ceilings - levels >= SQUEEZE * walker.height)
        stands &= levels <= heights[1] + 0.01 * walker.height
        found.append((columns[stands], levels[stands], ceilings[stands], np.tan(np.arccos(cosines[stands].clip(0, 1)))))
        if not met.any():
            break
        columns, ceilings = columns[met], levels[met]
    return tuple(map(np.concatenate, zip(*found, strict=True)))


def ball_heights(walker: Walker, lowest: float) -> Floats:
    """Return the heights of three balls that stand for the player's body, which starts `lowest` above the feet."""
    top = walker.height - walker.radius
    return np.linspace(min(lowest + walker.radius, top), top, 3)


def _made_room(scenery: Scenery, feet: Floats, walker: Walker, spacing: float) -> tuple[Floats, Bools]:
    """Return the feet, and whether the body fits. Spots near a wall move within their cell, to find narrow doors."""
    balls, radius = ball_heights(walker, walker.step)[:, None] * UP, SQUEEZE * walker.radius
    gaps, offsets = scenery.nearest(feet[:, None] + balls, radius)
    rows = np.flatnonzero(np.isfinite(gaps).any(axis=1))
    worst = gaps[rows].argmin(axis=1)
    away = offsets[rows, worst] * [1, 1, 0]
    shifts = away * ((walker.radius - gaps[rows, worst]) / np.maximum(length(away), 1e-9))[:, None]
    fits, moved = np.isinf(gaps).all(axis=1), feet.copy()
    within = np.abs(shifts).max(axis=1) <= spacing / 2
    rows = rows[within]
    moved[rows] += shifts[within]
    fits[rows] = scenery.is_clear(moved[rows, None] + balls, radius).all(axis=1)
    return moved, fits
