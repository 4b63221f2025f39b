"""Cameras on a mount: a tripod, a straight dolly or an orbit. Each is a few numbers, optimised over the whole shot."""

from typing import Protocol

import numpy as np
from scipy.optimize import differential_evolution

from ...core.errors import CamOnError
from ...core.progress import Progress, Work
from ...geometry.arrays import Floats, Ints, distances_along, length, unit
from ...geometry.curves import smoothed
from ...geometry.rotations import direction_of, yaw_pitch_roll
from ..reach import overview_distance
from ..scene import ShotScene
from ..search.path_cost import path_cost
from ..search.viewpoints import ViewpointSearch
from .along_curve import ride_rail

POPULATION = 40
ROUNDS, GENERATIONS_A_ROUND = 8, 8
LEAST_DOLLY_TRAVEL = 0.2  # camera distances: a dolly shot should be seen to move
PIN_TOLERANCE = 0.15  # camera distances that the best mount may miss a pin by, before it is moved onto it


class Support(Protocol):
    bounds: Floats  # (2, genes)

    def seeds(self, rng: np.random.Generator) -> Floats: ...

    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        """Places (t, n, 3) for genes (n, genes)."""
        ...


def find_mounted_path(scene: ShotScene) -> Work[tuple[Floats, Floats | None]]:
    """Eyes on every frame and, for a static camera, its yaw and pitch."""
    shot, every_frame = scene.shot, np.arange(scene.shot.frame_count)
    if shot.motion.kind == "curve":
        return _onto_pins(scene, (yield from ride_rail(scene))), None
    if shot.pins and shot.motion.kind in ("static", "pan"):
        return _pinned_tripod(scene)
    mount = {"static": Tripod, "pan": Tripod, "dolly": DollyMount, "orbit": Orbit}[shot.motion.kind](scene)
    genes = yield from _optimise(scene, mount)
    eyes = mount.eyes(genes[None], every_frame)
    if shot.motion.kind == "static":
        frames = _sample_frames(scene)
        return eyes[:, 0], _aims(scene, genes[None], frames, eyes[frames])[0, 0, :2]
    return _onto_pins(scene, eyes[:, 0]), None


def _sample_frames(scene: ShotScene, a_second: float = 4, most: int = 48) -> Ints:
    shot = scene.shot
    count = int(np.clip(shot.frame_count / shot.fps * a_second * scene.guide.pace, 6, most))
    regular = np.linspace(0, shot.frame_count - 1, count).round().astype(int)
    return np.union1d(regular, np.array([pin.frame for pin in shot.pins], dtype=int))


