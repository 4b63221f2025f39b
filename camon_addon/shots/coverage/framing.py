"""The cameras that a kind of set-up could have on a mark: their places, and the aim and the lens that compose each."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ...geometry.arrays import Floats, Ints, length, unit
from ...geometry.rotations import across, angles_of, direction_of
from .blocking import Blocking, Mark
from .kinds import SetUpKind

SPREAD_FILLS = 0.6  # of the frame's width, from head to head
USUAL_HEAD = 0.07  # half its height, in body heights: a larger one is filmed from farther away
HIGHEST_CROWN = 0.94
AT_THE_SHINS = (0.8, 1.14)  # of the bodies: a frame that ends between these is widened, to clear the feet
LEAST_HEAD_WIDTH = 0.62  # of a kind's largest head: a narrow one is framed closer


@dataclass(frozen=True)
class Framings:
    """Several cameras (n) of one kind on one mark."""

    blocking: Blocking
    kind: SetUpKind
    mark: Mark
    featured: tuple[int, ...]
    offsets: Floats  # from the point that they look at
    sides: Ints  # of the line, 0 or 1
    zooms: Floats  # factors on the scene's lens
    eye_lines: Floats

    @classmethod
    def of(cls, blocking: Blocking, kind: SetUpKind, mark: Mark, first: int) -> "Framings":
        """`first` is the one whom a single shows. The reverse on their partner has its cameras in the same order."""
        featured = (first,) if kind.is_single else mark.who
        frames = blocking.frames[mark.first : mark.last + 1]
        heads = blocking.steady_heads[frames]
        places, partners = np.median(heads, axis=0), [each for each in mark.who if each != first]
        line = (
            places[partners[0]] - places[first] if len(partners) == 1 else blocking.steady_fronts[frames, first].mean(0)
        )
        angles, distances, rises = np.array(list(product(kind.angles, kind.distances, kind.rises))).T
        bulk = np.sqrt(max(1, blocking.heads[first].half_height / USUAL_HEAD / blocking.height)) ** kind.is_single
        distances = distances * bulk * blocking.height + kind.is_over_shoulder * length(line)
        turns = np.radians(angles) * (1 if first == mark.who[0] else -1)
        offsets = distances[:, None] * direction_of(angles_of(line)[0] + turns, np.radians(rises))
        found = cls(blocking, kind, mark, featured, offsets, (angles > 0).astype(int), *np.ones((2, len(angles))))
        return found._with_lenses(frames[:: 1 + len(frames) // 8])

    def _with_lenses(self, frames: Ints) -> "Framings":
        blocking, kind, zoom = self.blocking, self.kind, self.blocking.scene.shot.lens.zoom[0]
        heads = [blocking.heads[each] for each in self.featured]
        half_height, half_width = max(each.half_height for each in heads), max(each.half_width for each in heads)
        for_head = 2 * min(half_height, max(half_width / LEAST_HEAD_WIDTH, 0.75 * half_height)) / kind.largest_head
        eyes, focus = self.eyes(frames), self._focus(frames)
        sideways = across(focus[:, None] - eyes)[0] @ (
            blocking.steady_heads[frames][:, self.featured] - focus[:, None]
        ).swapaxes(1, 2)
        for_spread = (2 * np.abs(sideways).max(axis=(0, 2)) + 2 * half_width) / SPREAD_FILLS * zoom[0] / zoom[1]
        heights = np.maximum(max(kind.frame_height * blocking.heights[list(self.featured)].max(), for_head), for_spread)
        crown = (blocking.steady_heads[frames][:, self.featured, 2] - focus[:, 2:]).max() + half_height
        # In a frame that their spread has made larger, whole figures stay in the middle.
        middle = 0.55 + 0.4 * blocking.heights[list(self.featured)].max() / heights
        eye_lines = np.minimum(np.minimum(kind.eye_line, middle), HIGHEST_CROWN - crown / heights)
        shown = (eye_lines * heights + half_height) / blocking.heights[list(self.featured)].max()
        heights = heights * np.where(shown > AT_THE_SHINS[0], np.maximum(1, AT_THE_SHINS[1] / shown), 1)
        distances = np.percentile(length(focus[:, None] - eyes), 30, axis=0)
        return replace(self, zooms=distances / heights / zoom[1], eye_lines=eye_lines)

    def only(self, rows: Ints) -> "Framings":
        return replace(self, **{name: getattr(self, name)[rows] for name in ("offsets", "sides", "zooms", "eye_lines")})

    def _on_mark(self, values: Floats, frames: Ints, is_followed: bool) -> Floats:
        """Return the featured characters' mean of values by frame: at those frames, or else as it is on the mark."""
        if is_followed:
            return values[frames][:, self.featured].mean(axis=1)
        own = values[self.blocking.frames[self.mark.first : self.mark.last + 1]][:, self.featured].mean(axis=1)
        return np.tile(np.median(own, axis=0), (len(frames), 1))

    def _focus(self, frames: Ints) -> Floats:
        return self._on_mark(self.blocking.steady_heads, frames, self.kind.motion != "STATIC")

    def eyes(self, frames: Ints) -> Floats:
        return self._on_mark(self.blocking.steady_heads, frames, self.kind.motion == "FREE")[:, None] + self.offsets

    def aims(self, frames: Ints, eyes: Floats) -> Floats:
        """Return yaw, pitch and the logarithm of the zoom (t, n, 3)."""
        lens, towards = self.blocking.scene.shot.lens, self._focus(frames)[:, None] - eyes
        fronts = self._on_mark(self.blocking.steady_fronts, frames, self.kind.motion != "STATIC")
        gaze = np.einsum("tnd,td->tn", across(unit(towards))[0], fronts)
        if self.kind.is_over_shoulder:
            gaze = np.broadcast_to(
                np.where(self.sides == (self.featured[0] == self.mark.who[0]), -1.0, 1.0), gaze.shape
            )
        room = self.kind.looking_room * np.tanh(3 * gaze)
        screen = np.stack([0.5 - room, np.broadcast_to(self.eye_lines, gaze.shape)], axis=-1)
        centre, zooms = lens.centre[frames, None], self.zooms[:, None]
        angles = lens.aim(frames, towards, centre + (screen - centre) / zooms)
        return np.concatenate([angles, np.broadcast_to(np.log(zooms), (*gaze.shape, 1))], axis=-1)
