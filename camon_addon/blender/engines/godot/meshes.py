"""The surfaces that render on the first frame, frozen as plain meshes."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....core.progress import Work
from ....geometry.arrays import Floats, transform
from ...data.deleted_data import exists, remove_blocks
from ...data.matrices import to_array
from ...properties.part_roles import SHAPED, role_of
from ...properties.shot_queries import helper_objects
from ...scene.render_graph import render_graph
from ...scene.surfaces import Surface, is_fog, rendered_surfaces


class FrozenSurface(NamedTuple):
    """In Blender's units."""

    owner: Any  # the object in the scene that puts it there
    source: Any  # the object that it shows: another one in an instance
    mesh: Any
    matrix: Floats
    corners: Floats  # of its bounding box, in the world


class SceneFreezer:
    """What it makes is removed with `cleanup`."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.surfaces: list[FrozenSurface] = []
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
                if not owner.camon.impostor.is_replaced:
                    self.left_out.add(owner.name)
            elif np.isfinite(surface.matrix).all() and (mesh := self._mesh_of(surface)).polygons:
                corners = transform(surface.matrix, np.array(evaluated.bound_box, dtype=float))
                self.surfaces.append(FrozenSurface(owner, evaluated.original, mesh, _solid(surface.matrix), corners))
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


def _solid(matrix: Floats) -> Floats:
    """A plane whose Z is scaled to 0 renders, but has no inverse for a game to use."""
    turn, sizes, back = np.linalg.svd(matrix[:3, :3])
    solid = matrix.copy()
    solid[:3, :3] = matrix[:3, :3] if sizes[2] > 1e-6 else turn * np.maximum(sizes, 1e-4) @ back
    return solid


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
