"""Cover Scene makes an edit that keeps the rules, out of ordinary shots."""

import bpy
import numpy as np
import pytest
from support import conversation, scenes
from support.faults import scene_state
from support.footage import watch
from support.project import SHARED, load

from camon_addon import api
from camon_addon.blender.shots.coverage import covering, stage
from camon_addon.blender.shots.fingerprint import is_outdated
from camon_addon.cli.demo import meeting


@pytest.fixture(scope="module")
def covered_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("covered")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    cast = conversation.build(bpy.context.scene)
    api.cover_scene(cast, lines=conversation.write_srt(folder / "lines.srt"), pace=2.5)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "covered.blend"))
    return str(folder / "covered.blend")


@pytest.fixture
def covered(covered_file):
    bpy.ops.wm.open_mainfile(filepath=covered_file)
    return bpy.context.scene


@pytest.fixture(scope="session")
def critic(judge):
    return load("critic", SHARED / "tools" / "critic.py")


def edit_of(scene):
    return [(shot.name, shot.frame_start, shot.frame_end) for shot in scene.camon.shots]


def shot_at(scene, seconds):
    return next(shot for shot in scene.camon.shots if shot.frame_start <= 1 + 24 * seconds < shot.frame_end + 1)


def test_the_edit_establishes_follows_the_speakers_and_keeps_the_line(covered):
    shots = list(covered.camon.shots)
    assert [shot.frame_start for shot in shots] == [1, *(shot.frame_end + 1 for shot in shots[:-1])]
    assert shots[-1].frame_end == covered.frame_end and not any(map(is_outdated, shots))
    lengths = np.array([shot.frame_end + 1 - shot.frame_start for shot in shots]) / 24
    assert lengths.min() >= 1 and np.median(lengths) == pytest.approx(2.5, rel=0.25)
    assert shots[0].subjects[0].part == "WHOLE" and "Close-Up" in [shot.kind_name for shot in shots[-3:]]
    assert "Anna" in shot_at(covered, 6.4).name and "Anna" in shot_at(covered, 18).name
    assert "Anna" in shot_at(covered, 7.9).name, "no cut for an interjection"
    assert any(shot_at(covered, time).name[3:].startswith("Anna,") for time in np.arange(11, 16, 0.5)), "a reaction"
    assert np.ptp(np.sign(watch(step=6).eyes[12:, 1])) == 0
    still = [shot for shot in shots if shot.motion == "STATIC"]
    assert len({shot.camera for shot in still}) == len({shot.name[3:] for shot in still}) < len(still)


def test_solving_the_shots_again_keeps_their_pictures(covered):
    before = watch(covered.objects["Anna Head"], step=12)
    assert not any(outcome.error for outcome in api.solve_all())
    after = watch(covered.objects["Anna Head"], step=12)
    assert after.eyes == pytest.approx(before.eyes, abs=0.15)
    assert np.abs(after.poses - before.poses)[:, :3, :3].max() < 0.06


def test_changing_one_shot_of_a_shared_set_up_leaves_the_others(covered):
    shots = list(covered.camon.shots)
    shot = next(each for each in shots if sum(other.camera == each.camera for other in shots) > 1)
    before, shot.subjects[0].size = watch(), 0.7 * shot.subjects[0].size
    api.solve_shot(shot)
    moved = np.flatnonzero(np.linalg.norm(watch().eyes - before.eyes, axis=1) > 0.01) + 1
    assert (moved[0], moved[-1]) == (shot.frame_start, shot.frame_end)


def test_covering_again_keeps_locked_shots_and_reads_the_scene_once(covered):
    shot = shot_at(covered, 9)
    shot.locked, kept, frames = (
        True,
        (shot.name, shot.frame_start, shot.frame_end),
        slice(shot.frame_start - 1, shot.frame_end),
    )
    before, count = watch(), len(covered.camon.shots)
    api.cover_scene(pace=5)
    assert kept in edit_of(covered) and len(covered.camon.shots) < count
    assert watch().poses[frames] == pytest.approx(before.poses[frames])
    assert {obj for obj in covered.objects if obj.camon.set_up} == {shot.camera for shot in covered.camon.shots}
    (read,) = stage._kept.values()
    api.cover_scene(pace=3)
    assert list(stage._kept.values()) == [read] and next(iter(stage._kept.values())) is read

    index = list(covered.camon.shots).index(shot := shot_at(covered, 18))
    covered.camon.active_shot, seen = index, []
    for step in (1, 1, -1):
        assert bpy.ops.camon.set_up_step(step=step) == {"FINISHED"}
        seen.append(watch(step=24).eyes[18].round(3).tolist())
    assert seen[0] == seen[2] != seen[1]

    covered.objects["Ben"].location.y = 0.5
    api.cover_scene()
    assert next(iter(stage._kept.values())) is not read


