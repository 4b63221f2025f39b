"""Static and Pan motion: the camera stands in one place for the whole shot."""

import numpy as np

from ...core.progress import Work
from ...geometry.arrays import Floats, Ints, length
from ...geometry.rotations import yaw_pitch_roll
from ..model import Route
from ..scene import ShotScene
from ..search.pins import unreachable
from .supports import Support


def plan(scene: ShotScene) -> Work[Route]:
    if scene.shot.pins:
        return _at_pin(scene)
    tripod = Tripod(scene)
    genes = (yield from tripod.optimise())[None]
    eyes, frames = tripod.eyes(genes, np.arange(scene.shot.frame_count)), tripod.sample_frames()
    aim = tripod.aims(genes, frames, eyes[frames])[0, 0, :2] if scene.shot.motion.kind.holds_aim else None
    return Route(eyes[:, 0], fixed_aim=aim)


def _at_pin(scene: ShotScene) -> Route:
    holds_aim = scene.shot.motion.kind.holds_aim
    first, *others = sorted(scene.shot.pins, key=lambda pin: not pin.strict)
    for pin in (pin for pin in others if pin.strict):
        turns = holds_aim and not np.allclose(pin.rotation, first.rotation, atol=1e-3)
        if turns or length(pin.eye - first.eye) > 1e-4 * scene.guide.scale:
            raise unreachable(scene, pin)
    aim = yaw_pitch_roll(first.rotation)[:2] if holds_aim else None
    return Route(np.tile(first.eye, (scene.shot.frame_count, 1)), fixed_aim=aim)


class Tripod(Support):
    """Genes: the place and, for a static camera, how far it looks aside from the subjects' mean, in frame units."""

    def bounds(self) -> Floats:
        aside = np.array([[-0.4] * 2, [0.4] * 2]) if self.scene.shot.motion.kind.holds_aim else np.empty((2, 0))
        return np.hstack([self.search_box(), aside])

    def seeds(self, rng: np.random.Generator) -> Floats:
        frames = np.linspace(0, self.scene.shot.frame_count - 1, 4).astype(int)
        places = np.concatenate([self.overviews(rng, 200), *(self.viewpoints(frame, 70) for frame in frames)])
        return np.hstack([places, rng.normal(0, 0.03, (len(places), self.bounds().shape[1] - 3))])

    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        return np.broadcast_to(genes[:, :3], (len(frames), len(genes), 3))

    def aims(self, genes: Floats, frames: Ints, eyes: Floats) -> Floats:
        aims, shot = self.scene.aim(frames, eyes), self.scene.shot
        if shot.motion.kind.holds_aim:
            aims[..., :2] = np.unwrap(aims[..., :2], axis=0).mean(axis=0) + genes[:, 3:] / shot.lens.zoom[0]
        return aims
