"""Check Level: what would go wrong in the game."""

import numpy as np

from ...core.progress import Progress, Work, portion
from ...geometry.arrays import Floats, Ints
from ...geometry.meshes import edges_of
from ...geometry.rays.world import World
from ..director.zone_query import cameras_of, has_gradient
from ..model import Gradient, Level, Painting, Region, Zone
from ..problem import Problem
from .blend_paths import paths_of, turns_of
from .crossings import CHECKING_BLENDS, Crossing, crossings

FRAGILE = np.radians(150)  # a blend that turns by more may go either way round
EDGES_AT_ONCE = 256
BLENDS_AT_ONCE = 500


def check_level(level: Level, world: World | None = None) -> Work[list[Problem]]:
    """Return the level's problems, errors first. Without a world, no blend is tested against walls."""
    problems, regions = _unfinished_items(level), level.regions
    for done, region in enumerate(regions):
        yield Progress(0.1 * done / len(regions), "Checking zones")
        problems += _region_problems(region)
    blends = yield from portion(crossings(level, world), 0.1, 0.9)
    names = {item.id: item.name or item.id for item in (*regions, *level.cameras)}
    found: dict[tuple[str, frozenset[str]], Problem] = {}
    for first in range(0, len(blends), BLENDS_AT_ONCE):
        yield Progress(0.9 + 0.1 * first / len(blends), CHECKING_BLENDS)
        some = blends[first : first + BLENDS_AT_ONCE]
        for crossing, turn, wall in zip(some, turns_of(some), _walls_met(some, world), strict=True):
            for problem in _blend_problems(crossing.regions, turn, wall, names):
                found.setdefault((problem.kind, frozenset(problem.ids)), problem)
    return sorted([*problems, *found.values()], key=lambda problem: problem.severity)


def _unfinished_items(level: Level) -> list[Problem]:
    problems = []
    for rail in level.rails:
        if len(set(rail.points)) < 2:
            message = f"Rail {rail.name or rail.id!r} is empty. Give its curve at least two points."
            problems.append(Problem("empty_rail", "error", message, (rail.id,)))
    for group in level.groups:
        if not any(member.weight for member in group.members):
            name = group.name or group.id
            message = f"Group {name!r} has no member with a weight, so it stands for the player. Add members."
            problems.append(Problem("empty_group", "warning", message, (group.id,)))
    for camera in level.cameras:
        if camera.kind == "animated" and len(set(camera.animation.poses)) < 2:
            name = camera.name or camera.id
            message = f"Camera {name!r} is set to Animated but never moves. Key it, or set it to Fixed."
            problems.append(Problem("still_animation", "warning", message, (camera.id,)))
    return problems


def _region_problems(region: Region) -> list[Problem]:
    name, errors = f"{'Zone' if isinstance(region, Zone) else 'Field'} {region.name or region.id!r}", {}
    if isinstance(region, Painting):
        if not (region.triangles and any(layer.camera and any(layer.weights) for layer in region.layers)):
            errors["no_weights"] = f"{name} has no weights. Add a camera to it, and paint that camera's weights."
    elif len(cameras_of(region)) < (2 if isinstance(region, Gradient) else 1):
        errors["no_camera"] = f"{name} lacks a camera. Pick one in the CamOn tab."
    if isinstance(region, Gradient) and not has_gradient(region):
        errors["no_weights"] = f"{name} has no weights: its planes do not face each other. Move them apart."
    if not isinstance(region, Painting):
        vertices, triangles = np.reshape(region.vertices, (-1, 3)), np.reshape(region.triangles, (-1, 3)).astype(int)
        if _is_open(vertices, triangles):
            errors["open_zone"] = f"{name} is open or flat, so it has no inside. Fill its holes, or give it a height."
        elif _crosses_itself(vertices, triangles):
            errors["crossing_zone"] = f"{name} crosses itself. Untangle it in Edit Mode, or split it in two."
    return [Problem(kind, "error", message, (region.id,)) for kind, message in errors.items()]


def _is_open(vertices: Floats, triangles: Ints) -> bool:
    if not len(triangles) or np.linalg.matrix_rank(vertices - vertices[0], tol=1e-3) < 3:
        return True
    welded = np.unique(vertices, axis=0, return_inverse=True)[1].ravel()
    return bool((np.unique(edges_of(welded[triangles]) @ [len(vertices), 1], return_counts=True)[1] % 2).any())


def _crosses_itself(vertices: Floats, triangles: Ints) -> bool:
    """Whether an edge passes through a triangle."""
    corners, lines = vertices[triangles], vertices[np.unique(edges_of(triangles), axis=0)]
    low, high = corners.min(axis=1), corners.max(axis=1)
    lines = lines[np.argsort(lines[:, 0, 0])]
    for ends in np.array_split(lines, len(lines) // EDGES_AT_ONCE + 1):
        near = np.flatnonzero(((low <= ends.max(axis=(0, 1))) & (high >= ends.min(axis=(0, 1)))).all(axis=1))
        touching = (ends.min(axis=1)[:, None] <= high[near]) & (ends.max(axis=1)[:, None] >= low[near])
        line, face = np.nonzero(touching.all(axis=2))
        faces, start, end = corners[near[face]], ends[line, 0], ends[line, 1]
        normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
        areas = np.linalg.norm(normals, axis=1)
        before, after = (((point - faces[:, 0]) * normals).sum(axis=1) for point in (start, end))
        through = (before * after < 0) & (np.minimum(abs(before), abs(after)) > 1e-3 * areas)
        meeting = start[through] + (before[through] / (before - after)[through])[:, None] * (end - start)[through]
        spokes = faces[through] - meeting[:, None]
        sides = np.einsum("nkd,nd->nk", np.cross(spokes, np.roll(spokes, -1, axis=1)), normals[through])
        grazes = np.linalg.norm(spokes, axis=2).min(axis=1) < 1e-3  # a lid's diagonal may run through a corner
        if ((sides >= -1e-9 * areas[through, None] ** 2).all(axis=1) & ~grazes).any():
            return True
    return False


def _walls_met(blends: list[Crossing], world: World | None) -> list[str]:
    """Return for each blend the name of the first object on its path, or an empty string."""
    if world is None:
        return [""] * len(blends)
    eyes = paths_of(blends)
    hits = world.first_hits(np.zeros(len(blends), int), eyes[:, :-1], eyes[:, 1:])
    return [next(filter(None, names), "") for names in hits.names.tolist()]


def _blend_problems(regions: tuple[str, str], turn: float, wall: str, names: dict[str, str]) -> list[Problem]:
    ids = tuple(dict.fromkeys(regions))
    source, goal = (names[key] for key in regions)
    blend = f"The blend from {source!r} to {goal!r}" if len(ids) > 1 else f"The blend within {source!r}"
    cure = "Make it a cut, or" if len(ids) > 1 else "Add a camera between them, or"
    problems = []
    if turn > FRAGILE:
        message = f"{blend} is fragile: it turns {np.degrees(turn):.0f}°, and may go either way round."
        problems.append(Problem("fragile_blend", "warning", f"{message} {cure} turn a camera.", ids))
    if wall:
        message = f"{blend} passes through {wall!r}. {cure} move a camera."
        problems.append(Problem("blend_through_wall", "warning", message, ids))
    return problems
