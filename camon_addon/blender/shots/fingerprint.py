"""A digest of all that a shot's solution depends on, to tell when the shot is Outdated."""

from collections.abc import Sequence

from bpy.types import Camera, Scene, ViewLayer

from ...shots.goals import GOALS
from ...shots.motions import MOTIONS
from ..data.keys.clock import Clock
from ..data.narrowing import camera_data, present
from ..properties import shot_queries
from ..properties.access import scene_of, scene_settings
from ..properties.shot import CamOnShot
from ..scene.changes.digest import hash_of
from ..scene.changes.visible_digest import VisibleDigest
from ..scene.motion_cache import SCENE_SETTINGS

LENS = ("sensor_width", "sensor_height", "sensor_fit", "shift_x", "shift_y", "clip_start")
OUTPUT = ("resolution_x", "resolution_y", "pixel_aspect_x", "pixel_aspect_y", "fps", "fps_base")
# These settings of a shot do not change what is solved.
INCIDENTAL = {"name", "result", "locked", "part_start", "part_end", "source", "camera", "format_version", "kind_name"}
# And these change nothing that is read of the scene.
WITHOUT_READING = {
    *(
        name
        for goal in GOALS.values()
        if not goal.of_move
        for name in (goal.switch, *goal.wanted, f"{goal.name}_weight")
    ),
    *("weight", "may_mirror", "lens", "lens_min", "lens_max", "use_focus", "pins", "holds", "let_enter", "let_leave"),
    *("motion", "orbit_angle", "smoothness", "seed", "follow"),
    *(
        f"{use}{name}"
        for name in ("top_speed", "top_turn_rate", "clearance", "min_height", "max_height")
        for use in ("", "use_")
    ),
}
OLD_CHECKSUM_LENGTH = 8


def fingerprint(shot: CamOnShot, scenery: Sequence[object] = ()) -> str:
    """`scenery` is the `scenery_digest`, if that is known."""
    return hash_of([_settings(shot, _digest(shot, INCIDENTAL), with_keys=True), *(scenery or scenery_digest(shot))])


def scenery_digest(shot: CamOnShot) -> list[object]:
    digest = _digest(shot, INCIDENTAL)
    _settings(shot, digest, with_keys=True)  # so that all that they refer to counts, wherever it is
    return digest.of_scene()


def settings_digest(shot: CamOnShot) -> str:
    return hash_of(_settings(shot, _digest(shot, INCIDENTAL), with_keys=True))


def reading_digest(shot: CamOnShot, view_layer: ViewLayer) -> str:
    """A digest of the settings that decide what a solve reads of the scene. Goals and pins do not."""
    scene, camera, digest = scene_of(shot), present(shot.camera), _digest(shot, INCIDENTAL | WITHOUT_READING)
    names = shot_queries.identity_of(shot), view_layer.name, camera.name_full, camera.parent and camera.parent.name_full
    of_scene = [repr(scene.path_resolve(path)) for path in (*SCENE_SETTINGS, "render.engine", "render.use_border")]
    counts = len(scene.objects), len(view_layer.objects)
    mount = digest.describe_part(camera, ("matrix_parent_inverse", "parent_bone", "delta_location"))
    lens = () if shot_queries.sets_lens(shot) else digest.animation(camera_data(camera), prefix="lens")
    motion = MOTIONS[shot.motion]
    kinds = camera_data(camera).type, motion.uses_curve, motion.has_leader, motion.is_walk
    return hash_of([names, of_scene, counts, mount, *lens, kinds, *_settings(shot, digest)])


def _digest(shot: CamOnShot, left_out: set[str]) -> VisibleDigest:
    start, end = map(Clock.of(scene_of(shot)).time, shot_queries.frame_range(shot))
    return VisibleDigest(scene_of(shot), start, end, left_out)


def _settings(shot: CamOnShot, digest: VisibleDigest, with_keys: bool = False) -> list[object]:
    scene, frames = scene_of(shot), shot_queries.frame_range(shot)
    start, end = map(Clock.of(scene).time, frames)
    own = [frames, start, end, digest.describe_part(scene.render, OUTPUT), digest.describe_part(shot)]
    own += digest.animation(scene, prefix=shot.path_from_id()) if with_keys else ()
    if shot.camera and isinstance(lens := shot.camera.data, Camera):
        own.append(digest.describe_part(lens, LENS if shot_queries.sets_lens(shot) else (*LENS, "lens")))
    keeps_rules = shot.opening == "CUT" and (shot.keep_line or shot.avoid_jump_cut)
    if leader := shot_queries.shot_before(shot) if keeps_rules else shot_queries.source_of(shot):
        own.append(leader.result.digest)
    return own


def is_outdated(shot: CamOnShot) -> bool:
    return bool(shot.result.digest) and not _has_old_checksum(shot) and shot.result.inputs != fingerprint(shot)


def replace_old_checksums(scene: Scene) -> None:
    """Take shots that hold the short checksum of earlier releases as up to date, so that edits from now on show."""
    for shot in scene_settings(scene).shots:
        if _has_old_checksum(shot) and not (shot.is_too_new or shot.result.is_too_new):
            shot.result.inputs = fingerprint(shot)


def _has_old_checksum(shot: CamOnShot) -> bool:
    return len(shot.result.inputs) == OLD_CHECKSUM_LENGTH
