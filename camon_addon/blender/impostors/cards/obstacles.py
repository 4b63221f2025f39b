"""Finding what a crowd must stay out of. The footprints are kept as the crowd object's own mesh."""

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ....core.progress import drain
from ....geometry.arrays import Floats, transform
from ....geometry.meshes import Mesh, join, transform_bounds
from ....geometry.rays.casters import RayTree
from ....impostors.footprints import Footprints
from ...data.keys.animation import moves_itself
from ...data.narrowing import mesh_of
from ...properties.access import bake_settings
from ...properties.part_roles import WIRE_ROLES, role_of
from ...scene.members import lineage, posing_armature
from ...scene.ray_casters import choose_caster
from ...scene.render_graph import render_graph
from ...scene.surfaces import MeshReader, Surface, is_fog, rendered_surfaces
from .replaced import replaced_copies_shown


def footprints_on(ground: Object, scene: Scene, member_height: float) -> Floats:
    """Return the corners (n, 4, 3) of rectangles that cover what stands on the ground. Curves have none."""
    found: list[Floats] = []
    if ground.type == "MESH":
        with replaced_copies_shown(scene), render_graph(scene, scene.view_layers[0]) as graph:
            own = graph.add(ground.copy())  # the ground itself may well be hidden
            own.hide_render, own.visible_camera = False, True

            def visit(depsgraph: Depsgraph) -> None:
                found.extend(_footprints(depsgraph, own, ground, member_height))

            drain(graph.visit([scene.frame_current], visit))
    return np.reshape(found, (-1, 4, 3))


def store_footprints(crowd: Object, rectangles: Floats) -> None:
    faces = np.arange(4 * len(rectangles)).reshape(-1, 4)
    mesh_of(crowd).clear_geometry()
    mesh_of(crowd).from_pydata(rectangles.reshape(-1, 3).tolist(), [], faces.tolist())


def _footprints(depsgraph: Depsgraph, ground: Object, twin: Object, member_height: float) -> Floats:
    parts = [(MeshReader().read(each.evaluated), each.matrix) for each in rendered_surfaces(depsgraph, {ground})]
    if not any(len(mesh.triangles) for mesh, _ in parts):
        return np.zeros((0, 4, 3))
    floor = join([Mesh(transform(matrix, mesh.vertices).astype(np.float32), mesh.triangles) for mesh, matrix in parts])
    caster, trees = choose_caster(), dict[int, tuple[Mesh, RayTree] | None]()
    footprints = Footprints(floor, caster.ray_tree(floor), member_height)
    for surface in rendered_surfaces(depsgraph):
        if surface.owner in (ground, twin) or not _stands_over(surface, floor.bounds, member_height):
            continue
        if (key := mesh_of(surface.evaluated).as_pointer()) not in trees:
            mesh = MeshReader().read(surface.evaluated)
            trees[key] = (mesh, caster.ray_tree(mesh)) if len(mesh.triangles) else None
        if shape := trees[key]:
            footprints.mark(*shape, surface.matrix)
    return footprints.rectangles()


def _stands_over(surface: Surface, ground: Floats, member_height: float) -> bool:
    """Whether a surface is still scenery, above the ground's box, and more than grass."""
    owner, evaluated = surface.owner, surface.evaluated
    if evaluated.type != "MESH" or bake_settings(owner).is_stand_in or not np.isfinite(surface.matrix).all():
        return False
    corners = np.array(evaluated.bound_box, dtype=float)
    low, high = transform_bounds(surface.matrix, np.array([corners.min(axis=0), corners.max(axis=0)]))
    if (high < ground[0]).any() or (low > ground[1])[:2].any() or (high - low).max() < member_height / 4:
        return False
    is_alive = posing_armature(surface.source) or any(map(moves_itself, lineage(owner)))
    return not (is_alive or role_of(surface.source) in WIRE_ROLES or is_fog(evaluated))
