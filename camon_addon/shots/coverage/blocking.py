"""What the cast does: who stands where, who walks, and who is with whom."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_closing, binary_opening, gaussian_filter1d
from scipy.sparse.csgraph import connected_components

from ...geometry.arrays import Bools, Floats, Ints, length, pieces, unit
from ..scene import ShotScene

MOMENTS_A_SECOND = 6
# Lengths are in body heights.
WALKING = 0.12  # a second
TOGETHER = 1.9
TURN = np.cos(np.radians(40))  # after which a character who stands is on a new mark
SHORTEST_SECONDS = 1.0  # of a pause, a walk or a mark
LONGEST_WALK = 7.0  # seconds: a longer one has several marks
STEADY_SECONDS = 0.45  # over which a camera that follows smooths the way
MOST_PARTNERS = 2


class Mark(NamedTuple):
    """Moments during which some characters keep their places, or walk. Set-ups are made for marks."""

    who: tuple[int, ...]
    first: int
    last: int
    is_walk: bool


class Blocking:
    """The action of a scene whose subjects are the cast. Arrays are (moments, cast, ...), unless they say frames."""

    def __init__(self, scene: ShotScene) -> None:
        shot, self.scene = scene.shot, scene
        self.scenes: dict[tuple[int, ...], ShotScene] = {}  # see `looking_at`
        self.step = max(1, round(shot.fps / MOMENTS_A_SECOND))
        self.rate = shot.fps / self.step
        # The last moment only ends the one before.
        self.frames = np.append(np.arange(0, shot.frame_count - 1, self.step), shot.frame_count - 1)
        self.heads = [subject.head for subject in shot.subjects if subject.head]
        self.heights = np.array([np.median(np.ptp(each.outline[..., 2], axis=1)) for each in shot.subjects])
        self.height = float(np.median([np.ptp(each.outline[0], axis=0).max() for each in shot.subjects]))
        heads, fronts = (np.stack([getattr(head, name) for head in self.heads], 1) for name in ("centre", "front"))
        self.steady_heads = gaussian_filter1d(heads, STEADY_SECONDS * shot.fps, axis=0, mode="nearest")  # by frame
        self.steady_fronts = gaussian_filter1d(fronts, STEADY_SECONDS * shot.fps, axis=0, mode="nearest")
        self.places, self.fronts = heads[self.frames], unit(fronts[self.frames] * [1, 1, 0])
        self.present = np.stack([subject.present[self.frames] for subject in shot.subjects], axis=1)
        centres = gaussian_filter1d(
            np.stack([each.centre for each in shot.subjects], 1), 0.15 * shot.fps, 0, mode="nearest"
        )
        self.velocities = np.gradient(centres, axis=0)[self.frames] * [1, 1, 0] * shot.fps / self.height
        self.walks = np.stack([self._lasting(row) for row in length(self.velocities).T > WALKING], axis=1)
        self.groups = np.array([self._groups_at(moment) for moment in range(len(self.frames))])

    def moments(self, seconds: float) -> int:
        return max(1, round(seconds * self.rate))

    def _lasting(self, holds: Bools) -> Bools:
        """Drop the runs and the gaps that are too short to count."""
        span = np.ones(self.moments(SHORTEST_SECONDS) | 1)
        padded = np.pad(holds, len(span), mode="edge")
        return np.asarray(binary_opening(binary_closing(padded, span), span))[len(span) : -len(span)]

    def _groups_at(self, moment: int) -> Ints:
        """Number each character by the first of those that they are with."""
        places, present = self.places[moment], self.present[moment]
        labels = connected_components(
            (length(places[:, None] - places) < TOGETHER * self.height) & np.outer(present, present)
        )[1]
        return (labels[:, None] == labels).argmax(axis=1)

    def marks(self) -> list[Mark]:
        """Return the marks of each character, of each pair that has to do with each other, and of each larger group."""
        count, stands = len(self.heads), self._stands()
        groups = {
            tuple(np.flatnonzero(row == label).tolist()) for row in np.unique(self.groups, axis=0) for label in row
        }
        casts = [
            *((each,) for each in range(count)),
            *combinations(range(count), 2),
            *sorted(g for g in groups if len(g) > 2),
        ]
        return [
            mark for who in casts for mark in self._marks_of(who, stands) if len(who) != 2 or self._are_partners(mark)
        ]

    def _stands(self) -> Ints:
        """Number the places and directions in which each character stands."""
        stands = np.zeros(self.walks.shape, dtype=int)
        for who, fronts in enumerate(self.fronts.swapaxes(0, 1)):
            since = 0
            for moment in range(1, len(fronts)):
                settled = min(moment, since + self.moments(SHORTEST_SECONDS))
                since = moment if self.walks[moment - 1, who] or fronts[moment] @ fronts[settled] < TURN else since
                stands[moment, who] = since
        return stands

    def _marks_of(self, who: tuple[int, ...], stands: Ints) -> list[Mark]:
        is_together, walks = np.ptp(self.groups[:, who], axis=1) == 0, self.walks[:, who].any(axis=1)
        states = np.column_stack([is_together, walks, stands[:, who] * ~walks[:, None]])
        marks = []
        for moments in pieces(len(states), np.flatnonzero(np.diff(states, axis=0).any(axis=1)) + 1):
            is_walk = bool(walks[moments[0]])
            if is_together[moments[0]] and (len(moments) >= self.moments(SHORTEST_SECONDS) or len(who) == 1):
                parts = np.array_split(moments, 1 + is_walk * (len(moments) // self.moments(LONGEST_WALK)))
                marks += [Mark(who, int(part[0]), int(part[-1]), is_walk) for part in parts]
        return marks

    def _are_partners(self, mark: Mark) -> bool:
        """In a crowd, a pair counts only if one of them is among those that the other faces most."""
        middle, (one, other) = (mark.first + mark.last) // 2, mark.who
        offsets = self.places[middle] - self.places[middle, :, None]
        interest: Floats = np.einsum("abd,ad->ab", unit(offsets), self.fronts[middle]) - length(offsets) / self.height
        np.fill_diagonal(interest, -np.inf)
        favourites = np.argsort(-interest, axis=1, kind="stable")[:, :MOST_PARTNERS]
        return other in favourites[one] or one in favourites[other]
