import os
import re

import bpy
import pytest
from hypothesis import settings
from support.project import ROOT, SHARED, load

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    # For the workers and their children: idle threads of numpy's would spin on the core that the other worker needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Before collection, so that camon_addon.api finds the extension's property groups in place.
    extension = load("camon_extension", ROOT / "__init__.py")
    extension.register()
    config.add_cleanup(extension.unregister)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if re.search(r"pareto|(find|apply)_alternative", item.name, re.IGNORECASE):  # that search takes seconds
            item.add_marker(pytest.mark.slow)


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip("the folder ../shared is absent")
    if item.get_closest_marker("godot") and not os.environ.get("GODOT"):
        pytest.skip("GODOT does not name a Godot 4 program")
    if item.get_closest_marker("window") and not os.environ.get("BLENDER"):
        pytest.skip("BLENDER does not name a Blender program with a window")


@pytest.fixture
def scene():
    """An empty 30 fps scene of 60 frames."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps, bpy.context.scene.frame_end = 30, 60
    return bpy.context.scene


@pytest.fixture(scope="session")
def shared():
    return SHARED


@pytest.fixture(scope="session")
def judge():
    return load("judge", SHARED / "tools" / "judge.py").judge
