"""Moving a cut by its marker, and handing the sequence to an editor."""

import wave

import bpy
import numpy as np
import opentimelineio as otio
import pytest
from support import scenes
from support.faults import scene_state
from support.footage import watch

from camon_addon import api
from camon_addon.blender.properties.shot_queries import frame_range


@pytest.fixture
def sequence(scene):
    hero, _ = scenes.stage()
    scenes.follow(hero, [(0, 0), (4, 0)], speed=2)
    for name, frames in (("Wide / 1", (1, 30)), ("Näher", (31, 61))):
        shot = api.add_shot(hero, frames=frames)
        shot.name, shot.motion = name, "FREE"
    api.solve_all()
    return scene


def add_sound(scene, folder):
    with wave.open(str(folder / "tone.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(np.arange(16000) / 3)).astype("<i2").tobytes())
    scene.sequence_editor_create().strips.new_sound("Tone", str(folder / "tone.wav"), 1, 1)


@pytest.mark.parametrize("frame", [23, 39])
def test_dragging_a_marker_moves_the_cut(sequence, frame):
    max(sequence.timeline_markers, key=lambda marker: marker.frame).frame = frame
    wanted = [(1, frame - 1), (frame, 61)]
    assert [frame_range(shot) for shot in sequence.camon.shots] == wanted
    footage = watch(sequence.objects["Hero"])
    assert footage.framed and footage.speeds[22:38].min() > 0.3, "the handles keep the camera going"
    api.solve_all()
    assert [frame_range(shot) for shot in sequence.camon.shots] == wanted
    assert sorted(marker.frame for marker in sequence.timeline_markers) == [1, frame]


@pytest.mark.parametrize(("fps", "base", "rate"), [(24, 1.001, 24000 / 1001), (25, 1, 25)])
def test_opentimelineio_reads_the_cut(sequence, tmp_path, fps, base, rate):
    sequence.render.fps, sequence.render.fps_base = fps, base
    assert bpy.ops.camon.otio_export(filepath=str(tmp_path / "cut.otio")) == {"FINISHED"}
    timeline = otio.adapters.read_from_file(str(tmp_path / "cut.otio"))
    clips = [(clip.name, clip.source_range.start_time.value, clip.duration().value) for clip in timeline.find_clips()]
    assert clips == [("Wide / 1", 1, 30), ("Näher", 31, 31)]
    assert timeline.duration() == otio.opentime.RationalTime(61, rate)
    assert timeline.duration().to_timecode() == ("00:00:02:13" if fps == 24 else "00:00:02:11")


def test_the_sequencer_gets_a_strip_for_each_shot_and_the_sound(sequence, tmp_path):
    add_sound(sequence, tmp_path)
    strips = api.send_to_sequencer().sequence_editor.strips
    pictures = [
        (each.scene_camera, each.frame_final_start, each.frame_final_end - 1) for each in strips if each.type == "SCENE"
    ]
    assert pictures == [(shot.camera, *frame_range(shot)) for shot in sequence.camon.shots]
    assert [each.name for each in strips if each.type == "SOUND"] == ["Tone"]


@pytest.mark.slow
def test_a_playblast_has_every_frame_and_the_sound(sequence, tmp_path):
    add_sound(sequence, tmp_path)
    sequence.render.resolution_percentage = 5
    before = scene_state()
    (whole,), parts = api.playblast(tmp_path / "cut.mp4"), api.playblast(tmp_path / "cut.mp4", per_shot=True)
    assert scene_state() == before
    assert [path.name for path in parts] == ["cut_001_Wide_1.mp4", "cut_002_Näher.mp4"]
    assert [bpy.data.movieclips.load(str(path)).frame_duration for path in (whole, *parts)] == [61, 30, 31]
    assert sequence.sequence_editor.strips.new_sound("Back", str(whole), 5, 1).frame_final_duration >= 59
    parts[0].write_bytes(b"the artist's own movie")
    with pytest.raises(api.CamOnError, match="another name"):
        api.playblast(tmp_path / "cut.mp4", per_shot=True)


@pytest.mark.parametrize(
    ("write", "name", "message"), [(api.playblast, "cut.avi", "mp4"), (api.export_otio, "cut.blend", "blend")]
)
def test_a_file_of_the_wrong_kind_is_refused(sequence, tmp_path, write, name, message):
    with pytest.raises(api.CamOnError, match=message):
        write(tmp_path / name)
    assert not list(tmp_path.iterdir())
