"""Finding a character's head."""

import re

import numpy as np
from bpy.types import Depsgraph, Object

from ....geometry.arrays import Floats, transform
from ....geometry.meshes import Mesh
from ..members import CharacterRig, lineage
from ..surfaces import Surface
from .skinning import BoneRegion

HEADS_TALL = 7  # a figure whose head has no name is taken to be this many heads tall


def _is_head(name: str) -> bool:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return "head" in words and not {"top", "end", "ik", "mch", "target"} & set(words)


class HeadFinder:
    """Finds the head by a bone named head, else by an object so named, else by height."""

    def __init__(self, rig: CharacterRig | None, members: set[Object]) -> None:
        self._region, self._found, self._box = None, [], None
        bones = [bone for bone in rig.bones if _is_head(bone.name)] if rig else []
        if rig and bones:
            bone = min(bones, key=lambda bone: (not bone.use_deform, len(bone.parent_recursive)))
            self._region = BoneRegion(rig, bone.name, members)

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
