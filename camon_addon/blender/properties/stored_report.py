"""Keeping a shot's report and alternatives in the .blend file."""

import base64
import functools
import hashlib
import json
import zlib
from collections.abc import Sequence
from typing import TypedDict

from ...shots.report import GoalScore, Report, Stretch
from .shot import CamOnShot

_decoded: dict[str, Report] = {}  # panels and the overlay ask on every redraw
CACHED_REPORTS = 64

PinPose = tuple[int, Sequence[float], Sequence[float]]  # frame, location and quaternion


class StoredAlternative(TypedDict):
    """One of the answers that Find Alternatives offers."""

    poses: list[PinPose]
    scores: list[tuple[str, str, float]]  # subject, goal and score
    pixels: str  # the thumbnail, in base64


def pack(document: object) -> str:
    return base64.b64encode(zlib.compress(json.dumps(document, default=vars).encode())).decode()


def report_fields(report: Report) -> dict[str, str]:
    """The values of a shot's `result` that hold this report."""
    packed = pack(report)
    return {"report": packed, "digest": hashlib.sha256(packed.encode()).hexdigest(), "error": ""}


def stored_report(shot: CamOnShot) -> Report | None:
    digest = shot.result.digest
    if not digest or shot.result.is_too_new:
        return None
    if digest not in _decoded:
        if len(_decoded) >= CACHED_REPORTS:
            _decoded.clear()
        try:
            _decoded[digest] = _decode(shot.result.report)
        except (ValueError, TypeError, KeyError, zlib.error):  # damaged: solving again replaces it
            return None
    return _decoded[digest]


def _decode(text: str) -> Report:
    fields = json.loads(zlib.decompress(base64.b64decode(text)))
    fields["scores"] = [GoalScore(**item) for item in fields["scores"]]
    fields["weak_stretches"] = [Stretch(**item) for item in fields["weak_stretches"]]
    fields["path"] = [tuple(point) for point in fields["path"]]
    fields.update({name: tuple(value) for name, value in fields.items() if isinstance(value, list)})
    return Report(**fields)


def stored_alternatives(shot: CamOnShot) -> list[StoredAlternative]:
    return _decode_alternatives(shot.result.alternatives)


@functools.lru_cache(maxsize=8)
def _decode_alternatives(text: str) -> list[StoredAlternative]:
    try:
        return json.loads(zlib.decompress(base64.b64decode(text))) if text else []
    except (ValueError, zlib.error):
        return []
