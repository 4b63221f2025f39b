"""The tables of goals, solvers and motions, and the example in docs/adding-a-goal.md."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import textwrap

import pytest
from support import scenes
from support.project import ROOT

from camon_addon import api
from camon_addon.shots.goals import GOALS
from camon_addon.shots.goals.base import Goal

# The hero is seen from the front, with a hedge behind him.
SOLVE_BOTH_WAYS = """
import bpy
from camon_addon import api
from support import scenes

bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
hero, _ = scenes.stage()
scenes.wall((-9, 2), (9, 2), height=1.9, name="Hedge")
shot = api.add_shot(hero, frames=(1, 20))
subject = shot.subjects[0]
subject.use_view, result = True, []
for subject.use_sky, subject.sky_weight in ((False, 1), (True, 1e-4), (True, 3)):
    report = api.solve_shot(shot)
    scores = {each.goal: each.score for each in report.scores}
    result.append([scores, [(each.kind, each.cause) for each in report.weak_stretches], report.path[10]])
"""
SOLVE_BY_DEFAULT = """
import sys, bpy
from camon_addon import api
from support import scenes

bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
api.solve_camera(scenes.stage()[0], frames=(1, 5))
result = list(sys.modules)
"""


def result_of(script, folder):
    """Run a script in a fresh Blender that imports CamOn from the folder."""
    script += "import json, os; print('RESULT', json.dumps(result), flush=True); os._exit(0)"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(folder), str(ROOT / "tests")])}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True, text=True, timeout=300
    )
    assert "RESULT" in done.stdout, done.stderr
    return json.loads(done.stdout.partition("RESULT")[2].splitlines()[0])


def follow_the_page(folder):
    page = (ROOT / "docs" / "adding-a-goal.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```py\n# (\S+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    (goal_file, goal), (table_file, line), (subject_file, properties) = [(folder / name, text) for name, text in blocks]
    goal_file.write_text(goal, encoding="utf-8")
    table = table_file.read_text(encoding="utf-8")
    table_file.write_text(table.replace("\n)\nGOALS =", f"\n    {line})\nGOALS ="), encoding="utf-8")
    with subject_file.open("a", encoding="utf-8") as file:
        file.write(textwrap.indent(properties, "    "))


@pytest.mark.slow
def test_the_documented_goal_moves_the_camera_and_appears_in_the_report(tmp_path):
    shutil.copytree(ROOT / "camon_addon", tmp_path / "camon_addon")
    follow_the_page(tmp_path)
    (off, _, eye_off), (faint, faint_stretches, _), (on, stretches, eye_on) = result_of(SOLVE_BOTH_WAYS, tmp_path)
    assert "sky" not in off
    assert faint["sky"] < 0.9
    assert ["sky", "Hedge hides the sky"] in faint_stretches
    assert (on["sky"], on["visibility"]) == pytest.approx((1, 1))
    assert "sky" not in [kind for kind, _ in stretches]
    assert math.dist(eye_on, eye_off) > 0.1


@pytest.mark.slow
def test_a_default_solve_imports_no_other_solver_or_motion():
    modules = result_of(SOLVE_BY_DEFAULT, ROOT)
    assert "camon_addon.shots.solvers.hybrid" in modules
    unused = re.compile(r"networkx|moocore|scipy\.stats|.*\.solvers\.(reactive|pareto|follow)|.*\.motions\.supports")
    assert list(filter(unused.match, modules)) == []


@pytest.mark.parametrize("kind", GOALS.values(), ids=list(GOALS))
def test_every_goal_in_the_table_has_its_class_and_its_properties(scene, kind):
    shot = api.add_shot(scenes.stage()[0])
    owner = shot if kind.on_shot else shot.subjects[0]
    assert issubclass(kind.load(), Goal)
    assert {kind.switch, *kind.properties} <= set(owner.bl_rna.properties.keys())


def test_stored_numbers_keep_their_meaning(scene):
    properties = api.add_shot(scenes.stage()[0]).bl_rna.properties
    solvers, motions = (
        {item.value: item.identifier for item in properties[n].enum_items} for n in ("solver", "motion")
    )
    assert [solvers[number] for number in range(4)] == ["HYBRID", "REACTIVE", "PARETO", "FOLLOW"]
    assert [motions[number] for number in range(6)] == ["FREE", "STATIC", "PAN", "DOLLY", "ORBIT", "CURVE"]
