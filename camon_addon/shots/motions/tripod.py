"""Static and Pan motion: the camera stands in one place for the whole shot."""

import numpy as np

from ...core.progress import Work
from ...geometry.arrays import Floats, Ints, length
from ...geometry.rotations import yaw_pitch_roll
from ..model import Route
from ..scene import ShotScene
from ..search.pins import unreachable
from .supports import ASIDE_STEPS, POLAR_STEPS, Support


def plan(scene: ShotScene) -> Work[Route]:
    if scene.shot.pins:
        return _at_pin(scene)
    return (yield from Tripod(scene).best_route())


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
    """Genes: the polar place and, for a static camera, how far it looks aside from the subjects, in frame units."""

    def __init__(self, scene: ShotScene) -> None:
        super().__init__(scene)
        self._holds_aim, self._watched = scene.shot.motion.kind.holds_aim, self.frames_at(1, 6)
        self._half_way = scene.shot.frame_count // 2
        self.steps = POLAR_STEPS + ASIDE_STEPS * self._holds_aim

    def seeds(self) -> Floats:
        frames = np.linspace(0, self.scene.shot.frame_count - 1, 3).astype(int)
        places = np.concatenate([self.overviews(), *map(self.viewpoints, frames)])
        return np.pad(self.polar(places, self.scene.guide.centre[self._half_way]), ((0, 0), (0, len(self.steps) - 3)))

    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        return np.broadcast_to(self.place(genes, self._half_way), (len(frames), len(genes), 3))

    def aims(self, genes: Floats, frames: Ints, eyes: Floats) -> Floats:
        aims = self.scene.aim(frames, eyes)
        if self._holds_aim:
            followed = np.unwrap(self.scene.aim(self._watched, eyes[:1])[..., :2], axis=0)
            aims[..., :2] = (followed.min(axis=0) + followed.max(axis=0)) / 2 + genes[
                :, 3:
            ] / self.scene.shot.lens.zoom[0]
        return aims

    def route(self, genes: Floats) -> Route:
        eyes = self.eyes(genes[None], np.arange(self.scene.shot.frame_count))
        aim = self.aims(genes[None], np.zeros(1, int), eyes[:1])[0, 0, :2] if self._holds_aim else None
        return Route(eyes[:, 0], fixed_aim=aim)
