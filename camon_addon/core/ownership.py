"""Telling CamOn's own files from the user's. A file that the user did not name is replaced only if CamOn wrote it."""

import json
import re
import struct
from collections.abc import Callable
from pathlib import Path

from .errors import CamOnError
from .files import check_readable, check_writable, link_target, writing

BLEND_SUFFIX = re.compile(r"\.blend\d*", re.IGNORECASE)  # with Blender's backups
# What reading another kind of file can raise.
UNRECOGNISED = (CamOnError, ValueError, LookupError, TypeError, RecursionError, struct.error)

Recogniser = Callable[[Path], bool]


def check_unnamed_output(path: Path, is_ours: Recogniser, other_cure: str) -> None:
    """Refuse an output whose name CamOn chose, if it cannot be written or someone else's file has that name."""
    with writing(path):
        is_foreign = path.is_file() and not _recognises(is_ours, path)
    if is_foreign:
        raise CamOnError(
            f"{str(path)!r} is in the way, and CamOn did not write it. Move or rename it, or {other_cure}."
        )
    check_writable(path)


def _recognises(is_ours: Recogniser, path: Path) -> bool:
    check_readable(path)
    try:
        return is_ours(path)
    except UNRECOGNISED:
        return False


def has_format(name: str) -> Recogniser:
    """Recognises the JSON files whose `format` says that."""
    return lambda path: json.loads(path.read_bytes())["format"] == name


def refuse_blend(path: Path) -> None:
    """Refuse the name of a .blend file for a report, a picture or a level file: it is surely a slip."""
    with writing(path):
        suffixes = path.suffix, link_target(path).suffix
    if any(map(BLEND_SUFFIX.fullmatch, suffixes)):
        raise CamOnError(f"Writing {str(path)!r} would overwrite a .blend file. Give it a name of its own.")
