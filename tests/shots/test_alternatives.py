"""The multi-objective search, the Pareto solver and Find Alternatives."""

import base64
import itertools
import sys

import bpy
import moocore
import numpy as np
import pytest
from support import scenes
from support.footage import inventory, watch

from camon_addon import api
from camon_addon.blender.properties.stored_report import stored_alternatives
from camon_addon.core.progress import drain
from camon_addon.optimize import sms_emoa
from camon_addon.shots.solvers.pareto.solver import front_distance


def sphere(genes):
    """DTLZ2: the front is an eighth of a sphere, here of radius 0.8; infeasible where the first gene is over 0.9."""
    first, second = (genes[:, :2] * np.pi / 2).T
    radius = 0.8 + ((genes[:, 2:] - 0.5) ** 2).sum(axis=1) / 4
    directions = np.column_stack([np.cos(first) * np.cos(second), np.cos(first) * np.sin(second), np.sin(first)])
    return radius[:, None] * directions, (genes[:, 0] - 0.9).clip(min=0)


@pytest.mark.parametrize("exact", [True, False])
def test_sms_emoa_spreads_over_a_known_front(exact, monkeypatch):
    if not exact:
        monkeypatch.setitem(sys.modules, "moocore", None)
    rng = np.random.default_rng(0)
    population = drain(sms_emoa.sms_emoa(sphere, rng.random((50, 5)), 2000, rng))
    assert not population.penalties.any()
    assert np.linalg.norm(population.front().objectives, axis=1).mean() < 0.81
    assert moocore.hypervolume(population.objectives, ref=[1, 1, 1]) > 0.93 * (1 - np.pi / 6 * 0.8**3) * 0.95


def test_the_estimate_of_contributions_is_close():
    points = sphere(np.random.default_rng(1).random((8, 2)))[0]
    estimate = sms_emoa.estimated_contributions(points, np.random.default_rng(0))
    assert estimate == pytest.approx(
        moocore.hv_contributions(points, ref=[sms_emoa.REFERENCE] * 3), abs=0.2 * estimate.max()
    )


def test_the_distance_to_a_front_is_positive_behind_it_and_negative_ahead():
    front = np.array([[0.1, 0.5], [0.4, 0.2]])
    points = np.array([[0.5, 0.6], [0.0, 0.4], [0.2, 0.3], [0.1, 0.5], [0.2, 0.9]])
    assert front_distance(points, front) == pytest.approx([0.5, -0.2, 0, 0, 0.5])


@pytest.fixture
def among_pillars(scene):
    hero, _ = scenes.stage()
    scenes.follow(hero, [(-1, 0), (1.5, 0)], speed=0.8)
    for place in ((0, -2), (3, 1), (-2, 2)):
        scenes.box("Pillar", (0.7, 0.7, 4), (*place, 2))
    scene.frame_set(1)
    shot = api.add_shot(hero)
    shot.subjects[0].use_view, shot.subjects[0].azimuth, shot.subjects[0].use_position = True, -1.5, True
    return hero, shot


@pytest.mark.parametrize(("motion", "pick"), [("FREE", "NEAREST"), ("STATIC", "NEAREST"), ("STATIC", "LONGEST")])
def test_the_pareto_solver_gives_a_clear_and_repeatable_shot(among_pillars, motion, pick):
    _, shot = among_pillars
    shot.solver, shot.motion, shot.static_pick = "PARETO", motion, pick
    report = api.solve_shot(shot)
    footage = watch(step=0.5)
    assert (footage.crossings, report.cuts) == (0, ())
    assert (np.ptp(footage.poses, axis=0).max() == 0) == (motion == "STATIC")
    assert footage.speeds.max() < 5
    assert report.visibility > 0.9
    assert report.fitness > 0.78
    assert api.solve_shot(shot) == report


@pytest.mark.parametrize("motion", ["FREE", "STATIC"])
@pytest.mark.parametrize("goals_conflict", [True, False])
@pytest.mark.slow
def test_alternatives_differ_and_a_click_applies_one(among_pillars, motion, goals_conflict):
    hero, shot = among_pillars
    shot.motion, shot.subjects[0].use_view, shot.subjects[0].use_position = motion, goals_conflict, goals_conflict
    before = inventory()
    bpy.ops.camon.find_alternatives()
    offers = stored_alternatives(shot)
    assert inventory() == before
    assert 4 <= len(offers) <= 8
    shown = [offer["poses"][len(offer["poses"]) // 2] for offer in offers]
    assert min(np.linalg.norm(np.subtract(a[1], b[1])) for a, b in itertools.combinations(shown, 2)) > 0.6
    assert all(len(offer["scores"]) == (4 if goals_conflict else 2) for offer in offers)
    assert all(np.frombuffer(base64.b64decode(offer["pixels"]), np.uint8).std() > 20 for offer in offers)

    bpy.ops.camon.apply_alternative(index=2)
    footage, (frame, place, _) = watch(hero), shown[2]
    assert footage.eyes[frame - 1] == pytest.approx(place, abs=0.02)
    assert footage.crossings == 0
    promised = [score for _, _, score in offers[2]["scores"]]
    assert [each.score for each in api.solve_shot(shot).scores if each.subject != "Picture"] == pytest.approx(
        promised, abs=0.12
    )
    bpy.ops.camon.pin_remove(index=-1)
    assert not shot.pins
