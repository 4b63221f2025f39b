"""Every long operator, disturbed while it runs."""

import sys

import bpy
import pytest
from support import scenes
from support.faults import OPERATORS, RENDERING, LongRunning, Modal, activate, files_in, open_yard, press, scene_state

extension = sys.modules["camon_extension"]
Progress = sys.modules["camon_extension.camon_addon.core.progress"].Progress
# Their later stages take seconds to reach, so the quick tests stop after this many.
EARLY_STAGES = {"find_alternatives": 3, "zone_place": 8, "level_place": 9, "bake_impostor": 1, "compare_impostor": 1}
ENOUGH = 30


@pytest.fixture
def state(tmp_path):
    open_yard(tmp_path)
    yield lambda: (scene_state(), files_in(tmp_path))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert LongRunning.running is None


def escape(run, _monkeypatch):
    run.send("ESC")
    return "Cancelled"


def fail(run, monkeypatch):
    """Deep inside the work, where it next tells of its progress."""
    new = Progress.__new__

    def faulty(*arguments):
        if sys._getframe(1).f_globals["__name__"].startswith("camon_extension.camon_addon"):
            raise ZeroDivisionError
        return new(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "__new__", faulty)
        run.finish()
    return "fault of its own"


def at_stages(name, stages, fault, state, monkeypatch):
    before = state()
    for count in stages:
        run = Modal(name)
        while len(run.stages) < count and run.send("TIMER") == {"RUNNING_MODAL"}:
            pass
        message = fault(run, monkeypatch) if run.status == {"RUNNING_MODAL"} else ""
        if run.status == {"FINISHED"}:
            assert count > 1
            return
        assert (run.status, LongRunning.running) == ({"CANCELLED"}, None)
        assert message and message in run.reports[0]
        assert state() == before, run.stages


@pytest.mark.parametrize("fault", [escape, fail])
@pytest.mark.parametrize("name", OPERATORS)
def test_esc_or_an_exception_at_each_stage_changes_nothing(name, fault, state, monkeypatch):
    at_stages(name, range(1, EARLY_STAGES.get(name, ENOUGH) + 1), fault, state, monkeypatch)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "last"), [("find_alternatives", 5), ("level_place", 16), ("bake_impostor", 5), ("compare_impostor", 4)]
)
def test_esc_at_the_later_stages_changes_nothing(name, last, state, monkeypatch):
    at_stages(name, range(EARLY_STAGES[name] + 1, last + 1), escape, state, monkeypatch)


@pytest.mark.parametrize(
    ("name", "module", "function"),
    [
        ("solve_camera", "data.keys.keyframes", "splice"),
        ("solve_all", "data.keys.keyframes", "splice"),
        ("solve_all", "shots.sequence", "fingerprint"),
        ("solve_part", "shots.sequence", "fingerprint"),
        ("apply_alternative", "shots.sequence", "fingerprint"),
        ("find_alternatives", "shots.alternatives", "pack"),
        ("level_bake", "data.keys.keyframes", "splice"),
        ("level_place", "floors.place_cameras", "new_prism"),
        ("level_import", "levels.building", "new_object"),
    ],
)
def test_an_exception_while_the_result_is_written_takes_it_back(name, module, function, state, monkeypatch):
    before = state()
    monkeypatch.setattr(f"camon_extension.camon_addon.blender.{module}.{function}", lambda *_: 1 / 0)
    with pytest.raises(RuntimeError, match="fault of its own"):
        press(name)
    assert state() == before


def under_way(name):
    """With scratch data in the file or a child at work. Solve All has written its first shot by then."""
    run = Modal(name)
    if name == "solve_all":
        return run.run_until(lambda _: run.stages.count("Reading the scene") == 2)
    run.send("TIMER")
    if name in RENDERING:
        run.send("TIMER")
    assert run.status == {"RUNNING_MODAL"}
    return run


@pytest.mark.parametrize("name", OPERATORS)
def test_undo_stops_the_work_first(name, state):
    bpy.context.scene.frame_set(3)
    before = state()
    bpy.ops.ed.undo_push()
    bpy.data.objects["Floor"].location.x = 0.1
    bpy.ops.ed.undo_push()
    run = under_way(name)
    bpy.ops.ed.undo()
    assert (LongRunning.running, run.send("TIMER")) == (None, {"CANCELLED", "PASS_THROUGH"})
    assert "Undo" in run.reports[0] and state() == before


