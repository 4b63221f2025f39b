"""What moves in an exported level, frame by frame: objects and bones on the timeline, and a character's actions."""

from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Depsgraph, Object, ViewLayer

from ....core.progress import Work, portion
from ....engines.godot.gaits import GAITS, action_for
from ....geometry.arrays import Floats
from ...data.keys.animation import moves_itself
from ...data.keys.clock import Clock
from ...data.matrices import to_array
from ...data.narrowing import present
from ...impostors.actions import curves_of, reset_animated_values, slot_users
from ...levels.reading.moments import Moment
from ...levels.reading.parts import Part
from ...properties.access import scene_of
from ...scene.render_graph import RenderGraph, render_graph

MOST_SAMPLES = 2_000_000  # frames times the objects and bones that move
LONGEST_GAIT = 600  # frames


class Motion(NamedTuple):
    """Matrices on each frame, in Blender's units. Poses are (frames, bones, 4, 4), in their armature's space."""

    moments: list[Moment]
    poses: dict[Object, Floats]
    gaits: dict[str, Floats]  # of the player's armature
    is_cut_short: bool

    def track(self, part: Part) -> Floats:
        return np.array([moment.world(part) for moment in self.moments])


def read_motion(
    view_layer: ViewLayer, parts: Iterable[Part], rigs: dict[Object, set[Object]], player: Object | None
) -> Work[Motion]:
    """`rigs` has, for each armature, the objects through which it shows. Blender poses no other."""
    scene, movers = scene_of(view_layer), set(filter(moves_itself, {obj for part in parts for obj in part.placers}))
    followed = len(movers) + sum(len(present(armature.pose).bones) for armature in rigs)
    if not followed:
        return Motion([Moment()], {}, {}, False)
    whole = range(scene.frame_start, scene.frame_end + 1)
    frames, moments, poses = whole[: max(1, MOST_SAMPLES // followed)], [], {armature: [] for armature in rigs}
    with render_graph(scene, view_layer) as graph:
        stand_ins = {obj: graph.stand_in(obj) for obj in movers}

        def record(depsgraph: Depsgraph) -> None:
            moments.append(
                Moment({obj: to_array(stand_ins[obj].evaluated_get(depsgraph).matrix_world) for obj in movers})
            )
            for armature, rows in poses.items():
                rows.append(_pose_of(armature, depsgraph))

        with graph.showing_only({*stand_ins.values(), *rigs}.union(*rigs.values())):
            yield from portion(graph.visit(frames, record), 0, 0.9)
        gaits = {}
        for gait, action in _gait_actions(player).items() if player else ():
            gaits[gait] = yield from portion(_played(graph, present(player), action), 0.9, 0.9)
    return Motion(moments, {armature: np.array(rows) for armature, rows in poses.items()}, gaits, frames != whole)


def _pose_of(armature: Object, depsgraph: Depsgraph) -> Floats:
    bones = present(armature.evaluated_get(depsgraph).pose).bones
    matrices = np.empty((len(bones), 4, 4), dtype=np.float32)
    bones.foreach_get("matrix", matrices.ravel())
    return matrices.swapaxes(1, 2)


def _gait_actions(armature: Object) -> dict[str, Action]:
    own = {bone.path_from_id() for bone in present(armature.pose).bones}

    def fits(action: Action) -> bool:
        slot = slot_users(action, [armature]).get(armature)
        posed = {curve.data_path.rpartition(".")[0] for curve in curves_of(action, slot)} if slot else set()
        return len(posed & own) > len(posed - own)

    fitting = {action.name: action for action in bpy.data.actions if fits(action)}
    return {gait: fitting[name] for gait in GAITS if (name := action_for(gait, fitting))}


def _played(graph: RenderGraph, armature: Object, action: Action) -> Work[Floats]:
    """Play an action alone, on a copy of the armature."""
    slot, copy, poses = slot_users(action, [armature])[armature], graph.add(armature.copy()), []
    reset_animated_values(copy)
    animation, (first, last) = copy.animation_data or present(copy.animation_data_create()), action.frame_range
    animation.use_tweak_mode = animation.use_nla = copy.hide_render = False
    animation.action, animation.action_slot, animation.action_influence = action, slot, 1
    step = Clock.of(graph.scene).step
    frames = np.linspace(first, last, max(2, round((last - first) / step) + 1))[:LONGEST_GAIT] / step
    with graph.showing_only({copy}):
        yield from graph.visit(frames.tolist(), lambda depsgraph: poses.append(_pose_of(copy, depsgraph)))
    return np.array(poses)
