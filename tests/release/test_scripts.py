"""A script that uses the API in a Python of its own."""

import subprocess
import sys

SCRIPT = """
import bpy
from camon_addon import api

bpy.context.scene.frame_end = 2
print("visibility", api.solve_camera("Cube").visibility)
"""


def test_a_script_ends_by_itself():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=60)
    assert (done.returncode, "visibility 1.0" in done.stdout) == (0, True), done.stderr
