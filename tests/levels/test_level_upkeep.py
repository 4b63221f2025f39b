"""Levels that change: deleted parts, adopted cameras, and imports over themselves."""

import json

import bpy
import pytest
from support import scenes

from camon_addon import api
from camon_addon.blender.levels import creating
from camon_addon.blender.levels.reading.reader import read_scene
from camon_addon.core.progress import drain


def losses():
    return [(problem.kind, problem.message) for problem in api.check_level() if problem.kind.startswith("lost")]


def use_as_game_camera(camera):
    scenes.select(camera)
    bpy.ops.camon.part_assign(role="CAMERA")
    return drain(read_scene(bpy.context.view_layer)).level.cameras[0]


@pytest.mark.parametrize("from_the_file", [False, True])
@pytest.mark.parametrize("kind", ["rail", "target", "platform"])
def test_check_names_the_camera_whose_part_was_deleted(scene, kind, from_the_file):
    camera = creating.new_camera(scene, "Chaser", "DYNAMIC", (0, -5, 2), (0, 0, 1))
    settings = camera.camon.part.camera
    settings.dynamics.rail = creating.new_rail(scene, "Rail", [(0, 0, 2), (5, 0, 2)])
    settings.target = creating.new_group(scene, "Group", [scenes.hero()])
    camera.parent = scenes.box("Lift", (2, 2, 0.2), (0, 0, 0))
    assert losses() == []
    doomed = {"rail": settings.dynamics.rail, "target": settings.target, "platform": camera.parent}[kind]
    if from_the_file:
        bpy.data.objects.remove(doomed)
    else:
        scenes.select(doomed)
        bpy.ops.object.delete()
    for _ in range(2):
        assert [(found, "'Chaser'" in message) for found, message in losses()] == [(f"lost_{kind}", True)]
    use_as_game_camera(camera)
    assert losses() == []


def test_what_the_artist_clears_is_no_loss(scene):
    camera = creating.new_camera(scene, "Chaser", "DYNAMIC", (0, -5, 2), (0, 0, 1))
    settings = camera.camon.part.camera
    settings.dynamics.rail = creating.new_rail(scene, "Rail", [(0, 0, 2), (5, 0, 2)])
    settings.target = camera.parent = scenes.hero()
    api.check_level()
    settings.dynamics.rail = settings.target = camera.parent = None
    assert losses() == []


@pytest.mark.parametrize("moved_by", ["keys", "strip", "solver"])
def test_a_moving_camera_becomes_an_animated_game_camera(scene, moved_by):
    hero, camera = scenes.stage()
    if moved_by == "solver":
        api.solve_camera(hero, frames=(11, 40), motion="orbit")
    else:
        scenes.animate(camera, "location", {11: (0, 0, 0), 40: (3, 0, 0)})
    if moved_by == "strip":
        camera.animation_data.nla_tracks.new().strips.new("Move", 11, camera.animation_data.action)
        camera.animation_data.action = None
    record = use_as_game_camera(camera)
    scene.frame_set(11)
    assert (record.kind, len(record.animation.poses), record.override.duration) == ("animated", 30, 1)
    assert record.animation.poses[0].position == pytest.approx(camera.location[:], abs=1e-3)


def test_a_file_from_another_tool_rebuilds_nothing_when_imported_again(scene, tmp_path):
    corners = [(1 / 3, 0, 0), (0, 2, 0), (0, 0, 2), (0, 0, 0)]
    zone = {"id": "z", "name": "z", "camera": "c", "triangles": [3, 1, 0, 2, 3, 0, 1, 3, 2, 0, 1, 2]}
    zone["vertices"] = [dict(zip("xyz", corner, strict=True)) for corner in corners]
    cameras = [{"id": "c", "name": "c", "kind": "fixed"}]
    path = tmp_path / "other.camon.json"
    path.write_text(
        json.dumps({"format": "camon-level", "version": 1, "axes": "blender", "cameras": cameras, "zones": [zone]})
    )
    api.import_level(path)
    built = {obj.session_uid for obj in scene.objects}
    api.import_level(path)
    assert {obj.session_uid for obj in scene.objects} == built
