"""The goals as costs per unit of time, for the hybrid solver's search and its descent alike."""

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, length, unit
from ..geometry.meshes import OUTLINE_DIRECTIONS
from ..geometry.rotations import level_rotation
from .goals import Stage
from .guide import wanted_in_sight, wanted_size, wanted_view

# Each multiplies the square of its error.
SIGHT = 120.0  # share of the surface
SIZE = 5.0  # logarithm of the ratio to the wanted size
VIEW = 5.0  # radians
POSITION = 60.0  # frame units
CENTRING = 25.0  # the same, without a position goal
OUT_OF_FRAME = 1500.0  # frame units
EYE_LEVEL = 2.0  # camera distances
KEEP_OUT = 3000.0  # camera distances into the subject's own space
FRAME_MARGIN = 0.04
FULLY_VISIBLE = 0.99


def framing_residuals(stage: Stage, frames: Ints, eyes: Floats, angles: Floats) -> Floats:
    """Errors (t, n, terms) that need no rays; the sum of their squares is the cost."""
    guide, rotations = stage.guide, level_rotation(angles)
    distance = guide.distance[frames, None]
    terms: list[Floats] = []

    def add(weight: Floats, error: Floats) -> None:
        if weight.any():
            terms.append(np.sqrt(weight)[:, None, None] * error.reshape(*eyes.shape[:2], -1))

    middle, placed = np.zeros((*eyes.shape[:2], 2)), np.zeros(len(frames))
    for index, subject in enumerate(stage.shot.subjects):
        low, high = stage.bounds(index, frames, eyes, rotations)
        place, size = 0.5 + 2 * np.arcsinh((low + high - 1) / 4), wanted_size(subject)[frames, None]
        middle += guide.masses[index, frames, None, None] * place
        placed += subject.importance(subject.position)[frames]

        size_weight = np.maximum(subject.importance(subject.size)[frames], 0.1 * guide.masses[index, frames])
        add(SIZE * size_weight, _soften(np.log(np.maximum((high - low).max(axis=-1), TINY) / size), 0.3))
        off_place = _soften(place - subject.position.wanted[frames, None], 0.3)
        add(POSITION * subject.importance(subject.position)[frames], off_place)
        if subject.view.weight.any():
            off_view = unit(eyes - subject.centre[frames, None]) - wanted_view(subject)[frames, None]
            add(VIEW * subject.importance(subject.view)[frames], off_view)

        # A size that cannot fit asks for a crop, so the margin yields to it.
        margin = np.minimum(FRAME_MARGIN, (1 - size) / 2 - 0.3 * (size - 0.9).clip(min=0))[..., None]
        overflow = np.maximum(margin - low, 0) + np.maximum(high - 1 + margin, 0)
        in_frame_weight = subject.importance(subject.visibility) * wanted_in_sight(subject) ** 4
        add(OUT_OF_FRAME * in_frame_weight[frames], _soften(np.arcsinh(overflow), 0.03))
        add(KEEP_OUT * subject.present[frames], intrusion(stage, index, frames, eyes) / distance)

    lead = np.einsum("td,tnd->tn", guide.lead[frames], rotations[..., 0])
    middle[..., 0] += lead
    add(CENTRING * (1 - 10 * placed).clip(min=0), _soften(middle - 0.5, 0.3))

    rise = (eyes[..., 2] - (guide.centre[frames, 2] + guide.eye_height[frames])[:, None]) / distance
    add(EYE_LEVEL * (1 - 10 * length(guide.view[frames])).clip(min=0), np.where(rise < 0, 1.5 * rise, rise))
    add(np.full(len(frames), KEEP_OUT), np.maximum(np.abs(angles[..., 1]) - np.radians(89), 0))
    return np.concatenate(terms, axis=-1)


def intrusion(stage: Stage, index: int, frames: Ints, eyes: Floats) -> Floats:
    """How far each camera is inside the room that a subject needs for itself and for the near plane."""
    subject = stage.shot.subjects[index]
    support = np.einsum("tkd,kd->tk", subject.outline[frames], OUTLINE_DIRECTIONS)
    outside = (OUTLINE_DIRECTIONS @ eyes.transpose(0, 2, 1) - support[..., None]).max(axis=1)
    room = np.maximum(1.2 * stage.shot.lens.near[frames, None], 0.25 * stage.guide.radii[index])
    return np.maximum(np.minimum(room, 0.9 * stage.guide.distances[index, frames, None]) - outside, 0)


def sight_error(stage: Stage, frames: Ints, eyes: Floats, samples: int) -> Floats:
    """How far (t, n) well-aimed cameras miss the visibility goals, weighted over the subjects."""
    squares = np.zeros(eyes.shape[:2])
    for index, subject in enumerate(stage.shot.subjects):
        weight, wanted = subject.importance(subject.visibility)[frames, None], subject.visibility.wanted[frames, None]
        if not weight.any():
            continue
        # The frame's edges are `framing_residuals`' business, unless they may help to hide the subject.
        partly = wanted < FULLY_VISIBLE
        rotations = level_rotation(stage.aim(frames, eyes)) if partly.any() else None
        if (partly & (wanted > 1 - FULLY_VISIBLE)).any():
            seen = stage.visibility(index, frames, eyes, rotations, slice(4 * samples))
        else:
            seen = stage.visibility(index, frames, eyes, rotations, slice(samples))
        squares += weight * (wanted - seen) ** 2
    return np.sqrt(squares)


def _soften(error: Floats, knee: float) -> Floats:
    """A residual whose square grows linearly beyond the knee, so that a goal out of reach gives way."""
    return error * np.sqrt(2 / (1 + np.sqrt(1 + (error / knee) ** 2)))
