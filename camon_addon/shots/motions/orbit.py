"""Orbit motion: the camera circles the subjects at one distance and elevation, as if they stood on a turntable."""

import numpy as np

from ...core.progress import Work
from ...geometry.arrays import Floats, Ints, length
from ...geometry.curves import smoothed
from ...geometry.rotations import angles_of, direction_of, wrap
from ..model import Route
from ..scene import ShotScene
from .supports import ASIDE_STEPS, POLAR_STEPS, Support
from .timing import Timing

EASE_SHARE = 0.2  # of a sweep, at each end: the top speed then stays within a quarter of the mean
WHOLE_TURN_TOLERANCE = np.radians(0.5)
PIVOT_SECONDS = 0.5
ON_THE_SPOT = 0.15  # frame heights, within which a subject only sways or dances
FARTHEST = 0.7  # the logarithm of camera distances
RADII = np.array([1.0, 0.7, 0.5, 0.35, 0.24, 0.16, 0.1])  # to start from, in camera distances
SECTOR = np.radians(20)  # the most that it turns between the frames that are judged
STEEPEST = np.radians(40)  # unless asked for: overhead, an orbit would dodge obstacles by only spinning
CLOCKWISE = 0.4  # only breaks the tie between the two directions
# Each multiplies its error, not the square, so that nothing short of a wall or a limit bends the orbit at all.
OFF_THE_VIEW = 150.0  # radians
LEFT_BEHIND = 25.0  # the share of the subjects' travel that the pivot does not follow


def plan(scene: ShotScene) -> Work[Route]:
    return Orbit(scene).best_route()


class Orbit(Support):
    """Genes: the polar place at the start, the direction by its sign, and how far the pivot lags behind the subjects.

    A loop round a still pivot also holds its aim, with two more genes for how far it looks aside.
    """

    def __init__(self, scene: ShotScene) -> None:
        shot, guide = scene.shot, scene.guide
        self._sweep, stillness = shot.motion.orbit_angle, guide.stillness
        super().__init__(scene)
        loops = self._sweep > np.pi and abs(wrap(np.array(self._sweep))) < WHOLE_TURN_TOLERANCE
        timing = Timing(scene, ~stillness.held, EASE_SHARE, eases_ends=not loops)
        self._turned = self._sweep * timing.share
        if loops and timing.speeds[[0, -1] if len(timing.speeds) else []].any():
            self._turned *= timing.speeds.sum() / (timing.speeds.sum() + 1)  # one step is left for the way to the start
        self._pivot = _pivot(scene)
        self._middle = (self._pivot.min(axis=0) + self._pivot.max(axis=0)) / 2
        is_fixed = not np.ptp(self._pivot, axis=0).any()
        self._holds_aim = bool(loops and is_fixed and not (stillness.cues.any() or shot.pins))
        self._view = None if shot.pins else _asked_view(scene)
        self.steps = (*POLAR_STEPS, 0.0, 0.0 if is_fixed else 0.15, *ASIDE_STEPS * self._holds_aim)

    def frames_at(self, a_second: float, most: int) -> Ints:
        shot = self.scene.shot
        sectors = self._sweep / SECTOR + 1
        rate = sectors * shot.fps / shot.frame_count / self.scene.guide.pace
        return super().frames_at(max(a_second, rate), max(most, int(sectors)))

    def seeds(self) -> Floats:
        scene, seeds = self.scene, []
        for direction in (1, -1):
            for radius in RADII * self.ring_radius(scene.guide.scale) / scene.guide.scale:
                azimuth, elevation = self.preferred_angles(0, radius * scene.guide.scale)
                grid = np.meshgrid(azimuth + self.azimuths[:: 1 if radius > 0.6 else 3], [elevation, STEEPEST * 0.8])
                angles = [*np.reshape(grid, (2, -1)).T, *([] if self._view is None else [self._view])]
                lags = (0, 1) if radius < 0.45 and self.steps[4] else (0,)
                seeds += [(*each, np.log(radius), direction, lag) for each in angles for lag in lags]
            for pin in scene.shot.pins:
                azimuth, *rest = self.polar(pin.eye[None], self._pivot[pin.frame])[0]
                seeds.append((azimuth - direction * self._turned[pin.frame], *rest, direction, 0))
        return np.pad(np.array(seeds), ((0, 0), (0, len(self.steps) - 5)))

    def _azimuths(self, genes: Floats, frames: Ints) -> Floats:
        return genes[:, 0] + np.sign(genes[:, 3]) * self._turned[frames, None]

    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        directions = direction_of(self._azimuths(genes, frames), genes[:, 1].clip(-1.55, 1.55))
        pivots = self._pivot[frames, None] + genes[:, 4:5].clip(0, 1) * (self._middle - self._pivot[frames, None])
        return pivots + self.scene.guide.scale * np.exp(genes[:, 2:3].clip(max=FARTHEST)) * directions

    def aims(self, genes: Floats, frames: Ints, eyes: Floats) -> Floats:
        aims, lens = self.scene.aim(frames, eyes), self.scene.shot.lens
        if self._holds_aim:
            first = np.zeros(1, int)
            aims[..., :2] = lens.aim(first, self._middle - self.eyes(genes, first), self.scene.guide.screen[:1, None])
            aims[..., :2] += genes[:, 5:] / lens.zoom[0]
            aims[..., 0] += self._azimuths(genes, frames) - genes[:, 0]
        return aims

    def own_cost(self, genes: Floats) -> Floats:
        if self._view is None:
            off_view = (np.abs(genes[:, 1]) - STEEPEST).clip(min=0) * (not self.scene.shot.pins)
        else:
            off_view = np.abs(wrap(genes[:, :2] - self._view)).sum(axis=1)
        return OFF_THE_VIEW * off_view + LEFT_BEHIND * np.abs(genes[:, 4]) + CLOCKWISE * (genes[:, 3] < 0)

    def route(self, genes: Floats) -> Route:
        route, frames = super().route(genes), np.arange(self.scene.shot.frame_count)
        if not self._holds_aim:
            return route
        return route._replace(fixed_aim=self.aims(genes[None], frames, route.eyes[:, None])[:, 0, :2])


def _asked_view(scene: ShotScene) -> Floats | None:
    """Return the azimuth at the start and the usual elevation, if there is a view angle."""
    if not len(views := scene.guide.view[scene.guide.view.any(axis=1)]):
        return None
    azimuths, elevations = angles_of(views)
    return np.array([azimuths[0], np.median(elevations)])


def _pivot(scene: ShotScene) -> Floats:
    """Return the point that the camera circles on each frame. It follows the subjects' travel, but not their limbs."""
    shot, guide, stillness = scene.shot, scene.guide, scene.guide.stillness
    path = smoothed(guide.centre, PIVOT_SECONDS * shot.fps / guide.pace)
    middle, frame_height = guide.centre.mean(axis=0), np.median(guide.distance / shot.lens.zoom[:, 1])
    if length(guide.centre - middle).max() < min(ON_THE_SPOT * frame_height, guide.radii.max()):
        return np.tile(middle, (len(path), 1))
    timing = Timing(scene, ~stillness.is_calm)
    return timing.with_pauses(path, timing.stops_of(guide.centre))
