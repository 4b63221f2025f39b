"""A second solve takes what moves from the first, unless anything about it has changed."""

import bpy
import numpy as np
import pytest
from support import scenes

from camon_addon import api
from camon_addon.blender.data.keys.animation import active_curves
from camon_addon.blender.scene import motion_cache, reader
from camon_addon.blender.shots.snapshot import take_snapshot
from camon_addon.core.progress import drain


@pytest.fixture
def stage(scene):
    """A bone that moves only round frame 10, and a van that passes only then: no probe sees either."""
    scenes.floor()
    scenes.camera()
    rig, body = scenes.rigged()
    body.data.uv_layers.new()
    scenes.animate(rig.pose.bones[-1], "location", {8: (0, 0, 0), 10: (0, 0.3, 0), 12: (0, 0, 0)})
    van = scenes.box("Van", (1, 1, 1), (0, -90, 1))
    scenes.animate(van, "location", {8: (0, -90, 1), 10: (0, -2, 1), 12: (0, -90, 1)})
    scenes.wall((2, -2), (2, 2))
    motion_cache.forget()
    return api.add_shot(rig), rig, body, van


def read(shot):
    snapshot = drain(take_snapshot(shot, bpy.context.scene.camera, bpy.context.view_layer))
    shapes = [
        (o.names, o.opaque, o.matrices.tolist(), [m.vertices.tolist() for m in o.meshes]) for o in snapshot.obstacles
    ]
    return snapshot.shot.subjects[0].points, shapes


def test_new_goals_and_another_frame_reuse_it_and_give_what_a_fresh_solve_does(scene, stage):
    shot, _, body, _ = stage
    attributes = body.data.attributes.keys()
    api.solve_shot(shot)
    first = read(shot)[0]
    shot.subjects[0].size = 0.3
    scene.frame_set(11)
    scenes.select(body)
    again = api.solve_shot(shot)
    assert read(shot)[0] is first and body.data.attributes.keys() == attributes
    motion_cache.forget()
    assert api.solve_shot(shot).path == again.path


def raise_key(owner):
    curve = next(curve for curve in active_curves(owner) if curve.array_index == 1)
    places = np.array([key.co[:] for key in curve.keyframe_points])
    places[1, 1] += 0.5
    curve.keyframe_points.foreach_set("co", places.ravel())
    curve.update()


def ease_keys(owner):
    for curve in active_curves(owner):
        curve.keyframe_points[0].interpolation = "EXPO"


def clear_weights(rig, body):
    name = rig.pose.bones[-1].name
    body.vertex_groups[name].remove(range(len(body.data.vertices)))


def ignore(shot, van):
    rule = shot.obstacle_rules.add()
    rule.collection, rule.mode = scenes.collection("Traffic", van), "SEE_THROUGH"


EDITS = {
    "a bone's key": lambda shot, rig, body, van: raise_key(rig),
    "an obstacle's key": lambda shot, rig, body, van: raise_key(van),
    "interpolation": lambda shot, rig, body, van: ease_keys(rig),
    "a muted curve": lambda shot, rig, body, van: setattr(active_curves(van)[1], "mute", True),
    "weights": lambda shot, rig, body, van: clear_weights(rig, body),
    "a vertex": lambda shot, rig, body, van: setattr(van.data.vertices[0], "co", (1, 2, 3)),
    "a modifier": lambda shot, rig, body, van: setattr(body.modifiers[0], "show_render", False),
    "a constraint": lambda shot, rig, body, van: (
        setattr(van.constraints.new("LIMIT_LOCATION"), "use_min_x", True) or setattr(van.constraints[0], "min_x", 1)
    ),
    "still scenery": lambda shot, rig, body, van: setattr(bpy.data.objects["Wall"].location, "x", 3),
    "a hidden obstacle": lambda shot, rig, body, van: setattr(van, "hide_render", True),
    "a deleted obstacle": lambda shot, rig, body, van: bpy.data.objects.remove(van),
    "a new mover": lambda shot, rig, body, van: scenes.animate(
        bpy.data.objects["Wall"], "scale", {1: (1, 1, 1), 9: (2, 2, 2)}
    ),
    "an obstacle rule": lambda shot, rig, body, van: ignore(shot, van),
    "the part to film": lambda shot, rig, body, van: setattr(shot.subjects[0], "part", "HEAD"),
    "time remapping": lambda shot, rig, body, van: setattr(shot.id_data.render, "frame_map_new", 90),
}


@pytest.mark.parametrize("edit", EDITS)
def test_no_edit_leaves_stale_geometry(stage, edit):
    before = read(stage[0])
    EDITS[edit](*stage)
    after = read(stage[0])
    motion_cache.forget()
    fresh = read(stage[0])
    assert np.array_equal(after[0], fresh[0]) and after[1] == fresh[1]
    assert not np.array_equal(before[0], fresh[0]) or before[1] != fresh[1]


def test_a_custom_property_counts_though_its_namesake_is_keyed(stage):
    shot, rig, *_ = stage
    keyed, plain = rig.pose.bones[0], rig.pose.bones[-1]
    keyed["blend"] = plain["blend"] = 0.0
    keyed.keyframe_insert('["blend"]', frame=1)
    first = read(shot)[0]
    keyed["blend"] = 0.5
    assert read(shot)[0] is first
    plain["blend"] = 0.5
    assert read(shot)[0] is not first


def test_simulations_are_always_read_anew(stage):
    stage[3].modifiers.new("Cloth", "CLOTH")
    assert read(stage[0])[0] is not read(stage[0])[0]


def test_a_crowded_scene_reads_the_same(stage, monkeypatch):
    shot, _, _, van = stage
    source = scenes.collection("Parked", scenes.box("Car", (1, 1, 1), (0, 0, 0)), link=False)
    for name in ("Still", "Towed"):
        copy = scenes.add_object(name, None, (-2, 0, 1))
        copy.instance_type, copy.instance_collection = "COLLECTION", source
    copy.parent = van
    scenes.collection("Hidden", scenes.box("Ghost", (1, 1, 1), (0, 0, 0), van)).hide_render = True
    plain = read(shot)[1]
    motion_cache.forget()
    monkeypatch.setattr(reader, "CROWD", 0)
    assert sorted(read(shot)[1]) == sorted(plain)
    assert {"Still", "Towed"} <= {name for names, *_ in plain for name in names}
