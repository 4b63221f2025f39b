"""The surfaces that render on the first frame, frozen as plain meshes."""

from contextlib import ExitStack
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Object, SunLight, ViewLayer

from ....core.progress import Work
from ....engines.godot.level_scene import USUAL_LIGHT
from ....geometry.arrays import Floats, transform
from ....levels.vectors import Vec
from ...data.deleted_data import remove_blocks
from ...data.matrices import to_array
from ...data.narrowing import mesh_of
from ...impostors.cards.replaced import replaced_copies_shown
from ...properties.access import bake_settings, scene_of
from ...properties.part_roles import WIRE_ROLES, role_of
from ...properties.shot_queries import helper_objects
from ...scene.render_graph import render_graph
from ...scene.surfaces import Surface, is_fog, rendered_surfaces


class FrozenSurface(NamedTuple):
    """One object or instance, with its evaluated mesh. Lengths are in Blender's units."""

    owner: Object  # the object in the scene that puts it there
    source: Object  # the object that it shows: another one in an instance
    mesh: Mesh
    matrix: Floats
    corners: Floats  # of its bounding box, in the world

    @property
    def is_replaced(self) -> bool:
        """Whether a crowd shows it, so that the scenery needs it only to collide with."""
        return bake_settings(self.owner).is_replaced


class SceneFreezer:
    """Copies what renders into temporary meshes, which `cleanup` removes, and notes the sun's direction."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.surfaces: list[FrozenSurface] = []
        self.left_out: set[str] = set()  # the names of objects that glTF cannot show
        self.light: Vec = USUAL_LIGHT
        self._meshes: dict[tuple[object, ...], Mesh] = {}
        cleanup.callback(lambda: remove_blocks(self._meshes.values()))

    def read(self, view_layer: ViewLayer) -> Work[None]:
        scene = scene_of(view_layer)
        with replaced_copies_shown(scene), render_graph(scene, view_layer) as graph:
            yield from graph.visit([scene.frame_start], lambda depsgraph: self._take(depsgraph, helper_objects(scene)))

    def _take(self, depsgraph: Depsgraph, helpers: set[Object]) -> None:
        for surface in rendered_surfaces(depsgraph):
            owner, evaluated = surface.owner, surface.evaluated
            if owner in helpers or role_of(surface.source) in WIRE_ROLES or is_fog(evaluated):
                continue
            if bake_settings(owner).is_stand_in:  # it is exported as a crowd
                continue
            if evaluated.type != "MESH" or bake_settings(surface.source).is_stand_in:
                self.left_out.add(owner.name)
            elif np.isfinite(surface.matrix).all() and (mesh := self._mesh_of(surface)).polygons:
                corners = transform(surface.matrix, np.array(evaluated.bound_box, dtype=float))
                self.surfaces.append(FrozenSurface(owner, surface.source, mesh, _invertible(surface.matrix), corners))
        if suns := {obj: obj.data.energy for obj in depsgraph.objects if isinstance(obj.data, SunLight)}:
            self.light = tuple((-to_array(max(suns, key=suns.__getitem__).matrix_world)[:3, 2]).tolist())

    def _mesh_of(self, surface: Surface) -> Mesh:
        """Return a copy of the evaluated mesh. Instances with the same materials share one."""
        materials = [slot.material and slot.material.original for slot in surface.evaluated.material_slots]
        key = (mesh_of(surface.evaluated).as_pointer(), *materials)
        if key not in self._meshes:
            mesh = self._meshes[key] = bpy.data.meshes.new_from_object(surface.evaluated)
            for index, material in enumerate(materials[: len(mesh.materials)]):
                mesh.materials[index] = material
        return self._meshes[key]


def _invertible(matrix: Floats) -> Floats:
    """Give a flattened matrix some thickness. A plane whose Z is scaled to 0 renders, but a game needs an inverse."""
    turn, sizes, back = np.linalg.svd(matrix[:3, :3])
    invertible = matrix.copy()
    invertible[:3, :3] = matrix[:3, :3] if sizes[2] > 1e-6 else turn * np.maximum(sizes, 1e-4) @ back
    return invertible
