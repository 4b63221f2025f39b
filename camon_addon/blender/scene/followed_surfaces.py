"""The surfaces that are followed through a shot: finding those that change, and dividing their triangles."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Depsgraph, Object

from ...geometry.arrays import Bools, Floats
from ...geometry.coarsening import coarsened
from ...geometry.meshes import Mesh
from ...geometry.rays.mover_track import MoverTrack
from .characters.head_tracks import HeadPart
from .surfaces import MeshReader, Surface, may_instance, rendered_surfaces, surface_of


class SurfacePart:
    """Some of a surface's triangles, and where they go: to the subject of that index, or to a mover."""

    def __init__(self, mesh: Mesh, mask: Bools, receiver: int | MoverTrack, is_coarse: bool = False) -> None:
        self.receiver = receiver
        self._used = None if mask.all() else np.unique(mesh.triangles[mask])
        self._part = mesh if mask.all() else mesh.subset(mask)
        self._source = mesh.vertices
        if is_coarse:
            kept, self._part = coarsened(self._part)
            self._used = kept if self._used is None else self._used[kept]

    def of(self, mesh: Mesh) -> Mesh:
        """Return this part in the pose of the whole surface's mesh."""
        if mesh.vertices is self._source:
            return self._part
        vertices = mesh.vertices if self._used is None else mesh.vertices.take(self._used, axis=0)
        return Mesh(vertices, self._part.triangles, self._part.transparency)


@dataclass
class FollowedSurface:
    """A surface that is followed through the shot."""

    owner: Object
    deforms: bool
    matrix: Floats
    reader: MeshReader = field(default_factory=MeshReader)
    mesh: Mesh | None = None
    parts: list[SurfacePart] = field(default_factory=list)
    loose: SurfacePart | None = None  # where a prop goes while no subject carries it
    movers: dict[int, MoverTrack] = field(default_factory=dict)
    heads: list[HeadPart] | None = None  # None until it has a size to measure

    def parts_now(self, loose: list[set[Object]]) -> list[SurfacePart]:
        """`loose` holds, for each subject, the props that it does not carry on this frame."""
        dropped = {index for index, props in enumerate(loose) if self.owner in props}
        if dropped and all(part.receiver in dropped for part in self.parts if isinstance(part.receiver, int)):
            return [self.loose] if self.loose else []
        return [part for part in self.parts if part.receiver not in dropped]


class ChangingSurfaces:
    """Lists the surfaces of the objects that depend on time, frame after frame."""

    def __init__(self, objects: set[Object]) -> None:
        self.objects = objects
        self._has_instances = any(map(may_instance, objects))
        self._meshes = [obj for obj in objects if obj.type == "MESH"]
        self._shown: list[Object] | None = None
        self._hidden: list[bool] = []

    def now(self, depsgraph: Depsgraph) -> Iterator[Surface]:
        """Walking the whole graph is slow in a large scene, so plain meshes are fetched directly."""
        hidden = [obj.evaluated_get(depsgraph).hide_render for obj in self._meshes]
        if self._shown is not None and hidden == self._hidden and not self._has_instances:
            yield from (surface_of(owner, depsgraph) for owner in self._shown)
            return
        self._shown, self._hidden = [], hidden
        for surface in rendered_surfaces(depsgraph, self.objects):
            self._shown.append(surface.owner)
            yield surface
