"""What cameras show of the cast, and what spoils those pictures."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...geometry.arrays import TINY, UP, Bools, Floats, Ints, length, unit
from ..goals.background import CleanBackground, merger_above
from ..goals.base import ramp
from ..goals.foreground import ClearForeground
from ..scene import CameraBatch, ShotScene
from .blocking import WALKING, Blocking

# Spots on a head, in its half sizes.
FACE = 0.7 * np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 0.8), (0, 0, -1)])
MERGER_SCALES = (1, 0.7, 1.4)  # of a head's width: a camera that stays put had better not just miss a post
BODY_FILLS = 0.75  # of its bounds on screen
CROWDED = (0.22, 0.3)  # the share of the frame that others fill in front of the one who matters
LOOMING = (0.015, 0.07)
OWN_SPACE = 0.3  # body heights round a character, which a camera keeps out of
IN_VIEW = 0.4  # of a head


class Pictures(NamedTuple):
    """Arrays (t, n, cast), or without that last axis. Sizes are in frame heights."""

    eyes: Floats
    flaws: Floats  # (t, n): what is wrong whoever draws the eye, where 1 is a spoilt picture
    flaws_round: Floats  # the same for when this character does
    shown: Floats  # the share of the head that is in frame and in sight
    facing: Floats  # the cosine of the angle between their front and the camera
    sizes: Floats
    across: Floats  # where the head is, from the left
    filling: Floats  # the share of the frame that they fill
    heading: Floats  # 1 for a walk to the right, and -1 to the left

    def at(self, *index: int | slice | Ints) -> "Pictures":
        return Pictures(*(each[index] for each in self))

    def draws_the_eye(self, speakers: Bools) -> Bools:
        """Tell who is looked at: a speaker in view, or else the largest face, or any that is nearly as large."""
        appeal = (self.shown > IN_VIEW) * self.sizes * np.interp(self.facing, (-0.25, -0.1), (1e-3, 1))
        speaks = speakers & (self.shown > IN_VIEW)
        largest = (appeal > 0.85 * appeal.max(axis=-1, keepdims=True)) & (appeal > 0)
        return speaks | (largest & ~(speaks & (self.shown > 1 - IN_VIEW)).any(axis=-1, keepdims=True))


def looking_at(blocking: Blocking, who: tuple[int, ...]) -> ShotScene:
    """Return the scene in which the picture goals measure against these characters."""
    if who not in blocking.scenes:
        scene, centre = blocking.scene, blocking.steady_heads[:, who].mean(axis=1)
        blocking.scenes[who] = replace(scene, guide=replace(scene.guide, centre=centre, masses=0 * scene.guide.masses))
        vars(blocking.scenes[who])["setting"] = scene.setting
    return blocking.scenes[who]


def pictures_of(
    blocking: Blocking, scene: ShotScene, moments: Ints, eyes: Floats, rotations: Floats, is_rough: bool = False
) -> Pictures:
    """Judge cameras (t, n). `scene` is from `looking_at`, and `rotations` include the zoom."""
    frames, heads = blocking.frames[moments], blocking.heads
    cameras, places = CameraBatch(scene, frames, eyes, rotations), blocking.places[moments]
    x, y, depth = (each.transpose(1, 2, 0) for each in cameras.project(places))
    distances, right = length(eyes[:, :, None] - places[:, None]) + TINY, unit(rotations[..., 0])
    radii = np.array([(head.half_width, head.half_height) for head in heads])
    wide, high = (radii[:, axis] * cameras.zooms[..., axis, None] / depth for axis in (0, 1))
    # In radii: -1 where the head is just inside the frame, and 1 where it is just outside.
    beyond = np.maximum((np.abs(x - 0.5) - 0.5) / wide, (np.abs(y - 0.5) - 0.5) / high)
    is_there = (depth > scene.shot.lens.near[frames, None, None]) & blocking.present[moments, None]
    framed, clear = ramp(beyond, 0.7, -0.7) * is_there, np.zeros(x.shape)
    mergers, filling = np.zeros((2, *x.shape))
    for who, (head, subject) in enumerate(zip(heads, scene.shot.subjects, strict=True)):
        low, top = cameras.project(subject.outline[frames]).bounds()
        centre, half = (np.stack([a[..., who], b[..., who]], axis=-1) for a, b in ((x, y), (wide, high)))
        top[..., 1] = np.minimum(top[..., 1], centre[..., 1] - half[..., 1])
        filling[..., who] = _fills(low, top) + _fills(centre - half, centre + half)
        if framed[..., who].any():
            face = places[:, who, None] + FACE * radii[who, [0, 0, 1]]
            rays = scene.world.transmittance(frames, eyes[:, :, None], face[:, None], np.ones(1), who)
            clear[..., who] = rays.mean(axis=-1)
            sized = (
                replace(head, half_width=head.half_width * each) for each in MERGER_SCALES[: 1 if is_rough else None]
            )
            mergers[..., who] = np.max([merger_above(cameras, each) for each in sized], axis=0)
    filling *= is_there & (depth > 0.4 * distances)
    shown, fronts = framed * clear, blocking.fronts[moments]
    facing = np.einsum("tncd,tcd->tnc", unit((eyes[:, :, None] - places[:, None]) * [1, 1, 0]), fronts)
    sizes, gaze = blocking.heights * cameras.zooms[..., 1:] / distances, right @ fronts.swapaxes(1, 2)

    is_alone = ((shown > 1 - IN_VIEW).sum(axis=-1, keepdims=True) - (shown > 1 - IN_VIEW)) == 0
    is_before = distances[..., None, :] < distances[..., None] + 0.1 * blocking.height
    flaws_round = np.maximum.reduce(
        [
            mergers,
            (1 - clear) * 4,
            ramp((is_before * filling[..., None, :]).sum(axis=-1) - filling, *CROWDED),
            ramp(y, 0.52, 0.46) * (sizes > 0.6),  # sunk in the frame
            ramp((x - 0.5) * np.sign(gaze), 0.01, 0.04) * (np.abs(gaze) > 0.2) * is_alone,  # no looking room
            ramp(beyond, -1, -0.6),
        ]
    ).clip(max=1)
    cut_faces = ramp(np.abs(beyond), 1.1, 0.85) * ramp(facing, -0.45, -0.25) * (clear > 0) * is_there
    spaces = length((eyes[:, :, None] - places[:, None]) * (1 - 0.7 * UP)).min(axis=-1)
    velocities = blocking.velocities[moments]
    heading = right @ (unit(velocities) * (length(velocities) > WALKING)[..., None]).swapaxes(1, 2)
    halved = ramp(filling, 0.02, 0.05) * ramp(np.abs(y - 0.5), 0.42, 0.52)  # a headless body, or only a scalp
    flaws = (
        np.maximum(cut_faces, 0.5 * halved).max(axis=-1)
        + 3 * (spaces < OWN_SPACE * blocking.height)
        + _flaws_of_setting(cameras)
    )
    return Pictures(eyes, flaws, flaws_round, shown, facing, sizes, x, filling, heading)


def _fills(low: Floats, high: Floats) -> Floats:
    return BODY_FILLS * (high.clip(0, 1) - low.clip(0, 1)).clip(min=0).prod(axis=-1)


def _flaws_of_setting(cameras: CameraBatch) -> Floats:
    scene, frames = cameras.scene, cameras.frames
    goals = {type(goal): goal for goal in scene.goals}
    looming, outside = goals[ClearForeground].measure(cameras), goals[CleanBackground].measure(cameras)[..., 1]
    gaps = scene.world.nearest(frames, cameras.eyes, scene.guide.clearance)[0] / scene.guide.clearance
    return ramp(looming, *LOOMING) + 2 * looming + outside + 3 * ramp(gaps, 0.9, 0.4)
