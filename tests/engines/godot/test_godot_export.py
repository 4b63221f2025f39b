"""Export to Godot: the files that it writes, and the project as the real Godot runs it."""

import json
import math
import shutil
import struct

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from PIL import Image
from support import bakes, godot, impostor_models, scenes

from camon_addon import api
from camon_addon.blender.data.blend_files import quiet
from camon_addon.blender.engines.godot.export import export_project
from camon_addon.blender.impostors.cards import stand_ins
from camon_addon.blender.levels import creating
from camon_addon.cli.demo import keep
from camon_addon.cli.demo.props import add_object, empty_scene, solid
from camon_addon.core.errors import CamOnError
from camon_addon.core.progress import drain
from camon_addon.geometry.glb import unpack_glb
from camon_addon.levels.level_file import read_level

TITLE = 'Château "d\'If" [x]; ¿100%'
SCREENS = {"landscape": (480, 270), "portrait": (270, 480)}
MARKERS = {(1, 0, 0): (-1.3, 0.4, 0.5), (0, 1, 0): (-0.2, 1.5, 2.8), (0, 0, 1): (1.2, -1.1, 1.2)}
LEVEL_FILES = ("level.tscn", "level.camon.json", "scenery.glb", "player.glb")
AT_ORIGIN = pytest.approx([0, 0, 0], abs=1e-6)
STEADY = ("--fixed-fps", 60)


def export(folder):
    return drain(export_project(bpy.context.view_layer, folder))


def save_as(folder, title):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{title}.blend"))


def add_zone(name, place, size, eye, at=(0, 0, 1)):
    scene = bpy.context.scene
    camera = creating.new_camera(scene, f"{name} Camera", "FIXED", eye, at)
    zone = creating.new_box(scene, name, "ZONE", place, size)
    zone.camon.part.region.camera, camera.camon.part.camera.blend.time = camera, 0
    return zone, camera


def small_level(scene):
    scenes.floor(30)
    scene.camon.level.player = scenes.hero()
    return add_zone("Yard", (0, 0, 0), (30, 30, 4), (0, -8, 3))


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def nodes_of(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])["nodes"]


def carried_in(path):
    """For each node without a mesh, the name and the place of each of its children."""
    nodes = nodes_of(path)
    return {
        node["name"]: [(nodes[child]["name"], nodes[child]["matrix"][12:15]) for child in node.get("children", ())]
        for node in nodes
        if "mesh" not in node
    }


def state_of(scene):
    kinds = ("objects", "meshes", "scenes", "materials", "images")
    poses = [(tuple(obj.location), obj.hide_render, obj.select_get()) for obj in scene.objects]
    return [getattr(bpy.data, kind).keys() for kind in kinds], poses, scene.frame_current, bpy.context.scene


def test_only_what_renders_is_scenery_and_the_scene_stays_as_it_was(scene, tmp_path):
    small_level(scene)
    scenes.box("Hat", (0.3, 0.3, 0.1), (0, 0, 1.85), bpy.data.objects["Hero"])
    scenes.box("Hidden", (1, 1, 1), (5, 5, 0)).hide_render = True
    scenes.box("Only Rendered", (1, 1, 1), (5, 7, 0)).hide_viewport = True
    kit = scenes.collection("Kit", scenes.box("Crate", (1, 1, 1), (0, 0, 0.5)), link=False)
    for x in (3, 6):
        scenes.instance(kit, location=(x, 2, 0))
    door = scenes.box("Door", (1, 1, 1), (0, 0, 0))
    scenes.animate(door, "location", {1: (-4, 1, 2), 60: (-9, 1, 2)})
    scene.frame_set(30)
    door.location.z = 7  # not keyed
    before = state_of(scene)
    export(tmp_path)
    assert state_of(scene) == before
    scenery = nodes_of(tmp_path / "camon/level/scenery.glb")
    assert sorted(node["name"] for node in scenery) == ["Crate", "Crate", "Door", "Door", "Floor", "Only Rendered"]
    assert len({node["mesh"] for node in scenery if "mesh" in node}) == 4
    assert next(node["translation"] for node in scenery if node["name"] == "Door") == pytest.approx([-4, 2, -1])
    assert sorted(node["name"] for node in nodes_of(tmp_path / "camon/level/player.glb")) == ["Hat", "Hero"]
    assert scene.camon.level.godot_folder == str(tmp_path)


