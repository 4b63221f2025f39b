"""One rendered sprite: its maps as they are stored, trimmed, padded and outlined. Row 0 is the top."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter

from ..geometry.arrays import Floats, Ints, unit
from .plan import SpritePlan

COLOUR_MAPS = ("albedo", "emission", "lit")
SKIN_HUES, SKIN_SATURATIONS = (3, 9, 42, 50), (0.06, 0.12, 0.7, 0.8)  # where likeness starts, is full, and ends
OCCLUSION_BLUR = 1.5  # texels
LONE_TEXEL = 0.06  # of white
OCTAGON = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)], dtype=float)


class SpriteImage(NamedTuple):
    """One sprite's maps, trimmed to the texels that it covers."""

    left: int  # within the cell
    top: int
    alpha: Floats
    maps: dict[str, Floats]  # bytes, or half floats for EXR
    see_through: float = 0.0  # the share of its area in which a material is partly transparent


def to_srgb(linear: Floats) -> Floats:
    linear = linear.clip(0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def finish_sprite(passes: Mapping[str, Floats], plan: SpritePlan, number: int) -> SpriteImage:
    """Encode and trim a sprite's render passes. They are premultiplied, and their vectors are in model space."""
    recipe, axes = plan.recipe, plan.axes[number % len(plan.axes)].astype(np.float32)
    coverage = passes["coverage"].clip(0, 1)

    def stored(name: str, value: Floats) -> Floats:
        if recipe.file_format == "exr":
            return value.clip(0, 60000).astype(np.float16)
        return (255 * (to_srgb(value) if name in COLOUR_MAPS else value.clip(0, 1)) + 0.5).astype(np.uint8)

    alpha = stored("alpha", coverage)
    rows, columns = (np.flatnonzero(alpha.any(axis=axis)).tolist() or [0] for axis in (1, 0))
    kept, (left, top) = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], plan.windows[number, :2].tolist()
    coverage = coverage[kept]
    straighten = np.repeat(1 / np.maximum(coverage, 1e-6)[..., None], 3, axis=-1)
    values: dict[str, Floats] = {
        name: np.atleast_3d(passes[name][kept]) * straighten for name in recipe.maps if name in passes
    }
    if "normal" in values:
        sides = np.array([-0.5 if recipe.convention == "godot" else 0.5, 0.5, 0.5], dtype=np.float32)
        values["normal"] = unit(values["normal"]) @ (axes.T * sides) + 0.5
    if "depth" in values:
        values["depth"] = 0.5 - values["depth"][..., :1] / plan.depth_range
    if "orm" in values:  # occlusion is sampled by few rays, and is smooth by nature
        weights = np.maximum(gaussian_filter(coverage, OCCLUSION_BLUR), 1e-6)
        values["orm"][..., 0] = gaussian_filter(passes["orm"][kept][..., 0], OCCLUSION_BLUR) / weights
    if recipe.tint == "auto":
        values["tint"] = 1 - skin_likeness(to_srgb(values["albedo"]))[..., None]
    maps = {name: stored(name, values[name]) for name in recipe.maps}
    soft = coverage[passes["see_through"][kept] > 0].sum() / max(coverage.sum(), 1e-6) if "see_through" in passes else 0
    return SpriteImage(left + columns[0], top + rows[0], alpha[kept].copy(), maps, float(soft))


def lone_texel_share(passes: Mapping[str, Floats]) -> float:
    """Return the share of covered texels that are much lighter or darker than those on either side."""
    shade = to_srgb(passes["albedo"]).mean(axis=-1) + passes["coverage"]
    left, right = shade[:, 1:-1] - shade[:, :-2], shade[:, 1:-1] - shade[:, 2:]
    is_lone = (np.minimum(left, right) > LONE_TEXEL) | (np.maximum(left, right) < -LONE_TEXEL)
    return float(is_lone.sum() / max(passes["coverage"].sum(), 1))


def skin_likeness(srgb: Floats) -> Floats:
    """Return 1 for the hues and saturations of skin, from pale to dark, falling to 0 for other colours."""
    red, green, blue = np.moveaxis(srgb, -1, 0)
    hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue))
    saturation = 1 - srgb.min(axis=-1) / np.maximum(srgb.max(axis=-1), 1e-6)
    return np.interp(hue, SKIN_HUES, (0, 1, 1, 0)) * np.interp(saturation, SKIN_SATURATIONS, (0, 1, 1, 0))


def nearest_covered(picture: SpriteImage, size: tuple[int, int], corner: tuple[int, int]) -> Ints:
    """Return for each texel of a slot the flat index of the picture's nearest covered texel."""
    (width, height), (x, y), (rows, columns) = size, corner, picture.alpha.shape
    is_clear = np.ones((height, width), dtype=bool)
    is_clear[y : y + rows, x : x + columns] = picture.alpha == 0 if picture.alpha.any() else False
    nearest = np.asarray(distance_transform_edt(is_clear, return_distances=False, return_indices=True))
    return (nearest[0] - y) * columns + nearest[1] - x


def padded_slot(picture: SpriteImage, name: str, nearest: Ints, corner: tuple[int, int]) -> Floats:
    """Return a map's RGBA slot. Clear texels take the nearest colour, so that filtering gives no dark fringe."""
    (x, y), (rows, columns) = corner, picture.alpha.shape
    slot = np.zeros((*nearest.shape, 4), dtype=picture.alpha.dtype)
    slot[..., :3] = picture.maps[name].reshape(rows * columns, -1).take(nearest, axis=0)
    slot[y : y + rows, x : x + columns, 3] = picture.alpha
    return slot


def outline_of(alpha: Floats) -> Floats:
    """Return the corners (8, 2) of an octagon that touches the covered texels on every side."""
    rows, columns = np.nonzero(alpha if alpha.any() else alpha + 1)
    reach = (OCTAGON @ [columns + 0.5, rows + 0.5]).max(axis=1) + np.abs(OCTAGON).sum(axis=1) / 2
    pairs = np.stack([OCTAGON, np.roll(OCTAGON, -1, axis=0)], axis=1)
    return np.linalg.solve(pairs, np.column_stack([reach, np.roll(reach, -1)])[..., None])[..., 0]


def mirror_difference(first: Mapping[str, Floats], second: Mapping[str, Floats]) -> tuple[float, float]:
    """Count the texels in which a sprite differs from another's mirror image, and those that either covers."""
    coverages = first["coverage"], second["coverage"][:, ::-1]
    colours = to_srgb(first["albedo"]), to_srgb(second["albedo"][:, ::-1])
    apart = np.maximum(np.abs(coverages[0] - coverages[1]), np.abs(colours[0] - colours[1]).max(axis=-1))
    return float(np.interp(apart, (0.1, 0.3), (0, 1)).sum()), float(np.maximum(*coverages).sum())
