"""Following a scene's subjects and movers, frame by frame."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import bpy
import numpy as np

from ...core.progress import Progress, Work
from ...geometry.arrays import Bools, Floats
from ...geometry.coarsening import coarsened
from ...geometry.meshes import Mesh
from ...geometry.rays.mover_track import MoverTrack
from ...geometry.rays.obstacles import NO_SUBJECT, Obstacle, PlacedMesh
from ...geometry.transparency import Transparency
from ..data.units import frame_rate
from ..properties.shot_queries import helper_objects
from . import limits
from .characters.carried_props import CarriedProps
from .characters.subject_track import Casting, SubjectTrack
from .materials.reader import KnownMeshes, MaterialReader
from .members import with_attached
from .surfaces import (
    MeshReader,
    Surface,
    changing_objects,
    is_among,
    is_fog,
    may_instance,
    rendered_surfaces,
    surface_of,
)

CROWD = 2000


class _Share:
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
        """In the pose of the whole surface's mesh."""
        if mesh.vertices is self._source:
            return self._part
        return replace(self._part, vertices=mesh.vertices if self._used is None else mesh.vertices[self._used])


@dataclass
class _Watched:
    """A surface that is followed through the shot."""

    owner: bpy.types.Object
    deforms: bool
    matrix: Floats
    reader: MeshReader = field(default_factory=MeshReader)
    mesh: Mesh | None = None
    shares: list[_Share] = field(default_factory=list)
    loose: _Share | None = None  # where a prop goes while no subject carries it
    movers: dict[int, MoverTrack] = field(default_factory=dict)

    def shares_now(self, loose: list[set[bpy.types.Object]]) -> list[_Share]:
        """`loose` holds, for each subject, the props that it does not carry on this frame."""
        dropped = {index for index, props in enumerate(loose) if self.owner in props}
        if dropped and all(share.receiver in dropped for share in self.shares if isinstance(share.receiver, int)):
            return [self.loose] if self.loose else []
        return [share for share in self.shares if share.receiver not in dropped]


@dataclass(frozen=True)
class Exceptions:
    """Objects that are not ordinary obstacles."""

    camera: Any = None
    ignored: frozenset[Any] = frozenset()
    see_through: frozenset[Any] = frozenset()
    opaque: frozenset[Any] = frozenset()  # whatever their materials say

    @classmethod
    def of(cls, shot: Any, camera: Any) -> "Exceptions":
        def ruled(mode: str) -> frozenset[Any]:
            rules = [rule for rule in shot.obstacle_rules if rule.collection and rule.mode == mode]
            return frozenset(obj for rule in rules for obj in rule.collection.all_objects)

        return cls(camera, ruled("IGNORE") | helper_objects(shot.id_data), ruled("SEE_THROUGH"), ruled("OPAQUE"))


