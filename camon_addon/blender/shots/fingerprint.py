"""A digest of all that a shot's solution depends on, to tell when the shot is Outdated."""

from bpy.types import Camera, Scene

from ..data.keys.clock import Clock
from ..properties import shot_queries
from ..properties.access import scene_of, scene_settings
from ..properties.shot import CamOnShot
from ..scene.changes.visible_digest import VisibleDigest

LENS = ("sensor_width", "sensor_height", "sensor_fit", "shift_x", "shift_y", "clip_start")
OUTPUT = ("resolution_x", "resolution_y", "pixel_aspect_x", "pixel_aspect_y", "fps", "fps_base")
# These settings of a shot do not change what is solved.
INCIDENTAL = {"name", "result", "locked", "part_start", "part_end", "source", "camera", "format_version"}
OLD_CHECKSUM_LENGTH = 8


def fingerprint(shot: CamOnShot) -> str:
    scene, frames = scene_of(shot), shot_queries.frame_range(shot)
    start, end = map(Clock.of(scene).time, frames)
    digest = VisibleDigest(scene, start, end, INCIDENTAL)
    own = [frames, start, end, digest.describe_part(scene.render, OUTPUT), digest.describe_part(shot)]
    own += digest.animation(scene, prefix=shot.path_from_id())
    if shot.camera and isinstance(lens := shot.camera.data, Camera):
        own.append(digest.describe_part(lens, LENS if shot_queries.sets_lens(shot) else (*LENS, "lens")))
    keeps_rules = shot.opening == "CUT" and (shot.keep_line or shot.avoid_jump_cut)
    if leader := shot_queries.shot_before(shot) if keeps_rules else shot_queries.source_of(shot):
        own.append(leader.result.digest)
    return digest.of_scene(own)


def is_outdated(shot: CamOnShot) -> bool:
    return bool(shot.result.digest) and not _has_old_checksum(shot) and shot.result.inputs != fingerprint(shot)


def replace_old_checksums(scene: Scene) -> None:
    """Take shots that hold the short checksum of earlier releases as up to date, so that edits from now on show."""
    for shot in scene_settings(scene).shots:
        if _has_old_checksum(shot) and not (shot.is_too_new or shot.result.is_too_new):
            shot.result.inputs = fingerprint(shot)


def _has_old_checksum(shot: CamOnShot) -> bool:
    return len(shot.result.inputs) == OLD_CHECKSUM_LENGTH
