"""Recording one subject, frame by frame."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Collection, Depsgraph, Object, Scene

from ....core.errors import CamOnError, unknown_name
from ....geometry.arrays import Bools, Floats, RowLog, hold_nearest, length, transform
from ....geometry.body_samples import BodySamples, Crown, SampledPoses, is_upright
from ....geometry.meshes import Mesh, join
from ....geometry.rays.obstacles import PlacedMesh
from ....shots.model import Head
from ....shots.report import frames_label
from ...properties.shot_queries import subject_bone, subject_name, subject_target
from ...properties.subject import CamOnSubject, Front, SubjectPart
from ..members import main_rig, topmost, with_attached
from ..surfaces import Surface
from .facing import Facing
from .head_tracks import HeadTracks
from .heads import HeadFinder
from .markers import MarkerBody, is_marker
from .skinning import BoneRegion

BATCH_FRAMES, BATCH_VERTICES = 32, 2_000_000
MOST_HEADS_LONG = 15  # what is longer only carries a character, as a car does its driver


class SubjectSource(NamedTuple):
    """Which objects a subject consists of and which part is filmed, without its goals."""

    name: str
    target: Object | Collection | None
    bone: str = ""
    forward: Front = "AUTO"
    part: SubjectPart = "WHOLE"
    needs_eyes: bool = False
    closer_parts: tuple[SubjectPart, ...] = ()  # that are read in the same pass

    @classmethod
    def of(cls, subject: CamOnSubject) -> "SubjectSource":
        target, bone = subject_target(subject), subject_bone(subject)
        part = "WHOLE" if bone else subject.part
        return cls(subject_name(subject), target, bone, subject.front, part, subject.anchor == "EYES" and not bone)


class Body(NamedTuple):
    """A subject's shape and axes on each frame. `Subject` describes the arrays."""

    points: Floats
    outline: Floats
    axes: Floats
    present: Bools
    anchor: Floats | None
    front_note: str
    head: Head | None
    is_marker: bool


