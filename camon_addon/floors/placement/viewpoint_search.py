"""A local search for the camera position that sees the most of some spots."""

from typing import NamedTuple

import numpy as np

from ...geometry.arrays import UP, Floats, Ints, length
from ...geometry.rotations import direction_of, wrap
from .placed_camera import CLEARANCE, FOVS, WIDEST_PAN, CameraJudge, CameraSetup, FrameFit, aims_along, pivots_of

CANDIDATES, NEIGHBOURS, KEPT = 120, 36, 3
STRIDES = (0.6, 0.3, 0.15, 0.07)  # player heights
SAMPLES, SECTORS = 160, 72
ELEVATIONS = np.radians([3, 45])
FRAMING_BONUS = 0.12  # what a fine view adds to the worth of a covered spot


class Border(NamedTuple):
    """Spots at which another camera takes over."""

    spots: Ints
    pivots: Floats  # of that camera
    weights: Floats


NO_BORDER = Border(np.empty(0, int), np.empty((0, 2)), np.empty(0))


def eyes_seeing(judge: CameraJudge, spots: Ints, count: int, rng: np.random.Generator) -> Floats:
    """Places in open air, each in sight of one of the spots. Half lie against walls and ceilings, which see most."""
    height, starts = judge.floor.walker.height, judge.floor.middles[rng.choice(spots, count)]
    ways = direction_of(rng.uniform(0, 2 * np.pi, count), np.interp(rng.random(count) ** 1.5, [0, 1], ELEVATIONS))
    farthest = 0.8 * judge.reach()
    hits = judge.floor.scenery.first_hits(starts, starts + farthest * ways)
    room = farthest * hits.fractions - 1.2 * CLEARANCE * height / np.maximum(abs(hits.facing), 0.2)
    shares = np.where((rng.random(count) < 0.5) & (hits.fractions < 1), 1.0, rng.uniform(0.15, 1, count))
    eyes = (starts + (room * shares)[:, None] * ways)[room > height / 2]
    return eyes[judge.is_free(eyes)]


def sample_of(spots: Ints, chances: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Return a systematic sample of the spots, and how many spots each sample stands for."""
    chances = np.minimum(chances * SAMPLES / chances.sum(), 1.0) if len(spots) > SAMPLES else np.ones(len(spots))
    picked = np.diff(np.floor(np.cumsum(chances) + rng.random()), prepend=0) > 0
    return spots[picked], 1 / chances[picked]


def framings(judge: CameraJudge, eyes: Floats, spots: Ints, weights: Floats) -> tuple[FrameFit, Floats]:
    """Return how each eye frames each spot (eyes, FOVS, spots), and its aim. Only what is ahead and in sight fits."""
    feet, fovs, places = judge.floor.spots.feet[spots], FOVS[:, None], eyes[:, None, None]
    framed = judge.panning(places, fovs, feet)
    eye, spot = np.nonzero(framed.fits.any(axis=1))
    shows = np.zeros((len(eyes), len(spots)), dtype=bool)
    shows[eye, spot] = judge.sight.shows_silhouette(eyes[eye], feet[spot])
    is_fixed, yaws = judge.goals.kind == "fixed", aims_along(feet - eyes[:, None])[..., 0]
    half_view = 0.85 * np.arctan(judge.aspect * np.tan(FOVS[-1] / 2)) if is_fixed else WIDEST_PAN
    aims = np.column_stack([_busiest_yaws(yaws, shows * weights, half_view), np.zeros(len(eyes))])
    shows &= abs(wrap(yaws - aims[:, :1])) <= half_view
    if is_fixed:
        for row in np.flatnonzero(shows.any(axis=1)):
            aims[row] = judge.aim_at(eyes[row, None], spots[shows[row]])[0]
        framed = judge.fixed(places, aims[:, None, None], fovs, feet)
    return framed._replace(fits=framed.fits & shows[:, None]), aims


def _busiest_yaws(yaws: Floats, weights: Floats, half_view: float) -> Floats:
    """For each row, the direction that has most weight within the view; among equals, the most central."""
    sectors, totals = np.linspace(0, 2 * np.pi, SECTORS, endpoint=False), np.zeros((len(yaws), SECTORS))
    np.add.at(totals, (np.arange(len(yaws))[:, None], np.round(yaws / sectors[1]).astype(int) % SECTORS), weights)
    apart = abs(wrap(sectors - sectors[:, None]))
    return sectors[(totals @ ((apart < half_view - sectors[1] / 2) * (1 - 0.01 * apart**2))).argmax(axis=1)]


def search_viewpoints(
    judge: CameraJudge, spots: Ints, weights: Floats, eyes: Floats, rng: np.random.Generator, border: Border = NO_BORDER
) -> list[CameraSetup]:
    """Return the best few cameras for a sample of spots, searching from `eyes` in ever shorter strides."""
    is_fixed, found = judge.goals.kind == "fixed", []
    for stride in (*STRIDES, 0):
        if len(eyes):
            framed, aims = framings(judge, eyes, spots, weights)
            views = aims[:, :1] if is_fixed else aims_along(judge.floor.middles[spots] - eyes[:, None])[..., 0]
            each = judge.worth(spots, views)[:, None] + FRAMING_BONUS * (1 - judge.flaw(judge.errors(framed)))
            worth = (framed.fits * each) @ weights
            reverses = judge.reverses(border.spots, pivots_of(eyes, aims, is_fixed)[:, None], border.pivots)
            worth -= (reverses @ border.weights)[:, None]
            for row, lens in enumerate(worth.argmax(axis=1)):
                found.append((worth[row, lens], CameraSetup(eyes[row], float(FOVS[lens]), is_fixed, aims[row])))
        found = sorted(found, key=lambda pair: -pair[0])[:KEPT]
        if found and stride:
            eyes = _strides_from(judge, np.array([setup.eye for _, setup in found]), stride, rng)
    return [setup for _, setup in found]


def _strides_from(judge: CameraJudge, eyes: Floats, stride: float, rng: np.random.Generator) -> Floats:
    """Return random places near the eyes. One too near a wall is pushed off it, and so slides along it."""
    scenery, height = judge.floor.scenery, judge.floor.walker.height
    starts = eyes[np.arange(NEIGHBOURS) % len(eyes)]
    moves = rng.normal(0, stride * height, starts.shape) * (1 - 0.4 * UP)
    ends = starts + moves * (0.95 * scenery.first_hits(starts, starts + moves).fractions)[:, None]
    for _ in range(2):
        gaps, offsets = scenery.nearest(ends, CLEARANCE * height)
        pushes = (1.05 * CLEARANCE * height - gaps).clip(min=0) / np.maximum(length(offsets), 1e-9)
        ends = ends + offsets * pushes[:, None]
    return ends[judge.is_free(ends)]
