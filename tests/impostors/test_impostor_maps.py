"""What a bake shows: shapes, materials and animation."""

import math
import re

import bpy
import numpy as np
import pytest
from support import scenes
from support.bakes import bake_here, painted, principled

from camon_addon.blender.data.nodes import Graph, geometry_group
from camon_addon.core.errors import CamOnError

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def row_of_boxes(count):
    root = scenes.add_object("Root", None)
    return root, [scenes.box(f"Box {x}", (1, 1, 1), (x, 0, 0.5), root) for x in range(count)]


def test_a_tall_prop_under_turned_and_scaled_parents_keeps_its_size_and_pivot(scene, tmp_path):
    outer = scenes.add_object("Outer", None, (30, -7, 2))
    inner = scenes.add_object("Inner", None, (1, 2, 3), outer)
    outer.rotation_euler.z, outer.scale, inner.rotation_euler.z, inner.scale = 0.7, (2, 2, 2), 1.1, (1.5, 1.5, 1.5)
    prop = scenes.hero((1, 0, 0), size=(0.4, 0.2, 2))
    prop.parent = inner
    baked = bake_here(prop, tmp_path, cell=96, samples=16)
    for index, width in enumerate((1.2, 0.6, 1.2, 0.6)):
        sprite, alpha = baked.sprites[index], baked.sprite(index=index)[..., 3] / 255
        rows, columns = np.indices(alpha.shape) + 0.5
        assert alpha.sum() * baked.texel**2 == pytest.approx(6 * width, rel=0.01)
        middle = np.average(columns, weights=alpha), np.average(rows, weights=alpha) + 3 / baked.texel
        assert (sprite["pivot_x"], sprite["pivot_y"]) == pytest.approx(middle, abs=0.5)


def test_children_collection_instances_and_geometry_nodes_all_appear(scene, tmp_path):
    root, (_, _, generator) = row_of_boxes(3)
    bpy.data.objects.remove(bpy.data.objects["Box 1"])
    placed = scenes.add_object("Placed", None, (1, 0, 0), root)
    placed.instance_type = "COLLECTION"
    placed.instance_collection = scenes.collection("Asset", scenes.box("Inside", (1, 1, 1), (0, 0, 0.5)), link=False)
    graph = Graph(geometry_group("Tower", {}))
    line = graph.node("GeometryNodeMeshLine", 2)
    graph.node(
        "NodeGroupOutput", graph.node("GeometryNodeInstanceOnPoints", line, Instance=graph.node("GeometryNodeMeshCube"))
    )
    generator.modifiers.new("Tower", "NODES").node_group = graph.tree
    scenes.box("Stranger", (9, 9, 9), (0, 0, 0))
    baked = bake_here(root, tmp_path)
    assert [baked.at("albedo", x, z)[3] for x, z in ((0, 0.5), (1, 0.5), (2, 0.5), (2, 1.5), (1, 1.5))] == [255] * 4 + [
        0
    ]
    assert baked.at("albedo", 2, 1.5)[:3] == pytest.approx([231] * 3, abs=1)


def grouped(graph):
    group = bpy.data.node_groups.new("Half Clear", "ShaderNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Shader", in_out=side, socket_type="NodeSocketShader")
    inner = Graph(group)
    mixed = inner.node(
        "ShaderNodeMixShader", 0.5, inner.node("NodeGroupInput"), inner.node("ShaderNodeBsdfDiffuse", BLUE)
    )
    inner.node("NodeGroupOutput", mixed)
    return graph.node("ShaderNodeGroup", graph.node("NodeReroute", principled(RED)(graph)), node_tree=group)


def by_world_x(graph):
    is_far = graph.node("ShaderNodeNewGeometry")[0].parts()[0] > 12
    return graph.node("ShaderNodeBsdfDiffuse", graph.vector(0, is_far, 0))


