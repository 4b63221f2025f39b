"""From a snapshot of a shot to its keys and report."""

from ..progress import Work, portion
from .assess import assess
from .channels import CameraKeys, Mount, make_keys
from .goals import Stage
from .hybrid import solve_hybrid
from .reactive import solve_reactive
from .report import Report

SOLVERS = {"hybrid": solve_hybrid, "reactive": solve_reactive}


def solve(stage: Stage, mount: Mount) -> Work[tuple[CameraKeys, Report]]:
    trajectory = yield from portion(SOLVERS[stage.shot.solver](stage), 0, 0.92)
    keys = make_keys(trajectory, mount, stage.guide)
    report = yield from portion(assess(stage, keys, mount, trajectory.cuts), 0.92, 1)
    return keys, report
