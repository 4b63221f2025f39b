"""The Pareto solver: the two ways of Burelli and Preuss to pick a shot from the fronts."""

from dataclasses import replace

import numpy as np

from ....core.progress import Work, portion
from ....geometry.arrays import Floats, length
from ....geometry.rotations import level_rotation
from ....optimize.sms_emoa import dominates
from ...model import Pin, Trajectory
from ...scene import ShotScene
from ..hybrid import solve_hybrid
from .fronts import Cameras, Front, find_fronts

REACHABLE = 0.4  # of what the top speed and turn rate allow from one key time to the next


def solve_pareto(scene: ShotScene) -> Work[Trajectory]:
    fronts = yield from portion(find_fronts(scene), 0, 0.8)
    if scene.shot.motion.kind.holds_aim:
        picked = {0: pick_static(fronts, scene.shot.longest_on_front)}
    else:
        picked = pick_follow(fronts)
    shot = replace(scene.shot, pins=loose_pins(picked))
    return (yield from portion(solve_hybrid(scene.with_shot(shot)), 0.8, 1))


def loose_pins(cameras: dict[int, Cameras]) -> tuple[Pin, ...]:
    """Turn cameras into pins that may be dropped, for the Hybrid solver to join by a smooth path."""
    return tuple(
        Pin(frame, camera.eyes[0], level_rotation(camera.aims[0]), "a key time", strict=False)
        for frame, camera in cameras.items()
    )


def front_distance(objectives: Floats, front: Floats) -> Floats:
    """Return the Manhattan distance to the farthest member that dominates (+) or is dominated (−), or else 0."""
    gaps = np.abs(objectives[:, None] - front).sum(axis=2)
    return (gaps * dominates(front, objectives).T).max(axis=1) - (gaps * dominates(objectives, front)).max(axis=1)


def pick_static(fronts: list[Front], longest_on_front: bool = False) -> Cameras:
    """Return the member that is nearest to all fronts, or on them for longest. The summed objectives break ties."""
    cameras = Cameras.joined([front.cameras for front in fronts])
    objectives, penalties = map(np.array, zip(*(front.time.judge(cameras) for front in fronts), strict=True))
    distances = np.array(
        [front_distance(*pair) for pair in zip(objectives, (f.members.objectives for f in fronts), strict=True)]
    )
    measure = (distances > 0).sum(axis=0) if longest_on_front else distances.sum(axis=0)
    return cameras.take(np.lexsort((objectives.sum(axis=(0, 2)), measure, penalties.sum(axis=0)))[:1])


def pick_follow(fronts: list[Front]) -> dict[int, Cameras]:
    """Pick the best of the first front, then always the nearest member of the next, by frame.

    Nearness is in objective space, as for Burelli and Preuss, but only among members that the camera reaches in time.
    """
    first = int(fronts[0].members.objectives.sum(axis=1).argmin())
    picked, values = {fronts[0].time.frame: fronts[0].cameras.take([first])}, fronts[0].members.objectives[first]
    for front in fronts[1:]:
        scene, cameras = front.time.scene, front.cameras
        frame, camera = list(picked.items())[-1]
        seconds = REACHABLE * (front.time.frame - frame) / scene.shot.fps
        turns = length(level_rotation(cameras.aims)[..., 2] - level_rotation(camera.aims)[..., 2])
        near = (length(cameras.eyes - camera.eyes) < scene.guide.top_speed * seconds) & (front.members.penalties == 0)
        near &= turns < scene.guide.top_turn_rate * seconds
        if near.any():
            member = int(np.where(near, length(front.members.objectives - values), np.inf).argmin())
            picked[front.time.frame], values = cameras.take([member]), front.members.objectives[member]
    return picked