@pytest.mark.parametrize("name", OPERATORS)
def test_opening_a_file_or_disabling_the_add_on_stops_the_work_first(name, state, tmp_path, capsys):
    before = state()
    under_way(name)
    extension.unregister()
    extension.register()
    assert (LongRunning.running, state()) == (None, before)
    under_way(name)
    open_yard(tmp_path)
    assert (LongRunning.running, state()) == (None, before)
    said = capsys.readouterr().out
    assert "the add-on was disabled" in said and "another file was opened" in said


def press_delete(obj):
    activate(obj.name)
    bpy.ops.object.delete()


@pytest.mark.parametrize(
    ("name", "deleted", "delete"),
    [
        *((name, active, lambda obj: bpy.data.objects.remove(obj)) for name, (active, _) in OPERATORS.items()),
        ("solve_camera", "Hero", press_delete),
        ("solve_all", "Camera", lambda obj: bpy.data.batch_remove([obj, obj.data])),
    ],
)
def test_deleting_what_an_operator_works_on_stops_it(name, deleted, delete, state, tmp_path):
    delete(bpy.data.objects[deleted])
    expected = state()
    open_yard(tmp_path)
    run = under_way(name)
    delete(bpy.data.objects[deleted])
    assert run.send("TIMER") == {"CANCELLED"} and "deleted" in run.reports[0]
    assert state() == expected


def test_a_file_saved_meanwhile_holds_no_scratch_data_and_a_bake_goes_on(state, tmp_path):
    bpy.context.scene.frame_set(3)
    before, run = scene_state(), under_way("solve_all")
    bpy.ops.wm.save_mainfile()
    assert "CANCELLED" in run.send("TIMER") and "saved" in run.reports[0]
    run = under_way("bake_impostor")
    bpy.ops.wm.save_mainfile()
    assert (run.send("TIMER"), run.send("ESC")) == ({"RUNNING_MODAL"}, {"CANCELLED"})
    bpy.ops.wm.revert_mainfile()
    assert scene_state() == before


def test_other_buttons_wait_and_only_navigation_passes(state):
    run = under_way("level_check")
    assert not any(getattr(bpy.ops.camon, name).poll() for name in OPERATORS)
    assert (run.send("MIDDLEMOUSE"), run.send("DEL")) == ({"PASS_THROUGH"}, {"RUNNING_MODAL"})
    assert run.finish() == {"FINISHED"} and bpy.ops.camon.solve_all.poll()


@pytest.mark.parametrize("event", ["open", "disable", "undo", "delete"])
def test_the_preview_and_the_live_camera_both_stop_and_leave_no_handler(event, state, tmp_path):
    live, preview = extension.operators.shots.live_session, extension.operators.levels.preview_session
    handlers, scene = list(bpy.app.handlers.frame_change_post), bpy.context.scene
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    assert press("level_preview") == bpy.ops.camon.follow_live() == {"FINISHED"}
    scene.frame_set(4)
    if event == "open":
        open_yard(tmp_path)
    elif event == "disable":
        extension.unregister()
        extension.register()
    else:
        bpy.ops.ed.undo() if event == "undo" else bpy.data.objects.remove(scene.objects["Hero"])
        bpy.context.scene.frame_set(5)
        preview.current().edited_at = 0
        preview.on_tick()
        assert ("no player" in preview.current().error) if event == "delete" else not preview.current().error
        assert preview.stop()
    assert (live.is_live(), preview.current(), set(bpy.app.handlers.frame_change_post)) == (False, None, set(handlers))


def test_a_fault_in_a_quick_button_is_a_message_too(scene, monkeypatch):
    scenes.stage()
    before = scene_state()
    monkeypatch.setattr(extension.operators.levels.adding, "give_camera", lambda *_: 1 / 0)
    with pytest.raises(RuntimeError, match=r"^Error: CamOn hit a fault of its own"):
        bpy.ops.camon.zone_add()
    assert scene_state()["objects"] == before["objects"]
