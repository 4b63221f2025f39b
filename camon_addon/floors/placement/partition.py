"""Dividing the floor among the cameras by graph cuts, with short borders that do not reverse the controls."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, maximum_flow
from scipy.spatial import KDTree

from ...core.progress import Progress, Work
from ...geometry.arrays import Bools, Floats, Ints
from ...geometry.rotations import wrap
from ..floor import graph_of
from ..spots import FINE
from .placed_camera import CameraJudge, Coverage
from .viewpoint_search import Border

NOBODY = -1
# Costs, where one step over a border costs 1. The first row is for a spot, by how well its camera sees it.
FLAWED, NEAR_A_FAULT, FAULTY, UNSEEN, TOO_STEEP, UNCLAIMED = 0.15, 1.0, 4.0, 4.0, 10.0, 100.0
REVERSAL, DOORWAY, ZONE, CAMERA = 2.5, 16.0, 500.0, 45.0
REVERSING_BORDER = 250.0  # however short
LOOKING_BACK = 0.1  # for a spot whose camera looks back at where the player comes from
ROUNDS = 2
MOST_FAULTS = 0.0145  # a share of the floor
PRECISION = 100  # the flow's capacities are integers


class Partition:
    """Which camera owns each spot. It is improved by alpha expansion (Boykov, Veksler and Zabih)."""

    def __init__(self, judge: CameraJudge, wanted: Bools) -> None:
        self._judge, self._floor, self._wanted = judge, judge.floor, wanted
        self._steps = judge.floor.steps[wanted[judge.floor.steps].all(axis=1)]
        self._step_cost = FINE * judge.floor.walker.height / judge.floor.spots.spacing
        self.owners = np.full(len(wanted), NOBODY)
        self._offers: list[tuple[Ints, Floats, Floats]] = []
        self._costs, self._yaws = np.full(len(wanted), UNCLAIMED), np.zeros(len(wanted))

    def divide(self, covers: Sequence[Coverage]) -> Work[None]:
        """Add these cameras, and divide the floor anew among them and those that own any."""
        holders = np.setdiff1d(self.owners, [NOBODY]).tolist()
        holders += range(len(self._offers), len(self._offers) + len(covers))
        self._offers += [self._offer(cover) for cover in covers]
        for done, owner in enumerate(holders * ROUNDS):
            yield Progress(done / (ROUNDS * len(holders)), "Drawing zones")
            self._expand(owner)

    def try_camera(self, cover: Coverage) -> bool:
        """Add a camera if that lowers the total cost, which counts cameras and zones. Return whether it did."""
        before, cost = self._state(), self._total_cost()
        self._offers.append(self._offer(cover))
        self._expand(len(self._offers) - 1)
        if self._total_cost() < cost - 1:
            return True
        self._offers.pop()
        self.owners, self._costs, self._yaws = before
        return False

    def zones(self) -> Ints:
        """Label each spot with its zone: a connected piece of one camera's floor."""
        within = self._steps[self.owners[self._steps[:, 0]] == self.owners[self._steps[:, 1]]]
        return connected_components(graph_of(within, len(self.owners)), directed=False)[1]

    def long_borders(self) -> list[Ints]:
        """Return a spot on each side of every border that is longer than a doorway, the longest first."""
        zones = self.zones()
        across = self._steps[zones[self._steps[:, 0]] != zones[self._steps[:, 1]]]
        _, first, counts = np.unique(np.sort(zones[across]), axis=0, return_index=True, return_counts=True)
        return [across[first[i]] for i in np.argsort(-counts, kind="stable") if counts[i] * self._step_cost > DOORWAY]

    def _state(self) -> tuple[Ints, Floats, Floats]:
        return self.owners.copy(), self._costs.copy(), self._yaws.copy()

    def _total_cost(self) -> float:
        first, second = self._steps.T
        borders = self._border_costs(self.owners[first], self._yaws[first], self.owners[second], self._yaws[second])
        labels = self.zones()
        cameras, zones = (len(np.unique(numbers[self._wanted])) for numbers in (self.owners, labels))
        reversals = len(np.unique(np.sort(labels[self._steps[borders > self._step_cost]]), axis=0))
        counted = CAMERA * cameras + ZONE * zones + REVERSING_BORDER * reversals
        return self._costs[self._wanted].sum() + borders.sum() + self._step_cost**2 * counted

    def dissolve_zones(self) -> Work[None]:
        """Give away each zone that costs more than it is worth: a short shot is worse than a speck of poor floor."""
        zones = np.where(self.owners == NOBODY, NOBODY, self.zones())
        islands = sorted((np.flatnonzero(zones == zone) for zone in np.setdiff1d(zones, [NOBODY])), key=len)
        for done, island in enumerate(islands):
            yield Progress(done / len(islands), "Drawing zones")
            before, faults, cost = self._state(), self._faults(), self._total_cost()
            neighbours = self.owners[self._floor.graph[island].indices]
            neighbours = np.setdiff1d(neighbours, [NOBODY, *self.owners[island]])
            self.owners[island], self._costs[island] = NOBODY, UNCLAIMED
            for neighbour in neighbours.tolist():
                self._expand(neighbour, island)  # elsewhere it would win back the islands that it has lost
            if self._faults() > max(faults, MOST_FAULTS * self._wanted.sum()) or self._total_cost() > cost:
                self.owners, self._costs, self._yaws = before

    def claim_the_rest(self) -> None:
        claimed, left = np.flatnonzero(self.owners != NOBODY), self._wanted & (self.owners == NOBODY)
        nearest = KDTree(self._floor.middles[claimed]).query(self._floor.middles[left])[1]
        self.owners[left] = self.owners[claimed[nearest]]

    def _faults(self) -> int:
        """Count the spots that miss the goals themselves, and not only the safety margins."""
        limit = FAULTY + UNSEEN * (1 - self._judge.goals.least_visibility) - 1e-6
        return int((self._costs[self._wanted] > limit).sum())

    def border_of(self, spots: Ints) -> Border:
        both_ways = np.concatenate([self._steps, self._steps[:, ::-1]])
        inner, outer = both_ways[np.isin(both_ways[:, 0], spots) & ~np.isin(both_ways[:, 1], spots)].T
        return Border(inner, self._yaws[outer], np.full(len(inner), self._step_cost * REVERSAL / FAULTY))

    def _offer(self, cover: Coverage) -> tuple[Ints, Floats, Floats]:
        """The spots that a camera would take, their costs, and its yaw at each."""
        good = np.zeros(len(self._wanted), dtype=bool)
        good[cover.spots[cover.is_good]] = True
        nearby = good
        for _ in range(6):
            nearby = self._floor.grown(nearby)
        fine = FLAWED * self._judge.flaw(cover.errors) + NEAR_A_FAULT * self._floor.grown(~good)[cover.spots]
        fine += LOOKING_BACK * self._judge.flow.opposition(cover.spots, cover.yaws)
        costs = np.where(cover.is_good, fine, FAULTY + UNSEEN * (1 - cover.visible) + TOO_STEEP * cover.is_steep)
        kept = (nearby & self._wanted)[cover.spots]
        return cover.spots[kept], costs[kept], cover.yaws[kept]

    def _border_costs(self, owners: Ints, yaws: Floats, other_owners: Ints, other_yaws: Floats) -> Floats:
        reverses = abs(wrap(yaws - other_yaws)) > self._judge.greatest_turn
        return self._step_cost * (owners != other_owners) * (1 + REVERSAL * reverses)

    def _expand(self, owner: int, within: Ints | None = None) -> None:
        """One alpha expansion: each spot keeps its owner or goes to this one, as is cheapest over all."""
        is_open = slice(None) if within is None else np.isin(self._offers[owner][0], within)
        spots, costs, yaws = (each[is_open] for each in self._offers[owner])
        count, nodes = len(spots), np.full(len(self._wanted), -1)
        nodes[spots] = np.arange(count)
        offered_owners, offered_yaws = self.owners.copy(), self._yaws.copy()
        offered_owners[spots], offered_yaws[spots] = owner, yaws
        first, second = self._steps[(nodes[self._steps] >= 0).any(axis=1)].T
        sides = (self.owners, self._yaws), (offered_owners, offered_yaws)
        neither, second_goes, first_goes, both = (
            self._border_costs(a[0][first], a[1][first], b[0][second], b[1][second]) for a in sides for b in sides
        )
        going = np.append(costs - self._costs[spots], 0.0)  # the last entry takes what belongs to no node
        np.add.at(going, nodes[first], first_goes - neither)
        np.add.at(going, nodes[second], both - first_goes)
        inner = (nodes[first] >= 0) & (nodes[second] >= 0)
        parting = (second_goes + first_goes - neither - both)[inner].clip(min=0)
        goes = ~_source_side(going[:count], nodes[first[inner]], nodes[second[inner]], parting)
        self.owners[spots[goes]], self._costs[spots[goes]], self._yaws[spots[goes]] = owner, costs[goes], yaws[goes]


def _source_side(going: Floats, first: Ints, second: Ints, parting: Floats) -> Bools:
    """Return the nodes on the source's side of the minimum cut.

    `going` is each node's cost for leaving, and `parting` that for a `second` node leaving without its `first`.
    """
    count = len(going)
    nodes, source, sink = np.arange(count), np.full(count, count), np.full(count, count + 1)
    tails = np.concatenate([source, nodes, first]).astype(np.int32)
    heads = np.concatenate([nodes, sink, second]).astype(np.int32)
    capacities = np.round(PRECISION * np.concatenate([going.clip(min=0), (-going).clip(min=0), parting]))
    graph = csr_array((capacities.astype(np.int32), (tails, heads)), shape=(count + 2, count + 2))
    residual = graph - maximum_flow(graph, count, count + 1).flow
    residual.eliminate_zeros()
    return np.isin(nodes, breadth_first_order(residual, count, return_predecessors=False))
