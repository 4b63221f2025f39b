"""Dynamic cameras and rails."""

import math

import numpy as np
import pytest
from support.levels import LOCKED, UNDAMPED, along, at, dynamic, eyes, level, middle, on_screen, play, rail, steps

from camon_addon.levels import model
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.situation import Sighting, Situation
from camon_addon.levels.model import Vector

TIGHT = {"safe_width": 0, "safe_height": 0}
STOPPING = along((0, 0, 0), (2, 8, 0), (2.2, 8.4, 0), (2.5, 8.5, 0))


@pytest.mark.parametrize("look_ahead", [0, 0.5])
def test_the_camera_does_not_overshoot_when_the_player_stops(look_ahead):
    camera = dynamic("camera", **LOCKED, **TIGHT, distance_mode="fixed", look_ahead=look_ahead)
    xs = eyes(play(level(camera), STOPPING, 6))[:, 0]
    assert np.diff(xs).min() > -1e-9
    assert xs[-1] == pytest.approx(8.5, abs=1e-3) if not look_ahead else xs[-1] > 9.5


def test_with_position_damped_and_aim_not_the_player_keeps_its_place():
    settings = {"safe_x": 0.3, "safe_y": 0.4, "damping_sideways": 1, "damping_aim": 0, "holds_framing": True}
    views = play(level(dynamic("camera", **LOCKED, **TIGHT, distance_mode="fixed", **settings)), STOPPING, 3)
    for frame, view in enumerate(views):
        assert on_screen(view, middle(STOPPING(frame / 60))) == pytest.approx((0.3, 0.4), abs=1e-3)
    assert views[120].position[0] - views[0].position[0] < 5


def test_the_camera_rests_inside_the_safe_zone_and_moves_only_on_the_violated_axis():
    pitched = level(dynamic("camera", (0, -7, 8), **LOCKED, **UNDAMPED, safe_width=0.4, safe_height=0.4))
    assert steps(play(pitched, lambda time: at(math.cos(3 * time), math.sin(3 * time)), 3)).max() < 1e-9
    sideways = play(pitched, along((0, 0, 0), (2, 8, 0)), 2)
    assert np.ptp(eyes(sideways), axis=0)[1:] == pytest.approx((0, 0), abs=1e-9)
    assert on_screen(sideways[-1], (8, 0, 1)) == pytest.approx((0.7, 0.5), abs=1e-3)
    away = play(pitched, along((0, 1, 0), (2, 1, 8)), 2)
    moved = eyes(away)[-1] - eyes(away)[0]
    assert moved / np.linalg.norm(moved) == pytest.approx(away[0].up)


def test_each_axis_has_its_own_damping():
    camera = dynamic(
        "camera", (0, -6, 1), **LOCKED, **TIGHT, distance_mode="fixed", damping_sideways=0.5, damping_depth=0.1
    )
    assert play(level(camera), along((0, 0, 0), (9, 18, 18)), 5)[-1].position == pytest.approx((9, 3.8, 1), abs=1e-3)


def test_free_angles_pan_and_limited_ones_move_for_the_rest():
    walk = along((0, 0, 0), (3, 15, 0))
    assert steps(play(level(dynamic("camera", **UNDAMPED)), walk, 3)).max() < 1e-9
    limited = play(level(dynamic("camera", **UNDAMPED, yaw_mode="limited", yaw_range=20)), walk, 3)[-1]
    assert math.degrees(math.atan2(*limited.forward[:2])) == pytest.approx(20)
    assert on_screen(limited, (15, 0, 1))[0] == pytest.approx(0.6, abs=1e-3)


def test_the_distance_is_to_the_targets_plane():
    camera = dynamic(
        "camera", **LOCKED, **UNDAMPED, safe_width=0.8, distance_mode="limited", least_distance=6, greatest_distance=9
    )
    walk = along((0, 2, 0), (2, 2, 10), (5, 2, -10))
    depths = [
        (middle(walk(frame / 60)) - view.position) @ view.forward
        for frame, view in enumerate(play(level(camera), walk, 5))
    ]
    assert (min(depths), max(depths)) == pytest.approx((6, 9))


def test_a_panning_camera_turns_round_when_the_player_walks_under_it():
    walk = along((0, 0, 5), (5, 0, -5))
    views = play(level(dynamic("camera", (0, 0, 5), (0, 5, 1))), walk, 6)
    assert np.ptp(eyes(views), axis=0).max() < 0.1
    assert on_screen(views[-1], (0, -5, 1)) == pytest.approx((0.5, 0.5), abs=0.11)


def test_the_height_is_held_until_the_player_lands_but_follows_a_fall():
    camera = level(dynamic("camera", (0, -6, 1), **LOCKED, **TIGHT, **UNDAMPED, holds_height=True))

    def jump(landing):
        return lambda time: at(
            0, 0, max(2 - 8 * (time - 0.5) ** 2, landing * (time > 0.5)), 0 < time < 0.5 + ((2 - landing) / 8) ** 0.5
        )

    assert np.ptp(eyes(play(camera, jump(0), 2))[:, 2]) < 1e-6
    onto_ledge = eyes(play(camera, jump(1), 3))[:, 2]
    assert (onto_ledge[45], onto_ledge[-1]) == pytest.approx((1, 2), abs=1e-3)
    assert 0 <= np.diff(onto_ledge).round(9).min() <= np.diff(onto_ledge).max() < 0.08
    assert eyes(play(camera, jump(-6), 2))[84, 2] == pytest.approx(3 - 8 * 0.9**2)


