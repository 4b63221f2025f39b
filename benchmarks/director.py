"""The processor time of one step of the director, beside that of a query that tries every zone."""

import math
import time
from collections.abc import Iterator

import numpy as np
from common import print_table

from camon_addon.levels import model
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.situation import Sighting, Situation
from camon_addon.levels.director.spatial_index import TriangleSurface
from camon_addon.levels.director.zone_query import NUDGE
from camon_addon.levels.model import Vector
from camon_addon.levels.vectors import add

SIDE, STEPS, FPS, SPEED = 8.0, 3600, 60, 5.0
BOX = (0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3)


def city(count: int) -> model.Level:
    """A grid of overlapping zones. Their cameras are fixed, dynamic and on a rail in turn."""
    columns, zones, cameras, rails = math.ceil(count**0.5), [], [], []
    for index in range(count):
        x, y, kind = SIDE * (index % columns), SIDE * (index // columns), index % 3
        corners = tuple(Vector(x + i, y + j, k) for i in (-0.5, SIDE) for j in (-0.5, SIDE) for k in (0, 3))
        zones.append(model.Zone(f"z{index}", camera=f"c{index}", vertices=corners, triangles=BOX))
        if kind == 2:
            rails.append(
                model.Rail(f"r{index}", points=tuple(Vector(x + step / 10, y - 2, 3) for step in range(-40, 80)))
            )
        pose = model.Pose(Vector(x + 4, y - 5, 4), pitch=-20)
        dynamics = model.Dynamics(f"r{index}" if kind == 2 else "")
        cameras.append(model.Camera(f"c{index}", kind="dynamic" if kind else "fixed", pose=pose, dynamics=dynamics))
    items = {"zones": tuple(zones), "cameras": tuple(cameras), "rails": tuple(rails)}
    return model.EMPTY_LEVEL._replace(player="p", targets=(model.Target("p"),), **items)


def walk(count: int) -> Iterator[Situation]:
    """Round a circle that fills most of the grid."""
    radius = 0.4 * SIDE * count**0.5
    for turn in (step * SPEED / FPS / radius for step in range(STEPS)):
        yield Situation({"p": Sighting((radius * (1.1 + math.cos(turn)), radius * (1.1 + math.sin(turn)), 1.0))})


def measure(count: int) -> list[str]:
    level, began = city(count), time.thread_time()
    director = Director(level)
    loading, radius, times = time.thread_time() - began, 0.4 * SIDE * count**0.5, []
    for situation in walk(count):
        began = time.thread_time()
        director.step(situation, 1 / FPS)
        times.append(1000 * (time.thread_time() - began))
    surfaces, scans = [TriangleSurface(zone.vertices, zone.triangles) for zone in level.zones], []
    for _ in range(5):
        began = time.thread_time()
        sum(surface.encloses(add((radius, radius, 1.0), NUDGE)) for surface in surfaces)
        scans.append(1000 * (time.thread_time() - began))
    return [
        f"{count:,}",
        *(f"{ms:.2f}" for ms in (np.mean(times), np.percentile(times, 99), min(scans), 1000 * loading)),
    ]


if __name__ == "__main__":
    header = ["Zones", "Mean step, ms", "99th percentile, ms", "One query of every zone, ms", "Setting up, ms"]
    print_table("The director at 60 fps", header, [measure(count) for count in (100, 1000, 10000)])
