"""Reading and writing image files as arrays: row 0 is the top, alpha is straight, and colours are not managed."""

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
from .image_checks import check_whole
from .narrowing import instance_of, present

FILE_FORMATS: dict[str, Literal["PNG", "TARGA_RAW", "OPEN_EXR"]] = {
    ".png": "PNG",
    ".tga": "TARGA_RAW",
    ".exr": "OPEN_EXR",
}
PNG_EFFORT = 15  # per cent; more takes several times as long, for files a tenth smaller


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
    image = bpy.data.images.new(".CamOn", width, height, alpha=True, float_buffer=is_float, is_data=True)
    with _raw_pixels(image) as buffer:
        buffer.foreach_set(np.divide(pixels[::-1], 1 if is_float else 255, dtype=np.float32).ravel())
        image.file_format = FILE_FORMATS[path.suffix]
        try:
            image.save(filepath=str(path), quality=PNG_EFFORT)
        except RuntimeError as error:
            raise CamOnError(f"Cannot write {path.name!r}. Check the free space and the folder.") from error
    check_whole(path)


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
