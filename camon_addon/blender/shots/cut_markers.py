"""Binding the shots' cameras to timeline markers, so that playback and rendering cut between them."""

from typing import Any

from ..data.clock import Clock
from ..data.markers import add_marker, remove_marker
from ..data.transaction import Transaction
from ..properties import shot_queries


def bind_markers(scene: Any, changes: Transaction) -> None:
    """Make playback and rendering cut to each ready shot's camera at its first frame."""
    markers, clock = scene.timeline_markers, Clock.of(scene)
    for shot in scene.camon.shots:
        if own := spare_marker(shot):
            remove_marker(own, changes)
        changes.set(shot.result, marker="")
    shots = shot_queries.in_order(shot_queries.ready_shots(scene))
    if len({shot.camera for shot in shots}) < 2 and not any(marker.camera for marker in markers):
        changes.set(scene, camera=shots[0].camera if shots else scene.camera)
        return
    for shot in shots:
        first = shot_queries.frame_range(shot)[0]
        time = clock.marker_time(first)
        here = [each for each in markers if each.frame == time or clock.first_frame_from(each.frame) == first]
        for marker in [marker for marker in here if marker.camera] or here[:1]:
            changes.set(marker, camera=shot.camera)
        if not here:
            names = (f"{shot.name[:50]}{f' {number}' * (number > 1)}" for number in range(1, len(markers) + 3))
            name = next(name for name in names if name and name not in markers)
            changes.set(shot.result, marker=add_marker(scene, name, time, shot.camera, changes).name)
        if first <= scene.frame_current or shot == shots[0]:
            changes.set(scene, camera=shot.camera)


def spare_marker(shot: Any) -> Any:
    """The marker that CamOn made for the shot, unless another shot now starts or ends at it."""
    name, scene = shot.result.marker, shot.id_data
    bounds = (bound for other in scene.camon.shots for bound in (other.start, other.end))
    is_waited_for = any(bound.kind == "MARKER" and bound.marker == name for bound in bounds)
    return scene.timeline_markers.get(name) if name and not is_waited_for else None
