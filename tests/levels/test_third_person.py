"""Orbits, walls, locking on, what the game lays on top, and the least shot, in the director alone."""

import math
from itertools import groupby

import numpy as np
import pytest
from support.levels import along, at, dynamic, eyes, fixed, level, middle, on_screen, play, rail, steps, zone
from write_vectors import Box, rays_at

from camon_addon.levels import model
from camon_addon.levels.director.situation import Impulse, OwnCamera, Sphere
from camon_addon.levels.model import Vector


def orbit(name="orbit", fov=60, **settings):
    pose = model.Pose(Vector(0, -4, 2), 0, -15, 0, fov)
    return model.Camera(name, kind="orbit", pose=pose, orbit=model.Orbit(**settings), walls=model.Walls(True))


def third_person(*items, **settings):
    return level(orbit(**settings), *items)._replace(default_camera="orbit")


def among(walk, *boxes):
    rays = rays_at(tuple(Box(Vector(left, front, -1), Vector(right, back, 6)) for left, right, front, back in boxes))
    return lambda time: walk(time)._replace(rays=rays)


def yaws(views):
    return np.degrees(np.unwrap([math.atan2(-view.forward[0], view.forward[1]) for view in views]))


def distances(views, walk, fps=60):
    return np.array([math.dist(view.position, middle(walk(frame / fps))) for frame, view in enumerate(views)])


def test_the_stick_turns_the_orbit_within_its_pitch_limits():
    views = play(third_person(shoulder=0.5), lambda time: at(0, look=(1.0, -2.0)), 1.5)
    assert yaws(views)[-1] == pytest.approx(math.degrees(1.5), abs=0.01)
    assert math.degrees(math.asin(views[-1].forward[2])) == pytest.approx(-65)
    assert all(on_screen(view, (0, 0, 1))[0] == pytest.approx(0.44, abs=0.01) for view in views)


def test_it_recentres_behind_a_moving_player_but_waits_for_the_stick():
    walk = along((0, 0, 0), (6, 18, 0))
    assert yaws(play(third_person(), walk, 6))[-1] == pytest.approx(-90, abs=1)
    assert np.ptp(yaws(play(third_person(recentring=0), walk, 6))) < 1e-6
    turned = yaws(play(third_person(), lambda time: walk(time)._replace(look=(0.1 * (time < 1), 0)), 6))
    assert np.ptp(turned[62:140]) < 1e-6 and turned[-1] < -80
    assert np.ptp(yaws(play(third_person(), along((0, 0, 0), (3, 0, -9)), 3))) < 1e-6  # towards the camera


def test_a_zone_changes_distance_and_lens_and_keeps_the_stick():
    made = third_person(orbit("close", 40, distance=2, recentring=0), zone("hall", "close", 2, 5), recentring=0)
    walk = along((0, 0, 0), (1, 3, 0), (3, 3, 0), (4, 7, 0))
    views = play(made, lambda time: walk(time)._replace(look=(0.5, 0)), 6)
    assert [camera for camera, _ in groupby(view.camera for view in views)] == ["orbit", "close", "orbit"]
    assert np.diff(yaws(views)) == pytest.approx(math.degrees(0.5) / 60, abs=1e-6)
    assert (views[170].vertical_fov, distances(views, walk)[170]) == pytest.approx((40, 2.08), abs=0.05)


def test_an_orbit_after_a_fixed_camera_faces_as_that_did():
    made = third_person(fixed("side", (8, 0, 2)), zone("porch", "side", -1, 1), recentring=0)
    assert yaws(play(made, along((0, 0, 0), (1, 2, 0)), 3))[-1] == pytest.approx(90)


DOOR = (-9, -0.7, 1.9, 2.1), (0.7, 9, 1.9, 2.1), (-9, 9, 5, 6)
THROUGH_THE_DOOR = along((0, -2, -1), (1.5, 0, 1), (2.5, 0, 2.8), (5, 5, 3), (6, 5, 3))
LEASH = dynamic("orbit", (0, -4, 2), pitch_mode="fixed", distance_mode="limited", greatest_distance=4)