def test_targets_and_platforms_get_nodes_that_carry_their_meshes(scene, tmp_path):
    _, camera = small_level(scene)
    camera.camon.part.camera.target = scenes.box("Chest", (1, 1, 1), (3, 3, 0.5))
    cart = scenes.box("Cart", (2, 2, 0.2), (0, 0, 0.1))
    seat, rider = add_zone("Seat", (0, 0, 0), (2, 2, 2), (0, -3, 2))
    seat.parent = rider.parent = cart
    scenes.instance(scenes.collection("Kit", cart, seat, rider, link=False), "Wing", (9, 0, 0))
    export(tmp_path)
    path = tmp_path / "camon/level/scenery.glb"
    assert carried_in(path) == {"Chest": [("Chest", AT_ORIGIN)], "Wing/Cart": [("Cart", AT_ORIGIN)]}
    assert next(n["matrix"][12:15] for n in nodes_of(path) if n["name"] == "Wing/Cart") == pytest.approx([9, 0.1, 0])


def test_platforms_in_instances_of_instances_carry_their_own_meshes(scene, tmp_path):
    small_level(scene)
    cart = scenes.box("Cart", (2, 2, 0.2), (0, 0, 0.1))
    seat, rider = add_zone("Seat", (0, 0, 0), (2, 2, 2), (0, -3, 2))
    seat.parent = rider.parent = cart
    kit = scenes.collection("Kit", cart, seat, rider, link=False)
    train = [scenes.instance(kit, name, (0, y, 0)) for name, y in (("Front", 3), ("Rear", -3))]
    scenes.instance(scenes.collection("Train", *train, link=False), "Wing", (9, 0, 0))
    export(tmp_path)
    carried = carried_in(tmp_path / "camon/level/scenery.glb")
    assert carried == {"Wing/Front/Cart": [("Cart", AT_ORIGIN)], "Wing/Rear/Cart": [("Cart", AT_ORIGIN)]}


def test_a_target_inside_an_instanced_player_goes_with_it(scene, tmp_path):
    small_level(scene)
    head = creating.new_target(scene, "Head", (0, 0, 1.7))
    kit = scenes.collection("Kit", bpy.data.objects["Hero"], head, link=False)
    scene.camon.level.player = scenes.instance(kit, "Knight", (2, 0, 0))
    scenes.instance(kit, "Twin", (6, 0, 0))
    export(tmp_path)
    assert list(carried_in(tmp_path / "camon/level/player.glb")) == ["Knight/Head"]
    assert list(carried_in(tmp_path / "camon/level/scenery.glb")) == ["Twin/Head"]


def test_a_mirrored_player_walks_forwards(scene, tmp_path):
    small_level(scene)
    bpy.data.objects["Hero"].scale.x = -1
    export(tmp_path)
    (hero,) = nodes_of(tmp_path / "camon/level/player.glb")
    assert hero["matrix"][8:11] == pytest.approx([0, 0, 1])


def test_an_existing_project_gets_only_our_files_and_a_second_export_updates_them(scene, tmp_path):
    _, camera = small_level(scene)
    theirs = {"project.godot": b"config_version=5\n", "level.tscn": b"mine", "camon/level/notes.txt": b"also mine"}
    (tmp_path / "camon/level").mkdir(parents=True)
    for name, content in theirs.items():
        (tmp_path / name).write_bytes(content)
    assert not export(tmp_path / "project.godot").is_new
    (tmp_path / "camon/level/scenery.glb.import").write_text("changed in Godot")
    first = contents(tmp_path)
    assert theirs.items() <= first.items()
    assert all(name.startswith(("addons/camon/", "camon/level/")) for name in first.keys() - theirs.keys())
    camera.location.x = 2
    export(tmp_path)
    assert {name for name, _ in contents(tmp_path).items() - first.items()} == {
        "camon/level/level.camon.json",
        "camon/level/.camon-export.json",
    }
    assert read_level(tmp_path / "camon/level/level.camon.json")[0].cameras[0].pose.position == (2, -8, 3)


