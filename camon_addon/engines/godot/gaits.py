"""The clips with which a character stands and walks in a game, cut from its timeline where it has no such actions."""

import re
from collections.abc import Iterable

import numpy as np

from ...geometry.arrays import Floats, length, runs
from .models import Clip

# By what an action's name may say, the likeliest first.
GAITS = {
    "Idle": ("idle", "stand"),
    "Walk": ("walk",),
    "Run": ("run", "jog", "sprint"),
    "Jump": ("jump.?idle", "fall", "jump"),
}
WALKING, RESTING = 0.3, 0.03  # body heights a second
CYCLE_SECONDS, IDLE_SECONDS = (0.4, 1.6), 4.0
MOST_STARTS = 60


def action_for(gait: str, names: Iterable[str]) -> str | None:
    """Return the plainest name for a gait: "Walking_A" before "Walking_Backwards"."""
    words = {
        name: re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
        for name in sorted(names, key=lambda each: (len(each), each))
    }
    return next((name for word in GAITS[gait] for name in words if re.search(rf"(?<![a-z]){word}", words[name])), None)


def looped(clip: Clip) -> Clip:
    """Make a clip end as it starts, which also takes out its root motion."""

    def closed(track: Floats) -> Floats:
        return track - np.linspace(0, 1, len(track))[:, None, None] * (track[-1] - track[0])

    return clip._replace(tracks={index: closed(track) for index, track in clip.tracks.items()})


def gaits_in(timeline: Clip, root: Floats, height: float) -> dict[str, Clip]:
    """Return an Idle and, if the character ever walks, a Walk. `root` is the motion of its object."""
    in_place = {index: np.linalg.pinv(root) @ track for index, track in timeline.tracks.items()}
    way, places = (
        np.stack([track[:, :3, 3] for track in each.values()], axis=1) for each in (timeline.tracks, in_place)
    )
    span = min(max(1, round(timeline.fps / 4)), len(way) - 1)
    speeds = length((way[span:] - way[:-span]).mean(axis=1) * [1, 1, 0]) * timeline.fps / span / height

    def cut(name: str, frames: slice | list[int]) -> Clip:
        away = np.zeros((4, 4))
        away[:2, 3] = (places[frames][0] - places[0]).mean(axis=0)[:2]
        return looped(Clip(name, timeline.fps, {index: track[frames] - away for index, track in in_place.items()}))

    rest, walk = (
        max(runs(mask), key=lambda run: run[1] - run[0], default=(0, 0))
        for mask in (speeds < RESTING, speeds > WALKING)
    )
    last = min(rest[1], rest[0] + round(IDLE_SECONDS * timeline.fps))
    found = {"Idle": cut("Idle", slice(rest[0], last + 1) if last > rest[0] else [0, 0])}
    poses = np.concatenate([track[:, :3, :3].reshape(len(track), -1) for track in in_place.values()], axis=1)
    if cycle := _best_cycle(poses, *walk, timeline.fps):
        found["Walk"] = cut("Walk", cycle)
    return found


def _best_cycle(poses: Floats, first: int, last: int, fps: float) -> slice | None:
    """Return the frames whose ends are most alike, for how much happens between them."""
    best, cycle = np.inf, None
    for start in np.unique(np.linspace(first, last, MOST_STARTS).astype(int)).tolist():
        for end in range(
            start + max(2, round(CYCLE_SECONDS[0] * fps)), min(start + round(CYCLE_SECONDS[1] * fps), last)
        ):
            stir = np.linalg.norm(poses[start:end].std(axis=0))
            seam = np.linalg.norm(poses[end : end + 2] - poses[start : start + 2])
            if stir > 1e-3 and seam / stir < best:
                best, cycle = seam / stir, slice(start, end + 1)
    return cycle
