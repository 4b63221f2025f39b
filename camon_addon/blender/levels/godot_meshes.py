"""The surfaces that render on the first frame, frozen as plain meshes, and those meshes as glTF."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...errors import CamOnError
from ...files import scratch_folder
from ...geometry.arrays import Floats, transform
from ...progress import Work
from ..animation import unkeyed_poses_kept
from ..blend_files import quiet
from ..matrices import to_array
from ..render_graph import render_graph
from ..store import helper_objects
from ..surfaces import Surface, is_fog, rendered_surfaces
from ..undoing import exists, remove_blocks
from .roles import SHAPED, role_of

GLTF_OPTIONS: dict[str, Any] = {
    "use_active_scene": True,
    "export_current_frame": True,
    "export_animations": False,
    "export_skins": False,
    "export_morph": False,
}


class Frozen(NamedTuple):
    """In Blender's units."""

    owner: Any  # the object in the scene that puts it there
    source: Any  # the object that it shows: another one in an instance
    mesh: Any
    matrix: Floats
    corners: Floats  # of its bounding box, in the world


class Freezer:
    """What it makes is removed with `cleanup`."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.surfaces: list[Frozen] = []
        self.left_out: set[str] = set()  # the names of objects that glTF cannot show
        self.light: Floats | None = None
        self._meshes: dict[tuple[Any, ...], Any] = {}
        cleanup.callback(lambda: remove_blocks(self._meshes.values()))

    def read(self, view_layer: Any) -> Work[None]:
        scene = view_layer.id_data
        with _replaced_copies_shown(scene), render_graph(scene, view_layer) as graph:
            yield from graph.visit([scene.frame_start], lambda depsgraph: self._take(depsgraph, helper_objects(scene)))

    def _take(self, depsgraph: Any, helpers: set[Any]) -> None:
        for surface in rendered_surfaces(depsgraph):
            owner, evaluated = surface.owner, surface.evaluated
            if owner in helpers or role_of(evaluated.original) in SHAPED or is_fog(evaluated):
                continue
            if evaluated.type != "MESH" or any(obj.camon.impostor.is_stand_in for obj in (owner, evaluated.original)):
                self.left_out |= set() if owner.camon.impostor.is_replaced else {owner.name}
            elif np.isfinite(surface.matrix).all() and (mesh := self._mesh_of(surface)).polygons:
                corners = transform(surface.matrix, np.array(evaluated.bound_box, dtype=float))
                self.surfaces.append(Frozen(owner, evaluated.original, mesh, _solid(surface.matrix), corners))
        suns = (obj for obj in depsgraph.objects if obj.type == "LIGHT" and obj.data.type == "SUN")
        if sun := max(suns, key=lambda obj: obj.data.energy, default=None):
            self.light = -to_array(sun.matrix_world)[:3, 2]

    def _mesh_of(self, surface: Surface) -> Any:
        """Instances share one."""
        materials = [slot.material and slot.material.original for slot in surface.evaluated.material_slots]
        key = (surface.evaluated.data.as_pointer(), *materials)
        if key not in self._meshes:
            mesh = self._meshes[key] = bpy.data.meshes.new_from_object(surface.evaluated)
            for index, material in enumerate(materials[: len(mesh.materials)]):
                mesh.materials[index] = material
        return self._meshes[key]


def as_gltf(meshes: Iterable[Any]) -> tuple[bytes, dict[Any, str]]:
    """A .glb file with the meshes and their materials, and the name of each one's node."""
    if not (wanted := list(dict.fromkeys(meshes))):
        return b"", {}
    if "gltf" not in dir(bpy.ops.export_scene):
        raise CamOnError("Blender's glTF exporter is switched off. Enable 'glTF 2.0 format' in Preferences, Add-ons.")
    with _scratch_scene() as scratch, scratch_folder() as folder:
        holders = {mesh: bpy.data.objects.new(f".CamOn {index}", mesh) for index, mesh in enumerate(wanted)}
        for holder in holders.values():
            scratch.collection.objects.link(holder)
        path = folder / "meshes.glb"
        try:
            with quiet(), bpy.context.temp_override(scene=scratch, view_layer=scratch.view_layers[0]):
                bpy.ops.export_scene.gltf(filepath=str(path), **GLTF_OPTIONS)
            return path.read_bytes(), {mesh: holder.name for mesh, holder in holders.items()}
        except (RuntimeError, OSError) as error:
            cause = str(error).strip().splitlines()[-1]
            raise CamOnError(
                f"The glTF exporter failed: {cause}. Check the free space, and File, Export, glTF."
            ) from error


def _solid(matrix: Floats) -> Floats:
    """A plane whose Z is scaled to 0 renders, but has no inverse for a game to use."""
    turn, sizes, back = np.linalg.svd(matrix[:3, :3])
    solid = matrix.copy()
    solid[:3, :3] = matrix[:3, :3] if sizes[2] > 1e-6 else turn * np.maximum(sizes, 1e-4) @ back
    return solid


@contextmanager
def _scratch_scene() -> Iterator[Any]:
    """The exporter shows the scene that it writes in the window."""
    window: Any = bpy.context.window
    if window is None:
        raise CamOnError("Blender's glTF exporter needs a window. Export from the CamOn tab, or with 'camon export'.")
    shown, layer = window.scene, window.view_layer
    with unkeyed_poses_kept():
        scratch: Any = bpy.data.scenes.new(".CamOn")
        try:
            yield scratch
        finally:
            window.scene, window.view_layer = shown, layer
            remove_blocks([*scratch.objects, scratch])
            layer.update()


@contextmanager
def _replaced_copies_shown(scene: Any) -> Iterator[None]:
    """Blender's impostor cards mean nothing to a game, so it gets the meshes that they stand for."""
    replaced = (obj for obj in scene.objects if obj.camon.impostor.is_replaced and not obj.camon.impostor.is_stand_in)
    hidden = [obj for obj in replaced if obj.hide_render and obj.is_editable]
    try:
        for obj in hidden:
            obj.hide_render = False
        yield
    finally:
        for obj in filter(exists, hidden):
            obj.hide_render = True
