"""Solving a shot again in the kept scene: first one frame, then the whole move, and only then any write."""

from dataclasses import replace

import numpy as np
from bpy.types import ViewLayer

from ....core.progress import Progress, Work, drain
from ....geometry.arrays import Floats
from ....geometry.rotations import to_channels
from ....shots.editing.mirroring import better_side
from ....shots.framing_guide import make_guide
from ....shots.motions import MOTIONS
from ....shots.one_frame import best_pose
from ....shots.reach import is_within
from ....shots.report import Report
from ....shots.rigging.joints import Mount, own_channels
from ....shots.rigging.keys import Linkage
from ....shots.scene import ShotScene
from ....shots.slicing import shot_during
from ....shots.solve import Solution, solve
from ...data.keys.keyframes import Span
from ...data.narrowing import camera_data, present
from ...data.transaction import transaction
from ...properties.access import scene_of
from ...properties.shot import CamOnShot
from ...properties.stored_report import stored_report
from ...scene.camera_channels import rotation_path
from .. import settings
from ..directions import Directions, with_own_directions
from ..fingerprint import fingerprint
from ..rigs.rig import rig_for
from ..rigs.writing import ShotWriter, handles_for, window_for
from ..snapshot import shot_with_settings
from ..solve_shot import store_report, write_keys
from . import kept_scene
from .kept_scene import KeptScene


class WarmSolve:
    """One solve in the kept scene. It reads the shot when it is made, and `compute` then needs nothing of Blender."""

    def __init__(self, shot: CamOnShot, kept: KeptScene) -> None:
        scene, camera, snapshot = scene_of(shot), present(shot.camera), kept.snapshot
        settings.check_settings(shot)
        directions = with_own_directions(shot, kept.directions)
        rows = settings.keyed_values(shot, directions.span.frames)
        self._shot, self._focal_length = shot_with_settings(snapshot.shot, snapshot.camera, shot, *rows, directions)
        self._window = window_for(scene, shot, camera, directions.span, is_new_camera=False)
        self._handles = handles_for(shot, camera, directions.span)
        snapshot.camera.camera = camera  # undo may have replaced it
        self._mount, self._kept, self._earlier = snapshot.camera.mount(self._window)[0], kept, stored_report(shot)
        self.solution: Solution | None = None

    def compute(self) -> Work[bool]:
        """Return False if the camera needs scenery that lies beyond what was read."""
        yield Progress(0, "Adapting the move")
        scene = self._kept.scene.with_shot(self._shot)
        if not is_within(self._kept.snapshot.reach, scene.shot, scene.guide):
            return False
        self.solution = yield from solve(
            scene, Linkage(own_channels(self._mount), handles=self._handles), self._earlier
        )
        yield Progress(1, "Keying")
        return True

    def write(self, shot: CamOnShot, view_layer: ViewLayer) -> Report:
        solution, rig = present(self.solution), rig_for(shot, present(shot.camera))
        with transaction() as changes:
            writing = write_keys(
                shot, ShotWriter(rig, view_layer, self._window, changes), changes, solution, self._focal_length
            )
            report = store_report(shot, changes, solution.report, drain(writing))
            changes.set(shot.result, inputs=fingerprint(shot, self._kept.scenery))
        kept_scene.keep(self._kept, shot, view_layer)
        return report


def show_frame(shot: CamOnShot, kept: KeptScene, frame: int, turns_only: bool = False) -> None:
    """Pose the camera for the shot's present settings on one of its frames, without a key."""
    snapshot, camera, report = kept.snapshot, present(shot.camera), stored_report(shot)
    index = frame - snapshot.shot.first_frame
    if report is None or not 0 <= index < len(report.path) == snapshot.shot.frame_count:
        return
    rows = np.array([[settings.subject_values(each) for each in shot.subjects]]), settings.shot_values(shot)[None]
    directions = Directions(Span(frame, frame), zoom=kept.directions.zoom)
    track = snapshot.camera.on_frame(index, camera)
    alone, focal_length = shot_with_settings(
        shot_during(snapshot.shot, slice(index, index + 1)), track, shot, *rows, directions
    )
    alone = replace(alone, motion=replace(alone.motion, kind=MOTIONS["FREE"], orbit_angle=0, zoom_range=None))
    scene = ShotScene(alone, make_guide(alone), kept.scene.world.on_frames(np.array([index])))
    eye, rotation = np.array(report.path[index]), np.array(camera.matrix_world.to_3x3().normalized())
    eye, rotation = best_pose(better_side(scene, (eye, rotation)), eye, turns_only)
    _pose(shot, track.mount(None)[0], eye, rotation)
    if focal_length and (data := camera_data(camera)).users == 1:
        data.lens = focal_length


def _pose(shot: CamOnShot, mount: Mount, eye: Floats, rotation: Floats) -> None:
    camera = present(shot.camera)
    camera.location = mount.locations_of(eye[None])[0]
    setattr(
        camera, rotation_path(camera), to_channels(mount.rotations.swapaxes(1, 2) @ rotation, mount.rotation_mode)[0]
    )
