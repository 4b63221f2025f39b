"""An animator directs a shot with the mouse. `test_directing_by_mouse.py` runs this in Blender's window."""

import math
import sys
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.project import ROOT, load

load("camon", ROOT / "__init__.py").register()

from camon.camon_addon.blender.data.keys.animation import active_curves  # noqa: E402
from camon.camon_addon.blender.properties.stored_report import stored_report  # noqa: E402
from camon.camon_addon.blender.scene.viewport import camera_frame  # noqa: E402
from camon.camon_addon.blender.shots.fingerprint import is_outdated  # noqa: E402
from camon.camon_addon.blender.shots.live.framing import framing_of  # noqa: E402
from camon.operators.long_running import LongRunning  # noqa: E402
from camon.operators.shots import auto_solve  # noqa: E402
from camon.operators.shots.dragging import Drag  # noqa: E402
from camon.panels.shots.frame_handles import SWING_HANDLE  # noqa: E402
from support.window import Mouse, in_viewport, run, until, viewport  # noqa: E402

mouse = Mouse()


def shot():
    settings = bpy.context.scene.camon
    return settings.shots[settings.active_shot]


def subject():
    return shot().subjects[0]


def framing():
    bpy.context.view_layer.update()
    return framing_of(shot(), 0, bpy.context.view_layer)


def pixel_of(units):
    with in_viewport():
        return camera_frame(bpy.context).pixels_of(np.array(units))


def pixel_of_point(point):
    area, region = viewport()
    return np.array(location_3d_to_region_2d(region, area.spaces.active.region_3d, point))


def keys():
    return [[tuple(key.co) for key in curve.keyframe_points] for curve in active_curves(shot().camera)]


def settled():
    yield 0.1
    yield from until(lambda: not (auto_solve.status()[0] or LongRunning.running))
    assert auto_solve.status()[1] == ""
    assert not is_outdated(shot())
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)  # so that the keys show, and no unkeyed pose
    yield 0.1


def undo(**modifiers):
    yield from mouse.press("Z", ctrl=True, **modifiers)
    yield 0.3


def build():
    scene = bpy.context.scene
    bpy.data.batch_remove(list(bpy.data.objects))
    for name, place, size in (
        ("Floor", (0, 0, -0.1), (60, 60, 0.2)),
        ("Post", (-4, 3, 2), (0.4, 0.4, 4)),
        ("Hero", (0, 0, 0.9), (0.5, 0.4, 1.8)),
    ):
        bpy.ops.mesh.primitive_cube_add(size=1, location=place, scale=size)
        bpy.context.object.name = name
    for frame, y in ((1, 0), (96, -5)):
        bpy.context.object.location.y = y
        bpy.context.object.keyframe_insert("location", frame=frame)
    scene.frame_end = 96
    scene.frame_set(48)
    bpy.ops.ed.undo_push(message="Start")


def first_solve_by_shortcut_shows_through_the_camera():
    yield from mouse.press("V", shift=True, alt=True)
    yield from until(lambda: bpy.context.scene.camon.shots and shot().result.digest and not LongRunning.running)
    assert viewport()[0].spaces.active.region_3d.view_perspective == "CAMERA"
    assert bpy.context.scene.camon.auto_solve
    yield from settled()


def the_box_snaps_to_a_third_and_is_one_undo_step():
    before, old_keys = framing().position, keys()
    yield from mouse.take(pixel_of(before), pixel_of((1 / 3, 0.5)) + 4)
    assert abs(framing().position[0] - 1 / 3) < 0.02, "the frame answers during the drag"
    assert keys() == old_keys
    yield from mouse.release()
    yield from settled()
    assert subject().use_position and np.allclose(subject().position, (1 / 3, 0.5))
    assert abs(framing().position[0] - 1 / 3) < 0.03
    new_keys = keys()
    yield from undo()
    assert not subject().use_position and keys() == old_keys != new_keys
    yield from undo(shift=True)
    assert subject().use_position and keys() == new_keys
    yield from settled()


def ctrl_drags_without_snapping():
    yield from mouse.drag(pixel_of(framing().position), pixel_of((0.5, 0.5)) + np.array([8, 0]), ctrl=True)
    yield from settled()
    assert 0.503 < subject().position[0] < 0.53


def a_corner_sets_the_size():
    box = framing()
    centre = (box.low + box.high) / 2
    inside = 2  # pixels, where the corner's handle and the box overlap
    yield from mouse.drag(pixel_of(box.high) - inside, pixel_of(centre + 1.4 * (box.high - centre)) - 1.4 * inside)
    yield from settled()
    assert abs(subject().size - 1.4 * box.size) < 0.02
    assert abs(framing().size - subject().size) < 0.05


def the_round_handle_swings_the_camera():
    box = framing()
    handle = pixel_of((box.high[0], (box.low[1] + box.high[1]) / 2)) + np.array([SWING_HANDLE, 0])
    yield from mouse.drag(handle, handle + pixel_of((0.15, 0.1)) - pixel_of((0, 0)))
    yield from settled()
    assert subject().use_view and math.radians(30) < subject().azimuth - box.azimuth < math.radians(42)
    assert abs(framing().azimuth - subject().azimuth) < 0.15
    assert framing().elevation > box.elevation + 0.1


