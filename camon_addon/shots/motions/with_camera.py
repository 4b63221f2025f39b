"""Motion with another camera: go exactly where it goes, and frame the subjects afresh."""

from ...core.progress import Progress, Work
from ..model import Route
from ..scene import ShotScene


def plan(scene: ShotScene) -> Work[Route]:
    yield Progress(0, "Following the other camera")
    leader = scene.shot.motion.leader
    assert leader
    return Route(leader.poses.eyes.copy(), leader.cuts)
