"""Preview, Bake and their commands."""

import sys

import bmesh
import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from support import scenes
from support.footage import inventory, watch
from support.levels import on_screen

from camon_addon import api
from camon_addon.blender.levels import creating
from camon_addon.blender.levels.play import playback_of
from camon_addon.blender.levels.viewport.game_view import set_from_view
from camon_addon.blender.levels.viewport.preview import Preview
from camon_addon.cli.demo import keep
from camon_addon.cli.main import main
from camon_addon.core.progress import drain


@pytest.fixture
def hall(scene):
    """A walk from a fixed camera, by a blend to a follower, by a cut to an orthographic camera."""
    scenes.floor()
    scene.camon.level.player = hero = scenes.hero()
    scenes.follow(hero, [(0, 0), (12, 0)], 4)
    for kind, x in (("FIXED", 0), ("DYNAMIC", 5), ("FIXED", 10)):
        scene.cursor.location.x = x
        bpy.ops.camon.game_camera_add(kind=kind)
        camera = bpy.context.active_object
        bpy.ops.camon.zone_add()
    camera.data.type, camera.camon.part.camera.blend.time = "ORTHO", 0
    return hero


def preview():
    return drain(Preview.start(bpy.context.view_layer))


def views_at(frames):
    running, views = preview(), {}
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        views[frame] = running.on_frame().view
    return views


def test_scrubbing_gives_the_same_pose_as_playing(hall):
    played, scrubbed = views_at(range(1, 92)), views_at([70, 20, 45, 91, 1])
    assert scrubbed == {frame: played[frame] for frame in scrubbed}
    assert len({view.camera for view in scrubbed.values()}) == 3


@pytest.mark.parametrize("size", [(1920, 1080), (1080, 1920)])
def test_baked_keys_show_what_the_director_sees(hall, scene, size):
    scene.render.resolution_x, scene.render.resolution_y = size
    playback = drain(playback_of(preview().reading, size[0] / size[1]))
    assert bpy.ops.camon.level_bake() == {"FINISHED"}
    for frame in range(1, 92):
        scene.frame_set(frame)
        view, point = playback.still(frame - 1).view, hall.location + Vector((1, 2, 0.5))
        assert scene.camera.matrix_world.translation[:] == pytest.approx(view.position, abs=0.002)
        assert world_to_camera_view(scene, scene.camera, point)[:2] == pytest.approx(
            on_screen(view, point, size[0] / size[1]), abs=0.002
        )
    assert [(marker.frame, marker.camera.data.type) for marker in scene.timeline_markers] == [
        (1, "PERSP"),
        (54, "ORTHO"),
    ]


def test_baking_again_reuses_its_cameras_and_keeps_the_artists_keys(hall, scene):
    scene.timeline_markers.new("Mine", frame=10).camera = scenes.camera()
    played = api.play_level()
    assert "'Mine' (Camera)" in played.notes[0]
    before = inventory()
    assert (api.play_level().camera, inventory()) == (played.camera, before)
    played.camera.location.z = 9
    played.camera.keyframe_insert("location", frame=7)
    assert "Spare" in api.play_level().notes[0]


def test_a_dragged_player_is_followed_until_the_frame_changes(hall, scene):
    bpy.context.scene.camon.level.least_shot = 0
    running = preview()
    resting = running.on_tick(0.1)
    hall.location.x = 5
    bpy.context.view_layer.update()
    blending = [running.on_tick(0.1) for _ in range(15)]
    assert [len(still.blends) for still in (resting, blending[3], blending[-1])] == [1, 2, 1]
    assert blending[-1].submissions == ["Dynamic Camera   priority 0"]
    assert on_screen(blending[-1].view, (5, 0, 0.9)) == pytest.approx((0.5, 0.5), abs=0.11)
    scene.frame_set(1)
    assert running.on_frame() == resting


def test_the_preview_follows_edits_and_leaves_nothing_behind(hall, scene):
    sessions = sys.modules["camon_extension.operators.levels.preview_session"]
    before, handlers = inventory(), len(bpy.app.handlers.frame_change_post)
    bpy.ops.camon.level_preview()
    try:
        scene.frame_set(91)
        assert sessions.current().still.view.orthographic
        bpy.data.objects["Fixed Camera.001"].location.z = 8
        bpy.context.view_layer.update()
        sessions.current().edited_at -= 1
        sessions.on_tick()
        sessions.on_tick()
        assert sessions.current().still.view.position[2] == pytest.approx(8)
    finally:
        bpy.ops.camon.level_preview()
    scene.frame_set(1)
    bpy.data.objects["Fixed Camera.001"].location.z = 3
    assert (sessions.current(), len(bpy.app.handlers.frame_change_post), inventory()) == (None, handlers, before)


def follower(scene):
    bpy.ops.camon.game_camera_add(kind="DYNAMIC")
    dynamics = bpy.context.active_object.camon.part.camera.dynamics
    dynamics.safe_width = dynamics.safe_height = 0
    return dynamics


