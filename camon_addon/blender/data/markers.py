"""The timeline markers that cut between cameras."""

from typing import Any

from .transaction import Transaction


def add_marker(scene: Any, name: str, frame: int, camera: Any, changes: Transaction) -> Any:
    marker = _add(scene.timeline_markers, name, frame, camera)
    changes.on_failure(scene, scene.timeline_markers.remove, marker)
    return marker


def remove_marker(marker: Any, changes: Transaction) -> None:
    markers = marker.id_data.timeline_markers
    changes.on_failure(marker.id_data, _add, markers, marker.name, marker.frame, marker.camera)
    markers.remove(marker)


def _add(markers: Any, name: str, frame: int, camera: Any) -> Any:
    marker = markers.new(name, frame=frame)
    marker.camera = camera
    return marker
