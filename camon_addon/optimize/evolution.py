"""The evolutionary search of Burelli and Yannakakis, for the place with the greatest fitness."""

from collections.abc import Callable

import numpy as np

from ..geometry.arrays import Floats, length

POPULATION = 120
PARENTS = 30
CHILDREN_A_COUPLE = 6
EVALUATIONS = 750  # what their machine did in the 200 ms that they allow


def evolve(
    fitness_of: Callable[[Floats], Floats], centre: Floats, size: float, near: Floats, rng: np.random.Generator
) -> tuple[Floats, float]:
    """Return the best place found round `centre`, and its fitness. Among equals, the one closest to `near` wins."""
    genes = rng.normal(size=(POPULATION, 3)) * size / np.sqrt(3)
    fitness = fitness_of(centre + genes)
    evaluations = POPULATION
    while True:
        ranking = np.lexsort((length(centre + genes - near), -fitness))
        genes, fitness = genes[ranking], fitness[ranking]
        if fitness[0] >= 1 or evaluations >= EVALUATIONS:
            return centre + genes[0], float(fitness[0])
        children = _breed(genes[:PARENTS], fitness[:PARENTS], rng)
        genes = np.concatenate([genes[:PARENTS], children])
        fitness = np.concatenate([fitness[:PARENTS], fitness_of(centre + children)])
        evaluations += len(children)


def _breed(parents: Floats, fitness: Floats, rng: np.random.Generator) -> Floats:
    weights = fitness.clip(min=0).reshape(-1, 2, 1) + 1e-9  # two parents that score nothing count equally
    children = np.repeat((parents.reshape(-1, 2, 3) * weights).sum(axis=1) / weights.sum(axis=1), CHILDREN_A_COUPLE, 0)
    mutated = rng.random(children.shape) < 0.5
    return children + mutated * rng.normal(size=children.shape) * 0.1 * length(children)[:, None]
