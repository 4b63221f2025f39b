"""What a job costs, at a usual size and at ten times that."""

import resource
import sys
from collections.abc import Callable
from typing import NamedTuple

from common import peak_megabytes


class Cost(NamedTuple):
    seconds: float  # of the processor
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{1 if self.seconds >= 1 else 3}f} s, {self.megabytes:,.0f} MB"


def cost_of(job: Callable[[], object]) -> Cost:
    """The memory is what it adds to this process's peak, and the whole peak of any child."""
    seconds, megabytes = _processor_seconds(), peak_megabytes()
    job()
    child = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(_processor_seconds() - seconds, peak_megabytes() - megabytes + child)


def _processor_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def growth_row(label: str, usual: Cost, tenfold: Cost) -> list[str]:
    return [label, str(usual), str(tenfold), f"{tenfold.seconds / usual.seconds:.1f}×"]