def test_stopping_or_failing_leaves_the_files_and_the_scene_whole(scene, tmp_path):
    _, camera = small_level(scene)
    export(tmp_path)
    bpy.data.objects["Floor"].location.x = camera.location.x = 1
    files, before = contents(tmp_path), state_of(scene)
    for stage in ("Reading the scene", "Exporting the scenery", "Exporting the player", "Writing the project"):
        work = export_project(bpy.context.view_layer, tmp_path)
        next(progress for progress in work if progress.stage == stage and progress.fraction >= 0.4)
        work.close()
        assert (contents(tmp_path), state_of(scene)) == (files, before)
    (tmp_path / "camon/level/player.glb").unlink()
    (tmp_path / "camon/level/player.glb").mkdir()
    files = contents(tmp_path)
    with pytest.raises(CamOnError, match=r"player\.glb.*it is a folder"):
        export(tmp_path)
    assert (contents(tmp_path), state_of(scene)) == (files, before)


@pytest.mark.parametrize(
    ("name", "content", "folder", "cause"),
    [
        ("project.godot", "config_version=4", "", "Godot 3"),
        ("project.godot", 'config_version=5\nconfig/features=PackedStringArray("4.0", "Mobile")', "", "Godot 4.0.*4.5"),
        ("project.godot", 'config_version=5\nconfig/features=PackedStringArray("C#", "4.4")', "", "Godot 4.4.*4.5"),
        *(
            (name, "mine", "", "did not write it")
            for name in ("addons/camon/LICENSE", *(f"camon/level/{own}" for own in LEVEL_FILES))
        ),
        ("project.godot", "config_version=5", "levels", "inside a Godot project"),
        ("game", "", "game", "not a writable folder"),
        ("camon/level/level.camon.json", '{"version": 3}', "", "newer CamOn"),
    ],
)
def test_a_folder_that_will_not_do_is_refused(scene, tmp_path, name, content, folder, cause):
    small_level(scene)
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(CamOnError, match=cause):
        export(tmp_path / folder)
    assert list(contents(tmp_path)) == [name]


@pytest.mark.parametrize("version", ["4.5", "4.10", "5.0"])
def test_an_older_add_on_is_updated_in_a_project_of_a_recent_godot(scene, tmp_path, version):
    small_level(scene)
    export(tmp_path)
    settings, script = tmp_path / "project.godot", tmp_path / "addons/camon/director/vec.gd"
    assert 'PackedStringArray("4.5")' in settings.read_text()
    settings.write_text(settings.read_text().replace('"4.5"', f'"{version}"'))
    current = script.read_bytes()
    script.write_text("extends RefCounted")
    export(tmp_path)
    assert script.read_bytes() == current


def test_a_scene_that_is_no_level_is_refused(scene, tmp_path):
    with pytest.raises(CamOnError, match="no folder"):
        export("")
    with pytest.raises(CamOnError, match="no game cameras"):
        export(tmp_path)
    small_level(scene)
    scene.camon.level.player = None
    with pytest.raises(CamOnError, match="player"):
        export(tmp_path)
    assert not contents(tmp_path)


def test_impostors_are_copied_and_their_cards_are_no_scenery(scene, tmp_path):
    small_level(scene)
    result = bakes.bake_here(scenes.box("Rock", (1, 1, 1), (4, 4, 0.5)), tmp_path / "baked")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked/source.blend"))
    scene, rock = bpy.context.scene, bpy.data.objects["Rock"]
    rock.camon.impostor.result.path = str(tmp_path / "baked/it.impostor.json")
    rock.camon.impostor.result.pose = np.ravel(np.array(rock.matrix_world)).tolist()
    stand_ins.create_stand_in(scene, rock)
    stand_ins.replace_copies(scene, [rock])
    exported, own = export(tmp_path / "game"), tmp_path / "game/camon/source"
    pages = [file["file"] for file in result.data["pages"][0]["files"]]
    copied = {name: content for name, content in contents(own / "impostors").items() if not name.endswith(".import")}
    assert copied == {name: (tmp_path / "baked" / name).read_bytes() for name in ("it.impostor.json", *pages)}
    assert all("compress/mode = 2" in (own / "impostors" / f"{page}.import").read_text() for page in pages)
    assert sorted(node["name"] for node in nodes_of(own / "scenery.glb")) == ["Floor", "Rock"]
    assert [node["name"] for node in nodes_of(own / "scenery.glb") if "unseen" in node.get("extras", ())] == ["Rock"]
    assert rock.hide_render and not exported.problems
    assert (own / "level.tscn").read_text().count('parent="Impostors"') == 2
    (tmp_path / "baked" / pages[0]).unlink()
    assert "'Rock' was not copied" in export(tmp_path / "game").problems[-1].message


