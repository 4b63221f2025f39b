"""What a child process inherits, and that it never outlives its parent."""

import os
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from camon_addon.core import child_processes
from camon_addon.core.progress import drain

# A child that imports this module gets the `work` below, as if it were CamOn's.
SERVING = """
import sys, time, types
from camon_addon.core import child_processes, progress

def work(scratch, report):
    try:
        ({folder} / "pid").write_text(str(child_processes.os.getpid()) + "\\n")
        while True:
            time.sleep(0.02)
            if {reports}:
                report(progress.Progress(0.5, "Waiting"))
    finally:
        ({folder} / "tidied").touch()

sys.modules["camon_addon.waiting"] = types.SimpleNamespace(work=work)
child_processes.serve("waiting")
"""
PARENT = """
import sys, pathlib
from camon_addon.core import child_processes, progress

child_processes._command = lambda _: [sys.executable, "-c", sys.argv[1]]
progress.drain(child_processes.run("", pathlib.Path(sys.argv[2])))
"""


def waiting_child(folder, reports):
    (folder / "scratch").mkdir()
    return SERVING.format(folder=f"child_processes.Path({str(folder)!r})", reports=reports)


def has_started(folder):
    return (folder / "pid").exists() and (folder / "pid").read_text().endswith("\n")


def wait_for(condition):
    for _ in range(1500):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_busy_child_ends_with_a_killed_parent(tmp_path):
    command = [sys.executable, "-c", PARENT, waiting_child(tmp_path, reports=False), tmp_path / "scratch"]
    with subprocess.Popen(command) as parent:
        try:
            wait_for(lambda: has_started(tmp_path))
            child = psutil.Process(int((tmp_path / "pid").read_text()))
        finally:
            parent.kill()
    try:
        wait_for(lambda: has_ended(child))
    finally:
        with suppress(psutil.NoSuchProcess):
            child.kill()


def test_a_child_that_is_stopped_may_tidy_up(tmp_path, monkeypatch):
    program = waiting_child(tmp_path, reports=True)
    monkeypatch.setattr(child_processes, "_command", lambda _: [sys.executable, "-c", program])
    with closing(child_processes.run("", tmp_path / "scratch", grace_seconds=20)) as work:
        next(progress for progress in work if progress.stage == "Waiting")
    assert (tmp_path / "tidied").exists()


@pytest.fixture
def printed_by_child(tmp_path, monkeypatch):
    def run(program):
        monkeypatch.setattr(child_processes, "_command", lambda _: [sys.executable, "-c", program])
        return drain(child_processes.run("", tmp_path)).stdout.strip()

    return run


def test_a_child_finds_the_parents_packages_and_prints_any_name(printed_by_child, tmp_path, monkeypatch):
    (tmp_path / "studio/é").mkdir(parents=True)
    (tmp_path / "studio/é/pipeline.py").write_text("NAME = '英雄'", encoding="utf-8")
    monkeypatch.chdir(tmp_path / "studio")
    monkeypatch.setenv("PYTHONPATH", "é")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert printed_by_child("import pipeline; print(pipeline.NAME)") == "英雄"


def test_blenders_child_gets_no_user_scripts_and_no_other_pythons_settings(printed_by_child, tmp_path, monkeypatch):
    monkeypatch.setattr(child_processes, "blender_program", lambda: "blender")
    for name in ("BLENDER_USER_SCRIPTS", "PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE", "TEMP", "TMP", "TMPDIR", "OCIO"):
        monkeypatch.setenv(name, os.sep + "foreign")
    program = "import os; print(*(name for name, value in os.environ.items() if os.sep + 'foreign' in value))"
    assert printed_by_child(program) == "OCIO"
    assert Path(printed_by_child("import tempfile; print(tempfile.gettempdir())")) == tmp_path
