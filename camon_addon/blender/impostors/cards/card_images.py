"""The images that cards are drawn from: each map with its pages joined, and a table of the sprites."""

import math
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image

from ....core.errors import CamOnError
from ....core.files import scratch_folder
from ....geometry.arrays import Floats, Ints, unit
from ....impostors.metadata import Impostor
from ....impostors.sprites import COLOUR_MAPS, to_srgb
from ....impostors.views import FLIP_X, axes_of
from ...data.images import read_image, write_image
from ...data.narrowing import instance_of, present
from ..model_space import TO_BLENDER

DRAWN_MAPS = ("albedo", "normal", "orm", "emission", "tint", "depth")
MOST_PIXELS = 2**29  # of one map's pages together; Blender counts their values in 31 bits
TABLE_WIDTH = 1024  # sprites; each has a column of four texels


def page_corners(impostor: Impostor) -> tuple[Ints, Ints]:
    """Return where each page lies in one image of them all, and that image's size."""
    sizes = np.array([(page.width, page.height) for page in impostor.pages])
    corners = np.column_stack(np.divmod(np.arange(len(sizes)), math.ceil(len(sizes) ** 0.5))[::-1]) * sizes.max(axis=0)
    return corners, (corners + sizes).max(axis=0)


def packed_image(folder: Path, impostor: Impostor, name: str) -> Image:
    """Join a map's pages into one packed image. Normals are turned into model space, so that views can blend."""
    corners, (width, height) = page_corners(impostor)
    if width * height > MOST_PIXELS:
        raise CamOnError(f"The pages of {impostor.name!r} are too large to show in Blender. Bake a smaller impostor.")
    whole = np.zeros((height, width, 4), dtype=np.uint8)
    for index, (page, (x, y)) in enumerate(zip(impostor.pages, corners, strict=True)):
        file = folder / next(file.file for file in page.files if file.map == name)
        pixels = read_image(file)
        if pixels.shape != (page.height, page.width, 4):
            raise CamOnError(f"{file.name!r} is not the RGBA page that its metadata describes. Bake again.")
        if name in COLOUR_MAPS and file.suffix == ".exr":
            pixels[..., :3] = to_srgb(pixels[..., :3])
        if name == "normal":
            _turn_normals(pixels, impostor, index)
        whole[y : y + page.height, x : x + page.width] = (255 * pixels.clip(0, 1)).round()
    with scratch_folder() as scratch:
        write_image(scratch / "all.png", whole)
        image = bpy.data.images.load(str(scratch / "all.png"))
        image.pack()
    image.name, image.filepath_raw = f"{impostor.name} {name}", f"//textures/{impostor.name}_card_{name}.png"
    colour_space = present(image.colorspace_settings)
    image.alpha_mode, colour_space.is_data = "CHANNEL_PACKED", name not in COLOUR_MAPS
    if bpy.app.version < (5, 0) and name in COLOUR_MAPS and colour_space.name != "sRGB":
        # Under another OCIO config, Cycles 4.5 divides even channel-packed colours by alpha to convert them.
        image.alpha_mode = "STRAIGHT" if name == "albedo" else "NONE"
    return image


def _turn_normals(pixels: Floats, impostor: Impostor, page: int) -> None:
    is_grid = impostor.sprites[0].width == impostor.sprites[0].height == impostor.cell
    margin = 0 if is_grid else impostor.padding
    flip = FLIP_X if impostor.normal_encoding == "view_flipped_x" else 1
    for sprite in (sprite for sprite in impostor.sprites if sprite.page == page and not sprite.mirrored):
        rows = slice(max(sprite.y - margin, 0), sprite.y + sprite.height + margin)
        part = pixels[rows, max(sprite.x - margin, 0) : sprite.x + sprite.width + margin, :3]
        part[:] = ((2 * part - 1) * flip) @ axes_of(unit(np.array([sprite.direction])))[0] @ TO_BLENDER.T / 2 + 0.5


def sprite_table(impostor: Impostor, metres: float) -> Image:
    """Make an image of numbers. For each sprite it has a window, and three rows that map a point to u, v and depth.

    A window is left, bottom, right and top, and its right is negative if the sprite is mirrored.
    """
    sprites, (corners, size) = impostor.sprites, page_corners(impostor)
    axes = axes_of(unit(np.array([sprite.direction for sprite in sprites])))
    sides = np.array([-1.0 if sprite.mirrored else 1.0 for sprite in sprites])
    tops = np.array([(sprite.x, sprite.y) for sprite in sprites]) + corners[[sprite.page for sprite in sprites]]

    def in_image(offsets: Sequence[tuple[float, float]]) -> Floats:
        return (tops + offsets) / size * [1, -1] + [0, 1]

    rows = np.zeros((-(-len(sprites) // TABLE_WIDTH) * TABLE_WIDTH, 4, 4))
    own, scales = rows[: len(sprites)], np.array([*(1 / impostor.texel / size), -1 / impostor.depth_range])
    own[:, :3, :3] = axes @ TO_BLENDER.T * metres * scales[:, None]
    own[:, 0] *= sides[:, None]
    own[:, :2, 3] = in_image([(sprite.pivot_x, sprite.pivot_y) for sprite in sprites])
    own[:, 2, 3] = 0.5 + axes[:, 2] @ impostor.centre / impostor.depth_range
    own[:, 3, :2] = in_image([(-0.5, sprite.height + 0.5) for sprite in sprites])
    own[:, 3, 2:] = in_image([(sprite.width + 0.5, -0.5) for sprite in sprites])
    own[:, 3, 2] *= sides
    pixels = rows.reshape(-1, TABLE_WIDTH, 4, 4).swapaxes(1, 2).astype(np.float32)
    image = bpy.data.images.new(
        f"{impostor.name} Sprites", TABLE_WIDTH, 4 * len(pixels), alpha=True, float_buffer=True, is_data=True
    )
    image.alpha_mode, image.use_half_precision = "CHANNEL_PACKED", False
    instance_of(bpy.types.bpy_prop_array, image.pixels).foreach_set(pixels.ravel())
    image.pack()
    image.filepath_raw = f"//textures/{impostor.name}_card_sprites.exr"
    return image
