"""The usual game camera, as a baseline: a damped boom behind the subject that pulls in when one ray is blocked."""

import numpy as np

from camon_addon.geometry.arrays import UP, Floats, unit
from camon_addon.geometry.rotations import level_rotation
from camon_addon.shots.scene import ShotScene

LAG_SECONDS = 0.4
STOPS = np.linspace(0.05, 1, 39)


def spring_arm(scene: ShotScene) -> tuple[Floats, Floats]:
    """Eyes and rotations on every frame."""
    guide, behind = scene.guide, scene.shot.subjects[0].axes[:, :, 1]
    response = 1 - np.exp(-1 / (LAG_SECONDS * scene.shot.fps))
    heading, extension, eyes = behind[0], 1.0, []
    for frame, centre in enumerate(guide.centre):
        heading = unit(heading + response * (behind[frame] - heading))
        boom = guide.distance[frame] * heading + guide.eye_height[frame] * UP
        tips = centre + STOPS[:, None] * boom + guide.clearance * heading
        blocked = scene.world.collides(np.array([frame]), centre[None, None], tips[None])[0]
        extension = min(extension + response * (1 - extension), STOPS[~blocked].max(initial=STOPS[0]))
        eyes.append(centre + extension * boom)
    path = np.array(eyes)
    return path, level_rotation(scene.aim(np.arange(len(path)), path[:, None])[:, 0])
