"""What the commands show in a terminal or a log."""

import importlib.util
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from ..core.progress import Progress
from ..levels.problem import Problem
from ..shots.report import Outcome, frames_label

SECONDS_BETWEEN_LINES = 10

Show = Callable[[Progress], object]
ProgressBar = Callable[[], AbstractContextManager[Show]]


def _has_bar() -> bool:
    """Whether to draw a progress bar. A log has no use for one, and the extension has no tqdm."""
    return sys.stderr.isatty() and importlib.util.find_spec("tqdm") is not None


def progress_bar() -> AbstractContextManager[Show]:
    return _bar() if _has_bar() else _lines()


@contextmanager
def _bar() -> Iterator[Show]:
    from tqdm import tqdm

    # The delay keeps the bar out of the way of a quick error.
    layout = "{desc:26}{percentage:3.0f}% {bar:30} {elapsed}"
    with tqdm(total=1.0, bar_format=layout, leave=False, delay=1, miniters=0) as bar:

        def show(progress: Progress) -> None:
            bar.set_description_str(progress.stage, refresh=False)
            bar.update(max(0.0, min(progress.fraction, 1.0) - bar.n))

        yield show


@contextmanager
def _lines() -> Iterator[Show]:
    last = time.monotonic()

    def show(progress: Progress) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{progress.fraction:4.0%} {progress.stage}", file=sys.stderr, flush=True)

    yield show


def print_above_bar(text: str) -> None:
    if _has_bar():
        from tqdm import tqdm

        tqdm.write(text)
    else:
        print(text, flush=True)


def print_problems(problems: list[Problem]) -> None:
    for problem in problems:
        print(f"{problem.severity.title()}: {problem.message}")


def print_outcomes(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        if (report := outcome.report) is None:
            print(f"{outcome.shot}: {'failed' if outcome.error else 'locked'}, left as it was")
            continue
        scores = ", ".join(f"{score.subject} {score.goal} {score.score:.2f}" for score in report.scores)
        frames = frames_label(report.first_frame, report.last_frame)
        print(f"{outcome.shot}, {frames}: visibility {report.visibility:.3f} ({scores})")
        for stretch in report.weak_stretches:
            print(f"  Warning: {stretch}")
        for note in report.notes:
            print(f"  Note: {note}")
