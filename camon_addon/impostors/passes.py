"""Render passes from an uncompressed, 32-bit, multilayer OpenEXR file.

Blender gives scripts no pixels of a pass, and distributions build it without OpenImageIO's Python module.
"""

import struct
from collections import defaultdict

import numpy as np

from ..geometry.arrays import Floats

MULTIPART = 0x1000
CHANNEL_ORDER = "RGB"


def read_passes(data: bytes) -> dict[str, Floats]:
    """Each pass's red, green and blue. Blender 4.5 writes one part, and 5 writes one for each pass."""
    is_multipart, headers, at = bool(struct.unpack_from("<I", data, 4)[0] & MULTIPART), [], 8
    while not headers or (is_multipart and data[at]):
        header, at = _header(data, at)
        headers.append(header)
    at += is_multipart
    planes: dict[str, dict[str, Floats]] = defaultdict(dict)
    for header in headers:
        left, top, right, bottom = struct.unpack("<4i", header[b"dataWindow"])
        names, width, height = _channel_names(header[b"channels"]), right - left + 1, bottom - top + 1
        starts = np.frombuffer(data, "<u8", height, at).astype(int) + 8 + 4 * is_multipart  # past each row's own header
        rows = np.stack([np.frombuffer(data, "<f4", len(names) * width, start) for start in starts])
        for name, plane in zip(names, rows.reshape(height, -1, width).swapaxes(0, 1), strict=True):
            layer, channel = name.split(".")[-2:]
            planes[layer][channel] = plane
        at += 8 * height
    return {name: np.stack([own[channel] for channel in CHANNEL_ORDER], axis=-1) for name, own in planes.items()}


def _header(data: bytes, at: int) -> tuple[dict[bytes, bytes], int]:
    attributes = {}
    while data[at]:
        name_end = data.index(0, at)
        value = data.index(0, name_end + 1) + 5  # past the type's name and the size
        end = value + struct.unpack_from("<i", data, value - 4)[0]
        attributes[data[at:name_end]], at = data[value:end], end
    return attributes, at + 1


def _channel_names(listing: bytes) -> list[str]:
    names, at = [], 0
    while listing[at]:
        end = listing.index(0, at)
        names.append(listing[at:end].decode())
        at = end + 17
    return names
