"""The timeline markers that cut between cameras."""

from bpy.types import Object, Scene, TimelineMarker

from ..narrowing import instance_of
from ..transaction import Transaction


def add_marker(scene: Scene, name: str, frame: int, camera: Object | None, changes: Transaction) -> TimelineMarker:
    marker = _new_marker(scene, name, frame, camera)
    changes.on_failure(scene, scene.timeline_markers.remove, marker)
    return marker


def remove_marker(marker: TimelineMarker, changes: Transaction) -> None:
    scene = instance_of(Scene, marker.id_data)
    changes.on_failure(scene, _new_marker, scene, marker.name, marker.frame, marker.camera)
    scene.timeline_markers.remove(marker)


def _new_marker(scene: Scene, name: str, frame: int, camera: Object | None) -> TimelineMarker:
    marker = scene.timeline_markers.new(name, frame=frame)
    marker.camera = camera
    return marker
