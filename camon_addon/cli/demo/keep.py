"""A level that uses every kind of zone, camera, rail, field and target, and a hero who walks through it."""

import math

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...blender.data.keys.animation import active_curves
from ...blender.data.narrowing import camera_data, mesh_of
from ...blender.levels import creating
from ...blender.properties.access import level_settings, part_settings
from .acting import Actor
from .figure import build_figure
from .props import assign, empty_scene, keyed, material, solid

SECONDS, FPS = 40, 24
ROUTE = [(-2, 0), (4, 0), (10, 0), (16, 0.5), (22, 0), (28, 0), (34, 0), (40, 0), (46, 0), (52, 0), (58, 0), (64, 0)]
FERRY_START, FERRY_END = 66.0, 76.0
BANK = 1.2  # metres, which is too high to jump
BOARDS, LANDS = 750, 880  # frames


def build() -> Scene:
    scene = empty_scene(SECONDS, FPS)
    hero = build_figure("Hero", "Red")
    ferry = _scenery(scene)
    _journey(hero, ferry)
    level_settings(scene).player = player = _target_on(scene, hero)
    _gate_and_cloister(scene)
    _terrace_and_garden(scene)
    _arena(scene, player)
    _river(scene, ferry)
    scene.frame_set(1)
    return scene


def _scenery(scene: Scene) -> Object:
    """Water and a high bank keep the player where the zones are."""
    grass, stone = material("Grass", (0.16, 0.3, 0.1)), material("Stone", (0.55, 0.5, 0.43))
    water, wood = material("Water", (0.05, 0.2, 0.45)), material("Wood", (0.35, 0.18, 0.07))
    solid("Ground", "box", (67.5, 5.2, 1), (30.75, 0, -0.5), grass)
    solid("Arena Floor", "box", (12, 2, 1), (50.5, 3.6, -0.5), stone)
    solid("Bank", "box", (62, 22, 2.2), (11, 13.6, BANK - 1.1), grass)
    solid("Far Bank", "box", (30, 50, 1), (92.5, 0, -0.5), grass)
    level_settings(scene).floor.ignored = passable = bpy.data.collections.new("Water")
    passable.objects.link(solid("River", "box", (120, 70, 1), (40, 0, -0.8), water))
    solid("Back Wall", "box", (48, 0.6, 3.5), (18, 9, BANK + 1.75), stone)
    for x in range(6, 22, 3):
        solid("Column", "column", (0.5, 0.5, 3), (x, 3.2, BANK + 1.5), stone)
    solid("Cloister Roof", "box", (17, 6.4, 0.3), (13.5, 5.9, BANK + 3.15), stone)
    solid("Log", "box", (0.3, 3, 0.25), (28, 0, 0.125), wood)
    for x, y in ((33, 4), (36, 5), (39, 3.8)):
        solid("Bush", "ball", (1.8, 1.8, 1.5), (x, y, BANK + 0.6), grass)
    solid("Statue", "column", (0.9, 0.9, 2.6), (37, 6.5, BANK + 1.3), material("Gold", (0.9, 0.6, 0.1)))
    return solid("Ferry", "box", (3, 3, 0.3), (FERRY_START, 0, -0.15), wood)


def _journey(hero: Object, ferry: Object) -> None:
    """On foot to the ferry, with a jump over the log, and then across."""
    actor = Actor(hero, ROUTE[0], facing=90)
    actor.walk([*ROUTE[1:], (FERRY_START, 0)], 1, BOARDS, facing=90)
    actor.key()
    forward = next(curve for curve in active_curves(hero) if (curve.data_path, curve.array_index) == ("location", 0))
    over_log = min(range(1, BOARDS), key=lambda frame: abs(forward.evaluate(frame) - 28))
    keyed(hero, "delta_location", {over_log + t: 0.9 * max(0.0, 1 - (t / 9) ** 2) for t in range(-10, 11)}, 2)
    keyed(hero, "delta_location", {BOARDS + 10: 0, LANDS: FERRY_END - FERRY_START}, 0)
    keyed(ferry, "location", {BOARDS + 10: FERRY_START, LANDS: FERRY_END}, 0)


def _target_on(scene: Scene, figure: Object) -> Object:
    target = creating.new_target(scene, f"{figure.name} Target", follows=figure)
    assign(part_settings(target).target, offset=(0, 0, 0.9), radius=0.9)
    return target


def _zone(scene: Scene, name: str, first: float, last: float, camera: Object, priority: int = 0) -> Object:
    zone = creating.new_box(scene, name, "ZONE", ((first + last) / 2, 0, 0), (last - first, 10, 3))
    assign(part_settings(zone).region, camera=camera, priority=priority)
    return zone


def _follower(scene: Scene, name: str, x: float, offset: tuple[float, float, float]) -> Object:
    camera = creating.new_camera(scene, name, "DYNAMIC", (x + offset[0], offset[1], 1 + offset[2]), (x, 0, 1))
    dynamics = part_settings(camera).camera.dynamics
    assign(dynamics, yaw_mode="FIXED", pitch_mode="FIXED", distance_mode="FIXED", distance=math.hypot(*offset))
    return camera


