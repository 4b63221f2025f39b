"""Find which part of a subject is in the open, and which is sunk into a floor, a stair or water."""

from typing import NamedTuple

import numpy as np

from ..geometry.arrays import UP, Bools, Floats
from ..geometry.rays.world import World
from .model import Subject

HEAD_SAMPLES = 3  # the highest surface points stand for the head
LEAST_OPEN = 0.25  # of the surface


class Exposure(NamedTuple):
    """The part of a subject that is in the open, on each frame."""

    points: Bools  # (frames, n): those of the subject's surface points that are in the open
    middle: Floats  # (frames, 3): a point inside the part that is in the open
    wades: Bools  # (frames,): the head is in the open, and the centre is not


def exposure_of(subject: Subject, world: World) -> Exposure:
    """Find what is in the open: the side of a cutting surface that holds the centre, or else the head."""
    frames, middle = np.arange(len(subject.points)), subject.centre.copy()
    is_open = ~world.collides(frames, middle[:, None], subject.points)
    wades = np.zeros(len(frames), dtype=bool)
    highest = np.argsort(subject.points[..., 2], axis=1)[:, -HEAD_SAMPLES:]
    if len(cut := np.flatnonzero(~np.take_along_axis(is_open, highest, axis=1).any(axis=1))):
        head = subject.points[cut[:, None], highest[cut]].mean(axis=1)
        with_head = ~world.collides(cut, head[:, None], subject.points[cut])
        # Water faces up. A low ceiling or a branch that the head pokes into does not, and holds little of the body.
        faces_up = world.first_hits(cut, head, head - (head - middle[cut]) * UP).facing > 0.7
        wades[cut] = with_head.any(axis=1) & (faces_up | (with_head.mean(axis=1) >= LEAST_OPEN))
        is_open[wades] = with_head[wades[cut]]
        middle[wades] = np.mean(subject.points[wades], axis=1, where=is_open[wades, :, None])
    # Where most are cut off otherwise, it is the centre that is buried: a pillar between the members of a group.
    is_buried = (is_open.mean(axis=1) < LEAST_OPEN) & ~wades
    return Exposure(is_open | is_buried[:, None], middle, wades)
