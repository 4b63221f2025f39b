"""The Reactive solver: on each frame an ideal camera is optimised, and a real camera follows it."""

import numpy as np

from ....core.progress import Progress, Work
from ....geometry.arrays import Floats, length, limit_length, unit
from ....geometry.rotations import wrap
from ...model import Trajectory
from ...scene import ShotScene
from ...search.viewpoints import ViewpointSearch
from .close_quarters import ride
from .ideal_camera import IdealCamera, slide
from .roadmap import find_path

LAG_SECONDS = 0.05  # of the real camera's velocity, at medium smoothness
JUMP_PAUSE = 0.5  # seconds
WHIP_PAN = np.radians(200)  # a second: the most that an automatic Top Turn allows, to keep the subject in frame
SAFE_LAG = 0.15  # of the frame: how far the aim may trail before an automatic Top Turn gives way


def solve_reactive(scene: ShotScene) -> Work[Trajectory]:
    shot, parts = scene.shot, scene.shot.reactive
    rng = np.random.default_rng(shot.seed)
    ideal = IdealCamera(scene, _opening(scene, 0), rng)
    real = _RealCamera(scene, ideal, rng)
    eyes, angles, cuts = [], [], []
    for frame in range(shot.frame_count):
        if frame % 10 == 0:
            yield Progress(frame / shot.frame_count, "Following the subject")
        if frame in scene.guide.teleports:
            ideal.eye = _opening(scene, frame)
        relocated = ideal.step(frame)
        jump = frame == 0 or frame in scene.guide.teleports or (relocated and not parts.roadmap)
        jump = jump or not real.follow(frame)
        if not jump and (not cuts or frame - cuts[-1] >= JUMP_PAUSE * shot.fps):
            jump = real.has_lost_sight(frame)
        if jump:
            real.jump(frame)
            cuts += [frame] if frame else []
        eyes.append(real.eye)
        angles.append(real.angles)
    return Trajectory(np.array(eyes), np.array(angles), tuple(cuts))


def _opening(scene: ShotScene, frame: int) -> Floats:
    """Return the best viewpoint. Starting at the camera's own place would make a second solve differ."""
    found = ViewpointSearch(scene).survey(frame)
    return found.eyes[found.costs.argmin()]


class _RealCamera:
    """The camera that is keyframed. It chases the ideal one within the speed limits."""

    def __init__(self, scene: ShotScene, ideal: IdealCamera, rng: np.random.Generator) -> None:
        self._scene, self._ideal, self._rng = scene, ideal, rng
        lag = LAG_SECONDS * 4 ** (2 * scene.shot.motion.smoothness - 1) / scene.guide.pace
        # Together these two damp the chase critically.
        self._response = 1 - np.exp(-1 / (lag * scene.shot.fps))
        self._pull = min(1.0, 0.5 * self._response)
        self.jump(0)

    def jump(self, frame: int) -> None:
        self.eye, self.angles = self._ideal.eye, self._ideal.aim(frame, self._ideal.eye[None])[0]
        self._move, self._turn, self._path = np.zeros(3), np.zeros(2), np.empty((0, 3))

    def has_lost_sight(self, frame: int) -> bool:
        """Whether the subjects are hidden or out of frame here, while the ideal camera sees them."""
        ideal, shot = self._ideal, self._scene.shot
        least = shot.reactive.jump_below
        aims = None if shot.motion.top_turn_rate else self.angles[None]  # a cut must not get round the user's limit
        if not ideal.fitness(frame, self.eye[None], aims)[0] < least <= ideal.sight:
            return False
        return aims is None or ideal.fitness(frame, ideal.eye[None], ideal.aim(frame, ideal.eye[None]))[0] >= least

    def follow(self, frame: int) -> bool:
        """Move along the shortest path to the ideal camera. False if there is none."""
        scene, goal = self._scene, self._ideal.eye
        start, self.eye = self.eye, self.eye + ride(scene, frame, self.eye)
        if not scene.shot.motion.avoid_obstacles:
            path = goal[None]
        elif scene.shot.reactive.roadmap:
            path = find_path(scene, frame, self.eye, goal, self._path, self._rng)
        else:
            path = None if scene.world.collides(np.array([frame]), self.eye[None], goal[None])[0] else goal[None]
        if path is None:
            return False
        self._path = path
        remaining = length(np.diff(path, axis=0, prepend=self.eye[None])).sum()
        stride = min(remaining * self._pull, scene.guide.top_speed / scene.shot.fps)
        move = self._move + self._response * (stride * unit(path[0] - self.eye) - self._move)
        eye, made = slide(scene, frame, start, self.eye, move)
        self._move, self.eye = eye - self.eye, eye

        error = wrap(self._ideal.aim(frame, eye[None])[0] - self.angles)
        turn = limit_length(error * self._pull, self._top_turn(frame, error))
        self._turn = self._turn + self._response * (turn - self._turn)
        self.angles = self.angles + self._turn
        return made

    def _top_turn(self, frame: int, error: Floats) -> float:
        """Return the greatest turn in radians a frame. An automatic limit rises when the aim trails too far."""
        shot, usual = self._scene.shot, self._scene.guide.top_turn_rate / self._scene.shot.fps
        if shot.motion.top_turn_rate:
            return usual
        overdue = (np.abs(error) - SAFE_LAG / shot.lens.zoom[frame]).clip(min=0)
        return min(usual + self._pull * float(length(overdue)), max(usual, WHIP_PAN / shot.fps))
