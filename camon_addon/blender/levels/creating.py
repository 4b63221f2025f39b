"""Creating zones, fields, rails, cameras, targets and groups."""

import math
from collections.abc import Sequence

import bmesh
import bpy
import numpy as np
from bpy.types import ID, Mesh, Object, Scene, VertexGroup, ViewLayer
from mathutils import Matrix, Vector

from ...core.errors import CamOnError
from ...geometry.arrays import distances_along, interpolate
from ...levels import model
from ..data.narrowing import camera_data, instance_of, mesh_of
from ..data.units import metres_per_unit
from ..data.versions import stamp
from ..properties.access import level_settings, part_settings, scene_of
from ..properties.game_camera import CameraKind
from ..properties.part_roles import FOLLOW, PartRole, adopt
from ..properties.shot import CamOnShot
from ..properties.stored_report import stored_report
from .poses import set_lens
from .reading.bodies import measure
from .settings_transfer import fill_group, record_from

COLLECTION = "CamOn Level"
Triple = Sequence[float]
FLOOR_CELLS = 12  # along each side of a new painted field
ORBIT_FOV = 60  # degrees
RAIL_STEP = 1.0  # metres between the points of a rail made from a shot


def new_object(scene: Scene, name: str, data: ID | None, role: PartRole, location: Triple = (0, 0, 0)) -> Object:
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    own = (child for child in scene.collection.children if child.name.startswith(COLLECTION) and child.is_editable)
    if (collection := next(own, None)) is None:
        scene.collection.children.link(collection := bpy.data.collections.new(COLLECTION))
    collection.objects.link(obj)
    if role != "NONE":
        adopt(obj, role, scene)
    stamp(level_settings(scene))
    return obj


def new_prism(scene: Scene, name: str, role: PartRole, outline: Sequence[Triple], height: float) -> Object:
    """Extrude an outline upwards. The origin is on its floor, so that scaling it changes only the top."""
    corners = np.array(outline, dtype=float).reshape(-1, 3)
    if len(corners) < 3 or np.linalg.matrix_rank(corners[:, :2] - corners[0, :2], tol=1e-6) < 2 or height <= 0:
        raise CamOnError("A zone needs a height, and at least three corners that are not in one line.")
    origin, builder = corners.mean(axis=0), bmesh.new()
    low, high = ([builder.verts.new(corner - origin + (0, 0, z)) for corner in corners] for z in (0, height))
    for face in (low, high, *((low[i - 1], low[i], high[i], high[i - 1]) for i in range(len(low)))):
        builder.faces.new(face)
    bmesh.ops.recalc_face_normals(builder, faces=list(builder.faces))
    return new_object(scene, name, _mesh_from(builder, name), role, origin.tolist())


