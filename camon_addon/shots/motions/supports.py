"""The search that the tripod, the dolly and the orbit share: differential evolution over the whole shot."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from scipy.optimize import OptimizeResult, differential_evolution

from ...core.progress import Progress, Work
from ...geometry.arrays import Floats, Ints
from ...geometry.rotations import direction_of
from ..model import Route
from ..reach import overview_distance
from ..scene import ShotScene
from ..search.path_cost import path_cost, place_costs
from ..search.pins import onto_pins
from ..search.viewpoints import ViewpointSearch

POPULATION = 40
ROUNDS, GENERATIONS_A_ROUND = 8, 8

# scipy has no annotations, and from its default the type checker would take `init` for a string.
_evolve: Callable[..., OptimizeResult] = differential_evolution


class Support(ABC):
    """Equipment that carries a camera. A few numbers, its genes, describe the whole move."""

    def __init__(self, scene: ShotScene) -> None:
        self.scene = scene

    @abstractmethod
    def bounds(self) -> Floats:
        """Return the least and the greatest genes (2, genes)."""

    @abstractmethod
    def seeds(self, rng: np.random.Generator) -> Floats:
        """Return likely genes (n, genes) to start from."""

    @abstractmethod
    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        """Return the camera's places (t, n, 3) for genes (n, genes)."""

    def aims(self, genes: Floats, frames: Ints, eyes: Floats) -> Floats:
        return self.scene.aim(frames, eyes)

    def best_route(self) -> Work[Route]:
        genes = yield from self.optimise()
        return Route(onto_pins(self.scene, self.eyes(genes[None], np.arange(self.scene.shot.frame_count))[:, 0]))

    def optimise(self) -> Work[Floats]:
        """Return the best genes."""
        rng, frames, bounds = np.random.default_rng(self.scene.shot.seed), self.sample_frames(), self.bounds()
        seeds, seed_costs = self.seeds(rng).clip(*bounds), []
        for part in np.array_split(seeds, 1 + len(seeds) // 100):
            yield Progress(0, "Placing the camera")
            seed_costs.append(self._cost(part, frames))
        population = seeds[np.argsort(np.concatenate(seed_costs), kind="stable")[:POPULATION]]
        for done in range(ROUNDS):
            yield Progress((done + 1) / (ROUNDS + 1), "Placing the camera")
            if done == ROUNDS // 2:  # trouble between the sampled frames would otherwise go unseen
                frames = np.union1d(frames, self._worst_frames(population[:1]))
            population = _evolve(
                lambda genes, frames=frames: self._cost(genes.T, frames),
                list(bounds.T),
                strategy="currenttobest1bin",
                init=population,
                maxiter=GENERATIONS_A_ROUND,
                recombination=0.9,
                tol=0,
                polish=False,
                vectorized=True,
                updating="deferred",
                rng=rng,
            ).population
        return population[self._cost(population, self.sample_frames(a_second=15, most=300)).argmin()]

    def _cost(self, genes: Floats, frames: Ints) -> Floats:
        eyes = self.eyes(genes, frames)
        return path_cost(self.scene, frames, eyes, self.aims(genes, frames, eyes))

    def _worst_frames(self, genes: Floats) -> Ints:
        """Return the costliest frame in each sixth of the shot."""
        frames = self.sample_frames(a_second=15, most=900)
        eyes = self.eyes(genes, frames)
        costs = place_costs(self.scene, frames, eyes, self.aims(genes, frames, eyes))[0][:, 0]
        parts = (part for part in np.array_split(frames, 6) if len(part))
        return np.array([part[costs[np.searchsorted(frames, part)].argmax()] for part in parts])

    def sample_frames(self, a_second: float = 4, most: int = 48) -> Ints:
        shot = self.scene.shot
        count = int(np.clip(shot.frame_count / shot.fps * a_second * self.scene.guide.pace, 6, most))
        return np.union1d(np.linspace(0, shot.frame_count - 1, count).round().astype(int), shot.pinned_frames)

    def search_box(self) -> Floats:
        """Return the corners (2, 3) of the space in which the camera may stand."""
        shot, guide = self.scene.shot, self.scene.guide
        reach = max(2 * guide.distance.max(), overview_distance(shot, guide))
        corners = np.array([guide.centre.min(axis=0) - reach, guide.centre.max(axis=0) + reach])
        allowed = self.scene.confines.project(np.zeros(1, int), guide.centre[None, :1])[0]
        places = np.concatenate([corners, allowed - reach, allowed + reach, *(pin.eye[None] for pin in shot.pins)])
        return np.array([places.min(axis=0), places.max(axis=0)])

    def viewpoints(self, frame: int, count: int) -> Floats:
        """Return the best places for one frame."""
        return ViewpointSearch(self.scene).survey(frame).best(count)

    def overviews(self, rng: np.random.Generator, count: int) -> Floats:
        """Return random places from which much of the subjects' path is seen."""
        scene, centre = self.scene, self.scene.guide.centre
        distances = overview_distance(scene.shot, scene.guide) * rng.uniform(0.25, 1, (count, 1))
        directions = direction_of(rng.uniform(-np.pi, np.pi, count), rng.uniform(0, 0.8, count) ** 2)
        places = (centre.min(axis=0) + centre.max(axis=0)) / 2 + distances * directions
        return scene.confines.project(np.zeros(1, int), places[None])[0]
