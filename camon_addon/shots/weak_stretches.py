"""Find the weak stretches of a measured move, and name their causes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Bools, Floats, Ints, length, runs, unit
from ..geometry.rotations import direction_of
from .editing.continuity import LINE_MARGIN, cut_errors
from .report import Stretch
from .scene import ShotScene

# A goal is weak below its score, for at least its seconds.
WEAK = {"visibility": (0.9, 0.0), "size": (0.7, 0.5), "view": (0.75, 0.5), "position": (0.9, 0.5)}
JOINED_SECONDS = 0.3


@dataclass(frozen=True)
class Take:
    """A move as measured on every frame."""

    eyes: Floats
    rotations: Floats
    cuts: tuple[int, ...]
    measured: list[dict[str, Floats]]  # by subject, then goal
    scores: list[dict[str, Floats]]
    gaps: Floats  # to the nearest solid surface
    offsets: Floats  # from it
    crossed: Bools  # on the way to this frame
    group_scores: Floats


def weak_stretches(scene: ShotScene, take: Take) -> tuple[Stretch, ...]:
    found = [*_motion_faults(scene, take), *_direction_faults(scene, take)]
    for index, subject in enumerate(scene.shot.subjects):
        prefix = f"{subject.name}: " if len(scene.shot.subjects) > 1 else ""
        for frames, kind, cause in _subject_faults(scene, take, index):
            found.append((frames, kind, prefix + cause))
    start = scene.shot.first_frame
    stretches = [Stretch(start + int(frames[0]), start + int(frames[-1]), kind, cause) for frames, kind, cause in found]
    return tuple(sorted(stretches, key=lambda stretch: stretch.first))


def _stretches(scene: ShotScene, weak: Bools, least_seconds: float = 0) -> Iterator[Ints]:
    """The weak frames in groups, with short gaps bridged."""
    frames = np.flatnonzero(weak)
    for group in np.split(frames, np.flatnonzero(np.diff(frames) > JOINED_SECONDS * scene.shot.fps + 1) + 1):
        if len(group) and len(group) >= min(least_seconds * scene.shot.fps, len(weak) / 2):
            yield group


def _motion_faults(scene: ShotScene, take: Take) -> Iterator[tuple[Ints, str, str]]:
    for cut in take.cuts:
        cause = "the subject teleports" if cut in scene.guide.teleports else "no path keeps the subject in sight"
        yield np.array([cut]), "cut", f"cut, because {cause}"
    for frames in _stretches(scene, take.crossed):
        name = _solid_between(scene, frames, take.eyes[frames - 1], take.eyes[frames])
        yield frames, "crossing", f"passes through {name or 'a moving object'}"
    if scene.shot.motion.avoid_obstacles:
        for frames in _stretches(scene, take.gaps < 0.5 * scene.guide.clearance):
            name = _solid_between(scene, frames, take.eyes[frames], take.eyes[frames] - 1.05 * take.offsets[frames])
            yield frames, "clearance", f"too close to {name or 'the scenery'}"


def _direction_faults(scene: ShotScene, take: Take) -> Iterator[tuple[Ints, str, str]]:
    """Where the move breaks what the artist laid down beyond each subject's goals."""
    frames = np.arange(scene.shot.frame_count)
    beyond = scene.confines.violation(frames, take.eyes[:, None])[:, 0] > 0.25 * scene.guide.clearance
    for stretch in _stretches(scene, beyond):
        yield stretch, "limit", "outside the camera's limits"
    for stretch in _stretches(scene, (take.group_scores < WEAK["size"][0]) & (scene.shot.group.weight > 0), 0.5):
        yield stretch, "group", f"the group does not fit as asked, {_what_else(scene, take, stretch)}"
    if scene.shot.cut:
        crosses, repeats = cut_errors(scene, frames[:1], take.eyes[:1, None], take.rotations[:1, None], margin=1)
        if crosses.item() > LINE_MARGIN:
            yield frames[:1], "continuity", "the cut crosses the line between the subjects"
        if repeats.item() > 0:
            yield frames[:1], "continuity", "a jump cut: too like the shot before"


