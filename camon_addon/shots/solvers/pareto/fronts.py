"""Treat a shot as a multi-objective problem at a few key times, and find the Pareto front of each."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import qmc

from ....core.errors import CamOnError
from ....core.progress import Work, portion
from ....geometry.arrays import TINY, Floats, Ints, length
from ....geometry.rotations import angles_of, direction_of, level_rotation
from ....optimize.sms_emoa import Population, sms_emoa
from ...editing.continuity import cut_errors
from ...scene import CameraBatch, ShotScene
from ...search import costs

GENES = 5  # azimuth, elevation and distance round the subjects, and where in the frame their centre goes
ELEVATIONS = np.radians([-40, 80])
LOG_DISTANCES = np.log([0.2, 1.9])
WORST_MISS = 0.9  # a camera that misses an essential goal by more is infeasible
EVALUATIONS = 2000  # for each key time on average; the first gets a double share, having no front to start from
EXPLORED = 0.2  # of those go to the first, even sample
MOST_KEY_TIMES = 12


@dataclass(frozen=True)
class Cameras:
    """Eyes (n, 3), and yaw and pitch (n, 2)."""

    eyes: Floats
    aims: Floats

    def take(self, members: Ints | slice | list[int]) -> "Cameras":
        return Cameras(self.eyes[members], self.aims[members])

    @classmethod
    def joined(cls, parts: list["Cameras"]) -> "Cameras":
        return cls(np.concatenate([part.eyes for part in parts]), np.concatenate([part.aims for part in parts]))


class KeyTime:
    """The problem on one frame, with one objective for each goal that is on at some time, but for the picture goals."""

    def __init__(self, scene: ShotScene, frame: int) -> None:
        self.scene, self.frame, self._frames = scene, frame, np.array([frame])
        self._goals = [goal for goal in scene.goals if goal.weight.any() and not goal.kind.of_picture]
        self.names = [(goal.owner, goal.kind.name) for goal in self._goals]
        self.is_essential = [goal.is_essential for goal in self._goals]
        if not self.names:
            raise CamOnError("Every goal is off, so there is nothing to weigh. Switch on a goal.")

    def cameras(self, genes: Floats) -> Cameras:
        guide = self.scene.guide
        # Azimuth runs on for half a turn at each end, so that no direction lies at a seam.
        outwards = direction_of(3 * np.pi * (genes[:, 0] - 0.5), np.interp(genes[:, 1], [0, 1], ELEVATIONS))
        away = guide.distance[self.frame] * np.exp(np.interp(genes[:, 2:3], [0, 1], LOG_DISTANCES))
        aims = self.scene.shot.lens.aim(self._frames, -outwards[None], genes[None, :, 3:])[0]
        return Cameras(guide.centre[self.frame] + away * outwards, aims)

    def genes(self, eyes: Floats) -> Floats:
        """Return the genes of cameras at `eyes` that put the subjects' centre where the goals want it."""
        guide = self.scene.guide
        offsets = eyes - guide.centre[self.frame]
        azimuth, elevation = angles_of(offsets)
        distance = np.interp(np.log(length(offsets) / guide.distance[self.frame] + TINY), LOG_DISTANCES, [0, 1])
        screen = np.tile(guide.screen[self.frame], (len(eyes), 1))
        return np.column_stack(
            [azimuth / (3 * np.pi) + 0.5, np.interp(elevation, ELEVATIONS, [0, 1]), distance, screen]
        )

    def cold_start(self, evaluations: int, rng: np.random.Generator) -> Floats:
        """Return an even sample of likely cameras, since small steps rarely get from one free area to another."""
        guide = self.scene.guide
        elevation = angles_of(guide.view[self.frame])[1] if guide.view[self.frame].any() else np.radians(10)
        low, high = np.interp(elevation + np.radians([-12, 30]), ELEVATIONS, [0, 1])
        screen = guide.screen[self.frame]
        corners = np.array([[1 / 6, low, 0.2, *(screen - 0.12)], [5 / 6, high, 0.95, *(screen + 0.12)]]).clip(0, 1)
        return qmc.scale(qmc.Halton(GENES, rng=rng).random(int(EXPLORED * evaluations)), corners[0], corners[1] + TINY)

    def evaluate(self, genes: Floats) -> tuple[Floats, Floats]:
        return self.judge(self.cameras(genes))

    def judge(self, cameras: Cameras) -> tuple[Floats, Floats]:
        """Return objectives (n, goals), and penalties that grow with the distance to a feasible camera."""
        batch = CameraBatch(self.scene, self._frames, cameras.eyes[None], level_rotation(cameras.aims)[None])
        objectives, penalties = [], self._trespass(batch.eyes, batch.rotations)
        for goal in self._goals:
            counts = goal.kind.on_shot or goal.weight[self.frame] > 0
            objectives.append(counts * (1 - goal.scores(batch)[0]))
            if goal.is_essential:
                penalties += (objectives[-1] - WORST_MISS).clip(min=0)
        return np.column_stack(objectives), penalties

    def _trespass(self, eyes: Floats, rotations: Floats) -> Floats:
        scene, frames = self.scene, self._frames
        depth = scene.confines.violation(frames, eyes).clip(min=0)
        depth = depth + sum(costs.intrusion(scene, index, frames, eyes) for index in range(len(scene.shot.subjects)))
        penalty = depth / scene.guide.scale + 1 - costs.room(scene, frames, eyes) + costs.is_buried(scene, frames, eyes)
        if scene.shot.cut and self.frame == 0:
            penalty += sum(cut_errors(scene, frames, eyes, rotations, margin=1.05))
        return penalty[0]


@dataclass(frozen=True)
class Front:
    """The best compromises at one key time: no other camera beats one of them on every goal."""

    time: KeyTime
    members: Population

    @property
    def cameras(self) -> Cameras:
        return self.time.cameras(self.members.genes)


def key_frames(scene: ShotScene) -> Ints:
    """Return the key times, about one a second."""
    shot = scene.shot
    count = int(np.clip(round(shot.frame_count / shot.fps * scene.guide.pace), 2, MOST_KEY_TIMES))
    return np.unique(np.linspace(0, shot.frame_count - 1, count).round().astype(int))


def find_fronts(scene: ShotScene, evaluations: int = EVALUATIONS) -> Work[list[Front]]:
    rng, frames = np.random.default_rng(scene.shot.seed), key_frames(scene)
    fronts: list[Front] = []
    for index, frame in enumerate(frames.tolist()):
        time, budget = KeyTime(scene, frame), evaluations * len(frames) // (len(frames) + 1) * (1 if fronts else 2)
        start = np.concatenate([time.cold_start(budget, rng), *(front.members.genes for front in fronts[-1:])])
        search = sms_emoa(time.evaluate, start, budget, rng)
        population = yield from portion(search, index / len(frames), (index + 1) / len(frames))
        fronts.append(Front(time, population.front()))
    return fronts