@pytest.mark.parametrize("camera", [orbit(), LEASH._replace(walls=model.Walls(True))], ids=["orbit", "leash"])
def test_it_follows_through_a_door_and_round_the_corner(camera):
    def hidden_share(of):
        views = play(level(of)._replace(default_camera="orbit"), walk, 6)
        return views, np.mean([bool(rays(view.position, middle(walk(frame / 60)))) for frame, view in enumerate(views)])

    walk = among(THROUGH_THE_DOOR, *DOOR)
    rays = walk(0).rays
    views, hidden = hidden_share(camera)
    assert hidden < 0.05 < 0.15 < hidden_share(camera._replace(walls=model.Walls()))[1]
    assert not any(map(rays, eyes(views)[:-1], eyes(views)[1:])) and not any(view.is_cut for view in views[1:])
    assert steps(views).max() < 0.2


def on_a_rail(x=0.0, avoids=True):
    track = rail([(x, -8, 2.5), (x, 4.5, 2.5)], distance=4, least_distance=1, angle_weight=3)
    camera = dynamic("dolly", (0, -4, 2), rail="rail")._replace(walls=model.Walls(avoids))
    return level(camera, track)._replace(default_camera="dolly")


def test_a_rail_camera_closes_in_to_see_into_a_nook_and_falls_back():
    walk = among(along((0, 0, -1), (2, 0, 2.7), (3.5, 2.8, 2.6), (4.5, 2.8, 2.6), (6, 0, 3.5), (9, 0, 3.5)), *DOOR)
    views, plain = (play(on_a_rail(avoids=avoids), walk, 9) for avoids in (True, False))
    hidden, hidden_plainly = (
        sum(bool(walk(0).rays(view.position, middle(walk(frame / 60)))) for frame, view in enumerate(each))
        for each in (views, plain)
    )
    assert hidden == 0 and hidden_plainly > 100
    assert np.abs(eyes(views)[:, [0, 2]] - (0, 2.5)).max() < 1e-6 and steps(views).max() < 0.15
    assert eyes(views)[:60] == pytest.approx(eyes(plain)[:60], abs=0.01)
    assert views[-1].position == pytest.approx(plain[-1].position, abs=0.15)
    assert np.abs(eyes(play(on_a_rail(), walk, 9, 24))[::4] - eyes(views)[::10]).max() < 0.05


def test_a_camera_leaves_a_rail_that_runs_behind_a_wall():
    walk = among(lambda _: at(0), (2.5, 2.7, -20, 20))
    view = play(on_a_rail(x=4), walk, 2)[-1]
    assert not walk(0).rays(view.position, (0, 0, 1))


def test_a_camera_at_the_end_of_its_rail_widens_its_lens_for_a_near_player():
    views = play(on_a_rail(), among(along((0, 0, -3), (3, 0.2, -7.3)), (50, 51, 0, 1)), 4)
    assert views[-1].vertical_fov > views[0].vertical_fov + 5 and views[-1].position[1] == pytest.approx(-8)