def test_any_material_gives_the_colour_that_blender_shows(scene, tmp_path):
    root, boxes = row_of_boxes(8)
    root.location.x = 10
    boxes[0].data.materials.append(None)
    painted(boxes[1], grouped)
    painted(boxes[2], by_world_x)
    painted(boxes[3], lambda g: g.node("ShaderNodeBsdfToon", g.node("ShaderNodeVertexColor", layer_name="Paint")))
    boxes[3].data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT").data.foreach_set("color", [0, 1, 1, 1] * 8)
    painted(boxes[4], lambda g: g.node("ShaderNodeEmission", RED, 5))
    painted(boxes[5], lambda g: g.node("ShaderNodeBsdfGlass", GREEN))
    painted(boxes[6], lambda g: g.node("ShaderNodeAddShader", principled(BLUE)(g), g.node("ShaderNodeEmission", GREEN)))
    boxes[7].data.materials.append(bpy.data.materials.new("Plain"))
    baked = bake_here(root, tmp_path, cell=96, use_emission=True)
    wanted = [(231,) * 3, (188, 0, 188), (0, 255, 0), (0, 255, 255), (255, 0, 0), (0, 255, 0), (0, 0, 255), (231,) * 3]
    assert np.array([baked.at("albedo", x + 0.25, 0.5)[:3] for x in range(8)]) == pytest.approx(np.array(wanted), abs=1)
    assert baked.at("albedo", 1.75, 0.5)[:3] == pytest.approx((0, 0, 0))
    assert baked.at("albedo", -2.25, 0.5, index=2)[:3] == pytest.approx((0, 255, 0))  # from behind, too
    assert [baked.at("emission", x, 0.5)[:3].tolist() for x in (5, 6)] == [[0, 0, 0], [0, 255, 0]]


def test_cut_out_alpha_gives_the_same_mask_in_every_map(scene, tmp_path):
    bpy.ops.mesh.primitive_plane_add(rotation=(math.pi / 2, 0, 0))

    def checker(graph):
        flat = graph.node("ShaderNodeTexCoord")["UV"] - (0, 0, 0.01)
        return principled(RED, Alpha=graph.node("ShaderNodeTexChecker", flat, Scale=8)[1])(graph)

    baked = bake_here(painted(bpy.context.object, checker), tmp_path, views=1)
    alpha = baked.sprite()[..., 3]
    assert alpha.sum() / 255 * baked.texel**2 / 4 == pytest.approx(0.5, abs=0.03)
    assert all((baked.sprite(name)[..., 3] == alpha).all() for name in ("normal", "depth", "orm"))
    assert (baked.sprite()[..., :3] == (255, 0, 0)).all()


def test_values_are_exact_under_any_colour_management(scene, tmp_path):
    scene.view_settings.view_transform, scene.view_settings.exposure = "AgX", 2
    root, boxes = row_of_boxes(2)
    for metallic, box in enumerate(boxes):
        painted(box, principled(0.214, Metallic=metallic, Roughness=0.25))
    baked = bake_here(root, tmp_path)
    for x in (0, 1):
        assert baked.at("albedo", x, 0.5) == pytest.approx((128, 128, 128, 255), abs=1)
        assert baked.at("orm", x, 0.5) == pytest.approx((255, 64, 255 * x, 255), abs=1)


@pytest.mark.parametrize("convention", ["CAMON", "GODOT"])
def test_a_sphere_has_analytic_normals_and_depth(scene, tmp_path, convention):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48, location=(5, 5, 5))
    bpy.ops.object.shade_smooth()
    baked = bake_here(bpy.context.object, tmp_path, layout="OCTA", views=3, cell=96, convention=convention)
    for index, sprite in enumerate(baked.sprites):
        rows, columns = np.indices((sprite["height"], sprite["width"])) + 0.5
        x, y = (columns - sprite["pivot_x"]) * baked.texel, (sprite["pivot_y"] - rows) * baked.texel
        inside = np.hypot(x, y) < 0.9
        exact = np.column_stack([x[inside], y[inside], np.sqrt(1 - x[inside] ** 2 - y[inside] ** 2)])
        normals = (baked.sprite("normal", index)[inside][:, :3] / 127.5 - 1) * (
            -1 if convention == "GODOT" else 1,
            1,
            1,
        )
        cosines = (normals * exact).sum(axis=1) / np.linalg.norm(normals, axis=1)
        assert np.degrees(np.arccos(cosines.clip(max=1))).max() < 2
        depths = (0.5 - baked.sprite("depth", index)[inside][:, 0] / 255) * baked.data["depth_range"]
        assert np.abs(depths - exact[:, 2]).max() < 0.01 * baked.data["depth_range"]