class SubjectTrack:
    """Records one subject. Call `claim` for each new surface, `record` on each frame, and then `finish`."""

    def __init__(self, source: SubjectSource, scene: Scene) -> None:
        self._source, target, bone = source, source.target, source.bone
        if target is None:
            raise CamOnError("A subject is empty or was deleted. Pick its object again, or remove it from the list.")
        if isinstance(target, Object) and scene not in target.users_scene:
            raise CamOnError(f"Subject {target.name!r} was deleted from the scene. Pick another, or remove it.")
        self.roots = roots = list(target.all_objects) if isinstance(target, Collection) else [target]
        self.members = with_attached(roots, scene.objects)
        self._rig = main_rig(self.members, bone)
        self._region = self._bone_region(target, bone, scene) if bone else None
        self._marker = MarkerBody(roots, self.members, bone) if is_marker(self.members) else None
        self.facing = Facing(_root(roots), self._rig, bone, source.forward)
        self._head = HeadFinder(self._rig, self.members) if source.part != "WHOLE" or source.needs_eyes else None
        self._first_parts: set[str] = set()
        self._layout: list[tuple[int, int]] = []
        self._is_sampled: list[bool] = []  # for each frame
        self._waiting: list[list[PlacedMesh]] = []
        self._sampled = [RowLog() for _ in SampledPoses._fields]
        self._largest = np.eye(4)
        self.heads = HeadTracks()
        self._crown: Crown | None = None  # for a figure whose head has no name
        self._length = 0.0
        self.closer = {
            part: SubjectTrack(source._replace(part=part, needs_eyes=part == "HEAD", closer_parts=()), scene)
            for part in source.closer_parts
        }

    def _bone_region(self, target: Object | Collection, bone: str, scene: Scene) -> BoneRegion:
        if self._rig is None:
            rig = main_rig(self.members)
            if rig is None:
                raise CamOnError(f"{target.name!r} has no armature, so no bone {bone!r}. Clear the subject's bone.")
            raise unknown_name(f"bone in {rig.armature.name!r}", bone, rig.bones.keys())
        if not self._rig.instancers:
            self.members |= with_attached([self._rig.armature], scene.objects)
        return BoneRegion(self._rig, bone, self.members)

    def claim(self, surface: Surface, mesh: Mesh, depsgraph: Depsgraph) -> Bools:
        """The triangles of a newly seen surface that belong to the subject."""
        if surface.owner not in self.members:
            return np.zeros(len(mesh.triangles), dtype=bool)
        for track in self.closer.values():
            track.claim(surface, mesh, depsgraph)
        if self._region:
            return self._region.triangles(surface, mesh, depsgraph)
        if self._head:
            self._head.consider(surface, mesh, depsgraph)
        if not self._layout:  # on the first frame on which it shows
            self.facing.weigh(surface, mesh)
        return np.ones(len(mesh.triangles), dtype=bool)

    def record(self, depsgraph: Depsgraph, parts: list[PlacedMesh]) -> None:
        for track in self.closer.values():
            track.record(depsgraph, parts)
        parts = self._marker.parts(depsgraph) if self._marker else parts
        layout = [(len(part.mesh.vertices), len(part.mesh.triangles)) for part in parts]
        if parts and layout != self._layout:
            self._sample_waiting()
            self._resample(parts, layout)
        self._is_sampled.append(bool(parts) and layout == self._layout)
        if self._is_sampled[-1]:
            self._waiting.append(parts)
            self._largest = parts[self._largest_index].matrix
            if len(self._waiting) >= self._batch:
                self._sample_waiting()
        self.facing.record(depsgraph, self._largest)

    def _sample_waiting(self) -> None:
        """Frames are sampled in batches, since numpy's overhead outweighs its work on a single one."""
        if self._waiting:
            for log, rows in zip(self._sampled, self._samples.read(self._waiting), strict=True):
                if rows is not None:
                    log.extend(rows)
            self._waiting = []

    def _resample(self, parts: list[PlacedMesh], layout: list[tuple[int, int]]) -> None:
        meshes = [Mesh(transform(part.matrix, part.mesh.vertices), part.mesh.triangles) for part in parts]
        body = join(meshes)
        if body.normals().any():  # not scaled to nothing
            self._layout, self._batch = layout, min(BATCH_FRAMES, BATCH_VERTICES // len(body.vertices))
            self._largest_index = int(np.argmax([length(np.ptp(mesh.vertices, axis=0)) for mesh in meshes]))
            # The head is found again by the parts that were there at first, or a prop would shift it.
            self._first_parts = self._first_parts or {part.name for part in parts}
            lasting = [mesh for part, mesh in zip(parts, meshes, strict=True) if part.name in self._first_parts]
            figure = join(lasting or meshes)
            if self._crown or (not self._length and not self._region and is_upright(body)):
                self._crown = Crown(body, figure.bounds)
            self._samples = BodySamples(body, self._source.part, self._head and self._head.box(figure), self._crown)
            self._length = self._length or float(np.ptp(body.bounds, axis=0).max())

    def finish(self, first: int, last: int) -> Body:
        self._sample_waiting()
        present, (points, outline, eyes, crown) = np.array(self._is_sampled), self._sampled
        if outline:
            present[present.copy()] = np.ptp(outline.rows(), axis=1).any(axis=1)
        if not present.any():
            raise CamOnError(
                f"Subject {self._source.name!r} has no geometry that renders in {frames_label(first, last)}. "
                "Pick an object in this scene that has faces, or a parent of one, and enable it for rendering."
            )
        held = hold_nearest(present)
        rows = slice(None) if present.all() else (np.cumsum(self._is_sampled) - 1)[held]
        anchor = eyes.rows()[rows] if eyes and self._source.needs_eyes else None
        axes, front_note = self.facing.finish(self._source.name)
        head = self._own_head(-axes[held, :, 1], present, crown.rows()[rows] if crown else None)
        shape = points.rows()[rows], outline.rows()[rows]
        return Body(*shape, axes[held], present, anchor, front_note, head, self._marker is not None)

    def _own_head(self, front: Floats, present: Bools, crown: Floats | None) -> Head | None:
        name, tracks = self._source.name, list(self.heads.tracks.values())
        if region := self._region:
            tracks = [track for track in tracks if region.has_bone(track.carrier.bone)]
        # A rig's head goes before one that it carries, and a rig that is the subject before any other.
        tracks = [track for track in tracks if track.carrier.bone] or tracks
        tracks = [track for track in tracks if track.carrier.obj == self._source.target] or tracks
        heads = list(filter(None, (track.path(len(present)).as_head(name) for track in tracks)))
        if len(heads) == 1 and 2 * MOST_HEADS_LONG * max(heads[0].half_width, heads[0].half_height) > self._length:
            return replace(heads[0], front=front, present=heads[0].present & present)
        if heads or self._crown is None or crown is None:
            return None
        return Head(name, crown, front, present, self._crown.half_width, self._crown.half_height)


def _root(objects: list[Object]) -> Object | None:
    """The one object that carries all the others, if there is one."""
    tops = topmost(objects)
    return tops[0] if len(tops) == 1 else None
