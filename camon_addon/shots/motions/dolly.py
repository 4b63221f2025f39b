"""Dolly motion: the camera moves along a straight track."""

import numpy as np

from ...core.progress import Work
from ...geometry.arrays import Floats, Ints, length, unit
from ..model import Route
from ..scene import ShotScene
from .supports import Support

LEAST_TRAVEL = 0.2  # camera distances: a dolly shot should be seen to move


def plan(scene: ShotScene) -> Work[Route]:
    return DollyTrack(scene).best_route()


class DollyTrack(Support):
    """Genes: the track's two ends, and the inner control values of a Bézier curve that times the move along it."""

    def bounds(self) -> Floats:
        return np.hstack([self.search_box(), self.search_box(), [[0, 0], [1, 1]]])

    def seeds(self, rng: np.random.Generator) -> Floats:
        centre, count = self.scene.guide.centre, 200
        near = [rng.choice(self.viewpoints(frame, 150), count) for frame in (0, len(centre) - 1)]
        far, travel = self.overviews(rng, count), centre[-1] - centre[0]
        starts = np.concatenate([near[0], near[0], far - travel / 2])
        ends = np.concatenate([near[0] + travel, near[1], far + travel / 2])
        ends += rng.normal(0, 0.05 * self.scene.guide.scale, ends.shape)
        return np.hstack([starts, ends, rng.normal([1 / 3, 2 / 3], 0.1, (len(ends), 2))])

    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        time = (frames / max(1, self.scene.shot.frame_count - 1))[:, None]
        progress = 3 * time * (1 - time) * ((1 - time) * genes[:, 6] + time * genes[:, 7]) + time**3
        track = genes[:, 3:6] - genes[:, :3]
        track = unit(track) * np.maximum(length(track), LEAST_TRAVEL * self.scene.guide.scale)[:, None]
        return genes[:, :3] + progress[..., None] * track
