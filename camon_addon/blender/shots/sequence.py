"""Solving one shot or all of them, each as one change to the scene."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bpy.types import Scene, ViewLayer

from ...core.errors import CamOnError
from ...core.progress import Work, portion
from ...shots.report import Outcome, Report, frames_label
from ..data.keys.animation import moves_itself
from ..data.narrowing import present
from ..data.transaction import Transaction, transaction
from ..properties.access import scene_of
from ..properties.scene_checks import check_scene
from ..properties.shot import CamOnShot
from ..properties.shot_queries import can_solve_part, frame_range, in_order, is_shot_ready, shots_of
from ..scene.members import lineage
from .cameras import bind_markers, existing_camera
from .fingerprint import fingerprint, scenery_digest
from .live import kept_scene
from .live.warm_solve import WarmSolve
from .rigs.copying import switch_to_copy
from .rigs.rig import needs_copy, rig_for
from .solve_shot import solve_shot
from .timing import Timing, check_overlap

SHORTEST_PART = 5  # frames: two at each end belong to the joins


@contextmanager
def errors_named(shot: CamOnShot) -> Iterator[None]:
    """Put the shot's name before errors, unless a command has just made the shot from its arguments."""
    try:
        yield
    except CamOnError as error:
        if shot.from_arguments and shot.result.digest == "":
            raise
        raise CamOnError(f"{shot.name}: {error}") from error


def solve_one(
    shot: CamOnShot,
    view_layer: ViewLayer,
    part: tuple[int, int] | None = None,
    is_warm: bool = False,
    on_copy: bool = False,
) -> Work[Report]:
    """`is_warm` starts from the present move, and in the kept scene if that is still true."""
    scene = scene_of(shot)
    check_scene(scene)
    if is_warm and not on_copy and (warm := start_warm(shot, view_layer)):
        with errors_named(shot):
            if (yield from warm.compute()):
                return warm.write(shot, view_layer)
    with transaction() as changes, errors_named(shot):
        _check_unlocked(shot)
        yield from portion(Timing(view_layer, changes).settle(shot), 0, 0.02)
        if part:
            _check_part(shot, *part)
        if on_copy:
            yield from portion(switch_to_copy(shot, view_layer, changes), 0.02, 0.02)
        report, kept = yield from portion(solve_shot(shot, view_layer, changes, part, is_warm), 0.02, 1)
        if not shot.from_arguments and len(shots_of(scene)) > 1:
            bind_markers(scene, changes)
        changes.set(shot.result, inputs=fingerprint(shot, scenery := scenery_digest(shot)))
    if kept:
        kept_scene.keep(replace(kept, scenery=scenery), shot, view_layer)
    return report


def start_warm(shot: CamOnShot, view_layer: ViewLayer) -> WarmSolve | None:
    """Return a solve in the kept scene, or None if the scene has to be read again."""
    with errors_named(shot):
        _check_unlocked(shot)
        kept = kept_scene.kept_for(shot, view_layer)
        return WarmSolve(shot, kept) if kept and rig_for(shot, present(shot.camera)).is_plain else None


def _check_unlocked(shot: CamOnShot) -> None:
    if shot.locked:
        raise CamOnError("It is locked. Unlock it in the shot list to solve it.")


def solve_all(scene: Scene, view_layer: ViewLayer, on_copies: bool = False) -> Work[list[Outcome]]:
    """Solve every unlocked shot in order of time. A shot that fails keeps what it had, and the others go on.

    With `on_copies`, a shot whose camera cannot be keyed is solved on a copy.
    """
    check_scene(scene)
    if not shots_of(scene):
        raise CamOnError("There are no shots to solve. Add one, or make them from markers.")
    reports: dict[CamOnShot, Report] = {}
    with transaction() as changes:
        timing, timed = Timing(view_layer, changes), []
        for shot in shots_of(scene):
            changes.set(shot.result, error="")
            with _error_stored(shot, changes):
                yield from portion(timing.settle(shot), 0, 0.05)
                timed.append(shot)
        accepted = [shot for shot in timed if shot.locked]
        waiting = [shot for shot in in_order(timed) if not shot.locked]
        for index, shot in enumerate(waiting):
            with _error_stored(shot, changes):
                check_overlap(shot, accepted)
                accepted.append(shot)
                if on_copies and (camera := existing_camera(shot)) and needs_copy(camera, scene, shot):
                    yield from portion(switch_to_copy(shot, view_layer, changes), 0.05, 0.05)
                share = (0.05 + 0.95 * done / len(waiting) for done in (index, index + 1))
                reports[shot], _ = yield from portion(solve_shot(shot, view_layer, changes), *share)
        if reports or not waiting:
            bind_markers(scene, changes)
        for shot in reports:
            changes.set(shot.result, inputs=fingerprint(shot))
    return [Outcome(shot.name, reports.get(shot), shot.result.error or None) for shot in shots_of(scene)]


@contextmanager
def _error_stored(shot: CamOnShot, changes: Transaction) -> Iterator[None]:
    try:
        yield
    except CamOnError as error:
        changes.set(shot.result, error=f"{shot.name}: {error}")


def _check_part(shot: CamOnShot, first: int, last: int) -> None:
    start, end = frame_range(shot)
    if not (is_shot_ready(shot) or ((camera := existing_camera(shot)) and any(map(moves_itself, lineage(camera))))):
        raise CamOnError("There is no move to join yet. Animate the camera, or solve the whole shot first.")
    if not can_solve_part(shot):
        raise CamOnError("Only Free motion from the Hybrid solver can be solved in part. Solve the whole shot.")
    if not start <= first <= last - SHORTEST_PART + 1 or last > end:
        raise CamOnError(
            f"Frames {first}–{last} are no part of it. Pick {SHORTEST_PART} or more of {frames_label(start, end)}."
        )