def _gate_and_cloister(scene: Scene) -> None:
    """The cameras face the path squarely, so that holding right follows it."""
    crane = creating.new_camera(scene, "Opening Crane", "ANIMATED", (-1.5, -9, 6), (-1.5, 0, 1))
    keyed(crane, "location", {1: (-1.5, -9, 6), 72: (-0.5, -8.5, 5)})
    outline = [(-5, -4, 0), (1.5, -4, 0), (1.5, 4, 0), (-2, 4, 0), (-2, 2, 0), (-5, 2, 0)]
    part_settings(creating.new_prism(scene, "Gate", "ZONE", outline, 3)).region.camera = crane

    fixed = creating.new_camera(scene, "Porch Camera", "FIXED", (3.5, -7.5, 3), (4, 0, 1))
    part_settings(fixed).camera.blend.time = 1.5
    _zone(scene, "Porch", 1, 7, fixed)["music"] = "porch theme"

    points = [(1, -4.5, 2.4), (7, -3, 2.2), (13, -3.5, 2), (19, -5, 2.4)]
    rail = creating.new_rail(scene, "Cloister Rail", points)
    rider = creating.camera_on(scene, rail, points)
    assign(part_settings(rider).camera.dynamics, look_ahead=0.4, safe_width=0.1)
    assign(part_settings(rider).camera.blend, time=1.5, ease_out=0.6)
    _zone(scene, "Cloister", 6.5, 19, rider)


def _terrace_and_garden(scene: Scene) -> None:
    low, side = _follower(scene, "Low Camera", 20, (-3, -5, 0.8)), _follower(scene, "Side Camera", 28, (0, -8, 1.5))
    assign(part_settings(side).camera.dynamics, holds_height=True, safe_height=0.05, look_ahead=0.3)
    field = creating.new_box(scene, "Terrace", "GRADIENT", (22, 0, 0), (7, 8, 3))
    assign(part_settings(field).region, start_camera=low, end_camera=side, start_at=0.2, end_at=0.9)
    _zone(scene, "Log Run", 25, 32, side)

    high = _follower(scene, "Garden Camera", 38, (1, -6, 4.5))
    assign(part_settings(high).camera.dynamics, yaw_mode="LIMITED", yaw_range=math.radians(15), distance_mode="LIMITED")
    assign(part_settings(high).camera.effects, sway=0.05)
    garden = creating.new_floor(scene, "Garden", (37.5, 0, 0), (12, 8))
    groups = [creating.add_layer(garden, camera) for camera in (side, high)]
    for vertex in mesh_of(garden).vertices:
        share = float(np.clip((vertex.co.x + 5) / 6, 0, 1))
        for group, weight in zip(groups, (1 - share, share), strict=True):
            group.add([vertex.index], weight, "REPLACE")

    look = creating.new_camera(scene, "Statue Camera", "DYNAMIC", (36, -8, 2.6), (37, 6.5, 2))
    settings = part_settings(look).camera
    settings.target = creating.new_target(scene, "Statue Top", (37, 6.5, BANK + 1.6))
    assign(settings.override, event="statue", duration=1.8)
    settings.blend.time = 1.2
    keyed(settings.override, "is_on", {1: False, 405: True, 410: False})


def _arena(scene: Scene, player: Object) -> None:
    boss = build_figure("Boss", "Navy", hat="Gold")
    boss.location, boss.scale = (50, 3, 0), (1.6, 1.6, 1.6)
    guards = [build_figure(f"Guard {number}", "Blue", hat="Blue", skin="Tan") for number in (1, 2)]
    for guard, x in zip(guards, (47, 53), strict=True):
        guard.location = (x, 4, 0)
    chest = creating.new_target(scene, "Boss Chest", follows=boss, bone="Spine")
    part_settings(chest).target.radius = 1.4

    fight = _follower(scene, "Fight Camera", 47, (-2, -7, 3))
    part_settings(fight).camera.target = group = creating.new_group(scene, "Fight", [player, chest], (50, 0, 0))
    part_settings(group).members[0].weight = 2
    assign(part_settings(fight).camera.dynamics, distance_mode="FIT", fill=0.95, greatest_distance=11, safe_width=0.05)
    assign(part_settings(fight).camera.effects, shake=math.radians(0.15))
    _zone(scene, "Arena", 43, 58, fight)

    ring = [
        (52 + 8 * math.cos(turn), 2 * math.sin(turn) - 6, 4.5) for turn in np.linspace(0, math.tau, 8, endpoint=False)
    ]
    rail = creating.new_rail(scene, "Arena Rail", ring, is_closed=True)
    extras = creating.new_group(scene, "Guards", guards, (50, 4, 0))
    assign(part_settings(rail).rail, distance=7.5, angle=math.radians(90), boss=chest, extras=extras, speed_limit=5)
    duel = _zone(scene, "Duel", 47.5, 57, rider := creating.camera_on(scene, rail, ring), priority=1)
    part_settings(rider).camera.blend.time = 0
    pair = part_settings(fight).camera.transitions.add()
    pair.source, pair.blend.time = rider, 0
    keyed(part_settings(duel).region, "enabled", {1: True, 590: False})


def _river(scene: Scene, ferry: Object) -> None:
    overhead = _follower(scene, "Map Camera", 61, (0, -8, 9))
    assign(camera_data(overhead), type="ORTHO", ortho_scale=8)
    part_settings(overhead).camera.blend.time = 0
    _zone(scene, "Landing", 57.5, 65, overhead)
    deck = creating.new_camera(scene, "Ferry Camera", "DYNAMIC", (FERRY_START + 4, -5, 2.2), (FERRY_START, 0, 1))
    part_settings(deck).camera.blend.time = 0
    zone = creating.new_box(scene, "Deck", "ZONE", (FERRY_START, 0, 0), (3, 3, 3))
    assign(part_settings(zone).region, camera=deck, priority=1)
    for rider in (zone, deck):
        rider.parent = ferry
        rider.matrix_parent_inverse.translation = (-FERRY_START, 0, 0.15)
