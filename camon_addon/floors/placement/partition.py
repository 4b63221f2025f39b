"""Dividing the floor among the cameras by graph cuts, with short borders that do not reverse the controls."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ...core.progress import Progress, Work, drain
from ...geometry.arrays import Bools, Floats, Ints
from ..floor import graph_of
from ..spots import FINE
from .min_cut import nodes_that_go
from .offers import NOBODY, POOR, Claims, offer_of, unclaimed
from .placed_camera import CameraJudge, Coverage
from .viewpoint_search import Border

DOORWAY = 16.0  # steps
SPECK = 0.5  # squares of the player's height
ROUNDS = 2
MOST_FAULTS = 0.0145  # a share of the floor


class Prices(NamedTuple):
    """What a division pays besides its claims, where one step over a border costs 1."""

    camera: float = 45.0
    zone: float = 500.0
    speck: float = 0.0  # more, for a zone that is smaller than SPECK
    reversing_step: float = 2.5
    reversing_border: float = 250.0  # however short
    faulty_spot: float = 0.0
    faulty_patch: float = 0.0  # that is large enough for the audit to list


class Partition:
    """Which camera owns each spot. It is improved by alpha expansion (Boykov, Veksler and Zabih)."""

    def __init__(self, judge: CameraJudge, wanted: Bools) -> None:
        self._judge, self._floor, self._wanted, self.prices = judge, judge.floor, wanted, Prices()
        self._steps, leaps = (pairs[wanted[pairs].all(axis=1)] for pairs in (judge.floor.steps, judge.floor.leaps))
        self._links = np.concatenate([self._steps, leaps])
        self._step_cost = FINE * judge.floor.walker.height / judge.floor.spots.spacing
        self._claims = unclaimed(len(wanted))
        self._offers: list[Claims] = []
        self._opposed: set[tuple[int, int]] = set()  # cameras between which only an audit has found a reversal

    @property
    def owners(self) -> Ints:
        return self._claims["owner"]

    @property
    def pivots(self) -> Floats:
        return self._claims["pivot"]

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

    def reversing_borders(self, zones: Ints) -> list[Ints]:
        """Return for each pair of zones the steps and leaps between them that reverse the controls."""
        links = self._links[self._crossings()]
        links = links[self._reverses(*self._claims[links.T])]
        pairs = np.unique(np.sort(zones[links]), axis=0, return_inverse=True)[1].ravel()
        return [links[pairs == pair] for pair in np.unique(pairs)]

    def reversals_with(self, pivots: Floats) -> int:
        """Count the steps and leaps that would reverse the controls, if the views on the spots had these pivots."""
        starts, ends = self._links[self._crossings()].T
        return int(self._judge.reverses(ends, pivots[starts], pivots[ends]).sum())

    def faulty_patches(self) -> list[Ints]:
        """Return the patches of faulty floor that are large enough for the audit to list."""
        patches = self._floor.patches(spots := np.flatnonzero(self._claims["is_faulty"] & self._wanted))
        areas = np.bincount(patches) * self._floor.spot_area
        return [spots[patches == patch] for patch in np.flatnonzero(areas >= self._judge.goals.least_area - 1e-6)]

    def border_of(self, spots: Ints) -> Border:
        is_inner = np.isin(self._links, spots)
        rows = is_inner.sum(axis=1) == 1
        outer = self._claims[self._links[rows][~is_inner[rows]]]
        weights = np.full(len(outer), self._step_cost * self.prices.reversing_step / POOR)
        return Border(self._links[rows, 1], outer["pivot"], weights)

    def divide(self, covers: Sequence[Coverage]) -> Work[None]:
        """Add these cameras, and divide the floor anew among them and those that own any."""
        holders = self._holders() + [self._add(cover) for cover in covers]
        for done, owner in enumerate(holders * ROUNDS):
            yield Progress(done / (ROUNDS * len(holders)), "Drawing zones")
            self._expand(owner)

    def try_camera(self, cover: Coverage) -> bool:
        """Add a camera if that lowers the total cost, which counts cameras and zones. Return whether it did."""
        before, cost = self._claims.copy(), self._total_cost()
        self._expand(self._add(cover))
        return self._keep_if_cheaper(before, cost)

    def try_camera_within(self, cover: Coverage, spots: Ints, near: Ints) -> bool:
        """The same for a camera that first gets all that it sees of the spots. Then all vie for the floor `near`."""
        before, cost, owner, rivals = self._claims.copy(), self._total_cost(), self._add(cover), self._holders()
        offer, zones = self._offers[owner], self.zones()
        taken = offer[np.isin(offer["spot"], spots) & ~offer["is_faulty"]]
        self._claims[taken["spot"]] = taken
        for each in (*rivals, owner):
            self._expand(each, near)
        changed = np.isin(zones[near], zones[self.owners != before["owner"]])
        drain(self.dissolve_zones(near[changed]))
        return self._keep_if_cheaper(before, cost)

    def dissolve_zones(self, within: Ints | None = None) -> Work[None]:
        """Give away each zone that costs more than it is worth: a short shot is worse than a speck of poor floor."""
        zones = np.where(self.owners == NOBODY, NOBODY, self.zones())
        islands = sorted((np.flatnonzero(zones == zone) for zone in np.setdiff1d(zones, [NOBODY])), key=len)
        islands = [island for island in islands if within is None or np.isin(island, within).all()]
        for done, island in enumerate(islands):
            yield Progress(done / len(islands), "Drawing zones")
            before, faults, cost = self._claims.copy(), self._faults(), self._total_cost()
            neighbours = self.owners[self._floor.graph[island].indices]
            neighbours = np.setdiff1d(neighbours, [NOBODY, *self.owners[island]])
            self._claims[island] = unclaimed(len(zones))[island]
            for neighbour in neighbours.tolist():
                self._expand(neighbour, island)  # elsewhere it would win back the islands that it has lost
            if self._faults() > max(faults, MOST_FAULTS * self._wanted.sum()) or self._total_cost() > cost:
                self._claims = before

    def claim_the_rest(self) -> None:
        claimed, left = np.flatnonzero(self.owners != NOBODY), self._wanted & (self.owners == NOBODY)
        nearest = self._claims[claimed[KDTree(self._floor.middles[claimed]).query(self._floor.middles[left])[1]]]
        self.owners[left], self.pivots[left] = nearest["owner"], nearest["pivot"]

    def learn_faults(self, is_faulty: Bools) -> None:
        """Take an audit's word for where each camera fails, on the floor that it owns."""
        self._claims["is_faulty"] = is_faulty
        for offer in self._offers:
            own = offer["owner"] == self.owners[offer["spot"]]
            offer["is_faulty"][own] = is_faulty[offer["spot"][own]]

    def learn_reversal(self, owner: int, other: int) -> None:
        """Take an audit's word that two cameras reverse the controls. If that was not foreseen, they may not meet."""
        if not any({owner, other} == set(self.owners[links[0]]) for links in self.reversing_borders(self.zones())):
            self._opposed |= {(owner, other), (other, owner)}

    def _holders(self) -> list[int]:
        return np.setdiff1d(self.owners, [NOBODY]).tolist()

    def _add(self, cover: Coverage) -> int:
        self._offers.append(offer_of(self._judge, len(self._offers), cover, self._wanted))
        return len(self._offers) - 1

    def _keep_if_cheaper(self, before: Claims, cost: float) -> bool:
        if self._total_cost() < cost - 1:
            return True
        self._offers.pop()
        self._claims = before
        return False

    def _faults(self) -> int:
        return int(self._claims["is_faulty"][self._wanted].sum())

    def _total_cost(self) -> float:
        zones, prices, rows = self.zones(), self.prices, self._crossings()
        counted = prices.camera * len(np.unique(self.owners[self._wanted]))
        areas = np.unique(zones[self._wanted], return_counts=True)[1] * self._floor.spot_area
        counted += prices.zone * len(areas) + prices.speck * (areas < SPECK * self._floor.walker.height**2).sum()
        counted += prices.reversing_border * len(self.reversing_borders(zones))
        counted += prices.faulty_patch * len(self.faulty_patches())
        borders = self._link_costs(rows, *self._claims[self._links[rows].T])
        return self._costs(self._claims)[self._wanted].sum() + borders.sum() + self._step_cost**2 * counted

    def _costs(self, claims: Claims) -> Floats:
        return claims["cost"] + self.prices.faulty_spot * claims["is_faulty"]

    def _crossings(self) -> Ints:
        """Return the rows of the links that lead from one camera to another."""
        return np.flatnonzero(self.owners[self._links[:, 0]] != self.owners[self._links[:, 1]])

    def _reverses(self, starts: Claims, ends: Claims) -> Bools:
        reverses = self._judge.reverses(ends["spot"], starts["pivot"], ends["pivot"])
        for owner, other in self._opposed:
            reverses |= (starts["owner"] == owner) & (ends["owner"] == other)
        return reverses

    def _link_costs(self, rows: Ints, starts: Claims, ends: Claims) -> Floats:
        """Return the cost of some links, under those claims on their ends. A leap costs only if it reverses."""
        costs = (rows < len(self._steps)) + self.prices.reversing_step * self._reverses(starts, ends)
        return self._step_cost * (starts["owner"] != ends["owner"]) * costs

    def _expand(self, owner: int, within: Ints | None = None) -> None:
        """One alpha expansion: each spot keeps its owner or goes to this one, as is cheapest over all."""
        offer = self._offers[owner]
        if within is not None:
            offer = offer[np.isin(offer["spot"], within)]
        if not len(offer):
            return
        nodes, offered = np.full(len(self._wanted), -1), self._claims.copy()
        nodes[offer["spot"]], offered[offer["spot"]] = np.arange(len(offer)), offer
        rows = np.flatnonzero((nodes[self._links] >= 0).any(axis=1))
        first, second = self._links[rows].T
        starts, ends = ((self._claims[spots], offered[spots]) for spots in (first, second))
        neither, second_goes, first_goes, both = (self._link_costs(rows, *pair) for pair in product(starts, ends))
        extra_costs = self._costs(offer) - self._costs(self._claims[offer["spot"]])
        going = np.append(extra_costs, 0.0)  # the last entry takes what belongs to no node
        np.add.at(going, nodes[first], first_goes - neither)
        np.add.at(going, nodes[second], both - first_goes)
        inner = (nodes[first] >= 0) & (nodes[second] >= 0)
        parting = (second_goes + first_goes - neither - both)[inner].clip(min=0)
        taken = offer[nodes_that_go(going[:-1], nodes[first[inner]], nodes[second[inner]], parting)]
        self._claims[taken["spot"]] = taken
