"""Playing a recorded walk through the director, frame by frame."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..model import Level
from ..vectors import Vec
from .director import Director
from .situation import Situation
from .view import View
from .zone_query import LOWEST_PRIORITY, Hit


class PreviewFrame(NamedTuple):
    """One frame of the preview: the view, the director's two lists as lines of text, and where the dollies are."""

    view: View
    submissions: list[str]
    blends: list[str]
    dollies: list[Vec]

    @classmethod
    def of(cls, director: Director, view: View) -> "PreviewFrame":
        def name(camera: str) -> str:
            return director.items.cameras[camera].name or camera

        def standing(hit: Hit) -> str:
            rank = "default" if hit.priority == LOWEST_PRIORITY else f"priority {hit.priority}"
            return rank if hit.weight is None else f"{rank}   field {hit.weight:.2f}"

        submissions = [f"{name(hit.camera)}   {standing(hit)}" for hit in director.submissions]
        blends = [
            f"{share:.0%}   {name(camera)}   {entry.elapsed:.1f} / {entry.blend.time:.1f} s"
            + ("   frozen" if entry.is_frozen else "")
            for entry, shares in zip(director.blends.entries, director.blends.shares(), strict=True)
            for camera, share in shares.items()
        ]
        return cls(view, submissions, blends, [dolly for rig in director.rigs.values() if (dolly := rig.dolly)])


class Playback:
    """The views along a walk, computed in order and cached, so that frames can be asked for in any order."""

    def __init__(self, level: Level, walk: Sequence[Situation], fps: float, aspect: float, respawn_jump: float) -> None:
        self.level, self.walk, self.aspect = level, walk, aspect
        self.seconds, self._respawn_jump = 1 / fps, respawn_jump
        self._director = Director(level, aspect)
        self._stills: list[PreviewFrame] = []

    def still(self, index: int) -> PreviewFrame:
        while len(self._stills) <= index:
            self._stills.append(PreviewFrame.of(self._director, self._step(self._director, len(self._stills))))
        return self._stills[index]

    def director_at(self, index: int) -> Director:
        """Return a new director that has played the walk up to that frame."""
        director = Director(self.level, self.aspect)
        for earlier in range(index + 1):
            self._step(director, earlier)
        return director

    def _step(self, director: Director, index: int) -> View:
        before, now = (self.walk[at].targets.get(self.level.player) for at in (max(index - 1, 0), index))
        if before and now and math.dist(before.position, now.position) > self._respawn_jump:
            director.reset()
        return director.step(self.walk[index], self.seconds)
