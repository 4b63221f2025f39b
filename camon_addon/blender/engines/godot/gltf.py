"""Meshes as glTF, through Blender's own exporter."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, TypedDict, Unpack

import bpy
from bpy.types import Mesh, Scene

from ....core.errors import CamOnError
from ....core.files import scratch_folder
from ...data.blend_files import quiet
from ...data.deleted_data import remove_blocks
from ...data.keys.animation import unkeyed_poses_kept
from ...data.narrowing import typed_context


class GltfOptions(TypedDict, total=False):
    """The exporter's options that CamOn sets."""

    use_renderable: bool
    export_apply: bool
    export_attributes: bool
    export_current_frame: bool
    export_animations: bool
    export_animation_mode: Literal["SCENE"]
    export_anim_scene_split_object: bool
    export_rest_position_armature: bool
    export_skins: bool
    export_morph: bool


def as_gltf(meshes: Iterable[Mesh]) -> tuple[bytes, dict[Mesh, str]]:
    """A .glb file with the meshes and their materials, and the name of each one's node."""
    if not (wanted := list(dict.fromkeys(meshes))):
        return b"", {}
    with scratch_scene() as scratch:
        holders = {mesh: bpy.data.objects.new(f".CamOn {index}", mesh) for index, mesh in enumerate(wanted)}
        for holder in holders.values():
            scratch.collection.objects.link(holder)
        glb = scene_as_gltf(
            scratch,
            export_attributes=True,
            export_current_frame=True,
            export_animations=False,
            export_skins=False,
            export_morph=False,
        )
        return glb, {mesh: holder.name for mesh, holder in holders.items()}


def scene_as_gltf(scene: Scene, **options: Unpack[GltfOptions]) -> bytes:
    if "gltf" not in dir(bpy.ops.export_scene):
        raise CamOnError("Blender's glTF exporter is switched off. Enable 'glTF 2.0 format' in Preferences, Add-ons.")
    with scratch_folder() as folder:
        try:
            with quiet(), bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
                bpy.ops.export_scene.gltf(filepath=str(folder / "model.glb"), use_active_scene=True, **options)
            return (folder / "model.glb").read_bytes()
        except (RuntimeError, OSError) as error:
            cause = str(error).strip().splitlines()[-1]
            raise CamOnError(
                f"The glTF exporter failed: {cause}. Check the free space, and File, Export, glTF."
            ) from error


@contextmanager
def scratch_scene() -> Iterator[Scene]:
    """Yield an empty scene, whose objects go with it. The window gets its own back, since the exporter switches it."""
    window = typed_context().window
    if window is None:
        raise CamOnError("Blender's glTF exporter needs a window. Export from the CamOn tab, or with 'camon export'.")
    shown, layer = window.scene, window.view_layer
    with unkeyed_poses_kept():
        scratch = bpy.data.scenes.new(".CamOn")
        try:
            yield scratch
        finally:
            window.scene, window.view_layer = shown, layer
            remove_blocks([*scratch.objects, scratch])
            layer.update()
