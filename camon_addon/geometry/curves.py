"""Few Bézier keys that stay true to a value sampled on every frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline, make_lsq_spline
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, median_filter

from .arrays import Bools, Floats, length, pieces, runs

FRAMES_PER_KEY = 5


@dataclass(frozen=True)
class Keys:
    """Keys for the channels of one property. With handles a third of the way to each neighbour, Blender's
    Bézier segments are exactly the Hermite segments that these slopes define."""

    times: Floats
    values: Floats  # (keys, channels)
    slopes: Floats
    held: Bools  # the value stays until the next key

    @classmethod
    def side_by_side(cls, parts: "Sequence[Keys]") -> "Keys":
        """Join the channels of keys that have the same times."""
        values, slopes = np.hstack([each.values for each in parts]), np.hstack([each.slopes for each in parts])
        return replace(parts[0], values=values, slopes=slopes)

    def columns(self, channels: list[int]) -> "Keys":
        return replace(self, values=self.values[:, channels], slopes=self.slopes[:, channels])

    def scaled(self, factor: float) -> "Keys":
        return replace(self, values=factor * self.values, slopes=factor * self.slopes)

    def continued(self, before: int, after: int) -> "Keys":
        """Carry on at the same speed for so many frames at each end. Times then count from the new start."""
        rows = np.pad(np.arange(len(self.times)), (int(before > 0), int(after > 0)), mode="edge")
        beyond = np.concatenate([[-before] * (before > 0), np.zeros(len(self.times)), [after] * (after > 0)])
        values = self.values[rows] + beyond[:, None] * self.slopes[rows]
        return Keys(self.times[rows] + beyond + before, values, self.slopes[rows], self.held[rows] & (beyond == 0))

    def at_frames(self, count: int) -> Floats:
        if len(self.times) == 1:
            return np.repeat(self.values, count, axis=0)
        # Held spans contain no whole frame, so they need no special case.
        return CubicHermiteSpline(self.times, self.values, self.slopes)(np.arange(count))


def smoothed(values: Floats, sigma: float) -> Floats:
    """A Gaussian blur of the rows. Odd reflection keeps a steady motion steady at both ends."""
    pad = int(4 * sigma) + 1
    padded = np.pad(values, [(pad, pad)] + [(0, 0)] * (values.ndim - 1), mode="reflect", reflect_type="odd")
    return gaussian_filter1d(padded, sigma, axis=0)[pad:-pad]


def jumps_in(values: Floats, least: float) -> tuple[int, ...]:
    """Return the rows that are reached by a step of at least that length, and far longer than the steps round it."""
    steps = length(np.diff(values, axis=0))
    if len(steps) < 2 or steps.max() <= least:
        return ()
    return tuple(int(step) + 1 for step in np.flatnonzero(steps > least + 8 * median_filter(steps, 5, mode="mirror")))


def fit_keys(samples: Floats, cuts: tuple[int, ...], fine: float, coarse: float, exact: Sequence[int] = ()) -> Keys:
    """Keys within `fine` of the samples if one key in `FRAMES_PER_KEY` allows it, and always within `coarse`.

    The frames in `exact` get a key that is right on the sample.
    """
    parts = []
    for frames in pieces(len(samples), cuts):
        times, values, slopes = _fit_take(samples[frames], fine, coarse, 2 if cuts else 0, np.isin(frames, exact))
        if frames[0] > 0:  # stepping half a frame early keeps the cut out of both frames' motion blur
            parts[-1][3][-1] = True
            parts.append((np.array([frames[0] - 0.5]), values[:1], 0 * slopes[:1], np.ones(1, dtype=bool)))
        parts.append((times + frames[0], values, slopes, np.zeros(len(times), dtype=bool)))
    return Keys(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _fit_take(
    samples: Floats, fine: float, coarse: float, cut_keys: int, exact: Bools
) -> tuple[Floats, Floats, Floats]:
    """Fit each move by itself, so that a hold between moves is two keys with a flat line between them."""
    holds = [(first, last + 1) for first, last in runs(~np.diff(samples, axis=0).any(axis=1)) if last - first >= 3]
    bounds = np.reshape([0, *chain.from_iterable(holds), len(samples) - 1], (-1, 2)).tolist()
    parts = []
    for index, (first, last) in enumerate(bounds):
        at_hold = [end for end, is_hold in ((0, index > 0), (-1, index < len(holds))) if is_hold]
        move, is_exact = samples[first : last + 1], exact[first : last + 1].copy()
        is_exact[:2] |= 0 in at_hold
        is_exact[-2:] |= -1 in at_hold
        times, values, slopes = _fit_piece(move, fine, coarse, cut_keys, is_exact)
        values[at_hold], slopes[at_hold] = move[at_hold], 0
        parts.append((times + first, values, slopes))
    times, values, slopes = (np.concatenate(column) for column in zip(*parts, strict=True))
    return times, values, slopes


def _fit_piece(
    samples: Floats, fine: float, coarse: float, cut_keys: int, exact: Bools
) -> tuple[Floats, Floats, Floats]:
    """A least-squares spline, whose acceleration is continuous, with knots added where it errs most."""
    last = len(samples) - 1
    if length(samples - samples[0]).max() <= (1e-3 * fine if exact.any() else fine):
        times = np.unique([0.0, last])
        return times, np.repeat(samples[:1], len(times), axis=0), np.zeros((len(times), samples.shape[1]))
    between = np.linspace(0, last, 3 * last + 1)  # keeps the fit determined even with a key on every frame
    dense = CubicSpline(np.arange(last + 1), samples)(between)
    budget = len(samples) // FRAMES_PER_KEY - cut_keys
    weights = np.ones(len(between))
    weights[::3][exact] = 1000
    # Next to an end, an exact frame only sets the slope, and needs no key of its own.
    times = np.union1d([0, last], np.flatnonzero(exact[2:-2]) + 2)
    while True:
        knots = np.concatenate([[0.0] * 3, times, [last] * 3])
        spline = make_lsq_spline(between, dense, knots, w=weights, check_finite=False, method="norm-eq")
        errors: Floats = np.maximum.reduceat(length(spline(between) - dense), 3 * times[:-1])
        splittable: Bools = np.diff(times) > 1
        # A span of one frame errs only because a longer one nearby bends it.
        errors = np.maximum(errors, maximum_filter1d(errors * ~splittable, 9)) * splittable
        room = budget - len(times)
        if errors.max() <= (fine if room > 0 else coarse):
            return times.astype(float), spline(times), spline(times, nu=1)
        padded = np.concatenate([[0], errors, [0]])
        worst = np.flatnonzero((errors >= padded[:-2]) & (errors >= padded[2:]))
        worst = worst[errors[worst] > max(fine if room > 0 else coarse, errors.max() / 8)]
        if room > 0:
            worst = worst[np.argsort(-errors[worst], kind="stable")[:room]]
        times = np.union1d(times, (times[worst] + times[worst + 1]) // 2)
