"""Reading a job file's tables. The command line's parser says which keys and values there are."""

import re
import tomllib
from argparse import Action, _AppendAction
from pathlib import Path
from typing import NamedTuple

from ...core.errors import CamOnError, unknown_name
from ...core.files import reading
from ..arguments import UsageError, flags_by_command, parse

LARGEST_FILE = 4 * 2**20
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
PLACEHOLDERS = ("name", "folder")
NOT_KEYS = ("help", "overwrite")  # a job that rewrote its input would never be up to date
PAIRS = {("solve", "frames"): "-", ("solve", "view"): ",", ("solve", "at"): ","}  # what joins [a, b]


class Table(NamedTuple):
    """One `[[job]]` of a job file, checked."""

    number: int
    command: str
    patterns: tuple[str, ...]
    paths: dict[str, str]  # by flag, with placeholders
    flags: tuple[str, ...]  # the others


def read_tables(path: Path) -> list[Table]:
    data = _parse(path)
    if strays := [key for key in data if key != "job"]:
        raise CamOnError(
            f"{path.name!r} has {strays[0][:60]!r} outside a job. Start each job with the line [[job]], "
            'and say what it does with a line such as command = "solve".'
        )
    jobs = data.get("job")
    if not jobs or not isinstance(jobs, list) or not all(isinstance(job, dict) for job in jobs):
        raise CamOnError(f"{path.name!r} has no list of jobs. Start each with the line [[job]], in double brackets.")
    tables = []
    for number, job in enumerate(jobs, 1):
        try:
            tables.append(_table(number, job))
        except CamOnError as error:
            raise CamOnError(f"{path.name!r}, job {number}: {error}") from error
    return tables


def _parse(path: Path) -> dict[str, object]:
    try:
        with reading(path, LARGEST_FILE, "Use patterns such as *.blend."):
            return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise CamOnError(
            f"{path.name!r} is not valid TOML: {error}. Put text in straight quotes, and write paths with /."
        ) from error
    except (RecursionError, ValueError) as error:
        raise CamOnError(f"{path.name!r} is nested too deeply or has an endless number. Correct that.") from error


def _table(number: int, job: dict[str, object]) -> Table:
    commands = flags_by_command()
    command = _command(job, list(commands))
    actions = {key: action for key, action in commands[command].items() if key not in NOT_KEYS}
    given = {key.replace("-", "_"): value for key, value in job.items() if key != "command"}
    for key in given:
        if key not in actions:
            raise unknown_name(f"key of {command}", key[:60], actions, f"Use one of: {', '.join(actions)}.")
    if missing := [key for key, action in actions.items() if action.required and key not in given]:
        raise CamOnError(f'The key {missing[0]!r} is missing. Add a line such as {missing[0]} = "...".')
    patterns = _texts("file", given.pop("file"))
    paths = {key: _path(key, value) for key, value in sorted(given.items()) if actions[key].type is Path}
    flags = [flag for key in sorted(given) if key not in paths for flag in _flags(command, actions[key], given[key])]
    try:
        parse([command, "file", *flags, *(f"--{key}=output" for key in paths)])
    except UsageError as error:
        raise CamOnError(f"{error.cause.replace('argument --', 'In ', 1)}. Correct that value.") from error
    return Table(number, command, tuple(patterns), paths, tuple(flags))


def _command(job: dict[str, object], known: list[str]) -> str:
    choices = f"Use one of: {', '.join(known)}."
    if "command" not in job:
        raise CamOnError(f"The key 'command' is missing. {choices}")
    if (command := _text("command", job["command"])) not in known:
        raise unknown_name("command for jobs", command[:60], known, choices)
    return command


def _flags(command: str, action: Action, value: object) -> list[str]:
    key, flag = action.dest, action.option_strings[0]
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise _wrong(key, "true or false", value)
        return [flag] if value else []
    if action.type in (int, float):
        if type(value) not in (int, action.type) or not _is_number(value):
            raise _wrong(key, "a whole number" if action.type is int else "a number", value)
        return [f"{flag}={value}"]
    if (command, key) in PAIRS and not isinstance(value, str):
        if not isinstance(value, list) or len(value) != 2 or not all(map(_is_number, value)):
            raise _wrong(key, "text in quotes, or two numbers in [ ]", value)
        value = PAIRS[command, key].join(map(str, value))
    is_repeated = isinstance(action, _AppendAction)
    return [f"{flag}={text}" for text in (_texts(key, value) if is_repeated else [_text(key, value)])]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 2**63


def _path(key: str, given: object) -> str:
    for name in PLACEHOLDER.findall(value := _text(key, given)):
        if name not in PLACEHOLDERS:
            raise unknown_name(f"placeholder for {key}", name[:60], PLACEHOLDERS, "Use {name} or {folder}.")
    if "*" in value:
        raise CamOnError(f"The key {key!r} has a *. Write {{name}} for the name of each input.")
    return value


def _texts(key: str, value: object) -> list[str]:
    return [_text(key, item) for item in (value if isinstance(value, list) and value else [value])]


def _text(key: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise _wrong(key, "text in quotes", value)
    if re.search(r"[\x00-\x1f]", value):  # as in "shots\new"
        raise CamOnError(f"The key {key!r} holds a control code: {value[:60]!r}. Write paths with /, not with \\.")
    return value


def _wrong(key: str, wanted: str, value: object) -> CamOnError:
    try:
        shown = str(value).lower() if isinstance(value, bool) else repr(value)[:60]
    except ValueError:
        shown = "an endless number"
    return CamOnError(f"The key {key!r} must be {wanted}, but is {shown}. Correct that value.")
