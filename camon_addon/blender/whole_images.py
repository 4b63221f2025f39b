"""Blender reports success for an image whose last bytes did not fit on the disk."""

import struct
from pathlib import Path

from ..errors import CamOnError

PNG_END, TGA_HEADER = b"IEND\xaeB`\x82", struct.Struct("<12xHHBx")


def check_whole(path: Path) -> None:
    if not _is_whole(path, path.stat().st_size):
        raise CamOnError(f"Only part of {path.name!r} could be written. Check the free space.")


def _is_whole(path: Path, size: int) -> bool:
    with path.open("rb") as file:
        if path.suffix == ".png":
            file.seek(max(size - len(PNG_END), 0))
            return file.read() == PNG_END
        if path.suffix == ".tga" and size >= TGA_HEADER.size:
            width, height, bits = TGA_HEADER.unpack(file.read(TGA_HEADER.size))
            return size >= TGA_HEADER.size + width * height * bits // 8
    return size > TGA_HEADER.size
