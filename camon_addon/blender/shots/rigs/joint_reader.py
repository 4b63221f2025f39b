"""Measuring a rig's joints: the spaces in which its controls are keyed."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Curve, FCurve, FollowPathConstraint, Object, PoseBone, ViewLayer, bpy_struct

from ....core.progress import Work
from ....geometry.arrays import UP, Floats, length, unit
from ....geometry.rotations import nearest_rotation
from ....shots.rigging.joints import Agreeing, Aim, Joint, Mount, Ride, Slide, Swing, Turn
from ...data.keys.clock import Clock
from ...data.matrices import to_array
from ...data.narrowing import instance_of, present
from ...scene.camera_channels import rotation_path
from ...scene.render_graph import RenderGraph
from .controls import Control, carries_like_a_parent
from .parts import Part
from .probing import Prober

PATH_SAMPLES = 2000
PROBE_LENGTH = 64.0  # long, since matrices have single precision
IDENTITIES = {"rotation_euler": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0), "rotation_axis_angle": (0, 0, 1, 0)}


class JointReader(Prober):
    """Has a method for each kind of part."""

    def __init__(self, camera: Object, view_layer: ViewLayer, frames: Sequence[int]) -> None:
        super().__init__(camera, view_layer, frames)
        self._mounts: dict[Control, Mount] = {}

    def slide(self, control: Control) -> Work[Joint]:
        return Slide((yield from self._mount(control)))

    def turn(self, control: Control, camera_rotation: Floats, is_on_path: bool) -> Work[Joint]:
        space = None if is_on_path else (yield from self._mount(control)).rotations
        return Turn(control.owner.rotation_mode, space, camera_rotation)

    def aim(self, target: Control, uses_target_z: bool) -> Work[Joint]:
        (matrices,) = yield from self.matrices(target)
        ups = unit(matrices[:, :3, 2]) if uses_target_z else np.tile(UP, (len(matrices), 1))
        return Aim((yield from self._mount(target)), ups, matrices[:, :3, 3])

    def swing(self, arm: Control) -> Work[Joint]:
        return Swing((yield from self._mount(arm)), present(instance_of(PoseBone, arm.owner).bone).length)

    def agreeing(self, part: Part) -> Work[Joint]:
        return Agreeing((yield from part.read(self)))

    def ride(self, rider: Control, constraint: FollowPathConstraint) -> Work[Joint]:
        path = present(constraint.target)
        curve = instance_of(Curve, path.data)

        def along_path(graph: RenderGraph) -> list[Object]:
            """Blender measures a path in a way of its own, so a probe rides it, one sample a frame."""
            probe = graph.add(bpy.data.objects.new(".CamOn", None))
            probe.location = rider.owner.location
            own = instance_of(FollowPathConstraint, probe.constraints.new("FOLLOW_PATH"))
            for setting in ("target", "forward_axis", "up_axis", "use_curve_follow", "use_curve_radius"):
                setattr(own, setting, getattr(constraint, setting))
            own.use_fixed_location = True
            _drive(own, "offset_factor", f"frame / {Clock.of(graph.scene).time(PATH_SAMPLES)}")
            return [probe, graph.stand_in(path)]

        _, (ridden, under) = yield from Prober(self.camera, self.view_layer, range(PATH_SAMPLES + 1)).play(along_path)
        points = np.linalg.solve(under, ridden)[:, :3, 3]
        turns = nearest_rotation(under[:, :3, :3]).swapaxes(1, 2) @ nearest_rotation(ridden[:, :3, :3])
        closed = bool(length(points[-1] - points[0]) < length(points[1] - points[0]) / 2)
        _, (matrices, gauge) = yield from self.play(
            lambda graph: [graph.stand_in(path), graph.property_probe(curve, "eval_time")]
        )
        if constraint.use_fixed_location:
            return Ride(points, turns, closed, matrices, np.zeros(len(matrices)), 1)
        return Ride(points, turns, closed, matrices, gauge[:, 0, 3], -curve.path_duration)

    def _mount(self, control: Control) -> Work[Mount]:
        if control not in self._mounts:
            self._mounts[control] = yield from (self._bone_mount if control.bone else self._object_mount)(control)
        return self._mounts[control]

    def _object_mount(self, control: Control) -> Work[Mount]:
        """Copies at four known locations tell what parents and constraints do, at any influence."""

        def copy_at(graph: RenderGraph, location: Floats) -> Object:
            probe = graph.twin(control.obj, posed=True)
            for constraint in [each for each in probe.constraints if not carries_like_a_parent(each)]:
                probe.constraints.remove(constraint)
            for name, values in (("location", location), (path := rotation_path(probe), IDENTITIES[path])):
                for index, value in enumerate(values):
                    _drive(probe, name, value, index)
            return probe

        _, found = yield from self.play(lambda graph: [copy_at(graph, at) for at in PROBE_LENGTH * np.eye(4, 3, -1)])
        parents = found[0].copy()
        parents[:, :3, :3] = (found[1:, :, :3, 3] - found[0, :, :3, 3]).transpose(1, 2, 0) / PROBE_LENGTH
        return Mount(parents, nearest_rotation(found[0, :, :3, :3]), control.obj.rotation_mode)

    def _bone_mount(self, control: Control) -> Work[Mount]:
        posed = instance_of(PoseBone, control.owner)
        bone, parent = present(posed.bone), present(posed.bone).parent
        rig, above = yield from self.matrices(Control(control.obj), Control(control.obj, parent.name if parent else ""))
        at_rest = rig @ to_array(bone.matrix_local)
        parents = above @ to_array(parent.matrix_local.inverted() @ bone.matrix_local) if parent else at_rest
        rotations = nearest_rotation((parents if bone.use_inherit_rotation else at_rest)[:, :3, :3])
        if bone.inherit_scale == "NONE":
            parents[:, :3, :3] = rotations * np.linalg.norm(rig[:, :3, :1], axis=1, keepdims=True)
        return Mount(parents, rotations, posed.rotation_mode)


def _drive(owner: bpy_struct, name: str, expression: object, index: int = -1) -> None:
    """Override a probe's property, keyed or not. Such simple expressions need no scripts to be allowed."""
    present(instance_of(FCurve, owner.driver_add(name, index)).driver).expression = str(expression)