def new_box(scene: Scene, name: str, role: PartRole, location: Triple, size: Triple) -> Object:
    corners = [(x * size[0] / 2, y * size[1] / 2, 0) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return new_prism(scene, name, role, np.add(corners, tuple(location)).tolist(), size[2])


def new_floor(scene: Scene, name: str, location: Triple, size: Triple, cells: int = FLOOR_CELLS) -> Object:
    builder = bmesh.new()
    stretch = Matrix.Diagonal((*size[:2], 1, 1))
    bmesh.ops.create_grid(builder, x_segments=cells, y_segments=cells, size=0.5, matrix=stretch)
    return new_object(scene, name, _mesh_from(builder, name), "PAINTING", location)


def _mesh_from(builder: bmesh.types.BMesh, name: str) -> Mesh:
    mesh = bpy.data.meshes.new(name)
    builder.to_mesh(mesh)
    builder.free()
    return mesh


def add_layer(field: Object, camera: Object | None, weight: float = 0.0) -> VertexGroup:
    region = part_settings(field).region
    layer, group = stamp(region.layers.add()), field.vertex_groups.new(name=camera.name if camera else "Camera")
    layer.camera, layer.vertex_group, region.active_layer = camera, group.name, len(region.layers) - 1
    if weight:
        group.add(range(len(mesh_of(field).vertices)), weight, "REPLACE")
    return group


def new_camera(scene: Scene, name: str, kind: CameraKind, eye: Triple, look_at: Triple) -> Object:
    data, metres = bpy.data.cameras.new(name), metres_per_unit(scene)
    set_lens(data, model.Pose().vertical_fov, model.Pose().ortho_height / metres)
    data.clip_start, data.clip_end, data.display_size = 0.1 / metres, 1000 / metres, 0.5 / metres
    camera = new_object(scene, name, data, "CAMERA", eye)
    camera.rotation_euler = (Vector(look_at) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
    part_settings(camera).camera.kind = kind
    return camera


def set_up_orbit(camera: Object, scene: Scene) -> None:
    """Make an orbit camera like the level's default one, so that a zone changes only what is meant."""
    settings, default = part_settings(camera).camera, level_settings(scene).default_camera
    settings.walls.avoids, settings.field_of_view = True, math.radians(ORBIT_FOV)
    if (
        default
        and default != camera
        and default.type == "CAMERA"
        and (like := part_settings(default).camera).kind == "ORBIT"
    ):
        for name, record in (("orbit", model.Orbit), ("walls", model.Walls)):
            fill_group(getattr(settings, name), record_from(record, getattr(like, name), 1), lambda _: None)
        settings.field_of_view, camera_data(camera).clip_start = like.field_of_view, camera_data(default).clip_start
        camera.rotation_euler = default.matrix_world.to_euler()


def camera_over(scene: Scene, region: Object, side: float = -1) -> Object:
    """Add a panning camera high in a front corner: inside the region, and so likely inside its room."""
    corners = np.array([region.matrix_world @ vertex.co for vertex in mesh_of(region).vertices] or [region.location])
    low, high, metres = corners.min(axis=0), corners.max(axis=0), metres_per_unit(scene)
    middle = (low + high) / 2
    eye = middle + 0.85 * (corners[np.argmax(corners @ [side, -1.01, 0])] - middle)
    eye[2], middle[2] = low[2] + max(0.9 * (high - low)[2], 2.5 / metres), low[2] + 1 / metres
    return new_camera(scene, f"{region.name} Camera", "DYNAMIC", eye.tolist(), middle.tolist())


def new_rail(scene: Scene, name: str, points: Sequence[Triple], is_closed: bool = False) -> Object:
    places = np.array(points, dtype=float).reshape(-1, 3)
    if len(np.unique(places, axis=0)) < 2:
        raise CamOnError("A rail needs at least two points in different places.")
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, spline, origin = "3D", curve.splines.new("BEZIER"), places.mean(axis=0)
    spline.bezier_points.add(len(places) - 1)
    for point, place in zip(spline.bezier_points, places - origin, strict=True):
        point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
    spline.use_cyclic_u = is_closed
    return new_object(scene, name, curve, "RAIL", origin.tolist())


def camera_on(scene: Scene, rail: Object, points: Sequence[Triple]) -> Object:
    camera = new_camera(scene, f"{rail.name} Camera", "DYNAMIC", points[0], points[1])
    part_settings(camera).camera.dynamics.rail = rail
    return camera


def rail_from_shot(shot: CamOnShot) -> tuple[Object, Object]:
    """Add a rail along the shot's longest stretch without a cut, and a camera with the shot's lens on it."""
    report, scene = stored_report(shot), scene_of(shot)
    if report is None:
        raise CamOnError(f"{shot.name!r} is not solved. Solve it first.")
    pieces = np.split(np.array(report.path), [cut - report.first_frame for cut in report.cuts])
    steps = [distances_along(piece) for piece in pieces]
    path, along = max(zip(pieces, steps, strict=True), key=lambda pair: pair[1][-1])
    step = RAIL_STEP / metres_per_unit(scene)
    if along[-1] < 0.1 * step:
        raise CamOnError(f"The camera of {shot.name!r} stays in one place, so it gives no rail. Use a fixed camera.")
    places = np.linspace(0, along[-1], math.ceil(along[-1] / step) + 1)
    points = interpolate(places, along, path).tolist()
    rail = new_rail(scene, f"{shot.name} Rail", points)
    camera = camera_on(scene, rail, points)
    if shot.camera:
        for name in ("sensor_fit", "sensor_width", "sensor_height", "lens"):
            setattr(camera.data, name, getattr(shot.camera.data, name))
    return rail, camera


def new_target(
    scene: Scene, name: str, location: Triple = (0, 0, 0), follows: Object | None = None, bone: str = ""
) -> Object:
    target = new_object(scene, name, None, "TARGET", location)
    target.empty_display_size = part_settings(target).target.radius
    constraint = instance_of(bpy.types.CopyLocationConstraint, target.constraints.new("COPY_LOCATION"))
    constraint.name, constraint.target, constraint.subtarget = FOLLOW, follows, bone
    return target


def target_on(view_layer: ViewLayer, character: Object) -> Object:
    """Add a target that follows a character, as large as the character and at its middle."""
    target = new_target(scene_of(view_layer), f"{character.name} Target", follows=character)
    if size := measure(character, view_layer, np.array(character.matrix_world.translation)):
        part_settings(target).target.offset, part_settings(target).target.radius = (0, 0, size[0]), size[1]
    return target


def new_group(scene: Scene, name: str, members: Sequence[Object], location: Triple = (0, 0, 0)) -> Object:
    group = new_object(scene, name, None, "GROUP", location)
    group.empty_display_type = "CIRCLE"
    for member in members:
        stamp(part_settings(group).members.add()).target = member
    return group
