"""Zones, rails and game cameras as scripts ask for them."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import CamOnError, unknown_name
from ..data.transaction import transaction
from ..properties.access import level_settings, part_settings
from ..properties.game_camera import CameraKind
from ..properties.scene_checks import check_scene
from . import creating
from .creating import Triple

KINDS: dict[str, CameraKind] = {kind.lower(): kind for kind in get_args(CameraKind)}


def add_camera(scene: Scene, name: str, kind: str, eye: Triple, look_at: Triple, rail: Object | None) -> Object:
    check_scene(scene)
    if kind.lower() not in KINDS:
        raise unknown_name("kind of game camera", kind, KINDS, f"Use one of: {', '.join(KINDS)}.")
    if rail and (rail.type != "CURVE" or kind.lower() != "dynamic"):
        raise CamOnError(f"Only a dynamic camera rides on a rail, and {rail.name!r} must be a curve. Change either.")
    with transaction(removes_new_data=True) as changes:
        changes.keep(level_settings(scene))
        camera = creating.new_camera(scene, name, KINDS[kind.lower()], *_points([eye, look_at]))
        part_settings(camera).camera.dynamics.rail = rail
        if kind.lower() == "orbit":
            creating.set_up_orbit(camera, scene)
    return camera


def add_zone(scene: Scene, name: str, outline: Sequence[Triple], height: float, camera: Object | None) -> Object:
    check_scene(scene)
    if camera and camera.type != "CAMERA":
        raise CamOnError(f"{camera.name!r} is no camera. Give a camera object, or none for a new one.")
    if not np.isfinite(height):
        raise CamOnError(f"The zone's height is {height}. Give a number above 0.")
    with transaction(removes_new_data=True) as changes:
        changes.keep(level_settings(scene))
        zone = creating.new_prism(scene, name, "ZONE", _points(outline), height)
        zone.matrix_world = zone.matrix_basis
        part_settings(zone).region.camera = camera or creating.camera_over(scene, zone)
    return zone


def add_rail(scene: Scene, name: str, points: Sequence[Triple], closed: bool) -> Object:
    check_scene(scene)
    with transaction(removes_new_data=True) as changes:
        changes.keep(level_settings(scene))
        return creating.new_rail(scene, name, _points(points), closed)


def _points(given: Sequence[Triple]) -> list[Triple]:
    error = CamOnError("A point is not three numbers. Give each as (x, y, z).")
    try:
        points = np.array(given, dtype=float)
    except (TypeError, ValueError) as cause:
        raise error from cause
    if points.shape[1:] != (3,) or not np.isfinite(points).all():
        raise error
    return points.tolist()
