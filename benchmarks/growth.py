"""What a job costs, at a usual size and at ten times that."""

import os
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from common import isolated, peak_megabytes

LEAST_SECONDS = 25


class Cost(NamedTuple):
    seconds: float  # of the processor
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{1 if self.seconds >= 1 else 3}f} s, {self.megabytes:,.0f} MB"


def cost_of(job: Callable[[], object]) -> Cost:
    """The memory is what it adds to this process's peak, and the whole peak of any child."""
    with suppress(OSError):  # on Linux, forget the peak that building the scene has left
        Path("/proc/self/clear_refs").write_text("5")
    seconds, megabytes, earlier_child = _processor_seconds(), peak_megabytes(), _child_megabytes()
    job()
    child = _child_megabytes() if _child_megabytes() > earlier_child else 0
    return Cost(_processor_seconds() - seconds, peak_megabytes() - megabytes + child)


def _child_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _processor_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def growth_row(label: str, measure: Callable[..., Cost], *arguments: Any, sizes: Sequence[int]) -> list[str]:
    """The measure takes the arguments, and then a size.

    A machine's speed wavers, so both sizes are repeated side by side for a while, and their means are compared.
    """
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or its idle threads would count

    def mean_cost(size: int, is_enough: Callable[[], bool]) -> Cost:
        costs = []
        while not (costs and is_enough()):
            costs.append(isolated(measure, *arguments, size))
        return Cost(*map(fmean, zip(*costs, strict=True)))

    deadline = time.monotonic() + LEAST_SECONDS
    with ThreadPoolExecutor() as pool:
        large = pool.submit(mean_cost, sizes[1], lambda: time.monotonic() > deadline)
        usual, tenfold = mean_cost(sizes[0], large.done), large.result()
    return [label, str(usual), str(tenfold), f"{tenfold.seconds / usual.seconds:.1f}×"]
