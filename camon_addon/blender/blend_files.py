"""Opening and saving .blend files, and paths relative to them."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ..errors import CamOnError
from ..files import check_readable, replacing_together


def resolved(path: str | Path) -> Path:
    if str(path).startswith("//") and not bpy.data.filepath:
        raise CamOnError(
            f"{str(path)!r} is relative to the .blend file, which is not saved. Save it, or give a full path."
        )
    return Path(bpy.path.abspath(str(path))).absolute()


def _check_input(path: Path) -> None:
    if not path.is_file():
        raise CamOnError(f"There is no file {str(path)!r}. Check the path.")
    check_readable(path)


def open_blend(path: Path, run_scripts: bool = False) -> None:
    _check_input(path)
    try:
        with quiet():
            bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), use_scripts=run_scripts)
    except RuntimeError as error:
        raise CamOnError(
            f"Cannot open {str(path)!r}: it is damaged, no .blend file, or from a Blender newer than "
            f"{bpy.app.version_string}. Check that Blender opens it."
        ) from error


def open_model(path: Path, run_scripts: bool = False) -> None:
    """A .blend file, or a model imported into an empty scene."""
    suffix, operators = path.suffix.lower(), bpy.ops
    importers: dict[str, Any] = {".glb": operators.import_scene.gltf, ".gltf": operators.import_scene.gltf}
    importers |= {".fbx": operators.import_scene.fbx, ".obj": operators.wm.obj_import}
    if suffix == ".blend":
        open_blend(path, run_scripts)
        return
    _check_input(path)
    if suffix not in importers:
        raise CamOnError(f"CamOn cannot open {path.name!r}. Give a .blend, .glb, .gltf, .fbx or .obj file.")
    try:
        with quiet():
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            importers[suffix](filepath=str(path.absolute()))
    except RuntimeError as error:
        raise CamOnError(
            f"Cannot import {str(path)!r}: it is damaged or incomplete. Check that Blender imports it."
        ) from error


def save_blend(path: Path, companions: Mapping[Path, bytes] | None = None) -> None:
    """The companions are other files, which are replaced with it or not at all."""
    companions = companions or {}
    with replacing_together(*companions, path) as (*others, draft):
        for other, content in zip(others, companions.values(), strict=True):
            other.write_bytes(content)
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