class SceneReader:
    def __init__(
        self,
        view_layer: Any,
        castings: list[Casting],
        frame_count: int,
        exceptions: Exceptions | None,
        draws: bool = False,
    ) -> None:
        """Without `exceptions` only the subjects are read. With `draws`, a lone subject's mesh is kept too."""
        scene = view_layer.id_data
        self._castings, self._draws = castings, draws
        self.subjects = [SubjectTrack(casting, scene) for casting in castings]
        self.materials = MaterialReader(view_layer)
        self._props = [
            CarriedProps(subject.members, getattr(casting.target, "all_objects", [casting.target]))
            for subject, casting in zip(self.subjects, castings, strict=True)
        ]
        self._frame_count, self._fps, self._frame = frame_count, frame_rate(scene), 0
        self._members = set().union(*(subject.members for subject in self.subjects))
        self._films_part = any(casting.bone for casting in castings)  # the rest of the body is then an obstacle
        self._keeps_subjects = exceptions is not None and (draws or len(castings) > 1)
        exceptions = exceptions or Exceptions(ignored=frozenset(scene.objects))
        # What rides on the camera goes wherever the solver sends it.
        self._riders = with_attached([exceptions.camera], scene.objects) if exceptions.camera else set()
        self._ignored = _only_in_reflections(view_layer) | exceptions.ignored
        self._see_through, self._opaque = exceptions.see_through, exceptions.opaque
        self._changing: set[Any] = set()
        self._reshaping: set[Any] = set()
        self._watched: dict[tuple[Any, ...], _Watched | None] = {}
        self._resting: list[_Watched] = []  # parts of subjects that never change
        self._direct: list[Any] | None = None
        self._hidden: list[bool] = []
        self.is_crowded = False  # so many instances that each walk through the graph is slow

    def record(self, depsgraph: Any) -> None:
        """Take in the next frame."""
        if self._frame == 0:
            self._note_changes(depsgraph)
            showing = {obj for obj in self._members - self._changing if obj.type == "MESH" or may_instance(obj)}
            resting = rendered_surfaces(depsgraph, showing)
            self._resting = self._update(resting, depsgraph)
        parts: list[list[PlacedMesh]] = [[] for _ in self.subjects]
        loose = [props.loose(depsgraph) for props in self._props]
        for watched in self._resting + self._update(self._changing_surfaces(depsgraph), depsgraph):
            assert watched.mesh
            for share in watched.shares_now(loose) if any(loose) else watched.shares:
                if isinstance(share.receiver, MoverTrack):
                    share.receiver.record(self._frame, share.of(watched.mesh), watched.matrix)
                else:
                    parts[share.receiver].append(PlacedMesh(watched.owner.name, share.of(watched.mesh), watched.matrix))
        for subject, own_parts in zip(self.subjects, parts, strict=True):
            subject.record(depsgraph, own_parts)
        self._frame += 1

    @property
    def followed(self) -> set[Any]:
        """Known after the first frame."""
        return self._members | self._changing

    def settings(self) -> tuple[Any, ...]:
        """All that decides what is made of the followed objects."""
        exceptions = self._riders, self._ignored, self._see_through, self._opaque
        roles = self._members, self._changing, self._reshaping, *exceptions
        ids = tuple(frozenset(obj.session_uid for obj in objects) for objects in roles)
        castings = tuple(casting._replace(target=casting.target.session_uid) for casting in self._castings)
        members = tuple(frozenset(obj.session_uid for obj in subject.members) for subject in self.subjects)
        return ids, castings, members, self._keeps_subjects, self._draws, self._fps

    def appearance(self, depsgraph: Any) -> bytes:
        """Checksums of the followed surfaces as they are now."""
        sums, known = [], {}
        for surface in rendered_surfaces(depsgraph, self.followed):
            mesh = MeshReader().read(surface.evaluated)
            transparency = self.transparency_of(surface, known) if self._may_hide(surface) else None
            looks = np.array([self._is_skipped(surface), transparency.checksum if transparency else 0], dtype=np.int64)
            parts = surface.matrix, mesh.vertices, mesh.triangles, looks
            sums.append(sum(zlib.crc32(part.tobytes()) for part in parts))
        return np.sort(sums).tobytes()

    def opacity_if_still(self, surface: Surface) -> bool | None:
        is_followed = surface.owner in self._changing or surface.owner in self._members
        return None if is_followed or self._is_ignored(surface) else self._is_opaque(surface)

    def transparency_of(self, surface: Surface, known: KnownMeshes) -> Transparency | None:
        """From its materials, unless an exception decides."""
        is_decided = is_among(surface, self._see_through) or is_among(surface, self._opaque)
        return None if is_decided else self.materials.transparency_of(surface.evaluated, known)

    def obstacles(self) -> Work[tuple[list[Obstacle], dict[bool, list[PlacedMesh]]]]:
        """The movers; and by opacity, those that never moved."""
        movers: list[Obstacle] = []
        resting: dict[bool, list[PlacedMesh]] = {True: [], False: []}
        for track in (track for watched in self._watched.values() if watched for track in watched.movers.values()):
            yield Progress(0, "Collecting obstacles")
            if still := track.as_still():
                resting[track.opaque].append(still)
            elif mover := track.as_mover():
                movers.append(mover)
        return movers, resting

    def _note_changes(self, depsgraph: Any) -> None:
        self._changing, instances = changing_objects(depsgraph)
        reshaped = (update.id for update in depsgraph.updates if update.is_updated_geometry)
        self._reshaping = {block.original for block in reshaped if isinstance(block, bpy.types.Object)}
        self._changing -= self._riders | (self._ignored - self._members)
        self._reshaping -= self._riders
        self._instancing = any(map(may_instance, self._changing))
        self._meshes = [obj for obj in self._changing if obj.type == "MESH"]
        by_children = any(obj.instance_type in ("VERTS", "FACES") for obj in self.followed)
        self.is_crowded = instances > CROWD and not by_children

    def _changing_surfaces(self, depsgraph: Any) -> Iterator[Surface]:
        """Walking the whole graph is slow in a large scene, so plain meshes are fetched directly."""
        hidden = [obj.evaluated_get(depsgraph).hide_render for obj in self._meshes]
        if self._direct is not None and hidden == self._hidden and not self._instancing:
            yield from (surface_of(owner, depsgraph) for owner in self._direct)
            return
        self._direct, self._hidden = [], hidden
        for surface in rendered_surfaces(depsgraph, self._changing):
            self._direct.append(surface.owner)
            yield surface

    def _update(self, surfaces: Iterator[Surface], depsgraph: Any) -> list[_Watched]:
        shown = []
        read: dict[int, Mesh] = {}  # instances share their meshes
        known: KnownMeshes = {}
        for surface in surfaces:
            if surface.key not in self._watched:
                self._check_room(surface)
                deforms = surface.evaluated.original in self._reshaping
                is_skipped = self._is_skipped(surface)
                self._watched[surface.key] = None if is_skipped else _Watched(surface.owner, deforms, surface.matrix)
            if (watched := self._watched[surface.key]) is None:
                continue
            watched.matrix = surface.matrix
            if watched.mesh is None or watched.deforms:
                data = surface.evaluated.data.as_pointer()
                mesh = read[data] = read.get(data) or watched.reader.read(surface.evaluated)
                if watched.mesh is None or mesh.triangles is not watched.mesh.triangles:
                    has_faces = len(mesh.triangles) > 0
                    watched.shares = self._share_out(surface, watched, mesh, depsgraph, known) if has_faces else []
                watched.mesh = mesh
            shown.append(watched)
        return shown

    def _check_room(self, surface: Surface) -> None:
        holder, count = f"With {surface.owner.name!r}, the shot", len(self._watched) + 1
        limits.MOVERS.check(holder, count)
        limits.MOVER_FRAMES.check(holder, count * self._frame_count)

    def _share_out(
        self, surface: Surface, watched: _Watched, mesh: Mesh, depsgraph: Any, known: KnownMeshes
    ) -> list[_Share]:
        def mover(subject: int) -> MoverTrack:
            if subject not in watched.movers:
                opaque = self._is_opaque(surface)
                watched.movers[subject] = MoverTrack(surface.owner.name, opaque, subject, self._frame_count, self._fps)
            return watched.movers[subject]

        claims = np.array([subject.claim(surface, mesh, depsgraph) for subject in self.subjects])
        claimants = np.flatnonzero(claims.any(axis=1)).tolist()
        shares = [_Share(mesh, claims[index], index) for index in claimants]
        if self._may_hide(surface):
            mesh = replace(mesh, transparency=self.transparency_of(surface, known))
        if self._is_prop(surface) and not self._is_ignored(surface):
            watched.loose = _Share(mesh, np.ones(len(mesh.triangles), dtype=bool), mover(NO_SUBJECT))
        # A surface that two subjects share, as a face and its body do, would hide each from itself.
        if len(claimants) == 1 and self._keeps_subjects:
            # A subject only hides and is never solid, so its poses, which each cost a tree, can be coarse.
            # That would not pay where the triangles change from frame to frame.
            is_coarse = watched.deforms and watched.mesh is None and not self._draws
            shares.append(_Share(mesh, claims[claimants[0]], mover(claimants[0]), is_coarse))
        rest = ~claims.any(axis=0)
        if rest.any() and not self._is_ignored(surface):
            shares.append(_Share(mesh, rest, mover(NO_SUBJECT)))
        return shares

    def _is_skipped(self, surface: Surface) -> bool:
        if surface.owner in self._riders or is_fog(surface.evaluated):
            return True
        if surface.owner in self._members:
            return self.materials.is_invisible(surface.evaluated)
        return self._is_ignored(surface)

    def _is_prop(self, surface: Surface) -> bool:
        return any(surface.owner in props.all for props in self._props)

    def _may_hide(self, surface: Surface) -> bool:
        """Whether its materials can matter. Those of a lone subject cannot."""
        if surface.owner in self._members and self._keeps_subjects:
            return True
        is_obstacle = surface.owner not in self._members or self._is_prop(surface) or self._films_part
        return is_obstacle and not self._is_ignored(surface)

    def _is_ignored(self, surface: Surface) -> bool:
        return surface.owner in self._riders or is_among(surface, self._ignored)

    def _is_opaque(self, surface: Surface) -> bool:
        return not is_among(surface, self._see_through)


def _only_in_reflections(view_layer: Any) -> set[Any]:
    return {obj for obj in view_layer.objects if obj and obj.indirect_only_get(view_layer=view_layer)}
