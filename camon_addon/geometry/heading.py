"""A level direction for a body that tumbles, so that a camera can stay behind a somersault or a rolling ball.

Rotations here are a body's axes: -Y is its front and Z its up. Yaw is the angle of a level direction from +X.
"""

import numpy as np

from .arrays import UP, Floats, length
from .rotations import wrap

UPRIGHT = 0.7  # the least cosine of the tilt at which a body's own front counts in full
OVERTURNED = -0.3  # the cosine of a tilt that is more than leaning or lying down
ROUND = 1.75  # the greatest height over the least, as it turns over: a die passes, a person does not
ROLLING = 0.3  # radians of tilt for each body length travelled; a ball has about 3
LEAST_ROLL = 0.4  # body lengths
STEERING = 0.25  # body lengths over which the heading takes up a new direction of travel


def tumbles(rotations: Floats) -> bool:
    """Whether the body turns head over heels, about any level axis."""
    ups = rotations[:, 2]  # the world's up, in the body's axes
    farthest = ups[(ups @ ups[0]).argmin()]
    return bool((ups @ farthest).min() < OVERTURNED)


class Heading:
    """Follows a body frame by frame and knows no future, so it also serves a live camera.

    A body with a face heads where it faces while upright, and keeps that through a flip. A round one without a face
    heads where it rolls.
    """

    def __init__(self, rotation: Floats, place: Floats, shape: Floats | None = None) -> None:
        """`shape` holds points of a body without a face, in its own axes. Only such a body can count as rolling."""
        self._rotation, self._place, self._shape = rotation, place, shape
        self._size = 1.0 if shape is None else max(float(length(np.ptp(shape, axis=0))), 1e-9)
        self._first_up, self._has_overturned = rotation[2], False
        self._travelled = self._rolled = 0.0
        self._least_height, self._greatest_height = np.inf, 0.0
        self._facing = self._course = _first_yaw(rotation)

    @property
    def rolls(self) -> bool:
        """Whether it is round, and has come most of its way so far by turning over."""
        is_round = self._greatest_height < ROUND * self._least_height
        return self._has_overturned and is_round and self._rolled > max(LEAST_ROLL, self._travelled / 2)

    @property
    def front(self) -> Floats:
        return _direction(self._course if self.rolls else self._facing)

    def step(self, rotation: Floats, place: Floats) -> None:
        self._turn_with(rotation)
        if self._shape is not None:
            move = (place - self._place)[:2] / self._size
            self._travel(move, float(length(rotation[2] - self._rotation[2])))
            height = float(np.ptp(self._shape @ rotation[2]))
            self._least_height = min(self._least_height, height)
            self._greatest_height = max(self._greatest_height, height)
            self._has_overturned |= bool(rotation[2] @ self._first_up < OVERTURNED)
        self._rotation, self._place = rotation, place

    def _turn_with(self, rotation: Floats) -> None:
        turn = rotation @ self._rotation.T
        self._facing += np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])  # its part about the vertical
        trust = np.clip(rotation[2, 2] / UPRIGHT, 0, 1) ** 2
        self._facing += trust * wrap(_yaw(-rotation[:, 1]) - self._facing)

    def _travel(self, move: Floats, tilt: float) -> None:
        distance = float(length(move))
        share = 1 - np.exp(-min(distance / STEERING, 1))
        if self._travelled < STEERING:  # at first, all of the way so far counts
            share = distance / (self._travelled + distance + 1e-12)
        self._course += share * float(wrap(np.array(_yaw(move) - self._course)))
        self._travelled += distance
        if tilt > ROLLING * min(distance, 1):
            self._rolled += distance

    @classmethod
    def of_whole_shot(cls, rotations: Floats, places: Floats, shape: Floats | None) -> tuple[Floats, bool]:
        """The level front on every frame, and whether the body rolls."""
        # Run back from its first upright moment, in case the shot opens in the middle of a flip.
        upright = int(np.argmax(rotations[:, 2, 2] > UPRIGHT))
        rewound = cls(rotations[upright], places[upright])
        for frame in reversed(range(upright)):
            rewound.step(rotations[frame], places[frame])
        heading, rows = cls(rotations[0], places[0], shape), []
        heading._facing = rewound._facing
        for rotation, place in zip(rotations, places, strict=True):
            heading.step(rotation, place)
            rows.append((heading._facing, heading._course, heading._travelled))
        facings, courses, travelled = np.array(rows).T
        if not heading.rolls:
            return _direction(facings), False
        sets_off = np.searchsorted(travelled, STEERING)
        courses[:sets_off] = courses[sets_off]  # a ball at rest already heads where it will go
        return _direction(courses), True


def _first_yaw(rotation: Floats) -> float:
    """Return the yaw of the front. If the front is steep, take the level line square to the body's side."""
    left, back = rotation[:, 0], rotation[:, 1]
    return _yaw(-back if abs(back[2]) < UPRIGHT else np.cross(left, UP))


def _yaw(direction: Floats) -> float:
    return float(np.arctan2(direction[1], direction[0]))


def _direction(yaw: Floats | float) -> Floats:
    return np.stack([np.cos(yaw), np.sin(yaw), np.zeros_like(yaw)], axis=-1)