@pytest.mark.godot
def test_a_file_with_only_impostors_looks_in_godot_as_in_blender(tmp_path):
    """Walkers on a square in front of replaced towers. Some of each are near enough to be meshes."""
    scene = empty_scene(24)
    tower, rig = impostor_models.tower(), impostor_models.walker()
    bakes.configure(tower, views=6, cell=64, front="POS_X").location = (-5, 2, 0)
    bakes.configure(rig, views=8, cell=48, animation="ACTIONS").location = (0, -60, 0)
    api.bake_impostor([tower, rig], tmp_path / "baked")
    for place, turn, size in (((4, 6, 0), 2, 1.5), ((-2, 30, 0), 4, 3), ((9, 25, 0), 1, 1)):
        scenes.select(tower, *tower.children)
        bpy.context.view_layer.objects.active = tower
        bpy.ops.object.duplicate(linked=True)
        twin = bpy.context.active_object
        twin.location, twin.rotation_euler.z, twin.scale = place, turn, (size,) * 3
    scene.camon.impostors.screen_height = 260
    square = scenes.floor(8)
    square.hide_render, camera = True, scenes.camera()
    camera.location, camera.rotation_euler, camera.data.lens = (0, -18, 5), (math.radians(80), 0, 0), 45
    api.replace_with_impostors(tower)
    api.create_crowd(rig, square, count=8).location = (1, 1, 0)
    before = state_of(scene)
    assert not export(tmp_path / "game").problems and state_of(scene) == before
    assert "ERROR" not in godot.import_files(tmp_path / "game")
    request = [{"scene": "res://camon/level/level.tscn", "width": 320, "height": 180}]
    (frame,) = godot.run_script(tmp_path / "game", "level_frames.gd", request, draws=True)
    in_godot = np.array(Image.open(tmp_path / "game" / frame), dtype=int)[..., :3]
    render = scene.render
    render.engine, render.film_transparent, render.filepath = "CYCLES", True, str(tmp_path / "blender.png")
    render.resolution_x, render.resolution_y, render.resolution_percentage = 320, 180, 100
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 4, False, 0
    with quiet():
        bpy.ops.render.render(write_still=True)
    shown = np.abs(in_godot - in_godot[0, 0]).max(axis=-1) > 3, np.array(Image.open(render.filepath))[..., 3] > 127
    reddest = (np.array(image, dtype=int)[..., :3] @ (1, -1, 0) for image in (in_godot, Image.open(render.filepath)))
    assert np.corrcoef(*(each[np.logical_and(*shown)] for each in reddest))[0, 1] > 0.85  # the tints
    walker = unpack_glb((tmp_path / "game/camon/level/models/Walker Walk.glb").read_bytes())[0]
    assert [clip["name"] for clip in walker["animations"]] == ["Walk"]
    assert shown[1].sum() > 3000 and np.logical_and(*shown).sum() > 0.85 * np.logical_or(*shown).sum()


def marker_level(size, units):
    """`units` to a metre. The camera is rolled and off every axis, so that no mirror or swap goes unseen."""
    scene = empty_scene(1)
    scene.unit_settings.scale_length = 1 / units
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.camon.level.aspect, scene.camon.level.player = (
        size[0] / size[1],
        add_object("Ghost", None, (0, 0, 50 * units)),
    )
    for colour, place in MARKERS.items():
        marker = solid("Marker", "ball", [0.3 * units] * 3, np.multiply(place, units), None)
        bakes.painted(
            marker,
            bakes.principled((0, 0, 0, 1), Emission_Color=(*colour, 1), Emission_Strength=1, Specular_IOR_Level=0),
        )
    _, scene.camera = add_zone("All", (0, 0, 0), [99 * units] * 3, np.multiply((4, -7, 4), units), (0, 0, 1.2 * units))
    scene.camera.rotation_euler.rotate_axis("Z", 0.3)
    scene.camera.data.sensor_fit, scene.camera.data.lens = "AUTO", 42
    return scene