def test_a_scene_without_lines_is_cut_by_its_action_and_the_same_each_time(scene):
    cast = conversation.build(scene)
    scene.frame_end = 240
    scenes.select(*cast)
    assert bpy.ops.camon.cover_scene() == {"FINISHED"}
    first, before = edit_of(scene), watch(step=12)
    assert len(first) > 1 and scene.camon.shots[0].motion != "STATIC"
    stage._kept.clear()
    api.cover_scene()
    assert edit_of(scene) == first and watch(step=12).poses == pytest.approx(before.poses)


def test_cancelling_leaves_the_scene_as_it_was(covered):
    before, work = scene_state(), covering.cover_with(bpy.context.view_layer, None, None, 6)
    assert any(progress.fraction > 0.93 for progress in work)
    work.close()
    assert scene_state() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cast": []}, "cast is empty"),
        ({"pace": 0.2}, "out of range"),
        ({"pace": float("nan")}, "out of range"),
        ({"cast": ["Anna"]}, "spoken by 'Ben', who is not in the cast"),
        ({"lines": "absent.srt"}, "absent.srt"),
    ],
)
def test_what_cannot_be_covered_is_refused(covered, arguments, message):
    before = scene_state()
    with pytest.raises(api.CamOnError, match=message):
        api.cover_scene(**arguments)
    assert scene_state() == before


def test_too_large_a_cast_is_refused(scene):
    with pytest.raises(api.CamOnError, match="9 characters"):
        api.cover_scene([scenes.hero((x, 0, 0), f"Extra {x}") for x in range(9)])


@pytest.mark.slow
def test_the_demo_sequence_cuts_cleanly(scene):
    meeting.build()
    outcomes = api.cover_scene(pace=3)
    assert len(outcomes) >= 5 and min(outcome.report.visibility for outcome in outcomes) > 0.9
    assert np.ptp(np.sign(watch(step=10).eyes[12:58, 1] - 0.6)) == 0


@pytest.mark.slow
@pytest.mark.shared
@pytest.mark.parametrize("name", ["tavern", pytest.param("grove", marks=pytest.mark.long)])
def test_the_critic_passes_the_edit(critic, shared, name):
    cast, lines = ["Hero", "Friend", "Guard"], shared / "scenes" / f"{name}.srt"
    bpy.ops.wm.open_mainfile(filepath=str(shared / "scenes" / f"{name}.blend"))
    api.cover_scene(cast, lines=lines, pace=3.5)
    figures, _ = critic.critique(cast, critic.read_lines(lines))
    assert figures["clean_pictures"] >= 0.95 and figures["speaker_face_shown"] >= 0.88
    assert figures["jump_cuts"] == figures["line_crossings"] == figures["reversed_travel"] == 0
    assert figures["shortest_shot_s"] >= 1 and figures["median_shot_s"] == pytest.approx(3.5, rel=0.25)
    assert 0.45 <= figures["sd_of_log_length"] <= 1 and figures["restless"] <= 0.1
    assert 0.2 <= figures["wide_share"] <= 0.6 and figures["close_share"] >= 0.1


def test_lines_of_one_length_still_get_shots_of_many_lengths(scene, tmp_path):
    cast = conversation.build(scene)
    scene.frame_end = 960
    lines = [(("Ben", "Anna")[turn % 2], 3 + 3 * turn, 5.8 + 3 * turn) for turn in range(12)]
    api.cover_scene(cast, lines=conversation.write_srt(tmp_path / "even.srt", lines), pace=3)
    assert np.log([last + 1 - first for _, first, last in edit_of(scene)]).std() > 0.45
