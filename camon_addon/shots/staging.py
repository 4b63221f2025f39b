"""Turn entrances, exits, dragged pins and pinned holds into the plain holds, goals and pins that solvers know."""

from dataclasses import replace

import numpy as np

from ..core.errors import CamOnError
from ..geometry.arrays import Bools, Floats, length, runs
from ..geometry.rotations import level_rotation
from .framing_guide import Guide
from .model import GoalValues, Pin, Shot, Subject
from .report import frames_label
from .scene import ShotScene

CLEAR_OF_FRAME = 0.7  # frame widths from the mark, at which a subject is surely out of the picture
FARTHEST_MARK = 1.6  # frame widths: a place where the subjects rest makes a better mark, unless it is farther
ON_MARK_SECONDS = 0.4  # the end of the hold, for which the still frame is composed
OUT_OF_SIGHT_SECONDS = 0.15
OUT_OF_SIGHT_WEIGHT = 2.0


def staged(scene: ShotScene) -> ShotScene:
    return _with_pinned_holds(_with_aimed_pins(_with_entrances(scene)))


def _with_aimed_pins(scene: ShotScene) -> ShotScene:
    def aimed(pin: Pin) -> Pin:
        return replace(pin, rotation=level_rotation(scene.aim(np.array([pin.frame]), pin.eye[None, None])[0, 0]))

    if not any(pin.aims_itself for pin in scene.shot.pins):
        return scene
    return scene.with_shot(replace(scene.shot, pins=tuple(aimed(p) if p.aims_itself else p for p in scene.shot.pins)))


def _with_pinned_holds(scene: ShotScene) -> ShotScene:
    """Let a pin within a hold stand at both ends of it too, since the camera must be there by then."""
    shot, pins = scene.shot, {pin.frame: pin for pin in scene.shot.pins}
    for first, last in runs(scene.guide.stillness.held):
        within = sorted((pin for pin in shot.pins if first <= pin.frame <= last + 1), key=lambda pin: not pin.strict)
        for pin in within[1:]:
            if not pin.strict:
                del pins[pin.frame]
            elif not pin.has_pose_of(within[0]):
                frames = frames_label(shot.first_frame + first, shot.first_frame + last + 1)
                raise CamOnError(
                    f"The camera cannot hold on {frames} and pass through both {within[0].label} and {pin.label}. "
                    "Shorten the hold, or remove one of them."
                )
        pins |= {end: replace(within[0], frame=end) for end in (first, last + 1) if within and end not in pins}
    if pins.keys() == set(shot.pinned_frames.tolist()):
        return scene
    return scene.with_shot(replace(shot, pins=tuple(pins[frame] for frame in sorted(pins))))


def _with_entrances(scene: ShotScene) -> ShotScene:
    """Hold the camera while the subjects come and go. They start or end out of sight, and no other goal counts."""
    shot, guide = scene.shot, scene.guide
    if not (shot.lets_enter or shot.lets_leave):
        return scene
    frames, last = np.arange(shot.frame_count), shot.frame_count - 1
    longest = last // 2 if shot.lets_enter and shot.lets_leave else last
    passing, unseen = np.zeros((2, shot.frame_count), dtype=bool)
    holds, notes = list(shot.holds), list(shot.notes)
    for is_asked, order, verb in ((shot.lets_enter, 1, "entrance"), (shot.lets_leave, -1, "exit")):
        if not is_asked:
            continue
        from_end = frames[::order]  # also turns such a count back into a frame
        own = [abs(late - early) for early, late in shot.holds if from_end[0] in (early, late)]
        mark = own[0] if own else _mark(shot, guide, order, longest)
        on_way = from_end < mark - ON_MARK_SECONDS * shot.fps
        passing |= on_way
        unseen |= on_way & (from_end <= OUT_OF_SIGHT_SECONDS * shot.fps)
        first, final = sorted((int(from_end[0]), int(from_end[mark])))
        holds.append((first, final))
        label = frames_label(shot.first_frame + first, shot.first_frame + final)
        notes.append(f"The camera holds for the {verb} on {label}. The scores leave out the way there.")
    shot = replace(
        shot,
        subjects=tuple(_excused(subject, passing, unseen) for subject in shot.subjects),
        goals=_switched_off(shot.goals, passing),
        holds=tuple(holds),
        passing=passing,
        lets_enter=False,
        lets_leave=False,
        notes=tuple(notes),
    )
    return scene.with_shot(shot)


def _mark(shot: Shot, guide: Guide, order: int, longest: int) -> int:
    """Return how many frames from the shot's start, or with `order` -1 from its end, the subjects are on their mark."""
    centre = guide.centre[::order][: longest + 1]
    widths: Floats = length(centre - centre[0]) / np.median(guide.distance / shot.lens.zoom[:, 0])
    on_mark = round(ON_MARK_SECONDS * shot.fps)
    for first, _ in runs(guide.stillness.rests[::order][:longest]):
        if 0.5 * min(CLEAR_OF_FRAME, widths.max()) < widths[first] < FARTHEST_MARK:
            return min(first + on_mark, longest)
    return min(int(np.argmax(widths >= min(CLEAR_OF_FRAME, widths.max()))) + on_mark // 2, longest)


def _excused(subject: Subject, passing: Bools, unseen: Bools) -> Subject:
    goals = _switched_off(subject.goals, passing)
    seen = goals["visibility"]
    goals["visibility"] = GoalValues(seen.wanted * ~unseen, np.where(unseen, OUT_OF_SIGHT_WEIGHT, seen.weight))
    return replace(subject, goals=goals)


def _switched_off(goals: dict[str, GoalValues], frames: Bools) -> dict[str, GoalValues]:
    return {name: GoalValues(values.wanted, values.weight * ~frames) for name, values in goals.items()}
