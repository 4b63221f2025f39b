"""The clip of an Animated game camera: the frames whose poses go into the level."""

from bpy.types import Object, Scene

from ..data.keys.animation import CameraBlock, active_curves, animated_paths
from ..data.keys.clock import Clock
from ..data.narrowing import camera_data
from ..data.units import frame_rate
from . import shot_queries
from .access import part_settings

VIEW_PATHS = ("location", "rotation_", "delta_", "constraints", "lens", "ortho_scale")


def clip_frames(camera: Object, scene: Scene) -> range:
    settings = part_settings(camera).camera
    if settings.kind != "ANIMATED":
        return range(0)
    if settings.animation.use_range:
        first, last = sorted((settings.animation.frame_start, settings.animation.frame_end))
    elif times := _key_times(camera) + _key_times(camera_data(camera)):
        clock = Clock.of(scene)
        first, last = sorted((clock.first_frame_from(min(times)), clock.last_frame_until(max(times))))
    else:
        first, last = scene.frame_start, scene.frame_end
    return range(first, last + 1)


def animate_if_keyed(camera: Object, scene: Scene) -> None:
    """Make a keyed or solved camera Animated, over its own frames. A kind that the artist has chosen stays."""
    settings = part_settings(camera).camera
    is_keyed = any(path.startswith(VIEW_PATHS) for path in animated_paths(camera) | animated_paths(camera_data(camera)))
    if settings.is_property_set("kind") or not is_keyed:
        return
    settings.kind, animation = "ANIMATED", settings.animation
    shots = [shot for shot in shot_queries.ready_shots(scene) if shot.camera == camera]
    ends = [end for shot in shots for end in shot_queries.frame_range(shot)]
    frames = range(min(ends), max(ends) + 1) if ends else clip_frames(camera, scene)
    animation.use_range, animation.frame_start, animation.frame_end = bool(ends), frames[0], frames[-1]
    settings.override.duration = len(frames) / frame_rate(scene)


def _key_times(block: CameraBlock) -> list[float]:
    """Return the times at which its own curves and strips start and end. Other slots of its action may be longer."""
    animation = block.animation_data
    if animation is None:
        return []
    strips = [strip for track in animation.nla_tracks if not track.mute for strip in track.strips if not strip.mute]
    times = [end for strip in strips for end in (strip.frame_start, strip.frame_end)]
    if animation.action and animation.action.use_frame_range:
        return [*times, *animation.action.frame_range]
    curves = [curve for curve in active_curves(block) if curve.keyframe_points or curve.sampled_points]
    return times + [end for curve in curves for end in curve.range()]
