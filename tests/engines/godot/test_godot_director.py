"""The Godot add-on's director, in the real Godot, against the conformance vectors and the Python director."""

import codecs
import json
import math
import random
import re
from typing import get_args

import numpy as np
import pytest
from support import godot
from support.levels import UNDAMPED, box, dynamic, fixed, gradient, level, rail, zone
from support.project import ROOT
from write_vectors import WALLS, Ball, PlatformPose, Seen, Step, Switch, Vectors, expected_views

from camon_addon.core.records import JSON_TYPES, changed, decode, encode, fields_of
from camon_addon.levels import model
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.dynamic_rig import STAGES
from camon_addon.levels.director.situation import Placement, Sighting, Situation
from camon_addon.levels.level_file import AXES, level_bytes, read_level
from camon_addon.levels.model import Vector

FORMATS = ROOT / "docs" / "formats"
SOURCE = godot.RUNTIME / "addons" / "camon" / "director"
METRES, DEGREES = 0.001, 0.05
KEEP = read_level(FORMATS / "vectors.camon.json")[0]


@pytest.fixture
def project(tmp_path):
    return godot.new_project(tmp_path)


def vectors(name):
    return decode(Vectors, json.loads((FORMATS / f"vectors.{name}.json").read_text()))


def walk(level_file, steps, aspect, through_nodes=False, walls=()):
    inputs = {"steps": encode(steps), "walls": encode(walls)}
    return {"level_file": level_file, "aspect": aspect, "through_nodes": through_nodes, **inputs}


def moved_by(away):
    return lambda value, kind: Vector(value.x + away, value.y - away, value.z) if kind.rule.unit == "point" else value


def assert_conforms(views, expected, label=""):
    worst = np.zeros(2)
    for place, (view, wanted) in enumerate(zip(views, expected, strict=True)):
        camera, is_cut, position, forward, up, fov, orthographic, height = view
        assert (camera, is_cut, orthographic) == (wanted.camera, wanted.is_cut, wanted.orthographic), (label, place)
        metres = max(math.dist(position, wanted.position), abs(height - wanted.ortho_height) * orthographic)
        turns = (math.degrees(math.dist(*pair)) for pair in ((forward, wanted.forward), (up, wanted.up)))
        degrees = max(*turns, abs(fov - wanted.vertical_fov) * (not orthographic))
        assert metres < METRES and degrees < DEGREES, (label, place)
        worst = np.maximum(worst, (metres, degrees))
    print(f"{label}: within {1000 * worst[0]:.2g} mm and {worst[1]:.2g} degrees")


@pytest.mark.parametrize(("folder", "name"), [("director", "level"), ("director", "cuts"), ("impostors", "impostor")])
def test_the_add_on_has_the_current_schemas(folder, name):
    assert (SOURCE.parent / folder / f"{name}.schema.json").read_text() == (FORMATS / f"{name}.schema.json").read_text()


def test_the_add_on_and_the_manual_have_the_same_stages_in_the_same_order():
    lists = re.findall(r"_stages.*(?:= |\()\[(.*)\]", (SOURCE / "dynamic_rig.gd").read_text())
    first, mounting, framing, orbit, last = ([name.split(".")[-1] for name in each.split(", ")] for each in lists)
    names = {kind: [stage.__name__ for stage in stages] for kind, stages in STAGES.items()}
    assert names == {"dynamic": first + mounting + framing + last, "orbit": first + orbit + last}
    manual = (ROOT / "docs" / "director.md").read_text(encoding="utf-8")
    described = re.findall(r"^\d+\. `(\w+)`:", manual, re.MULTILINE)
    assert set(described) == {*names["dynamic"], *names["orbit"]}


def test_the_add_on_checks_every_reference_of_the_format():
    def references(record, place):
        for name, kind in fields_of(record).items():
            if kind.rule.refers:
                yield place + name, list(kind.rule.refers)
            elif kind.type not in JSON_TYPES:
                yield from references(kind.type, f"{place}{name}.")

    listed = re.findall(r'^\t"([\w.]+)": (\[.*\]),$', (SOURCE / "level_file.gd").read_text(), re.MULTILINE)
    assert {place: json.loads(lists) for place, lists in listed} == dict(references(model.Level, ""))


@pytest.mark.godot
@pytest.mark.parametrize("name", ["forward", "back"])
def test_the_node_gives_the_conformance_vectors(project, name):
    wanted = vectors(name)
    (project / wanted.level_file).write_bytes((FORMATS / wanted.level_file).read_bytes())
    request = {name: walk(wanted.level_file, wanted.steps, wanted.aspect, through_nodes=True)}
    assert_conforms(godot.run_script(project, "director_walks.gd", request)[name], wanted.expected, name)


