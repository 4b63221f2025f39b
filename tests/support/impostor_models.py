"""Small models, each baked, exported as glTF and compared in Blender, for Godot to draw."""

import math
import shutil
from pathlib import Path

import bpy
import numpy as np

from camon_addon.blender.data.blend_files import quiet
from camon_addon.blender.impostors import baking
from camon_addon.blender.impostors.child.comparing import render_both
from camon_addon.blender.impostors.job import ChildJob
from camon_addon.cli.demo.props import add_object, empty_scene, material, solid
from camon_addon.core.progress import drain
from camon_addon.impostors.metadata import read_impostor
from camon_addon.impostors.views import towards
from support import scenes
from support.bakes import SMALL, bake_here, configure

DISTANCE = 20.0
# Eight sides, none of them a baked view, and above.
DIRECTIONS = towards(np.radians([*range(10, 360, 45), 0]), np.radians([15] * 8 + [90]))


def tower():
    """No two sides are alike."""
    root, stone = add_object("Tower", None), material("Stone", (0.6, 0.6, 0.55))
    solid("Keep", "column", (1.1, 1.1, 1.6), (0, 0, 0.8), stone, root)
    solid("Dome", "ball", (1.2, 1.2, 1.2), (0, 0, 1.8), material("Copper", (0.1, 0.5, 0.3)), root)
    solid("Porch", "box", (0.8, 0.6, 0.8), (0.8, -0.2, 0.4), material("Brick", (0.7, 0.08, 0.05)), root)
    return root


def mill():
    """Its sail stands well clear of it, and shades it."""
    root = tower()
    solid("Sail", "box", (0.3, 0.1, 2.2), (-0.1, -1.1, 1.3), material("Cloth", (0.8, 0.7, 0.3)), root)
    return root


def lamp():
    """A glowing ball on a metal one."""
    root, glow, metal = add_object("Lamp", None), material("Glow", (0.1, 0.1, 0.1)), material("Metal", (0.9, 0.6, 0.2))
    inputs = glow.node_tree.nodes["Principled BSDF"].inputs
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (0.1, 0.3, 0.8, 1), 1
    metal.node_tree.nodes["Principled BSDF"].inputs["Metallic"].default_value = 1
    solid("Bulb", "ball", (1, 1, 1), (0, 0, 1.5), glow, root)
    solid("Foot", "ball", (1, 1, 1), (0, 0, 0.5), metal, root)
    return root


def walker():
    """Its walk of a second mirrors itself half a cycle on. It also bows, once."""
    rig = add_object("Walker", bpy.data.armatures.new("Walker"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, x in (("trunk", 0), ("left", 0.2), ("right", -0.2)):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = (x, 0, 0.9), (x, 1, 0.9)
    bpy.ops.object.mode_set(mode="OBJECT")
    coat, skin = material("Coat", (0.7, 0.7, 0.7)), material("Skin", (0.85, 0.55, 0.38))
    for bone, part in (
        ("trunk", solid("Body", "column", (0.8, 0.6, 0.7), (0, 0, 1.2), coat)),
        ("trunk", solid("Head", "ball", (0.5, 0.5, 0.5), (0, -0.1, 1.75), skin)),
        ("left", solid("Left", "box", (0.3, 0.3, 0.9), (0.2, 0, 0.45), coat)),
        ("right", solid("Right", "box", (0.3, 0.3, 0.9), (-0.2, 0, 0.45), coat)),
    ):
        part.parent, part.modifiers.new("Rig", "ARMATURE").object = rig, rig
        part.vertex_groups.new(name=bone).add(range(len(part.data.vertices)), 1, "REPLACE")
    swing = {frame: 0.7 * math.sin(math.tau * frame / 24) for frame in range(0, 25, 3)}
    still = {0: 0, 24: 0}
    for name, turns in {
        "Walk": {"trunk": still, "left": swing, "right": {frame: -turn for frame, turn in swing.items()}},
        "Bow": {"trunk": {0: 0, 24: 1.4}, "left": still, "right": still},
    }.items():
        rig.animation_data_create().action = None
        for bone in rig.pose.bones:
            bone.rotation_mode = "XYZ"
            scenes.animate(bone, "rotation_euler", {frame: (turn, 0, 0) for frame, turn in turns[bone.name].items()})
        action = rig.animation_data.action
        action.name, action.use_fake_user = name, True
        clip = rig.camon.impostor.clips.add()
        clip.action, clip.frames = action, 4 if name == "Walk" else 3
    return rig


MODELS = {
    "hemi": (tower, {"layout": "HEMI", "views": 7, "cell": 64, "page_size": "256", "mip_levels": 2}),
    "octa": (tower, {"layout": "OCTA", "views": 9, "cell": 64, "packing": "GRID", "convention": "GODOT"}),
    "ring": (
        walker,
        {"views": 12, "rings": 3, "highest": math.radians(80), "cell": 64, "animation": "ACTIONS", "mirror": "ON"}
        | {"file_format": "TGA", "use_orm": False},
    ),
    "deep": (mill, {"layout": "HEMI", "views": 8, "cell": 64, "page_size": "256", "mip_levels": 2, "use_depth": True}),
    "turned": (tower, {"front": "POS_X", "views": 8}),
    "lamp": (lamp, {"use_emission": True, "use_lit": True, "file_format": "EXR"}),
    "plain": (lamp, {"use_normal": False, "use_orm": False}),
}


def build(name, project, scratch):
    """Leaves `it.glb` and `it.impostor.json` in the project's folder of that name. Returns the metadata and a job."""
    make, settings = MODELS[name]
    scene = empty_scene(1)
    bpy.data.objects.remove(scene.objects["Sun"])
    source, folder = configure(make(), **SMALL | {"use_depth": False} | settings), scratch / name
    folder.mkdir()
    with quiet():
        bpy.ops.export_scene.gltf(filepath=str(folder / "it.glb"))
    job = ChildJob((baking.source_for_child(source, "it"),), scene.name_full, 1.0, str(folder))
    bake_here(source, folder, **settings)
    shutil.copytree(folder, project / name, ignore=lambda _, files: [f for f in files if not f.startswith("it")])
    path = folder / "it.impostor.json"
    return read_impostor(path), job._replace(compares=str(path), distance=DISTANCE)


def frames_for(impostor):
    return [view % impostor.clips[0].frames for view in range(len(DIRECTIONS))]


def drawn_in_blender(impostor, job):
    """The mesh and the stand-in from each of the directions, as Compare renders them."""
    return drain(render_both(job, Path(job.folder), DIRECTIONS, frames_for(impostor)))
