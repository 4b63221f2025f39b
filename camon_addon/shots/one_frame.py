"""Solve a single frame at once, to show the effect of a change before the whole move has followed."""

from dataclasses import replace

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.rotations import level_rotation
from .goals import PICTURE_GOALS
from .scene import ShotScene
from .search.corridor import place_costs, variations_of
from .search.costs import framing_residuals

STEPS = 2
NUDGE, DAMPING = 1e-4, 0.5
LONGEST_STEP = 0.12  # of the distance, towards the subjects or away
ONLY = np.zeros(1, int)


def best_pose(scene: ShotScene, present: Floats, turns_only: bool) -> tuple[Floats, Floats]:
    """Return the eye and the rotation for a shot of one frame, near the present eye."""
    best = present if turns_only else _best_place(scene, present)
    outwards = (best - scene.guide.centre[0]) * (not turns_only)
    state = np.append(scene.aim(ONLY, best[None, None])[0, 0, :2], 0)  # yaw, pitch, and a step back
    has_room = not scene.world.collides(ONLY, best[None], (best + 1.5 * LONGEST_STEP * outwards)[None]).item()
    for _ in range(STEPS):
        trials = (state + NUDGE * np.eye(4, 3, -1))[None]
        errors = framing_residuals(scene, ONLY, best + trials[..., 2:] * outwards, trials[..., :2])[0]
        slopes = (errors[1:] - errors[0]) / NUDGE
        state -= np.linalg.solve(slopes @ slopes.T + DAMPING * np.eye(3), slopes @ errors[0])
        state[2] = state[2].clip(-LONGEST_STEP, LONGEST_STEP * has_room)
    return best + state[2] * outwards, level_rotation(state[:2])


def _best_place(scene: ShotScene, present: Floats) -> Floats:
    """The picture goals are left out: they would take most of the time, and make the camera hop under the mouse."""
    goals = scene.shot.goals
    switched_off = {kind.name: replace(goals[kind.name], weight=np.zeros(1)) for kind in PICTURE_GOALS}
    scene = replace(scene, shot=replace(scene.shot, goals=goals | switched_off))
    places = scene.confines.project(ONLY, variations_of(scene, ONLY, present[None]))
    return places[0, place_costs(scene, ONLY, places).argmin()]
