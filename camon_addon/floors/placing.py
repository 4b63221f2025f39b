"""Place Cameras, for all of the floor that lies in no zone."""

from typing import NamedTuple

import numpy as np

from ..errors import CamOnError
from ..geometry.arrays import Floats, Ints
from ..geometry.rotations import wrap
from ..levels.model import Blend, Level
from ..progress import Progress, Work, portion
from .audit import Audit, audit_floor, beyond_seams
from .covering import Covering
from .floor import Floor
from .model import Goals
from .outlines import find_prisms
from .posts import FOVS, Judge, Post
from .proposal import Proposal, choose_blends, propose
from .scouting import CANDIDATES, LOOKS, Border, eyes_seeing, sample_of, scout
from .sharing import Shares
from .tour import Tour

MOST_SPOTS = 150_000
ALL_COVERED = "All of the floor lies in a zone already. Delete the zones that are to be placed anew."
NO_PLACE = (
    "No camera has room to see the player as the goals ask. Lower Least Size or Least Visible, "
    "or put the ceilings in the Ignore collection."
)


class Placement(NamedTuple):
    proposal: Proposal
    blends: dict[tuple[str, str], Blend]
    audit: Audit


def place_cameras(level: Level, floor: Floor, goals: Goals) -> Work[Placement]:
    if len(floor.spots) > MOST_SPOTS:
        least = 1.05 * floor.spots.spacing * (len(floor.spots) / MOST_SPOTS) ** 0.5
        raise CamOnError(
            f"The floor is too large to place cameras on a grid of {floor.spots.spacing:.3g} m. Under Player and "
            f"Floor, raise Grid to {least:.3g} m or more, or pick an object for Within and place one part at a time."
        )
    wanted = np.zeros(len(floor.spots), dtype=bool)
    wanted[beyond_seams(floor, (yield from portion(Tour(level, floor).look_up(), 0, 0.03)))] = True
    if not wanted.any():
        raise CamOnError(ALL_COVERED)
    judge, rng = Judge(floor, goals, level.aspect), np.random.default_rng(goals.seed)
    if not (placed := (yield from portion(Covering(judge, wanted, rng).run(), 0.03, 0.7))):
        raise CamOnError(NO_PLACE)
    posts, covers, shares = (
        [camera.post for camera in placed],
        [camera.cover for camera in placed],
        Shares(judge, wanted),
    )
    yield from portion(shares.divide(covers), 0.7, 0.73)
    for owner, post in enumerate(posts):
        yield Progress(0.73 + 0.07 * owner / len(posts), "Turning cameras to agree")
        if not post.track and len(spots := np.flatnonzero(shares.owners == owner)):
            posts[owner] = _polished(judge, post, spots, shares.border_of(owner), rng)
            covers[owner] = judge.cover(posts[owner])
            shares.renew(owner, covers[owner])
    yield from portion(shares.divide(covers), 0.8, 0.82)
    yield from portion(shares.dissolve_islands(), 0.82, 0.83)
    posts = [settled(judge, post, np.flatnonzero(shares.owners == owner)) for owner, post in enumerate(posts)]
    prisms = yield from portion(find_prisms(floor, shares.owners), 0.83, 0.85)
    proposal = propose(level, posts, prisms, floor.walker.height)
    audit = yield from portion(audit_floor(proposal.added_to(level), floor, goals), 0.85, 0.98)
    blends = yield from portion(choose_blends(judge, audit.tour, {camera.id for camera in proposal.cameras}), 0.98, 1)
    return Placement(proposal, blends, audit)


def _polished(judge: Judge, post: Post, spots: Ints, border: Border, rng: np.random.Generator) -> Post:
    """One that sees as much of the same zone, with a better view or fewer reversals at its border."""

    def merit(candidate: Post) -> tuple[int, Floats]:
        cover, yaws = judge.cover(candidate, spots), judge.cover(candidate, border.spots).yaws
        reversals = (abs(wrap(yaws - border.yaws)) > judge.greatest_turn) @ border.weights
        return int(cover.is_good.sum()), cover.is_good @ (1 + LOOKS * (1 - judge.flaw(cover.errors))) - reversals

    first = np.vstack([eyes_seeing(judge, spots, 2 * CANDIDATES, rng), post.eye])
    rivals = [post, *scout(judge, *sample_of(spots, np.ones(len(spots)), rng), first, rng, border)]
    merits = [merit(rival) for rival in rivals]
    return rivals[np.argmax([worth if covered >= 0.995 * merits[0][0] else -np.inf for covered, worth in merits])]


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
