"""Which way a character faces in its rest pose, as told by its bones.

Left and right pairs give the line across the body, and the legs give its up. That leaves two opposite directions,
and the toes, face, tail and knees vote between them. Anatomy outweighs the names of the sides, which are swapped in
mirrored rigs.
"""

from collections import defaultdict
from collections.abc import Iterator

import bpy
import numpy as np

from ....core.errors import CamOnError
from ....geometry.arrays import UP, Floats, length, unit
from ...properties.subject import Axis, Front
from .bone_names import LEFT, RIGHT, read_bone_name

X, Y, Z = np.eye(3)
AXES: dict[Axis, Floats] = {"POS_X": X, "NEG_X": -X, "POS_Y": Y, "NEG_Y": -Y, "POS_Z": Z, "NEG_Z": -Z}
# How much each clue counts in the vote.
ANATOMY, FOOT_BONE, SIDE_NAMES, KNEE_BEND = 2.0, 1.5, 1.0, 0.6
FORE = {"front", "fore", "foreleg", "ft", "f", "fl", "fr"}
LEAST_LEAN = 0.3  # a clue that is nearly upright says nothing: the least sine of its angle from the vertical
LEAST_OFFSET = 0.005  # of the skeleton's size
ON_AXIS = np.cos(np.radians(12))  # a front this close to an axis is that axis, in a slightly uneven pose


def parse_front(text: str) -> Front:
    """Turn what a user typed, such as "+y" or "auto", into "AUTO" or a key of `AXES`."""
    choices: dict[str, Front] = {"auto": "AUTO", **{axis_label(name).lower(): name for name in AXES}}
    typed = str(text).strip().lower()
    if found := choices.get(typed) or choices.get(f"+{typed}"):
        return found
    raise CamOnError(f"The front {text!r} is unknown. Give the axis that the subject faces: {', '.join(choices)}.")


def axis_label(name: Axis) -> str:
    """A key of `AXES` as users write it, such as "-Y"."""
    return name.replace("POS_", "+").replace("NEG_", "-")


def nearest_axis(direction: Floats) -> Axis:
    return max(AXES, key=lambda name: AXES[name] @ direction)


def front_from_bones(armature: bpy.types.Object) -> Floats | None:
    """The unit front in the armature object's own space at rest, or None if the bones do not tell."""
    return Skeleton(armature).front()


