"""Following a scene's subjects and movers, frame by frame."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from bpy.types import Depsgraph, Object, Scene, ViewLayer

from ...core.progress import Progress, Work
from ...geometry.meshes import Mesh
from ...geometry.rays.mover_track import MoverTrack
from ...geometry.rays.obstacles import NO_SUBJECT, Obstacle, PlacedMesh
from ..data.narrowing import instance_of, present
from ..data.units import frame_rate
from . import limits
from .characters.carried_props import CarriedProps
from .characters.head_tracks import HeadPart, HeadTracks
from .characters.subject_track import SubjectSource, SubjectTrack
from .followed_surfaces import ChangingSurfaces, FollowedSurface, SurfacePart
from .materials.reader import KnownMeshes
from .obstacle_rules import ObstacleExceptions, ObstacleRules
from .surfaces import MeshReader, Surface, SurfaceKey, changing_objects, is_fog, may_instance, rendered_surfaces

CROWD = 2000  # instances, from which each walk through the graph is slow


class SceneReader:
    """Records the subjects and the moving obstacles. Call `record` on each frame, then `obstacles`."""

    def __init__(
        self,
        view_layer: ViewLayer,
        sources: list[SubjectSource],
        frame_count: int,
        exceptions: ObstacleExceptions | None,
        draws: bool = False,
    ) -> None:
        """Without `exceptions` only the subjects are read. With `draws`, a lone subject's mesh is kept too."""
        scene = instance_of(Scene, view_layer.id_data)
        self._sources, self._draws = sources, draws
        self.subjects = [SubjectTrack(source, scene) for source in sources]
        self._props = [CarriedProps(subject.members, subject.roots) for subject in self.subjects]
        self._frame_count, self._fps, self._frame = frame_count, frame_rate(scene), 0
        self._members = set().union(*(subject.members for subject in self.subjects))
        self._films_part = any(source.bone for source in sources)  # the rest of the body is then an obstacle
        self._keeps_subjects = exceptions is not None and (draws or len(sources) > 1)
        self._rules = ObstacleRules(view_layer, exceptions or ObstacleExceptions(ignored=frozenset(scene.objects)))
        self.materials, self.transparency_of = self._rules.materials, self._rules.transparency_of
        self._changing = ChangingSurfaces(set())
        self._reshaping: set[Object] = set()
        self._surfaces: dict[SurfaceKey, FollowedSurface | None] = {}
        self._resting: list[FollowedSurface] = []  # parts of subjects that never change
        self.is_crowded = False
        self.moving_heads, self.still_heads = HeadTracks(), HeadTracks()  # of bystanders

    def record(self, depsgraph: Depsgraph) -> None:
        """Take in the next frame."""
        if self._frame == 0:
            self._note_changes(depsgraph)
            showing = {obj for obj in self._members - self._changing.objects if obj.type == "MESH" or may_instance(obj)}
            resting = rendered_surfaces(depsgraph, showing)
            self._resting = self._update(resting, depsgraph)
        parts: list[list[PlacedMesh]] = [[] for _ in self.subjects]
        loose = [props.loose(depsgraph) for props in self._props]
        for followed in self._resting + self._update(self._changing.now(depsgraph), depsgraph):
            assert followed.mesh
            for head in followed.heads or ():
                head.track.record(self._frame, depsgraph, head, followed.matrix, followed.mesh)
            for share in followed.parts_now(loose) if any(loose) else followed.parts:
                if isinstance(share.receiver, MoverTrack):
                    share.receiver.record(self._frame, share.of(followed.mesh), followed.matrix)
                else:
                    parts[share.receiver].append(
                        PlacedMesh(followed.owner.name, share.of(followed.mesh), followed.matrix)
                    )
        for subject, own_parts in zip(self.subjects, parts, strict=True):
            subject.record(depsgraph, own_parts)
        self._frame += 1

    @property
    def followed(self) -> set[Object]:
        """The subjects' objects and all that change. Known after the first frame."""
        return self._members | self._changing.objects

    def settings(self) -> tuple[object, ...]:
        """Return all that decides how the followed objects are recorded, for the key of the motion cache."""
        exceptions = self._rules.riders, self._rules.ignored, self._rules.see_through, self._rules.opaque
        roles = self._members, self._changing.objects, self._reshaping, *exceptions
        ids = tuple(frozenset(obj.session_uid for obj in objects) for objects in roles)
        sources = tuple((present(each.target).session_uid, each._replace(target=None)) for each in self._sources)
        members = tuple(frozenset(obj.session_uid for obj in subject.members) for subject in self.subjects)
        return ids, sources, members, self._keeps_subjects, self._draws, self._fps

    def appearance(self, depsgraph: Depsgraph) -> bytes:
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
        """Whether still scenery can hide anything. None for a surface that is no still scenery."""
        is_followed = surface.owner in self._changing.objects or surface.owner in self._members
        return None if is_followed or self._rules.is_ignored(surface) else self._rules.can_hide(surface)

    def note_still(self, surface: Surface, mesh: Mesh, depsgraph: Depsgraph) -> None:
        """Take in a surface of the still scenery, which may be part of a bystander's head."""
        if head := self.still_heads.consider(surface, mesh, depsgraph):
            head.track.record(0, depsgraph, head, surface.matrix, mesh)

    def obstacles(self) -> Work[tuple[list[Obstacle], dict[bool, list[PlacedMesh]]]]:
        """Return the movers, and the followed meshes that never moved, keyed by whether they are opaque."""
        movers: list[Obstacle] = []
        resting: dict[bool, list[PlacedMesh]] = {True: [], False: []}
        for track in (track for followed in self._surfaces.values() if followed for track in followed.movers.values()):
            yield Progress(0, "Collecting obstacles")
            if still := track.as_still():
                resting[track.opaque].append(still)
            elif mover := track.as_mover():
                movers.append(mover)
        return movers, resting

    def _note_changes(self, depsgraph: Depsgraph) -> None:
        (changing, instances), rules = changing_objects(depsgraph), self._rules
        reshaped = (update.id for update in depsgraph.updates if update.is_updated_geometry)
        self._reshaping = {present(block.original) for block in reshaped if isinstance(block, Object)} - rules.riders
        self._changing = ChangingSurfaces(changing - rules.riders - (rules.ignored - self._members))
        by_children = any(obj.instance_type in ("VERTS", "FACES") for obj in self.followed)
        self.is_crowded = instances > CROWD and not by_children

    def _update(self, surfaces: Iterator[Surface], depsgraph: Depsgraph) -> list[FollowedSurface]:
        shown = []
        read: dict[int, Mesh] = {}  # instances share their meshes
        known: KnownMeshes = {}
        for surface in surfaces:
            if surface.key not in self._surfaces:
                self._check_room(surface)
                deforms = surface.source in self._reshaping
                is_skipped = self._is_skipped(surface)
                self._surfaces[surface.key] = (
                    None if is_skipped else FollowedSurface(surface.owner, deforms, surface.matrix)
                )
            if (followed := self._surfaces[surface.key]) is None:
                continue
            followed.matrix = surface.matrix
            if followed.mesh is None or followed.deforms:
                data = present(surface.evaluated.data).as_pointer()
                mesh = read[data] = read.get(data) or followed.reader.read(surface.evaluated)
                if followed.mesh is None or mesh.triangles is not followed.mesh.triangles:
                    has_faces = len(mesh.triangles) > 0
                    followed.parts = self._divide(surface, followed, mesh, depsgraph, known) if has_faces else []
                    followed.heads = None if has_faces else []
                followed.mesh = mesh
            if followed.heads is None and np.linalg.det(surface.matrix):
                followed.heads = self._heads_in(surface, followed.mesh, depsgraph)
            shown.append(followed)
        return shown

    def _heads_in(self, surface: Surface, mesh: Mesh, depsgraph: Depsgraph) -> list[HeadPart]:
        seekers = [subject.heads for subject in self.subjects if surface.owner in subject.members]
        return list(filter(None, (each.consider(surface, mesh, depsgraph) for each in seekers or [self.moving_heads])))

    def _check_room(self, surface: Surface) -> None:
        holder, count = f"With {surface.owner.name!r}, the shot", len(self._surfaces) + 1
        limits.MOVERS.check(holder, count)
        limits.MOVER_FRAMES.check(holder, count * self._frame_count)

    def _divide(
        self, surface: Surface, followed: FollowedSurface, mesh: Mesh, depsgraph: Depsgraph, known: KnownMeshes
    ) -> list[SurfacePart]:
        def mover(subject: int) -> MoverTrack:
            if subject not in followed.movers:
                opaque = self._rules.can_hide(surface)
                followed.movers[subject] = MoverTrack(surface.owner.name, opaque, subject, self._frame_count, self._fps)
            return followed.movers[subject]

        claims = np.array([subject.claim(surface, mesh, depsgraph) for subject in self.subjects])
        claimants = np.flatnonzero(claims.any(axis=1)).tolist()
        shares = [SurfacePart(mesh, claims[index], index) for index in claimants]
        if self._may_hide(surface):
            mesh = replace(mesh, transparency=self.transparency_of(surface, known))
        if self._is_prop(surface) and not self._rules.is_ignored(surface):
            followed.loose = SurfacePart(mesh, np.ones(len(mesh.triangles), dtype=bool), mover(NO_SUBJECT))
        # A surface that two subjects share, as a face and its body do, would hide each from itself.
        if len(claimants) == 1 and self._keeps_subjects:
            # A subject only hides and is never solid, so its poses, which each cost a tree, can be coarse.
            # That would not pay where the triangles change from frame to frame.
            is_coarse = followed.deforms and followed.mesh is None and not self._draws
            shares.append(SurfacePart(mesh, claims[claimants[0]], mover(claimants[0]), is_coarse))
        rest = ~claims.any(axis=0)
        if rest.any() and not self._rules.is_ignored(surface):
            shares.append(SurfacePart(mesh, rest, mover(NO_SUBJECT)))
        return shares

    def _is_skipped(self, surface: Surface) -> bool:
        if surface.owner in self._rules.riders or is_fog(surface.evaluated):
            return True
        if surface.owner in self._members:
            return self.materials.is_invisible(surface.evaluated)
        return self._rules.is_ignored(surface)

    def _is_prop(self, surface: Surface) -> bool:
        return any(surface.owner in props.all for props in self._props)

    def _may_hide(self, surface: Surface) -> bool:
        """Whether its materials can matter. Those of a lone subject cannot."""
        if surface.owner in self._members and self._keeps_subjects:
            return True
        is_obstacle = surface.owner not in self._members or self._is_prop(surface) or self._films_part
        return is_obstacle and not self._rules.is_ignored(surface)
