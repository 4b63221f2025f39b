"""Keeping a shot's report in the .blend file."""

import base64
import dataclasses
import hashlib
import json
import zlib
from typing import Any

from ..shots.report import GoalScore, Report, Stretch
from . import formats

_decoded: dict[str, Report] = {}  # panels and the overlay ask on every redraw
CACHED_REPORTS = 64


def store_report(shot: Any, report: Report) -> None:
    packed = zlib.compress(json.dumps(dataclasses.asdict(report)).encode())
    result = formats.stamp(shot.result)
    result.report, result.digest = base64.b64encode(packed).decode(), hashlib.sha256(packed).hexdigest()


def stored_report(shot: Any) -> Report | None:
    digest = shot.result.digest
    if not digest or shot.result.format_version > formats.FORMAT_VERSION:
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
    fields: dict[str, Any] = json.loads(zlib.decompress(base64.b64decode(text)))
    fields["scores"] = [GoalScore(**item) for item in fields["scores"]]
    fields["weak_stretches"] = [Stretch(**item) for item in fields["weak_stretches"]]
    fields["path"] = [tuple(point) for point in fields["path"]]
    fields.update({name: tuple(value) for name, value in fields.items() if isinstance(value, list)})
    return Report(**fields)
