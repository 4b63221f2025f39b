"""A walk-through: the rough move of a visitor who goes from one subject to the next, and stops to look at each."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from ..core.errors import CamOnError
from ..core.progress import Progress, Work, portion
from ..geometry.arrays import UP, Floats, Ints, distances_along, interpolate, length
from ..geometry.curves import smoothed
from ..geometry.rays.obstacles import NO_SUBJECT, Obstacle
from ..geometry.rays.world import World
from ..geometry.rotations import level_aims, level_rotation, wrap
from ..shots.model import GoalValues, Poses, RoughMove, Shot
from ..shots.report import frames_label
from ..shots.scene import ShotScene
from .floor import graph_of
from .model import Walker
from .moves import find_steps
from .scenery import Scenery
from .spots import find_spots, spacing_for

# Lengths are in eye heights.
SURROUNDINGS = 12.0  # beyond the stops, in which a way is looked for
ELBOW_ROOM = 0.45  # from walls, where there is that much
STRIDE = 0.03  # between the points of a way
ROUNDINGS = (0.5, 0.35, 0.22, 0.12, 0.05)  # of its corners, of which the first that fits is taken
BRISK = 1.4  # a second
SHORT_WAY = 1.5  # on which the visitor does not turn to where they go
USUAL_SIZE = 0.6  # of a stop that has no size goal
STEEPEST = math.radians(15)  # a steeper look at a stop costs
FARTHER = 0.01  # the cost of each eye height of walking, beside the squared errors of a view
MOST_VIEWS = 6000  # that are tried for a stop
TURN_SECONDS, EASE_SECONDS = 1.8, 1.2


def with_walk_through(scene: ShotScene, obstacles: list[Obstacle]) -> Work[ShotScene]:
    """Return the scene with the walk as its rough move. Each subject counts only while the camera dwells on it."""
    shot = scene.shot
    solids = [replace(each, subject=NO_SUBJECT) for each in obstacles]  # the visitor walks round the stops too
    ground = _Ground(Scenery(World(solids, shot.frame_count, scene.world.caster)), shot.motion.eye_height)
    yield from portion(ground.survey(shot, solids), 0, 0.6)
    views = []
    for index in range(len(shot.subjects)):
        yield Progress(0.6 + 0.3 * index / len(shot.subjects), "Choosing where to stop")
        views.append(_view_costs(scene, ground, index))
    spots = ground.best_spots(views, [subject.name for subject in shot.subjects])
    ways = [ground.way(*ends) for ends in pairwise(spots)]
    poses, dwells, notes = _timed(shot, ground.eyes[spots], ways)
    frames = np.arange(shot.frame_count)
    subjects = tuple(
        replace(subject, weight=1.0 * (frames >= first) * (frames <= last), goals=_only_visibility(subject.goals))
        for subject, (first, last) in zip(shot.subjects, dwells, strict=True)
    )
    goals, notes = _only_visibility(shot.goals), (*shot.notes, *notes)
    return scene.with_shot(replace(shot, subjects=subjects, goals=goals, rough=RoughMove(poses), notes=notes))


def _only_visibility(goals: dict[str, GoalValues]) -> dict[str, GoalValues]:
    return {name: replace(each, weight=each.weight * (name == "visibility")) for name, each in goals.items()}


class _Ground:
    """The floor that a visitor can walk on, as the places of their eyes and the steps between those."""

    def __init__(self, scenery: Scenery, eye_height: float) -> None:
        self._scenery, self.eye_height = scenery, eye_height

    def survey(self, shot: Shot, solids: list[Obstacle]) -> Work[None]:
        height = self.eye_height
        walker = Walker(1.08 * height, 0.14 * height, height / 2, 0.28 * height, math.radians(50), 0, 0)
        stops = np.array([subject.centre[0] for subject in shot.subjects])
        corners = np.concatenate([stops, *(each.bounds.reshape(-1, 3) for each in solids if not each.moves)])
        bounds = np.array([corners.min(axis=0), corners.max(axis=0) + walker.height * UP])
        bounds = bounds.clip(stops.min(axis=0) - SURROUNDINGS * height, stops.max(axis=0) + SURROUNDINGS * height)
        spots = yield from portion(find_spots(self._scenery, bounds, walker, spacing_for(bounds, walker, None)), 0, 0.8)
        if not len(spots):
            raise CamOnError("There is no floor to walk on near the stops. Add one, or change Eye Height.")
        steps, is_open = yield from portion(find_steps(self._scenery, spots, walker), 0.8, 1)
        self.eyes, (starts, ends) = spots.feet + height * UP, steps.T.astype(np.int32)
        lengths, shape = length(self.eyes[starts] - self.eyes[ends]) / height, (len(spots), len(spots))
        edges = np.flatnonzero(~is_open.all(axis=1))
        room = dijkstra(csr_array((lengths, (starts, ends)), shape), directed=False, indices=edges, min_only=True)
        self.cramped = (1 - room / ELBOW_ROOM).clip(min=0) ** 2
        efforts = lengths * (1 + 4 * (self.cramped[starts] + self.cramped[ends]))
        self._graph = csr_array((efforts, (starts, ends)), shape)
        self._islands = connected_components(graph_of(steps, len(spots)), directed=False)[1]

    def best_spots(self, views: list[Floats], names: list[str]) -> list[int]:
        """Return a spot for each stop, all on the connected floor that has the best views of them."""
        best = np.full((len(views), self._islands.max() + 1), np.inf)
        for row, costs in zip(best, views, strict=True):
            np.minimum.at(row, self._islands, costs)
        island = best.clip(max=1e3).sum(axis=0).argmin()
        if missed := [name for name, row in zip(names, best, strict=True) if np.isinf(row[island])]:
            raise CamOnError(
                f"No way on foot leads from the other stops to where {missed[0]!r} can be seen. "
                "Move it, open the doors on the first frame, or ignore them under Obstacles."
            )
        spots = [int(np.where(self._islands == island, views[0], np.inf).argmin())]
        for costs in views[1:]:
            spots.append(int((costs + FARTHER * dijkstra(self._graph, directed=False, indices=spots[-1])).argmin()))
        return spots

    def way(self, start: int, end: int) -> Floats:
        """Return evenly spaced eyes from one spot to another, with corners as round as the walls allow."""
        towards_end = dijkstra(self._graph, directed=False, indices=end, return_predecessors=True)[1]
        spots = [start]
        while spots[-1] != end:
            spots.append(towards_end[spots[-1]])
        along = distances_along(self.eyes[spots]) / self.eye_height
        eyes = interpolate(np.linspace(0, along[-1], 2 + int(along[-1] / STRIDE)), along, self.eyes[spots])
        for rounding in ROUNDINGS:
            way = smoothed(eyes, rounding / STRIDE)
            if self._scenery.is_clear(way, 0.13 * self.eye_height).all():
                return way
        return eyes


def _view_costs(scene: ShotScene, ground: _Ground, index: int) -> Floats:
    """Rate each spot as a place from which to look at a stop. It is infinite where most of that is hidden."""
    subject, first = scene.shot.subjects[index], np.zeros(1, int)
    size = subject.wanted_size[0] if subject.importance("size").any() else USUAL_SIZE
    wanted = scene.guide.distances[index, 0] * subject.wanted_size[0] / size
    outwards = ground.eyes - subject.centre[0]
    distances = length(outwards).clip(min=1e-6)
    steepness = (np.abs(np.arcsin((outwards[:, 2] / distances).clip(-1, 1))) - STEEPEST).clip(min=0)
    costs = np.log(distances / wanted) ** 2 + 50 * (size * wanted / distances - 0.85).clip(min=0) ** 2
    costs += 4 * steepness**2 + 0.5 * ground.cramped
    if subject.importance("view").any():
        costs += 3 * length(outwards / distances[:, None] - subject.wanted_view[0]) ** 2
    near = np.flatnonzero((distances < 2 * wanted + 3 * ground.eye_height) & (ground.cramped < 1))
    near = near[:: 1 + len(near) // MOST_VIEWS]
    found = np.full(len(costs), np.inf)
    if len(near):
        seen = scene.visibilities([index], first, ground.eyes[None, near], None, slice(32))[0, :, 0]
        found[near] = np.where(seen > 0.3, costs[near] + 30 * (1 - seen), np.inf)
    return found


def _timed(shot: Shot, places: Floats, ways: list[Floats]) -> tuple[Poses, list[tuple[int, int]], list[str]]:
    """Share out the shot's frames. Returns the poses, the frames of each dwell, and notes for the report."""
    dwell, height = max(1, round(shot.motion.dwell * shot.fps)), shot.motion.eye_height
    if (walking := shot.frame_count - dwell * len(places)) < 2 * len(ways):
        raise CamOnError(f"Dwelling on {len(places)} stops takes all of the shot. Lengthen it, or lower Dwell.")
    lengths = np.array([distances_along(way)[-1] for way in ways])
    shares = np.append(0, np.cumsum(lengths + 2 * height))  # setting off and turning take time too
    starts = np.round(shares / shares[-1] * walking).astype(int) + dwell * np.arange(len(places))
    looks = np.array(
        [level_aims(each.centre[at] - eye) for each, at, eye in zip(shot.subjects, starts, places, strict=True)]
    )
    dwells = [(int(start), int(start) + dwell - 1) for start in starts]
    poses = np.repeat(np.hstack([places, looks]), np.diff(starts, append=shot.frame_count), axis=0)
    for index, way in enumerate(ways):
        frames = np.arange(dwells[index][1], dwells[index + 1][0] + 1)
        poses[frames] = _walk(way, looks[index : index + 2], frames, shot)
    stops = (
        f"{each.name} on {frames_label(*(shot.first_frame + end for end in ends))}"
        for each, ends in zip(shot.subjects, dwells, strict=True)
    )
    notes = [f"It dwells on {', '.join(stops)}."]
    if (needed := (shares[-1] / (BRISK * height)) * shot.fps) > walking:
        notes.append(f"The walk is hurried. Give the shot {round(needed) - walking} more frames.")
    return Poses(poses[:, :3], level_rotation(poses[:, 3:])), dwells, notes


