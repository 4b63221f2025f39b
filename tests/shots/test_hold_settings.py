"""Adding holds, and what the solver is told of them and of Let Enter and Let Leave."""

import bpy
import pytest
from support import scenes

from camon_addon import api
from camon_addon.blender.shots.directions import directions_for
from camon_addon.blender.shots.fingerprint import fingerprint
from camon_addon.blender.shots.rigs.rig import rig_of
from camon_addon.blender.shots.snapshot import take_snapshot
from camon_addon.core.progress import drain


@pytest.fixture
def shot(scene):
    return api.add_shot(scenes.stage()[0], frames=(11, 110))


def add_holds(shot, *ranges):
    for frames in ranges:
        hold = shot.holds.add()
        hold.frame_start, hold.frame_end = frames


def told(shot, part=None):
    camera, view_layer = bpy.context.scene.camera, bpy.context.view_layer
    directions = drain(directions_for(shot, rig_of(camera, bpy.context.scene), view_layer, part))
    read = drain(take_snapshot(shot, camera, view_layer, directions)).shot
    return read.holds, read.lets_enter, read.lets_leave


def test_a_new_hold_lasts_two_seconds_from_the_playhead_within_the_shot(scene, shot):
    fingerprints = {fingerprint(shot)}
    for frame in (90, 20):
        scene.frame_set(frame)
        bpy.ops.camon.hold_add()
        fingerprints.add(fingerprint(shot))
    assert [(hold.frame_start, hold.frame_end) for hold in shot.holds] == [(20, 80), (90, 110)]
    assert len(fingerprints) == 3
    bpy.ops.camon.hold_remove(index=0)
    scene.frame_set(5)
    with pytest.raises(RuntimeError, match="cannot start on frame 5"):
        bpy.ops.camon.hold_add()
    assert [hold.frame_start for hold in shot.holds] == [90]


def test_holds_are_sorted_merged_and_clipped(shot):
    add_holds(shot, (100, 200), (45, 60), (40, 50), (47, 48), (61, 70), (1, 20), (30, 30), (-9, -5))
    assert told(shot) == (((0, 9), (29, 59), (89, 99)), False, False)


def test_a_part_has_only_its_own_holds_and_ends(shot):
    add_holds(shot, (20, 40), (60, 70))
    shot.let_enter = shot.let_leave = True
    assert told(shot) == (((9, 29), (49, 59)), True, True)
    assert told(shot, (11, 30)) == (((9, 19),), True, False)
    assert told(shot, (40, 65)) == (((20, 25),), False, False)
    assert told(shot, (80, 110)) == ((), False, True)


@pytest.mark.parametrize(
    ("holds", "settings", "message"),
    [
        ([(20, 30)], {"solver": "FOLLOW"}, "Follow solver cannot do holds"),
        ([], {"solver": "FOLLOW", "let_enter": True}, "cannot do Let Enter"),
        ([], {"solver": "PARETO", "let_leave": True}, "cannot do Let Leave"),
        ([(30, 20)], {}, "from frame 30 ends before it starts"),
        ([], {"let_enter": True, "opening": "FLOW"}, "Let Enter needs a shot that opens with a cut"),
    ],
)
def test_what_cannot_be_done_is_refused(shot, holds, settings, message):
    add_holds(shot, *holds)
    for name, value in settings.items():
        setattr(shot, name, value)
    with pytest.raises(api.CamOnError, match=message):
        api.solve_shot(shot)
