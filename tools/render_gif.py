"""Render a .blend file's animation as a small GIF, for the docs."""

import argparse
from pathlib import Path

from PIL import Image

from camon_addon.blender.data.blend_files import open_blend
from camon_addon.blender.data.narrowing import typed_context
from camon_addon.cli.demo.pictures import render_frames
from camon_addon.core.files import replacing

FRAME_STEP = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blend", type=Path)
    parser.add_argument("gif", type=Path)
    options = parser.parse_args()
    open_blend(options.blend)
    scene = typed_context().scene
    frames = render_frames(scene, range(scene.frame_start, scene.frame_end + 1, FRAME_STEP))
    images = [Image.fromarray((frame[..., :3] * 255).astype("uint8")).quantize(48) for frame in frames]
    with replacing(options.gif) as draft:
        duration = 1000 * FRAME_STEP / scene.render.fps
        images[0].save(draft, save_all=True, append_images=images[1:], duration=duration, loop=0)


if __name__ == "__main__":
    main()
