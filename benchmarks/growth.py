"""What a job costs, at a usual size and at ten times that."""

import os
import resource
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from common import isolated, peak_megabytes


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

    A machine's speed wavers, so the usual job is repeated for as long as the large one runs beside it.
    """
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or its idle threads would count
    with ThreadPoolExecutor() as pool:
        large, repeats = pool.submit(isolated, measure, *arguments, sizes[1]), []
        while not (repeats and large.done()):
            repeats.append(isolated(measure, *arguments, sizes[0]))
    usual, tenfold = Cost(*map(fmean, zip(*repeats, strict=True))), large.result()
    return [label, str(usual), str(tenfold), f"{tenfold.seconds / usual.seconds:.1f}×"]
