"""Finding a character's head."""

import re
from collections.abc import Callable

import numpy as np
from bpy.types import Depsgraph, Object

from ....geometry.arrays import Floats, transform
from ....geometry.body_samples import HEADS_TALL
from ....geometry.meshes import Mesh
from ..members import CharacterRig, lineage
from ..surfaces import Surface
from .skinning import BoneRegion

# Words that make a thing of a head, as in "head light" or "shower head".
THINGS = {
    *("light", "lights", "lamp", "lamps", "board", "rest", "phone", "phones", "set", "stone", "rail", "gasket"),
    *("bed", "shower", "arrow", "spear", "axe", "hammer", "mace", "bolt", "screw", "nail", "cylinder", "bulk"),
    *("tripod", "camera", "crane", "door", "window", "mast", "mop", "brush", "sprinkler", "flower"),
}


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _is_head(name: str) -> bool:
    words = _words(name) if "head" in name.lower() else set()
    return "head" in words and not {"top", "end", "ik", "mch", "target"} & words


def names_a_face(name: str) -> bool:
    """Whether a name tells a head, where nobody has said that there is a character."""
    return _is_head(name) and not THINGS & _words(name)


def head_bone(rig: CharacterRig, is_head: Callable[[str], bool]) -> str:
    """Return the name of the bone that carries the head, or "" if no name tells."""
    bones = [bone for bone in rig.bones if is_head(bone.name)]
    return min(bones, key=lambda bone: (not bone.use_deform, len(bone.parent_recursive))).name if bones else ""


class HeadFinder:
    """Finds the head by a bone named head, else by an object so named, else by height."""

    def __init__(self, rig: CharacterRig | None, members: set[Object]) -> None:
        self._region, self._found, self._box = None, [], None
        if rig and (bone := head_bone(rig, _is_head)):
            self._region = BoneRegion(rig, bone, members)

    def consider(self, surface: Surface, mesh: Mesh, depsgraph: Depsgraph) -> None:
        if self._box is not None:
            return
        if self._region:
            vertices = mesh.vertices[np.unique(mesh.triangles[self._region.triangles(surface, mesh, depsgraph)])]
        else:
            named = any(_is_head(obj.name) for obj in lineage(surface.source))
            vertices = mesh.vertices if named else mesh.vertices[:0]
        if len(vertices):
            self._found.append(transform(surface.matrix, vertices))

    def box(self, body: Mesh) -> Floats:
        """The head's bounds in the world. After the first call they ride along with the body's."""
        if self._box is None:
            if self._found:
                box = Mesh(np.concatenate(self._found), body.triangles).bounds
            else:
                box = body.bounds.copy()
                box[0, 2] = box[1, 2] - np.ptp(box[:, 2]) / HEADS_TALL
            self._box = box - body.bounds.mean(axis=0)
        return self._box + body.bounds.mean(axis=0)
