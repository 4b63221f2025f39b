"""Reading render passes from an uncompressed, 32-bit, multilayer OpenEXR file.

Blender gives scripts no pixels of a pass, and distributions build it without OpenImageIO's Python module.
"""

import re
import struct
from collections import defaultdict
from mmap import mmap

import numpy as np

from ..geometry.arrays import Floats

MULTIPART = 0x1000
CHANNEL_ORDER = "RGBX"  # a pass of plain numbers has only the last
ATTRIBUTE = re.compile(rb"([^\0]+)\0[^\0]+\0(.{4})", re.DOTALL)  # its name, its type, and the size of its value
CHANNEL = re.compile(rb"([^\0]+)\0.{16}", re.DOTALL)


def read_passes(data: bytes) -> dict[str, Floats]:
    """Return each pass as rows of pixels, without alpha. Blender 4.5 writes one part, and 5 one for each pass."""
    headers, at, is_multipart = read_headers(data)
    planes: dict[str, dict[str, Floats]] = defaultdict(dict)
    for header in headers:
        left, top, right, bottom = struct.unpack("<4i", header[b"dataWindow"])
        names, width, height = CHANNEL.findall(header[b"channels"]), right - left + 1, bottom - top + 1
        starts = np.frombuffer(data, "<i8", height, at) + 8 + 4 * is_multipart  # past each row's own header
        stride = int(starts[1] - starts[0]) if height > 1 else 0
        rows = np.ndarray((height, len(names) * width), "<f4", data, int(starts[0]), (stride, 4))
        for name, plane in zip(names, rows.reshape(height, -1, width).swapaxes(0, 1), strict=True):
            layer, channel = name.decode().split(".")[-2:]
            planes[layer][channel] = plane
        at += 8 * height
    return {name: np.stack([own[key] for key in CHANNEL_ORDER if key in own], axis=-1) for name, own in planes.items()}


def read_headers(data: bytes | mmap) -> tuple[list[dict[bytes, bytes]], int, bool]:
    """Return each part's attributes, where the table of blocks starts, and whether the file is multipart."""
    is_multipart, headers, at = bool(struct.unpack_from("<I", data, 4)[0] & MULTIPART), [], 8
    while not headers or (is_multipart and data[at]):
        headers.append({})
        while attribute := ATTRIBUTE.match(data, at):
            at = attribute.end() + int.from_bytes(attribute[2], "little")
            headers[-1][attribute[1]] = data[attribute.end() : at]
        at += 1
    return headers, at + is_multipart, is_multipart
