"""Place Cameras and Audit Level on the shared levels, judged with Blender's own ray caster."""

import math
import time
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np
from common import print_table, scene_folder, scoring_tool
from mathutils.bvhtree import BVHTree

from camon_addon import api
from camon_addon.blender.data.blend_files import open_blend
from camon_addon.blender.data.narrowing import typed_context
from camon_addon.blender.floors.surveying import survey
from camon_addon.blender.levels.viewport.preview import Preview
from camon_addon.blender.properties.access import level_settings
from camon_addon.core.progress import drain
from camon_addon.floors.floor import Floor
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.situation import RayQuery, Sighting, Situation
from camon_addon.levels.model import Level

POINTS, SEEDS = 1500, 3
HEADINGS = (
    *("Scene", "Floor m²", "Cameras", "On rails", "Zones", "Well seen", "One camera", "Steepest °", "Lenses °"),
    *("Walk: visibility", "Mean shot s", "Jumps", "Crossings", "Reversals", "Problems", "Place s", "Audit s"),
)


def random_points(floor: Floor, scenery: BVHTree, rng: np.random.Generator) -> list[np.ndarray]:
    """Return random places on the reached floor at which the player stays out of the walls."""
    points, (height, radius, _, step, *_) = [], floor.walker
    while len(points) < POINTS:
        above = floor.spots.feet[rng.integers(len(floor.spots))] + [
            *rng.uniform(-0.5, 0.5, 2) * floor.spots.spacing,
            step,
        ]
        ground = scenery.ray_cast(above.tolist(), (0, 0, -1), 2 * step)[0]
        if ground and scenery.find_nearest([*ground[:2], ground.z + height / 2], 0.9 * radius)[0] is None:
            points.append(np.array(ground, dtype=float))
    return points


def seen_at(
    judge: SimpleNamespace,
    level: Level,
    rays: RayQuery | None,
    points: list[np.ndarray],
    scenery: BVHTree,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """Return the share of the points that meet the goals, with the player turned at random, and the steepest pitch."""
    hero = bpy.data.objects["Hero"]
    body = judge.triangles(judge.meshes({hero, *hero.children_recursive}.__contains__)) - np.array(
        hero.matrix_world.translation
    )
    picked, weights = judge.samples(body)
    surface, director, good, steepest = np.einsum("nk,nkd->nd", weights, body[picked]), Director(level), 0, 0.0
    for point in points:
        director.reset()
        view = director.step(Situation({level.player: Sighting(tuple(point.tolist()))}, rays=rays), 0)
        cos, sin = math.cos(turn := rng.uniform(0, math.tau)), math.sin(turn)
        samples, eye = point + surface @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.array(view.position)
        x, y, depth = np.array([np.cross(view.forward, view.up), view.up, view.forward]) @ (samples - eye).T
        x, y = np.array([x / level.aspect, y]) / np.maximum(depth, 1e-6) / math.tan(math.radians(view.vertical_fov) / 2)
        shows = [
            max(abs(a), abs(b)) <= 1 and not judge.blocked([scenery], eye, p, 0.02)
            for a, b, p in zip(x, y, samples, strict=True)
        ]
        counted = sum(
            s or not judge.blocked([scenery], samples.mean(axis=0), p) for s, p in zip(shows, samples, strict=True)
        )
        good += sum(shows) >= 0.8 * counted and np.ptp(y) / 2 >= 0.12
        steepest = max(steepest, -math.degrees(math.asin(view.forward[2])))
    return good / len(points), steepest


def measure(judge: SimpleNamespace, file: Path, seed: int) -> list[object]:
    open_blend(file)
    scene = typed_context().scene
    rng = np.random.default_rng(0)
    level_settings(scene).floor.seed = seed
    began = time.perf_counter()
    placed = api.place_cameras("Hero")
    placing = time.perf_counter() - began
    audit = api.audit_level()
    auditing = time.perf_counter() - began - placing
    (reading, floor), hero = drain(survey(typed_context().view_layer)), scene.objects["Hero"]
    scenery = judge.tree_of(judge.triangles(judge.meshes(lambda obj: obj not in {hero, *hero.children_recursive})))
    level, points = reading.level, random_points(floor, scenery, rng)
    good, steepest = seen_at(judge, level, floor.scenery.rays, points, scenery, rng)
    baseline = seen_at(judge, level._replace(zones=level.zones[:1]), floor.scenery.rays, points[:300], scenery, rng)[0]
    lenses = [camera.pose.vertical_fov for camera in level.cameras]
    api.play_level()
    walk = judge.judge("Hero")
    playback = drain(Preview.start(typed_context().view_layer)).playback
    shots = [playback.still(index).view.camera for index in range(len(playback.walk))]
    seconds = len(shots) / scene.render.fps / len(list(groupby(shots)))
    return [
        *(
            f"{file.stem}, seed {seed}",
            f"{audit.reached_area:.0f}",
            len(placed.cameras),
            len(placed.rails),
            len(placed.zones),
            f"{good:.3f}",
        ),
        *(f"{baseline:.2f}", f"{steepest:.0f}", f"{min(lenses):.0f}-{max(lenses):.0f}", f"{walk['visibility']:.3f}"),
        *(f"{seconds:.1f}", int(walk["jumps"]), int(walk["wall_crossings"])),
        *(
            sum(problem.kind == "reversed_controls" for problem in audit.problems),
            len(audit.problems),
            f"{placing:.1f}",
            f"{auditing:.1f}",
        ),
    ]


def main() -> None:
    folder = scene_folder(__doc__)
    judge = scoring_tool(folder, "judge")
    runs = ((folder / f"{name}.blend", seed) for seed in range(SEEDS) for name in ("building", "city", "dungeon"))
    print_table("Placed cameras", HEADINGS, (list(map(str, measure(judge, *run))) for run in runs))


if __name__ == "__main__":
    main()
