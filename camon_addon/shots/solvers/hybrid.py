"""The default solver: it plans a route for the whole shot by the shot's motion, then smooths and aims it."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline

from ...core.progress import Work, portion
from ...geometry.arrays import Floats, Ints, pieces
from ..model import Pin, Route, Trajectory
from ..scene import ShotScene
from ..search.holds import Fixed, still_aims, still_places
from ..search.pins import aims_through
from ..search.refine import THOROUGH, Effort, refine, samples_among
from .mending import mend


def solve_hybrid(scene: ShotScene) -> Work[Trajectory]:
    if scene.shot.rough:
        return (yield from mend(scene, scene.shot.rough))
    route = yield from portion(scene.shot.motion.kind.plan(scene), 0, 0.55)
    return (yield from portion(finish_route(scene, route), 0.55, 1))


def finish_route(scene: ShotScene, route: Route, effort: Effort = THOROUGH) -> Work[Trajectory]:
    """Smooth and aim a route."""
    count, eyes, cuts = scene.shot.frame_count, route.eyes, route.cuts
    pins = tuple(pin for pin in scene.shot.pins if np.allclose(eyes[pin.frame], pin.eye, 0, 1e-4 * scene.guide.scale))
    poses = []
    for frames in pieces(count, cuts):
        share = np.array([frames[0], frames[-1] + 1]) / count
        own_pins = [pin for pin in pins if frames[0] <= pin.frame <= frames[-1]]
        poses.append((yield from portion(_finish_take(scene, frames, route, own_pins, effort), *share)))
    whole = np.concatenate(poses)
    if zoom_range := scene.shot.motion.zoom_range:
        whole[:, 5] = whole[:, 5].clip(*zoom_range)
    return Trajectory(whole[:, :3], whole[:, 3:], cuts, tuple(pin for pin in pins if pin.strict))


def _finish_take(scene: ShotScene, frames: Ints, route: Route, pins: list[Pin], effort: Effort) -> Work[Floats]:
    """Return eyes and aims side by side, on every frame between two cuts."""
    pinned, is_free = np.array([pin.frame for pin in pins], dtype=int), scene.shot.motion.kind.is_free
    eyes, fixed_aim = route.eyes, route.fixed_aim
    stands = still_places(scene, frames, eyes) if route.stands is None else route.stands
    rests = still_aims(scene, frames, eyes, stands) if fixed_aim is None else stands
    samples = samples_among(scene, frames, np.union1d(pinned, frames[1:-1][np.diff(stands) | np.diff(rests)]), effort)
    aims = np.unwrap(scene.aim(samples, eyes[samples, None])[:, 0], axis=0)
    frozen = np.zeros((len(samples), 3 + aims.shape[1]), dtype=bool)
    strict = [pin for pin in pins if pin.strict]
    frozen[:, :3] = (not is_free) | np.isin(samples, pinned)[:, None]
    frozen[np.isin(samples, [pin.frame for pin in strict]), 3:5] = True
    if fixed_aim is None:
        aims = aims_through(strict, samples, aims, scene.shot.fps)
    else:
        aims[:, :2], frozen[:, 3:5] = np.broadcast_to(fixed_aim, (len(eyes), 2))[samples], True
    zoom_rests = rests if fixed_aim is None else scene.guide.stillness.is_calm[frames[:-1]]
    still = np.column_stack([stands, stands, stands, rests, rests, zoom_rests])[samples[:-1] - frames[0]]
    fixed = Fixed(frozen, still[:, : frozen.shape[1]])
    poses = yield from refine(scene, samples, eyes[samples], aims, fixed, effort)
    if len(samples) < len(frames):
        poses = _on_every_frame(samples, poses, fixed)
    return poses if is_free else np.hstack([eyes[frames], poses[:, 3:]])


def _on_every_frame(samples: Ints, poses: Floats, fixed: Fixed) -> Floats:
    """Interpolate by a spline that lies flat in the holds."""
    slopes = CubicSpline(samples, poses, bc_type="natural")(samples, 1)
    slopes[1:][fixed.still] = slopes[:-1][fixed.still] = 0
    return CubicHermiteSpline(samples, poses, slopes)(np.arange(samples[0], samples[-1] + 1))
