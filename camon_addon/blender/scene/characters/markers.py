"""Bodies for subjects that have no geometry: an empty that marks a place, or a bare armature from motion capture."""

import numpy as np
from bpy.types import Depsgraph, Object

from ....geometry.arrays import Floats, length
from ....geometry.meshes import Mesh
from ....geometry.rays.obstacles import PlacedMesh
from ...data.matrices import to_array
from ...data.narrowing import present

CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], dtype=np.float32)
QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
TRIANGLES = np.concatenate([QUADS[:, :3], QUADS[:, [0, 2, 3]]])
LIMB = 0.035  # half a bone's thickness, in the skeleton's size
LIFT = 0.02  # of an empty's box, so that one on the floor is more above it than below


def is_marker(members: set[Object]) -> bool:
    return all(
        obj.type in ("EMPTY", "ARMATURE", "CAMERA", "LIGHT", "SPEAKER") and not obj.is_instancer for obj in members
    )


class MarkerBody:
    """Boxes that stand for the subject: one for each bone, or else one for each object."""

    def __init__(self, roots: list[Object], members: set[Object], bone: str) -> None:
        rigs = sorted((obj for obj in members if obj.pose and obj.pose.bones), key=lambda obj: obj.name_full)
        self._boxes = [box for rig in rigs for box in _bone_boxes(rig, bone)] or [(obj, "", _box(obj)) for obj in roots]

    def parts(self, depsgraph: Depsgraph) -> list[PlacedMesh]:
        found = []
        for obj, bone, mesh in self._boxes:
            evaluated = obj.evaluated_get(depsgraph)
            matrix = (
                evaluated.matrix_world @ present(evaluated.pose).bones[bone].matrix if bone else evaluated.matrix_world
            )
            found.append(PlacedMesh(f"{obj.name}:{bone}", mesh, to_array(matrix)))
        return found


def _mesh(half_sizes: Floats, centre: Floats) -> Mesh:
    return Mesh((CORNERS * half_sizes + centre).astype(np.float32), TRIANGLES)


def _box(obj: Object) -> Mesh:
    """A cube or a sphere is as large as it is drawn. Axes and arrows stand for a box as long as one of them."""
    half = obj.empty_display_size * (1 if obj.empty_display_type in ("CUBE", "SPHERE") else 0.5)
    return _mesh(np.full(3, half), np.array([0, 0, 2 * LIFT * half]))


def _bone_boxes(rig: Object, root: str) -> list[tuple[Object, str, Mesh]]:
    posed = present(rig.pose).bones
    chosen = [posed[root], *posed[root].children_recursive] if root in posed else [] if root else list(posed)
    bones = [present(each.bone) for each in chosen]
    bones = [bone for bone in bones if bone.use_deform] or bones
    ends = [end[:] for each in posed for end in (present(each.bone).head_local, present(each.bone).tail_local)]
    limb = LIMB * float(length(np.ptp(ends, axis=0)))
    return [
        (rig, bone.name, _mesh(np.array([limb, bone.length / 2, limb]), np.array([0, bone.length / 2, 0])))
        for bone in bones
    ]
