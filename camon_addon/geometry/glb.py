"""The container of binary glTF files, and their axes."""

import json
import struct
from typing import Any

import numpy as np

from .arrays import Floats

TO_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
HEADER, CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")


def y_up(matrix: Floats) -> Floats:
    return TO_Y_UP @ matrix @ TO_Y_UP.T


def pack_glb(document: dict[str, Any], buffer: bytes) -> bytes:
    """Return a .glb file. The buffer's length must be a multiple of four."""
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    body = CHUNK.pack(len(text), b"JSON") + text + (CHUNK.pack(len(buffer), b"BIN\0") + buffer if buffer else b"")
    return HEADER.pack(b"glTF", 2, HEADER.size + len(body)) + body


def unpack_glb(glb: bytes) -> tuple[dict[str, Any], bytes]:
    start = HEADER.size + CHUNK.size
    end = start + CHUNK.unpack_from(glb, HEADER.size)[0]
    return json.loads(glb[start:end]), glb[end + CHUNK.size :]
