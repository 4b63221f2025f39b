"""Choose the lens where the camera's distance cannot set the subjects' size."""

from dataclasses import replace

import numpy as np

from ..geometry.arrays import Floats, length
from .framing_guide import make_guide
from .model import Shot

ORTHOGRAPHIC_ZOOM = (-2.5, 2.5)  # logarithms of the factors by which the solver may vary the scale
FULLEST = 0.9  # of the frame, at the camera's nearest


def asks_for_size(shot: Shot) -> bool:
    return any(goals.weight.any() for goals in (shot.goals["group"], *(each.goals["size"] for each in shot.subjects)))


def with_fitting_scale(shot: Shot) -> Shot:
    """Give an orthographic lens the scale at which the subjects usually have their size, and let the solver vary it."""
    lens = replace(shot.lens, parallel_depth=make_guide(shot).scale)
    zoom_range = ORTHOGRAPHIC_ZOOM if shot.solver.zooms and not shot.rough else None
    return replace(shot, lens=lens, motion=replace(shot.motion, zoom_range=zoom_range))


def fitting_factor(shot: Shot, eyes: Floats) -> float:
    """Return the factor on the focal length that gives the subjects their size from these places, and never crops."""
    guide = make_guide(shot)
    factors = length(eyes - guide.centre) / guide.distance
    group = shot.goals["group"]
    size = np.median(group.wanted if group.weight.any() else shot.subjects[0].wanted_size)
    return float(min(np.median(factors), np.percentile(factors, 2) * max(1, FULLEST / size)))
