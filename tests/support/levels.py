"""Small levels and walks, without Blender."""

import math

import numpy as np

from camon_addon.levels import model
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.situation import Sighting, Situation
from camon_addon.levels.model import Blend, Camera, Dynamics, Pose, Vector
from camon_addon.levels.vectors import cross

BOX = (0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3)
UNDAMPED = {f"damping_{axis}": 0 for axis in ("sideways", "vertical", "depth", "aim")}
LOCKED = {"yaw_mode": "fixed", "pitch_mode": "fixed"}


def box(left, right, front=-50, back=50, low=0, high=3):
    corners = tuple(Vector(x, y, z) for x in (left, right) for y in (front, back) for z in (low, high))
    return {"vertices": corners, "triangles": BOX}


def zone(name, camera, left=-50, right=50, **more):
    return model.Zone(name, name, camera=camera, **box(left, right))._replace(**more)


def gradient(name, start_camera, end_camera, left, right, **more):
    planes = (model.Plane(Vector(x, 0, 0), Vector(1, 0, 0)) for x in (left, right))
    return model.Gradient(
        name, *planes, name, start_camera=start_camera, end_camera=end_camera, **box(left, right), **more
    )


def fixed(name, eye=(0, -8, 3), at=(0, 0, 1), time=1.0, fov=45.0, **more):
    x, y, z = np.subtract(at, eye)
    angles = math.degrees(math.atan2(-x, y)), math.degrees(math.atan2(z, math.hypot(x, y)))
    return Camera(name, name, pose=Pose(Vector(*eye), *angles, vertical_fov=fov), blend=Blend(time), **more)


def dynamic(name, eye=(0, -8, 3), at=(0, 0, 1), **settings):
    return fixed(name, eye, at, kind="dynamic", dynamics=Dynamics(**settings))


def rail(points, closed=False, **more):
    points = np.array([*points, points[0]] if closed else points, dtype=float)
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    places = np.linspace(0, along[-1], math.ceil(along[-1] / 0.1), endpoint=not closed)
    sampled = np.column_stack([np.interp(places, along, column) for column in points.T])
    return model.Rail("rail", "rail", closed=closed, points=tuple(Vector(*point) for point in sampled.tolist()), **more)


def level(*items):
    """The player's middle is a metre above where it stands."""
    items = (model.Target("player", offset=Vector(0, 0, 1), radius=0.9), *items)
    lists = {name: tuple(i for i in items if f"{type(i).__name__.lower()}s" == name) for name in model.LISTS}
    return model.EMPTY_LEVEL._replace(player="player", **lists)


def at(x, y=0.0, z=0.0, airborne=False, **more):
    return Situation({"player": Sighting((x, y, z), airborne)}, **more)


def along(*keys):
    """A walk through (time, x, y) keys."""
    times, xs, ys = zip(*keys, strict=True)
    return lambda time: at(float(np.interp(time, times, xs)), float(np.interp(time, times, ys)))


def play(of, walk, seconds, fps=60, aspect=None, each=None):
    """The views, or what `each` makes of the director after every step."""
    director, results = Director(of, aspect), []
    for frame in range(round(seconds * fps) + 1):
        view = director.step(walk(frame / fps), 1 / fps)
        results.append(each(director) if each else view)
    return results


def eyes(views):
    return np.array([view.position for view in views])


def steps(views):
    return np.linalg.norm(np.diff(eyes(views), axis=0), axis=1)


def on_screen(view, point, aspect=16 / 9):
    x, y, depth = np.array([cross(view.forward, view.up), view.up, view.forward]) @ np.subtract(point, view.position)
    half = view.ortho_height / 2 if view.orthographic else depth * math.tan(math.radians(view.vertical_fov) / 2)
    return np.array([x / aspect, y]) / half / 2 + 0.5


def middle(situation):
    return np.add(situation.targets["player"].position, (0, 0, 1))
