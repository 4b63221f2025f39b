"""Free motion: the camera goes wherever the goals lead it."""

import numpy as np

from ...core.progress import Work
from ...geometry.arrays import interpolate, pieces
from ..model import Route
from ..scene import ShotScene
from ..search.chain import find_chain


def plan(scene: ShotScene) -> Work[Route]:
    chain = yield from find_chain(scene)
    cuts = tuple(int(chain.frames[knot]) for knot in chain.cuts)
    takes = zip(pieces(scene.shot.frame_count, cuts), pieces(len(chain.frames), chain.cuts), strict=True)
    eyes = [interpolate(frames, chain.frames[knots], chain.eyes[knots]) for frames, knots in takes]
    return Route(np.concatenate(eyes), cuts)
