"""What see-through materials cost a solve: one walk through a wood of leaf cards, with each kind of material."""

import time

import bpy
import numpy as np
from common import isolated, print_table

from camon_addon import api

CARDS, FRAMES = 20_000, 300
KINDS = ("Opaque", "Backface Culling", "Alpha 0.5", "Cut out by an image")


def leaf_material(kind: str) -> bpy.types.Material:
    material = bpy.data.materials.new(kind)
    material.use_nodes, material.use_backface_culling = True, kind == "Backface Culling"
    tree = material.node_tree
    assert tree
    alpha = tree.path_resolve('nodes["Principled BSDF"].inputs["Alpha"]')
    if kind == "Alpha 0.5":
        alpha.default_value = 0.5
    if kind == "Cut out by an image":
        texture, image = tree.nodes.new("ShaderNodeTexImage"), bpy.data.images.new("Leaves", 512, 512, alpha=True)
        assert isinstance(texture, bpy.types.ShaderNodeTexImage)
        image.path_resolve("pixels").foreach_set(np.repeat(np.arange(512**2) % 64 < 20, 4).astype(np.float32))
        texture.image = image
        tree.links.new(texture.path_resolve('outputs["Alpha"]'), alpha)
    return material


def measure(kind: str) -> tuple[float, float]:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.data.scenes[0]
    scene.frame_end, rng = FRAMES, np.random.default_rng(0)
    places = rng.uniform((-20, 1, 0), (20, 20, 5), (CARDS, 1, 3))
    places[::2, :, 1] *= -1  # either side of a path along X
    sides = 0.2 * rng.normal(size=(2, CARDS, 1, 3))
    corners = places + sides[0] * [[-1], [1], [1], [-1]] + sides[1] * [[-1], [-1], [1], [1]]
    mesh = bpy.data.meshes.new("Wood")
    mesh.from_pydata(corners.reshape(-1, 3).tolist(), [], np.arange(4 * CARDS).reshape(-1, 4).tolist())
    mesh.uv_layers.new()
    mesh.materials.append(leaf_material(kind))
    scene.collection.objects.link(bpy.data.objects.new("Wood", mesh))
    bpy.ops.mesh.primitive_plane_add(size=60)
    bpy.ops.mesh.primitive_cylinder_add(radius=0.25, depth=1.8)
    hero = bpy.data.objects["Cylinder"]
    for frame, x in ((1, -8), (FRAMES, 8)):
        hero.location = x, 0, 0.9
        hero.keyframe_insert("location", frame=frame)
    api.solve_camera(hero, frames=(1, 2))  # imports are not timed
    began = time.process_time()
    report = api.solve_camera(hero)
    return time.process_time() - began, report.visibility


def main() -> None:
    runs = [isolated(measure, kind) for kind in KINDS]
    rows = [
        [kind, f"{seconds:.1f}", f"{seconds / runs[0][0]:.2f}", f"{visibility:.3f}"]
        for kind, (seconds, visibility) in zip(KINDS, runs, strict=True)
    ]
    print_table("Solving among leaf cards", ["Material", "Time, s", "Times the opaque", "Visibility"], rows)


if __name__ == "__main__":
    main()