@pytest.mark.godot
def test_orbits_and_walls_give_their_conformance_vectors(project):
    wanted = vectors("orbit")
    (project / wanted.level_file).write_bytes((FORMATS / wanted.level_file).read_bytes())
    request = {"orbit": walk(wanted.level_file, wanted.steps, wanted.aspect, walls=wanted.walls)}
    assert_conforms(godot.run_script(project, "director_walks.gd", request)["orbit"], wanted.expected, "orbit")


@pytest.mark.godot
def test_all_axes_play_alike(project):
    steps = tuple(step._replace(seconds=0.02) for step in vectors("forward").steps[::4])
    for axes in AXES:
        (project / f"{axes}.json").write_bytes(level_bytes(KEEP, axes))
    answer = godot.run_script(project, "director_walks.gd", {axes: walk(f"{axes}.json", steps, 1.5) for axes in AXES})
    for axes in AXES:
        assert_conforms(answer[axes], expected_views(KEEP, 1.5, steps), axes)


@pytest.mark.godot
@pytest.mark.parametrize(("away", "through_nodes"), [(100_000, False), (1000, True)])
def test_it_conforms_far_from_the_origin(project, away, through_nodes):
    """Only a node's own position is in single precision."""
    far, wanted = changed(KEEP, moved_by(away)), changed(vectors("back"), moved_by(away))
    far = far._replace(
        targets=tuple(t._replace(offset=o.offset) for t, o in zip(far.targets, KEEP.targets, strict=True))
    )
    (project / "far.json").write_bytes(level_bytes(far, "gltf"))
    request = {"far": walk("far.json", wanted.steps, wanted.aspect, through_nodes)}
    assert_conforms(godot.run_script(project, "director_walks.gd", request)["far"], wanted.expected, f"{away} m away")


def random_level(dice):
    def point(reach=12):
        return Vector(dice.uniform(-reach, reach), dice.uniform(-reach, reach), dice.uniform(0, reach / 2))

    def pose():
        angles = dice.uniform(-180, 180), dice.uniform(-80, 20), dice.choice([0, dice.uniform(-170, 170)])
        return model.Pose(point(), *angles, dice.uniform(20, 90), dice.uniform(2, 9))

    def blend():
        return model.Blend(dice.choice([0, 0.15, 0.6]), dice.random(), dice.random())

    def camera(name):
        settings = {key: dice.choice(get_args(model.Freedom)) for key in ("yaw_mode", "pitch_mode")}
        settings |= {key: dice.choice([0, dice.random()]) for key in (*UNDAMPED, "look_ahead", "safe_width")}
        settings |= {key: dice.random() < 0.5 for key in ("holds_framing", "holds_height")}
        settings |= {"safe_x": dice.uniform(0.3, 0.7), "safe_y": dice.uniform(0.3, 0.7)}
        settings |= {"distance_mode": dice.choice(["fixed", "limited", "free", "fit"])}
        return model.Camera(
            name,
            kind=dice.choice(["fixed", "animated", "dynamic", "dynamic", "orbit"]),
            platform=dice.choice(["", "raft"]),
            target=dice.choice(["", "both", "foe"]),
            orthographic=dice.random() < 0.2,
            pose=pose(),
            blend=blend(),
            transitions=(model.Transition(dice.choice("abcd"), blend()),),
            dynamics=model.Dynamics(dice.choice(["", "", "rail"]), **settings),
            animation=model.Animation(dice.choice(["activation", "level"]), dice.random() < 0.5, 2, (pose(), pose())),
            walls=model.Walls(dice.random() < 0.5),
            effects=model.Effects(dice.choice([0, 2]), 4, dice.choice([0, 0.2])),
            override=model.Override(name, dice.choice([0, 100]), dice.choice([0, 0.4]))
            if name in "ef"
            else model.Override(),
        )

    def common():
        return {"priority": dice.choice([0, 0, 1]), "platform": dice.choice(["", "", "raft"])}

    corners = (Vector(-9, -9, -0.5), Vector(3, -9, 0), Vector(3, 9, -1), Vector(-9, 9, 0))
    layers = tuple(model.Layer(name, tuple(dice.choice([0, dice.random()]) for _ in corners)) for name in "bcd")
    starts = [dice.uniform(-9, 6) for _ in range(4)]
    return level(
        model.Target("foe", position=point(6)),
        model.Group("both", members=(model.Member("player", 2), model.Member("foe", 0.7))),
        model.Platform("raft", position=point(3)),
        rail(
            [point() for _ in range(3)],
            dice.random() < 0.5,
            boss="foe",
            extras="both",
            platform=dice.choice(["", "raft"]),
        ),
        *map(camera, "abcdef"),
        *(
            zone(f"zone {name}", name, x, x + dice.uniform(1, 5), **common())
            for name, x in zip("abc", starts, strict=False)
        ),
        gradient("gradient", "a", "b", starts[3], starts[3] + 4, **common()),
        model.Painting("painting", layers=layers, vertices=corners, triangles=(0, 1, 2, 0, 2, 3), **common()),
    )._replace(default_camera=dice.choice(["", "d"]), least_shot=dice.choice([0, 0.3]))


