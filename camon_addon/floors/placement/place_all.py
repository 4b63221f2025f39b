"""Place Cameras, for all of the floor that lies in no zone."""

from typing import NamedTuple

import numpy as np

from ...core.errors import CamOnError
from ...core.progress import Progress, Work, portion
from ...geometry.arrays import Ints
from ...levels.model import Blend, Level
from ..audit.tour import Tour
from ..audit.verdicts import Audit, audit_floor
from ..floor import Floor
from ..model import FloorGoals
from .covering import Covering
from .partition import NOBODY, Partition
from .placed_camera import FOVS, CameraJudge, CameraSetup
from .proposal import Proposal, choose_blends, propose
from .viewpoint_search import CANDIDATES, eyes_seeing, sample_of, search_viewpoints
from .zone_outlines import find_prisms

MOST_SPOTS = 150_000
MERGE_ROUNDS = 2
ALL_COVERED = "All of the floor lies in a zone already. Delete the zones that are to be placed anew."
NO_PLACE = (
    "No camera has room to see the player as the goals ask. Lower Least Size or Least Visible, "
    "or put the ceilings in the Ignore collection."
)


class CameraPlan(NamedTuple):
    """The proposed cameras and zones, the blends between the cameras, and their audit."""

    proposal: Proposal
    blends: dict[tuple[str, str], Blend]
    audit: Audit


def place_cameras(level: Level, floor: Floor, goals: FloorGoals) -> Work[CameraPlan]:
    if len(floor.spots) > MOST_SPOTS:
        least = 1.05 * floor.spots.spacing * (len(floor.spots) / MOST_SPOTS) ** 0.5
        raise CamOnError(
            f"The floor is too large to place cameras on a grid of {floor.spots.spacing:.3g} m. Under Player and "
            f"Floor, raise Grid to {least:.3g} m or more, or pick an object for Within and place one part at a time."
        )
    wanted = np.zeros(len(floor.spots), dtype=bool)
    wanted[(yield from portion(Tour(level, floor).find_unzoned(), 0, 0.03))] = True
    if not wanted.any():
        raise CamOnError(ALL_COVERED)
    judge, rng = CameraJudge(floor, goals, level.aspect), np.random.default_rng(goals.seed)
    if not (placed := (yield from portion(Covering(judge, wanted, rng).run(), 0.03, 0.5))):
        raise CamOnError(NO_PLACE)
    setups, partition = [camera.setup for camera in placed], Partition(judge, wanted)
    yield from portion(partition.divide([camera.cover for camera in placed]), 0.5, 0.52)
    for index in range(MERGE_ROUNDS):
        start = 0.52 + 0.3 * index / MERGE_ROUNDS
        yield from portion(_merge_zones(judge, partition, setups, rng), start, start + 0.28 / MERGE_ROUNDS)
        yield from portion(partition.divide([]), start + 0.28 / MERGE_ROUNDS, start + 0.3 / MERGE_ROUNDS)
    for start in (0.82, 0.825):  # a zone that has gone may leave another to spare
        yield from portion(partition.dissolve_zones(), start, start + 0.005)
    partition.claim_the_rest()
    setups = [
        aimed_at_zone(judge, setup, np.flatnonzero(partition.owners == owner)) for owner, setup in enumerate(setups)
    ]
    prisms = yield from portion(find_prisms(floor, partition.owners), 0.83, 0.85)
    proposal = propose(level, setups, prisms, floor.walker.height)
    audit = yield from portion(audit_floor(proposal.added_to(level), floor, goals), 0.85, 0.98)
    blends = yield from portion(choose_blends(judge, audit.tour, {camera.id for camera in proposal.cameras}), 0.98, 1)
    return CameraPlan(proposal, blends, audit)


def _merge_zones(
    judge: CameraJudge, partition: Partition, setups: list[CameraSetup], rng: np.random.Generator
) -> Work[None]:
    """Try one camera for the zones on both sides of each long border, since the covering leaves some across rooms."""
    borders = partition.long_borders()
    for done, sides in enumerate(borders):
        yield Progress(done / len(borders), "Shortening borders")
        zones = partition.zones()
        movable = [
            spot for spot in sides if partition.owners[spot] != NOBODY and not setups[partition.owners[spot]].rail
        ]
        if movable and zones[sides[0]] != zones[sides[1]]:
            spots = np.flatnonzero(np.isin(zones, zones[movable]))
            current = [setups[partition.owners[spot]].eye for spot in movable]
            first = np.vstack([eyes_seeing(judge, spots, 2 * CANDIDATES, rng), *current])
            sample, weights = sample_of(spots, np.ones(len(spots)), rng)
            rivals = search_viewpoints(judge, sample, weights, first, rng, partition.border_of(spots))
            setups += [setup for setup in rivals[:2] if partition.try_camera(judge.cover(setup))]


def aimed_at_zone(judge: CameraJudge, setup: CameraSetup, spots: Ints) -> CameraSetup:
    """Return the camera aimed at its spots, and made a fixed one if that is allowed and frames them as well."""
    if setup.is_fixed or not len(spots):
        return setup
    cover, setup = judge.cover(setup, spots), setup._replace(aim=judge.aim_at(setup.eye[None], spots)[0])
    if setup.rail or judge.goals.kind != "auto":
        return setup
    framed = judge.fixed(setup.eye, setup.aim, FOVS[:, None], judge.floor.spots.feet[spots])
    flaws = np.where(framed.fits[:, cover.is_good].all(axis=1), judge.flaw(judge.errors(framed)).mean(axis=1), np.inf)
    is_as_good = flaws.min() <= judge.flaw(cover.errors).mean() + 0.1
    return setup._replace(is_fixed=True, fov=FOVS[flaws.argmin()]) if is_as_good else setup
