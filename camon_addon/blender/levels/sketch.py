"""The level as coloured lines, faces and labels, for the viewport to draw."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...geometry.arrays import UP, Floats, transform, unit
from ...geometry.meshes import edges_of
from ...levels import model
from ...levels.dolly import Dolly
from ...levels.query import gradient_share
from ...levels.situation import Index, Situation, Sphere, Stage
from ..units import metres_per_unit
from .layout import region_cameras
from .moments import Moment
from .parts import Part, Parts, moves_itself
from .reading import gradient_planes
from .roles import REGIONS
from .shapes import Shape, sampled_rail, shape_of, vectors
from .transfer import settings_of
from .viewing import centre_of

NO_CAMERA = (1.0, 0.1, 0.1)
FILL, FIELD_FILL, LINE, LINK, SWITCHED_OFF = 0.06, 0.3, 0.9, 0.5, 0.3  # opacities
INSET = 0.02  # keeps faces from flickering against the floors and walls that they lie on
GRADIENT_TRIANGLES = 700
MOST_DOLLIES = 20


@dataclass
class Sketch:
    """Points are (n, 7): position and colour."""

    lines: list[Floats] = field(default_factory=list)
    faces: list[Floats] = field(default_factory=list)
    labels: list[tuple[Floats, str, tuple[float, ...]]] = field(default_factory=list)
    dollies: list[Floats] = field(default_factory=list)
    moves: bool = False  # with the timeline


class Sketcher:
    """Remembers shapes, since reading a thousand meshes for each move of one would be slow."""

    def __init__(self) -> None:
        self._shapes: dict[int, tuple[Shape, Floats]] = {}

    def forget(self, obj: Any) -> None:
        self._shapes.pop(obj.session_uid, None)

    def sketch(self, view_layer: Any) -> Sketch:
        parts, now, sketch = Parts(view_layer), Moment(), Sketch()
        shown = [part for part in parts.listed if part.selectable.visible_get(view_layer=view_layer)]
        for part in shown:
            cameras: list[Any] = []
            if part.role in REGIONS and part.obj.type == "MESH":
                cameras = [parts.find(camera, part) for camera in region_cameras(part)]
                self._region(sketch, part, cameras, parts, now)
            elif part.role == "TARGET":
                sketch.lines.append(
                    _painted(_rings(now.world(part)[:3, 3], part.settings.target), part.obj.color[:3], LINK)
                )
            elif part.role == "GROUP":
                cameras = [parts.find(member.target, part) for member in part.settings.members]
            elif part.role == "CAMERA" and part.settings.camera.kind == "DYNAMIC":
                cameras = [parts.find(part.settings.camera.dynamics.rail, part)]
            for other in filter(None, cameras):
                ends = np.array([now.world(part)[:3, 3], now.world(other)[:3, 3]])
                sketch.lines.append(_painted(ends, _colour(part if part.role == "CAMERA" else other), LINK))
            sketch.moves = sketch.moves or part.platform() is not None or moves_itself(part.obj)
        rails = [part for part in shown if part.role == "RAIL" and part.obj.type == "CURVE"]
        if rails and (player := view_layer.id_data.camon.level.player):
            sketch.dollies, sketch.moves = (
                _resting_dollies(rails, np.array(centre_of(player, view_layer)), view_layer),
                True,
            )
        return sketch

    def _region(self, sketch: Sketch, part: Part, cameras: list[Part | None], parts: Parts, now: Moment) -> None:
        if part.obj.session_uid not in self._shapes:
            shape = shape_of(part.obj, None)
            self._shapes[part.obj.session_uid] = shape, _outline(shape)
        (shape, outline), matrix, region = self._shapes[part.obj.session_uid], now.world(part), part.settings.region
        if not len(shape.triangles):
            return
        colours, strength = (
            np.array([_colour(camera) for camera in cameras or [None]]),
            1 if region.enabled else SWITCHED_OFF,
        )
        vertices = transform(matrix, shape.vertices)
        corners = (vertices + INSET * (vertices.mean(axis=0) - vertices))[shape.triangles]
        if part.role == "GRADIENT":
            own = [parts.find(plane, part) for plane in (region.start_plane, region.end_plane)]
            planes = gradient_planes(part, shape.vertices, matrix, [plane and now.world(plane) for plane in own])
            points, gradient = _subdivided(corners), model.Gradient("", planes[0], planes[1])
            shares = np.array([[gradient_share(gradient, point)] for point in points.tolist()])
            sketch.faces.append(
                _painted(points, colours[0] + shares * (colours[1] - colours[0]), FIELD_FILL * strength / 2)
            )
        elif part.role == "PAINTING" and shape.weights.shape[1] == len(cameras) > 0 and part.obj.mode != "WEIGHT_PAINT":
            weights = shape.weights[shape.triangles.ravel()]
            total = weights.sum(axis=1, keepdims=True)
            lifted = corners.reshape(-1, 3) + 0.002 * np.ptp(vertices, axis=0).max() * UP
            sketch.faces.append(
                _painted(lifted, weights @ colours / total.clip(1e-9), 2 * FIELD_FILL * strength * (total > 0))
            )
        elif part.role == "ZONE":
            sketch.faces.append(_painted(corners.reshape(-1, 3), colours[0], FILL * strength))
        sketch.lines.append(_painted(vertices[outline], colours.mean(axis=0), LINE * strength))
        top = np.append(vertices[:, :2].mean(axis=0), vertices[:, 2].max())
        label = f"{part.obj.name}  ({region.priority}){'' if region.enabled else '  off'}"
        sketch.labels.append((top, label, (*(0.35 + 0.65 * colours.mean(axis=0)), 1.0)))


def _colour(camera: Part | None) -> tuple[float, ...]:
    return camera.obj.color[:3] if camera else NO_CAMERA


def _painted(points: Floats, colour: Any, opacity: Any) -> Floats:
    rows = np.empty((len(points), 7), dtype=np.float32)
    rows[:, :3], rows[:, 3:6], rows[:, 6:] = points, colour, opacity
    return rows


def _outline(shape: Shape) -> Floats:
    """The ends of the edges that do not lie inside a flat face."""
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


def _rings(origin: Floats, target: Any) -> Floats:
    angles = np.linspace(0, 2 * np.pi, 25).repeat(2)[1:-1]
    ring = target.radius * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    return origin + np.array(target.offset) + np.concatenate([np.roll(ring, axis, axis=1) for axis in range(3)])


def _resting_dollies(rails: list[Part], player: Floats, view_layer: Any) -> list[Floats]:
    """Where each dolly near the player would start, bosses and extras aside."""
    metres, now, places = metres_per_unit(view_layer.id_data), Moment(), []
    stage, sphere = (
        Stage(Index(model.EMPTY_LEVEL), Situation(), 0.0, 1.0),
        Sphere(tuple((metres * player).tolist()), 1.0),
    )
    for part in sorted(rails, key=lambda rail: np.linalg.norm(now.world(rail)[:3, 3] - player))[:MOST_DOLLIES]:
        points, is_closed = sampled_rail(part.obj, metres * now.world(part), 0.5)
        if len(points) > 1:
            settings = settings_of(model.Rail, part.settings.rail, lambda *_: "", metres)
            dolly = Dolly(model.Rail("", **settings, points=vectors(points), closed=is_closed))
            places.append(np.array(dolly.advance(stage, sphere, 1.0, 0.0)) / metres)
    return places
