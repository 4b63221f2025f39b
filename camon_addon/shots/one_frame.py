"""Solve a single frame at once, to show the effect of a change before the whole move has followed."""

from dataclasses import replace

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.lens import Lens
from ..geometry.rotations import level_rotation
from .model import Head, Shot, Subject
from .scene import ShotScene
from .search.corridor import place_costs, variations_of
from .search.costs import framing_residuals

STEPS = 2
NUDGE, DAMPING = 1e-4, 0.5
RAY_GOALS = ("foreground", "background")
ONLY = np.zeros(1, int)


def body_on(subject: Subject, frame: int) -> Subject:
    """Return a subject as it is on one frame. Its goals are left for the caller to replace."""
    rows = slice(frame, frame + 1)
    return replace(
        subject,
        **{name: getattr(subject, name)[rows] for name in ("points", "outline", "axes", "present")},
        anchor=None if subject.anchor is None else subject.anchor[rows],
        head=subject.head and _head_on(subject.head, rows),
    )


def scene_on(shot: Shot, frame: int) -> Shot:
    """Return what a shot has read of the scene on one frame, without volumes, which are too slow for this."""
    rows, lens = slice(frame, frame + 1), shot.lens
    return replace(
        shot,
        subjects=tuple(body_on(subject, frame) for subject in shot.subjects),
        bystanders=tuple(_head_on(head, rows) for head in shot.bystanders),
        lens=Lens(lens.zoom[rows], lens.centre[rows], lens.near[rows], lens.far[rows]),
        limits=replace(shot.limits, fences=()),
    )


def _head_on(head: Head, rows: slice) -> Head:
    return replace(head, centre=head.centre[rows], front=head.front[rows], present=head.present[rows])


def best_pose(scene: ShotScene, present: Floats) -> tuple[Floats, Floats]:
    """Return the eye and the rotation for a shot of one frame, near the present eye."""
    # The picture goals would take most of the time, and make the camera hop about under the mouse.
    goals = {
        name: replace(each, weight=each.weight * (name not in RAY_GOALS)) for name, each in scene.shot.goals.items()
    }
    scene = replace(scene, shot=replace(scene.shot, goals=goals))
    places = scene.confines.project(ONLY, variations_of(scene, ONLY, present[None]))
    best = places[0, place_costs(scene, ONLY, places).argmin()]
    outwards = best - scene.guide.centre[0]
    state = np.append(scene.aim(ONLY, best[None, None])[0, 0, :2], 0)  # yaw, pitch, and a step back
    may_step = not scene.world.collides(ONLY, best[None], (best + 0.2 * outwards)[None]).item()
    for _ in range(STEPS):
        trials = (state + NUDGE * np.eye(4, 3, -1))[None]
        errors = framing_residuals(scene, ONLY, best + trials[..., 2:] * outwards, trials[..., :2])[0]
        slopes = (errors[1:] - errors[0]) / NUDGE
        state -= np.linalg.solve(slopes @ slopes.T + DAMPING * np.eye(3), slopes @ errors[0])
        state[2] = state[2].clip(-0.12, 0.12 * may_step)
    return best + state[2] * outwards, level_rotation(state[:2])