@pytest.mark.parametrize("orthographic", [False, True])
def test_a_group_is_fitted_and_a_member_can_fade_out(orthographic):
    camera = dynamic("camera", **LOCKED, **TIGHT, distance_mode="fit", greatest_distance=50)
    group = model.Group("fight", members=(model.Member("player", 3), model.Member("foe")))
    fight = level(camera._replace(target="fight", orthographic=orthographic), model.Target("foe"), group)

    def view(presence):
        return Director(fight, 1).step(Situation({"foe": Sighting((12, 0, 1), presence=presence)}), 0)

    assert on_screen(view(1), (3, 0, 1), 1) == pytest.approx((0.5, 0.5))
    assert on_screen(view(1), (12.5, 0, 1), 1)[0] == pytest.approx(0.85, abs=0.02)
    assert on_screen(view(0), (0, 0, 1), 1) == pytest.approx((0.5, 0.5))


def dollies(track, walk, seconds, *others):
    riding = level(track, dynamic("camera", rail="rail"), *others)
    return np.array(play(riding, walk, seconds, each=lambda director: director.rigs["camera"].dolly))


def test_on_a_u_the_dolly_stays_on_the_rail_and_under_its_speed_limit():
    u = rail(
        [(-2, 10, 2), (-2, 0, 2), (2, 0, 2), (2, 10, 2)], distance=0, least_distance=0, angle_weight=0, speed_limit=3
    )
    path = dollies(u, along((0, -3, 8), (1, 3, 8), (2, 3, -1), (3, -3, -1), (4, 3, 0), (5, 3, 9)), 9)
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() * 60 == pytest.approx(3, abs=0.01)
    assert np.minimum(np.abs(np.abs(path[:, 0]) - 2), np.abs(path[:, 1])).max() < 0.025
    assert path[-1] == pytest.approx((2, 9, 2), abs=0.1)


def test_on_a_circle_the_dolly_rests_and_passes_the_seam_smoothly():
    circle = rail(
        [(8 * math.cos(turn), 8 * math.sin(turn), 2) for turn in np.linspace(0, math.tau, 1024, endpoint=False)], True
    )
    trembling = dollies(circle, lambda time: at(0.04 * math.sin(31 * time), 0.04 * math.cos(47 * time)), 4)
    assert np.ptp(trembling, axis=0).max() < 1e-3
    path = dollies(circle, lambda time: at(5 * math.cos(0.4 * time - 1), 5 * math.sin(0.4 * time - 1)), 8)[120:]
    assert path[0, 1] < 0 < path[-1, 1]
    assert np.ptp(np.linalg.norm(np.diff(path, axis=0), axis=1)) * 60 < 0.2


def test_under_a_rail_the_least_distance_holds_and_the_dolly_keeps_its_side():
    walk = along((0, 0, 0), (3, 12, 0), (6, 0, 0))
    path = dollies(rail([(-20, 0, 3), (20, 0, 3)], distance=3.2, least_distance=3), walk, 7)
    offsets = path - [middle(walk(frame / 60)) for frame in range(len(path))]
    assert np.linalg.norm(offsets, axis=1).min() > 2.99
    assert offsets[:, 0].max() < 0


@pytest.mark.parametrize(("angle", "x"), [(0, -4), (180, 4)])
def test_a_rails_angle_picks_the_side_on_which_the_dolly_stays(angle, x):
    assert dollies(rail([(-20, -3, 1), (20, -3, 1)], angle=angle), along((0, 0, 0)), 1)[-1, 0] == pytest.approx(
        x, abs=0.1
    )


ABREAST = rail([(-20, -8, 1), (20, -8, 1)], distance=8, angle=90, angle_weight=1, distance_weight=0.1)


def test_the_dolly_looks_past_a_boss():
    def walk(time):
        return Situation({"boss": Sighting((max(-4 + 2 * time, -4) if time < 1.9 else -0.2, -3, 1))})

    boss = model.Target("boss", radius=1)
    assert abs(dollies(ABREAST, walk, 6, boss)[-1, 0]) < 0.1
    x = dollies(ABREAST._replace(boss="boss"), walk, 6, boss)[-1, 0]
    assert abs(x * 3 + 8 * 0.2) / math.hypot(x, 8) > 1  # from the boss's middle to the line of sight


def test_the_dolly_brings_minor_characters_into_frame():
    others = model.Target("guard", position=Vector(7, 0, 1)), model.Group("guards", members=(model.Member("guard"),))
    for extras, is_framed in (("", False), ("guards", True)):
        riding = level(ABREAST._replace(extras=extras), dynamic("camera", rail="rail", **TIGHT), *others)
        assert (on_screen(play(riding, along((0, 0, 0)), 2)[-1], (7, 0, 1))[0] < 1) == is_framed
