"""A solved shot becomes Outdated by the edits that change what its camera sees, and by no others."""

import shutil

import bpy
import pytest
from support import materials, scenes
from support.faults import FIXTURES

from camon_addon import api
from camon_addon.blender.shots.fingerprint import fingerprint, is_outdated


def sized_cube(tree, _geometry):
    tree.interface.new_socket("Size", socket_type="NodeSocketFloat")
    return tree.nodes.new("GeometryNodeMeshCube").outputs[0]


@pytest.fixture
def shot(scene):
    """A rigged subject among a driven door, a cut-out card, geometry nodes, an instance and a light."""
    scenes.floor().data.materials.append(materials.Nodes("Paint").material)
    scenes.camera()
    rig, body = scenes.rigged()
    body.name = "Body"
    scenes.animate(rig.pose.bones[-1], "location", {1: (0, 0, 0), 40: (0, 0.3, 0), 200: (0, 0, 0), 300: (1, 0, 0)})
    door = scenes.box("Door", (1, 0.1, 2), (3, 0, 1))
    door.driver_add("location", 0).driver.expression = "3 + frame / 50"
    materials.card(materials.gltf_mask(materials.lower_part(0.5)))
    scenes.node_modifier(scenes.box("Nodes", (1, 1, 1), (-4, 0, 0)), sized_cube)
    scenes.instance(scenes.collection("Parked", scenes.box("Car", (1, 1, 1), (0, 9, 0)), link=False))
    scenes.add_object("Sun", bpy.data.lights.new("Sun", "SUN"), (0, 0, 9))
    return api.add_shot(rig, frames=(1, 30))


def named(name):
    return bpy.data.objects[name]


def node(tree, kind):
    return next(each for each in tree.nodes if each.type == kind)


def paint(name):
    return node(bpy.data.materials["Paint"].node_tree, "BSDF_PRINCIPLED").inputs[name]


def cube_node():
    return node(named("Nodes").modifiers[0].node_group, "MESH_PRIMITIVE_CUBE")


def set_modifier_input():
    modifier = named("Nodes").modifiers[0]
    socket = modifier.node_group.interface.items_tree["Size"].identifier
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, socket).value = 2.0
    else:
        modifier[socket] = 2.0


def edit_mode(name):
    scenes.select(named(name))
    bpy.ops.object.mode_set(mode="EDIT")


def solve_a_later_shot():
    api.solve_shot(api.add_shot(named("Door"), frames=(31, 35)))


EDITS = {
    "a weight": lambda _: named("Body").vertex_groups[0].add([0], 0.37, "REPLACE"),
    "a driver": lambda _: setattr(named("Door").animation_data.drivers[0].driver, "expression", "3 + frame / 40"),
    "an undriven axis": lambda _: setattr(named("Door").location, "y", 1),
    "alpha": lambda _: setattr(paint("Alpha"), "default_value", 0.5),
    "glass": lambda _: named("Door").data.materials.append(materials.glass()),
    "culling": lambda _: setattr(bpy.data.materials["Paint"], "use_backface_culling", True),
    "a mask's operation": lambda _: setattr(node(named("Card").active_material.node_tree, "MATH"), "operation", "ADD"),
    "the front": lambda shot: setattr(shot.subjects[0], "front", "NEG_Y"),
    "a geometry node": lambda _: setattr(cube_node().inputs["Size"], "default_value", (2, 2, 2)),
    "a modifier's input": lambda _: set_modifier_input(),
    "an instanced object": lambda _: setattr(named("Car").location, "x", 1),
}
HARMLESS = {
    "the playhead": lambda: bpy.context.scene.frame_set(17),
    "the selection": lambda: scenes.select(named("Door"), named("Sun")),
    "a moved light": lambda: setattr(named("Sun").location, "x", 4),
    "a distant key": lambda: scenes.animate(named("Rig").pose.bones[-1], "location", {300: (5, 0, 0)}),
    "a colour": lambda: setattr(paint("Base Color"), "default_value", (1, 0, 0, 1)),
    "an opaque material": lambda: named("Door").data.materials.append(bpy.data.materials["Paint"]),
    "a new name": lambda: setattr(named("Floor"), "name", "Ground"),
    "wireframe display": lambda: setattr(named("Door"), "display_type", "WIRE"),
    "a node's place": lambda: setattr(cube_node(), "location", (90, 90)),
    "another shot": solve_a_later_shot,
    "edit mode": lambda: edit_mode("Body"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_to_what_is_seen_changes_the_fingerprint(shot, edit):
    before = fingerprint(shot)
    EDITS[edit](shot)
    assert fingerprint(shot) != before


def test_other_changes_and_reopening_leave_a_shot_up_to_date(shot, tmp_path):
    api.solve_shot(shot)
    for name, change in HARMLESS.items():
        change()
        assert not is_outdated(bpy.context.scene.camon.shots[0]), name
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert not is_outdated(bpy.context.scene.camon.shots[0])


def test_shots_with_the_old_checksum_open_up_to_date_and_notice_edits(tmp_path):
    def outdated():
        return [is_outdated(shot) for shot in bpy.context.scene.camon.shots]

    file = shutil.copy(FIXTURES / "yard.blend", tmp_path)
    bpy.ops.wm.open_mainfile(filepath=str(file))
    assert outdated() == [False, False]
    named("Crate").location.x += 1
    assert outdated() == [True, True]
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(file))
    assert outdated() == [True, True]
