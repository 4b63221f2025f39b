"""Directing in Blender's real window."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
from support.project import ROOT

pytestmark = pytest.mark.window


def test_an_animator_directs_a_shot_with_the_mouse(tmp_path):
    options = ["--factory-startup", "--enable-event-simulate", "--window-geometry", "0", "0", "1100", "700"]
    drive = ["--python-exit-code", "1", "--python", Path(__file__).with_name("directing_drive.py"), "--", tmp_path]
    command = [*shlex.split(os.environ["BLENDER"]), *options, *drive]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=400)
    output = done.stdout + done.stderr
    assert "ALL PASSED" in output, output
    assert "Traceback" not in output, output
