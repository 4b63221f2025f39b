"""A part of the level as coloured lines, faces and labels, for the viewport to draw."""

from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object
from numpy.typing import ArrayLike

from ....geometry.arrays import UP, Floats, Ints, transform, unit
from ....geometry.meshes import edges_of
from ....levels import model
from ....levels.director.zone_query import gradient_share
from ...properties.level import CamOnTarget
from ...properties.part_roles import REGIONS
from ..reading.layout import region_cameras
from ..reading.moments import Moment
from ..reading.parts import Part, Parts
from ..reading.shapes import Shape, gradient_planes, shape_of

NO_CAMERA = (1.0, 0.1, 0.1)
FILL, FIELD_FILL, LINE, LINK, SWITCHED_OFF = 0.06, 0.3, 0.9, 0.5, 0.3  # opacities
INSET = 0.02  # keeps faces from flickering against the floors and walls that they lie on
GRADIENT_TRIANGLES = 700


@dataclass
class Sketch:
    """What the overlay draws. Lines and faces are (n, 7) arrays of positions and RGBA colours."""

    lines: list[Floats] = field(default_factory=list)
    faces: list[Floats] = field(default_factory=list)
    labels: list[tuple[Floats, str, tuple[float, ...]]] = field(default_factory=list)
    dollies: list[Floats] = field(default_factory=list)


def is_region(part: Part) -> bool:
    return part.role in REGIONS and part.obj.type == "MESH"


def linked_to(part: Part, parts: Parts) -> list[Part | None]:
    """Return the parts that its sketch has lines to, and after those a gradient's two planes."""
    settings, pointers = part.settings, []
    if is_region(part):
        pointers = region_cameras(part)
        if part.role == "GRADIENT":
            pointers += [settings.region.start_plane, settings.region.end_plane]
    elif part.role == "GROUP":
        pointers = [member.target for member in settings.members]
    elif part.role == "CAMERA" and settings.camera.kind == "DYNAMIC":
        pointers = [settings.camera.dynamics.rail]
    return [parts.find(obj, part) for obj in pointers]


class PartSketcher:
    """Sketches one part at a time. It caches shapes, since most edits leave them as they were."""

    def __init__(self) -> None:
        self._shapes: dict[int, tuple[Shape, Ints]] = {}

    def forget(self, obj: Object) -> None:
        self._shapes.pop(obj.session_uid, None)

    def sketch(self, part: Part, linked: list[Part | None]) -> Sketch:
        sketch, now = Sketch(), Moment()
        others, planes = (linked[:2], linked[2:]) if part.role == "GRADIENT" else (linked, [])
        if is_region(part):
            self._region(sketch, part, others, [plane and now.world(plane) for plane in planes])
        elif part.role == "TARGET":
            rings = _rings(now.world(part)[:3, 3], part.settings.target)
            sketch.lines.append(_painted(rings, part.obj.color[:3], LINK))
        for other in filter(None, others):
            ends = np.array([now.world(part)[:3, 3], now.world(other)[:3, 3]])
            sketch.lines.append(_painted(ends, _colour(part if part.role == "CAMERA" else other), LINK))
        return sketch

    def _region(self, sketch: Sketch, part: Part, cameras: list[Part | None], planes: list[Floats | None]) -> None:
        if part.obj.session_uid not in self._shapes:
            shape = shape_of(part.obj, None)
            self._shapes[part.obj.session_uid] = shape, _outline(shape)
        shape, outline = self._shapes[part.obj.session_uid]
        matrix, region = Moment().world(part), part.settings.region
        if not len(shape.triangles):
            return
        colours = np.array([_colour(camera) for camera in cameras or [None]])
        strength = 1 if region.enabled else SWITCHED_OFF
        vertices = transform(matrix, shape.vertices)
        corners = (vertices + INSET * (vertices.mean(axis=0) - vertices))[shape.triangles]
        if part.role == "GRADIENT":
            start, end = gradient_planes(part, shape.vertices, matrix, planes)
            points, gradient = _subdivided(corners), model.Gradient("", start, end)
            shares = np.array([[gradient_share(gradient, point)] for point in points.tolist()])
            mixed = colours[0] + shares * (colours[1] - colours[0])
            sketch.faces.append(_painted(points, mixed, FIELD_FILL * strength / 2))
        elif part.role == "PAINTING" and shape.weights.shape[1] == len(cameras) > 0 and part.obj.mode != "WEIGHT_PAINT":
            weights = shape.weights[shape.triangles.ravel()]
            total = weights.sum(axis=1, keepdims=True)
            lifted = corners.reshape(-1, 3) + 0.002 * np.ptp(vertices, axis=0).max() * UP
            mixed = weights @ colours / total.clip(1e-9)
            sketch.faces.append(_painted(lifted, mixed, 2 * FIELD_FILL * strength * (total > 0)))
        elif part.role == "ZONE":
            sketch.faces.append(_painted(corners.reshape(-1, 3), colours[0], FILL * strength))
        sketch.lines.append(_painted(vertices[outline], colours.mean(axis=0), LINE * strength))
        top = np.append(vertices[:, :2].mean(axis=0), vertices[:, 2].max())
        label = f"{part.obj.name}  ({region.priority}){'' if region.enabled else '  off'}"
        sketch.labels.append((top, label, (*(0.35 + 0.65 * colours.mean(axis=0)), 1.0)))


def _colour(camera: Part | None) -> tuple[float, ...]:
    return camera.obj.color[:3] if camera else NO_CAMERA


def _painted(points: Floats, colour: ArrayLike, opacity: ArrayLike) -> Floats:
    rows = np.empty((len(points), 7), dtype=np.float32)
    rows[:, :3], rows[:, 3:6], rows[:, 6:] = points, colour, opacity
    return rows


def _outline(shape: Shape) -> Ints:
    """Return the vertex indices of the edges that do not lie inside a flat face."""
    corners = shape.vertices[shape.triangles]
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    edges, uses = np.unique(edges_of(shape.triangles), axis=0, return_inverse=True)
    sums = np.zeros((len(edges), 3))
    np.add.at(sums, uses.ravel(), np.repeat(normals, 3, axis=0))
    return edges[np.linalg.norm(sums, axis=1) < 1.99].ravel()


def _subdivided(corners: Floats) -> Floats:
    while 4 * len(corners) < GRADIENT_TRIANGLES:
        six = np.concatenate([corners, (corners + np.roll(corners, -1, axis=1)) / 2], axis=1)
        corners = six[:, [[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]]].reshape(-1, 3, 3)
    return corners.reshape(-1, 3)


def _rings(origin: Floats, target: CamOnTarget) -> Floats:
    angles = np.linspace(0, 2 * np.pi, 25).repeat(2)[1:-1]
    ring = target.radius * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    return origin + np.array(target.offset) + np.concatenate([np.roll(ring, axis, axis=1) for axis in range(3)])
