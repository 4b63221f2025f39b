"""Recording one subject, frame by frame."""

from typing import Any

import numpy as np

from ..errors import CamOnError, unknown_name
from ..geometry.arrays import Bools, Floats, hold_nearest, length, transform
from ..geometry.meshes import Mesh, join, outline, sample_surface
from ..geometry.obstacles import Placed
from ..shots.model import Goal, Subject
from .facing import Facing
from .members import instanced_collection, main_rig, with_attached
from .skinning import BoneRegion, bone_loads
from .store import lineage, subject_bone, subject_name, subject_target
from .surfaces import Surface

SAMPLES = 128
OUTLINE_VERTICES = 1000


class SubjectTrack:
    def __init__(self, settings: Any, scene: Any) -> None:
        self.name = subject_name(settings)
        target, bone = subject_target(settings), subject_bone(settings)
        if target is None:
            raise CamOnError("A subject is empty or was deleted. Pick its object again, or remove it from the list.")
        roots = list(target.all_objects) if settings.kind == "COLLECTION" else [target]
        self.members = with_attached(roots, scene.objects)
        self._rig = main_rig(self.members, bone)
        self._region = self._bone_region(target, bone, scene) if bone else None
        self._facing = Facing(_root(roots), self._rig, bone, settings.forward)
        self._layout: tuple[int, ...] = ()
        self._points: list[Floats | None] = []
        self._outlines: list[Floats | None] = []
        self._goals: list[tuple[float, ...]] = []
        self._largest = np.eye(4)

    def _bone_region(self, target: Any, bone: str, scene: Any) -> BoneRegion:
        if self._rig is None:
            rig = main_rig(self.members)
            if rig is None:
                raise CamOnError(f"{target.name!r} has no armature, so no bone {bone!r}. Clear the subject's bone.")
            raise unknown_name(f"bone in {rig.armature.name!r}", bone, rig.armature.data.bones.keys())
        instancers = self._rig.instancers
        if not instancers:
            self.members |= with_attached([self._rig.armature], scene.objects)
        objects = instanced_collection(instancers[-1]).all_objects if instancers else self.members
        return BoneRegion(self._rig, bone, list(objects))

    def claim(self, surface: Surface, mesh: Mesh, depsgraph: Any) -> Bools:
        """The triangles of a newly seen surface that belong to the subject."""
        if surface.owner not in self.members:
            return np.zeros(len(mesh.triangles), dtype=bool)
        if self._region:
            return self._region.triangles(surface, mesh, depsgraph)
        if self._rig and len(self._points) == 0:
            self._facing.loads.update(bone_loads(self._rig, surface, mesh))
        return np.ones(len(mesh.triangles), dtype=bool)

    def record(self, depsgraph: Any, parts: list[Placed], settings: Any) -> None:
        self._goals.append(_goal_values(settings))
        vertices = [transform(part.matrix, part.mesh.vertices) for part in parts]
        joined = np.concatenate(vertices) if parts else np.zeros((1, 3))
        layout = tuple(size for part in parts for size in (len(part.mesh.vertices), len(part.mesh.triangles)))
        if layout != self._layout:
            self._resample(parts, vertices, layout)
        if parts and layout == self._layout:
            self._largest = parts[self._largest_index].matrix
            extremes = outline(joined[self._tracked])
            shown = np.ptp(extremes, axis=0).any()
        else:
            extremes, shown = None, False
        self._points.append(np.einsum("nk,nkd->nd", self._weights, joined[self._corners]) if shown else None)
        self._outlines.append(extremes if shown else None)
        self._facing.record(depsgraph, self._largest)

    def _resample(self, parts: list[Placed], vertices: list[Floats], layout: tuple[int, ...]) -> None:
        if not parts:
            return
        body = join([Mesh(world, part.mesh.triangles) for part, world in zip(parts, vertices, strict=True)])
        if not body.normals().any():  # scaled to nothing so far
            return
        self._layout = layout
        self._corners, self._weights = sample_surface(body, SAMPLES)
        self._largest_index = int(np.argmax([length(np.ptp(world, axis=0)) for world in vertices]))
        on_faces = np.unique(body.triangles)
        # One vertex in each cell of a grid keeps sparse limbs as well as a dense face.
        if len(on_faces) > OUTLINE_VERTICES:
            places = body.vertices[on_faces]
            cells = ((places - body.bounds[0]) / np.ptp(body.bounds, axis=0).max() * 39).astype(int) @ [1, 40, 1600]
            on_faces = on_faces[np.unique(cells, return_index=True)[1]]
        self._tracked = on_faces

    def finish(self, first: int, last: int) -> Subject:
        present = np.array([points is not None for points in self._points])
        if not present.any():
            raise CamOnError(
                f"Subject {self.name!r} has no geometry that renders in frames {first}–{last}. "
                "Pick an object in this scene that has faces, or a parent of one, and enable it for rendering."
            )
        held, values = hold_nearest(present), np.array(self._goals)
        return Subject(
            name=self.name,
            points=np.array([self._points[frame] for frame in held]),
            outline=np.array([self._outlines[frame] for frame in held]),
            axes=self._facing.axes()[held],
            present=present,
            weight=values[:, 0],
            visibility=Goal(values[:, 1], values[:, 2]),
            size=Goal(values[:, 3], values[:, 4]),
            view=Goal(values[:, 5:7], values[:, 7]),
            position=Goal(values[:, 8:10], values[:, 10]),
        )


def _root(objects: list[Any]) -> Any:
    """The one object that carries all the others, if there is one."""
    tops = [obj for obj in objects if not any(ancestor in objects for ancestor in lineage(obj)[1:])]
    return tops[0] if len(tops) == 1 else None


def _goal_values(settings: Any) -> tuple[float, ...]:
    return (
        settings.weight,
        *(settings.visibility, settings.visibility_weight * settings.use_visibility),
        *(settings.size, settings.size_weight * settings.use_size),
        *(settings.azimuth, settings.elevation, settings.view_weight * settings.use_view),
        *(*settings.position, settings.position_weight * settings.use_position),
    )
