"""Long work is a generator that yields its progress and returns its result."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")


class Progress(NamedTuple):
    """How far a job has come, and what it is doing."""

    fraction: float
    stage: str


Work = Generator[Progress, None, Result]


def portion(work: Work[Result], start: float, end: float) -> Work[Result]:
    """Run `work` as the part of a longer job that lies between two fractions."""
    with closing(work):
        while True:
            try:
                fraction, stage = next(work)
            except StopIteration as finished:
                return finished.value
            yield Progress(start + fraction * (end - start), stage)


def drain(work: Work[Result], on_progress: Callable[[Progress], object] | None = None) -> Result:
    """Run `work` to its end, and return its result."""
    with closing(work):
        while True:
            try:
                progress = next(work)
            except StopIteration as finished:
                return finished.value
            if on_progress:
                on_progress(progress)
