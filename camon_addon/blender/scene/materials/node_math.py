"""What shader nodes compute, on the arrays of `geometry.formulas`."""

from collections.abc import Callable

import numpy as np

from ....geometry.arrays import Floats
from ....geometry.rotations import from_channels

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], dtype=np.float32)
EXTENSIONS = {"REPEAT": "grid-wrap", "EXTEND": "nearest", "CLIP": "grid-constant", "MIRROR": "reflect"}

MATH: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "ADD": lambda a, b, _: a + b,
    "SUBTRACT": lambda a, b, _: a - b,
    "MULTIPLY": lambda a, b, _: a * b,
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "DIVIDE": lambda a, b, _: np.where(b == 0, 0, a / b),
    "POWER": lambda a, b, _: np.nan_to_num(a**b),
    "ABSOLUTE": lambda a, _b, _c: np.abs(a),
    "MINIMUM": lambda a, b, _: np.minimum(a, b),
    "MAXIMUM": lambda a, b, _: np.maximum(a, b),
    "LESS_THAN": lambda a, b, _: (a < b).astype(np.float32),
    "GREATER_THAN": lambda a, b, _: (a > b).astype(np.float32),
    "ROUND": lambda a, _b, _c: np.floor(a + 0.5),
    "FLOOR": lambda a, _b, _c: np.floor(a),
    "CEIL": lambda a, _b, _c: np.ceil(a),
}
BLENDS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "MIX": lambda _, b: b,
    "MULTIPLY": np.multiply,
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
}


def calculate(operation: str, first: Floats, second: Floats, third: Floats) -> Floats:
    return MATH[operation](first, second, third)


def blend(mode: str, first: Floats, second: Floats) -> Floats:
    return BLENDS[mode](first, second)


def saturate(value: Floats) -> Floats:
    return value.clip(0, 1)


def complement(value: Floats) -> Floats:
    return 1 - value


def mix(factor: Floats, first: Floats, second: Floats) -> Floats:
    return first + saturate(factor) * (second - first)


def luminance(colour: Floats) -> Floats:
    return colour if colour.shape[-1] == 1 else (colour @ LUMINANCE)[..., None]


def mean(vector: Floats) -> Floats:
    return vector.mean(axis=-1, keepdims=True)


def channel(colour: Floats, index: Floats) -> Floats:
    return colour[..., min(int(index[0]), colour.shape[-1] - 1), None]


def as_vector(uv: Floats) -> Floats:
    return np.pad(uv, ((0, 0), (0, 1)))


def map_range(value: Floats, low: Floats, high: Floats, new_low: Floats, new_high: Floats) -> Floats:
    return new_low + np.where(high == low, 0, (value - low) / (high - low)) * (new_high - new_low)


def clamp_between(value: Floats, first: Floats, second: Floats) -> Floats:
    return value.clip(np.minimum(first, second), np.maximum(first, second))


def look_up(factor: Floats, table: Floats) -> Floats:
    """Evaluate a colour ramp from its evenly spaced rows."""
    return table[(np.nan_to_num(saturate(factor[..., 0])) * (len(table) - 1)).round().astype(int)]


def mapping(vector: Floats, location: Floats, euler: Floats, scale: Floats, kind: str) -> Floats:
    turn = from_channels(np.broadcast_to(euler, (1, 3)).astype(float), "XYZ")[0]
    if kind == "TEXTURE":
        return np.nan_to_num((vector - location) @ turn / scale, posinf=0, neginf=0)
    return (vector * scale * np.ones(3)) @ turn.T + (location if kind == "POINT" else 0)


def sample_image(vector: Floats, pixels: Floats, extension: str, interpolation: str) -> Floats:
    """Look up an image. `pixels` are bytes (channels, rows, columns), with row 0 at the bottom."""
    from scipy.ndimage import map_coordinates

    uvs = np.atleast_2d(vector * np.ones(3))[:, [1, 0]]
    places, order = (np.nan_to_num(uvs) * pixels.shape[1:] - 0.5).T, 0 if interpolation == "Closest" else 1
    samples = [map_coordinates(each, places, np.float32, order, EXTENSIONS[extension]) for each in pixels]
    return np.stack(samples, axis=-1).reshape(*vector.shape[:-1], -1) / 255


def is_from_behind(facing: Floats) -> Floats:
    return (facing < 0).astype(np.float32)


def fresnel(facing: Floats, ior: Floats) -> Floats:
    """The share of the light that a smooth surface reflects."""
    cosine, ratio = np.abs(facing), np.where(facing < 0, 1 / ior, ior)
    root = np.sqrt(ratio**2 - 1 + cosine**2)
    across, along = (root - cosine) / (root + cosine), (cosine * (root + cosine) - 1) / (cosine * (root - cosine) + 1)
    return np.nan_to_num(across**2 * (1 + along**2) / 2, nan=1)  # no root: total reflection


def layer_weight(facing: Floats, bias: Floats, output: str) -> Floats:
    bias = bias.clip(1e-5, 1 - 1e-5)
    if output == "Fresnel":
        return fresnel(facing, 1 / (1 - bias))
    return 1 - np.abs(facing) ** np.where(bias < 0.5, 2 * bias, 0.5 / (1 - bias))
