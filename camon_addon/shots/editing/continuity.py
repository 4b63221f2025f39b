"""The rules of cutting: keep to one side of the line of action, and change the angle or the size."""

import numpy as np

from ...geometry.arrays import TINY, UP, Floats, Ints, length, unit
from ...geometry.rotations import angle_between, level_rotation, yaw_pitch_roll
from ..scene import ShotScene

LEAST_ANGLE = np.radians(30)
LEAST_SIZE_CHANGE = np.log(1.4)
LINE_MARGIN = 0.05  # the sine of the least angle between a camera and the line


def cut_errors(scene: ShotScene, frames: Ints, eyes: Floats, rotations: Floats, margin: float) -> tuple[Floats, Floats]:
    """Return how far cameras (t, n) are over the line, and how close to a jump cut. `margin` widens that rule."""
    cut = scene.shot.cut
    assert cut
    over = np.maximum(LINE_MARGIN - unit(eyes - cut.line_point) @ cut.line_normal, 0) * cut.line_normal.any()
    main = scene.shot.subjects[scene.guide.masses[:, 0].argmax()].centre[0]
    turned = np.minimum(angle_between(-rotations[..., 2], cut.forward), angle_between(eyes - main, cut.eye - main))
    zoom = scene.shot.lens.zoom[frames, 1, None] * length(rotations[..., 1])
    resized = np.abs(np.log(zoom / cut.zoom * (length(cut.eye - main) + TINY) / (length(eyes - main) + TINY)))
    change = np.maximum(turned / LEAST_ANGLE, resized / LEAST_SIZE_CHANGE)
    return over, 0.5 * np.maximum(margin - change, 0) * cut.must_change


def side_of_line(first: Floats, second: Floats, eye: Floats) -> Floats:
    """Return the level normal of the line through two points, towards the eye. It is zero on the line."""
    normal = unit(np.cross(second - first, UP))
    side = unit(eye - (first + second) / 2) @ normal
    return normal * np.sign(side) * (abs(side) > 0.4 * LINE_MARGIN)


def reverse_pose(eye: Floats, rotation: Floats, filmed: Floats, other: Floats, now: Floats) -> tuple[Floats, Floats]:
    """Return the reverse shot: it shows `other`, now at `now`, as the given pose shows `filmed`."""
    along = unit((other - filmed) * [1, 1, 0])
    mirror = np.eye(3) - 2 * np.outer(along, along)
    return now + mirror @ (eye - filmed), level_rotation(yaw_pitch_roll(mirror @ rotation * [-1, 1, 1]))
