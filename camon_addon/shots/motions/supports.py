"""The search that the tripod, the dolly and the orbit share: the best of many set-ups, each improved step by step.

Nothing random in it depends on the shot's settings or length, so a small change gives a small change.
"""

from abc import ABC, abstractmethod
from functools import cached_property, partial

import numpy as np

from ...core.progress import Progress, Work
from ...geometry.arrays import TINY, Floats, Ints, interpolate, length
from ...geometry.rotations import angles_of, direction_of
from ...optimize.pattern_search import PatternSearch
from ..model import Route
from ..reach import overview_distance
from ..scene import ShotScene
from ..search.path_cost import WALLED_OFF, cost_in_the_open, cost_of_obstacles, framing_cost, surroundings
from ..search.pins import onto_pins
from .room import Room, clear_of_walls, short_of_walls

AZIMUTHS = 24
RISES = np.radians([0, 14, 40])  # of the rings of set-ups, above the preferred elevation
POLAR_STEPS = (0.15, 0.08, 0.12)  # the first steps in azimuth, elevation and the logarithm of the distance
ASIDE_STEPS = (0.04, 0.04)  # and in a held aim, in frame units
STRIDE_STEP, RADIUS_STEP = 1.25, 1.12  # factors
SHORTLIST, BATCH = 32, 64  # set-ups
DISTINCT = 0.4  # of their distance from the subjects: set-ups that are closer together lead to the same answer
# How many set-ups are improved, by how many steps, and whether only after finding trouble that was overlooked.
STAGES = ((5, 4, False), (3, 5, False), (2, 7, False), (2, 5, True), (2, 5, True))
SURPRISE = 3.0  # the cost of a frame that is worth sampling
HOPELESS = 2.0, 0.1  # a factor on the best cost and a margin, beyond which a set-up is given up


