"""Place Cameras on a scene: what it proposes becomes ordinary zones, cameras and rails."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object, ViewLayer

from ...core.errors import CamOnError
from ...core.progress import Work, portion
from ...floors.audit.report import percent
from ...floors.placement.place_all import CameraPlan, place_cameras
from ...floors.placement.place_one import camera_for
from ...floors.placement.proposal import camera_of
from ...levels import model
from ...levels.level_file import scaled
from ..data.keys.animation import moves_itself
from ..data.narrowing import camera_data
from ..data.transaction import Transaction
from ..data.versions import stamp
from ..levels.creating import new_camera, new_prism, new_rail
from ..levels.poses import matrix_of, set_lens
from ..levels.reading.layout import Item, region_cameras
from ..levels.reading.parts import Part
from ..levels.reading.reader import Reading
from ..levels.settings_transfer import fill_group
from ..properties.access import level_settings, part_settings
from ..properties.part_roles import REGIONS, check_can_change
from .surveying import goals_of, survey


class PlacementResult(NamedTuple):
    """The objects that Place Cameras made or moved."""

    cameras: list[Object]
    zones: list[Object]
    rails: list[Object]
    good_share: float  # of the floor, or of the one zone's, on which the player is seen as the goals ask
    notes: tuple[str, ...] = ()

    def summary(self) -> str:
        made = f"Cameras: {len(self.cameras)}, on rails: {len(self.rails)}, zones: {len(self.zones)}."
        return " ".join([made, f"The player is well seen on {percent(self.good_share)} of the floor.", *self.notes])


def place_all(view_layer: ViewLayer, player: Object | None = None) -> Work[PlacementResult]:
    reading, floor = yield from portion(survey(view_layer, player), 0, 0.1)
    plan = yield from portion(place_cameras(reading.level, floor, goals_of(reading)), 0.1, 1)
    with reading.layout.editing() as changes:
        placed = _build(reading, plan, changes)
        _finish(reading)
    return placed._replace(notes=tuple(reading.recording.notes))


def place_one(view_layer: ViewLayer, zone: Object, player: Object | None = None) -> Work[PlacementResult]:
    """Find a camera for one zone. Its camera is moved if nothing else depends on it; otherwise it gets a new one."""
    check_can_change(zone)
    reading, floor = yield from portion(survey(view_layer, player), 0, 0.4)
    key = reading.layout.ids.get(Item(Part(zone), "ZONE"))
    if key is None:
        raise CamOnError(f"{zone.name!r} is no zone of this view layer. Pick a zone.")
    record = next(found for found in reading.level.zones if found.id == key)
    setup, share = yield from portion(camera_for(record, floor, goals_of(reading), reading.level.aspect), 0.4, 1)
    wanted, camera = (
        scaled(camera_of(setup, "", floor.walker.height), 1 / reading.metres),
        part_settings(zone).region.camera,
    )
    with reading.layout.editing() as changes:
        if camera and _may_move(reading, camera):
            changes.keep(camera, "location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
            changes.keep(camera_data(camera), "type", "clip_start", "sensor_fit", "sensor_height", "lens")
            changes.keep(part_settings(camera).camera)
        else:
            camera = new_camera(reading.layout.scene, f"{zone.name} Camera", "FIXED", (0, 0, 0), (0, 1, 0))
        _pose(camera, wanted)
        part_settings(camera).camera.kind = "FIXED" if setup.is_fixed else "DYNAMIC"
        fill_group(part_settings(camera).camera.dynamics, wanted.dynamics, lambda _: None)
        changes.set(part_settings(zone).region, camera=camera)
        _finish(reading)
    return PlacementResult([camera], [], [], share, tuple(reading.recording.notes))


def _may_move(reading: Reading, camera: Object) -> bool:
    if not (camera.is_editable and Item(Part(camera), "CAMERA") in reading.layout.ids):
        return False
    regions = (item.part for item in reading.layout.items.values() if item.role in REGIONS)
    settings, is_own = part_settings(camera).camera, sum(camera in region_cameras(part) for part in regions) == 1
    is_tied = (
        camera.parent or moves_itself(camera) or camera_data(camera).animation_data or camera_data(camera).users > 1
    )
    return is_own and not (is_tied or settings.dynamics.rail or settings.target or settings.override.event)


def _pose(camera: Object, record: model.Camera) -> None:
    data = camera_data(camera)
    camera.matrix_world, data.type, data.clip_start = matrix_of(record.pose), "PERSP", record.near
    set_lens(data, record.pose.vertical_fov, data.ortho_scale)


def _build(reading: Reading, plan: CameraPlan, changes: Transaction) -> PlacementResult:
    (cameras, rails, zones), scene, scale = plan.proposal, reading.layout.scene, 1 / reading.metres
    objects = {key: item.part.obj for key, item in reading.layout.of_role("CAMERA").items()}
    names = {camera.id: f"Placed {number:02}" for number, camera in enumerate(cameras, 1)}
    for rail, controls in rails:
        name = next(names[camera.id] for camera in cameras if camera.dynamics.rail == rail.id)
        objects[rail.id] = new_rail(scene, f"{name} Rail", (scale * controls).tolist())
        fill_group(part_settings(objects[rail.id]).rail, scaled(rail, scale), objects.get)
    for record in (scaled(camera, scale) for camera in cameras):
        camera = objects[record.id] = new_camera(scene, f"{names[record.id]} Camera", "FIXED", (0, 0, 0), (0, 1, 0))
        fill_group(
            part_settings(camera).camera, record._replace(animation=record.animation._replace(rate=0)), objects.get
        )
        _pose(camera, record)
    for zone, prism in zones:
        outline = scale * np.column_stack([prism.corners, np.full(len(prism.corners), prism.bottom)])
        objects[zone.id] = new_prism(
            scene, names[zone.camera], "ZONE", outline.tolist(), scale * (prism.top - prism.bottom)
        )
        region = part_settings(objects[zone.id]).region
        region.camera, region.priority = objects[zone.camera], zone.priority
    for (source, goal), blend in sorted(plan.blends.items()):
        if objects[goal].is_editable:
            changes.keep(settings := part_settings(objects[goal]).camera, "transitions")
            fill_group(settings.transitions.add(), model.Transition(source, blend), objects.get)
    return PlacementResult(
        [objects[camera.id] for camera in cameras],
        [objects[zone.id] for zone, _ in zones],
        [objects[rail.id] for rail, _ in rails],
        plan.audit.good_share,
    )


def _finish(reading: Reading) -> None:
    """Remember the player, and clear the results of the last check and audit, which are outdated now."""
    settings = stamp(level_settings(reading.layout.scene))
    if reading.layout.player and not settings.player:
        settings.player = reading.layout.player.part.obj
    settings.is_checked = False
    settings.problems.clear()
    stamp(settings.floor).heat_map = None
