"""Other formats of a sequence. Each is a linked copy of the scene, with an aspect ratio and cameras of its own."""

import re

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...core.errors import CamOnError
from ...core.progress import Work, portion
from ...shots.report import Outcome
from ..data.narrowing import camera_data
from ..data.transaction import Transaction, transaction
from ..properties.access import scene_of, scene_settings
from ..properties.scene_checks import check_scene
from ..properties.shot import CamOnShot
from ..properties.shot_queries import frame_range, is_shot_ready, ready_shots, shots_of
from .rigs.copying import plain_copy
from .sequence import solve_all
from .stored.shot_list import remove_shot

MOST_OBLONG = 4
# What would make a shot do more than ride with its original.
SWITCHED_OFF = (
    "locked",
    "use_rough_move",
    "use_lens",
    "keep_line",
    "avoid_jump_cut",
    "use_min_height",
    "use_max_height",
)


def add_format(view_layer: ViewLayer, aspect: str) -> Work[Scene]:
    """Return a new scene with the same cuts, whose cameras go where the original's do and frame afresh."""
    original, (width, height) = scene_of(view_layer), _sides(aspect)
    check_scene(original)
    original = scene_settings(original).format_of or original
    if not ready_shots(original):
        raise CamOnError("There is no solved shot to reframe. Solve the shots first.")
    if bpy.data.scenes.get(name := f"{original.name[:50]} {width:g}x{height:g}"):
        raise CamOnError(f"The format {name!r} exists already. Solve its shots again, or delete that scene first.")
    with transaction(removes_new_data=True) as changes:
        scene = original.copy()
        changes.remove_on_failure(scene)
        scene.name, scene_settings(scene).format_of = name, original
        scene.use_fake_user = True  # or Blender 5 does not save it, unless a window shows it
        _set_aspect(scene, width / height)
        scene.render.filepath = f"{scene.render.filepath}{width:g}x{height:g}_"  # or it would render over the original
        own_layer = scene.view_layers.get(view_layer.name) or scene.view_layers[0]
        yield from portion(_give_own_cameras(original, own_layer, f"{width:g}x{height:g}", changes), 0, 0.1)
        outcomes: list[Outcome] = yield from portion(solve_all(scene, own_layer), 0.1, 1)
        if errors := [outcome.error for outcome in outcomes if outcome.error]:
            raise CamOnError(errors[0])
    return scene


def _sides(aspect: str) -> tuple[float, float]:
    match = re.fullmatch(r"\s*(\d{1,4}(?:\.\d{1,4})?)\s*[:x×]\s*(\d{1,4}(?:\.\d{1,4})?)\s*", aspect)
    width, height = map(float, match.groups()) if match else (0, 0)
    if not (0 < width <= MOST_OBLONG * height and height <= MOST_OBLONG * width):
        raise CamOnError(
            f"{aspect[:40]!r} is no format. Give width:height, such as 9:16 or 1:1, up to {MOST_OBLONG}:1."
        )
    return width, height


def _set_aspect(scene: Scene, aspect: float) -> None:
    """The shorter side keeps its pixels. Both are even, as video needs."""
    render = scene.render
    shorter = min(render.resolution_x, render.resolution_y)
    render.resolution_x, render.resolution_y = (2 * round(shorter * max(1, each) / 2) for each in (aspect, 1 / aspect))
    render.pixel_aspect_x = render.pixel_aspect_y = 1
    render.use_border = False


def _give_own_cameras(original: Scene, view_layer: ViewLayer, suffix: str, changes: Transaction) -> Work[None]:
    """Every camera that is shown gets a copy with its move, so frames without a shot keep their picture."""
    scene = scene_of(view_layer)
    for index in reversed([index for index, shot in enumerate(shots_of(scene)) if not is_shot_ready(shot)]):
        remove_shot(scene, index)
    ends = [scene.frame_start, scene.frame_end, *(end for shot in shots_of(scene) for end in frame_range(shot))]
    copies: dict[Object, Object] = {}
    for viewer in (*shots_of(scene), *scene.timeline_markers, scene):
        if (camera := viewer.camera) is None or camera.type != "CAMERA":
            continue
        if camera not in copies:
            name, frames = f"{camera.name[:50]} {suffix}", range(min(ends), max(ends) + 1)
            copies[camera] = yield from plain_copy(camera, name, view_layer, frames, changes)
            _keep_height_of_view(copies[camera], original)
        viewer.camera = copies[camera]
        if isinstance(viewer, CamOnShot):
            _ride_with(viewer, camera)


def _keep_height_of_view(camera: Object, original: Scene) -> None:
    data, render = camera_data(camera), original.render
    aspect = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    if data.sensor_fit != "VERTICAL" and data.type == "PERSP":
        data.sensor_height = data.sensor_width / (aspect if data.sensor_fit == "HORIZONTAL" else max(1, aspect))
        data.sensor_fit = "VERTICAL"


def _ride_with(shot: CamOnShot, camera: Object) -> None:
    if not shot.subjects or shot.motion == "WALK_THROUGH":  # it looks where the original does
        shot.locked = True
        return
    for name in SWITCHED_OFF:
        setattr(shot, name, False)
    shot.motion, shot.leader, shot.solver, shot.opening, shot.use_zoom = "WITH_CAMERA", camera, "HYBRID", "CUT", False
    for rows in (shot.pins, shot.volume_limits):
        rows.clear()
    shot.result.alternatives = shot.result.rough_move = ""
