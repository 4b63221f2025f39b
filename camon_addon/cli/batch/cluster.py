"""Running jobs on a Dask cluster. Each worker starts the same process as this machine would."""

import operator
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from uuid import uuid4

from dask.task_spec import Task
from distributed import Client, KilledWorker, get_worker

from ...core.errors import CamOnError
from ...core.progress import Progress, Work, drain
from ..terminal import print_above_bar
from .one_job import Result, Settings, run_job
from .plan import Job

CONNECT_SECONDS = 5


@contextmanager
def connected(address: str) -> Iterator[Callable[[Job, Settings], Work[Result]]]:
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise CamOnError(
            f"No Dask scheduler answers at {address!r}. Check that it runs, and give its address as tcp://HOST:PORT."
        ) from error
    try:
        if not client.nthreads():
            print_above_bar("The cluster has no workers yet. The jobs wait for one.")
        yield partial(_run_remotely, client)
    finally:
        with suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)


def _run_remotely(client: Client, job: Job, settings: Settings) -> Work[Result]:
    """Submit a job and wait for it. If its worker dies, Dask gives it to another."""
    lost = CamOnError("The connection to the scheduler is lost. Run the batch again: finished jobs are skipped.")
    if client.status != "running":
        raise lost
    # The scheduler unpickles what it is sent, and may lack CamOn. So it gets bytes, which the worker unpickles.
    unpickling = Task(None, pickle.loads, pickle.dumps(partial(_run_on_worker, job, settings)))
    future = client.submit(operator.call, unpickling, key=f"camon-{uuid4().hex}")
    while not future.done():
        yield Progress(0, "On the cluster")
    try:
        return future.result()
    except CancelledError as error:
        raise lost from error
    except KilledWorker:
        return Result("failed", ("Every worker that took it died. They may lack memory.",))
    except Exception as error:
        return Result("failed", (f"Its worker raised {error!r}. Install the same CamOn on every worker.",))


def _run_on_worker(job: Job, settings: Settings) -> Result:
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_unwanted(_progress: Progress) -> None:
        if task.state == "cancelled":  # Dask itself lets a task run on after its client has gone
            raise CancelledError

    with suppress(CancelledError):
        return drain(run_job(job, settings), stop_if_unwanted)
    return Result("failed", ("It was cancelled.",))
