"""Every long operator on one small scene, and ways to disturb them."""

import ctypes
import os
import shutil
import sys
from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace

import bpy
import pytest

from support import scenes
from support.footage import inventory
from support.project import ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "version1"
long_running = sys.modules["camon_extension.operators.long_running"]
LongRunning = long_running.LongRunning

# The active object and the arguments of each.
OPERATORS = {
    "solve_camera": ("Hero", {"subject": "Hero", "frames": (1, 4)}),
    "solve_all": ("Hero", {}),
    "solve_part": ("Hero", {}),
    "find_alternatives": ("Hero", {}),
    "apply_alternative": ("Hero", {"index": 0}),
    "cover_scene": ("Hero", {}),
    "level_preview": ("Hero", {}),
    "level_bake": ("Hero", {}),
    "level_check": ("Hero", {}),
    "level_audit": ("Hero", {}),
    "level_place": ("Hero", {}),
    "zone_place": ("Zone", {}),
    "level_export": ("Hero", {"filepath": "//out/yard.camon.json"}),
    "level_import": ("Hero", {"filepath": "//out/yard.camon.json"}),
    "godot_export": ("Hero", {"directory": "//out/game"}),
    "bake_impostor": ("Crate", {}),
    "compare_impostor": ("Crate", {}),
}
RENDERING = ("bake_impostor", "compare_impostor")
WRITING = ("level_export", "godot_export", *RENDERING)


def open_yard(folder):
    """A copy of the fixtures. The scene has changed since their export, so that every job has work to do."""
    shutil.copytree(FIXTURES, folder, dirs_exist_ok=True)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "yard.blend"))
    scene = bpy.context.scene
    scene.objects["Zone"].location.y, scene.objects["Crate"].scale.z = 0.2, 1.5
    scene.camon.shots[0].subjects[0].size = 0.4
    scene.frame_set(3)
    scene.objects["Hero"].location.y = 0.1  # a pose that is not keyed
    return scene


def activate(name):
    obj = bpy.context.scene.objects[name]
    scenes.select(obj)
    bpy.context.view_layer.objects.active = obj
    return obj


def press(name, **arguments):
    """In one go, as a script does."""
    activate(OPERATORS[name][0])
    return getattr(bpy.ops.camon, name)(**OPERATORS[name][1] | arguments)


class Modal:
    """A real operator, run in slices. Without a window no events come, so the test hands them over."""

    def __init__(self, name):
        self.reports, self.status, self.stages = [], {"RUNNING_MODAL"}, []

        def invoke(operator, context):
            self._operator = operator
            return LongRunning.invoke(operator, context, None)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(LongRunning, "execute", invoke)  # which is what Blender calls when it has no event
            assert press(name) == self.status

    def send(self, kind):
        def attribute(operator, name):
            if name == "report":
                return lambda _level, message: self.reports.append(message)
            return bpy.types.Operator.__getattribute__(operator, name)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(long_running, "SLICE_SECONDS", 0)
            patch.setattr(LongRunning, "__getattribute__", attribute, raising=False)
            self.status = self._operator.modal(bpy.context, SimpleNamespace(type=kind, ctrl=False, alt=False))
        if LongRunning.running and LongRunning.running.stage not in self.stages[-1:]:
            self.stages.append(LongRunning.running.stage)
        return self.status

    def run_until(self, is_there):
        while not is_there(self):
            assert self.send("TIMER") == {"RUNNING_MODAL"}, self.reports
        return self

    def finish(self):
        while self.send("TIMER") == {"RUNNING_MODAL"}:
            pass
        return self.status


def stored(group):
    """Every value in one of CamOn's property groups."""

    def value_of(rna):
        value = getattr(group, rna.identifier)
        if rna.type == "POINTER":
            return stored(value) if isinstance(value, bpy.types.PropertyGroup) else value and value.name
        if rna.type == "COLLECTION":
            return [stored(item) for item in value]
        return value[:] if getattr(rna, "is_array", False) else value

    return {rna.identifier: value_of(rna) for rna in group.bl_rna.properties if rna.identifier != "rna_type"}


def scene_state():
    scene, state = bpy.context.scene, inventory()
    return state | {
        "scene": (scene.frame_current, scene.render.engine, scene.camera and scene.camera.name, stored(scene.camon)),
        "markers": Counter(
            (each.name, each.frame, each.camera and each.camera.name) for each in scene.timeline_markers
        ),
        "parts": {obj.name: (stored(obj.camon), obj.hide_render) for obj in scene.objects},
        "lenses": {data.name: (data.lens, data.clip_start, data.dof.use_dof) for data in bpy.data.cameras},
        "others": [sorted(getattr(bpy.data, kind).keys()) for kind in ("collections", "node_groups", "materials")],
    }


def files_in(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@contextmanager
def disk_full_after(size):
    """No file may grow beyond that many bytes, here or in a child process."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(folder):
    if sys.platform != "linux":
        pytest.skip("the permissions are Linux's")
    folders = [folder, *filter(os.path.isdir, folder.rglob("*"))]
    for each in folders:
        each.chmod(0o555)
    try:
        with _bound_by_permissions():
            yield
    finally:
        for each in folders:
            each.chmod(0o755)


@contextmanager
def _bound_by_permissions():
    """Root writes anywhere, unless it lays that capability aside."""
    libc, version_3, overrides_permissions = ctypes.CDLL(None), 0x20080522, 1 << 1
    header, capabilities = (ctypes.c_uint32 * 2)(version_3, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, capabilities) == 0
    effective = capabilities[0]
    capabilities[0] &= ~overrides_permissions
    assert libc.capset(header, capabilities) == 0
    try:
        yield
    finally:
        capabilities[0] = effective
        libc.capset(header, capabilities)
