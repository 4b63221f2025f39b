"""The pixels of the images that materials take their alpha from."""

import bpy
import numpy as np

from ....geometry.arrays import Floats
from .sockets import Unreadable

LONGEST_SIDE = 1024  # larger images are thinned out, which keeps the share of their clear pixels


class Textures:
    """Reads each image once."""

    def __init__(self) -> None:
        self._pixels: dict[tuple[bpy.types.Image, bool], Floats] = {}

    def pixels_of(self, image: bpy.types.Image | None, is_alpha: bool) -> Floats:
        """Return the alpha or the linear colour, as bytes (channels, rows, columns)."""
        if image is None:
            raise Unreadable("an Image Texture node without an image")
        if (image, is_alpha) not in self._pixels:
            self._pixels[image, is_alpha] = _read(image, is_alpha)
        return self._pixels[image, is_alpha]


class ImageNames(Textures):
    """Gives an image's name in place of its pixels, for a digest that must not load images."""

    def pixels_of(self, image: bpy.types.Image | None, is_alpha: bool) -> Floats:
        return np.frombuffer(repr((image and image.name, is_alpha)).encode(), dtype=np.uint8).reshape(1, 1, -1)


def _read(image: bpy.types.Image, is_alpha: bool) -> Floats:
    if image.source not in ("FILE", "GENERATED"):
        raise Unreadable("a movie, an image sequence or UDIM tiles")
    was_loaded, (width, height) = image.has_data, image.size
    if not width:
        raise Unreadable(f"the missing image {image.name!r}")
    try:
        if is_alpha and (image.alpha_mode == "NONE" or image.depth in (8, 24, 96)):
            return np.full((1, 1, 1), 255, dtype=np.uint8)
        pixels = np.empty((height, width, image.channels), dtype=np.float32)
        image.path_resolve("pixels").foreach_get(pixels.ravel())
        pixels = pixels[np.ix_(_evenly(height), _evenly(width))].clip(0, 1)
        values = pixels[..., -1:] if is_alpha else pixels[..., :3]
        is_data = image.colorspace_settings and image.colorspace_settings.is_data
        if not (is_alpha or image.is_float or is_data):  # bytes come as they are stored, in sRGB
            values = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
        return np.ascontiguousarray((255 * values).round().astype(np.uint8).transpose(2, 0, 1))
    finally:
        if not was_loaded:
            image.buffers_free()


def _evenly(count: int) -> Floats:
    kept = min(count, LONGEST_SIDE)
    return ((np.arange(kept) + 0.5) * count / kept).astype(int)