def random_steps(dice):
    steps, phase = [], dice.uniform(0, math.tau)
    for index in range(36):
        hop = max(0.0, math.sin(index / 2))
        player = Seen("player", Vector(11 * math.sin(phase + index / 6), 3 * math.cos(index / 5), hop), hop > 0)
        foe = Seen("foe", Vector(index / 5, 2, 1), presence=max(0.0, math.cos(index / 9)))
        raft = PlatformPose("raft", Vector(index / 20, 0, 0), 9.0 * index)
        switches = (Switch("zone a", index % 12 < 8), Switch("painting", index < 25))
        events = ("e",) * (10 < index < 14) + ("f",) * (12 < index < 20)
        step = Step(dice.choice([0, 0.013, 0.05, 0.11]), index == 28, (player, foe), (raft,), switches, events)
        steps.append(step._replace(look_left=90 * (index < 6), lock=(Ball(foe.position, 1),) * (20 < index < 30)))
    return tuple(steps)


@pytest.mark.godot
def test_random_levels_play_as_in_python(project):
    """The vectors come from one level, which leaves many combinations of settings out."""
    request, expected = {}, {}
    for seed in range(16):
        dice, path = random.Random(seed), project / f"{seed}.json"
        path.write_bytes(level_bytes(random_level(dice), "gltf"))
        steps, aspect = random_steps(dice), dice.choice([0.5, 1.3, 2.4])
        made = read_level(path)[0]
        expected[path.name] = list(expected_views(made, aspect, steps, WALLS))
        request[path.name] = walk(path.name, steps, aspect, walls=WALLS)
    for name, views in godot.run_script(project, "director_walks.gd", request).items():
        assert_conforms(views, expected[name], name)


@pytest.mark.godot
def test_files_are_read_or_refused_with_the_cause(project):
    small = level(fixed("wide", fov=50)._replace(name="Süd"), zone("hall", "wide"))
    (project / "full.json").write_bytes(level_bytes(small, "blender"))
    text = (project / "full.json").read_text(encoding="utf-8")

    def edited(change):
        data = json.loads(text)
        change(data)
        return json.dumps(data).encode()

    pose = {key: json.loads(text)["cameras"][0]["pose"][key] for key in ("position", "pitch", "vertical_fov")}
    least = {"format": "camon-level", "version": 1, "cameras": [{"id": "wide", "name": "Süd", "pose": pose}]}
    good = {
        "least": json.dumps(least | {"unknown": [[None], "\ufffd"]}, ensure_ascii=False).encode(),
        "windows": codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    }
    bad = {
        "is empty": b"",
        "line 12": "\n".join(text.splitlines()[:12]).encode(),
        "not UTF-8": text.encode("utf-16"),
        "Save it as UTF-8": text.encode("cp1252"),
        "another kind of file": b"[1]",
        "format is not camon-level": edited(lambda data: data.update(format=7)),
        "format version 3, and this add-on reads up to 2": edited(lambda data: data.update(version=3, cameras=0)),
        "version is missing": edited(lambda data: data.pop("version")),
        "axes must be one of blender": edited(lambda data: data.update(axes="maya")),
        "zones must be a list": edited(lambda data: data.update(zones={})),
        "cameras[0].pose must be an object in { }, but is null": edited(lambda d: d["cameras"][0].update(pose=None)),
        "cameras[0].near must be from 0.0001": edited(lambda data: data["cameras"][0].update(near=0)),
        "cameras[0].far must be a number": edited(lambda data: data["cameras"][0].update(far="9")),
        "zones[0].priority must be a whole number": edited(lambda data: data["zones"][0].update(priority=0.5)),
        "zones[0].vertices[2].y is missing": edited(lambda data: data["zones"][0]["vertices"][2].pop("y")),
        "triangles must hold three numbers below 8": edited(lambda d: d["zones"][0].update(triangles=[0, 1, 8])),
        "zones.camera is 'hall', which is no id among the cameras": edited(
            lambda d: d["zones"][0].update(camera="hall")
        ),
        "id must be unique": edited(lambda data: data["zones"][0].update(id="wide")),
        "one weight for each": edited(
            lambda d: d.update(paintings=[{"id": "p", "layers": [{"camera": "", "weights": [1]}]}])
        ),
        "has no game camera": edited(lambda data: data.update(cameras=[], zones=[])),
    }
    files = {key: f"{index}.json" for index, key in enumerate(bad | good)}
    for key, content in (bad | good).items():
        (project / files[key]).write_bytes(content)
    answer = godot.run_script(project, "director_files.gd", ["full.json", "absent.json", *files.values()])
    assert (answer["full.json"]["error"], answer["full.json"]["name"]) == ("", "Süd")
    assert "Cannot read 'absent.json'" in answer["absent.json"]["error"]
    for key in good:
        assert answer[files[key]] == answer["full.json"]
    for cause in bad:
        assert cause in answer[files[cause]]["error"] and files[cause] in answer[files[cause]]["error"]
        assert answer[files[cause]]["camera"] == ""