def render(scene, path):
    scene.render.engine, scene.render.filepath = "CYCLES", str(path)
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
    with quiet():
        bpy.ops.render.render(write_still=True)


def course():
    """Lanes along X, a cut to the opposite side at x = 3 in the first, and a raft to ride."""
    scene = empty_scene(1)
    scenes.floor(80).scale = (-1, 1.5, 1)
    scene.camon.level.player = scenes.box("Player", (0.5, 0.4, 1.8), (0, 0, 0.9))
    scene.camon.level.floor.jump_height = 1.2
    add_zone("Lanes", (0, 0, -1), (80, 80, 9), (0, -45, 9))
    add_zone("Back", (6, 0, 0), (6, 2, 3), (6, 8, 3), (6, 0, 1))[0].camon.part.region.priority = 1
    for index in range(6):
        scenes.box("Stair", (0.28, 2, 0.25 * (index + 1)), (1 + 0.28 * index, 4, 0.125 * (index + 1)))
    scenes.box("Landing_wheel", (6, 2, 1.5), (5.5, 4, 0.75))
    scenes.box("Ledge", (8, 2, 1.2), (5, 8, 0.6))
    for y, degrees in ((12, 35), (16, 60)):
        scenes.box("Ramp", (20, 2, 0.01), (1, y, 0)).rotation_euler.y = -math.radians(degrees)
    scenes.box("Kerb", (4, 2, 0.3), (3, 24, 0.15)).data.transform(Matrix(((1, 0, 0.5), (0, 1, 0), (0, 0, 1))).to_4x4())
    scene.camon.level.floor.ignored = scenes.collection("Doors", scenes.box("Curtain", (0.1, 2, 3), (2, 20, 1.5)))
    raft = scenes.box('Raft "Ægir"/2.0', (3, 3, 0.2), (0, 0, 0.1))
    zone, camera = add_zone("Deck", (0, 0, 0), (3, 3, 3), (0, -4, 2))
    zone.parent = camera.parent = raft
    zone.camon.part.region.priority, raft.location = 1, (-10, 0, 0.1)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """One for all tests, because importing takes Godot seconds. The first export makes it."""
    folder = tmp_path_factory.mktemp("godot")
    keep.build()
    save_as(folder, TITLE)
    export(folder / "game")
    course()
    save_as(folder, "course")
    export(folder / "game")
    for (name, size), units in zip(SCREENS.items(), (1, 100), strict=True):
        render(marker_level(size, units), folder / f"{name}.png")
        save_as(folder, name)
        export(folder / "game")
    assert "ERROR" not in godot.import_files(folder / "game")
    return folder / "game"


def walk(project, *legs, **request):
    answer = godot.run_script(project, "walk_level.gd", {"legs": legs, **request}, options=STEADY)
    for place, name in enumerate(("feet", "eyes", "stands", "cameras")):
        answer[name] = [np.array([frame[place] for frame in leg]) for leg in answer["legs"]]
    return answer


def marker_pixels(path):
    pixels = np.asarray(Image.open(path).convert("RGB"), dtype=int)
    found = [np.argwhere(np.abs(pixels - 255 * np.array(colour)).max(axis=2) < 90) for colour in MARKERS]
    assert min(map(len, found)) > 50
    return np.array([places.mean(axis=0) for places in found])


@pytest.mark.godot
def test_markers_are_at_the_same_pixels_in_blender_and_in_godot(project):
    request = [{"scene": f"res://camon/{name}/level.tscn", "width": w, "height": h} for name, (w, h) in SCREENS.items()]
    for name, frame in zip(SCREENS, godot.run_script(project, "level_frames.gd", request, draws=True), strict=True):
        apart = np.linalg.norm(marker_pixels(project / frame) - marker_pixels(project.parent / f"{name}.png"), axis=1)
        print(f"{name}: {apart.max():.2f} px")
        assert apart.max() < 0.5


