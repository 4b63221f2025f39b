"""A scene's own settings, the colour configuration and the computer do not change a bake."""

import ctypes
import os
import subprocess
import sys
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from PIL import Image
from support import scenes
from support.bakes import SMALL, Baked, bake_here, configure, painted, principled
from support.project import ROOT

from camon_addon import api
from camon_addon.blender.impostors import baking, devices
from camon_addon.blender.impostors.job import Gpus
from camon_addon.core import child_processes
from camon_addon.impostors import limits

BRICK = [200, 40, 30]


def growing_box():
    box = painted(scenes.hero(size=(1, 1, 1)), principled((0.5, 0.2, 0.1)))
    box.modifiers.new("Smooth", "SUBSURF")
    scenes.animate(box, "scale", {1: (1, 1, 1), 9: (1, 1, 3)})
    return box


def set_up_for_a_film(scene):
    render, view = scene.render, scene.view_settings
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    render.use_border = render.use_crop_to_border = render.use_multiview = render.use_stamp = True
    render.use_motion_blur = render.use_simplify = render.use_freestyle = render.film_transparent = True
    render.border_max_x, render.pixel_aspect_x, render.resolution_percentage = 0.3, 2, 25
    render.simplify_subdivision_render, render.frame_map_new, scene.cycles.film_exposure = 0, 200, 3
    view.view_transform, view.exposure, view.gamma, view.use_curve_mapping = "Filmic", 2, 0.5, True
    scene.view_layers[0].material_override = bpy.data.materials.new("Clay")
    scene.sequence_editor_create().strips.new_scene("Shot", bpy.data.scenes.new("Other"), 1, 1)


@pytest.mark.parametrize("animation", ["STILL", "RANGE"])
def test_render_output_colour_and_time_settings_leave_the_bake_as_it_is(animation, tmp_path):
    bakes = []
    for is_film in (False, True):
        bpy.ops.wm.read_homefile(use_empty=True)
        box = growing_box()
        if is_film:
            set_up_for_a_film(bpy.context.scene)
        bpy.context.scene.frame_set(10 if is_film else 5)  # the same moment, since the film plays at half speed
        bakes.append(bake_here(box, tmp_path / str(is_film), views=1, cell=32, animation=animation, frames=2))
    assert bakes[0].data == bakes[1].data
    assert all(np.array_equal(bakes[0].page(name), bakes[1].page(name)) for name in ("albedo", "normal", "orm"))


def test_a_file_that_packs_automatically_bakes_with_an_image_missing(scene, tmp_path):
    image = bpy.data.images.new("Lost", 4, 4)
    image.source, image.filepath, image.use_fake_user = "FILE", str(tmp_path / "lost.png"), True
    bpy.data.use_autopack = True
    try:
        assert api.bake_impostor(configure(scenes.hero(), **SMALL), tmp_path).files[0].is_file()
        assert bpy.data.use_autopack
    finally:
        bpy.data.use_autopack = False


def check_a_texture_keeps_its_colours(folder):
    Image.new("RGB", (4, 4), tuple(BRICK)).save(folder / "brick.png")

    def textured(graph):
        colour = graph.node("ShaderNodeTexImage", image=bpy.data.images.load(str(folder / "brick.png")))[0]
        return principled(colour, Roughness=0.25, Emission_Color=colour, Emission_Strength=1)(graph)

    box = configure(painted(scenes.hero(size=(1, 1, 1)), textured), **SMALL, use_emission=True)
    baked = Baked(api.bake_impostor(box, folder).files[0])
    wanted = {"albedo": BRICK, "emission": BRICK, "normal": [128, 128, 255], "orm": [255, 64, 0]}
    for name, colour in wanted.items():
        assert baked.at(name, 0, 0.5)[:3] == pytest.approx(colour, abs=1), name
    error = api.compare_impostor(box, views=1).colour_error
    assert error < 2, error


@pytest.mark.slow
@pytest.mark.skipif(bpy.app.version < (5, 0), reason="files have a working space since Blender 5.0")
@pytest.mark.parametrize("space", ["ACEScg", "Linear Rec.2020"])
def test_a_texture_keeps_its_colours_in_any_working_space(space, scene, tmp_path):
    bpy.ops.wm.set_working_color_space(working_space=space)
    check_a_texture_keeps_its_colours(tmp_path)