class Support(ABC):
    """Equipment that carries a camera. A few numbers, its genes, describe the whole move."""

    steps: tuple[float, ...]  # by which the search first varies each gene

    def __init__(self, scene: ShotScene) -> None:
        self.scene, self._rng = scene, np.random.default_rng(scene.shot.seed)
        self.azimuths = (np.arange(AZIMUTHS) + self._rng.uniform(-0.1, 0.1)) * 2 * np.pi / AZIMUTHS
        self._room = Room(scene, self.frames_at(1, 6))

    @abstractmethod
    def seeds(self) -> Floats:
        """Return likely genes (n, genes) to start from."""

    @abstractmethod
    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        """Return the camera's places (t, n, 3) for genes (n, genes)."""

    def aims(self, genes: Floats, frames: Ints, eyes: Floats) -> Floats:
        return self.scene.aim(frames, eyes)

    def own_cost(self, genes: Floats) -> Floats:
        """Return the cost (n,) of what only this kind of support should avoid."""
        return np.zeros(len(genes))

    def route(self, genes: Floats) -> Route:
        return Route(onto_pins(self.scene, self.eyes(genes[None], np.arange(self.scene.shot.frame_count))[:, 0]))

    def best_route(self) -> Work[Route]:
        shortlist = yield from self._shortlist(self.seeds(), self.frames_at(1, 6))
        frames, done = self.frames_at(2.5, 24), 0
        shortlist = shortlist[np.argsort(self._cost(frames, shortlist), kind="stable")]
        search = PatternSearch(self._distinct(shortlist, frames), np.array(self.steps), self._rng)
        search.rate(partial(self._cost, frames))
        for stage, (count, steps, is_optional) in enumerate(STAGES):
            search.keep(np.argsort(search.costs, kind="stable")[:count])
            if stage:  # trouble between the sampled frames would otherwise go unseen
                search.keep(np.flatnonzero(search.costs <= HOPELESS[0] * search.costs[0] + HOPELESS[1]))
                overlooked = self._overlooked(search.points[:2], frames)
                if is_optional and not len(overlooked):
                    break
                frames = np.union1d(frames, overlooked)
                search.widen(0.5 if len(overlooked) else 0.1)
                search.rate(partial(self._cost, frames))
            for _ in range(steps):
                yield Progress((done := done + 1) / (1 + sum(each[1] for each in STAGES)), "Placing the camera")
                search.advance(partial(self._cost, frames))
        return self.route(search.points[self._cost(np.union1d(frames, self._dense_frames), search.points).argmin()])

    def _shortlist(self, seeds: Floats, frames: Ints) -> Work[Floats]:
        """Return the best seeds. Rays go only to those that are good enough without obstacles."""
        yield Progress(0, "Placing the camera")
        seeds = seeds[np.sort(np.unique(seeds.round(6), axis=0, return_index=True)[1])]
        eyes = self.eyes(seeds, frames)
        bounds, costs = self._lower_bounds(frames, seeds, eyes), np.full(len(seeds), np.inf)
        for batch in np.array_split(np.argsort(bounds, kind="stable"), 1 + len(seeds) // BATCH):
            yield Progress(0, "Placing the camera")
            ceilings = np.sort(costs)[:SHORTLIST][-1] - bounds[batch]
            costs[batch] = bounds[batch] + cost_of_obstacles(self.scene, frames, eyes[:, batch], ceilings)
        return seeds[np.argsort(costs, kind="stable")[:SHORTLIST]]

    def _distinct(self, ranked: Floats, frames: Ints) -> Floats:
        """Return the first genes whose paths really differ."""
        eyes, chosen = self.eyes(ranked, frames), [0]
        distances = length(eyes - self.scene.guide.centre[frames, None]).mean(axis=0)
        for index in range(1, len(ranked)):
            if (length(eyes[:, chosen] - eyes[:, index, None]).mean(axis=0) > DISTINCT * distances[chosen]).all():
                chosen.append(index)
        return ranked[chosen]

    def _lower_bounds(self, frames: Ints, genes: Floats, eyes: Floats) -> Floats:
        cost = cost_in_the_open(self.scene, frames, eyes, self.aims(genes, frames, eyes)) + self.own_cost(genes)
        return cost + WALLED_OFF * self._room.share_outside(frames, eyes) ** 4

    def _cost(self, frames: Ints, genes: Floats, ceilings: Floats | float = np.inf) -> Floats:
        eyes = self.eyes(genes, frames)
        bounds = self._lower_bounds(frames, genes, eyes)
        return bounds + cost_of_obstacles(self.scene, frames, eyes, ceilings - bounds)

    @cached_property
    def _dense_frames(self) -> Ints:
        return self.frames_at(15, 400)

    def _overlooked(self, genes: Floats, sampled: Ints) -> Ints:
        """Return each path's costliest frame in each sixth of the shot, if it is clearly worse than those sampled."""
        frames = np.union1d(self._dense_frames, sampled)
        eyes = self.eyes(genes, frames)
        costs = framing_cost(self.scene, frames, eyes, self.aims(genes, frames, eyes))
        costs += surroundings(self.scene, frames, eyes).cost
        surprises = costs - 1.5 * interpolate(frames, sampled, costs[np.isin(frames, sampled)]) - SURPRISE
        parts = (part for part in np.array_split(np.arange(len(frames)), 6) if len(part))
        worst = np.array([part[surprises[part].argmax(axis=0)] for part in parts])
        return frames[worst[np.take_along_axis(surprises, worst, axis=0) > 0]]

    def frames_at(self, a_second: float, most: int) -> Ints:
        """Return evenly spread frames, and the pinned ones. A slightly longer shot gets the same but for the last."""
        shot, last = self.scene.shot, self.scene.shot.frame_count - 1
        count = np.clip(shot.frame_count / shot.fps * a_second * self.scene.guide.pace, 6, most)
        stride = max(1, _rounded_up(shot.frame_count / count, STRIDE_STEP))
        return np.union1d(np.arange(0, last - stride / 2, stride).round().astype(int), [0, last, *shot.pinned_frames])

    def ring_radius(self, distance: float) -> float:
        """Round a distance, so that a slightly different size is searched for in the same places."""
        radius = float(self.scene.guide.radii.max())
        return radius * _rounded_up(distance / radius, RADIUS_STEP)

    def place(self, polar: Floats, frame: int) -> Floats:
        """Turn azimuths, elevations and logarithms of the distance (n, 3) from the subjects into allowed places."""
        origin = self.scene.guide.centre[frame]
        places = origin + self.scene.guide.scale * np.exp(polar[:, 2:3]) * direction_of(polar[:, 0], polar[:, 1])
        places = clear_of_walls(self.scene, frame, places.clip(*self._search_box))
        return self.scene.confines.project(np.array([frame]), places[None])[0]

    def polar(self, places: Floats, origin: Floats) -> Floats:
        """The inverse of `place`. Goals mostly care about one of these coordinates each, which helps the search."""
        offsets = places - origin
        return np.column_stack([*angles_of(offsets), np.log(length(offsets) / self.scene.guide.scale + TINY)])

    @cached_property
    def _search_box(self) -> Floats:
        """The corners (2, 3) of the space in which the camera may stand."""
        shot, guide = self.scene.shot, self.scene.guide
        reach = max(2 * guide.distance.max(), overview_distance(shot, guide))
        corners = np.array([guide.centre.min(axis=0) - reach, guide.centre.max(axis=0) + reach])
        allowed = self.scene.confines.project(np.zeros(1, int), guide.centre[None, :1])[0]
        places = np.concatenate([corners, allowed - reach, allowed + reach, *(pin.eye[None] for pin in shot.pins)])
        return np.array([places.min(axis=0), places.max(axis=0)])

    def preferred_angles(self, frame: int, distance: float) -> Floats:
        """Return the azimuth and elevation that the view goal asks for, or else those of eye level."""
        guide = self.scene.guide
        if guide.view[frame].any():
            return np.array(angles_of(guide.view[frame]))
        return np.array([0, np.arcsin(min(0.6, guide.eye_height[frame] / distance))])

    def rings(self, frame: int, centre: Floats, distance: float, rises: Floats = RISES) -> Floats:
        """Return places (2, rises, azimuths, 3) round a centre: as they are, and drawn in front of any walls."""
        azimuth, elevation = self.preferred_angles(frame, distance := self.ring_radius(distance))
        places = centre + distance * direction_of(azimuth + self.azimuths, (elevation + rises[:, None]).clip(max=1.55))
        return np.stack([places, short_of_walls(self.scene, frame, places.reshape(-1, 3)).reshape(places.shape)])

    def viewpoints(self, frame: int) -> Floats:
        """Return places (n, 3) from which the subjects have their wanted size on one frame, if there is room."""
        guide = self.scene.guide
        found = [self.rings(frame, guide.centre[frame], guide.distance[frame])]
        for subject, distance in zip(self.scene.shot.subjects, guide.distances[:, frame], strict=True):
            # A shot over one subject's shoulder lies on that subject's own ring, not on the group's.
            if subject.importance("size")[frame] and distance < 0.6 * guide.distance[frame]:
                found.append(self.rings(frame, subject.centre[frame], distance, RISES[:1]))
        return np.concatenate([places.reshape(-1, 3) for places in found])

    def overviews(self) -> Floats:
        """Return places (n, 3) from which much of the subjects' path is seen."""
        guide = self.scene.guide
        middle = (guide.centre.min(axis=0) + guide.centre.max(axis=0)) / 2
        frame, farthest = int(length(guide.centre - middle).argmin()), overview_distance(self.scene.shot, guide)
        return np.reshape([self.rings(frame, middle, share * farthest, RISES[:2]) for share in (0.4, 0.8)], (-1, 3))


def _rounded_up(value: float, factor: float) -> float:
    """Return the next power of the factor."""
    return float(factor ** np.ceil(np.log(value) / np.log(factor)))
