"""Black, culled and toon materials come out as a game draws them, in every map."""

import bpy
import numpy as np
import pytest
from support import scenes
from support.bakes import bake_here, painted, principled

from camon_addon.blender.data.nodes import Graph

RED, WHITE, BLACK = (1, 0, 0), (1, 1, 1), (0, 0, 0)


def cube(name, colour, size=1.0, parent=None):
    return painted(scenes.box(name, (size,) * 3, (0, 0, 0), parent), principled(colour))


def test_black_parts_hide_what_is_behind_them(scene, tmp_path):
    wall = painted(scenes.box("Wall", (4, 1, 1), (0, 0, 0)), lambda g: g.node("ShaderNodeEmission", WHITE))
    blacks = (
        principled(BLACK),
        lambda g: g.node("ShaderNodeEmission", BLACK),
        lambda g: None,
        principled(BLACK, Emission_Color=RED, Emission_Strength=1),
    )
    for index, black in enumerate(blacks):
        painted(scenes.box("Patch", (0.8, 0.1, 0.8), (index - 1.5, -0.6, 0), wall), black)
    baked = bake_here(wall, tmp_path, views=1, use_lit=True, use_emission=True)
    places = np.arange(4) - 1.5
    assert [baked.at("albedo", x, 0).tolist() for x in places] == [[0, 0, 0, 255]] * 4
    assert [baked.at("emission", x, 0)[:3].tolist() for x in places] == [[0, 0, 0]] * 3 + [[255, 0, 0]]
    assert max(baked.at("lit", x, 0)[1] for x in places) < 80


@pytest.mark.parametrize("is_modifier", [False, True])
def test_an_outline_shell_leaves_a_rim_and_does_not_darken_the_body(is_modifier, tmp_path):
    def bake(has_outline):
        bpy.ops.wm.read_homefile(use_empty=True)
        body = cube("Body", RED)
        body.rotation_euler.z = 1
        if has_outline:
            shell = cube("Shell", BLACK, 1.2, body)
            shell.data.flip_normals()
            shell.active_material.use_backface_culling = True
        if has_outline and is_modifier:
            body.data.materials.append(shell.active_material)
            bpy.data.objects.remove(shell)
            solid = body.modifiers.new("Outline", "SOLIDIFY")
            solid.thickness, solid.offset, solid.use_even_offset = 0.1, 1, True
            solid.use_flip_normals, solid.material_offset, solid.use_rim = True, 1, False
        return bake_here(body, tmp_path / str(has_outline), views=1, use_lit=True)

    plain, outlined = bake(False), bake(True)
    assert outlined.at("albedo", 0.55, 0).tolist() == [0, 0, 0, 255]
    for name in ("albedo", "normal", "orm", "lit"):
        assert outlined.at(name, 0.3, 0.3) == pytest.approx(plain.at(name, 0.3, 0.3), abs=8), name
    assert (0.5 - outlined.at("depth", 0, 0)[0] / 255) * outlined.data["depth_range"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("scale", [1, -1])
def test_a_culled_card_is_seen_from_its_front_only(scale, scene, tmp_path):
    bpy.ops.mesh.primitive_plane_add(rotation=(np.pi / 2, 0, 0))
    card = painted(bpy.context.object, principled(RED, Alpha=0.5))
    card.parent, card.scale.x = scenes.add_object("Root", None), scale
    card.active_material.use_backface_culling = True
    baked = bake_here(card.parent, tmp_path, views=2, cell=32)
    assert [baked.sprite(index=view)[..., 3].mean() / 255 for view in (0, 1)] == pytest.approx([0.5, 0], abs=0.03)


@pytest.mark.parametrize("is_grouped", [False, True])
def test_a_toon_material_for_eevee_gives_its_lit_colour(is_grouped, scene, tmp_path):
    def ramped(graph, shader):
        return (graph.node("ShaderNodeShaderToRGB", shader)[0].dot((1, 0, 0)) > 0.5) * RED

    def toon(graph):
        diffuse = graph.node("ShaderNodeBsdfDiffuse", WHITE)
        if not is_grouped:
            return ramped(graph, diffuse)
        inner = Graph(bpy.data.node_groups.new("Toon", "ShaderNodeTree"))
        inner.tree.interface.new_socket("Shader", in_out="INPUT", socket_type="NodeSocketShader")
        inner.tree.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
        inner.node("NodeGroupOutput", ramped(inner, inner.node("NodeGroupInput")))
        return graph.node("ShaderNodeGroup", diffuse, node_tree=inner.tree)

    body = painted(cube("Body", WHITE), toon)
    body.active_material.node_tree.get_output_node("ALL").target = "EEVEE"
    baked = bake_here(body, tmp_path, views=1, cell=16, use_lit=True)
    assert [baked.at(name, 0, 0).tolist() for name in ("albedo", "lit")] == [[255, 0, 0, 255]] * 2
