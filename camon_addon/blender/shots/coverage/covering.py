"""Cover Scene, and stepping a shot through the other set-ups. Both compute first, and then write without a pause."""

import re
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ....core.errors import CamOnError
from ....core.progress import Work, portion
from ....geometry.arrays import runs
from ....shots.coverage.edit import Editor, Gap
from ....shots.coverage.pictures import Pictures, looking_at, pictures_of
from ....shots.coverage.plain_shots import PlainShot, plain_shot
from ....shots.coverage.story import Line, Story
from ....shots.report import Outcome
from ...data.deleted_data import remove_blocks
from ...data.keys.animation import animation_of
from ...data.narrowing import present
from ...data.transaction import Transaction, transaction
from ...properties.access import coverage_settings, object_settings, scene_of, scene_settings
from ...properties.coverage import LONGEST_PACE, SHORTEST_PACE
from ...properties.scene_checks import check_scene
from ...properties.shot import CamOnShot
from ...properties.shot_queries import frame_range, in_order, is_shot_ready, shots_of
from ...properties.stored_report import stored_report
from ..cameras import bind_markers, settle_moved_cuts
from ..fingerprint import fingerprint
from ..rigs.probing import Prober
from ..stored import shot_list
from . import lines, storing
from .stage import Stage, stage_for

CHOICES = 12  # that a shot steps through


def cover_with(
    view_layer: ViewLayer, cast: Sequence[Object] | None, subtitles: str | Path | None, pace: float | None
) -> Work[list[Outcome]]:
    """Store what is given as the scene's settings, and cover it."""
    check_scene(scene := scene_of(view_layer))
    if pace is not None and not SHORTEST_PACE <= pace <= LONGEST_PACE:
        raise CamOnError(f"The pace {pace:g} is out of range. Give from {SHORTEST_PACE} to {LONGEST_PACE} seconds.")
    with transaction() as changes:
        changes.keep(settings := coverage_settings(scene))
        if cast is not None:
            lines.set_cast(scene, cast)
        if subtitles is not None:
            lines.set_lines(scene, lines.from_subtitles(scene, subtitles))
        if pace is not None:
            settings.pace = pace
        outcomes = yield from _cover(view_layer, changes)
    _remove_unused_cameras(scene)
    for camera in dict.fromkeys(
        shot.camera for shot in shots_of(scene) if shot.camera and object_settings(shot.camera).set_up
    ):
        camera.name = re.sub(r"\.\d{3}$", "", camera.name)  # which the camera that it replaces had taken
    return outcomes


def _cover(view_layer: ViewLayer, changes: Transaction) -> Work[list[Outcome]]:
    scene = scene_of(view_layer)
    cast = lines.cast_of(scene)
    spoken = _lines_of(scene, cast)
    is_free = np.ones(scene.frame_end + 1 - scene.frame_start, dtype=bool)
    for first, last in (frame_range(shot) for shot in shots_of(scene) if shot.locked):
        is_free[max(0, first - scene.frame_start) : max(0, last + 1 - scene.frame_start)] = False
    if not is_free.any():
        raise CamOnError("Locked shots fill the whole scene. Unlock those that may be replaced.")
    stage = yield from portion(stage_for(view_layer, cast), 0, 0.85)
    spans, gaps = runs(is_free), []
    for first, last in spans:
        gaps.append((yield from portion(_gap(stage, view_layer, first, last, only_locked=True), 0.85, 0.85)))
    editor = Editor(stage.blocking, stage.set_ups, Story(stage.blocking, spoken))
    cuts = yield from portion(editor.edit(gaps, coverage_settings(scene).pace), 0.85, 0.92)
    edit: list[PlainShot] = []
    for (first, last), gap in zip(spans, gaps, strict=True):
        own = [cut for cut in cuts[len(edit) :] if cut.last <= gap.last and cut.first >= gap.first]
        own = own[: 1 + next(index for index, cut in enumerate(own) if cut.last == gap.last)]
        starts = [first, *(int(stage.blocking.frames[cut.first]) for cut in own[1:])]
        for cut, start, after in zip(own, starts, [*starts[1:], last + 1], strict=True):
            done = 0.92 + 0.08 * len(edit) / len(cuts)
            edit.append((yield from portion(plain_shot(cut.set_up, start, after - 1, stage.parts), done, done)))
    _replace_shots(scene, edit, cast, changes)
    return [Outcome(shot.name, None if shot.locked else stored_report(shot), None) for shot in shots_of(scene)]


