"""Where a character belongs in the frame, by how close the shot is."""

import numpy as np

from ..geometry.arrays import Floats
from .model import Head, Subject

LARGEST_WHOLE_HEAD = 0.8  # of the frame's height: a closer shot crops the crown
HIGHEST_CROWN = 0.92
# Each pairs the head's share of the frame's height with a value in frame units.
EYE_LINE = ((0.1, 0.25), (0.5, 0.62))
LOOKING_ROOM = ((0.02, 0.07, 0.5), (0.0, 0.055, 0.11))


def closeness_of(head: Head, frame_height: Floats) -> Floats:
    """Return the share of the frame's height that the head fills."""
    return 2 * head.half_height / frame_height


def lift_of(subject: Subject, head: Head, frame_height: Floats) -> Floats:
    """Return how far above the frame's middle the subject's bounds belong, for the right head room."""
    heights, closeness = subject.outline[..., 2], closeness_of(head, frame_height)
    eyes = 0.5 + (head.centre[:, 2] - (heights.min(axis=1) + heights.max(axis=1)) / 2) / frame_height
    up_to_eye_line = (np.interp(closeness, *EYE_LINE) - eyes).clip(min=0)
    return np.maximum(np.minimum(up_to_eye_line, HIGHEST_CROWN - eyes - closeness / 2), 0.5 - eyes)


def looking_room_of(head: Head, frame_height: Floats) -> Floats:
    """Return the room to leave before the face, as a world vector in frame units."""
    return np.interp(closeness_of(head, frame_height), *LOOKING_ROOM)[:, None] * head.front * [1, 1, 0]
