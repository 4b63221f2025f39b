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
from ..model import Goals
from .covering import Covering
from .partition import NOBODY, Shares
from .placed_camera import FOVS, Judge, Post
from .proposal import Proposal, choose_blends, propose
from .viewpoint_search import CANDIDATES, eyes_seeing, sample_of, scout
from .zone_outlines import find_prisms

MOST_SPOTS = 150_000
TIDYINGS = 2
ALL_COVERED = "All of the floor lies in a zone already. Delete the zones that are to be placed anew."
NO_PLACE = (
    "No camera has room to see the player as the goals ask. Lower Least Size or Least Visible, "
    "or put the ceilings in the Ignore collection."
)


class CameraPlan(NamedTuple):
    proposal: Proposal
    blends: dict[tuple[str, str], Blend]
    audit: Audit


def place_cameras(level: Level, floor: Floor, goals: Goals) -> Work[CameraPlan]:
    if len(floor.spots) > MOST_SPOTS:
        least = 1.05 * floor.spots.spacing * (len(floor.spots) / MOST_SPOTS) ** 0.5
        raise CamOnError(
            f"The floor is too large to place cameras on a grid of {floor.spots.spacing:.3g} m. Under Player and "
            f"Floor, raise Grid to {least:.3g} m or more, or pick an object for Within and place one part at a time."
        )
    wanted = np.zeros(len(floor.spots), dtype=bool)
    wanted[(yield from portion(Tour(level, floor).look_up(), 0, 0.03))] = True
    if not wanted.any():
        raise CamOnError(ALL_COVERED)
    judge, rng = Judge(floor, goals, level.aspect), np.random.default_rng(goals.seed)
    if not (placed := (yield from portion(Covering(judge, wanted, rng).run(), 0.03, 0.5))):
        raise CamOnError(NO_PLACE)
    posts, shares = [camera.post for camera in placed], Shares(judge, wanted)
    yield from portion(shares.divide([camera.cover for camera in placed]), 0.5, 0.52)
    for index in range(TIDYINGS):
        start = 0.52 + 0.3 * index / TIDYINGS
        yield from portion(_tidy(judge, shares, posts, rng), start, start + 0.28 / TIDYINGS)
        yield from portion(shares.divide([]), start + 0.28 / TIDYINGS, start + 0.3 / TIDYINGS)
    yield from portion(shares.dissolve_islands(), 0.82, 0.83)
    posts = [settled(judge, post, np.flatnonzero(shares.owners == owner)) for owner, post in enumerate(posts)]
    prisms = yield from portion(find_prisms(floor, shares.owners), 0.83, 0.85)
    proposal = propose(level, posts, prisms, floor.walker.height)
    audit = yield from portion(audit_floor(proposal.added_to(level), floor, goals), 0.85, 0.98)
    blends = yield from portion(choose_blends(judge, audit.tour, {camera.id for camera in proposal.cameras}), 0.98, 1)
    return CameraPlan(proposal, blends, audit)


def _tidy(judge: Judge, shares: Shares, posts: list[Post], rng: np.random.Generator) -> Work[None]:
    """The fewest cameras leave borders across rooms. This tries one camera for the zones on both sides of each."""
    borders = shares.long_borders()
    for done, sides in enumerate(borders):
        yield Progress(done / len(borders), "Shortening borders")
        zones = shares.zones()
        movable = [spot for spot in sides if shares.owners[spot] != NOBODY and not posts[shares.owners[spot]].track]
        if movable and zones[sides[0]] != zones[sides[1]]:
            spots = np.flatnonzero(np.isin(zones, zones[movable]))
            first = np.vstack(
                [eyes_seeing(judge, spots, 2 * CANDIDATES, rng), *(posts[shares.owners[s]].eye for s in movable)]
            )
            rivals = scout(judge, *sample_of(spots, np.ones(len(spots)), rng), first, rng, shares.border_of(spots))
            posts += [post for post in rivals[:2] if shares.admits(judge.cover(post))]


def settled(judge: Judge, post: Post, spots: Ints) -> Post:
    """Aimed at its zone; and fixed, if it may be and that loses nothing."""
    if post.is_fixed or not len(spots):
        return post
    cover, post = judge.cover(post, spots), post._replace(aim=judge.aim_at(post.eye[None], spots)[0])
    if post.track or judge.goals.kind != "auto":
        return post
    framed = judge.fixed(post.eye, post.aim, FOVS[:, None], judge.floor.spots.feet[spots])
    flaws = np.where(framed.fits[:, cover.is_good].all(axis=1), judge.flaw(judge.errors(framed)).mean(axis=1), np.inf)
    is_as_good = flaws.min() <= judge.flaw(cover.errors).mean() + 0.1
    return post._replace(is_fixed=True, fov=FOVS[flaws.argmin()]) if is_as_good else post
