"""The follow camera, live: it sees the viewport's scene as it is at each moment."""

import numpy as np
from bpy.types import Depsgraph
from mathutils import Matrix, Vector

from ....core.errors import CamOnError
from ....geometry.arrays import Floats, length
from ....geometry.meshes import transform_bounds
from ....geometry.rays.sight_lines import NOTICEABLE
from ....geometry.rotations import level_rotation
from ....shots.goals import SUBJECT_GOALS
from ....shots.solvers.follow.camera import FollowCamera
from ....shots.solvers.follow.solver import SubjectSighting, constraints_of, settings_of, target_of
from ...data.matrices import to_array
from ...data.narrowing import camera_data, present
from ...data.property_values import put_back, values_of
from ...properties import shot_queries
from ...properties.access import scene_of
from ...properties.shot import CamOnShot
from ...properties.subject import CamOnSubject
from ...scene.camera import CameraTrack
from ...scene.camera_channels import rotation_path
from ...scene.characters.carried_props import CarriedProps
from ...scene.characters.subject_track import SubjectSource, SubjectTrack
from ...scene.materials.faces import FaceOpacities
from ...scene.obstacle_rules import ObstacleExceptions, ObstacleRules
from ...scene.ray_hits import RayHit, hits_along, surface_hits
from ...scene.surfaces import MeshReader, Surface, may_instance, rendered_surfaces, surface_of
from .. import settings
from ..cameras import existing_camera
from ..rigs.rig import rig_of


class _LiveSubject:
    def __init__(self, stored: CamOnSubject, depsgraph: Depsgraph) -> None:
        self._track = SubjectTrack(
            SubjectSource.of(stored)._replace(bone="", part="WHOLE", needs_eyes=False), present(depsgraph.scene)
        )
        self.members = self._track.members - CarriedProps(self._track.members, self._track.roots).loose(depsgraph)
        surfaces = rendered_surfaces(depsgraph, self.members)
        self._owners = []
        for surface in surfaces:
            if len((mesh := MeshReader().read(surface.evaluated)).triangles):
                self._track.claim(surface, mesh, depsgraph)
                self._owners.append(surface.owner)
        if not self._owners:
            raise CamOnError(f"Subject {SubjectSource.of(stored).name!r} shows no geometry in the viewport. Unhide it.")
        # Blender's ray caster names an instance by its source.
        self.parts = self.members | {each.source for each in rendered_surfaces(depsgraph, self.members)}
        self._instancing = any(map(may_instance, self._owners))
        corners, centre, _ = self._look(depsgraph)
        self._extent = np.ptp(corners, axis=0)
        self._lift = corners[:, 2].min() + self._extent[2] / 2 - centre[2]

    def _look(self, depsgraph: Depsgraph) -> tuple[Floats, Floats, Floats]:
        """The parts' corners, their mean by bulk, and the largest part's matrix."""
        direct = (surface_of(owner, depsgraph) for owner in self._owners)
        surfaces = rendered_surfaces(depsgraph, self.members) if self._instancing else direct
        parts = [(each.matrix, [each.evaluated.bound_box[corner][:] for corner in (0, 6)]) for each in surfaces]
        matrices, boxes = map(np.array, zip(*parts, strict=True))
        corners = transform_bounds(matrices, boxes)
        bulk = length(corners[:, 1] - corners[:, 0]) ** 2 + 1e-30
        return corners.reshape(-1, 3), bulk @ corners.mean(axis=1) / bulk.sum(), matrices[bulk.argmax()]

    def sighting(self, stored: CamOnSubject, depsgraph: Depsgraph) -> SubjectSighting:
        _, centre, largest = self._look(depsgraph)
        row = settings.subject_values(stored)
        goals = settings.goal_values(row, SUBJECT_GOALS)
        front = self._track.facing.front_now(depsgraph, largest)
        centre[2] += self._lift
        return SubjectSighting(
            centre, front, self._extent, float(row["weight"]), goals["size"], goals["view"], goals["position"]
        )


class LiveFollow:
    """Poses the shot's camera without keying it, and puts it back on `stop`."""

    def __init__(self, shot: CamOnShot, depsgraph: Depsgraph) -> None:
        scene = scene_of(shot)
        settings.check_settings(shot)
        if (camera := existing_camera(shot)) is None:
            raise CamOnError("The shot has no camera to move yet. Pick one, or solve the shot once.")
        self.camera = camera
        if not rig_of(camera, scene).is_plain or camera_data(camera).type != "PERSP":
            raise CamOnError(
                f"Follow Live needs a perspective camera without a rig, unlike {camera.name!r}. Pick another."
            )
        self._subjects = [_LiveSubject(subject, depsgraph) for subject in shot.subjects]
        self._targets = [shot_queries.subject_target(subject) for subject in shot.subjects]
        self._subject_parts = set().union(*(subject.parts for subject in self._subjects))
        self._rules = ObstacleRules(present(depsgraph.view_layer), ObstacleExceptions.of(shot, self.camera))
        self._opacities = FaceOpacities(self._rules.materials)
        self._rest = values_of(camera, ("location", rotation_path(camera), "scale"))
        self._follower: FollowCamera | None = None

    def restart(self) -> None:
        self._follower = None

    def step(self, shot: CamOnShot, depsgraph: Depsgraph, seconds: float) -> None:
        if [shot_queries.subject_target(subject) for subject in shot.subjects] != self._targets:
            raise CamOnError("The subjects changed. Start the live camera again.")
        track = CameraTrack(self.camera, scene_of(shot))
        track.record(depsgraph, self.camera)
        lens, rules = track.lens(), settings.follow_rules(shot, np.array([settings.shot_values(shot)]))
        seen = [live.sighting(stored, depsgraph) for live, stored in zip(self._subjects, shot.subjects, strict=True)]
        self._follower = self._follower or FollowCamera(
            settings_of(seen, settings.motion_of(shot), rules, lens, shot.seed)
        )

        def rays(starts: Floats, ends: Floats, solid: bool) -> Floats:
            return np.array(
                [self._free(depsgraph, *line, solid) for line in zip(starts.tolist(), ends.tolist(), strict=True)]
            )

        self._follower.step(target_of(seen), constraints_of(seen, rules, lens, 0), lens, 0, seconds, rays)
        if (limits := settings.height_limits(shot)) != (None, None):
            self._follower.eye[2] = np.clip(self._follower.eye[2], *limits)
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = level_rotation(self._follower.aim), self._follower.eye
        if not np.allclose(pose, to_array(self.camera.matrix_world), rtol=1e-6, atol=1e-6):  # at rest, no redraws
            self.camera.matrix_world = Matrix(pose.tolist())

    def stop(self) -> None:
        put_back(self.camera, self._rest)

    def _free(self, depsgraph: Depsgraph, start: list[float], end: list[float], solid: bool) -> float:
        """Return the share of a line before the first thing that hides, or with `solid` before any obstacle."""
        origin = Vector(start)
        way = Vector(end) - origin
        hits = hits_along(depsgraph, origin, way.normalized(), way.length, gap=1e-3 * way.length)
        for hit, surface in surface_hits(depsgraph, hits, without=self._subject_parts):
            if not self._rules.is_ignored(surface) and (solid or self._hides(hit, surface)):
                return min((hit.place - origin).length / way.length, 1.0)
        return 1.0

    def _hides(self, hit: RayHit, surface: Surface) -> bool:
        if self._rules.goes_by_materials(surface):
            return self._opacities.of(surface.evaluated, hit.face, hit.facing) >= NOTICEABLE
        return self._rules.can_hide(surface)