def step_set_up(shot: CamOnShot, view_layer: ViewLayer, step: int) -> Work[tuple[int, int]]:
    """Give a shot the next or the last of the set-ups for its frames. Returns which of how many that is."""
    check_scene(scene := scene_of(shot))
    cast, (first, last) = lines.cast_of(scene), (end - scene.frame_start for end in frame_range(shot))
    if shot.locked or not 0 <= first < last <= scene.frame_end - scene.frame_start:
        raise CamOnError(f"{shot.name} is locked, or not within the scene's range. Unlock it, or change its frames.")
    spoken = _lines_of(scene, cast)
    stage = yield from portion(stage_for(view_layer, cast), 0, 0.9)
    gap = yield from portion(_gap(stage, view_layer, first, last, only_locked=False), 0.9, 0.95)
    choices = Editor(stage.blocking, stage.set_ups, Story(stage.blocking, spoken)).choices(gap)[:CHOICES]
    if not choices:
        raise CamOnError(f"No set-up lasts for all of {shot.name}, since the cast moves too much. Split it.")
    keys, now = list(map(storing.key_of, choices)), object_settings(shot.camera).set_up if shot.camera else ""
    index = (keys.index(now) + step) % len(keys) if now in keys else 0
    plain = yield from portion(plain_shot(choices[index], first, last, stage.parts), 0.95, 1)
    with transaction() as changes:
        settle_moved_cuts(scene, changes)
        changes.keep(shot)
        # A camera that another shot has for this set-up serves, unless it was solved again on these frames.
        shared = (each.camera for each in shots_of(scene) if each.camera and not each.camera.animation_data)
        camera = next((each for each in shared if object_settings(each).set_up == keys[index]), None)
        storing.store(shot, plain, camera or storing.camera_of(plain.set_up, scene, cast, changes), cast, changes)
        bind_markers(scene, changes)
        changes.set(shot.result, inputs=fingerprint(shot))
    _remove_unused_cameras(scene)
    return index + 1, len(choices)


def _lines_of(scene: Scene, cast: list[Object]) -> list[Line]:
    found = []
    for line in coverage_settings(scene).lines:
        where = f"The line on frame {line.frame_start} ({line.text[:40]!r})"
        if line.speaker is None or line.speaker not in cast:
            who = f"is spoken by {line.speaker.name!r}, who is not in the cast" if line.speaker else "has no speaker"
            raise CamOnError(f"{where} {who}. Change the cast or the speaker, or remove the line.")
        if line.frame_end < line.frame_start:
            raise CamOnError(f"{where} ends before it starts. Correct its frames.")
        found.append(
            Line(cast.index(line.speaker), line.frame_start - scene.frame_start, line.frame_end - scene.frame_start)
        )
    return found


def _gap(stage: Stage, view_layer: ViewLayer, first: int, last: int, only_locked: bool) -> Work[Gap]:
    """Return the moments of some frames, with the pictures that the shots beside them cut from and to."""
    scene, blocking = scene_of(view_layer), stage.blocking
    start = min(round(first / blocking.step), len(blocking.frames) - 2)
    end = int(np.clip(round((last + 1) / blocking.step), start + 1, len(blocking.frames) - 1))
    pictures: list[Pictures | None] = []
    for frame, moment in ((scene.frame_start + first - 1, start), (scene.frame_start + last + 1, end)):
        shots = (shot for shot in shots_of(scene) if is_shot_ready(shot) and (shot.locked or not only_locked))
        if (
            shot := next((each for each in shots if frame_range(each)[0] <= frame <= frame_range(each)[1]), None)
        ) is None:
            pictures.append(None)
            continue
        track, _ = yield from Prober(present(shot.camera), view_layer, [frame]).play(lambda _: [])
        (eyes, rotations), everyone = track.poses(), tuple(range(len(blocking.heads)))
        rotations[..., :2] *= track.lens().zoom[0, 1] / blocking.scene.shot.lens.zoom[0, 1]
        seen = pictures_of(blocking, looking_at(blocking, everyone), np.array([moment]), eyes[None], rotations[None])
        pictures.append(seen.at(0))
    return Gap(start, end, *pictures)


def _replace_shots(scene: Scene, edit: list[PlainShot], cast: list[Object], changes: Transaction) -> None:
    shots = shots_of(scene)
    settle_moved_cuts(scene, changes)
    changes.keep(scene_settings(scene), "shots", "active_shot", "last_uid")
    for index in reversed(range(len(shots))):
        first, last = frame_range(shots[index])
        if not shots[index].locked and first <= scene.frame_end and last >= scene.frame_start:
            shot_list.remove_shot(scene, index, changes)
    for marker in scene.timeline_markers:  # the artist's own would cut away from the edit
        if marker.camera and any(each.report.first_frame <= marker.frame <= each.report.last_frame for each in edit):
            changes.set(marker, camera=None)
    cameras, made = {}, set()
    for plain in edit:
        if plain.set_up not in cameras:
            cameras[plain.set_up] = storing.camera_of(plain.set_up, scene, cast, changes)
        made.add((shot := shot_list.add_shot(scene)).uid)
        storing.store(shot, plain, cameras[plain.set_up], cast, changes)
    shot_list.sort_shots(scene)
    for number, shot in enumerate(in_order(shots), 1):
        if shot.uid in made:
            shot.name = f"{number:02} {shot.name.partition(' ')[2]}"
    bind_markers(scene, changes)
    for shot in (shot for shot in shots if shot.uid in made):
        shot.result.inputs = fingerprint(shot)
    scene_settings(scene).active_shot = 0


def _remove_unused_cameras(scene: Scene) -> None:
    """Remove the cameras of set-ups that no shot and no marker shows, unless the artist has built on them."""
    viewers = [each for other in bpy.data.scenes for each in (*shots_of(other), *other.timeline_markers)]
    used = {each.camera for each in viewers} | {shot.leader for other in bpy.data.scenes for shot in shots_of(other)}
    for camera in [obj for obj in scene.objects if obj.type == "CAMERA" and object_settings(obj).set_up]:
        if camera not in used and not (camera.children or camera.constraints):
            animation = animation_of(camera)
            own = [block for block in (camera.data, animation and animation.action) if block and block.users == 1]
            remove_blocks([camera, *own])
