"""Solve a shot: run its solver, fit keyframes to the path, and report on what those keyframes show."""

from ..core.progress import Work, portion
from .assess import assess
from .channels import CameraKeys, Mount, make_keys
from .editing.mirroring import better_side
from .report import Report
from .scene import ShotScene
from .search.pins import check_pins
from .staging import staged


def solve(scene: ShotScene, mount: Mount) -> Work[tuple[CameraKeys, Report]]:
    check_pins(scene)
    scene = better_side(staged(scene))
    trajectory = yield from portion(scene.shot.solver.solve(scene), 0, 0.92)
    keys = make_keys(trajectory, mount, scene.guide, scene.shot.fps)
    eyes, rotations = keys.poses(mount)
    rotations[..., :2] *= keys.zoom.at_frames(len(eyes))[..., None]
    key_count = max(len(keys.location.times), len(keys.rotation.times))
    return keys, (yield from portion(assess(scene, eyes, rotations, trajectory.cuts, key_count), 0.92, 1))
