"""SMS-EMOA: a multi-objective evolutionary search that selects by hypervolume. All objectives lie in 0 to 1, 0 best."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.progress import Progress, Work
from ..geometry.arrays import Bools, Floats, Ints

POPULATION = 50
OFFSPRING = 25  # a batch: one at a time would spend all the time on hypervolumes
CROSSOVER_INDEX, MUTATION_INDEX = 20, 15
REFERENCE = 1.1  # beyond the worst value, so that a point that fails one goal outright still counts
TOURNAMENT = 2
EXACT_OBJECTIVES = 5  # exact contributions cost too much beyond this
ESTIMATE_SAMPLES = 4000


class Population(NamedTuple):
    """Candidate solutions, one a row."""

    genes: Floats  # each in 0 to 1
    objectives: Floats
    penalties: Floats  # how far from feasible; 0 if it is

    def take(self, members: Ints | Bools) -> "Population":
        return Population(*(column[members] for column in self))

    def front(self) -> "Population":
        feasible = self.take(self.penalties <= self.penalties.min())
        return feasible.take(~dominates(feasible.objectives, feasible.objectives).any(axis=0))


Problem = Callable[[Floats], tuple[Floats, Floats]]


def sms_emoa(problem: Problem, start: Floats, evaluations: int, rng: np.random.Generator) -> Work[Population]:
    """Evolve the genes `start` (n, genes), which count among the evaluations."""
    population, spent = _survivors(Population(start, *problem(start)), rng), len(start)
    while spent < evaluations:
        yield Progress(spent / evaluations, "Weighing the goals against each other")
        parents = _mates(population, min(OFFSPRING, evaluations - spent), rng)
        children = mutate(crossover(*parents, rng), rng)
        merged = map(np.concatenate, zip(population, (children, *problem(children)), strict=True))
        population, spent = _survivors(Population(*merged), rng), spent + len(children)
    return population


def _mates(population: Population, couples: int, rng: np.random.Generator) -> Floats:
    """Pick parents' genes (2, couples, n) by tournament: feasibility first, then the volume that each dominates."""
    merit = np.where(population.penalties > 0, -population.penalties, (REFERENCE - population.objectives).prod(axis=1))
    rivals = rng.integers(len(merit), size=(TOURNAMENT, 2, couples))
    return population.genes[np.take_along_axis(rivals, merit[rivals].argmax(axis=0)[None], axis=0)[0]]


def crossover(first: Floats, second: Floats, rng: np.random.Generator) -> Floats:
    """Simulated binary crossover: one child of each couple."""
    chance = rng.random(first.shape)
    spread = np.where(chance < 0.5, 2 * chance, 0.5 / (1 - chance)) ** (1 / (CROSSOVER_INDEX + 1))
    crossed = (first + second) / 2 + rng.choice([-0.5, 0.5], first.shape) * spread * (first - second)
    return np.where(rng.random(first.shape) < 0.5, crossed, first).clip(0, 1)


def mutate(genes: Floats, rng: np.random.Generator) -> Floats:
    """Polynomial mutation, of at least one gene in each, so that no evaluation is spent on a clone."""
    chance = rng.random(genes.shape)
    shift = np.sign(chance - 0.5) * (1 - (2 * np.minimum(chance, 1 - chance)) ** (1 / (MUTATION_INDEX + 1)))
    draws = rng.random(genes.shape)
    return (genes + shift * ((draws < 0.5 / genes.shape[1]) | (draws == draws.min(axis=1, keepdims=True)))).clip(0, 1)


def dominates(first: Floats, second: Floats) -> Bools:
    """Whether each of the first (rows) dominates each of the second (columns)."""
    return (first[:, None] <= second).all(axis=2) & (first[:, None] < second).any(axis=2)


def _survivors(population: Population, rng: np.random.Generator) -> Population:
    """Cut the population to size: drop the infeasible, then the last fronts, then the least contributors."""
    if (population.penalties == 0).sum() <= POPULATION:
        return population.take(np.argsort(population.penalties, kind="stable")[:POPULATION])
    waiting, kept = np.flatnonzero(population.penalties == 0), np.empty(0, dtype=int)
    while len(kept) < POPULATION:
        beaten = dominates(population.objectives[waiting], population.objectives[waiting]).any(axis=0)
        front, waiting = waiting[~beaten], waiting[beaten]
        while (excess := len(kept) + len(front) - POPULATION) > 0:
            front = np.delete(front, _least_useful(population.objectives[front], (excess + 1) // 2, rng))
        kept = np.concatenate([kept, front])
    return population.take(kept)


def _least_useful(points: Floats, most: int, rng: np.random.Generator) -> list[int]:
    """Return up to `most` of the least contributors. Twins each contribute little, so one of them is spared."""
    gaps = np.abs(points[:, None] - points).sum(axis=2) + np.diag(np.full(len(points), np.inf))
    removed, spared = [], set()
    for member in np.argsort(contributions(points, rng), kind="stable")[:most].tolist():
        if member not in spared:
            removed.append(member)
            spared.add(int(gaps[member].argmin()))
    return removed


def contributions(points: Floats, rng: np.random.Generator) -> Floats:
    """Return the hypervolume that each point alone dominates, up to the reference point."""
    if 2 <= points.shape[1] <= EXACT_OBJECTIVES:
        try:
            import moocore
        except ImportError:
            pass
        else:
            unique, first = np.unique(points, axis=0, return_index=True)
            exact = np.zeros(len(points))  # of identical points, the first gets the credit
            exact[first] = moocore.hv_contributions(unique, ref=np.full(points.shape[1], REFERENCE))
            return exact
    return estimated_contributions(points, rng)


def estimated_contributions(points: Floats, rng: np.random.Generator) -> Floats:
    """Estimate `contributions` by sampling, densely near the best values, where the contributions lie."""
    low, chance = points.min(axis=0), rng.random((ESTIMATE_SAMPLES, points.shape[1]))
    samples, weights = (
        low + (REFERENCE - low) * chance**2,
        (2 * chance * (REFERENCE - low)).prod(axis=1) / ESTIMATE_SAMPLES,
    )
    covered = np.ones((len(points), ESTIMATE_SAMPLES), dtype=bool)
    for values, thresholds in zip(points.T, samples.T, strict=True):
        covered &= values[:, None] <= thresholds
    return covered @ (weights * (covered.sum(axis=0) == 1))
