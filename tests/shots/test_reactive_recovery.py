"""The reactive solver keeps a subject in tight places, or finds it again."""

import math

import numpy as np
import pytest
from support import scenes

from camon_addon import api


def cabin(size=(2, 2, 2.4)):
    """A closed box round the origin, whose walls render from frame 10 on, as if a door shut. Returns its floor."""
    width, depth, height = size
    floor = scenes.box("Cabin", (width, depth, 0.1), (0, 0, -0.05))
    parts = [scenes.box("Roof", (width, depth, 0.1), (0, 0, height), floor)]
    for side in (-0.5, 0.5):
        parts.append(scenes.box("Wall", (0.1, depth, height), (side * width, 0, height / 2), floor))
        parts.append(scenes.box("Wall", (width, 0.1, height), (0, side * depth, height / 2), floor))
    for part in parts:
        scenes.animate(part, "hide_render", {1: True, 10: False}, "CONSTANT")
    return floor


@pytest.mark.parametrize("trip", [(0, 0, 5), (0, 0, -8), (9, 4, 0)], ids=["up", "down", "along"])
def test_it_cuts_once_into_a_closed_cabin_and_rides_along(scene, trip):
    floor = cabin()
    hero = scenes.hero((0, 0, 0.05))
    hero.parent = floor
    scenes.animate(floor, "location", {15: (0, 0, 0), 60: trip}, "BEZIER")
    scenes.camera()
    report = api.solve_camera(hero, solver="reactive", size=0.25)
    assert report.cuts == (10,)
    assert min(report.frame_visibility[10:]) > 0.6
    assert np.abs(np.subtract(report.path[-1], trip)[:2]).max() < 1


@pytest.mark.parametrize("solver", ["reactive", "hybrid"])
def test_an_automatic_top_turn_keeps_up_with_a_subject_that_circles_close_by(scene, solver):
    scene.frame_end = 100
    corners = np.linspace(0, math.tau, 12, endpoint=False)
    scenes.walls([(1.8 * math.cos(angle), 1.8 * math.sin(angle)) for angle in corners], height=30)
    scenes.box("Newel", (0.4, 0.4, 30), (0, 0, 15))
    scenes.box("Roof", (4, 4, 0.1), (0, 0, 2.6))
    hero, _ = scenes.stage()
    scenes.animate(hero, "location", {f: (math.cos(f / 12), math.sin(f / 12), 0) for f in range(1, 101)})
    report = api.solve_camera(hero, solver=solver)
    assert len(report.cuts) <= 1  # the opening view may be on the wrong side of the newel
    assert min(report.frame_visibility[30:]) > 0.8


def test_it_cuts_when_the_subject_slips_out_of_frame_on_the_way_past(scene):
    hero, _ = scenes.stage()
    scenes.l_corridor()
    scenes.follow(hero, [(0, 0), (0, 6), (6, 6)], speed=1.5)
    assert api.solve_camera(hero, size=0.3, solver="reactive", seed=1).visibility > 0.96
