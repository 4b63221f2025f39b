"""The follow camera, live: it sees the viewport's scene as it is at each moment."""

from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ...core.errors import CamOnError
from ...geometry.arrays import Floats, length
from ...geometry.meshes import transform_bounds
from ...geometry.rays.sight_lines import NOTICEABLE
from ...geometry.rotations import level_rotation
from ...shots.solvers.follow.camera import FollowCamera
from ...shots.solvers.follow.solver import SubjectSighting, manner_of, target_of, wishes_of
from ..data.matrices import to_array
from ..properties import shot_queries
from ..scene.camera import CameraTrack, check_camera
from ..scene.characters.carried_props import CarriedProps
from ..scene.characters.subject_track import Casting, SubjectTrack
from ..scene.materials.faces import FaceOpacities
from ..scene.members import with_attached
from ..scene.reader import Exceptions
from ..scene.surfaces import MeshReader, is_fog, may_instance, rendered_surfaces, surface_of
from . import settings
from .cameras import existing_camera

RECASTS = 12  # surfaces that one ray may pass through before it counts as free


class _LiveSubject:
    def __init__(self, stored: Any, depsgraph: Any) -> None:
        roots = getattr(target := shot_queries.subject_target(stored), "all_objects", [target])
        self._track = SubjectTrack(Casting.of(stored)._replace(bone="", part="WHOLE", needs_eyes=False), stored.id_data)
        self.members = self._track.members - CarriedProps(self._track.members, roots).loose(depsgraph)
        surfaces = rendered_surfaces(depsgraph, self.members)
        self._owners = []
        for surface in surfaces:
            if len((mesh := MeshReader().read(surface.evaluated)).triangles):
                self._track.claim(surface, mesh, depsgraph)
                self._owners.append(surface.owner)
        if not self._owners:
            raise CamOnError(f"Subject {Casting.of(stored).name!r} shows no geometry in the viewport. Unhide it.")
        # Blender's ray caster names an instance by its source.
        self.parts = self.members | {each.evaluated.original for each in rendered_surfaces(depsgraph, self.members)}
        self._instancing = any(map(may_instance, self._owners))
        corners, centre, _ = self._look(depsgraph)
        self._extent = np.ptp(corners, axis=0)
        self._lift = corners[:, 2].min() + self._extent[2] / 2 - centre[2]

    def _look(self, depsgraph: Any) -> tuple[Floats, Floats, Floats]:
        """The parts' corners, their mean by bulk, and the largest part's matrix."""
        direct = (surface_of(owner, depsgraph) for owner in self._owners)
        surfaces = rendered_surfaces(depsgraph, self.members) if self._instancing else direct
        parts = [(each.matrix, [each.evaluated.bound_box[corner][:] for corner in (0, 6)]) for each in surfaces]
        matrices, boxes = map(np.array, zip(*parts, strict=True))
        corners = transform_bounds(matrices, boxes)
        bulk = length(corners[:, 1] - corners[:, 0]) ** 2 + 1e-30
        return corners.reshape(-1, 3), bulk @ corners.mean(axis=1) / bulk.sum(), matrices[bulk.argmax()]

    def sighting(self, stored: Any, depsgraph: Any) -> SubjectSighting:
        _, centre, largest = self._look(depsgraph)
        goals = settings.subject_goals(np.array(settings.subject_values(stored)))
        front = self._track.facing.front_now(depsgraph, largest)
        centre[2] += self._lift
        return SubjectSighting(
            centre, front, self._extent, float(goals["weight"]), goals["size"], goals["view"], goals["position"]
        )


class LiveFollow:
    """Poses the shot's camera without keying it, and puts it back on `stop`."""

    def __init__(self, shot: Any, depsgraph: Any) -> None:
        scene = shot.id_data
        settings.check_settings(shot)
        self.camera = existing_camera(shot)
        if self.camera is None:
            raise CamOnError("The shot has no camera to move yet. Pick one, or solve the shot once.")
        check_camera(self.camera, scene, use_focus=False, use_lens=False)
        self._subjects = [_LiveSubject(subject, depsgraph) for subject in shot.subjects]
        self._targets = [shot_queries.subject_target(subject) for subject in shot.subjects]
        exceptions = Exceptions.of(shot, self.camera)
        self._passed = with_attached([self.camera], scene.objects).union(
            exceptions.ignored, *(s.parts for s in self._subjects)
        )
        self._glass, self._rest = exceptions.see_through, self.camera.matrix_basis.copy()
        self._opaque, self._opacities = exceptions.opaque, FaceOpacities(depsgraph.view_layer)
        self._follower: FollowCamera | None = None

    def restart(self) -> None:
        self._follower = None

    def step(self, shot: Any, depsgraph: Any, seconds: float) -> None:
        if [shot_queries.subject_target(subject) for subject in shot.subjects] != self._targets:
            raise CamOnError("The subjects changed. Start the live camera again.")
        track = CameraTrack(self.camera, shot.id_data)
        track.record(depsgraph, self.camera)
        lens, rules = track.lens(), settings.follow_rules(shot, np.array([settings.shot_values(shot)]))
        seen = [live.sighting(stored, depsgraph) for live, stored in zip(self._subjects, shot.subjects, strict=True)]
        self._follower = self._follower or FollowCamera(
            manner_of(seen, settings.motion_of(shot), rules, lens, shot.seed)
        )

        def rays(starts: Floats, ends: Floats, solid: bool) -> Floats:
            return np.array(
                [self._free(depsgraph, *line, solid) for line in zip(starts.tolist(), ends.tolist(), strict=True)]
            )

        self._follower.step(target_of(seen), wishes_of(seen, rules, lens, 0), lens, 0, seconds, rays)
        if (limits := settings.height_limits(shot)) != (None, None):
            self._follower.eye[2] = np.clip(self._follower.eye[2], *limits)
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = level_rotation(self._follower.aim), self._follower.eye
        if not np.allclose(pose, to_array(self.camera.matrix_world), rtol=1e-6, atol=1e-6):  # at rest, no redraws
            self.camera.matrix_world = Matrix(pose.tolist())

    def stop(self) -> None:
        self.camera.matrix_basis = self._rest

    def _free(self, depsgraph: Any, start: list[float], end: list[float], solid: bool) -> float:
        origin = Vector(start)
        way = Vector(end) - origin
        whole, direction, gone = way.length, way.normalized(), 0.0
        for _ in range(RECASTS):
            if gone >= whole:
                break
            met, place, normal, face, obj, _ = depsgraph.scene.ray_cast(
                depsgraph, origin + gone * direction, direction, distance=whole - gone
            )
            if not met:
                break
            gone, obj = (place - origin).length, obj.original
            passes = obj in self._passed or obj.hide_render or is_fog(obj) or (not solid and obj in self._glass)
            if not (passes or solid or obj in self._opaque):
                passes = self._opacities.of(obj.evaluated_get(depsgraph), face, -normal.dot(direction)) < NOTICEABLE
            if not passes:
                return min(gone / whole, 1.0)
            gone += 1e-3 * whole
        return 1.0
