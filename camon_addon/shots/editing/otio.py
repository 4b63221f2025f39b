"""A cut as an OpenTimelineIO file. Its JSON is written here, since the library has no wheels for some platforms."""

import json
from collections.abc import Sequence
from typing import NamedTuple


class Clip(NamedTuple):
    """One shot of a cut, in the scene's frames."""

    name: str
    camera: str
    first: int
    last: int


def timeline_json(name: str, clips: Sequence[Clip], frames: range, rate: float) -> bytes:
    """`frames` are the scene's, all of which every camera can render."""

    def time(frame: int) -> dict[str, object]:
        return {"OTIO_SCHEMA": "RationalTime.1", "rate": rate, "value": float(frame)}

    def span(first: int, count: int) -> dict[str, object]:
        return {"OTIO_SCHEMA": "TimeRange.1", "start_time": time(first), "duration": time(count)}

    def item(schema: str, name: str, source_range: dict[str, object] | None, **more: object) -> dict[str, object]:
        return {
            "OTIO_SCHEMA": schema,
            "name": name,
            "source_range": source_range,
            "effects": [],
            "markers": [],
            "metadata": {},
        } | more

    children, position = [], frames[0]
    for clip in clips:
        if clip.first > position:
            children.append(item("Gap.1", "", span(0, clip.first - position)))
        media = {
            "OTIO_SCHEMA": "MissingReference.1",
            "name": clip.camera,
            "metadata": {},
            "available_range": span(frames[0], len(frames)),
        }
        source, metadata = span(clip.first, clip.last + 1 - clip.first), {"camon": {"camera": clip.camera}}
        children.append(item("Clip.1", clip.name, source, media_reference=media, metadata=metadata))
        position = clip.last + 1
    tracks = item("Stack.1", "tracks", None, children=[item("Track.1", "Shots", None, kind="Video", children=children)])
    timeline = {
        "OTIO_SCHEMA": "Timeline.1",
        "name": name,
        "metadata": {},
        "global_start_time": time(frames[0]),
        "tracks": tracks,
    }
    return (json.dumps(timeline, indent=1, ensure_ascii=False) + "\n").encode()