def _subject_faults(scene: ShotScene, take: Take, index: int) -> Iterator[tuple[Ints, str, str]]:
    subject = scene.shot.subjects[index]
    for first, last in runs(~subject.present & (subject.weight > 0)):
        yield np.array([first, last]), "absent", "the subject does not render"
    causes = {"visibility": _why_unseen, "size": _why_wrong_size, "view": _why_off_angle, "position": _why_misplaced}
    for goal, (least_score, seconds) in WEAK.items():
        weak = (take.scores[index][goal] < least_score) & (subject.importance(getattr(subject, goal)) > 0)
        for frames in _stretches(scene, weak, seconds):
            if cause := causes[goal](scene, take, index, frames[:: 1 + len(frames) // 30]):
                yield frames, goal, cause


def _why_unseen(scene: ShotScene, take: Take, index: int, frames: Ints) -> str:
    subject, lens = scene.shot.subjects[index], scene.shot.lens
    if (take.measured[index]["visibility"] - subject.visibility.wanted)[frames].mean() > 0:
        return "more visible than wanted"
    eyes, points = take.eyes[frames, None], subject.points[frames]
    exposed = scene.counted_points(index, frames)
    hidden = exposed * (1 - scene.transmittance([index], frames, eyes, slice(None))[:, 0, 0])
    seen = lens.project(frames, eyes, take.rotations[frames, None], points)
    outside = exposed & ~lens.in_frame(frames, seen)[:, 0]
    if hidden.sum() >= outside.sum():
        name = _commonest(scene.world.first_hits(frames, eyes, points, index).names[hidden > 0]) or "scenery"
        is_sunk = hidden[~scene.exposures[index].points[frames]].sum() > hidden.sum() / 2
        return f"partly sunk into {name}" if is_sunk else f"behind {name}"
    if (seen.depth > lens.far[frames, None]).any():
        return "beyond the camera's Clip End"
    cropped_on_purpose = (subject.size.wanted * (subject.size.weight > 0))[frames].mean() > 0.95
    return "" if cropped_on_purpose else "partly out of frame"


def _why_wrong_size(scene: ShotScene, take: Take, index: int, frames: Ints) -> str:
    subject = scene.shot.subjects[index]
    ratio = (take.measured[index]["size"] / subject.size.wanted)[frames]
    if ratio.mean() < 1:
        return f"too small in frame, {_what_else(scene, take, frames)}"
    outwards = take.eyes[frames] - subject.centre[frames]
    wanted = subject.centre[frames] + outwards * ratio[:, None] + scene.guide.clearance * unit(outwards)
    name = _solid_between(scene, frames, take.eyes[frames], wanted)
    return f"too large in frame, {f'no room to back away from {name}' if name else _what_else(scene, take, frames)}"


def _why_off_angle(scene: ShotScene, take: Take, index: int, frames: Ints) -> str:
    subject = scene.shot.subjects[index]
    cosines = (
        direction_of(*take.measured[index]["view"][frames].T) * direction_of(*subject.view.wanted[frames].T)
    ).sum(1)
    if cosines.mean() > 0.95:  # straight above or below, where azimuth means nothing
        return ""
    wanted = subject.centre[frames] + subject.wanted_view[frames] * scene.guide.distances[index, frames, None]
    name = _solid_between(scene, frames, subject.centre[frames], wanted)
    return f"off the view angle, {f'{name} is in the way' if name else _what_else(scene, take, frames)}"


def _why_misplaced(scene: ShotScene, take: Take, _index: int, frames: Ints) -> str:
    return f"off its place in the frame, {_what_else(scene, take, frames)}"


def _what_else(scene: ShotScene, take: Take, frames: Ints) -> str:
    if scene.guide.freedom[frames].min() < 0.5:
        return "giving way to a pin"
    if scene.shot.motion.kind != "free":
        return f"as far as {scene.shot.motion.kind.title()} motion allows"
    if (scene.confines.violation(frames, take.eyes[frames, None]) > -0.5 * scene.guide.clearance).mean() > 0.5:
        return "held back by the camera's limits"
    earlier = (frames - 1).clip(min=0)
    speed = length(take.eyes[frames] - take.eyes[earlier]) * scene.shot.fps
    turn = length(take.rotations[frames, :, 2] - take.rotations[earlier, :, 2]) * scene.shot.fps
    if np.median(speed) > 0.85 * scene.guide.top_speed:
        return "held back by Top Speed"
    if np.median(turn) > 0.85 * scene.guide.top_turn_rate:
        return "held back by Top Turn Rate"
    return "giving way to other goals and a smooth move"


def _solid_between(scene: ShotScene, frames: Ints, starts: Floats, ends: Floats) -> str:
    return _commonest(scene.world.first_hits(frames, starts, ends).names)


def _commonest(names: np.ndarray) -> str:
    counts = Counter(name for name in names.ravel() if name)
    return counts.most_common(1)[0][0] if counts else ""
