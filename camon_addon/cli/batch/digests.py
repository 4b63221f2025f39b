"""Digests of files and of the program, which tell whether a finished job would come out the same."""

import glob
import hashlib
import importlib.metadata
import importlib.util
import os
import sys
from functools import cache, lru_cache
from pathlib import Path

from ...core.child_processes import blender_program
from ...engines.godot.project import runtime_files

OPTIONAL_MODULES = ("embreex", "moocore")


def of_text(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def of_files(pattern: str) -> str:
    """A digest of the names and contents of the matching files, so that a file that appears or vanishes counts too."""
    paths = sorted(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207
    return of_text(*((str(path), _of_file(path)) for path in paths if path.is_file()))


def _of_file(path: Path) -> str:
    try:
        with path.open("rb") as file:  # opening makes a network disk look again
            state = os.fstat(file.fileno())
        return _of_contents(path, state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
    except OSError:
        return "unreadable"


@lru_cache(maxsize=4096)  # many jobs link one large library
def _of_contents(path: Path, *_state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _of_camon() -> str:
    """A digest of CamOn's code, since installs from git share a version number."""
    return of_text([_of_file(path) for path in sorted(Path(__file__).parents[2].rglob("*.py"))], runtime_files())


def of_program() -> str:
    blender = sys.modules["bpy"].app.version_string if blender_program() else importlib.metadata.version("bpy")
    optional = [name for name in OPTIONAL_MODULES if importlib.util.find_spec(name)]
    return of_text(_of_camon(), blender, optional, os.environ.get("CAMON_RAY_CASTER"))
