"""What it costs to give a spot to a camera, where one step over a border costs 1."""

import numpy as np
from numpy.typing import NDArray

from ...geometry.arrays import Bools
from .placed_camera import CameraJudge, Coverage

NOBODY = -1
FLAWED, NEAR_A_FAULT, POOR, UNSEEN, TOO_STEEP, UNCLAIMED = 0.15, 1.0, 4.0, 4.0, 10.0, 100.0
LOOKING_BACK = 0.1  # for a spot whose camera looks back at where the player comes from
FRINGE = 6  # steps beyond what a camera sees well, on which it still makes an offer

# A camera's terms for one spot. A faulty spot misses the goals themselves, and not only the safety margins.
CLAIM = np.dtype([("spot", int), ("owner", int), ("cost", float), ("is_faulty", bool), ("pivot", float, 2)])
Claims = NDArray[np.void]


def unclaimed(count: int) -> Claims:
    claims = np.zeros(count, CLAIM)
    claims["spot"], claims["owner"], claims["cost"], claims["is_faulty"] = np.arange(count), NOBODY, UNCLAIMED, True
    return claims


def offer_of(judge: CameraJudge, owner: int, cover: Coverage, wanted: Bools) -> Claims:
    """Return a camera's claims on the wanted spots that it sees well, and on a fringe round them."""
    good = np.zeros(len(wanted), dtype=bool)
    good[cover.spots[cover.is_good]] = True
    fine = FLAWED * judge.flaw(cover.errors) + NEAR_A_FAULT * judge.floor.grown(~good)[cover.spots]
    fine += LOOKING_BACK * judge.flow.opposition(cover.spots, cover.yaws)
    claims = np.zeros(len(cover.spots), CLAIM)
    claims["spot"], claims["owner"], claims["pivot"] = cover.spots, owner, cover.pivots
    claims["cost"] = np.where(cover.is_good, fine, POOR + UNSEEN * (1 - cover.visible) + TOO_STEEP * cover.is_steep)
    claims["is_faulty"] = ~cover.is_good & (cover.visible < judge.goals.least_visibility + 1e-6)
    return claims[(judge.floor.grown(good, FRINGE) & wanted)[cover.spots]]
