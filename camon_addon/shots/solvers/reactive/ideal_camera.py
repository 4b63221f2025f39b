"""The reactive solver's ideal camera: a particle in a potential field, rescued by a global search."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ....geometry.arrays import TINY, UP, Floats, length, limit_length, unit
from ....geometry.rotations import across, level_rotation
from ....optimize.evolution import evolve
from ...goals.visibility import Visibility
from ...model import Subject
from ...scene import CameraBatch, ShotScene
from ...search.costs import intrusion, is_buried, room
from .close_quarters import close_viewpoints, ride

SAMPLES = 16
GAIN = 10.0  # of the net force, a second
STENCIL = 0.12  # of the distance: how far the field feels the slope of visibility
SLACK = 0.04  # of the distance: a pull this weak is limbs moving, not the subject
FITS = 0.92  # of the frame
STUCK_BELOW = 0.5
MOST_PUSHES = 8  # away from obstacles, in one frame
SEARCH_PAUSE = 0.3  # seconds after a search that found nothing better


class IdealCamera:
    """Where the camera would best be on each frame, if it could get there at once."""

    def __init__(self, scene: ShotScene, eye: Floats, rng: np.random.Generator) -> None:
        self.eye = eye
        self.sight = 1.0
        self._scene, self._rng = scene, rng
        self._followed = np.ones(len(scene.shot.subjects), dtype=bool)
        self._next_search = 0
        self._bias = np.zeros(2)  # perspective shifts the bounds on screen away from the look-at point
        self._look, self._towards_sight = scene.guide.centre[0], np.zeros(3)
        self._middles = np.array([_steady_middle(subject, scene.shot.fps) for subject in scene.shot.subjects])
        self._weights = np.array([s.importance("visibility") for s in scene.shot.subjects])
        self._views = np.array([subject.wanted_view for subject in scene.shot.subjects])
        self._sizes = np.array([subject.wanted_size for subject in scene.shot.subjects])

    def step(self, frame: int) -> bool:
        """Move on by one frame. True if a global search relocated the camera."""
        scene, parts = self._scene, self._scene.shot.reactive
        self._track(frame)
        start, before = self.eye, self.eye + ride(scene, frame, self.eye)
        self.eye = before
        if parts.potential_field:
            move = self._force(frame) * min(1, GAIN * scene.guide.pace / scene.shot.fps)
            move = limit_length(move, scene.guide.top_speed / scene.shot.fps)
        else:
            move = np.zeros(3)
        self.eye, _ = slide(scene, frame, start, before, move)
        self._sense_visibility(frame)
        at_rest = length(self.eye - before) * scene.shot.fps < 0.02 * scene.guide.distance[frame]
        wanted = self.sight < parts.frame_coherence - 1e-6 or (at_rest and self.sight < STUCK_BELOW)
        return parts.global_search and wanted and frame >= self._next_search and self.search(frame)

    def search(self, frame: int) -> bool:
        scene = self._scene
        self._followed = np.ones_like(self._followed)
        current = float(self.fitness(frame, self.eye[None])[0])
        centre, size = scene.guide.centre[frame], scene.guide.distance[frame]
        eye, found = evolve(lambda eyes: self._search_fitness(frame, eyes), centre, size, self.eye, self._rng)
        if max(found, current) < STUCK_BELOW:
            eye, found = max((eye, found), self._search_close(frame), key=lambda result: result[1])
        if found > current:
            self.eye, self.sight, self._towards_sight = eye, found, np.zeros(3)
        else:
            self._next_search = frame + round(SEARCH_PAUSE * scene.shot.fps)
        self._drop_unseen(frame)
        return found > current

    def _search_close(self, frame: int) -> tuple[Floats, float]:
        """Return the best place in a tight space, and its fitness. From so near, what fits in the frame decides."""
        eyes = close_viewpoints(self._scene, frame)
        if not len(eyes):
            return self.eye, -1.0
        best = eyes[self.fitness(frame, eyes, self.aim(frame, eyes)).argmax()]
        return best, float(self.fitness(frame, best[None])[0])

    def aim(self, frame: int, eyes: Floats) -> Floats:
        """Return yaw and pitch (n, 2) towards the weighted look-at point."""
        frames = np.array([frame])
        return self._scene.shot.lens.aim(
            frames, (self._look - eyes)[None], self._scene.guide.screen[frames, None] - self._bias
        )[0]

    def fitness(self, frame: int, eyes: Floats, aims: Floats | None = None) -> Floats:
        """Score the followed subjects' visibility for cameras (n, 3), which are well aimed unless `aims` is given."""
        weights = self._weights[:, frame] * self._followed
        if not weights.any():
            return np.ones(len(eyes))
        scores = []
        for index in np.flatnonzero(weights):
            wanted = self._scene.shot.subjects[index].goals["visibility"].wanted[frame]
            scores.append(Visibility.score(wanted, self._seen(index, frame, eyes, aims)))
        return weights[weights > 0] @ np.array(scores) / weights.sum()

    def _seen(self, index: int, frame: int, eyes: Floats, aims: Floats | None = None) -> Floats:
        if aims is None and len(self._followed) > 1:  # a lone one is aimed at, and its size decides what fits
            aims = self.aim(frame, eyes)
        rotations = None if aims is None else level_rotation(aims)[None]
        return self._scene.visibilities([index], np.array([frame]), eyes[None], rotations, slice(SAMPLES))[0, :, 0]

    def _search_fitness(self, frame: int, eyes: Floats) -> Floats:
        scene, frames = self._scene, np.array([frame])
        away = length(eyes - scene.guide.centre[frame]) / scene.guide.distance[frame]
        fits = (away > 0.35) & (away < 1.8)
        fits &= scene.confines.violation(frames, eyes[None])[0] <= 0
        fits &= (room(scene, frames, eyes[None])[0] >= 1) & ~is_buried(scene, frames, eyes[None])[0]
        return np.where(fits, self.fitness(frame, eyes), -1.0)

    def _drop_unseen(self, frame: int) -> None:
        """Subjects that even the global search cannot see are ignored until the next search."""
        subjects = self._scene.shot.subjects
        seen = np.array([self._seen(index, frame, self.eye[None])[0] > 0 for index in range(len(subjects))])
        if seen.any():
            self._followed = seen | np.array([subject.goals["visibility"].wanted[frame] == 0 for subject in subjects])
            self._track(frame)

    def _track(self, frame: int) -> None:
        guide = self._scene.guide
        masses = guide.masses[:, frame] * (self._followed + TINY)
        gap = masses @ self._middles[:, frame] / masses.sum() - self._look
        self._look = self._look + gap - limit_length(gap, 0.5 * SLACK * guide.distance[frame])

    def _force(self, frame: int) -> Floats:
        """Return the weighted sum of each goal's pull towards the places that satisfy it."""
        scene, guide, frames = self._scene, self._scene.guide, np.array([frame])
        camera = CameraBatch(scene, frames, self.eye[None, None], level_rotation(self.aim(frame, self.eye[None]))[None])
        # A dropped subject leaves the group, and the others' own pulls take over.
        group_weight, outwards = scene.shot.goals["group"].weight[frame] * self._followed.all(), self.eye - self._look
        force = group_weight * (guide.distance[frame] * unit(outwards) - outwards)
        escape, total = np.zeros(3), group_weight + TINY
        for index, subject in enumerate(scene.shot.subjects):
            outwards = self.eye - subject.centre[frame]
            escape += unit(outwards) * intrusion(scene, index, frames, self.eye[None, None])[0, 0]
            if not self._followed[index]:
                continue
            low, high = camera.bounds[index]
            size_weight = max(subject.importance("size")[frame], (0.1 - group_weight) * guide.masses[index, frame])
            if self._followed.sum() == 1:
                miss = (camera.place(index)[0, 0] - guide.screen[frame]).clip(-0.1, 0.1)
                self._bias = (self._bias + (miss - miss.clip(-0.01, 0.01)) * 3 / scene.shot.fps).clip(-0.1, 0.1)
            ratio = min(2.0, (high - low).max() / self._sizes[index, frame])
            if self._weights[index, frame] and self._sizes[index, frame] < 1:  # visibility repels from a crop
                escape += outwards * min(1.0, max(0.0, (high - low).max() - FITS))
            view_weight = subject.importance("view")[frame]
            force += size_weight * outwards * (ratio - 1)
            force += view_weight * (self._views[index, frame] * length(outwards) - outwards)
            total = total + size_weight + view_weight
        force /= total
        if not guide.view[frame].any():
            force += 0.3 * UP * (guide.centre[frame, 2] + guide.eye_height[frame] - self.eye[2])
        force -= limit_length(force, 0.5 * SLACK * guide.distance[frame])
        return force + 2 * escape + self._towards_sight

    def _sense_visibility(self, frame: int) -> None:
        """Measure visibility here and its slope, which pulls on the next frame."""
        outwards = self.eye - self._look
        steps = STENCIL * length(outwards) * np.array([*across(outwards), unit(outwards)])
        sight = self.fitness(frame, self.eye + np.concatenate([steps, -steps, np.zeros((1, 3))]))
        self.sight = float(sight[-1])
        self._towards_sight = 1.5 * min(3.0, self._weights[:, frame].max()) * (sight[:3] - sight[3:6]) @ steps


