"""Copies of a source, sharing its meshes, that take a card's place near the camera: one for each clip and phase."""

from collections.abc import Mapping

import bpy
import numpy as np
from bpy.types import Action, ActionSlot, Collection, Object, Scene
from mathutils import Matrix, Vector

from ....geometry.arrays import Floats
from ....impostors.metadata import Clip, Impostor
from ...data.matrices import world_matrix
from ...data.narrowing import present
from ...data.units import frame_rate
from ...properties.access import bake_settings
from ..actions import AnimatedBlock, curves_of, reset_animated_values, slot_users, strip_clips
from ..model_space import z_rotation
from ..settings import main_animated_block
from ..sources import Source, ground_matrix_of, members_of
from .tinting import Tinter

PHASES = 8
MOST_OBJECTS = 600
REPEATS = 1000  # the most that a strip allows

SlotActions = Mapping[AnimatedBlock, tuple[Action, ActionSlot]]


def near_meshes(source: Source, impostor: Impostor, scene: Scene) -> list[list[Collection]]:
    """Make a collection for each clip and phase. They are in no scene, and have the model on their origin."""
    members, to_origin = members_of(source), np.linalg.inv(ground_matrix_of(source) @ z_rotation(impostor.source_yaw))
    if not members:  # a collection that was emptied after its bake
        return [[] for _ in impostor.clips]
    phases = int(np.clip(MOST_OBJECTS // (len(members) * len(impostor.clips)), 1, PHASES))
    by_clip, tinter, name = [], Tinter(bake_settings(source)), f"{impostor.name} Near"
    for clip in impostor.clips:
        count = phases if clip.loops and _plays(source, members, clip)[0] else 1
        by_clip.append([bpy.data.collections.new(name) for _ in range(count)])
        for phase, collection in enumerate(by_clip[-1]):
            add_playing_copy(collection, source, members, to_origin, clip, phase / count, frame_rate(scene))
            for copy in collection.objects if "tint" in impostor.maps else ():
                tinter.tint(copy)
    return by_clip


def add_playing_copy(
    collection: Collection,
    source: Source,
    members: list[Object],
    to_origin: Floats,
    clip: Clip,
    phase: float,
    fps: float,
) -> None:
    """Fill a collection with a copy of the source that plays a clip, and has passed `phase` of it at frame 0."""
    plays, start, slowness = _plays(source, members, clip)
    copies = _copies(members, to_origin, collection.name, collection)
    for original, copy in copies.items():
        if original in plays:
            reset_animated_values(copy)
            if original == source:  # `to_origin` takes it from where it stands now
                copy.matrix_basis = original.matrix_basis
            _play(copy, *plays[original], start, slowness, clip, phase, fps)
        elif clip.frames == 1:
            copy.animation_data_clear()
    if isinstance(source, Object) and source in plays:
        back = _back_to_start(copies[source], *plays[source], start)
        present(copies[source].parent).location = back


def _plays(source: Source, members: list[Object], clip: Clip) -> tuple[SlotActions, float, float]:
    """Return the action and slot that each member plays, the clip's first frame in them, and their strip's scale."""
    settings, action = bake_settings(source), bpy.data.actions.get(clip.name)
    if clip.frames == 1:
        return {}, 0, 1
    block = main_animated_block(members) if settings.animation == "AUTO" else None
    animation = block.animation_data if block else None
    if block and animation and not animation.action and (found := strip_clips(animation).get(clip.name)):
        strip = found.strip
        plays = {block: (strip.action, strip.action_slot)} if strip.action and strip.action_slot else {}
        return plays, strip.action_frame_start, strip.scale
    if action and settings.animation != "RANGE":
        plays = {block: (action, slot) for block, slot in slot_users(action, members).items()}
        return plays, action.frame_range[0], 1
    keyed = ((obj, own) for obj in members if (own := obj.animation_data))
    plays: SlotActions = {obj: (own.action, own.action_slot) for obj, own in keyed if own.action and own.action_slot}
    return plays, min(settings.frame_start, settings.frame_end), 1


def _back_to_start(root: Object, action: Action, slot: ActionSlot, start: float) -> Vector:
    """Return the offset that puts a moving root on the origin at the start of its clip."""
    first = root.location.copy()
    for curve in (curve for curve in curves_of(action, slot) if curve.data_path == "location"):
        first[curve.array_index] = curve.evaluate(start)
    return root.matrix_parent_inverse.to_3x3() @ (root.location - first)


def _copies(members: list[Object], to_origin: Floats, name: str, collection: Collection) -> dict[Object, Object]:
    """Copy the members into the collection, with parents, modifiers and constraints pointing at the copies."""
    copies = {obj: obj.copy() for obj in members}
    for original, copy in copies.items():
        collection.objects.link(copy)
        if bake_settings(original).is_replaced:
            copy.hide_render = copy.hide_viewport = False
        copy.property_unset("camon")
        if original.parent and original.parent in copies:
            copy.parent = copies[original.parent]
            copy.parent_type, copy.parent_bone = original.parent_type, original.parent_bone
            copy.matrix_parent_inverse = original.matrix_parent_inverse
        else:
            above = world_matrix(original) @ np.linalg.pinv(np.array(original.matrix_basis, dtype=float))
            copy.parent = holder = bpy.data.objects.new(name, None)
            collection.objects.link(holder)  # a mere parent would not be saved
            copy.matrix_parent_inverse, holder.empty_display_size = Matrix((to_origin @ above).tolist()), 1e-4
        bones = copy.pose.bones if copy.pose else ()
        bone_constraints = (constraint for bone in bones for constraint in bone.constraints)
        for user in (*copy.modifiers, *copy.constraints, *bone_constraints):
            for pointer in ("object", "target", "pole_target", "mirror_object"):
                if getattr(user, pointer, None) in copies:
                    setattr(user, pointer, copies[getattr(user, pointer)])
    return copies


def _play(
    obj: Object, action: Action, slot: ActionSlot, start: float, slowness: float, clip: Clip, phase: float, fps: float
) -> None:
    """Play the action as an NLA strip, in step with the cards, whose clips start at frame 0."""
    obj.animation_data_clear()
    strip = obj.animation_data_create().nla_tracks.new().strips.new(clip.name, 0, action)
    strip.action_slot, period = slot, clip.seconds * fps
    strip.action_frame_end = end = start + period / slowness
    strip.action_frame_start, strip.action_frame_end = start, end  # each is limited by the other
    strip.scale = slowness
    strip.repeat = REPEATS if clip.loops else 1
    strip.frame_start_ui = -period * (phase + REPEATS // 100 if clip.loops else phase)