def _optimise(scene: ShotScene, mount: Support) -> Work[Floats]:
    rng, frames = np.random.default_rng(scene.shot.seed), _sample_frames(scene)

    def cost(genes: Floats, frames: Ints = frames) -> Floats:
        eyes = mount.eyes(genes, frames)
        return path_cost(scene, frames, eyes, _aims(scene, genes, frames, eyes))

    seeds, seed_costs = mount.seeds(rng).clip(*mount.bounds), []
    for part in np.array_split(seeds, 1 + len(seeds) // 100):
        yield Progress(0, "Placing the camera")
        seed_costs.append(cost(part))
    population = seeds[np.argsort(np.concatenate(seed_costs), kind="stable")[:POPULATION]]
    for done in range(ROUNDS):
        yield Progress((done + 1) / (ROUNDS + 1), "Placing the camera")
        if done == ROUNDS // 2:  # what happens between the sampled frames joins them if it matters
            frames = np.union1d(frames, _worst_frames(scene, mount, population[:1]))
        population = differential_evolution(
            lambda genes, frames=frames: cost(genes.T, frames),
            list(mount.bounds.T),
            strategy="currenttobest1bin",
            init=population,  # pyright: ignore[reportArgumentType]
            maxiter=GENERATIONS_A_ROUND,
            recombination=0.9,
            tol=0,
            polish=False,
            vectorized=True,
            updating="deferred",
            rng=rng,
        ).population
    return population[cost(population, _sample_frames(scene, a_second=15, most=300)).argmin()]


def _worst_frames(scene: ShotScene, mount: Support, genes: Floats) -> Ints:
    frames = _sample_frames(scene, a_second=15, most=900)
    eyes = mount.eyes(genes, frames)
    each = path_cost(scene, frames, eyes, _aims(scene, genes, frames, eyes), by_frame=True)[:, 0]
    return np.array(
        [part[each[np.searchsorted(frames, part)].argmax()] for part in np.array_split(frames, 6) if len(part)]
    )


def _aims(scene: ShotScene, genes: Floats, frames: Ints, eyes: Floats) -> Floats:
    aims = scene.aim(frames, eyes)
    if scene.shot.motion.kind == "static":
        aims[..., :2] = np.unwrap(aims[..., :2], axis=0).mean(axis=0) + genes[:, 3:] / scene.shot.lens.zoom[0]
    return aims


def _box(scene: ShotScene) -> Floats:
    guide, reach = scene.guide, max(2 * scene.guide.distance.max(), overview_distance(scene.shot, scene.guide))
    corners = np.array([guide.centre.min(axis=0) - reach, guide.centre.max(axis=0) + reach])
    allowed = scene.confines.project(np.zeros(1, int), guide.centre[None, :1])[0]
    places = np.concatenate([corners, allowed - reach, allowed + reach, *(pin.eye[None] for pin in scene.shot.pins)])
    return np.array([places.min(axis=0), places.max(axis=0)])


def _viewpoints(scene: ShotScene, frame: int, count: int) -> Floats:
    found = ViewpointSearch(scene).survey(frame)
    return found.eyes[np.argsort(found.costs, kind="stable")[:count]]


def _overviews(scene: ShotScene, rng: np.random.Generator, count: int) -> Floats:
    """Places from which much of the subjects' path is seen."""
    centre = scene.guide.centre
    distances = overview_distance(scene.shot, scene.guide) * rng.uniform(0.25, 1, (count, 1))
    places = (centre.min(axis=0) + centre.max(axis=0)) / 2 + distances * direction_of(
        rng.uniform(-np.pi, np.pi, count), rng.uniform(0, 0.8, count) ** 2
    )
    return scene.confines.project(np.zeros(1, int), places[None])[0]


class Tripod:
    """Genes: the place, and for a static camera how far it looks aside from the subjects' mean, in frames."""

    def __init__(self, scene: ShotScene) -> None:
        self._scene = scene
        aside = np.array([[-0.4] * 2, [0.4] * 2]) if scene.shot.motion.kind == "static" else np.empty((2, 0))
        self.bounds = np.hstack([_box(scene), aside])

    def seeds(self, rng: np.random.Generator) -> Floats:
        frames = np.linspace(0, self._scene.shot.frame_count - 1, 4).astype(int)
        places = np.concatenate([_overviews(self._scene, rng, 200), *(_viewpoints(self._scene, f, 70) for f in frames)])
        return np.hstack([places, rng.normal(0, 0.03, (len(places), self.bounds.shape[1] - 3))])

    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        return np.broadcast_to(genes[:, :3], (len(frames), len(genes), 3))


class DollyMount:
    """Genes: the track's two ends, and the inner control values of a Bézier curve that times the move along it."""

    def __init__(self, scene: ShotScene) -> None:
        self._scene = scene
        self.bounds = np.hstack([_box(scene), _box(scene), [[0, 0], [1, 1]]])

    def seeds(self, rng: np.random.Generator) -> Floats:
        scene, count = self._scene, 200
        centre = scene.guide.centre
        near = [rng.choice(_viewpoints(scene, frame, 150), count) for frame in (0, len(centre) - 1)]
        far, travel = _overviews(scene, rng, count), centre[-1] - centre[0]
        starts = np.concatenate([near[0], near[0], far - travel / 2])
        ends = np.concatenate([near[0] + travel, near[1], far + travel / 2])
        ends += rng.normal(0, 0.05 * scene.guide.scale, ends.shape)
        return np.hstack([starts, ends, rng.normal([1 / 3, 2 / 3], 0.1, (len(ends), 2))])

    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        time = (frames / max(1, self._scene.shot.frame_count - 1))[:, None]
        progress = 3 * time * (1 - time) * ((1 - time) * genes[:, 6] + time * genes[:, 7]) + time**3
        track = genes[:, 3:6] - genes[:, :3]
        track = unit(track) * np.maximum(length(track), LEAST_DOLLY_TRAVEL * self._scene.guide.scale)[:, None]
        return genes[:, :3] + progress[..., None] * track


class Orbit:
    """Genes: the azimuth half-way, the elevation, the logarithm of the distance, and by its sign the direction."""

    def __init__(self, scene: ShotScene) -> None:
        self._scene = scene
        self.bounds = np.array([[-2 * np.pi, -1.4, -1.5, -1], [2 * np.pi, 1.4, 0.7, 1]])
        self._pivot = smoothed(scene.guide.centre, 0.5 * scene.shot.fps / scene.guide.pace)

    def seeds(self, rng: np.random.Generator) -> Floats:
        return rng.uniform([-np.pi, -0.2, -1, -1], [np.pi, 1, 0.3, 1], (500, 4))

    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        shot = self._scene.shot
        sweep = shot.motion.orbit_angle * (frames / max(1, shot.frame_count - 1) - 0.5)[:, None]
        directions = direction_of(genes[:, 0] + np.where(genes[:, 3] < 0, -sweep, sweep), genes[:, 1])
        return self._pivot[frames, None] + self._scene.guide.scale * np.exp(genes[:, 2:3]) * directions


def _pinned_tripod(scene: ShotScene) -> tuple[Floats, Floats | None]:
    is_static = scene.shot.motion.kind == "static"
    first, *others = sorted(scene.shot.pins, key=lambda pin: not pin.strict)
    for pin in (pin for pin in others if pin.strict):
        turns = is_static and not np.allclose(pin.rotation, first.rotation, atol=1e-3)
        if turns or length(pin.eye - first.eye) > 1e-4 * scene.guide.scale:
            raise CamOnError(_cannot_meet(scene, pin.label))
    return np.tile(first.eye, (scene.shot.frame_count, 1)), yaw_pitch_roll(first.rotation)[:2] if is_static else None


def _onto_pins(scene: ShotScene, eyes: Floats) -> Floats:
    """The search comes close to the pins; the least bending that will do makes it exact."""
    pins = [pin for pin in scene.shot.pins if pin.strict]
    if not pins:
        return eyes
    frames = [pin.frame for pin in pins]
    misses = np.array([pin.eye for pin in pins]) - eyes[frames]
    if length(misses).max() > PIN_TOLERANCE * scene.guide.scale:
        raise CamOnError(_cannot_meet(scene, pins[length(misses).argmax()].label))
    # Against distance travelled, so that two pins leave a straight track straight.
    travelled = distances_along(eyes) / scene.guide.scale
    powers = np.vander(travelled, len(pins))
    return eyes + powers @ np.linalg.lstsq(powers[frames], misses, rcond=None)[0]


def _cannot_meet(scene: ShotScene, label: str) -> str:
    return (
        f"{scene.shot.motion.kind.title()} motion cannot pass through {label}. Move or remove it, or use Free motion."
    )