def _steady_middle(subject: Subject, fps: float) -> Floats:
    """Return the centre of the bounds, without the swing of the limbs."""
    if subject.anchor is not None:
        return subject.anchor
    offset = (subject.outline.min(axis=1) + subject.outline.max(axis=1)) / 2 - subject.centre
    return subject.centre + gaussian_filter1d(offset, 0.7 * fps, axis=0)


def slide(scene: ShotScene, frame: int, start: Floats, carried: Floats, move: Floats) -> tuple[Floats, bool]:
    """Return where a move ends once obstacles repel it, and whether it could be made at all.

    The camera was at `start` on the frame before, and would be at `carried` now if it made no move of its own.
    """
    end = scene.confines.project(np.array([frame]), (carried + move)[None, None])[0, 0]
    if not scene.shot.motion.avoid_obstacles:
        return end, True
    world, clearance = scene.world, scene.guide.clearance
    now, then = np.array([frame]), np.array([max(frame - 1, 0)])
    for share in (1, 0.5, 0):
        eye = carried + share * (end - carried)
        for push in range(MOST_PUSHES):
            gaps, offsets = world.nearest(now, eye[None, None], clearance)
            if gaps[0, 0] > (clearance if push < 2 else 0.7 * clearance):  # a corner takes more pushes than a wall
                break
            eye = eye + unit(offsets[0, 0]) * (clearance - gaps[0, 0]) * 0.7
        if not world.collides(then, start[None], eye[None], now)[0]:
            return eye, True
    return start, False
