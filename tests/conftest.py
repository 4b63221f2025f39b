import importlib.util
import os
import sys
from pathlib import Path

import bpy
import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


def load(name, path):
    spec = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def pytest_configure(config):
    # Before collection, so that camon_addon.api finds the extension's property groups in place.
    extension = load("camon_extension", ROOT / "__init__.py")
    extension.register()
    config.add_cleanup(extension.unregister)


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip("the folder ../shared is absent")
    if item.get_closest_marker("godot") and not os.environ.get("GODOT"):
        pytest.skip("GODOT does not name a Godot 4 program")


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
