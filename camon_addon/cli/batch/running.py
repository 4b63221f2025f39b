"""Running a plan's jobs side by side, and telling how each went."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from pathlib import Path

from ...core.child_processes import POLL_SECONDS
from ...core.errors import CamOnError
from ...core.files import check_writable
from ...core.progress import Progress, Work, drain
from ...impostors.metadata import SUFFIX
from ..terminal import ProgressBar, print_above_bar
from .one_job import Result, Settings, run_job
from .plan import Job, Plan, read_plan

GOOD = ("done", "up to date")


def run_batch(path: Path, at_once: int, scheduler: str | None, force: bool, presets: str, bar: ProgressBar) -> int:
    plan = read_plan(path)
    settings = Settings(path.absolute().with_name(f".{path.name}.camon"), presets, force)
    check_writable(settings.receipts / "receipt.json")
    tally = Tally(len(plan))
    with nullcontext(run_job) if scheduler is None else _cluster(scheduler) as run:
        try:
            with bar() as show:
                drain(_run_all(plan, lambda job: run(job, settings), len(plan) if scheduler else at_once, tally), show)
        finally:
            print(tally.summary())
    return int(any(result.state not in GOOD for result in tally.results.values()))


def _cluster(address: str) -> AbstractContextManager[Callable[[Job, Settings], Work[Result]]]:
    if not address.strip():  # Dask would start a cluster of its own
        raise CamOnError("--scheduler has no address. Give it as tcp://HOST:PORT.")
    try:
        from .cluster import connected
    except ImportError as error:
        raise CamOnError(
            "--scheduler needs Dask, which is not in the extension or a plain install. "
            """In a clone of CamOn, run: pip install ".[cluster]"."""
        ) from error
    return connected(address)


class Tally:
    """Collects and prints the results of the jobs as they finish."""

    def __init__(self, total: int) -> None:
        self.results: dict[Job, Result] = {}
        self._total = total
        self._bakers: dict[str, Job] = {}

    def add(self, job: Job, result: Result) -> None:
        # A source stores its file name, so the plan cannot foresee every clash of two bakes.
        for name in result.written if job.arguments[0] == "bake" else ():
            if name.endswith(SUFFIX) and (other := self._bakers.setdefault(name, job)) != job:
                result = Result("failed", (f"{other.label!r} also wrote {name!r}. Give each a folder, with {{name}}.",))
        self.results[job] = result
        print_above_bar(_described(job, result, f"[{len(self.results)}/{self._total}] "))

    def summary(self) -> str:
        counts = Counter(result.state for result in self.results.values())
        counts["not run"] += self._total - len(self.results)
        failures = [_described(job, result) for job, result in self.results.items() if result.state == "failed"]
        numbers = ", ".join(f"{counts[state]} {state}" for state in (*GOOD, "failed", "not run"))
        return "\n".join(["", *failures, f"Jobs: {numbers}"])


def _described(job: Job, result: Result, prefix: str = "") -> str:
    return "\n    ".join([f"{prefix}{job.label} (job {job.table}): {result.state}", *result.messages])


def _run_all(plan: Plan, run: Callable[[Job], Work[Result]], at_once: int, tally: Tally) -> Work[None]:
    followers: dict[Job | None, list[Job]] = defaultdict(list)
    for job, writer in plan.items():
        followers[writer].append(job)
    ready = deque(followers[None])
    running: dict[Job, Work[Result]] = {}
    queued: dict[Path | None, list[Job]] = defaultdict(list)  # for a project that is in use

    def finish(job: Job, result: Result) -> None:
        tally.add(job, result)
        ready.extendleft(reversed(followers[job] + queued.pop(job.project, [])))

    with ExitStack() as started:
        while ready or running:
            while ready and len(running) < at_once:
                job = ready.popleft()
                if (writer := plan[job]) and tally.results[writer].state not in GOOD:
                    finish(job, Result("not run", (f"It needs the result of {writer.label!r}.",)))
                elif job.project and any(other.project == job.project for other in running):
                    queued[job.project].append(job)
                else:
                    running[job] = started.enter_context(closing(run(job)))
            busy, fractions = len(running), 0.0
            for job, work in list(running.items()):
                try:
                    fractions += next(work).fraction
                except StopIteration as finished:
                    del running[job]
                    finish(job, finished.value)
            yield Progress((len(tally.results) + fractions) / len(plan), f"{len(tally.results)} of {len(plan)} jobs")
            if len(running) == busy:
                time.sleep(POLL_SECONDS)
