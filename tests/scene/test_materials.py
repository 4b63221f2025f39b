"""Materials decide what is seen, as they do in the render."""

import bpy
import numpy as np
import pytest
from support import materials, render_settings, scenes
from support.footage import causes, watch
from support.materials import Nodes, card, lower_part

from camon_addon import api


@pytest.fixture
def shot(scene):
    scene.frame_end = 3
    materials.glowing_hero()
    scenes.camera().data.lens = 50
    return materials.pin_in_front(api.add_shot("Hero"))


def in_a_group():
    nodes, group = Nodes(), bpy.data.node_groups.new("Fade", "ShaderNodeTree")
    group.interface.new_socket("Amount", socket_type="NodeSocketFloat")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    start, reroute, shader, end = map(
        group.nodes.new, ("NodeGroupInput", "NodeReroute", "ShaderNodeBsdfPrincipled", "NodeGroupOutput")
    )
    for source, target in ((start, reroute.inputs[0]), (reroute, shader.inputs["Alpha"]), (shader, end.inputs[0])):
        group.links.new(source.outputs[0], target)
    return nodes.with_surface(nodes.add("Group", {"Amount": 0.25}, node_tree=group))


def muted_math():
    nodes = Nodes()
    value = nodes.add("Value")
    value.outputs[0].default_value = 0.3
    return nodes.with_inputs(Alpha=nodes.add("Math", {0: value, 1: 1}, mute=True))


def clear_to_shadows_only():
    nodes = Nodes()
    return nodes.mixed_with_clear(nodes.add("LightPath").outputs["Is Camera Ray"])


def fresnel_pane():
    nodes = Nodes()
    return nodes.mixed_with_clear(nodes.add("Fresnel", {"IOR": 1.5}))


def ramp_and_range():
    nodes = Nodes()
    ramp = nodes.add("ValToRGB", {0: nodes.add("Invert", {"Color": (0.4, 0.4, 0.4, 1)})})
    return nodes.with_inputs(Alpha=nodes.add("MapRange", {0: ramp, 3: 0.2, 4: 0.7}))


def opaque_mix_of_noise():
    nodes = Nodes()
    return nodes.with_surface(nodes.add("MixShader", {0: nodes.add("TexNoise"), 1: nodes.principled}))


VISIBLE_THROUGH = {
    "opaque": (lambda: Nodes().material, 0),
    "empty slot": (lambda: None, 0),
    "half clear": (lambda: materials.constant_alpha(0.5), 0.5),
    "leaf card": (lambda: materials.cut_out(lower_part(0.02)), 1),
    "lower half": (lambda: materials.cut_out(lower_part(0.5)), 0.5),
    "mask below its cutoff": (lambda: materials.gltf_mask(0.4 * lower_part(0.9)), 1),
    "mask above its cutoff": (lambda: materials.gltf_mask(0.6 * lower_part(0.9)), 0),
    "glass": (materials.glass, 1),
    "green glass": (lambda: materials.glass(colour=(0.1, 0.6, 0.2, 1)), 1),
    "frosted glass": (lambda: materials.glass(roughness=0.6), 0),
    "black glass": (lambda: materials.glass(colour=(0, 0, 0, 1)), 0),
    "Glass BSDF": (lambda: (n := Nodes()).with_surface(n.add("BsdfGlass", {"Roughness": 0})), 1),
    "node group": (in_a_group, 0.75),
    "muted node": (muted_math, 0.7),
    "light path": (clear_to_shadows_only, 0),
    "fresnel": (fresnel_pane, 0.96),
    "ramp and range": (ramp_and_range, 0.5),
    "opaque mix of noise": (opaque_mix_of_noise, 0),
}


@pytest.mark.parametrize("name", VISIBLE_THROUGH)
def test_visibility_through_a_card(shot, name):
    make, visible = VISIBLE_THROUGH[name]
    card(make())
    report = api.solve_shot(shot)
    assert report.visibility == pytest.approx(visible, abs=0.03)
    assert ("behind Card" in causes(report)) == (visible < 0.9)
    assert not any("cannot read" in note for note in report.notes)


