"""The impostors of a Godot project: the baked files, a crowd for each object that shows them, and the near meshes."""

import math
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Scene, ViewLayer

from ....core.errors import CamOnError
from ....core.progress import Progress, Work
from ....engines.godot.crowds import FOLDER, MODELS, Crowd, named_model
from ....impostors.metadata import Clip, Impostor
from ...data.deleted_data import remove_blocks
from ...data.units import frame_rate, metres_per_unit
from ...impostors.cards.near_meshes import add_playing_copy
from ...impostors.cards.placements import Placement, read_placements, shown_by, stand_ins_in
from ...impostors.sources import Source, baked_file, baked_sources, file_name_for, ground_matrix_of, members_of
from ...properties.access import scene_of
from .gltf import scene_as_gltf, scratch_scene


class ExportedImpostors(NamedTuple):
    """What the impostors add to a level's folder and scene."""

    files: dict[str, bytes]
    page_maps: dict[str, str]  # for each of the files that is a page, its map
    crowds: list[Crowd]
    notes: list[str]


def export_impostors(view_layer: ViewLayer) -> Work[ExportedImpostors]:
    """A bake that cannot be copied adds a note, and the level runs without it."""
    scene, made = scene_of(view_layer), ExportedImpostors({}, {}, [], [])
    copied = {source: found for source in baked_sources() if (found := _copy_bake(source, made))}
    lost = (obj for obj in stand_ins_in(view_layer) if not shown_by(obj))
    made.notes.extend(f"{obj.name!r} was left out: its source or its nodes are gone. Create it again." for obj in lost)
    for placement in (yield from read_placements(scene, view_layer)):
        yield Progress(1, "Exporting the impostors")
        if placement.source in copied:
            made.crowds.append(_crowd(placement, *copied[placement.source], scene, made.files))
    return made


def _copy_bake(source: Source, made: ExportedImpostors) -> tuple[str, Impostor] | None:
    try:
        path, impostor = baked_file(source)
        maps = {file.file: file.map for page in impostor.pages for file in page.files}
        own = {f"{FOLDER}/{name}": path.with_name(name).read_bytes() for name in (path.name, *maps)}
    except (CamOnError, OSError):
        made.notes.append(f"The impostor of {source.name!r} was not copied: its files cannot be read. Bake it again.")
        return None
    if any(made.files.get(name, content) != content for name, content in own.items()):
        made.notes.append(f"The impostor of {source.name!r} was not copied: another has its file name. Rename one.")
        return None
    made.files.update(own)
    made.page_maps.update({f"{FOLDER}/{name}": map_name for name, map_name in maps.items()})
    return f"{FOLDER}/{path.name}", impostor


def _crowd(placement: Placement, file: str, impostor: Impostor, scene: Scene, files: dict[str, bytes]) -> Crowd:
    """Describe a crowd, and add the model of its near members to the files."""
    metres, clip = metres_per_unit(scene), impostor.clips[min(placement.clip, len(impostor.clips) - 1)]
    matrices, model = placement.matrices.copy(), ""
    matrices[:, :3, 3] *= metres
    if placement.switch_distance > 0 and members_of(placement.source):
        model = f"{MODELS}/{file_name_for(impostor.name + (f' {clip.name}' if clip.frames > 1 else ''))}.glb"
        files[model] = files.get(model) or _model_file(placement.source, clip, scene)
    phases, distance = placement.phases * clip.loops, metres * placement.switch_distance
    return Crowd(placement.name, file, matrices, placement.tints, phases, clip.name, model, distance)


def _model_file(source: Source, clip: Clip, home: Scene) -> bytes:
    """Return the source as a .glb file: on its origin, in metres, and playing the clip."""
    to_origin = np.diag([metres_per_unit(home)] * 3 + [1]) @ np.linalg.inv(ground_matrix_of(source))
    with scratch_scene() as scene:
        scene.render.fps, scene.render.fps_base = home.render.fps, home.render.fps_base
        scene.frame_start, scene.frame_end = 0, math.ceil(clip.seconds * frame_rate(home))
        scene.collection.children.link(collection := bpy.data.collections.new(source.name))
        try:
            add_playing_copy(collection, source, members_of(source), to_origin, clip, 0, frame_rate(home))
            glb = scene_as_gltf(
                scene,
                use_renderable=True,
                export_apply=True,
                export_animations=clip.frames > 1,
                export_rest_position_armature=clip.frames > 1,
                export_animation_mode="SCENE",
                export_anim_scene_split_object=False,
            )
            return named_model(glb, clip.name)
        finally:
            remove_blocks([*collection.objects, collection])