def game_level():
    properties = (
        model.Property("music", "text", "harp"),
        model.Property("is_safe", "bool", numbers=(1,)),
        model.Property("keys", "ints", numbers=(2, 3)),
        model.Property("light", "float", numbers=(0.5,)),
        model.Property("loot", "json", '{"gold": true}'),
    )
    fight = dynamic("fight", (20, -9, 3), safe_width=0, safe_height=0, **UNDAMPED)._replace(target="both")
    cameras = [fixed("west", (-5, -8, 3)), fixed("east", (5, -8, 3)), fixed("hidden"), fight]
    cameras += [fixed("car", (100, -6, 2), (100, 0, 1), platform="lift")]
    cameras += [fixed(name, override=model.Override(name, duration=time)) for name, time in (("roar", 1), ("map", 0))]
    made = level(
        *(camera if camera.id == "east" else camera._replace(blend=model.Blend(0)) for camera in cameras),
        model.Target("ogre", "Ogre's Head", "Ogre", "rig:Head"),
        model.Group("both", members=(model.Member("player"), model.Member("ogre"))),
        model.Platform("lift", "Lift.001", Vector(100, 0, 0)),
        zone("west-wing", "west", -10, 0, properties=properties)._replace(name="West Wing"),
        zone("east-wing", "east", 0, 10),
        zone("secret", "hidden", 0, 10, priority=1, enabled=False)._replace(name="Secret"),
        model.Platform("wing/cart", "Wing/Cart", Vector(200, 0, 0)),
        zone("wing/seat", "hidden", platform="wing/cart", **box(199, 201, -1, 1)),
        zone("arena", "fight", 20, 30),
        zone("cabin", "car", platform="lift", **box(98, 102, -2, 2)),
    )
    return made._replace(aspect=0.1, targets=(made.targets[0]._replace(node="Hero"), *made.targets[1:]))


@pytest.mark.godot
def test_a_game_drives_the_node(project):
    (project / "game.camon.json").write_bytes(level_bytes(game_level(), "gltf"))
    seen = godot.run_script(project, "director_node.gd", {}, options=["--fixed-fps", 60])
    for lack in ("no level", "no camera", "no player"):
        assert lack in seen[lack]["error"]
    assert {moment: seen[moment]["signals"] for moment in ("start", "east", "secret", "roaring", "reset")} == {
        "start": [["west", ""], "cut"],
        "east": [["east", "west"]],
        "secret": [["hidden", "east"], "cut"],
        "roaring": [],
        "reset": ["cut"],
    }
    moments = ("roar", "roaring", "roared", "map", "no map")
    assert [seen[moment]["camera"] for moment in moments] == ["roar", "roar", "east", "map", "east"]
    assert (seen["start"]["regions"], seen["secret"]["regions"]) == (["west-wing"], ["east-wing", "secret"])
    written = '{"is_safe":true,"keys":[2,3],"light":0.5,"loot":{"gold":true},"music":"harp"}'
    assert "".join(seen["properties"].split()) == written
    assert seen["cart"]["regions"] == ["wing/seat"]
    assert (seen["update 0"], seen["update 1"]) == ("west", "east")
    assert max(seen["lags"]) < METRES

    for moment, middle in (("fight", (14, 0, 2)), ("won", (25, 0, 1))):
        line = np.subtract(middle, seen[moment]["eye"])
        assert seen[moment]["forward"] == pytest.approx(line / np.linalg.norm(line), abs=1e-3)

    yaw, pitch = math.radians(90) / 2, math.radians(20) / 2
    turn = np.outer([math.cos(yaw), math.sin(yaw)], [math.sin(pitch), math.cos(pitch)])
    lift = Placement((100, 0, 10), (turn[0, 0], turn[1, 0], turn[1, 1], turn[0, 1]))
    view = Director(game_level()).step(Situation({"player": Sighting(lift.position)}, {"lift": lift}), 0)
    assert seen["lift"]["camera"] == view.camera == "car"
    assert [*seen["lift"]["eye"], *seen["lift"]["forward"]] == pytest.approx([*view.position, *view.forward], abs=1e-3)
    assert seen["moved level"]["eye"] == pytest.approx(
        np.add(np.multiply(view.position, (-1, -1, 1)), (0, 0, 7)), abs=1e-3
    )