@pytest.mark.parametrize(
    ("engine", "faces_front", "is_mirrored", "moves", "visible"),
    [
        ("", False, False, False, 1),
        ("", True, False, False, 0),
        ("", False, True, False, 1),
        ("", True, True, True, 0),
        ("", False, True, True, 1),
        ("CYCLES", False, False, False, 0),
        ("BLENDER_WORKBENCH", False, False, False, 0),
    ],
)
def test_a_culled_wall_hides_from_the_front_and_where_the_engine_ignores_culling(
    shot, scene, engine, faces_front, is_mirrored, moves, visible
):
    wall = card(materials.culled(), faces_front=faces_front)
    wall.scale.x, scene.render.engine = -1 if is_mirrored else 1, engine or scene.render.engine
    if moves:
        scenes.animate(wall, "location", {1: (0, -2, 0.9), 3: (0.1, -2, 0.9)})
    assert api.solve_shot(shot).visibility == visible


@pytest.mark.parametrize("caster", ["embree", "mathutils"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("kind", ["two culled faces", "decal on a wall"])
def test_a_surface_is_not_missed_behind_another_in_the_same_place(shot, monkeypatch, caster, order, kind):
    monkeypatch.setenv("CAMON_RAY_CASTER", caster)
    front = materials.culled() if kind == "two culled faces" else Nodes().material
    other = materials.culled() if kind == "two culled faces" else materials.constant_alpha(0.1)
    cards = [card(front), card(other, faces_front=False)][::order]
    scenes.select(*cards)
    bpy.context.view_layer.objects.active = cards[0]
    bpy.ops.object.join()
    assert api.solve_shot(shot).visibility == 0


def test_layers_multiply_up_to_the_bounces_of_cycles(shot, scene):
    for index in range(4):
        card(materials.constant_alpha(0.2), y=-1 - index / 2)
    scene.render.engine = "CYCLES"
    assert api.solve_shot(shot).visibility == pytest.approx(0.8**4, abs=1e-3)
    scene.cycles.transparent_max_bounces = 2
    assert api.solve_shot(shot).visibility == 0


def procedural():
    nodes = Nodes("Odd")
    return nodes.with_inputs(Alpha=nodes.add("TexNoise"))


def keyed():
    nodes = Nodes("Odd")
    scenes.animate(nodes.principled.inputs["Alpha"], "default_value", {1: 0, 3: 1})
    return nodes.material


def missing_image():
    nodes = Nodes("Odd")
    image = bpy.data.images.new("Gone", 1, 1)
    image.source, image.filepath = "FILE", "//gone.png"
    return nodes.with_inputs(Alpha=nodes.add("TexImage", image=image).outputs["Alpha"])


@pytest.mark.parametrize(
    ("make", "cause"), [(procedural, "Noise Texture"), (keyed, "animated"), (missing_image, "Gone")]
)
def test_what_cannot_be_read_is_opaque_with_a_note(shot, make, cause):
    card(make())
    report = api.solve_shot(shot)
    assert report.visibility == 0
    assert [note for note in report.notes if "'Odd'" in note and cause in note and "counts as opaque" in note]


def test_glass_that_eevee_would_not_trace_gets_a_note(shot, scene):
    material = card(materials.glass()).active_material
    assert "Raytraced Transmission" in " ".join(api.solve_shot(shot).notes)
    scene.eevee.use_raytracing = material.use_raytrace_refraction = True
    assert "Raytraced" not in " ".join(api.solve_shot(shot).notes)


@pytest.mark.parametrize(
    ("mode", "alpha", "visible"), [("SEE_THROUGH", 0.7, 1), ("IGNORE", 0.7, 1), ("OPAQUE", 0.1, 0)]
)
def test_an_exception_overrides_the_material(shot, mode, alpha, visible):
    rule = shot.obstacle_rules.add()
    rule.collection, rule.mode = scenes.collection("Panes", card(materials.constant_alpha(alpha))), mode
    assert api.solve_shot(shot).visibility == visible


def test_the_view_layers_material_override_counts(shot, scene):
    card(materials.glass())
    scene.view_layers[0].material_override = Nodes().material
    assert api.solve_shot(shot).visibility == 0


@pytest.mark.parametrize("moves", [False, True])
def test_a_second_solve_sees_an_edited_material(shot, scene, moves):
    scene.frame_end = 30
    pane = card(materials.cut_out(lower_part(0.02)))
    if moves:
        scenes.animate(pane, "location", {1: (0, -2, 0.9), 30: (0.1, -2, 0.9)})
    assert api.solve_shot(shot).visibility == 1
    bpy.data.images["Alpha"].pixels = np.repeat(lower_part(0.98).ravel(), 4).astype(float).tolist()
    assert api.solve_shot(shot).visibility == 0


def test_an_invisible_collision_box_is_no_part_of_the_subject(scene):
    scene.frame_end = 2
    hero, _ = scenes.stage()
    scenes.box("Hitbox", (4, 4, 6), (0, 0, 3), hero).data.materials.append(materials.constant_alpha(0))
    api.solve_camera("Hero", size=0.5)
    assert watch(hero).sizes == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("solver", ["hybrid", "reactive", "pareto"])
@pytest.mark.parametrize("kind", ["glass case", "outline shell"])
def test_the_camera_films_a_subject_from_outside_its_see_through_shell(scene, solver, kind):
    scene.frame_end = 10
    hero, _ = scenes.stage()
    shell = scenes.box("Shell", (0.9, 0.9, 2.2), (0, 0, 1))
    shell.data.materials.append(materials.glass() if kind == "glass case" else materials.culled())
    if kind == "outline shell":
        shell.data.flip_normals()
    report = api.solve_camera("Hero", size=0.5, view="front", solver=solver)
    footage = watch(hero)
    assert report.visibility > 0.99
    assert footage.sizes == pytest.approx(0.5, abs=0.1)
    assert np.abs(footage.azimuths).max() < 15


def test_glass_stays_solid(scene):
    hero, _ = scenes.stage()
    scenes.animate(hero, "location", {1: (0, -1, 0), 60: (0, 4, 0)})
    for x in (-2.5, 2.5):
        card(materials.glass(), y=-2, size=(4.9, 12)).location.x = x
    report = api.solve_camera("Hero", size=0.7, view="front")
    assert (watch(step=0.25).crossings, report.visibility) == (0, 1)


def test_the_camera_does_not_film_from_under_a_culled_floor(scene):
    scene.frame_end = 5
    scenes.hero()
    bpy.ops.mesh.primitive_plane_add(size=50)
    bpy.context.object.data.materials.append(materials.culled())
    assert np.array(api.solve_camera("Hero", view=(0, -40)).path)[:, 2].min() > 0


def random_material(rng):
    makers = [
        lambda: materials.constant_alpha(rng.uniform(0, 0.8)),
        lambda: materials.cut_out(lower_part(rng.random())),
        lambda: materials.gltf_mask(np.kron(rng.random((6, 6)), np.ones((8, 8))), rng.uniform(0.4, 0.9)),
        lambda: materials.tiled_mask(lower_part(0.4), rng.uniform(1, 3), rng.uniform(0, 3)),
        materials.glass,
        materials.culled,
    ]
    material = makers[rng.integers(len(makers))]()
    material.use_backface_culling |= rng.random() < 0.3
    return material


@pytest.mark.parametrize("seed", range(12))
def test_the_report_agrees_with_a_render_of_a_random_scene(shot, scene, tmp_path, seed):
    rng = np.random.default_rng(seed)
    for index in range(rng.integers(1, 4)):
        obj = card(random_material(rng), -1 - index, rng.uniform(1, 3, 2), faces_front=rng.random() < 0.5)
        obj.location.x, obj.scale.x, obj.rotation_euler.y = (
            rng.uniform(-0.6, 0.6),
            rng.choice([-1, 1]),
            rng.uniform(0, 6),
        )
        if rng.random() < 0.4:
            scenes.animate(obj, "location", {1: obj.location[:], 3: (rng.uniform(-2, 2), *obj.location[1:])})
        elif rng.random() < 0.3:
            scenes.instance(scenes.collection("Kit", obj, link=False), location=(0, 0, 0.2))
    for index in rng.permutation(len(render_settings.HARMLESS))[:3]:
        render_settings.HARMLESS[index](scene)
    scene.render.engine = rng.choice([scene.render.engine, "CYCLES"])
    scene.render.frame_map_new = int(rng.choice([100, 100, 60, 200]))
    reported = np.array(api.solve_shot(shot).frame_visibility)[[0, 2]]
    scene.render.use_compositing = scene.render.use_freestyle = scene.render.use_render_cache = False
    # 128 sample points resolve a share to about this much.
    assert reported == pytest.approx(materials.rendered_visibility([1, 3], tmp_path), abs=0.06)