@pytest.mark.slow
def test_a_texture_keeps_its_colours_under_an_aces_config(tmp_path):
    bpy.utils.expose_bundled_modules()
    ocio = pytest.importorskip("PyOpenColorIO")
    config = ocio.Config.CreateFromBuiltinConfig("cg-config-v2.1.0_aces-v1.3_ocio-v2.3")
    (tmp_path / "aces.ocio").write_text(config.serialize())
    program = (
        f"import os, pathlib, {__name__} as tests; "
        "tests.check_a_texture_keeps_its_colours(pathlib.Path.cwd()); os._exit(0)"
    )
    places = {
        "OCIO": str(tmp_path / "aces.ocio"),
        "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests"), str(ROOT / "tests/impostors")]),
    }
    subprocess.run([sys.executable, "-c", program], env=os.environ | places, cwd=tmp_path, check=True)


@pytest.mark.skipif(not bpy.app.build_options.cycles_osl, reason="this Blender has no Open Shading Language")
def test_a_script_node_bakes_if_the_scene_uses_osl(scene, tmp_path):
    bpy.utils.expose_bundled_modules()  # Cycles compiles the script with one of them
    scene.render.engine, scene.cycles.shading_system = "CYCLES", True
    script = bpy.data.texts.new("green.osl")
    script.from_string("shader green(output color Color = 0) { Color = color(0, 1, 0); }")
    box = painted(scenes.hero(), lambda g: principled(g.node("ShaderNodeScript", script=script)[0])(g))
    baked = bake_here(box, tmp_path, views=1, cell=32)
    assert baked.at("albedo", 0, 0.5).tolist() == [0, 255, 0, 255]
    assert baked.at("normal", 0, 0.5) == pytest.approx([128, 128, 255, 255], abs=1)
    assert (0.5 - baked.at("depth", 0, 0.5)[0] / 255) * baked.data["depth_range"] == pytest.approx(0.2, abs=0.01)


@pytest.fixture
def cuda_preferences():
    """Cycles' real preferences, with a GPU that this computer lacks."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    preferences.compute_device_type, device = "CUDA", preferences.devices.add()
    device.id, device.type, device.use = "CUDA_0", "CUDA", True
    yield preferences
    preferences.devices.clear()
    for name in ("compute_device_type", *devices.OPTIONS):
        preferences.property_unset(name)


def test_the_gpus_are_used_with_their_options_unless_the_cpu_is_needed(scene, cuda_preferences):
    cuda_preferences.metalrt, cuda_preferences.use_hiprt, cuda_preferences.use_oneapirt = "OFF", True, False
    gpus = devices.gpus_for(scene, "AUTO")
    assert (gpus.kind, gpus.ids, devices.gpus_for(scene, "CPU")) == ("CUDA", ("CUDA_0",), Gpus())
    cuda_preferences.metalrt, cuda_preferences.use_hiprt, cuda_preferences.use_oneapirt = "ON", False, True
    devices.use_gpus(scene, gpus)
    assert [getattr(cuda_preferences, name) for name in ("metalrt", "use_hiprt", "use_oneapirt")] == [
        "OFF",
        True,
        False,
    ]
    scene.cycles.shading_system = True
    assert devices.gpus_for(scene, "AUTO") == Gpus()


def test_a_bake_whose_gpu_crashes_is_done_on_the_cpu(scene, tmp_path, monkeypatch):
    def crashing_on_gpus(module, scratch):
        if "CUDA" in (scratch / "job.json").read_text():
            return subprocess.CompletedProcess([], -11, "Illegal address in CUDA queue")
        return (yield from run(module, scratch))

    run = child_processes.run
    monkeypatch.setattr(child_processes, "run", crashing_on_gpus)
    monkeypatch.setattr(baking, "gpus_for", lambda *_: Gpus("CUDA", ("CUDA_0",)))
    (path,), (note,) = api.bake_impostor(configure(scenes.hero(), **SMALL), tmp_path)
    assert "The GPU (CUDA) failed" in note and Baked(path).at("albedo", 0, 1)[3] == 255


def test_on_windows_the_memory_is_asked_of_the_system(monkeypatch):
    def global_memory_status(reference):
        fields = (ctypes.c_uint64 * 8).from_address(ctypes.addressof(reference._obj))
        if fields[0] == 64:  # Windows refuses a structure that does not state its own size
            fields[1] = 6 * 2**30
        return fields[0] == 64

    kernel = SimpleNamespace(GlobalMemoryStatusEx=global_memory_status)
    with monkeypatch.context() as windows:
        windows.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
        windows.setattr(sys, "platform", "win32")
        found = limits.installed_memory()
    assert found == 6 * 2**30


def test_a_child_in_an_excluded_collection_is_not_baked(scene, tmp_path):
    crate = scenes.box("Crate", (1, 1, 1), (0, 0, 0))
    scenes.collection("Spare Outfits", scenes.box("Cloak", (3, 3, 3), (0, 0, 0), crate))
    scene.view_layers[0].layer_collection.children["Spare Outfits"].exclude = True
    assert bake_here(crate, tmp_path).data["world_size"] < 2