def esc_leaves_all_as_it_was():
    position, old_keys, box = subject().position[:], keys(), framing()
    yield from mouse.take(pixel_of(box.position), pixel_of((0.7, 0.6)))
    assert Drag.running and subject().position[:] != position
    yield 0.5
    yield from mouse.press("ESC")
    yield from mouse.release()
    yield 0.3
    assert (Drag.running, subject().position[:], keys()) == (None, position, old_keys)
    assert np.allclose(framing().position, box.position, atol=1e-4)


def a_changed_setting_is_solved_and_a_newer_one_wins():
    for subject().size in (0.8, 0.45):
        bpy.context.scene.update_tag()  # as a slider does
        yield 0.05
    yield from settled()
    assert abs(framing().size - 0.45) < 0.06  # a smooth move frames a walker loosely


def auto_keying_keys_the_goal():
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    yield from mouse.drag(pixel_of(framing().position), pixel_of((2 / 3, 0.5)))
    yield from settled()
    curves = active_curves(bpy.context.scene)
    assert {curve.data_path for curve in curves} == {subject().path_from_id("position")}
    assert np.allclose(curves[0].keyframe_points[0].co, (48, 2 / 3))
    assert abs(framing().position[0] - 2 / 3) < 0.03
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = False


def a_point_of_the_path_is_pinned_and_freed():
    view = viewport()[0].spaces.active.region_3d
    view.view_perspective, view.view_rotation, view.view_distance = "ORTHO", (1, 0, 0, 0), 14
    view.view_location = start = stored_report(shot()).path[59]
    yield 0.3
    yield from mouse.drag(pixel_of_point(start), pixel_of_point(wanted := np.add(start, (0.8, 0, 0))))
    yield from settled()
    (pin,) = shot().pins
    assert abs(pin.frame - 60) <= 1 and np.allclose(pin.location, wanted, atol=0.08)
    assert np.allclose(stored_report(shot()).path[pin.frame - 1], pin.location, atol=0.01)
    assert stored_report(shot()).visibility > 0.99
    yield from mouse.drag(pixel_of_point(pin.location), pixel_of_point(wanted := wanted + np.array([0, 0.5, 0])))
    yield from settled()
    assert len(shot().pins) == 1 and np.allclose(shot().pins[0].location, wanted, atol=0.1)
    yield from mouse.move(pixel_of_point(shot().pins[0].location) + np.array([19, 15]))
    yield from mouse.press("LEFTMOUSE")
    yield from settled()
    assert not shot().pins
    view.view_perspective = "CAMERA"
    yield 0.3


def a_subject_deleted_in_mid_drag_ends_it():
    size, box = subject().size, framing()
    yield from mouse.take(pixel_of(box.high), pixel_of(box.high + 0.08))
    assert subject().size != size
    bpy.data.objects.remove(bpy.data.objects["Hero"])
    yield from mouse.move(mouse.place + 9)
    yield from mouse.release()
    assert (Drag.running, subject().size, subject().object) == (None, size, None)
    yield from mouse.press("ESC")  # closes the message


def a_file_opened_in_mid_drag_ends_it():
    for _ in range(2):
        bpy.ops.wm.open_mainfile(filepath=SAVED)
        yield 0.6
        assert (Drag.running, auto_solve.status()) == (None, (False, ""))
        yield from mouse.release()
        assert not is_outdated(shot())
        box = framing()
        yield from mouse.take(pixel_of(box.high), pixel_of(box.high + 0.05))
        assert Drag.running
    yield from mouse.release()  # nothing of this file is in memory, so it is read first
    yield from settled()
    assert subject().size > box.size + 0.05
    assert abs(framing().size - subject().size) < 0.07  # a smooth move frames a walker loosely


def the_list_and_the_playhead_follow_each_other():
    scene = bpy.context.scene
    with in_viewport():
        bpy.ops.camon.shot_duplicate()
    assert (scene.camon.active_shot, shot().frame_start, subject().size) == (
        1,
        48,
        scene.camon.shots[0].subjects[0].size,
    )
    yield from mouse.press("LEFT_ARROW")
    yield from until(lambda: scene.camon.active_shot == 0, 5)
    scene.camon.picked_shot = 1
    assert scene.frame_current == 48


def saved():
    bpy.ops.wm.save_as_mainfile(filepath=SAVED, copy=True)
    yield 0.1


SAVED = str(Path(sys.argv[-1]) / "directed.blend")
STEPS = (
    first_solve_by_shortcut_shows_through_the_camera,
    the_box_snaps_to_a_third_and_is_one_undo_step,
    ctrl_drags_without_snapping,
    a_corner_sets_the_size,
    the_round_handle_swings_the_camera,
    esc_leaves_all_as_it_was,
    a_changed_setting_is_solved_and_a_newer_one_wins,
    auto_keying_keys_the_goal,
    a_point_of_the_path_is_pinned_and_freed,
    saved,
    a_subject_deleted_in_mid_drag_ends_it,
    a_file_opened_in_mid_drag_ends_it,
    the_list_and_the_playhead_follow_each_other,
)


def drive():
    bpy.context.preferences.system.viewport_aa = "OFF"  # it is drawn without a GPU
    viewport()[0].spaces.active.shading.type = "WIREFRAME"
    with in_viewport():
        build()
    yield from mouse.move((400, 300))
    yield from mouse.press("ESC")
    for step in STEPS:
        yield from step()
        print("PASSED", step.__name__, flush=True)
    print("ALL PASSED")


if __name__ == "__main__":
    run(drive())
