"""Copies of a source that take a card's place near the camera: one for each clip and phase, sharing the source's meshes."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...geometry.arrays import Floats
from ...impostors.metadata import Clip, Impostor
from ..animation import frame_rate
from .actions import slot_users
from .sources import footing_of, members_of, world_matrix
from .tinting import Tinter

PHASES = 8
MOST_OBJECTS = 600
REPEATS = 1000  # the most that a strip allows


def near_meshes(source: Any, impostor: Impostor, scene: Any) -> list[list[Any]]:
    """Collections in no scene, with the model on their origin."""
    members, to_origin = members_of(source), np.linalg.inv(footing_of(source))
    phases = int(np.clip(MOST_OBJECTS // (len(members) * len(impostor.clips)), 1, PHASES))
    by_clip, tinter = [], Tinter(source.camon.impostor)
    for clip in impostor.clips:
        action = bpy.data.actions.get(clip.name) if clip.frames > 1 else None
        count = phases if action and clip.loops else 1
        by_clip.append([])
        for phase in range(count):
            copies = _copies(members, to_origin, f"{impostor.name} Near", by_clip[-1])
            for copy in copies.values() if "tint" in impostor.maps else ():
                tinter.tint(copy)
            for block, slot in slot_users(action, members).items() if action else ():
                if block in copies:
                    _play(copies[block], action, slot, clip, phase / count, frame_rate(scene))
    return by_clip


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
            if copy.type != "ARMATURE" and original == members[0]:
                copy.animation_data_clear()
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


def _play(obj: Any, action: Any, slot: Any, clip: Clip, phase: float, fps: float) -> None:
    """In step with the cards, whose clips start at frame 0."""
    obj.animation_data_clear()
    strip = obj.animation_data_create().nla_tracks.new().strips.new(clip.name, 0, action)
    strip.action_slot, period = slot, (clip.frames - (not clip.loops)) / clip.rate * fps
    strip.action_frame_end = strip.action_frame_start + period
    strip.repeat = REPEATS if clip.loops else 1
    strip.frame_start_ui = -period * (phase + REPEATS // 100 * clip.loops)