def test_a_jump_is_found_from_the_ground_and_a_teleport_is_a_respawn(scene):
    scenes.floor()
    scenes.animate(
        scenes.hero(),
        "location",
        {1: (0, 0, 0), 10: (0, 0, 0), 18: (0, 0, 2), 26: (0, 0, 0), 50: (0, 0, 0), 51: (30, 0, 0)},
    )
    follower(scene).holds_height = True
    assert api.play_level("Hero").cuts == (51,)
    assert np.ptp(watch().eyes[:, 2]) < 0.01


@pytest.mark.parametrize("is_instanced", [False, True])
def test_a_lift_and_a_ledge_are_ground_too(scene, is_instanced):
    scenes.floor()
    lift = scenes.box("Lift", (2, 2, 0.2), (0, 0, -0.1))
    scenes.animate(lift, "location", {1: (0, 0, -0.1), 10: (0, 0, 2.9)})
    if is_instanced:
        scenes.instance(scenes.collection("Lifts", lift, link=False))
    scenes.box("Ledge", (4, 2, 3), (2.9, 0, 1.5))
    hero = scene.camon.level.player = scenes.hero()
    keys = {1: (0, 0, 0), 10: (0, 0, 3), 20: (4, 0, 3), 21: (4, 0, 4), 22: (4, 0, 3), 23: (6, 0, 3), 24: (6, 0, 0)}
    scenes.animate(hero, "location", keys)
    follower(scene).holds_height = True
    assert [frame for frame, now in enumerate(preview().playback.walk, 1) if now.targets["hero"].airborne] == [21, 23]


def test_root_motion_moves_the_player(scene):
    bpy.ops.object.armature_add()
    rig = bpy.context.active_object
    scenes.animate(rig.pose.bones[0], "location", {1: (0, 0, 0), 40: (8, 0, 0)})
    follower(scene)
    api.play_level(rig)
    assert watch().eyes[-1, 0] == pytest.approx(8, abs=0.2)


def test_set_from_view_takes_pose_lens_and_framing(scene):
    scene.camon.level.player, through = scenes.hero((1, 0, 0)), scenes.camera()
    through.rotation_euler.x = 1.4
    dynamics = follower(scene)
    space = next(area for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D").spaces.active
    space.region_3d.view_perspective, space.region_3d.is_perspective = "CAMERA", True
    space.region_3d.view_perspective = "CAMERA"
    set_from_view(bpy.context.active_object, space, bpy.context.view_layer)
    x, y, depth = world_to_camera_view(scene, through, Vector((1, 0, 0.9)))
    assert (dynamics.safe_x, dynamics.safe_y, dynamics.distance) == pytest.approx((x, y, depth), abs=1e-3)
    assert preview().on_frame().view.position == pytest.approx(through.location, abs=0.01)


def test_playing_needs_a_camera_and_a_player(scene):
    with pytest.raises(api.CamOnError, match="no game cameras"):
        api.play_level(scenes.hero())
    creating.new_camera(scene, "Camera", "FIXED", (0, -5, 2), (0, 0, 1))
    with pytest.raises(api.CamOnError, match="no player"):
        api.play_level()
    with pytest.raises(api.CamOnError, match="Did you mean 'Hero'"):
        api.play_level("hero")


def test_the_commands_export_check_and_refuse(hall, tmp_path, capsys):
    source, out = str(tmp_path / "hall.blend"), str(tmp_path / "hall.camon.json")
    bpy.ops.wm.save_as_mainfile(filepath=source)
    assert [
        main(["export", source, "--out", out, "--axes", "godot"]),
        main(["check", source]),
        main(["check", out]),
    ] == [0, 0, 0]
    assert main(["play", source, "--out", source]) == 1
    bpy.data.objects["Zone"].camon.part.region.camera = None
    bpy.ops.wm.save_as_mainfile(filepath=source)
    assert main(["check", source]) == 1
    assert "Error: Zone 'Zone' lacks a camera" in capsys.readouterr().out


@pytest.mark.shared
@pytest.mark.slow
@pytest.mark.long
def test_the_demo_level_played_satisfies_the_judge(judge, tmp_path):
    keep.build()
    assert api.check_level() == []
    for body in (obj for obj in bpy.data.objects if obj.name.endswith(" Body")):
        mesh = bmesh.new()  # coarser figures, since the judge builds a tree of them on every frame
        mesh.from_mesh(body.data)
        bmesh.ops.remove_doubles(mesh, verts=mesh.verts, dist=0.12)
        mesh.to_mesh(body.data)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    assert (
        main(["play", str(tmp_path / "level.blend"), "--player", "Hero", "--out", str(tmp_path / "played.blend")]) == 0
    )
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "played.blend"))
    figures = judge("Hero")
    assert figures["visibility"] >= 0.97
    assert (figures["jumps"], figures["wall_crossings"], figures["cuts"]) == (0, 0, 4)
