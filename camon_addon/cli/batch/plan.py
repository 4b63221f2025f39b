"""From a job file's tables to one job for each input, in an order that respects what each writes."""

import glob
import os
from collections.abc import Collection, Sequence
from fnmatch import fnmatch
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from ...core.errors import CamOnError
from ...impostors.metadata import SUFFIX
from ..arguments import audit_files, parse
from .job_file import PLACEHOLDER, Table, read_tables

MOST_JOBS = 20_000


class Job(NamedTuple):
    """One command on one file."""

    table: int  # the number of its `[[job]]`
    label: str
    arguments: tuple[str, ...]  # of `camon`, with full paths
    source: Path
    outputs: tuple[Path, ...]  # as far as they are known beforehand
    project: Path | None  # a Godot project, which only one job at a time may change


Plan = dict[Job, Job | None]  # each job, with the one that writes its input


def read_plan(path: Path) -> Plan:
    tables = read_tables(path)
    try:
        folder = path.absolute().parent.resolve()
        # The first pass finds what the batch writes, so that a pattern does not feed on the last run's results.
        writers = {_identity(output): job.table for job in _jobs(tables, folder, {}) for output in job.outputs}
        return _linked(_jobs(tables, folder, writers), path)
    except CamOnError as error:
        raise CamOnError(f"{path.name!r}, {error}") from error
    except (OSError, RecursionError) as error:
        raise CamOnError(f"{path.name!r} has a path that is too long or cannot be read. Check its paths.") from error


def _identity(path: Path) -> str:
    """A key that is equal for all paths to one file. It ignores case, as a shared disk may."""
    return os.path.realpath(path).casefold()


def _jobs(tables: Sequence[Table], folder: Path, writers: dict[str, int]) -> list[Job]:
    jobs: list[Job] = []
    for table in tables:
        sources: dict[Path, None] = {}
        for pattern in table.patterns:
            sources |= dict.fromkeys(_sources(table, pattern, folder, jobs, writers))
        if len(jobs) + len(sources) > MOST_JOBS:
            raise CamOnError(f"job {table.number}: There are more than {MOST_JOBS:,} files. Split the batch.")
        jobs += [_job(table, source, folder) for source in sources]
    return jobs


def _sources(table: Table, pattern: str, folder: Path, earlier: Sequence[Job], writers: dict[str, int]) -> list[Path]:
    named = _full(folder, pattern)
    if not glob.has_magic(pattern) or named.is_file():
        return [named]
    wanted = _full(Path(glob.escape(str(folder))), pattern)
    on_disk = (Path(name) for name in glob.iglob(str(wanted), recursive=True))  # noqa: PTH207 (it skips hidden files)
    found = {path for path in on_disk if path.is_file() and writers.get(_identity(path), 0) < table.number}
    found |= {output for job in earlier for output in job.outputs if _matches(output.parts, wanted.parts)}
    if not found:
        raise CamOnError(
            f"job {table.number}: No file matches {pattern!r}, but for any that this job or a later one writes. "
            "Check the pattern, which starts at the job file's folder, and the order of the jobs."
        )
    return sorted(found)


def _full(folder: Path, text: str) -> Path:
    return Path(os.path.normpath(folder / text.replace("\\", "/")))


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether a path matches a glob pattern, as `Path.full_match` tells from Python 3.13."""
    reached = {0}
    for piece in pattern:
        if piece == "**" and reached:
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatch(parts[at], piece)}
    return len(parts) in reached


def _job(table: Table, source: Path, folder: Path) -> Job:
    shown = Path(os.path.relpath(source, folder)) if source.anchor == folder.anchor else source
    values = {"name": source.stem, "folder": str(shown.parent)}
    paths = {
        key: _full(folder, PLACEHOLDER.sub(lambda match: values[match[1]], text)) for key, text in table.paths.items()
    }
    arguments = (table.command, str(source), *table.flags, *(f"--{key}={path}" for key, path in paths.items()))
    label = f"{table.command} {shown.as_posix()}"
    job = Job(table.number, label, arguments, source, _outputs(arguments, paths), paths.get("godot"))
    if _identity(source) in map(_identity, job.outputs):
        raise CamOnError(f"job {table.number}: It would overwrite its input {str(shown)!r}. Write to another name.")
    return job


def _outputs(arguments: Sequence[str], paths: dict[str, Path]) -> tuple[Path, ...]:
    options = parse(arguments)
    if options.command == "bake":
        return tuple(options.out / f"{name}{SUFFIX}" for name in dict.fromkeys(options.object or [options.file.stem]))
    if options.command == "check" and options.audit:
        return audit_files(options)
    # Several levels may share a Godot project.
    written = {key: path for key, path in paths.items() if key != "lines"}
    return tuple(path / "camon" / options.file.stem if key == "godot" else path for key, path in written.items())


def _linked(jobs: Collection[Job], job_file: Path) -> Plan:
    writers: dict[str, Job] = {}
    for job in jobs:
        for output in job.outputs:
            if (identity := _identity(output)) == _identity(job_file):
                raise CamOnError(f"job {job.table}: It would overwrite the job file. Write to another name.")
            if other := writers.get(identity):
                raise CamOnError(
                    f"job {job.table}: Both {other.label!r} of job {other.table} and {job.label!r} would write "
                    f"{str(output)!r}. Give each a name of its own, with {{name}} or {{folder}}."
                )
            writers[identity] = job
    plan = {job: writers.get(_identity(job.source)) for job in jobs}
    for job, writer in plan.items():
        if writer is None and not job.source.is_file():
            raise CamOnError(f"job {job.table}: There is no file {str(job.source)!r}, and no job writes it. Check it.")
    try:
        TopologicalSorter({job: [writer] for job, writer in plan.items() if writer}).prepare()
    except CycleError as error:
        first, second = error.args[1][:2]
        raise CamOnError(
            f"job {first.table}: It would overwrite {str(second.source)!r}, from which its own input is made. "
            "Write to another name."
        ) from error
    return plan
