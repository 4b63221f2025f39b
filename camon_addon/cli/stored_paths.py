"""The paths in CamOn's own properties, which Blender does not remap when it saves a file to another folder."""

import os
from collections.abc import Iterator
from pathlib import Path

import bpy

from ..blender.data.blend_files import resolved
from ..blender.impostors.baking import baked_sources

SCENE_PATHS = (("camon.level", "export_path"), ("camon.level", "godot_folder"), ("camon.impostors", "folder"))


def remap_stored_paths(folder: Path) -> None:
    """Make the `//` paths lead to the same files from `folder`, where the open file is about to be saved."""
    if os.path.normpath(folder.absolute()) == os.path.normpath(resolved("//")):
        return
    for group, name in _stored_paths():
        if group.is_property_set(name) and (path := getattr(group, name)).startswith("//"):
            setattr(group, name, _seen_from(folder, resolved(path)))


def _stored_paths() -> Iterator[tuple[bpy.types.bpy_struct, str]]:
    for scene in bpy.data.scenes:
        if not scene.library:
            yield from ((scene.path_resolve(group), name) for group, name in SCENE_PATHS)
    for source in baked_sources():
        result = source.camon.impostor.result
        # An override without a bake of its own has its library's path, which starts at the library.
        if not source.library and (not source.override_library or resolved(result.path).is_file()):
            yield result, "path"


def _seen_from(folder: Path, path: Path) -> str:
    try:
        return f"//{Path(os.path.relpath(path, folder)).as_posix()}"
    except ValueError:  # they are on different drives
        return str(path)
