"""Reading and writing CamOn's JSON files."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .errors import CamOnError
from .files import reading, write_together
from .records import Invalid, Record, decode, encode

LARGEST_FILE = 256 * 2**20
NUMBERS_PER_LINE = 36


def read_record(path: Path, record: type[Record], name: str, version: int, check: Callable[[Record], None]) -> Record:
    """Read a JSON file whose `format` is `name`. `check` raises `Invalid` for what its types cannot rule out."""
    data = _parse(path)
    if not isinstance(data, dict) or data.get("format") != name:
        raise CamOnError(f'{path.name!r} is another kind of file: it lacks "format": "{name}". Choose another file.')
    if isinstance(found := data.get("version"), int | float) and found > version:
        raise CamOnError(
            f"{path.name!r} has format version {found}, and this CamOn reads up to {version}. Update CamOn to use it."
        )
    try:
        result = decode(record, data)
        check(result)
    except Invalid as error:
        raise CamOnError(f"In {path.name!r}, {error}. Correct that, or export the file again.") from error
    return result


def _parse(path: Path) -> object:
    try:
        with reading(path, LARGEST_FILE, "Split it into several files."):
            return json.loads(path.read_bytes())  # bytes, so that it finds the encoding and skips a byte-order mark
    except json.JSONDecodeError as error:
        is_cut_short = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        if is_cut_short:
            cause += "; the file seems to end too early"
        raise CamOnError(
            f"{path.name!r}, line {error.lineno}, column {error.colno}: {cause}. Correct that, or export it again."
        ) from error
    except (RecursionError, ValueError) as error:
        raise CamOnError(f"{path.name!r} is nested too deeply or has an endless number. Export it again.") from error


def refuse_newer(path: Path, version: int, key: str = "version") -> None:
    """Refuse to replace a file that a newer CamOn wrote. An absent or unreadable one passes."""
    with suppress(OSError, ValueError, AttributeError, TypeError, RecursionError):
        if json.loads(path.read_bytes()).get(key) > version:
            raise CamOnError(
                f"{path.name!r} comes from a newer CamOn, and was left as it is. Update, or write elsewhere."
            )


def write_record(path: Path, record: object) -> None:
    write_together({path: to_bytes(record)})


def to_bytes(record: object) -> bytes:
    return to_text(encode(record)).encode()


def to_text(data: object) -> str:
    """JSON with one line for each setting, point or other small object, so that a diff shows what changed."""
    return _laid_out(data, "") + "\n"


def _laid_out(data: object, indent: str) -> str:
    inner = indent + " "
    if isinstance(data, dict) and any(isinstance(value, dict | list) for value in data.values()):
        lines = (f"{inner}{json.dumps(key)}: {_laid_out(value, inner)}" for key, value in data.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(data, list) and data and isinstance(data[0], dict):
        return "[\n" + ",\n".join(inner + _laid_out(item, inner) for item in data) + f"\n{indent}]"
    if isinstance(data, list) and len(data) > NUMBERS_PER_LINE:
        rows = (data[first : first + NUMBERS_PER_LINE] for first in range(0, len(data), NUMBERS_PER_LINE))
        return "[\n" + ",\n".join(inner + _laid_out(row, inner)[1:-1] for row in rows) + f"\n{indent}]"
    return json.dumps(data, ensure_ascii=False, allow_nan=False)
