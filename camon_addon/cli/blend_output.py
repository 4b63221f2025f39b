"""The .blend file that `solve`, `play` and `place` write: what --out may name, and saving to it."""

import os
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

import bpy

from ..blender.data.blend_files import is_from_newer_blender, resolved, save_blend
from ..blender.properties.access import bake_settings
from ..core.errors import CamOnError
from ..core.files import check_writable

SCENE_PATHS = (("camon.level", "export_path"), ("camon.level", "godot_folder"), ("camon.impostors", "folder"))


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
    # If --out is a link to the input from another folder, the relative paths in it must stay as they are.
    path = options.file if options.out.is_symlink() and same_file(options.out, options.file) else options.out
    _remap_stored_paths(path.parent)
    save_blend(path, companions)


def same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()


def _remap_stored_paths(folder: Path) -> None:
    """Make CamOn's own `//` paths lead to the same files from `folder`. Blender only remaps the paths that it knows."""
    if os.path.normpath(folder.absolute()) == os.path.normpath(resolved("//")):
        return
    for group, name in _stored_paths():
        if group.is_property_set(name) and (path := getattr(group, name)).startswith("//"):
            setattr(group, name, _seen_from(folder, resolved(path)))


def _stored_paths() -> Iterator[tuple[bpy.types.bpy_struct, str]]:
    for scene in bpy.data.scenes:
        if not scene.library:
            yield from ((scene.path_resolve(group), name) for group, name in SCENE_PATHS)
    for source in (*bpy.data.objects, *bpy.data.collections):
        result = bake_settings(source).result
        # An override without a bake of its own has its library's path, which starts at the library.
        if result.path and not source.library and (not source.override_library or resolved(result.path).is_file()):
            yield result, "path"


def _seen_from(folder: Path, path: Path) -> str:
    try:
        return f"//{Path(os.path.relpath(path, folder)).as_posix()}"
    except ValueError:  # they are on different drives
        return str(path)
