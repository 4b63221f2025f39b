"""Playing a recorded walk through the director, frame by frame."""

import math
from collections import defaultdict
from collections.abc import Mapping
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

    def __init__(
        self, level: Level, walk: Mapping[float, Situation], fps: float, aspect: float, respawn_jump: float
    ) -> None:
        """`walk` is in order, by the frames since the first. It has every frame, and any subframes."""
        self.level, self.aspect = level, aspect
        self.walk = [situation for time, situation in walk.items() if not time % 1]
        self._subframes = defaultdict[int, list[tuple[float, Situation]]](list)  # by the frame that they lead up to
        for time, situation in walk.items():
            if time % 1:
                self._subframes[math.ceil(time)].append((time % 1, situation))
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
        done, has_cut = 0.0, False
        for share, situation in self._subframes.get(index, ()):
            has_cut |= director.step(situation, (share - done) * self.seconds).is_cut
            done = share
        view = director.step(self.walk[index], (1 - done) * self.seconds)
        return view._replace(is_cut=view.is_cut or has_cut)
