"""Which part of a body a bone is, and on which side, as told by its name.

Covers Blender's .L and .R, Rigify, Mixamo, VRM and VRoid, Unreal, 3ds Max Biped, Daz and MMD.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# The first part whose words a name holds is the bone's, so "LeftFootToe" is a toe.
PARTS = {
    "helper": {"ik", "mch", "vis", "pole", "target", "roll", "heel", "hair", "skirt"},
    "prop": {"weapon", "sword", "shield", "gun", "prop"},
    "wheel": {"wheel", "tire", "tyre"},
    "toe": {"toe", "toes", "toebase", "ball"},
    "foot": {"foot", "forefoot", "ankle", "paw", "hoof"},
    "leg": {"leg", "upleg", "upperleg", "lowerleg", "foreleg", "hindleg", "thigh", "shin", "calf", "knee"},
    "arm": {"arm", "upperarm", "lowerarm", "forearm", "elbow", "wrist", "hand", "shoulder", "clavicle"},
    "eye": {"eye", "eyeball"},
    "muzzle": {"jaw", "chin", "nose", "mouth", "snout", "beak", "tongue"},
    "head": {"head"},
    "trunk": {"hips", "hip", "pelvis", "spine", "torso", "chest", "body", "abdomen", "neck"},
    "tail": {"tail"},
}
# MMD's names. Longer ones come first, since an ankle is written "leg neck".
JAPANESE = {
    **{"つま先": "toe", "足先": "toe", "足首": "ankle", "手首": "wrist", "ひざ": "knee", "足": "leg", "腕": "arm"},
    **{"両目": "target", "目": "eye", "あご": "jaw", "顎": "jaw", "頭": "head", "首": "neck", "半身": "body"},
    **{"尻尾": "tail", "しっぽ": "tail", "髪": "hair", "左": "left", "右": "right"},
}
LEFT, MIDDLE, RIGHT = 1, 0, -1


class BoneName(NamedTuple):
    """What a bone's name tells."""

    part: str  # a key of PARTS, or empty
    side: int
    words: tuple[str, ...]  # without the side, so the two bones of a pair have the same


@lru_cache(maxsize=4096)  # a panel asks on every redraw
def read_bone_name(name: str) -> BoneName:
    words = _words(name.rpartition(":")[2])  # after a namespace such as "mixamorig:"
    # The last letter counts: Rigify's "r_toe.L" is the rear toe on the left.
    sides = [word for word in words if word in ("left", "right")] or [word for word in words if word in ("l", "r")]
    side = MIDDLE
    if sides:
        side = LEFT if sides[-1].startswith("l") else RIGHT
        words.remove(sides[-1])
    part = next((part for part, known in PARTS.items() if known.intersection(words)), "")
    return BoneName(part, side, tuple(words))


def _words(name: str) -> list[str]:
    name = unicodedata.normalize("NFKC", name)  # MMD writes IK in full-width letters
    for japanese, english in JAPANESE.items():
        name = name.replace(japanese, f" {english} ")
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower()
    return re.findall(r"left|right|[a-z]+", name)
