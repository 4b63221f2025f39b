"""Opening and saving .blend files, and paths relative to them."""

import io
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

import bpy

from ...core.errors import CamOnError
from ...core.files import check_readable, replacing_together, writing

IMPORTERS = {
    **dict.fromkeys((".glb", ".gltf", ".vrm"), lambda file: bpy.ops.import_scene.gltf(filepath=file)),
    ".fbx": lambda file: bpy.ops.import_scene.fbx(filepath=file),
    ".obj": lambda file: bpy.ops.wm.obj_import(filepath=file),
}
# What the glTF importer's error holds when it cannot load a decoder's library.
MISSING_DECODERS = {
    "Draco": re.compile(r"in decode_primitive\s+.*LoadLibrary"),
    "Meshopt": re.compile(r"Meshopt decoder library"),
}
UNKNOWN_EXTENSION = re.compile(r"Extension (\w+) is not available")


def resolved(path: str | Path) -> Path:
    """The full path. One that starts with `//` starts at the .blend file, and may have any system's slashes."""
    if not str(path).startswith("//"):
        return Path(path).absolute()
    if not bpy.data.filepath:
        raise CamOnError(
            f"{str(path)!r} is relative to the .blend file, which is not saved. Save it, or give a full path."
        )
    return Path(bpy.path.abspath(str(path).replace("\\", "/"))).absolute()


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


def is_from_newer_blender() -> bool:
    """Whether a newer Blender saved the open file, so that this one may have dropped parts of it."""
    return tuple(bpy.data.version) > bpy.app.version_file


def load_warnings() -> list[str]:
    """Warnings about data in the open file that Blender could not read or find. `quiet` hides Blender's own."""
    libraries = {library.filepath: tuple(library.version) for library in bpy.data.libraries}
    newer = {bpy.data.filepath: tuple(bpy.data.version)} if is_from_newer_blender() else {}
    newer |= {name: version for name, version in libraries.items() if version > bpy.app.version_file}
    warnings = [
        f"{bpy.path.basename(name)!r} was written by a newer Blender ({version[0]}.{version[1]}) than this one "
        f"({bpy.app.version_string}): expect loss of data. Run CamOn with the newer Blender."
        for name, version in newer.items()
    ]
    return warnings + [
        f"The library {library.filepath!r} is missing, so the result ignores what it holds. Restore or relocate it."
        for library in bpy.data.libraries
        if library.is_missing
    ]


def open_model(path: Path, run_scripts: bool = False) -> None:
    """Open a .blend file, or import a model into an empty scene."""
    suffix = path.suffix.lower()
    if suffix == ".blend":
        open_blend(path, run_scripts)
        return
    _check_input(path)
    if suffix not in IMPORTERS:
        raise CamOnError(f"CamOn cannot open {path.name!r}. Give one of: .blend, {', '.join(IMPORTERS)}.")
    try:
        with quiet():
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            IMPORTERS[suffix](str(path.absolute()))
    except RuntimeError as error:
        raise CamOnError(f"Cannot import {str(path)!r}: {_import_failure(str(error))}") from error


def _import_failure(error: str) -> str:
    """Turn an importer's error into a message that names the cause and the cure."""
    for decoder, sign in MISSING_DECODERS.items():
        if sign.search(error):
            return (
                f"it is compressed with {decoder}, and this Blender lacks the {decoder} decoder. "
                "Export it without compression, or import it in a Blender that has the decoder and save a .blend file."
            )
    if extension := UNKNOWN_EXTENSION.search(error):
        return f"it needs the glTF extension {extension[1]}, which this Blender lacks. Export it without that."
    return "it is damaged or incomplete. Check that Blender imports it."


def save_blend(path: Path, companions: Mapping[Path, bytes] | None = None) -> None:
    """Save a copy of the open file. The companions are other files, which are replaced with it or not at all."""
    companions = companions or {}
    with replacing_together(*companions, path) as (*others, draft):
        for other, (name, content) in zip(others, companions.items(), strict=True):
            with writing(name):
                other.write_bytes(content)
        try:
            with quiet():  # the draft lies beside `path`, so Blender remaps relative paths for the right folder
                bpy.ops.wm.save_as_mainfile(filepath=str(draft.absolute()), copy=True, relative_remap=True)
        except RuntimeError as error:
            if not draft.is_file():  # Blender also complains when it has saved, but could not pack a missing image
                raise CamOnError(f"Blender cannot save {str(path)!r}. Check the free space and the folder.") from error


@contextmanager
def quiet() -> Iterator[None]:
    """Silence Blender's log, which goes straight to the terminal and would bury CamOn's own output."""
    with ExitStack() as restore:
        nowhere = restore.enter_context(Path(os.devnull).open("wb"))
        for number, stream in ((1, sys.stdout), (2, sys.stderr)):
            if stream:  # a program without a console has none
                stream.flush()
                saved = os.dup(number)
                restore.callback(os.close, saved)
                restore.callback(os.dup2, saved, number)
                os.dup2(nowhere.fileno(), number)
        # On Windows, Python's own streams write to the console, and fail once their descriptors lead elsewhere.
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
