"""Renew the README's GIF and the manual's rendered pictures, from the folder that `camon demo` wrote."""

import argparse
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from camon_addon.blender.data.blend_files import open_blend
from camon_addon.blender.data.narrowing import typed_context
from camon_addon.cli.demo.pictures import render_frames
from camon_addon.geometry.arrays import Floats

IMAGES = Path(__file__).parents[1] / "docs" / "images"
WIDTH, FRAME_STEP, COLOURS = 448, 3, 96
FLICKER = 0.05  # a pixel that changes by less keeps its colour, which a GIF stores for almost nothing


def steadied(frames: Sequence[Floats]) -> Iterator[Image.Image]:
    shown = frames[0]
    for frame in frames:
        shown = np.where(np.abs(frame - shown).max(axis=2, keepdims=True) > FLICKER, frame, shown)
        yield Image.fromarray((shown[..., :3] * 255).round().astype(np.uint8))


def write_gif(frames: Sequence[Floats], fps: float, path: Path) -> None:
    """One palette serves all frames, so that colours do not jump."""
    images = list(steadied(frames))
    palette = Image.fromarray(np.vstack([np.asarray(each) for each in images[::8]])).quantize(
        COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=4
    )
    first, *others = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(path, save_all=True, append_images=others, duration=1000 / fps, loop=0, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demo", type=Path)
    demo = parser.parse_args().demo
    shutil.copyfile(demo / "crowd.png", IMAGES / "crowd.png")
    Image.open(demo / "sequence.png").convert("RGB").save(IMAGES / "sequence.jpg", quality=85)
    open_blend(demo / "shot.blend")
    scene = typed_context().scene
    frames = render_frames(scene, range(scene.frame_start, scene.frame_end + 1, FRAME_STEP), WIDTH)
    write_gif(list(frames), scene.render.fps / FRAME_STEP, IMAGES / "shot.gif")


if __name__ == "__main__":
    main()
