"""Image files as arrays whose row 0 is the top. No colour management touches them, and alpha is straight."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import CamOnError
from ...core.files import check_readable
from ...geometry.arrays import Floats
from .image_checks import check_whole

FILE_FORMATS = {".png": "PNG", ".tga": "TARGA_RAW", ".exr": "OPEN_EXR"}
PNG_EFFORT = 15  # per cent; more takes several times as long, for files a tenth smaller


@contextmanager
def _raw(image: Any) -> Iterator[Any]:
    try:
        image.colorspace_settings.is_data, image.alpha_mode = True, "CHANNEL_PACKED"
        yield image
    finally:
        bpy.data.images.remove(image)


def write_image(path: Path, pixels: Floats) -> None:
    """RGBA, as bytes or floats."""
    (height, width, _), is_float = pixels.shape, pixels.dtype != np.uint8
    path.parent.mkdir(exist_ok=True)
    with _raw(bpy.data.images.new(".CamOn", width, height, alpha=True, float_buffer=is_float, is_data=True)) as image:
        image.pixels.foreach_set(np.divide(pixels[::-1], 1 if is_float else 255, dtype=np.float32).ravel())
        image.file_format = FILE_FORMATS[path.suffix]
        try:
            image.save(filepath=str(path), quality=PNG_EFFORT)
        except RuntimeError as error:
            raise CamOnError(f"Cannot write {path.name!r}. Check the free space and the folder.") from error
    check_whole(path)


def read_image(path: Path) -> Floats:
    """RGBA floats."""
    if path.is_file():
        check_readable(path)
        with _raw(bpy.data.images.load(str(path.absolute()))) as image:
            if image.size[0]:
                pixels = np.empty((image.size[1], image.size[0], 4), dtype=np.float32)
                image.pixels.foreach_get(pixels.ravel())
                return pixels[::-1]
    raise CamOnError(f"The image {str(path)!r} is missing or damaged. Bake again.")
