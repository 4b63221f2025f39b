"""The NLA strips of a source that has no active action, as clips."""

from typing import NamedTuple

import bpy

INSIDE = 1e-3  # frames; exactly on a boundary, Blender shows the strip before or the next repeat


class StripClip(NamedTuple):
    """A strip's first pass through its action, in the scene's frames."""

    strip: bpy.types.NlaStrip
    start: float
    end: float


def playing_strips(animation: bpy.types.AnimData) -> list[bpy.types.NlaStrip]:
    """From the lowest track up, without those that are muted or stashed."""
    solo = [track for track in animation.nla_tracks if track.is_solo]
    tracks = solo or [track for track in animation.nla_tracks if not track.mute]
    return [strip for track in tracks for strip in track.strips if not strip.mute] if animation.use_nla else []


def strip_clips(animation: bpy.types.AnimData) -> dict[str, StripClip]:
    """A clip for each action that the strips play, by name. A strip that lies over another is part of that one's."""
    strips = playing_strips(animation)
    clips: dict[str, StripClip] = {}
    for strip in (strip for strip in strips if strip.action or strip.type == "META"):
        start, end = strip.frame_start, strip.frame_end
        if strip.repeat > 1:
            end = start + (end - start) / strip.repeat - INSIDE
        if any(other.frame_end == start for other in strips):
            start += INSIDE
        if not any(clip.start < end and start < clip.end for clip in clips.values()):
            clips.setdefault((strip.action or strip).name, StripClip(strip, start, end))
    return dict(sorted(clips.items(), key=lambda item: item[1].start))
