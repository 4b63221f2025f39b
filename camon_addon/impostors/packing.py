"""Placing rectangles on power-of-two pages."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..core.errors import CamOnError
from ..geometry.arrays import Floats, Ints

FULL_ENOUGH = 0.8
GREEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 0.03)  # how much a large slot is preferred to one that fits well; tried in turn


class Packing(NamedTuple):
    """Where each sprite's slot lies, and the size of each page."""

    places: Ints  # page, x and y of each slot
    slots: Ints  # width and height: the rectangle with its padding
    pages: list[tuple[int, int]]


def power_of_two(least: int) -> int:
    return 1 << max(int(least) - 1, 0).bit_length()


def pack_tight(sizes: Ints, page_size: int, padding: int, block: int, shrinks: bool = True) -> Packing:
    """Pack trimmed sprites. Slots lie on a grid of blocks, so that no texel of a padded mip level mixes two."""
    slots, side = -(-(sizes + 2 * padding) // block), page_size // block
    if slots.max() > side:
        raise CamOnError(
            f"A padded sprite of {slots.max() * block} px does not fit a page of {page_size}. Raise the page size."
        )
    tries = []
    for greed in GREEDS if shrinks else GREEDS[:1]:
        packing = _pack_pages(sizes, slots, side, block, shrinks, greed)
        emptiest = np.bincount(packing.places[:, 0], sizes.prod(axis=1))[:-1].min(initial=page_size**2) / page_size**2
        tries.append((len(packing.pages), -emptiest, packing))
        if emptiest >= FULL_ENOUGH:
            break
    return min(tries, key=lambda tried: tried[:2])[2]


def _pack_pages(sizes: Ints, slots: Ints, side: int, block: int, shrinks: bool, greed: float) -> Packing:
    places, pages = np.zeros((len(sizes), 3), dtype=int), []
    waiting = np.lexsort((-slots[:, 0], -slots[:, 1]))
    while len(waiting):
        corners, width, height = _fill_page(slots[waiting], sizes[waiting], side, shrinks, greed)
        fits = corners[:, 0] >= 0
        places[waiting[fits]] = np.column_stack([np.full(fits.sum(), len(pages)), corners[fits] * block])
        pages.append((width * block, height * block))
        waiting = waiting[~fits]
    return Packing(places, slots * block, pages)


def _fill_page(slots: Ints, sizes: Ints, side: int, shrinks: bool, greed: float) -> tuple[Ints, int, int]:
    """Return the slots' corners and the size of the smallest page that takes them all, or else of a full one."""
    shapes = [(2**wide, 2**high) for wide in range(side.bit_length()) for high in (max(wide - 1, 0), wide)]
    area = slots[:, 0].astype(np.int64) @ slots[:, 1]
    for width, height in shapes if shrinks else shapes[-1:]:
        if width * height >= area and ((corners := skyline(slots, width, height)) >= 0).all():
            return corners, width, height
    tries = skyline(slots, side, side), _best_fit(slots, side, greed)
    return max(tries, key=lambda tried: sizes[tried[:, 0] >= 0].prod(axis=1).sum()), side, side


def _run_bounds(slots: Ints) -> Ints:
    """Return where each run of equal slots starts, and where the last ends."""
    return np.flatnonzero(np.diff(slots, axis=0, prepend=-1, append=-1).any(axis=1))


def skyline(slots: Ints, width: int, height: int) -> Ints:
    """Place each slot in turn as near the top as it fits, and return the corners, with -1 where there is no room."""
    tops_so_far, corners = np.zeros(width, dtype=int), np.full((len(slots), 2), -1)
    least_refused = np.full(width + 2, height + 1)  # by width
    for start, end in pairwise(_run_bounds(slots).tolist()):
        wide, high = slots[start].tolist()
        if wide > width or high >= least_refused[wide]:
            continue
        for index in range(start, end):
            tops = maximum_filter1d(tops_so_far, wide, origin=-(wide // 2))[: width - wide + 1]
            x = int(tops.argmin())
            if tops[x] + high > height:
                least_refused[wide:] = np.minimum(least_refused[wide:], high)
                break
            corners[index], tops_so_far[x : x + wide] = (x, tops[x]), tops[x] + high
    return corners


def _best_fit(slots: Ints, side: int, greed: float) -> Ints:
    """Fill a page that cannot take all slots: the lowest gap gets the slot that wastes the least room."""
    tops, corners = np.zeros(side, dtype=int), np.full((len(slots), 2), -1)
    bounds = _run_bounds(slots)
    kinds, free = slots[bounds[:-1]], np.diff(bounds)
    while free.any() and (y := int(tops.min())) < side:
        x = int(tops.argmin())
        gap = int(np.append(tops[x:] > y, True).argmax())
        beside = [tops[x - 1] if x else side, tops[x + gap] if x + gap < side else side]
        fitting = np.flatnonzero((free > 0) & (kinds[:, 0] <= gap) & (kinds[:, 1] <= side - y))
        if not len(fitting):
            tops[x : x + gap] = min(beside)
            continue
        (least, most), sizes = np.transpose([_usual_range(column, free) for column in kinds.T]), kinds[fitting]
        left = (gap, side - y) - sizes
        unusable = np.maximum(0, left - left // least * most)  # what no number of further slots adds up to
        step = np.abs(y + sizes[:, 1] - beside[0]) * (x > 0)
        waste = unusable[:, 0] * sizes[:, 1] + (unusable[:, 1] + step / 2) * sizes[:, 0]
        best = fitting[np.argmin(waste - greed * sizes.prod(axis=1))]
        corners[bounds[best + 1] - free[best]] = x, y
        free[best] -= 1
        tops[x : x + kinds[best, 0]] += kinds[best, 1]
    return corners


def _usual_range(values: Ints, counts: Ints) -> Floats:
    """Return the 2nd and 98th percentiles of the values, each weighted by its count."""
    up_to = np.cumsum(np.bincount(values, counts))
    ranks = np.array([0.02, 0.98]) * (up_to[-1] - 1)
    below, above = (np.searchsorted(up_to, rank, "right") for rank in (np.floor(ranks), np.ceil(ranks)))
    return below + (above - below) * (ranks % 1)


def pack_grid(count: int, cell: int, columns: int, page_size: int) -> Packing:
    """Pack whole cells in reading order. A row holds whole turns of the model if the page is wide enough."""
    most = page_size // cell
    if columns > most or -(-count // columns) > most:
        columns = most if columns > most else most // columns * columns
    page, within = np.divmod(np.arange(count), columns * most)
    row, column = np.divmod(within, columns)

    def side(places: Ints) -> int:
        return min(power_of_two((places.max() + 1) * cell), page_size)

    pages = [(side(column[page == p]), side(row[page == p])) for p in range(page[-1] + 1)]
    return Packing(np.column_stack([page, column * cell, row * cell]), np.full((count, 2), cell), pages)
