"""Repairing what an audit would list: borders that reverse the controls, and patches of faulty floor."""

from itertools import count
from typing import NamedTuple

import numpy as np

from ...core.progress import Progress, Work, portion
from ...geometry.arrays import Ints
from ...levels.check.blend_paths import turns_of
from ..audit.verdicts import Audit
from ..model import Verdict
from .partition import Partition, Prices
from .placed_camera import CameraJudge, CameraSetup
from .proposal import camera_id
from .viewpoint_search import CANDIDATES, eyes_seeing, sample_of, search_viewpoints

# A reversal is worth two more zones, and a patch one. A speck or a faulty spot is no cure, though it pass the audit.
PRICES = Prices(speck=1000.0, reversing_step=8.0, reversing_border=1400.0, faulty_spot=30.0, faulty_patch=700.0)
REACHES = (1.0, 2.0, 1.5, 3.0, 4.5)  # player heights round a trouble, which take turns
MOST_TRIES = 80  # of new cameras, since some troubles have no cure
URGENCY = 1.5  # the weight of a trouble's own spots, beside that of all the floor round it
BORDER_WEIGHT = 6.0


class Trouble(NamedTuple):
    """Spots that need another camera, and the zones from which that may take floor."""

    spots: Ints
    zones: Ints


class Repairs:
    """Tries new cameras round each trouble in turn. Those that the partition keeps are added to `setups`."""

    def __init__(
        self, judge: CameraJudge, partition: Partition, setups: list[CameraSetup], rng: np.random.Generator
    ) -> None:
        self._judge, self._partition, self._setups, self._rng = judge, partition, setups, rng
        self._tries = 0

    def after(self, audit: Audit) -> Work[bool]:
        """Repair the partition that was audited. Return whether that has changed it."""
        partition, before = self._partition, self._partition.owners.copy()
        partition.prices = PRICES
        self._learn_from(audit)
        for turn in count():
            if self._tries >= MOST_TRIES or not self._troubles(turn):
                break
            if not turn:  # a zone that causes trouble may not be needed at all
                yield from portion(partition.dissolve_zones(), 0, 0)
            tried = np.zeros(len(before), dtype=bool)
            while left := [trouble for trouble in self._troubles(turn) if not tried[trouble.spots].any()]:
                yield Progress(min(self._tries / MOST_TRIES, 1), "Repairing borders and nooks")
                tried[left[0].spots] = True
                self._try_a_camera(left[0], REACHES[turn % len(REACHES)])
        if is_changed := bool((partition.owners != before).any()):
            yield from portion(partition.dissolve_zones(), 1, 1)
        return is_changed

    def _learn_from(self, audit: Audit) -> None:
        owners = {camera_id(owner): owner for owner in range(len(self._setups))}
        self._partition.learn_faults(audit.verdicts != Verdict.GOOD)
        for (source, goal), changes in audit.tour.changes.items():
            reverses = turns_of(list(changes.values())).max() > self._judge.goals.greatest_turn
            if reverses and source.camera in owners and goal.camera in owners:
                self._partition.learn_reversal(owners[source.camera], owners[goal.camera])

    def _troubles(self, turn: int) -> list[Trouble]:
        """Return the reversing borders, then the faulty patches. A border's sides take turns: one, the other, both."""
        zones, troubles = self._partition.zones(), []
        for links in self._partition.reversing_borders(zones):
            sides = np.sort(zones[links[0]])[([0], [1], [0, 1])[turn % 3]]
            troubles.append(Trouble(np.unique(links[np.isin(zones[links], sides)]), sides))
        return troubles + [Trouble(spots, np.unique(zones)) for spots in self._partition.faulty_patches()]

    def _try_a_camera(self, trouble: Trouble, reach: float) -> None:
        judge, floor, partition, rng = self._judge, self._judge.floor, self._partition, self._rng
        is_troubled = np.isin(np.arange(len(floor.spots)), trouble.spots)
        near = np.flatnonzero(floor.grown(is_troubled, round(reach * floor.walker.height / floor.spots.spacing)))
        self._tries += 1
        spots = near[np.isin(partition.zones()[near], trouble.zones)]
        first = np.vstack([eyes_seeing(judge, each, CANDIDATES, rng) for each in (spots, trouble.spots)])
        urgency = 1 + is_troubled * URGENCY * len(spots) / len(trouble.spots)
        (sample, weights), border = sample_of(spots, urgency[spots], rng), partition.border_of(spots)
        border = border._replace(weights=BORDER_WEIGHT * border.weights)
        found = search_viewpoints(judge, sample, weights * urgency[sample], first, rng, border)
        if found and partition.try_camera_within(judge.cover(found[0]), spots, near):
            self._setups.append(found[0])
