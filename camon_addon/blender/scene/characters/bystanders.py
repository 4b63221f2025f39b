"""The heads of the characters that a shot does not film."""

from collections import Counter
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ....geometry.arrays import Floats
from ....geometry.meshes import overlap
from ....shots.model import Head
from ..members import lineage, posing_armature
from .head_tracks import HeadKey, HeadPath
from .heads import names_a_face


def bystanders_within(
    reach: Floats, moving: dict[HeadKey, HeadPath], still: dict[HeadKey, HeadPath], frame_count: int
) -> tuple[Head, ...]:
    """`still` has one frame. A head is in both if only a part of it changes, as when a seated figure blinks."""
    paths = dict(moving)
    for key, path in still.items():
        lasting = replace(path, matrices=path.matrices.repeat(frame_count, 0), present=path.present.repeat(frame_count))
        paths[key] = lasting.with_part(paths[key]) if key in paths else lasting
    names = _character_names(list(paths)) if paths else {}
    heads = filter(None, (path.as_head(names[key]) for key, path in paths.items()))
    near = [head for head in heads if _comes_within(head, reach)]
    return tuple(sorted(near, key=lambda head: (head.name, *head.centre[0])))


def _comes_within(head: Head, reach: Floats) -> bool:
    places = head.centre[head.present]
    near = reach[overlap(np.array([places.min(axis=0), places.max(axis=0)]), reach)]
    return any(((places >= low) & (places <= high)).all(axis=1).any() for low, high in near)


def _character_names(keys: list[HeadKey]) -> dict[HeadKey, str]:
    """Name each head for its topmost ancestor that holds no other character."""
    objects = {obj.session_uid: obj for obj in bpy.data.objects}
    heads_under = Counter(ancestor for obj in objects.values() if _is_character(obj) for ancestor in lineage(obj))

    def name(obj: Object) -> str:
        return next((each for each in reversed(lineage(obj)) if heads_under[each] <= 1), obj).name

    return {key: name(objects[key[:2][-1]]) for key in keys}


def _is_character(obj: Object) -> bool:
    return obj.type == "ARMATURE" or (names_a_face(obj.name) and not posing_armature(obj))