def _eased(shares: Floats) -> Floats:
    shares = shares.clip(0, 1)
    return shares**2 * (3 - 2 * shares)


def _walk(way: Floats, looks: Floats, frames: Ints, shot: Shot) -> Floats:
    """Return eyes and aims side by side: turn from one stop to the way ahead, and in the end to the next stop."""
    seconds, along = (frames - frames[0]) / shot.fps, distances_along(way)
    turning = min(seconds[-1] / 2, max(TURN_SECONDS, seconds[-1] / 4))
    leaving, arriving = 1 - _eased(seconds / turning), 1 - _eased(seconds[::-1] / turning)
    progress = np.cumsum(_eased(np.minimum(seconds, seconds[::-1]) / min(seconds[-1] / 3, EASE_SECONDS)) + 1e-9)
    travelled = along[-1] * (progress - progress[0]) / (progress[-1] - progress[0])
    headings = np.unwrap(level_aims(np.gradient(way, axis=0)), axis=0) * [1, 0.5]
    ahead = smoothed(interpolate(travelled + 0.5 * shot.motion.eye_height, along, headings), 0.5 * shot.fps)
    aims = ahead + leaving[:, None] * wrap(looks[0] - ahead[0]) + arriving[:, None] * wrap(looks[1] - ahead[-1])
    if along[-1] < SHORT_WAY * shot.motion.eye_height:
        aims = aims[0] + _eased(seconds / seconds[-1])[:, None] * wrap(looks[1] - looks[0])
    return np.hstack([interpolate(travelled, along, way), aims])
