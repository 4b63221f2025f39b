"""From a snapshot of a shot to its keys and report."""

from dataclasses import replace

from ..core.progress import Work, portion
from .assess import assess
from .channels import CameraKeys, Mount, make_keys
from .editing.mirroring import better_side
from .report import Report
from .scene import ShotScene
from .search.pins import check_pins
from .solvers.follow.solver import solve_follow
from .solvers.hybrid import solve_hybrid
from .solvers.pareto.solver import solve_pareto
from .solvers.reactive.solver import solve_reactive

SOLVERS = {"hybrid": solve_hybrid, "reactive": solve_reactive, "pareto": solve_pareto, "follow": solve_follow}


def solve(scene: ShotScene, mount: Mount) -> Work[tuple[CameraKeys, Report]]:
    check_pins(scene)
    scene = better_side(scene)
    trajectory = yield from portion(SOLVERS[scene.shot.solver](scene), 0, 0.92)
    keys = make_keys(trajectory, mount, scene.guide, scene.shot.fps)
    eyes, rotations = keys.poses(mount)
    rotations[..., :2] *= keys.zoom.at_frames(len(eyes))[..., None]
    key_count = max(len(keys.location.times), len(keys.rotation.times))
    report = yield from portion(assess(scene, eyes, rotations, trajectory.cuts, key_count), 0.92, 1)
    front_note = scene.shot.subjects[0].front_note
    if (
        scene.shot.solver == "follow" and front_note and front_note not in report.notes
    ):  # it trails without a view angle
        report = replace(report, notes=(*report.notes, front_note))
    return keys, report
