"""Toy characters: one skinned mesh on a small armature, facing its own -Y."""

from collections.abc import Iterator

import bpy
from bpy.types import Object
from mathutils import Matrix, Vector

from ...blender.data.narrowing import present, typed_context
from .props import Piece, Triple, add_object, assign, model

SIDES = {"L": 1, "R": -1}  # the sign of x
NECK, HIP, ANKLE = 1.32, 0.76, 0.1  # heights
STANCE = 0.1  # from the middle to each leg


def build_figure(
    name: str, coat: str, hair: str = "Brown", hat: str = "", skin: str = "Peach", head: float = 1
) -> Object:
    """Add a character and return its armature. The colours are names in the palette, and `head` scales the head."""
    to_head = Matrix.Translation((0, 0, NECK)) @ Matrix.Scale(head, 4)
    pieces = [
        piece._replace(size=Vector(piece.size) * head, centre=to_head @ Vector(piece.centre))
        for piece in _head(skin, hair, hat)
    ]
    body = model(f"{name} Body", [*_body(coat, skin), *pieces])
    body.parent = rig = _armature(name, jaw=to_head @ Vector((0, -0.174, 0.099)))
    assign(body.modifiers.new("Armature", "ARMATURE"), object=rig)
    return rig


def _armature(name: str, jaw: Vector) -> Object:
    """The feet have no parent and the legs reach for them, so a foot stays where it is put."""
    bones: dict[str, tuple[Triple, Triple, str]] = {"Spine": ((0, 0, HIP), (0, 0, NECK), "")}  # joint, tip, parent
    bones["Head"] = (0, 0, NECK), (0, 0, NECK + 0.4), "Spine"
    bones["Mouth"] = jaw[:], (0, jaw.y - 0.03, jaw.z), "Head"
    for side, x in SIDES.items():
        elbow, knee, ankle = (0.26 * x, 0, 0.98), (STANCE * x, -0.02, 0.43), (STANCE * x, 0, ANKLE)
        bones[f"Arm.{side}"] = (0.22 * x, 0, 1.22), elbow, "Spine"
        bones[f"Forearm.{side}"] = elbow, (0.27 * x, 0, 0.72), f"Arm.{side}"
        bones[f"Thigh.{side}"] = (STANCE * x, 0, HIP), knee, "Spine"
        bones[f"Shin.{side}"] = knee, ankle, f"Thigh.{side}"
        bones[f"Foot.{side}"] = ankle, (STANCE * x, -0.17, ANKLE), ""
    typed_context().view_layer.objects.active = rig = add_object(name, armature := bpy.data.armatures.new(name))
    bpy.ops.object.mode_set(mode="EDIT")
    for bone, (joint, tip, parent) in bones.items():
        assign(armature.edit_bones.new(bone), head=joint, tail=tip, parent=armature.edit_bones.get(parent))
    bpy.ops.object.mode_set(mode="OBJECT")
    for side in SIDES:
        reach = present(rig.pose).bones[f"Shin.{side}"].constraints.new("IK")
        assign(reach, target=rig, subtarget=f"Foot.{side}", chain_count=2)
    return rig


def _body(coat: str, skin: str) -> Iterator[Piece]:
    yield Piece("pill", (0.4, 0.3, 0.56), (0, 0, 1.04), coat, "Spine")
    yield Piece("cone", (0.52, 0.42, 0.9), (0, 0, 1.1), coat, "Spine")
    yield Piece("column", (0.42, 0.33, 0.06), (0, 0, 0.9), "Brown", "Spine")
    yield Piece("egg", (0.33, 0.3, 0.13), (0, 0, 1.3), "Gold", "Spine")
    yield Piece("pill", (0.08, 0.04, 0.22), (0, -0.15, 1.19), "Gold", "Spine")
    for side, x in SIDES.items():
        yield Piece("pill", (0.13, 0.13, 0.35), (0.23 * x, 0, 1.1), coat, f"Arm.{side}", (0, -12 * x, 0))
        yield Piece("pill", (0.115, 0.115, 0.27), (0.265 * x, 0, 0.9), coat, f"Forearm.{side}")
        yield Piece("pill", (0.09, 0.11, 0.12), (0.27 * x, 0, 0.73), skin, f"Forearm.{side}")
        yield Piece("pill", (0.15, 0.16, 0.44), (STANCE * x, -0.01, 0.58), "Navy", f"Thigh.{side}")
        yield Piece("pill", (0.13, 0.14, 0.42), (STANCE * x, -0.01, 0.27), "Navy", f"Shin.{side}")
        yield Piece("pill", (0.15, 0.28, 0.13), (STANCE * x, -0.05, 0.065), "Brown", f"Foot.{side}")


def _head(skin: str, hair: str, hat: str) -> Iterator[Piece]:
    """The skull, nose, mouth, hair and hat, measured from the neck."""
    yield Piece("egg", (0.42, 0.4, 0.4), (0, 0, 0.19), skin, "Head")
    yield Piece("pill", (0.055, 0.06, 0.045), (0, -0.2, 0.155), skin, "Head")
    yield Piece("pill", (0.056, 0.02, 0.013), (0, -0.174, 0.095), "Wine", "Mouth")
    yield Piece("egg", (0.45, 0.42, 0.38), (0, 0.035, 0.235), hair, "Head", (-25, 0, 0))
    if hat:
        yield Piece("egg", (0.62, 0.62, 0.06), (0, 0.01, 0.35), hat, "Head", (-10, 0, 0))
        yield Piece("pill", (0.4, 0.4, 0.24), (0, 0.02, 0.41), hat, "Head", (-10, 0, 0))
    for x in SIDES.values():  # an ear, an eye, its glint, a corner of the smile and a lock of hair
        yield Piece("pill", (0.04, 0.06, 0.08), (0.21 * x, 0, 0.17), skin, "Head")
        yield Piece("ball", (0.052, 0.03, 0.08), (0.078 * x, -0.18, 0.205), "Ink", "Head", (0, 0, 22 * x))
        yield Piece("pill", (0.016, 0.01, 0.018), (0.074 * x, -0.194, 0.222), "White", "Head")
        yield Piece("pill", (0.04, 0.016, 0.012), (0.036 * x, -0.171, 0.103), "Wine", "Head", (0, -32 * x, 8 * x))
        yield Piece("egg", (0.24, 0.17, 0.11), (0.08 * x, -0.095, 0.335), hair, "Head", (25, 25 * x, 20 * x))
