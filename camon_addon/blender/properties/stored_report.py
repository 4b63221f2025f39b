"""Keeping a shot's report and alternatives in the .blend file."""

import base64
import functools
import hashlib
import json
import zlib
from collections.abc import Sequence
from typing import Any, TypedDict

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


class StoredMove(TypedDict):
    """The move that Keep My Move started from and the one that it left. A row is a location and a quaternion."""

    first_frame: int
    rough: list[list[float]]
    solved: list[list[float]]


def pack(document: object) -> str:
    return base64.b64encode(zlib.compress(json.dumps(document, default=vars).encode(), level=1)).decode()


def _unpack(text: str) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(text)))


def report_fields(report: Report) -> dict[str, str]:
    """The values of a shot's `result` that hold this report."""
    packed = pack(report)
    _remember(digest := hashlib.sha256(packed.encode()).hexdigest(), report)
    return {"report": packed, "digest": digest, "error": ""}


def stored_report(shot: CamOnShot) -> Report | None:
    digest = shot.result.digest
    if not digest or shot.result.is_too_new:
        return None
    if digest not in _decoded:
        try:
            _remember(digest, _decode(shot.result.report))
        except (ValueError, TypeError, KeyError, zlib.error):  # damaged: solving again replaces it
            return None
    return _decoded[digest]


def _remember(digest: str, report: Report) -> None:
    if len(_decoded) >= CACHED_REPORTS:
        _decoded.clear()
    _decoded[digest] = report


def _decode(text: str) -> Report:
    fields = _unpack(text)
    fields["scores"] = [GoalScore(**item) for item in fields["scores"]]
    fields["weak_stretches"] = [Stretch(**item) for item in fields["weak_stretches"]]
    fields["path"] = [tuple(point) for point in fields["path"]]
    fields.update({name: tuple(value) for name, value in fields.items() if isinstance(value, list)})
    return Report(**fields)


def stored_rough_move(shot: CamOnShot) -> StoredMove | None:
    return _decode_move(shot.result.rough_move)


@functools.lru_cache(maxsize=2)
def _decode_move(text: str) -> StoredMove | None:
    try:
        return _unpack(text) if text else None
    except (ValueError, zlib.error):
        return None


def stored_alternatives(shot: CamOnShot) -> list[StoredAlternative]:
    return _decode_alternatives(shot.result.alternatives)


@functools.lru_cache(maxsize=8)
def _decode_alternatives(text: str) -> list[StoredAlternative]:
    try:
        return _unpack(text) if text else []
    except (ValueError, zlib.error):
        return []
