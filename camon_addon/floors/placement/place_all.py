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
from .offers import NOBODY
from .partition import Partition
from .placed_camera import FOVS, CameraJudge, CameraSetup, pivots_of
from .proposal import Proposal, choose_blends, propose
from .repairs import Repairs
from .viewpoint_search import CANDIDATES, eyes_seeing, sample_of, search_viewpoints
from .zone_outlines import find_prisms

MOST_SPOTS = 150_000
MERGE_ROUNDS, MOST_REPAIRS = 2, 3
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
    if not (placed := (yield from portion(Covering(judge, wanted, rng).run(), 0.03, 0.2))):
        raise CamOnError(NO_PLACE)
    setups, partition = [camera.setup for camera in placed], Partition(judge, wanted)
    yield from portion(partition.divide([camera.cover for camera in placed]), 0.2, 0.21)
    yield from portion(_simplify(judge, partition, setups, rng), 0.21, 0.35)
    proposal, audit = yield from portion(_audited(level, judge, partition, setups), 0.35, 0.6)
    repairs = Repairs(judge, partition, setups, rng)
    for attempt in range(MOST_REPAIRS):
        start, middle, end = (0.98 - 0.38 * 0.3 ** (attempt + share) for share in (0, 0.3, 1))  # one is usually enough
        if not (yield from portion(repairs.after(audit), start, middle)):
            break
        proposal, audit = yield from portion(_audited(level, judge, partition, setups), middle, end)
    blends = yield from portion(choose_blends(judge, audit.tour, {camera.id for camera in proposal.cameras}), 0.98, 1)
    return CameraPlan(proposal, blends, audit)


def _simplify(
    judge: CameraJudge, partition: Partition, setups: list[CameraSetup], rng: np.random.Generator
) -> Work[None]:
    """Do with fewer and plainer zones."""
    for index in range(MERGE_ROUNDS):
        start, end = index / MERGE_ROUNDS, (index + 1) / MERGE_ROUNDS
        yield from portion(_merge_zones(judge, partition, setups, rng), start, end)
        yield from portion(partition.divide([]), end, end)
    for _ in range(2):  # a zone that has gone may leave another to spare
        yield from portion(partition.dissolve_zones(), 1, 1)


def _audited(
    level: Level, judge: CameraJudge, partition: Partition, setups: list[CameraSetup]
) -> Work[tuple[Proposal, Audit]]:
    """Turn the partition into records, and play them. Only that shows where a dolly comes too late."""
    partition.claim_the_rest()
    prisms = yield from portion(find_prisms(judge.floor, partition.owners), 0, 0.1)
    proposal = propose(level, _aimed(judge, partition, setups), prisms, judge.floor.walker.height)
    return proposal, (yield from portion(audit_floor(proposal.added_to(level), judge.floor, judge.goals), 0.1, 1))


def _aimed(judge: CameraJudge, partition: Partition, setups: list[CameraSetup]) -> list[CameraSetup]:
    """Return the cameras aimed at their zones. One goes on panning if, fixed, it would reverse the controls."""
    aimed, pivots = [], partition.pivots
    for owner, setup in enumerate(setups):
        is_own = partition.owners == owner
        best = aimed_at_zone(judge, setup, np.flatnonzero(is_own))
        if best.is_fixed and not setup.is_fixed:
            if_fixed = np.where(is_own[:, None], pivots_of(best.eye, best.aim, is_fixed=True), pivots)
            if partition.reversals_with(if_fixed) > partition.reversals_with(pivots):
                best = setup._replace(aim=best.aim)
            else:
                pivots = if_fixed
        aimed.append(best)
    return aimed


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
