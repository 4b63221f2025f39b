"""Copies of a source, sharing its meshes, that take a card's place near the camera: one for each clip and phase."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....geometry.arrays import Floats
from ....impostors.metadata import Clip, Impostor
from ...data.matrices import world_matrix
from ...data.units import frame_rate
from ..actions import curves_of, forget_playhead, slot_users
from ..model_space import turned_by
from ..settings import leading_block
from ..sources import footing_of, members_of
from ..strips import strip_clips
from .tinting import Tinter

PHASES = 8
MOST_OBJECTS = 600
REPEATS = 1000  # the most that a strip allows


def near_meshes(source: Any, impostor: Impostor, scene: Any) -> list[list[Any]]:
    """Collections in no scene, with the model on their origin."""
    members, to_origin = members_of(source), np.linalg.inv(footing_of(source) @ turned_by(impostor.source_yaw))
    if not members:  # a collection that was emptied after its bake
        return [[] for _ in impostor.clips]
    phases = int(np.clip(MOST_OBJECTS // (len(members) * len(impostor.clips)), 1, PHASES))
    by_clip, tinter = [], Tinter(source.camon.impostor)
    for clip in impostor.clips:
        plays, start, slowness = _plays(source, members, clip)
        count = phases if plays and clip.loops else 1
        by_clip.append([])
        for phase in range(count):
            copies = _copies(members, to_origin, f"{impostor.name} Near", by_clip[-1])
            for original, copy in copies.items():
                if "tint" in impostor.maps:
                    tinter.tint(copy)
                if original in plays:
                    forget_playhead(copy)
                    if original == source:  # `to_origin` takes it from where it stands now
                        copy.matrix_basis = original.matrix_basis
                    _play(copy, *plays[original], start, slowness, clip, phase / count, frame_rate(scene))
                elif clip.frames == 1:
                    copy.animation_data_clear()
            if source in plays:
                copies[source].parent.location = _back_to_start(copies[source], *plays[source], start)
    return by_clip


def _plays(source: Any, members: list[Any], clip: Clip) -> tuple[dict[Any, tuple[Any, Any]], float, float]:
    """The action and slot of each member, the frame at which the clip starts in them, and their strip's scale."""
    settings, action = source.camon.impostor, bpy.data.actions.get(clip.name)
    if clip.frames == 1:
        return {}, 0, 1
    block = leading_block(members) if settings.animation == "AUTO" else None
    animation = block and block.animation_data
    if animation and not animation.action and (found := strip_clips(animation).get(clip.name)):
        strip = found.strip
        plays = {block: (strip.action, strip.action_slot)} if strip.action_slot else {}
        return plays, strip.action_frame_start, strip.scale
    if action and settings.animation != "RANGE":
        plays = {block: (action, slot) for block, slot in slot_users(action, members).items()}
        return plays, action.frame_range[0], 1
    keyed = ((obj, obj.animation_data) for obj in members if obj.animation_data and obj.animation_data.action_slot)
    return {obj: (own.action, own.action_slot) for obj, own in keyed}, min(settings.frame_start, settings.frame_end), 1


def _back_to_start(root: Any, action: Any, slot: Any, start: float) -> Any:
    """The shift that puts a root which its clip moves on the origin at the clip's start."""
    first = root.location.copy()
    for curve in (curve for curve in curves_of(action, slot) if curve.data_path == "location"):
        first[curve.array_index] = curve.evaluate(start)
    return root.matrix_parent_inverse.to_3x3() @ (root.location - first)


def _copies(members: list[Any], to_origin: Floats, name: str, collections: list[Any]) -> dict[Any, Any]:
    collection, copies = bpy.data.collections.new(name), {obj: obj.copy() for obj in members}
    for original, copy in copies.items():
        collection.objects.link(copy)
        if original.camon.impostor.is_replaced:
            copy.hide_render = copy.hide_viewport = False
        copy.property_unset("camon")
        if original.parent in copies:
            copy.parent = copies[original.parent]
            copy.parent_type, copy.parent_bone = original.parent_type, original.parent_bone
            copy.matrix_parent_inverse = original.matrix_parent_inverse
        else:
            above = world_matrix(original) @ np.linalg.pinv(np.array(original.matrix_basis, dtype=float))
            copy.parent = holder = bpy.data.objects.new(name, None)
            copy.matrix_parent_inverse, holder.empty_display_size = Matrix((to_origin @ above).tolist()), 1e-4
        bones = copy.pose.bones if copy.pose else ()
        for user in (
            *copy.modifiers,
            *copy.constraints,
            *(constraint for bone in bones for constraint in bone.constraints),
        ):
            for pointer in ("object", "target", "pole_target", "mirror_object"):
                if getattr(user, pointer, None) in copies:
                    setattr(user, pointer, copies[getattr(user, pointer)])
    collections.append(collection)
    return copies


def _play(
    obj: Any, action: Any, slot: Any, start: float, slowness: float, clip: Clip, phase: float, fps: float
) -> None:
    """In step with the cards, whose clips start at frame 0."""
    obj.animation_data_clear()
    strip = obj.animation_data_create().nla_tracks.new().strips.new(clip.name, 0, action)
    strip.action_slot, period = slot, (clip.frames - (not clip.loops)) / clip.rate * fps
    strip.action_frame_end = end = start + period / slowness
    strip.action_frame_start, strip.action_frame_end = start, end  # each is limited by the other
    strip.scale = slowness
    strip.repeat = REPEATS if clip.loops else 1
    strip.frame_start_ui = -period * (phase + REPEATS // 100 * clip.loops)
