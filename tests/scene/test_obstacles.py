"""Only what renders is in the way."""

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import causes, watch

from camon_addon import api
from camon_addon.blender.data import versions
from camon_addon.blender.shots.snapshot import take_snapshot
from camon_addon.core.progress import drain

EYE, CHEST = np.array([[[0.03, -4, 1.0]]]), np.array([[[0.03, 0, 1.0]]])


def screen():
    return scenes.box("Screen", (3, 0.2, 3), (0, -2, 1.5))


def effect(shot=None, frame=1):
    """Whether the line from the front is (hidden, solid)."""
    shot = shot or api.add_shot("Hero")
    world = drain(take_snapshot(shot, bpy.context.scene.camera, bpy.context.view_layer)).shot_scene().world
    frames = np.array([frame - 1])
    return world.transmittance(frames, EYE, CHEST, np.ones(1), 0).item() == 0, world.collides(frames, EYE, CHEST).item()


def disabled_in_viewport():
    screen().hide_viewport = True


def hidden_in_viewport():
    scenes.collection("Set", screen()).hide_viewport = True


def render_only_modifier():
    wall = screen()
    wall.location.x = -6
    array = wall.modifiers.new("Array", "ARRAY")
    array.count, array.show_viewport = 4, False


def collection_instance():
    wall = screen()
    wall.location.x = 10
    scenes.instance(scenes.collection("Kit", wall, link=False), location=(-10, 0, 0))


def render_only_nodes():
    def build(tree, geometry):
        cube, switch = tree.nodes.new("GeometryNodeMeshCube"), tree.nodes.new("GeometryNodeSwitch")
        scatter, switch.input_type = tree.nodes.new("GeometryNodeInstanceOnPoints"), "GEOMETRY"
        tree.links.new(geometry, scatter.inputs["Points"])
        tree.links.new(cube.outputs[0], scatter.inputs["Instance"])
        tree.links.new(tree.nodes.new("GeometryNodeIsViewport").outputs[0], switch.inputs["Switch"])
        tree.links.new(scatter.outputs[0], switch.inputs["False"])
        return switch.outputs[0]

    scenes.node_modifier(scenes.box("Scatter", (0.1, 0.1, 0.1), (0, -2, 1)), build)


def point_cloud():
    def build(tree, _):
        points = tree.nodes.new("GeometryNodePoints")
        points.inputs["Radius"].default_value = 1
        return points.outputs[0]

    scenes.node_modifier(screen(), build)


def bevelled_curve():
    bpy.ops.curve.primitive_nurbs_path_add(location=(0, -2, 1))
    bpy.context.object.data.bevel_depth = 0.4


def metaball():
    bpy.ops.object.metaball_add(location=(0, -2, 1), radius=1)


def in_edit_mode():
    bpy.context.view_layer.objects.active = wall = screen()
    wall.location.x = 9
    scenes.select(wall)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(-9, 0, 0))


def hidden_from_render():
    screen().hide_render = True


def collection_hidden_from_render():
    scenes.collection("Set", screen()).hide_render = True


def excluded():
    scenes.collection("Set", screen())
    bpy.context.view_layer.layer_collection.children["Set"].exclude = True


def indirect_only():
    scenes.collection("Set", screen())
    bpy.context.view_layer.layer_collection.children["Set"].indirect_only = True


def invisible_to_camera():
    screen().visible_camera = False


def fog():
    material = bpy.data.materials.new("Fog")
    if not material.node_tree:
        material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    links.clear()
    links.new(nodes.new("ShaderNodeVolumePrincipled").outputs[0], nodes["Material Output"].inputs["Volume"])
    screen().data.materials.append(material)


def grease_pencil():
    bpy.ops.object.grease_pencil_add(type="MONKEY", location=(0, -2, 1))


def riding_on_the_camera():
    camera = bpy.context.scene.camera
    camera.location = (0, 0, 0)
    screen().parent = camera


BLOCKING = [
    *(screen, disabled_in_viewport, hidden_in_viewport, render_only_modifier, collection_instance),
    *(render_only_nodes, point_cloud, bevelled_curve, metaball, in_edit_mode),
]
HARMLESS = [
    *(hidden_from_render, collection_hidden_from_render, excluded, indirect_only, invisible_to_camera, fog),
    *(grease_pencil, riding_on_the_camera),
]


@pytest.mark.parametrize("add", BLOCKING + HARMLESS)
def test_only_what_renders_blocks(scene, add):
    scenes.stage()
    scene.frame_end = 3
    add()
    assert effect() == (add in BLOCKING, add in BLOCKING)


def sliding():
    scenes.animate(screen(), "location", {1: (8, -2, 1.5), 20: (0, -2, 1.5)})


def appearing():
    scenes.animate(screen(), "hide_render", {1: True, 15: False}, "CONSTANT")


def growing_from_nothing():
    scenes.animate(screen(), "scale", {10: (0, 0, 0), 20: (1, 2, 1)})


def deforming():
    wall = screen()
    wall.shape_key_add()
    key = wall.shape_key_add()
    for point in key.data:
        point.co.x += 8
    scenes.animate(key, "value", {1: 1, 20: 0})


def moving_inside_nested_instances():
    inner = scenes.instance(scenes.collection("Part", screen(), link=False))
    scenes.animate(inner, "location", {1: (8, 0, 0), 20: (0, 0, 0)})
    scenes.instance(scenes.collection("Machine", inner, link=False))


def nodes_driven_by_time():
    def build(tree, _):
        cube = tree.nodes.new("GeometryNodeMeshCube")
        tree.links.new(tree.nodes.new("GeometryNodeInputSceneTime").outputs["Frame"], cube.inputs["Vertices X"])
        tree.links.new(tree.nodes.new("GeometryNodeInputSceneTime").outputs["Seconds"], cube.inputs["Size"])
        return cube.outputs[0]

    scenes.node_modifier(scenes.box("Blob", (1, 1, 1), (0.2, -2, 1)), build)


@pytest.mark.parametrize(
    "add", [sliding, appearing, growing_from_nothing, deforming, moving_inside_nested_instances, nodes_driven_by_time]
)
def test_obstacles_block_only_as_they_are_on_each_frame(scene, add):
    scenes.stage()
    scene.frame_end = 20
    add()
    assert (effect(frame=2), effect(frame=20)) == ((False, False), (True, True))


@pytest.mark.parametrize(("mode", "expected"), [("IGNORE", (False, False)), ("SEE_THROUGH", (False, True))])
def test_collections_can_be_ignored_or_glass(scene, mode, expected):
    scenes.stage()
    shot = api.add_shot("Hero")
    rule = versions.stamp(shot.obstacle_rules.add())
    rule.collection, rule.mode = scenes.collection("Special", screen()), mode
    assert effect(shot) == expected


def test_without_avoidance_the_camera_may_pass_through_walls(scene):
    hero, _ = scenes.stage()
    scenes.follow(hero, [(-5, 0), (5, 0)], speed=2)
    pane = scenes.wall((0, -9), (0, -1), height=9, name="Pane")
    shot = api.add_shot(hero)
    shot.subjects[0].use_view, shot.subjects[0].azimuth = True, -np.pi / 2
    rule = shot.obstacle_rules.add()
    rule.collection, rule.mode = scenes.collection("Glass", pane), "SEE_THROUGH"
    assert api.solve_shot(shot).wall_crossings == watch().crossings == 0
    shot.avoid_obstacles = False
    report = api.solve_shot(shot)
    assert report.wall_crossings == watch().crossings == 2
    assert "passes through Pane" in causes(report)