class Skeleton:
    """An armature's rest pose, with its bones sorted into the parts of a body."""

    def __init__(self, armature: bpy.types.Object) -> None:
        assert isinstance(armature.data, bpy.types.Armature)
        self._names = {bone: read_bone_name(bone.name) for bone in armature.data.bones}
        self._parts: dict[str, list[bpy.types.Bone]] = defaultdict(list)
        for bone, name in self._names.items():
            self._parts[name.part].append(bone)
        joints = [_joint(bone) for bone in self._names] or [np.zeros(3)]
        self._least_offset = LEAST_OFFSET * float(length(np.ptp(joints, axis=0))) + 1e-9

    @property
    def is_creature(self) -> bool:
        return any(self._parts[part] for part in ("head", "arm", "leg"))

    def up(self) -> Floats | None:
        """The axis that the body stands along. None for a fish, a snake, a car, or bones without telling names."""
        rise = sum((_joint(upper) - _joint(lower) for upper, lower in self._leg_links()), np.zeros(3))
        if not self._is_long(rise):
            rise = self._offset("leg", "foot")
        if not self._is_long(rise):
            rise = self._offset("head", "trunk")
            is_bust = not self._parts["tail"] and unit(rise) @ UP > 0.7
            if not (self._parts["arm"] or is_bust):
                return None
        return AXES[nearest_axis(rise)] if self._is_long(rise) else None

    def front(self) -> Floats | None:
        up = self.up()
        front = self._lengthwise() if up is None else self._voted_front(up)
        if not front.any():
            return None
        axis = AXES[nearest_axis(front)]
        return axis.copy() if axis @ unit(front) > ON_AXIS else unit(front)

    def _lengthwise(self) -> Floats:
        """The front of a body that does not stand: from tail to head, or from the rear wheels to the front ones."""
        front = self._offset("head", "tail") + self._fore_from_hind("wheel")
        return front if self._is_long(front) else np.zeros(3)

    def _voted_front(self, up: Floats) -> Floats:
        votes = [weight * unit(_level(clue, up)) for weight, clue in self._clues(up) if self._leans(clue, up)]
        named_front = unit(np.cross(self._leftwards(), up))
        if not named_front.any():
            total = sum(votes, np.zeros(3))
            return total if length(total) >= SIDE_NAMES else np.zeros(3)
        return named_front * np.sign(SIDE_NAMES + sum(vote @ named_front for vote in votes))

    def _clues(self, up: Floats) -> Iterator[tuple[float, Floats]]:
        """Offsets that point forwards, each with its weight."""
        yield ANATOMY, self._toes_from_feet()
        yield ANATOMY, self._offset("eye", "head")
        yield ANATOMY / 2, self._offset("muzzle", "head")  # a jaw's hinge can lie behind the head's
        yield ANATOMY, self._offset("head", "leg")  # leans only in an animal on all fours
        yield ANATOMY, self._fore_from_hind("leg")
        yield ANATOMY, self._offset("trunk", "tail")
        yield KNEE_BEND, self._knee_bend(up)
        if self._has_true_tails():
            feet = [bone for bone in self._parts["foot"] if bone.use_deform]
            yield FOOT_BONE, sum((_along(bone) for bone in feet), np.zeros(3))

    def _leftwards(self) -> Floats:
        pairs: dict[tuple[str, ...], dict[int, list[bpy.types.Bone]]] = defaultdict(lambda: defaultdict(list))
        for bone, name in self._names.items():
            pairs[name.words][name.side].append(bone)
        spans = [span for pair in pairs.values() if self._is_long(span := _between(pair[LEFT], pair[RIGHT]))]
        # The median passes over the few pairs that are posed unevenly, such as hands on a weapon.
        return np.median(unit(np.array(spans)), axis=0) if spans else np.zeros(3)

    def _toes_from_feet(self) -> Floats:
        """Each toe is measured from the foot that it hangs on, since an animal's forefeet may go by other names."""
        feet, toes = self._parts["foot"], self._parts["toe"]
        ankles = {toe: [bone for bone in toe.parent_recursive if bone in feet][:1] for toe in toes}
        if any(ankles.values()):
            return np.mean([_between([toe], ankle) for toe, ankle in ankles.items() if ankle], axis=0)
        return _between(toes, feet)

    def _fore_from_hind(self, part: str) -> Floats:
        """From the other legs or wheels to those that are named as the front ones."""
        fore = [bone for bone in self._parts[part] if FORE.intersection(self._names[bone].words)]
        hind = [bone for bone in self._parts[part] if bone not in fore]
        # A single leg can have a bone on its front, such as a biped's "thigh_front" muscle: that is no foreleg.
        return _between(fore, hind) if 2 * len(fore) >= len(hind) else np.zeros(3)

    def _knee_bend(self, up: Floats) -> Floats:
        """How far the knees stand out from the line between hips and ankles."""
        links = [(hip, knee) for hip, knee in self._leg_links() if self._names[knee].part == "leg"]
        if not links or not self._parts["foot"]:
            return np.zeros(3)
        hips, knees = [hip for hip, _ in links], [knee for _, knee in links]
        return _level(_between(knees, hips) + _between(knees, self._parts["foot"]), up) / 2

    def _leg_links(self) -> list[tuple[bpy.types.Bone, bpy.types.Bone]]:
        """Each bone of a leg with the next one down."""
        lower = self._parts["leg"] + self._parts["foot"]
        return [(bone.parent, bone) for bone in lower if bone.parent and self._names[bone.parent].part == "leg"]

    def _has_true_tails(self) -> bool:
        """Whether bones point along their limbs. glTF and FBX store only joints, so importers make the tails up."""
        aims = [unit(_along(upper)) @ unit(_between([lower], [upper])) for upper, lower in self._leg_links()]
        return bool(aims) and bool(np.median(aims) > 0.99)

    def _offset(self, part: str, origin: str) -> Floats:
        return _between(self._parts[part], self._parts[origin])

    def _is_long(self, offset: Floats) -> bool:
        return bool(length(offset) > self._least_offset)

    def _leans(self, offset: Floats, up: Floats) -> bool:
        level = _level(offset, up)
        return self._is_long(level) and bool(length(level) > LEAST_LEAN * length(offset))


def _joint(bone: bpy.types.Bone) -> Floats:
    return np.array(bone.head_local, dtype=float)


def _along(bone: bpy.types.Bone) -> Floats:
    return np.array(bone.tail_local, dtype=float) - _joint(bone)


def _between(bones: list[bpy.types.Bone], origins: list[bpy.types.Bone]) -> Floats:
    """From the middle of the origins' joints to the middle of the bones'. Zero if either list is empty."""
    if not bones or not origins:
        return np.zeros(3)
    return np.mean([_joint(bone) for bone in bones], axis=0) - np.mean([_joint(bone) for bone in origins], axis=0)


def _level(offset: Floats, up: Floats) -> Floats:
    return offset - (offset @ up) * up
