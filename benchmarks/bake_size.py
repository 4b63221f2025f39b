"""Processor time and memory of bakes, at a usual size and at ten times that: in triangles, clips and page area."""

import math
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from bpy.types import Object
from common import print_table
from growth import Cost, cost_of, growth_row
from shot_size import sheet

from camon_addon import api
from camon_addon.blender.data.narrowing import present
from camon_addon.blender.impostors.requests import BakeRequest
from camon_addon.blender.properties.access import bake_settings
from camon_addon.cli.demo.props import empty_scene, material, solid
from camon_addon.impostors.metadata import read_impostor

PAGE, PAGE_CELL = 8192, 512


def ring_of(triangles: int) -> Object:
    """A torus. Half of its vertices lie on its convex hull, which is the hard case."""
    around, across = np.meshgrid(*[np.linspace(0, math.tau, round((triangles / 2) ** 0.5) + 1)] * 2, indexing="ij")
    reach = 1 + 0.4 * np.cos(across)
    return sheet("Ring", np.dstack([reach * np.cos(around), reach * np.sin(around), 0.4 * np.sin(across)]))


def by_triangles(count: int) -> tuple[Object, BakeRequest]:
    return ring_of(count), BakeRequest(layout="ring", views=8, cell=128)


def by_clips(count: int) -> tuple[Object, BakeRequest]:
    """Each clip is a loop that rocks the source by another angle."""
    source, actions = ring_of(20_000), []
    for index in range(count):
        for frame, angle in ((1, 0), (13, 0.3 + 0.02 * index), (25, 0)):
            source.rotation_euler.x = angle
            source.keyframe_insert("rotation_euler", frame=frame)
        animation = present(source.animation_data)
        actions.append(animation.action)
        animation.action, actions[-1].use_fake_user = None, True
    return source, BakeRequest(layout="ring", views=8, cell=64, actions=actions)


def by_page_area(side: int) -> tuple[Object, BakeRequest]:
    """Albedo and normals, from a grid of views. Sixteen along its side fill the largest page, and a few spill over."""
    source = solid("Ball", "ball", (1, 1, 1), (0, 0, 0), material("Red", (0.8, 0.1, 0.1)))
    settings = bake_settings(source)
    settings.page_size, settings.samples, settings.use_depth, settings.use_orm = str(PAGE), 1, False, False
    return source, BakeRequest(layout="hemi", views=side, cell=PAGE_CELL - 8)


CASES = {
    "200,000 and 2 million triangles": (by_triangles, 200_000, 2_000_000),
    "2 and 20 clips": (by_clips, 2, 20),
    "25 sprites, and 256 that fill a page of 8192²": (by_page_area, 5, PAGE // PAGE_CELL),
}


def measure(build: Callable[[int], tuple[Object, BakeRequest]], size: int) -> Cost:
    empty_scene(1)
    source, request = build(size)
    with tempfile.TemporaryDirectory() as folder:
        cost = cost_of(lambda: api.bake_impostor(source, folder, **request._asdict()))
        impostor = read_impostor(next(Path(folder).glob("*.json")))
    if build is by_page_area and size == PAGE // PAGE_CELL:
        assert impostor.pages[0][:2] == (PAGE, PAGE)
    return cost


def rows() -> Iterator[list[str]]:
    for label, (build, *sizes) in CASES.items():
        yield growth_row(label, measure, build, sizes=sizes)


if __name__ == "__main__":
    print_table("Bakes", ["Job", "Usual", "Ten times that", "Growth in time"], rows())
