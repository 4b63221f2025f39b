"""The .blend file that `solve`, `play` and `place` write: what --out may name, and saving to it."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

import bpy

from ..blender.data.blend_files import is_from_newer_blender, save_blend
from ..core.errors import CamOnError
from ..core.files import check_writable


def check_before_opening(options: Namespace) -> None:
    if options.out.suffix.lower() != ".blend":
        raise CamOnError(f"--out {str(options.out)!r} does not end in .blend. Give the name of the file to write.")
    if same_file(options.out, options.file) and not options.overwrite:
        raise CamOnError("--out is the input file. Choose another name, or add --overwrite.")
    check_writable(options.out)


def check_after_opening(options: Namespace) -> None:
    if is_from_newer_blender() and same_file(options.out, options.file):
        raise CamOnError(
            f"{str(options.file)!r} comes from a newer Blender, and saving over it would lose data. "
            "Run CamOn with that Blender, or give --out another name."
        )
    for library in bpy.data.libraries:
        if same_file(options.out, Path(bpy.path.abspath(library.filepath))):
            raise CamOnError(f"--out is a library that {options.file.name!r} links. Choose another name.")


def save(options: Namespace, companions: Mapping[Path, bytes] | None = None) -> None:
    from .stored_paths import remap_stored_paths  # it loads scipy

    # If --out is a link to the input from another folder, the relative paths in it must stay as they are.
    path = options.file if options.out.is_symlink() and same_file(options.out, options.file) else options.out
    remap_stored_paths(path.parent)
    save_blend(path, companions)


def same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()
