"""Image files, through the OpenImageIO that Blender ships. No colour management touches them."""

import importlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...errors import CamOnError
from ...geometry.arrays import Floats

COMPRESSION = {".png": "zip:2", ".tga": "none", ".exr": "zip"}


def _library() -> Any:
    try:
        return importlib.import_module("OpenImageIO")
    except ImportError:
        bpy.utils.expose_bundled_modules()
    try:
        return importlib.import_module("OpenImageIO")
    except ImportError as error:
        raise CamOnError(
            "This Blender lacks OpenImageIO for Python. Install your distribution's package of it."
        ) from error


def write_image(path: Path, pixels: Floats) -> None:
    """Alpha is straight: the colours of clear texels stay."""
    library, (height, width, channels) = _library(), pixels.shape
    spec = library.ImageSpec(width, height, channels, "uint8" if pixels.dtype == np.uint8 else "half")
    spec.attribute("oiio:UnassociatedAlpha", 1)
    spec.attribute("compression", COMPRESSION[path.suffix])
    spec.attribute("DateTime", "2000:01:01 00:00:00")  # or else it is the time of writing, and equal bakes differ
    path.parent.mkdir(exist_ok=True)
    output = library.ImageOutput.create(str(path))
    if not (output.open(str(path), spec) and output.write_image(np.ascontiguousarray(pixels)) and output.close()):
        raise CamOnError(f"Cannot write {path.name!r}: {output.geterror()}. Check the free space and the folder.")


def _parts(path: Path) -> list[tuple[tuple[str, ...], Floats]]:
    library, parts = _library(), []
    config = library.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    file = library.ImageInput.open(str(path), config)
    while file and file.seek_subimage(len(parts), 0):
        spec = file.spec()
        parts.append((spec.channelnames, file.read_image(len(parts), 0, 0, spec.nchannels, "float")))
    if not file or not file.close() or any(pixels is None for _, pixels in parts):
        library.geterror()
        raise CamOnError(f"The image {str(path)!r} is missing or damaged. Bake again.")
    return parts


def read_image(path: Path) -> Floats:
    return _parts(path)[0][1]


def read_passes(path: Path) -> dict[str, Floats]:
    """Of a multilayer EXR: one part in Blender 4.5, and one for each pass in 5."""
    passes = defaultdict(list)
    for names, pixels in _parts(path):
        for channel, name in enumerate(names):
            passes[name.split(".")[-2]].append(pixels[..., channel])
    return {name: np.stack(channels, axis=-1) for name, channels in passes.items()}
