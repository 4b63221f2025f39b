"""The scene with its set-ups, kept from one Cover Scene to the next for as long as nothing in the picture changes."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object, ViewLayer

from ....core.errors import CamOnError
from ....core.limits import Limit
from ....core.progress import Work, portion
from ....geometry.arrays import Floats
from ....shots.coverage.blocking import Blocking
from ....shots.coverage.search import SetUp, find_set_ups
from ....shots.model import Head, Subject
from ...data.deleted_data import remove_blocks
from ...data.keys.clock import Clock
from ...data.narrowing import camera_data
from ...data.transaction import transaction
from ...properties.access import scene_of, scene_settings
from ...properties.shot_queries import index_of
from ...scene.changes.digest import hash_of
from ...scene.changes.visible_digest import VisibleDigest
from ...scene.motion_cache import SCENE_SETTINGS
from ..cameras import new_camera
from ..fingerprint import LENS, OUTPUT
from ..snapshot import Purpose, take_snapshot
from ..stored import shot_list

CAST_FRAMES = Limit(60_000, "frames, counted for each character", "Cover a part of the scene's range at a time.")
LENS_MILLIMETRES = 35.0  # that the set-ups' zooms are factors on
FAR_ENOUGH = 0.25  # a size, at whose distance the scenery is read
SHORTEST_SCENE = 8  # frames


@dataclass(frozen=True)
class Stage:
    """What Cover Scene knows before it cuts. It holds no pointer to Blender's data."""

    blocking: Blocking
    set_ups: list[SetUp]
    parts: dict[str, list[Subject]]  # the cast, for each part of the body


_kept: dict[str, Stage] = {}  # one at most, by its digest


def stage_for(view_layer: ViewLayer, cast: list[Object]) -> Work[Stage]:
    scene = scene_of(view_layer)
    if (count := scene.frame_end + 1 - scene.frame_start) < SHORTEST_SCENE:
        raise CamOnError(f"The scene has only {count} frame(s), which is too short to cover. Lengthen its range.")
    CAST_FRAMES.check("The scene", count * len(cast))
    if (digest := _digest(view_layer, cast)) not in _kept:
        _kept.clear()
        blocking, parts = yield from portion(_read(view_layer, cast), 0, 0.5)
        _kept[digest] = Stage(blocking, (yield from portion(find_set_ups(blocking), 0.5, 1)), parts)
    return _kept[digest]


def _digest(view_layer: ViewLayer, cast: list[Object]) -> str:
    scene = scene_of(view_layer)
    start, end = map(Clock.of(scene).time, (scene.frame_start, scene.frame_end))
    digest = VisibleDigest(scene, start, end, set())
    settings = [
        repr(scene.path_resolve(path)) for path in (*SCENE_SETTINGS, "render.engine", "frame_start", "frame_end")
    ]
    camera = new_camera(scene, ".CamOn")
    lens = digest.describe_part(data := camera_data(camera), LENS)
    remove_blocks([camera, data])
    names = [
        scene.session_uid,
        view_layer.name,
        len([obj for obj in view_layer.objects if obj and obj.type != "CAMERA"]),
    ]
    return hash_of(
        [
            names,
            [each.name_full for each in cast],
            settings,
            lens,
            digest.describe_part(scene.render, OUTPUT),
            digest.of_scene(),
        ]
    )


def _read(view_layer: ViewLayer, cast: list[Object]) -> Work[tuple[Blocking, dict[str, list[Subject]]]]:
    """Read the scene through a shot of the whole cast, which is removed again."""
    scene = scene_of(view_layer)
    with transaction() as scratch:
        scratch.keep(scene_settings(scene), "active_shot", "last_uid")
        shot, camera = shot_list.add_shot(scene), new_camera(scene, ".CamOn")
        scratch.on_failure(scene, shot_list.remove_shot, scene, index_of(shot))
        scratch.remove_on_failure(camera, camera_data(camera))
        shot.motion, camera_data(camera).lens = "STATIC", LENS_MILLIMETRES
        for character in cast:
            shot_list.add_subject(shot, character).size = FAR_ENOUGH
        snapshot = yield from take_snapshot(shot, camera, view_layer, purpose=Purpose.COVER)
        scratch.take_back()
    uppers, heads = ([bodies[part] for bodies in snapshot.closer_parts] for part in ("UPPER", "HEAD"))
    whole = [
        replace(each, head=each.head or _head_of(each, head.outline))
        for each, head in zip(snapshot.shot.subjects, heads, strict=True)
    ]
    parts = {
        part: [replace(each, **body._asdict() | {"head": each.head}) for each, body in zip(whole, bodies, strict=True)]
        for part, bodies in (("UPPER", uppers), ("HEAD", heads))
    }
    stage = replace(snapshot, shot=replace(snapshot.shot, subjects=tuple(whole))).shot_scene()
    return Blocking(stage), {"WHOLE": whole, **parts}


def _head_of(subject: Subject, outline: Floats) -> Head:
    """Take the top of a character for its head, where none is known."""
    sides, centre = np.median(np.ptp(outline, axis=1), axis=0), (outline.min(axis=1) + outline.max(axis=1)) / 2
    return Head(
        subject.name, centre, -subject.axes[..., 1], subject.present, float(sides[:2].mean()) / 2, float(sides[2]) / 2
    )
