"""Who speaks when, from subtitles, sound strips and markers."""

import wave

import bpy
import pytest
from support import conversation

from camon_addon.blender.shots.coverage.lines import set_cast
from camon_addon.core.errors import CamOnError
from camon_addon.shots.coverage.subtitles import read_subtitles

CAST = ["Zoë_rig", "Ben"]
SRT = "1\n00:00:01,000 --> 00:00:02,500\nZoë: Café?\n\n2\n00:00:03,000 --> 00:00:04,000\nBen: At 10:30.\n"
VTT = (
    "WEBVTT\n\nNOTE one\n\n00:01.000 --> 00:02.500 line:0\n<v Zoë>Café?</v>\n\n"
    "reply\n00:03.000 --> 00:04.000\n<v.loud Ben>At 10:30.\n"
)
ASS = """[Script Info]
ScriptType: v4.00+

[V4+ Styles]

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:03.00,0:00:04.00,Default,Ben,0,0,0,,{\\i1}At 10:30.
Comment: 0,0:00:02.00,0:00:03.00,Default,Nobody,0,0,0,,A note
Dialogue: 0,0:00:01.00,0:00:02.50,Default,Zoë,0,0,0,,Café?
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "lines").write_bytes(text.encode(encoding))
    return read_subtitles(tmp_path / "lines", CAST)


@pytest.mark.parametrize("text", [SRT, VTT, ASS, SRT.replace("Ben:", "- BEN (off) :").replace("Café?", "<i>Café?</i>")])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_subtitles_read_the_same_however_they_are_saved(tmp_path, text, encoding, newline):
    assert read(tmp_path, text.replace("\n", newline), encoding) == [(0, 1, 2.5, "Café?"), (1, 3, 4, "At 10:30.")]


def test_a_cue_may_have_two_speakers_no_name_or_no_speech(tmp_path):
    text = SRT.replace("Café?", "Café?\nBen: No.").replace("Ben: At", "At")
    text += "\n3\n00:00:05,000 --> 00:00:06,000\n[door slams]\n"
    assert [line[:3] for line in read(tmp_path, text)] == [(0, 1, 1.75), (1, 1.75, 2.5), (1, 3, 4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SRT.replace("Ben:", "Bem:"), r"0:03\.000 \('Bem: At 10:30\.'\).*'Ben'"),
        (SRT.replace("Zoë: ", ""), "names no speaker"),
        (SRT.replace("04,000", "02,000"), "ends before it starts"),
        (SRT.replace("00:00:03,000", "three"), "times cannot be read"),
        ("A shopping list", "is no SRT"),
        ("", "is no SRT"),
    ],
)
def test_unclear_subtitles_are_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(CamOnError, match=message):
        read(tmp_path, text)


def lines_of(scene):
    return [(line.speaker.name, line.frame_start, line.frame_end) for line in scene.camon.coverage.lines]


def test_lines_come_from_markers_and_sound_strips_and_can_be_edited(scene, tmp_path):
    set_cast(scene, conversation.build(scene))
    for name, frame in {"Anna: Hello": 10, "pause": 40, "ben": 50, "end": 90}.items():
        scene.timeline_markers.new(name, frame=frame)
    bpy.ops.camon.lines_read(source="MARKERS")
    assert lines_of(scene) == [("Anna", 10, 39), ("Ben", 50, 89)]

    for name, frame in (("Ben_take2", 20), ("music", 1)):
        with wave.open(str(tmp_path / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(bytes(16000))
        scene.sequence_editor_create().strips.new_sound(name, str(tmp_path / f"{name}.wav"), 1, frame)
    bpy.ops.camon.lines_read(source="SOUND")
    assert lines_of(scene) == [("Ben", 20, 43)]

    scene.frame_set(5)
    bpy.ops.camon.line_add()
    assert lines_of(scene) == [("Anna", 5, 53), ("Ben", 20, 43)]
    bpy.ops.camon.line_remove()
    assert lines_of(scene) == [("Ben", 20, 43)]
