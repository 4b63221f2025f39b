"""Reading and writing image files as arrays: row 0 is the top, alpha is straight, and colours are not managed."""

import mmap
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import bpy
import numpy as np
from bpy.types import Image

from ...core.errors import CamOnError
from ...core.files import check_readable
from ...geometry.arrays import Floats
from ...impostors.exr import read_headers
from .narrowing import instance_of, present

FILE_FORMATS: dict[str, Literal["PNG", "TARGA_RAW", "OPEN_EXR"]] = {
    ".png": "PNG",
    ".tga": "TARGA_RAW",
    ".exr": "OPEN_EXR",
}
ENDINGS = {".png": b"IEND\xaeB`\x82", ".tga": b"TRUEVISION-XFILE.\0"}
PNG_RGBA, PNG_UP_FILTER = 6, 2


@contextmanager
def _raw_pixels(image: Image) -> Iterator["bpy.types.bpy_prop_array[float]"]:
    """Yield a temporary image's pixels with colour management off, and remove the image afterwards."""
    try:
        present(image.colorspace_settings).is_data, image.alpha_mode = True, "CHANNEL_PACKED"
        yield instance_of(bpy.types.bpy_prop_array, image.pixels)
    finally:
        bpy.data.images.remove(image)


def write_image(path: Path, pixels: Floats) -> None:
    """Write RGBA bytes or floats, in the format that the file's suffix names."""
    (height, width, _), is_float = pixels.shape, pixels.dtype != np.uint8
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".png" and not is_float:
        _write_png(path, pixels)
        return
    image = bpy.data.images.new(".CamOn", width, height, alpha=True, float_buffer=is_float, is_data=True)
    with _raw_pixels(image) as buffer:
        buffer.foreach_set(np.divide(pixels[::-1], 1 if is_float else 255, dtype=np.float32).ravel())
        image.file_format = FILE_FORMATS[path.suffix]
        try:
            image.save(filepath=str(path))
        except RuntimeError as error:
            raise CamOnError(f"Cannot write {path.name!r}. Check the free space and the folder.") from error
    check_whole(path)


def _write_png(path: Path, pixels: Floats) -> None:
    """Blender would take the pixels as floats, and try every filter on each row: four times the memory and time."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))

    (height, width, _), flat = pixels.shape, pixels.reshape(len(pixels), -1)
    rows = np.full((height, 1 + 4 * width), PNG_UP_FILTER, dtype=np.uint8)
    rows[0, 1:], rows[1:, 1:] = flat[0], flat[1:] - flat[:-1]
    header = chunk(b"IHDR", struct.pack(">II5B", width, height, 8, PNG_RGBA, 0, 0, 0))
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    body = chunk(b"IDAT", packer.compress(rows.data) + packer.flush())
    try:
        path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + body + chunk(b"IEND", b""))
    except OSError as error:
        raise CamOnError(f"Cannot write {path.name!r}. Check the free space and the folder.") from error


def read_image(path: Path) -> Floats:
    """Return an image file's pixels as RGBA floats."""
    if path.is_file():
        check_readable(path)
        with _raw_pixels(image := bpy.data.images.load(str(path.absolute()))) as buffer:
            if image.size[0]:
                pixels = np.empty((image.size[1], image.size[0], 4), dtype=np.float32)
                buffer.foreach_get(pixels.ravel())
                return pixels[::-1]
    raise CamOnError(f"The image {str(path)!r} is missing or damaged. Bake again.")


def check_whole(path: Path) -> None:
    """Refuse an incomplete image file. Blender reports success even if the last bytes did not fit on the disk."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            ending = ENDINGS.get(path.suffix)
            is_whole = data[-len(ending) :] == ending if ending else _end_of_exr(data) == len(data)
    except (ValueError, IndexError, OverflowError, struct.error):  # it is empty, or ends before what it refers to
        is_whole = False
    if not is_whole:
        raise CamOnError(f"Only part of {path.name!r} could be written. Check the free space.")


def _end_of_exr(data: mmap.mmap) -> int:
    """Return where the last block of lines ends. A table after the header locates the blocks."""
    _, table, is_multipart = read_headers(data)
    first_block = struct.unpack_from("<Q", data, table)[0]
    last_block = struct.unpack_from("<Q", data, max(first_block - 8, 0))[0] + 4 * is_multipart  # past its part's number
    return last_block + 8 + struct.unpack_from("<I", data, last_block + 4)[0]
