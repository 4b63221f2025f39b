"""The container of binary glTF files, their arrays and their axes."""

import json
import struct
from typing import Any

import numpy as np

from .arrays import Floats, Ints

TO_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
FLOAT, SHORT = 5126, 5123  # glTF's codes
TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
HEADER, CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")


def y_up(matrix: Floats) -> Floats:
    return TO_Y_UP @ matrix @ TO_Y_UP.T


def pack_glb(document: dict[str, Any], buffer: bytes) -> bytes:
    """Return a .glb file. The buffer's length must be a multiple of four."""
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    body = CHUNK.pack(len(text), b"JSON") + text + (CHUNK.pack(len(buffer), b"BIN\0") + buffer if buffer else b"")
    return HEADER.pack(b"glTF", 2, HEADER.size + len(body)) + body


class Accessors:
    """Reads and adds the arrays of a glTF document."""

    def __init__(self, document: dict[str, Any], buffer: bytes = b"") -> None:
        self.document, self._buffer = document, bytearray(buffer)

    def add(self, values: Floats | Ints) -> int:
        """Store rows as 32-bit floats or, if they are whole numbers, as 16-bit ones."""
        is_whole = values.dtype.kind in "iu"
        rows = values.astype("<u2" if is_whole else "<f4").reshape(len(values), -1)
        views, accessors = (self.document.setdefault(key, []) for key in ("bufferViews", "accessors"))
        views.append({"buffer": 0, "byteOffset": len(self._buffer), "byteLength": rows.nbytes})
        self._buffer += rows.tobytes()
        shape = {"componentType": SHORT if is_whole else FLOAT, "count": len(rows), "type": TYPES[rows.shape[1]]}
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        accessors.append({"bufferView": len(views) - 1, **shape, **limits})
        return len(accessors) - 1

    def scalars(self, index: int) -> Floats:
        accessor = self.document["accessors"][index]
        start = self.document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get(
            "byteOffset", 0
        )
        return np.frombuffer(self._buffer, "<f4", accessor["count"], start).copy()

    def packed(self) -> bytes:
        buffers = {"buffers": [{"byteLength": len(self._buffer)}]} if self._buffer else {}
        return pack_glb(self.document | buffers, bytes(self._buffer))


def unpack_glb(glb: bytes) -> tuple[dict[str, Any], bytes]:
    start = HEADER.size + CHUNK.size
    end = start + CHUNK.unpack_from(glb, HEADER.size)[0]
    return json.loads(glb[start:end]), glb[end + CHUNK.size :]
