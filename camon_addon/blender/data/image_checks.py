"""Checking that an image file is complete. Blender reports success even if the last bytes did not fit on the disk."""

import mmap
import struct
from pathlib import Path

from ...core.errors import CamOnError
from ...impostors.exr import read_headers

ENDINGS = {".png": b"IEND\xaeB`\x82", ".tga": b"TRUEVISION-XFILE.\0"}


def check_whole(path: Path) -> None:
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
