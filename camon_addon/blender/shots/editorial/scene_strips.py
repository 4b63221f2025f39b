"""Sending the shots to Blender's sequencer."""

import bpy
from bpy.types import Scene, SceneStrip, SoundStrip

from ...data.narrowing import instance_of, present
from ...data.transaction import transaction
from .cut import clips_of

OUTPUT = (
    "fps",
    "fps_base",
    "resolution_x",
    "resolution_y",
    "resolution_percentage",
    "pixel_aspect_x",
    "pixel_aspect_y",
)


def send_to_sequencer(scene: Scene) -> Scene:
    """Return a new scene with a strip for each shot, and the sound. A scene cannot hold strips of itself."""
    clips = clips_of(scene)
    with transaction() as changes:
        edit = bpy.data.scenes.new(f"{scene.name[:55]} Edit")
        changes.remove_on_failure(edit)
        edit.frame_end, edit.frame_start, edit.frame_current = scene.frame_end, scene.frame_start, scene.frame_current
        for name in OUTPUT:
            setattr(edit.render, name, getattr(scene.render, name))
        for name in ("view_transform", "look", "exposure", "gamma"):
            setattr(edit.view_settings, name, getattr(scene.view_settings, name))
        strips = present(edit.sequence_editor_create()).strips
        for clip in clips:
            # Each starts as long as the scene, on a free channel, and so keeps all the rest as handles.
            strip = instance_of(SceneStrip, strips.new_scene(clip.name, scene, 2, scene.frame_start))
            strip.scene_camera, strip.scene_input = scene.objects[clip.camera], "CAMERA"
            strip.frame_final_end, strip.frame_final_start, strip.channel = clip.last + 1, clip.first, 1
        for sound in scene.sequence_editor.strips_all if scene.sequence_editor else ():
            if isinstance(sound, SoundStrip) and sound.sound and not sound.mute:
                _copy_sound(sound, edit)
    return edit


def _copy_sound(original: SoundStrip, edit: Scene) -> None:
    sound, strips = present(original.sound), present(edit.sequence_editor).strips
    strip = instance_of(
        SoundStrip, strips.new_sound(original.name, sound.filepath, original.channel + 1, round(original.frame_start))
    )
    spare, strip.sound = strip.sound, sound  # which may be packed
    if spare and not spare.users:
        bpy.data.sounds.remove(spare)
    strip.frame_final_end, strip.frame_final_start = original.frame_final_end, original.frame_final_start
    strip.volume, strip.channel = original.volume, original.channel + 1