def test_no_fringe_bleeding_or_vanishing_down_to_the_promised_mip_level(scene, tmp_path):
    root = scenes.add_object("Root", None)
    for y, colour in ((-0.01, RED), (0.01, BLUE)):
        painted(scenes.solid("Disc", "ball", (1, 0.001, 1), (0, y, 0), None, root), principled(colour))
        for x in np.linspace(-0.45, 0.45, 4):
            painted(scenes.box("Twig", (0.008, 0.001, 1), (x, y, 1), root), principled(colour))
    baked = bake_here(root, tmp_path, views=2, cell=96, mip_levels=3, samples=16)
    page = baked.page("albedo")
    for level, cutoff in enumerate(baked.data["alpha_cutoffs"]):
        size = 2**level
        mip = page.reshape(len(page) // size, size, -1, size, 4).mean(axis=(1, 3))
        for sprite, colour in zip(baked.sprites, (RED, BLUE), strict=True):
            rows, columns = (
                slice(math.floor(sprite[a] / size - 0.5), math.ceil((sprite[a] + sprite[b]) / size + 0.5))
                for a, b in (("y", "height"), ("x", "width"))
            )
            reached = (
                mip[max(rows.start, 0) : rows.stop, max(columns.start, 0) : columns.stop]
                if level
                else mip[rows, columns]
            )
            assert np.abs(reached[..., :3] - np.multiply(colour, 255)).mean() < 3
        assert (mip[..., 3] / 255 > cutoff).mean() == pytest.approx(page[..., 3].mean() / 255, rel=0.15)
    assert len(baked.data["alpha_cutoffs"]) == 4


def action_of(obj, name, path, keys):
    obj.animation_data_clear()
    scenes.animate(obj, path, keys)
    obj.animation_data.action.name, obj.animation_data.action.use_fake_user = name, True
    return obj.animation_data.action


def test_one_shots_and_loops_have_each_pose_exactly_once(scene, tmp_path):
    box = scenes.hero(size=(1, 1, 1))
    tall = {"Once": {1: 1, 6: 2}, "Loop": {0: 1, 4: 2, 8: 1}, "Open": {1: 1, 3: 2}}
    for name, keys in tall.items():
        clip = box.camon.impostor.clips.add()
        clip.action = action_of(box, name, "scale", {frame: (1, 1, z) for frame, z in keys.items()})
    clip.playback = "LOOP"
    baked = bake_here(box, tmp_path, views=1, animation="ACTIONS", cell=96)
    clips = [(clip["name"], clip["first"], clip["frames"], clip["loops"], clip["rate"]) for clip in baked.data["clips"]]
    assert clips == [("Once", 0, 6, False, 30), ("Loop", 6, 8, True, 30), ("Open", 14, 3, True, 30)]
    heights = [1, 1.2, 1.4, 1.6, 1.8, 2, 1, 1.25, 1.5, 1.75, 2, 1.75, 1.5, 1.25, 1, 1.5, 2]
    assert [sprite["pivot_y"] * baked.texel for sprite in baked.sprites] == pytest.approx(heights, abs=0.03)
    assert len({(sprite["x"], sprite["y"]) for sprite in baked.sprites}) == 17


def walker(travel=0.0):
    """Two legs in opposite phase, and a bob."""
    root = scenes.add_object("Walker", None)
    for side in (-1, 1):
        leg = scenes.box("Leg", (0.3, 0.3, 1), (0.3 * side, 0, 0.5), root)
        scenes.animate(leg, "location", {4 * i: (0.3 * side, 0.4 * side * (-1) ** i, 0.5) for i in range(3)})
    scenes.animate(root, "location", {2 * i: (0, -travel * i / 4, 0.2 * (i % 2)) for i in range(5)})
    return root


WALK = {"animation": "RANGE", "frame_start": 0, "frame_end": 8, "frames": 4, "samples": 16}


def test_root_motion_is_removed_and_recorded(tmp_path):
    bakes = []
    for travel in (0, 2):
        bpy.ops.wm.read_homefile(use_empty=True)
        bakes.append(bake_here(walker(travel), tmp_path / str(travel), **WALK))
    assert np.abs(bakes[0].page("albedo") - bakes[1].page("albedo"))[..., 3].mean() < 0.2
    (clip,) = bakes[1].data["clips"]
    assert (*clip["root_motion"].values(), clip["speed"]) == pytest.approx((0, 0, 2, 2 / (8 / 24)), abs=1e-3)
    tops = [bakes[1].sprites[4 * frame]["pivot_y"] * bakes[1].texel for frame in range(4)]
    assert tops == pytest.approx([1, 1.2, 1, 1.2], abs=0.04)


def test_a_mirrored_walk_is_half_a_cycle_on_and_stores_half(tmp_path):
    bakes = []
    for mirror in ("OFF", "AUTO"):
        bpy.ops.wm.read_homefile(use_empty=True)
        bakes.append(bake_here(walker(), tmp_path / mirror, **WALK, views=8, mirror=mirror))
    assert (bakes[1].notes, sum(not sprite["mirrored"] for sprite in bakes[1].sprites)) == ((), 16)
    for index in range(32):
        assert np.abs(bakes[0].sprite(index=index) - bakes[1].sprite(index=index))[..., 3].mean() < 4


@pytest.mark.parametrize(("mirror", "mirrored"), [("ON", 1), ("AUTO", 0)])
def test_a_lopsided_source_gets_a_warning_with_the_difference(scene, tmp_path, mirror, mirrored):
    root, boxes = row_of_boxes(2)
    for box, colour in zip(boxes, (RED, BLUE), strict=True):
        painted(box, principled(colour)).location.x -= 0.5
    baked = bake_here(root, tmp_path, mirror=mirror)
    assert re.search(r"not symmetric.*differ by \d\d+%", baked.notes[0])
    assert sum(sprite["mirrored"] for sprite in baked.sprites) == mirrored


@pytest.mark.parametrize("fault", ["hidden", "clear"])
def test_nothing_visible_is_an_error(scene, tmp_path, fault):
    box = painted(scenes.hero(), principled(RED, Alpha=float(fault != "clear")))
    box.hide_render = fault == "hidden"
    with pytest.raises(CamOnError, match="came out empty"):
        bake_here(box, tmp_path)


@pytest.mark.parametrize("lights", ["FIXED", "SCENE"])
def test_the_lit_map_keeps_its_light_on_one_side_of_the_model(scene, tmp_path, lights):
    sun = scenes.add_object("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.rotation_euler.x = 3, -math.pi / 2  # it shines from behind
    baked = bake_here(scenes.hero(size=(1, 1, 1)), tmp_path, views=2, use_lit=True, lights=lights, mirror="AUTO")
    front, back = (baked.at("lit", 0, 0.5, index)[0] for index in (0, 1))
    assert (front - back if lights == "FIXED" else back - front) > 20
    assert np.ptp(baked.sprite("lit", 1)[..., 0]) < 60  # the sky leaves no rim


def test_the_tint_mask_spares_skin(scene, tmp_path):
    root, boxes = row_of_boxes(4)
    for box, colour in zip(
        boxes, ((0.85, 0.55, 0.38), (0.16, 0.07, 0.035), (0.6, 0.6, 0.6), (0.7, 0.03, 0.03)), strict=True
    ):
        painted(box, principled(colour))
    baked = bake_here(root, tmp_path, tint="AUTO")
    assert [baked.at("tint", x, 0.5)[0] for x in range(4)] == [0, 0, 255, 255]


def test_shape_keys_and_render_only_modifiers_count(scene, tmp_path):
    box = scenes.hero(size=(1, 1, 1))
    box.shape_key_add()
    key = box.shape_key_add()
    for point in key.data:
        point.co.z *= 2
    scenes.animate(key, "value", {1: 0, 2: 1})
    box.modifiers.new("Twin", "ARRAY").show_viewport = False
    baked = bake_here(box, tmp_path, views=1)
    assert [baked.sprite(index=i)[..., 3].sum() / 255 * baked.texel**2 for i in (0, 1)] == pytest.approx(
        [2, 4], rel=0.03
    )
