"""Running a script in a Blender of its own, which is ended if it takes much memory or processor time."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

MEGABYTES, SECONDS = 1500, 30  # beyond what Blender has taken once it is loaded
PROGRAM = """
import os, resource, sys
import bpy, scipy.optimize
from support import scenes
from camon_addon import api

bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
scene = bpy.context.scene
loaded = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (loaded + ({megabytes} << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(os.times().user + os.times().system) + {seconds},) * 2)
try:
{script}
except api.CamOnError as error:
    print("REFUSED", error, flush=True)
except BaseException:
    sys.excepthook(*sys.exc_info())
os._exit(0)
"""


def refusal(script):
    """The message of the CamOnError that the script raises. It has `bpy`, `api`, `scenes` and an empty `scene`."""
    if sys.platform != "linux":
        pytest.skip("the caps are Linux's")
    program = PROGRAM.format(megabytes=MEGABYTES, seconds=SECONDS, script=textwrap.indent(textwrap.dedent(script), " "))
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(__file__).parents[1], capture_output=True, text=True, timeout=600
    )
    assert "REFUSED" in done.stdout, f"status {done.returncode}: {done.stdout}{done.stderr}"
    return done.stdout.partition("REFUSED")[2].strip()
