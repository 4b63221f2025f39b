"""The quality targets, by an independent judge."""

import bpy
import pytest
from support.project import load

from camon_addon import api

pytestmark = [pytest.mark.shared, pytest.mark.slow]


def long(*names):
    return [pytest.param(name, marks=pytest.mark.long) for name in names]


def solve_and_judge(shared, judge, name, **goals):
    bpy.ops.wm.open_mainfile(filepath=str(shared / "scenes" / f"{name}.blend"), use_scripts=False)
    report = api.solve_camera("Hero", size=0.5, **goals)
    figures = judge("Hero")
    assert [figures[key] for key in ("frames_under_half_visible", "cuts", "jumps", "wall_crossings")] == [0] * 4
    assert report.visibility == pytest.approx(figures["visibility"], abs=0.01)
    assert report.keys_per_channel <= len(report.path) / 5
    return figures


@pytest.mark.parametrize("name", ["forest", "town", *long("building", "city", "traffic", "dungeon")])
def test_the_default_shot_meets_the_quality_targets(shared, judge, name):
    figures = solve_and_judge(shared, judge, name)
    assert figures["visibility"] >= (0.99 if name == "traffic" else 0.995)
    assert figures["least_clearance_m"] >= 0.15
    assert 0.45 <= figures["size_median"] <= 0.55
    assert figures["screen_drift_p90"] <= 0.12
    assert figures["peak_roll_deg"] <= 0.5
    assert 0 <= figures["elevation_deg_median"] <= 30
    assert figures["rms_acceleration_m_s2"] <= (2 if name == "traffic" else 1.2)
    assert figures["peak_turn_deg_s"] <= 75
    assert figures["rms_turn_acceleration_deg_s2"] <= 25


@pytest.mark.parametrize("name", ["tavern", *long("grove")])
def test_the_default_shot_is_clean_and_calm(shared, judge, monkeypatch, name):
    monkeypatch.syspath_prepend(shared / "tools")
    bpy.ops.wm.open_mainfile(filepath=str(shared / "scenes" / f"{name}.blend"), use_scripts=False)
    report = api.solve_camera("Hero")
    figures, _ = load("critic", shared / "tools" / "critic.py").critique(["Hero"], [])
    assert figures["clean_pictures"] >= 0.9
    assert figures["restless"] <= 0.1
    assert figures["lead_from_behind"] <= 0.25
    assert (report.visibility >= 0.995, report.cuts, report.wall_crossings) == (True, (), 0)


@pytest.mark.long
def test_a_front_view_off_centre_is_held(shared, judge):
    figures = solve_and_judge(shared, judge, "building", view="front", at=(0.33, 0.55))
    assert figures["degrees_off_front_median"] <= 25
    assert (figures["screen_x_median"], figures["screen_y_median"]) == pytest.approx((0.33, 0.55), abs=0.03)
    assert figures["visibility"] >= 0.99