def test_any_frame_rate_gives_the_same_among_walls():
    def walk(time):
        return among(THROUGH_THE_DOOR, *DOOR)(time)._replace(look=(0.6 * (0 < time <= 0.5), 0))

    slow, *others = (eyes(play(third_person(), walk, 6, fps))[:: fps // 6] for fps in (24, 30, 60, 144))
    assert max(np.abs(other - slow).max() for other in others) < 0.05


def test_a_corner_that_is_passed_a_tick_sooner_does_not_send_the_camera_another_way():
    def begun_at(start):
        return eyes(play(third_person(), among(lambda time: THROUGH_THE_DOOR(start + time), *DOOR), 4, 30))

    runs = [begun_at(start) for start in np.arange(0, 1 / 30, 0.002)]
    assert np.abs(np.diff(runs, axis=0)).max() < 0.05  # whole ticks give 11 cm


def test_a_curved_walk_is_not_cut_into_chords_at_a_low_frame_rate():
    def walk(time):
        return at(3 * math.sin(time) * time / 4, 3 * math.cos(time) * time / 4)

    slow, fast = (eyes(play(third_person(), walk, 4, fps))[:: fps // 6] for fps in (24, 144))
    assert np.abs(slow - fast).max() < 0.001  # chords give 9 mm


def test_it_pulls_in_for_a_wall_eases_out_and_ignores_a_post():
    def walk(time):
        return at(0, look=(math.pi * (0 < time <= 1), 0))

    swinging = among(walk, (1.5, 2, -9, 9))
    away = distances(play(third_person(), swinging, 5), walk)
    assert away.min() < 2 and away[80] < 3 and away[-1] > 3.9 and np.diff(away).max() < -np.diff(away).min() / 2
    assert distances(play(third_person(), among(walk, (1.5, 1.6, 0, 0.1)), 2), walk).min() > 4


def test_the_near_plane_stays_out_of_a_wall_that_the_camera_is_pressed_against():
    walk = among(lambda time: at(0, look=(4.0, 0)), (0.35, 2, -9, 0.5), (-9, 9, -2, -0.35))
    for view in play(third_person(), walk, 3)[1:]:
        high = view.near * math.tan(math.radians(view.vertical_fov) / 2)
        centre, right = np.add(view.position, np.multiply(view.near, view.forward)), np.cross(view.forward, view.up)
        corners = (centre + high * (x * 16 / 9 * right + y * np.array(view.up)) for x in (-1, 1) for y in (-1, 1))
        assert not any(walk(0).rays(view.position, corner) for corner in corners)


def test_a_camera_that_is_shut_out_cuts_to_the_player():
    def walk(time):
        return among(lambda _: at(0), *[(-20, 20, -2, -1.8)] * (time > 0.5), (50, 51, 0, 1))(time)

    views = play(third_person(), walk, 3)
    assert sum(view.is_cut for view in views[1:]) == 1 and views[-1].position[1] > -1.8


@pytest.mark.parametrize("foe", [(6, -5, 1), (-3, 1, 6), (0, 30, 0)])
def test_lock_on_swings_behind_the_player_and_keeps_both_in_view(foe):
    views = play(third_person(), lambda time: at(0, lock=Sphere(foe, 1) if time > 0.2 else None), 3)
    for point in (foe, (0, 0, 0.1), (0, 0, 1.9)):
        assert np.abs(on_screen(views[-1], point) - 0.5).max() < 0.5
    assert np.dot(views[-1].position[:2], foe[:2]) < 0 and steps(views).max() < 0.5


def test_an_impulse_shakes_any_camera_and_fades_with_time_and_distance():
    def shake(x):
        blow = (Impulse((x, 0, 1), 3, 1, 20),)
        views = play(level(fixed("still")), lambda time: at(0, impulses=blow * (time == 0.5)), 2)
        return np.abs(yaws(views))

    near = shake(0)
    assert near[:30].max() == near[91:].max() == shake(20).max() == 0
    assert near[30:45].max() > 1.5 > 0.5 > near[70:].max() > 0 and shake(10) == pytest.approx(near / 4)


def test_the_game_adds_a_lens_and_an_offset_that_stops_at_a_wall():
    made, leaning = level(fixed("still")), lambda time: at(0, fov_offset=10, offset=(2, 0, 0))
    free, stopped = (play(made, walk, 0)[0] for walk in (leaning, among(leaning, (1, 2, -20, 0))))
    assert (free.vertical_fov, free.position[0], stopped.position[0]) == pytest.approx((55, 2, 0.8))


@pytest.mark.parametrize("seconds", [0, 0.5])
def test_it_blends_to_the_games_own_camera_and_back(seconds):
    own = OwnCamera(model.Pose(Vector(5, 0, 1), 90, vertical_fov=30))
    views = play(
        level(fixed("still")), lambda time: at(0, own_camera=own if 1 < time < 2 else None, own_blend=seconds), 3
    )
    assert (*views[110].position, views[110].vertical_fov) == pytest.approx((5, 0, 1, 30))
    assert views[-1].position == pytest.approx(views[0].position)
    assert sum(view.is_cut for view in views[1:]) == 2 * (not seconds) and (steps(views).max() < 0.7) == bool(seconds)


@pytest.mark.parametrize("fps", [24, 30, 144])
def test_no_shot_is_shorter_than_the_least_shot(fps):
    def lengths(of):
        views = play(of, along((0, 0.2, 0), (2, 9.2, 0)), 4, fps)
        return views[-1].camera, [len(list(run)) / fps for _, run in groupby(view.camera for view in views)]

    made = level(*(fixed(f"{x}", time=0) for x in range(10)), *(zone(f"zone {x}", f"{x}", x, x + 1) for x in range(10)))
    last, held = lengths(made._replace(least_shot=0.75))
    assert min(lengths(made)[1]) < 0.25 and min(held) >= 0.75 and last == "9"
