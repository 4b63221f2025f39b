"""Playblast: the sequence in solid shading, as one movie with its sound or as a movie for each shot.

The frames are rendered one by one, so that Esc can stop it, and the sequencer then joins them with the sound.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
from bpy.types import ImageStrip, Scene, ViewLayer

from ....core.errors import CamOnError
from ....core.files import check_writable, publish, scratch_folder, writing
from ....core.ownership import check_unnamed_output
from ....core.progress import Progress, Work
from ....shots.editing.otio import Clip
from ...data.blend_files import quiet, resolved
from ...data.deleted_data import remove_blocks
from ...data.keys.animation import write_property
from ...data.narrowing import instance_of, present
from ...properties.access import scene_of
from ...scene.render_graph import RenderGraph, render_graph
from .cut import clips_of

SHORTER_SIDE = 720  # pixels, at most
SIGNATURE = b"\x00\x00\x00\x15freeCamOn Preview"  # a box that players skip, by which we know our own movies


def playblast(view_layer: ViewLayer, path: str | Path, per_shot: bool) -> Work[list[Path]]:
    """`path` names the movie. With `per_shot`, each shot's number and name are added to it."""
    scene, named = scene_of(view_layer), resolved(path)
    if named.suffix.lower() != ".mp4":
        raise CamOnError(f"{named.name!r} does not end in .mp4. Give the name of the movie to write.")
    if not getattr(bpy.app.build_options, "codec_ffmpeg", False):
        raise CamOnError("This build of Blender cannot write movies. Use the one from blender.org.")
    clips = clips_of(scene)
    if per_shot:
        movies = {_name_for(named, number, clip): (clip.first, clip.last) for number, clip in enumerate(clips, 1)}
        for movie in movies:
            check_unnamed_output(movie, _is_ours, "give the playblast another name")
    else:
        movies = {named: (clips[0].first, clips[-1].last)}
        check_writable(named)
    frames = range(clips[0].first, clips[-1].last + 1)
    with scratch_folder() as folder, render_graph(scene, view_layer) as graph:
        _set_solid_look(graph.scene, scene)
        for frame in frames:
            yield Progress(0.95 * (frame - frames[0]) / len(frames), "Rendering the playblast")
            graph.scene.camera = scene.objects[next(clip for clip in reversed(clips) if clip.first <= frame).camera]
            graph.scene.frame_current, graph.scene.render.filepath = frame, str(folder / f"{frame - frames[0]:06}.png")
            with quiet():
                graph.render(write_still=True)
        drafts = {}
        for index, (movie, span) in enumerate(movies.items()):
            yield Progress(0.95 + 0.05 * index / len(movies), "Writing the movie")
            drafts[movie] = _encode(graph, scene, folder, frames, span, folder / f"{index}.mp4")
        publish(drafts)
    return list(movies)


def _name_for(named: Path, number: int, clip: Clip) -> Path:
    words = re.findall(r"[^\W_]+", re.sub(r"^\d+ ", "", clip.name))
    return named.with_name(f"{'_'.join([named.stem, f'{number:03}', *words])[:120]}.mp4")


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(SIGNATURE)))
        return file.read() == SIGNATURE


def _set_solid_look(scratch: Scene, scene: Scene) -> None:
    render, own = scratch.render, scene.render
    share = min(own.resolution_percentage / 100, SHORTER_SIDE / min(own.resolution_x, own.resolution_y))
    render.resolution_x, render.resolution_y = (
        max(4, 2 * round(share * side / 2)) for side in (own.resolution_x, own.resolution_y)
    )
    write_property(scratch, "render.engine", "BLENDER_WORKBENCH")
    write_property(scratch, "view_settings.view_transform", "Standard")
    render.film_transparent, render.image_settings.compression = False, 0
    display = present(scratch.display)
    display.render_aa, present(display.shading).color_type = "FXAA", "TEXTURE"


@contextmanager
def _copy_with_sound(scene: Scene) -> Iterator[Scene]:
    copy = scene.copy()
    try:
        yield copy
    finally:
        remove_blocks([copy])


def _encode(graph: RenderGraph, scene: Scene, folder: Path, frames: range, span: tuple[int, int], draft: Path) -> Path:
    with _copy_with_sound(scene) as copy:
        editor, render = present(copy.sequence_editor_create()), copy.render
        for strip in editor.strips_all:
            strip.mute |= strip.type not in ("SOUND", "META")
        top = 1 + max((strip.channel for strip in editor.strips), default=0)
        pictures = instance_of(
            ImageStrip, editor.strips.new_image("Playblast", str(folder / f"{0:06}.png"), top, frames[0])
        )
        for index in range(1, len(frames)):
            pictures.elements.append(f"{index:06}.png")
        copy.use_preview_range, copy.frame_end, copy.frame_start, copy.frame_step = False, span[1], span[0], 1
        copy.frame_end = span[1]
        for name in ("resolution_x", "resolution_y", "resolution_percentage"):
            setattr(render, name, getattr(graph.scene.render, name))
        render.use_sequencer, render.filepath, render.use_file_extension, render.use_overwrite = (
            True,
            str(draft),
            False,
            True,
        )
        render.use_border = render.use_stamp = render.use_multiview = render.use_compositing = False
        has_sound = any(strip.type == "SOUND" for strip in editor.strips_all) or any(
            obj.type == "SPEAKER" for obj in scene.objects
        )
        video = (
            {"image_settings.media_type": "VIDEO"} if hasattr(render.image_settings, "media_type") else {}
        )  # since 5.0
        video |= {"image_settings.file_format": "FFMPEG", "ffmpeg.format": "MPEG4", "ffmpeg.codec": "H264"}
        video |= {"ffmpeg.constant_rate_factor": "MEDIUM", "ffmpeg.audio_codec": "AAC" if has_sound else "NONE"}
        for name, value in video.items():
            write_property(copy, f"render.{name}", value)
        for name, value in {"view_transform": "Standard", "look": "None", "exposure": 0, "gamma": 1}.items():
            write_property(copy, f"view_settings.{name}", value)
        with quiet():
            graph.render(copy, animation=True)
    with writing(draft), draft.open("r+b") as file:
        file.seek(0, 2)
        file.write(SIGNATURE)
    return draft
