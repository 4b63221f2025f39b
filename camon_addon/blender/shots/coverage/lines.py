"""The cast, and filling the list of lines from subtitles, sound strips or markers."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from bpy.types import Object, Scene, SoundStrip

from ....core.errors import CamOnError, unknown_name
from ....core.limits import Limit
from ....shots.coverage.subtitles import read_subtitles, speaker_among
from ...data.blend_files import resolved
from ...data.keys.clock import Clock
from ...data.units import frame_rate
from ...data.versions import stamp
from ...properties.access import coverage_settings
from ...properties.shot_queries import shots_of

CAST = Limit(8, "characters", "Cover a part of the scene at a time, or leave the extras out of the cast.")
LINES = Limit(5000, "lines", "Give the lines of this scene alone.")


class SpokenLine(NamedTuple):
    """A line, in the scene's frames."""

    speaker: Object
    first: int
    last: int
    text: str


def cast_of(scene: Scene) -> list[Object]:
    cast = list(dict.fromkeys(filter(None, (member.object for member in coverage_settings(scene).cast))))
    if not cast:
        raise CamOnError("The cast is empty. Select the characters to film, and add them to it.")
    CAST.check("The cast", len(cast))
    return cast


def set_cast(scene: Scene, characters: Iterable[Object]) -> None:
    members = stamp(coverage_settings(scene)).cast
    members.clear()
    for character in dict.fromkeys(characters):
        stamp(members.add()).object = character


def set_lines(scene: Scene, lines: Sequence[SpokenLine]) -> None:
    LINES.check("The dialogue", len(lines))
    stored = stamp(coverage_settings(scene)).lines
    stored.clear()
    for line in sorted(lines, key=lambda line: line.first):
        row = stamp(stored.add())
        row.speaker, row.frame_start, row.frame_end, row.text = line


def from_subtitles(scene: Scene, path: str | Path) -> list[SpokenLine]:
    """The file's time zero is the scene's first frame."""
    cast, fps = cast_of(scene), frame_rate(scene)
    found = read_subtitles(resolved(path), [each.name for each in cast])
    lines = [
        SpokenLine(cast[who], scene.frame_start + round(start * fps), scene.frame_start + round(end * fps) - 1, text)
        for who, start, end, text in found
    ]
    if lines[0].first > scene.frame_end:
        raise CamOnError(
            f"The first line of {Path(path).name!r} comes {found[0].start:.0f} s in, after the scene has ended. "
            "Shift the subtitles, so that they count from the scene's first frame."
        )
    return [line._replace(last=max(line.first, line.last)) for line in lines if line.first <= scene.frame_end]


def from_sound_strips(scene: Scene) -> list[SpokenLine]:
    """A strip is a line if its name, its channel's or its file's has that of one character."""
    cast, editor, lines = cast_of(scene), scene.sequence_editor, []
    for strip in editor.strips_all if editor else ():
        if editor and isinstance(strip, SoundStrip) and not (strip.mute or editor.channels[strip.channel].mute):
            file = PureWindowsPath(strip.sound.filepath).stem if strip.sound else ""
            speakers = (_named_in(name, cast) for name in (strip.name, editor.channels[strip.channel].name, file))
            if speaker := next(filter(None, speakers), None):
                lines.append(SpokenLine(speaker, strip.frame_final_start, strip.frame_final_end - 1, strip.name))
    if not lines:
        raise CamOnError(
            "No sound strip names a character of the cast. Put the speaker's name in each strip's, or its channel's."
        )
    return lines


def from_markers(scene: Scene) -> list[SpokenLine]:
    """A marker named "Anna" or "Anna: Hello" starts a line, which lasts until the next marker."""
    cast, clock, own = cast_of(scene), Clock.of(scene), {shot.result.marker for shot in shots_of(scene)}
    markers = sorted((each for each in scene.timeline_markers if each.name not in own), key=lambda each: each.frame)
    starts, names, lines = [clock.first_frame_from(each.frame) for each in markers], [each.name for each in cast], []
    for marker, first, after in zip(markers, starts, [*starts[1:], scene.frame_end + 1], strict=False):
        name, colon, words = marker.name.partition(":")
        if speaker := _named_in(name, cast):
            lines.append(SpokenLine(speaker, first, max(first, after - 1), words.strip()))
        elif colon:
            error = unknown_name("character in the cast", name, names, f"The cast is {', '.join(names)}.")
            raise CamOnError(f"The marker {marker.name!r} on frame {first}: {error}")
    if not lines:
        raise CamOnError(
            "No marker names a character of the cast. Name each after who speaks from there, as in 'Anna: Hello'."
        )
    return lines


def _named_in(label: str, cast: list[Object]) -> Object | None:
    names = [each.name for each in cast]
    found = {speaker_among(word, names) for word in (label, *re.findall(r"[^\W\d_]{2,}", label))} - {None}
    return next((cast[index] for index in found if index is not None and len(found) == 1), None)
