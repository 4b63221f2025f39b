"""Run the follow camera on a shot. It never learns anything of a later frame."""

from typing import NamedTuple

import numpy as np

from ....core.progress import Progress, Work
from ....geometry.arrays import UP, Floats, length
from ....geometry.lens import Lens
from ....geometry.rays.world import SCENERY
from ...framing_guide import EYE_LEVEL
from ...model import NOMINAL_SIZE, FollowRules, GoalValues, Motion, Trajectory
from ...scene import ShotScene
from .camera import FollowCamera, FollowConstraints, FollowSettings, FollowTarget

TOP_TURN_RATE = np.radians(240)


class SubjectSighting(NamedTuple):
    """One subject on one frame."""

    centre: Floats
    front: Floats
    extent: Floats  # of its bounds when first seen
    weight: float
    size: GoalValues  # these three hold one frame's values
    view: GoalValues
    position: GoalValues


def settings_of(
    first: list[SubjectSighting], motion: Motion, rules: FollowRules, lens: Lens, seed: int
) -> FollowSettings:
    clearance = motion.clearance or max(0.3 * target_of(first).radius, float(lens.near_corner()[0]))
    return FollowSettings(
        clearance=clearance if motion.avoid_obstacles else 0.0,
        top_speed=motion.top_speed or np.inf,
        top_turn_rate=motion.top_turn_rate or TOP_TURN_RATE,
        visibility_every=rules.visibility_every,
        competitive=rules.competitive,
        seed=seed,
    )


def _shares(sightings: list[SubjectSighting]) -> Floats:
    weights = np.array([sighting.weight for sighting in sightings]) + 1e-9
    return weights / weights.sum()


def target_of(sightings: list[SubjectSighting]) -> FollowTarget:
    """Merge the subjects into their weighted mean, facing as the first does."""
    shares, (x, y, _) = _shares(sightings), sightings[0].front
    radius = shares @ [length(sighting.extent) / 2 for sighting in sightings]
    centres = np.array([sighting.centre for sighting in sightings])
    return FollowTarget(shares @ centres, float(np.arctan2(y, x)), float(radius), centres[shares.argmax()])


def constraints_of(sightings: list[SubjectSighting], rules: FollowRules, lens: Lens, frame: int) -> FollowConstraints:
    """Return one frame's constraints. Those left automatic follow the first subject's goals."""
    main = sightings[0]
    size = main.size.wanted if main.size.weight else NOMINAL_SIZE
    width, zoom = main.extent[:2].mean(), lens.zoom[frame]
    distance = max(width * zoom[0], main.extent[2] * zoom[1]) / size + 0.3 * width
    if len(sightings) > 1:
        shares, centre = _shares(sightings), target_of(sightings).centre
        gaps = length(np.array([sighting.centre for sighting in sightings]) - centre)
        spread = (gaps * (4 * shares / shares.max()).clip(max=1)).max()
        distance = max(distance + 0.7 * spread, (2.2 * spread + width) * zoom[0])
    distance = _or(rules.distance.wanted[frame], distance)
    azimuth, elevation = main.view.wanted if main.view.weight else (np.pi, None)
    height = EYE_LEVEL * main.extent[2] / 2 if elevation is None else distance * np.sin(elevation)
    return FollowConstraints(
        _or(rules.height.wanted[frame], height),
        distance,
        _or(rules.orientation.wanted[frame], azimuth),
        float(rules.coherence.wanted[frame]),
        *(float(goal.weight[frame]) for goal in (rules.height, rules.distance, rules.orientation, rules.coherence)),
        visibility_weight=float(rules.visibility_weight[frame]),
        screen=tuple(main.position.wanted.tolist()) if main.position.weight else (0.5, 0.5),
    )


def _or(value: float, automatic: float) -> float:
    return float(automatic if np.isnan(value) else value)


def solve_follow(scene: ShotScene) -> Work[Trajectory]:
    shot = scene.shot
    extents = [np.ptp(subject.outline[subject.present.argmax()], axis=0) for subject in shot.subjects]
    # The centre of the first frame's bounds, as an offset from the surface's mean, which limbs move far less.
    offsets = [(s.outline[0].min(axis=0) + s.outline[0].max(axis=0))[2] / 2 - s.centre[0, 2] for s in shot.subjects]

    # The camera keeps the open part of a wader in sight.
    middles = [
        np.where(exposure.wades[:, None], exposure.middle, subject.centre + offset * UP)
        for subject, exposure, offset in zip(shot.subjects, scene.exposures, offsets, strict=True)
    ]

    def sightings(frame: int) -> list[SubjectSighting]:
        return [
            SubjectSighting(
                middle[frame] if subject.anchor is None else subject.anchor[frame],
                -subject.axes[frame, :, 1],
                extent,
                subject.weight[frame] * subject.present[frame],
                *(subject.goals[name].at(frame) for name in ("size", "view", "position")),
            )
            for subject, extent, middle in zip(shot.subjects, extents, middles, strict=True)
        ]

    camera = FollowCamera(settings_of(sightings(0), shot.motion, shot.follow, shot.lens, shot.seed))
    eyes, aims, cuts = [], [], []
    for frame in range(shot.frame_count):
        if frame % 10 == 0:
            yield Progress(frame / shot.frame_count, "Following the subject")
        frames, seen = np.array([frame]), sightings(frame)

        def rays(starts: Floats, ends: Floats, solid: bool, frames: Floats = frames) -> Floats:
            return scene.world.first_hits(frames, starts[None], ends[None], None if solid else SCENERY).fractions[0]

        wanted = constraints_of(seen, shot.follow, shot.lens, frame)
        if camera.step(target_of(seen), wanted, shot.lens, frame, 1 / shot.fps, rays):
            cuts.append(frame)
        camera.eye = scene.confines.project(frames, camera.eye[None, None])[0, 0]
        eyes.append(camera.eye)
        aims.append(camera.aim)
    return Trajectory(np.array(eyes), np.array(aims), tuple(cuts))
