"""Install a zip and press its buttons, in a Python that has bpy and nothing else.

Usage: python installed_zip.py ZIP, with BLENDER_USER_RESOURCES naming a scratch folder.
"""

import importlib
import importlib.util
import os
import sys
from pathlib import Path

import bpy

MODULE = "bl_ext.user_default.camon"
JOBS = '[[job]]\ncommand = "solve"\nfile = "walk.blend"\nsubject = "Cylinder"\nout = "solved.blend"\n'


def walk_behind_a_wall():
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_plane_add(size=50)
    bpy.ops.mesh.primitive_cube_add(location=(0, -2, 2), scale=(1, 0.2, 2))
    bpy.ops.mesh.primitive_cylinder_add(radius=0.25, depth=1.8)
    bpy.context.scene.frame_end = 72
    for frame, x in ((1, -2), (72, 2)):
        bpy.context.object.location = (x, 0, 0.9)
        bpy.context.object.keyframe_insert("location", frame=frame)


def command(*arguments):
    """What `blender --command camon` calls."""
    return sys.modules[MODULE]._run_command(list(map(str, arguments)))


def assert_no_policy_warning():
    addon_utils = importlib.import_module("addon_utils")
    addon_utils._extensions_warnings_get._is_first = True  # it keeps its first answer
    assert addon_utils._extensions_warnings_get() == {}


def main(archive):
    assert importlib.util.find_spec("scipy") is None, "this check needs an environment with bpy alone"
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    assert MODULE in bpy.context.preferences.addons
    assert "scipy" not in sys.modules
    walk_behind_a_wall()
    folder = Path(os.environ["BLENDER_USER_RESOURCES"])
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "walk.blend"), copy=True)
    (folder / "jobs.toml").write_text(JOBS)
    if "no-wheels" in archive:
        try:
            bpy.ops.camon.solve_camera()
        except RuntimeError as error:
            assert "needs scipy and networkx" in str(error)
        else:
            raise AssertionError("solved without scipy")
        assert command("bake", folder / "walk.blend", "--out", folder) == 1
        assert_no_policy_warning()
        return
    assert bpy.ops.camon.solve_camera() == {"FINISHED"}
    assert bpy.context.scene.camera.animation_data.action
    bpy.ops.camon.position_pick(column=0, row=1)
    shot = bpy.context.scene.camon.shots[0]
    for shot.solver in ("HYBRID", "REACTIVE", "PARETO", "FOLLOW"):
        report = importlib.import_module(f"{MODULE}.camon_addon.api").solve_shot(shot)
        assert (report.ray_caster, report.wall_crossings) == ("embree", 0)
        assert report.visibility > 0.9
    assert "moocore" in sys.modules
    (presets,) = bpy.utils.preset_paths("camon/shots")
    shot.solver = "HYBRID"
    bpy.ops.camon.preset_apply(filepath=f"{presets}/Wide.py")
    for button in (bpy.ops.camon.find_alternatives, bpy.ops.camon.apply_alternative, bpy.ops.camon.solve_all):
        assert button() == {"FINISHED"}
    assert bpy.context.scene.camera.data.lens == 24
    bpy.context.scene.camon.level.player = bpy.data.objects["Cylinder"]
    level_file = str(folder / "level.camon.json")
    assert bpy.ops.camon.zone_add() == bpy.ops.camon.level_export(filepath=level_file) == {"FINISHED"}
    assert bpy.ops.camon.level_import(filepath=level_file) == bpy.ops.camon.level_bake() == {"FINISHED"}
    game = Path(level_file).with_name("game")
    assert bpy.ops.camon.godot_export(directory=str(game)) == {"FINISHED"}
    assert (game / "addons/camon/director/camon_director.gd").is_file() and (game / "project.godot").is_file()
    cylinder = bpy.context.view_layer.objects.active = bpy.data.objects["Cylinder"]
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj == cylinder)
    cylinder.camon.impostor.cell, bpy.context.scene.camon.impostors.folder = 16, str(Path(level_file).parent)
    assert bpy.ops.camon.bake_impostor() == {"FINISHED"}
    assert "Cylinder Impostor" in bpy.data.objects
    bpy.ops.preferences.addon_disable(module=MODULE)
    assert not hasattr(bpy.context.scene, "camon")
    bpy.ops.preferences.addon_enable(module=MODULE)
    assert len(bpy.context.scene.camon.shots) == 1
    assert command("batch", folder / "jobs.toml") == 0 and (folder / "solved.blend").is_file()
    assert command("demo", "--out", folder) == command("batch", folder / "jobs.toml", "--scheduler", "none") == 1
    assert_no_policy_warning()


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    finally:
        importlib.import_module("addon_utils").disable(MODULE)  # bpy 4.5 hangs at exit while classes are registered
    print(f"Blender {bpy.app.version_string} ran {sys.argv[1]}")