@pytest.mark.godot
def test_the_demo_runs_as_it_is_and_the_camera_follows_the_walk(project):
    assert "ERROR" not in godot.run(project, *STEADY, "--quit-after", 10)
    answer = walk(project, {"frames": 10}, {"frames": 170, "keys": ["D"]}, {"from": [61, 0, 0], "frames": 2})
    rest, walked, _ = answer["feet"]
    assert answer["title"] == TITLE
    assert rest[-1] == pytest.approx([-2, 0, 0], abs=0.02)
    assert walked[-1, 0] > 7 and np.abs(walked[:, 2]).max() < 0.01 and answer["stands"][1].all()
    assert answer["changes"] == ["opening-crane", "porch-camera", "cloister-rail-camera", "map-camera"]
    assert np.linalg.norm(np.diff(answer["eyes"][1], axis=0), axis=1).max() < 0.2


@pytest.mark.godot
@pytest.mark.parametrize("engine", ["GodotPhysics3D", "Jolt Physics"])
def test_the_character_masters_a_course(project, engine):
    def lane(y, frames=60, keys=("D",)):
        return {"from": [0, y, 0], "frames": frames, "keys": keys}

    legs = {
        "cut": lane(0, 90),
        "pause": {"frames": 2},
        "after the cut": {"frames": 10, "keys": ["D"]},
        "stairs": lane(4),
        "downstairs": {"frames": 60, "keys": ["A"]},
        "ledge": lane(8, 30),
        "jump": {"frames": 2, "keys": ["D", "Space"]},
        "landing": {"frames": 45, "keys": ["D"]},
        "ramp": lane(12),
        "cliff": lane(16),
        "curtain": lane(20),
        "leaning kerb": lane(24, 40),
        "raft": {"from": [-10, 0, 0.2], "frames": 60, "moves": "Raft*", "by": [-3, 0, 1]},
        "fall": {"from": [60, 0, 0], "frames": 90},
    }
    (project / "override.cfg").write_text(f'[physics]\n3d/physics_engine="{engine}"\n')
    answer = walk(project, *legs.values(), scene="res://camon/course/level.tscn")
    (project / "override.cfg").unlink()
    feet, eyes, stands, cameras = (
        dict(zip(legs, answer[k], strict=True)) for k in ("feet", "eyes", "stands", "cameras")
    )
    assert (cameras["cut"][0], cameras["cut"][-1]) == ("lanes-camera", "back-camera")
    assert (np.diff(feet["cut"][:, 0]) > 0.05).all() and (np.diff(feet["after the cut"][:, 0]) < -0.05).all()
    assert feet["stairs"][-1] == pytest.approx([4, 4, 1.5], abs=0.1)
    assert feet["downstairs"][-1] == pytest.approx([0, 4, 0], abs=0.1) and stands["downstairs"].all()
    assert feet["ledge"][-1] == pytest.approx([0.8, 8, 0], abs=0.02)
    assert feet["landing"][-1, 2] == pytest.approx(1.2, abs=0.02) and feet["landing"][:, 2].max() < 1.4
    assert feet["ramp"][-1, 2] > 1 and feet["cliff"][:, 2].max() < 0.4 and feet["curtain"][-1, 0] > 3.5
    assert feet["leaning kerb"][-1, 2] == pytest.approx(0.3, abs=0.01)
    assert feet["raft"][-1] == pytest.approx([-13, 0, 1.2], abs=0.15)
    assert eyes["raft"][-1] == pytest.approx([-13, -4, 3.1], abs=0.01)
    assert feet["fall"][:, 2].min() < -5 and feet["fall"][-1] == pytest.approx([0, 0, 0], abs=0.02)


@pytest.mark.godot
def test_the_level_plays_from_godots_own_game_export(project, tmp_path):
    preset = 'name="Game"\nplatform="Linux"\nexport_filter="all_resources"\ninclude_filter=""\nexclude_filter=""'
    (project / "export_presets.cfg").write_text(f"[preset.0]\n{preset}\n[preset.0.options]\n")
    shutil.copy(godot.SCRIPTS / "packed_level.gd", project)
    godot.run(project, "--export-pack", "Game", "game.pck")
    shutil.move(project / "game.pck", tmp_path)
    assert "Playing opening-crane" in godot.run(
        tmp_path, "--main-pack", "game.pck", "--script", "res://packed_level.gd"
    )
