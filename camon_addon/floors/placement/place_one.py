"""The camera for one zone: a multi-objective search, and a pick from its front by the user's weights."""

import numpy as np

from ...core.errors import CamOnError
from ...core.progress import Work
from ...geometry.arrays import Floats, Ints
from ...levels.director.spatial_index import TriangleSurface
from ...levels.director.zone_query import NUDGE
from ...levels.model import Zone
from ...levels.vectors import add
from ...optimize.sms_emoa import sms_emoa
from ..floor import Floor
from ..model import FloorGoals
from .place_all import NO_PLACE, aimed_at_zone
from .placed_camera import FOVS, CameraJudge, CameraSetup
from .viewpoint_search import eyes_seeing, framings, sample_of

FIRST_EYES, EVALUATIONS = 600, 2500
SEEING = 10.0  # the weight of seeing the player, beside those of size and angle


def spots_in(zone: Zone, floor: Floor) -> Ints:
    corners = np.reshape(zone.vertices, (-1, 3))
    if not len(corners):
        return np.empty(0, int)
    surface, middles = TriangleSurface(zone.vertices, zone.triangles), floor.middles
    near = np.flatnonzero(((middles >= corners.min(axis=0) - 0.01) & (middles <= corners.max(axis=0))).all(axis=1))
    return near[np.array([surface.encloses(add(middle, NUDGE)) for middle in middles[near].tolist()], dtype=bool)]


def camera_for(zone: Zone, floor: Floor, goals: FloorGoals, aspect: float) -> Work[tuple[CameraSetup, float]]:
    """Return the best camera for a zone, and the share of its floor on which the player is well seen."""
    if not len(spots := spots_in(zone, floor)):
        raise CamOnError(
            f"Zone {zone.name!r} holds no floor that the player reaches. Move it over the floor, make it tall enough "
            "for the player's middle, or add a start under Player and Floor."
        )
    judge, rng = CameraJudge(floor, goals, aspect), np.random.default_rng(goals.seed)
    (sample, weights), is_fixed = sample_of(spots, np.ones(len(spots)), rng), goals.kind == "fixed"
    if not len(eyes := eyes_seeing(judge, spots, FIRST_EYES, rng)):
        raise CamOnError(NO_PLACE)
    low, size = eyes.min(axis=0) - floor.walker.height, np.ptp(eyes, axis=0) + 2 * floor.walker.height

    def lenses(genes: Floats) -> Ints:
        return np.round(genes[:, 3] * (len(FOVS) - 1)).astype(int)

    def objectives(genes: Floats) -> tuple[Floats, Floats]:
        framed = framings(judge, low + size * genes[:, :3], sample, weights)[0]
        fits, errors = (values[np.arange(len(genes)), lenses(genes)] for values in (framed.fits, judge.errors(framed)))
        penalties = 1.0 * ~judge.is_free(low + size * genes[:, :3]) + ~fits.any(axis=1)
        return np.column_stack([1 - fits.mean(axis=1), errors.mean(axis=1)]), penalties

    best_lenses = framings(judge, eyes, sample, weights)[0].fits.sum(axis=2).argmax(axis=1) / (len(FOVS) - 1)
    first_genes = np.column_stack([(eyes - low) / size, best_lenses])
    front = (yield from sms_emoa(objectives, first_genes, EVALUATIONS, rng)).front()
    if front.penalties.any():
        raise CamOnError(NO_PLACE)
    places = low + size * front.genes[:, :3]
    aims = framings(judge, places, sample, weights)[1]
    setups = [
        CameraSetup(*row[:2], is_fixed, row[2]) for row in zip(places, FOVS[lenses(front.genes)], aims, strict=True)
    ]
    preferences = [goals.size_weight, goals.pitch_weight]
    leaders = np.argsort(front.objectives @ [SEEING, *preferences], kind="stable")[:8]
    shares = {index: float(judge.cover(setups[index], spots).is_good.mean()) for index in leaders}
    best = min(shares, key=lambda i: front.objectives[i, 1:] @ preferences - SEEING * shares[i])
    return aimed_at_zone(judge, setups[best], spots), shares[best]
