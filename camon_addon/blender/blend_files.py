"""Opening and saving .blend files for the command line."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ..errors import CamOnError
from ..files import replacing


def open_blend(path: Path, run_scripts: bool = False) -> None:
    if not path.is_file():
        raise CamOnError(f"There is no file {str(path)!r}. Check the path.")
    try:
        with quiet():
            bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), use_scripts=run_scripts)
    except RuntimeError as error:
        raise CamOnError(
            f"Cannot open {str(path)!r}: it is damaged, no .blend file, or from a Blender newer than "
            f"{bpy.app.version_string}. Check that Blender opens it."
        ) from error


def save_blend(path: Path) -> None:
    with replacing(path) as draft:
        try:
            with quiet():
                bpy.ops.wm.save_as_mainfile(filepath=str(draft.absolute()), copy=True)
        except RuntimeError as error:
            raise CamOnError(f"Blender cannot save {str(path)!r}. Check the free space and the folder.") from error


@contextmanager
def quiet() -> Iterator[None]:
    """Blender writes its log straight to the terminal, where it would bury our one line."""
    streams = {1: sys.stdout, 2: sys.stderr}
    saved = {number: os.dup(number) for number in streams}
    with Path(os.devnull).open("w") as nowhere:
        for number, stream in streams.items():
            stream.flush()
            os.dup2(nowhere.fileno(), number)
        try:
            yield
        finally:
            for number, stream in streams.items():
                stream.flush()
                os.dup2(saved[number], number)
                os.close(saved[number])
