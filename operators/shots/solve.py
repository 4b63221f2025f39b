"""The operators that run the solver on a shot, a part of one, or all shots."""

from collections.abc import Iterable, Sized
from typing import TYPE_CHECKING

import bpy
from bpy.types import Event, Operator

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.drawing import view_3d
from ...camon_addon.blender.data.fields import (
    bool_field,
    float_field,
    int_field,
    int_vector_field,
    text_field,
    vector_field,
)
from ...camon_addon.blender.data.narrowing import Context, present, typed_context
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.access import scene_settings
from ...camon_addon.blender.properties.stored_report import stored_report
from ...camon_addon.core.errors import CamOnError
from ...camon_addon.core.progress import Work
from ...camon_addon.shots.motions import MOTIONS
from ...camon_addon.shots.report import Outcome, Report
from ...camon_addon.shots.solvers import SOLVERS
from .. import polls
from ..base import Lengthy
from ..failures import Status

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import PropertyFlagItems

FOR_SCRIPTS: "set[PropertyFlagItems]" = {"HIDDEN", "SKIP_SAVE"}
ARGUMENTS = ("size", "view", "at", "solver", "frames", "seed", "motion", "preset", "front")
PLAIN_MOTIONS = [
    name for name, motion in MOTIONS.items() if not (motion.uses_curve or motion.has_leader)
]  # arguments name neither


def _one_of(names: Iterable[str]) -> str:
    *others, last = map(str.lower, names)
    return f"{', '.join(others)} or {last}"


class _Solving(Lengthy[Report]):
    condition = staticmethod(polls.has_subject)

    def finished(self, result: Report) -> None:
        summary = f"Solved: the subject is {result.visibility:.1%} visible."
        if result.weak_stretches:
            summary += f" Weak stretches: {len(result.weak_stretches)}, first {result.weak_stretches[0]}."
        self.report({"WARNING" if result.weak_stretches else "INFO"}, " ".join([summary, *result.notes]))


def show_first_result(context: Context) -> None:
    """Look through the shot's camera, and switch Auto Solve on unless the user has decided about it."""
    settings, shot = scene_settings(context.scene), present(shot_queries.active_shot(context.scene))
    settings.picked_shot = settings.active_shot
    if not settings.is_property_set("auto_solve"):
        settings.auto_solve = True
    if context.area and context.area.type == "VIEW_3D":
        space = view_3d(context.area.spaces.active)
        if space.use_local_camera:
            space.camera = shot.camera
        else:
            context.scene.camera = shot.camera
        present(space.region_3d).view_perspective = "CAMERA"


class CAMON_OT_solve_camera(_Solving):
    """Animate the camera so that it keeps the subject framed and in sight, and stays clear of walls"""

    bl_idname = "camon.solve_camera"
    bl_label = "Solve Camera"
    condition = staticmethod(polls.can_edit)

    subject = text_field(name="Subject", description="An object, a collection, or object:bone", options=FOR_SCRIPTS)
    size = float_field(name="Size", description="Share of the frame to fill", default=0.5, options=FOR_SCRIPTS)
    view = text_field(name="View", description="front, behind, left, right, or AZ,EL", options=FOR_SCRIPTS)
    at = vector_field(name="At", description="Position in the frame", size=2, options=FOR_SCRIPTS)
    solver = text_field(name="Solver", description=_one_of(SOLVERS), options=FOR_SCRIPTS)
    frames = int_vector_field(name="Frames", description="First and last frame", size=2, options=FOR_SCRIPTS)
    seed = int_field(name="Seed", description="The same seed gives the same move", options=FOR_SCRIPTS)
    motion = text_field(name="Motion", description=_one_of(PLAIN_MOTIONS), options=FOR_SCRIPTS)
    preset = text_field(name="Preset", description="A preset's name, such as close-up", options=FOR_SCRIPTS)
    front = text_field(name="Front", description="auto, or the axis it faces, such as +y", options=FOR_SCRIPTS)
    keep_move = bool_field(
        name="Keep My Move", description="Start from the camera's own animation", options=FOR_SCRIPTS
    )
    on_copy = bool_field(name="On a Copy", description="Key a plain copy of the camera", options=FOR_SCRIPTS)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        if getattr(properties, "keep_move", False):
            return "Change the camera's own move as little as it takes to clear walls and keep the subject in sight"
        if getattr(properties, "on_copy", False):
            return "Leave the camera and its rig as they are, and solve on a plain copy that takes its place"
        return cls.__doc__ or ""

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        shot = shot_queries.active_shot(typed_context(context).scene)
        self._is_first_click = not (shot and shot.result.digest)
        return super().invoke(context, event)

    def finished(self, result: Report) -> None:
        super().finished(result)
        if getattr(self, "_is_first_click", False):
            show_first_result(typed_context())

    def work(self, context: Context) -> Work[Report]:
        scene, view_layer, shot = context.scene, context.view_layer, shot_queries.active_shot(context.scene)
        given = {name: getattr(self, name) for name in ARGUMENTS if self.properties.is_property_set(name)}
        given.update({name: tuple(given[name]) for name in ("at", "frames") if name in given})
        is_stored, requests = shot is not None and not self.subject and not given, lazy_imports.shots.requests
        selected = [] if self.subject else polls.selected_characters(context)
        if not (self.subject or selected or (shot and is_stored and shot.subjects)):
            raise CamOnError("Nothing to film is selected. Select a character or another object, then solve.")
        if shot and is_stored:
            return requests.solve_with_subjects(shot, view_layer, selected, self.keep_move, self.on_copy)
        request = requests.ShotRequest(
            selected or [self.subject], **given, keep_move=self.keep_move, on_copy=self.on_copy
        )
        return requests.solve_request(scene, view_layer, request, replaceable=bool(self.subject or given))


class CAMON_OT_solve_all(Lengthy[list[Outcome]]):
    """Solve every shot that is not locked, and bind their cameras to markers"""

    bl_idname = "camon.solve_all"
    bl_label = "Solve All"
    condition = staticmethod(polls.has_shot)

    def work(self, context: Context) -> Work[list[Outcome]]:
        return lazy_imports.shots.sequence.solve_all(context.scene, context.view_layer)

    def finished(self, result: list[Outcome]) -> None:
        errors = [outcome.error for outcome in result if outcome.error]
        summary = f"Solved {sum(bool(outcome.report) for outcome in result)} of {len(result)} shots."
        self.report({"WARNING" if errors else "INFO"}, " ".join([summary, *errors]))


class CAMON_OT_solve_part(_Solving):
    """Solve only these frames again, and join them smoothly to the rest"""

    bl_idname = "camon.solve_part"
    bl_label = "Solve These Frames"

    def work(self, context: Context) -> Work[Report]:
        shot = present(shot_queries.active_shot(context.scene))
        return lazy_imports.shots.requests.solve_stored(shot, context.view_layer, (shot.part_start, shot.part_end))


def _advised_lens(context: Context) -> int | None:
    report = stored_report(present(shot_queries.active_shot(context.scene)))
    return report.advised_lens if report else None


def _has_advice(operator: type[Operator], context: Context) -> bool:
    reason = "The last solve did not find the lens too long for the room"
    return polls.has_subject(operator, context) and polls.require(operator, _advised_lens(context), reason)


class CAMON_OT_use_advised_lens(_Solving):
    """Give the shot the wider lens that the room needs, and solve it again. With Allow Zoom, this sets Widest"""

    bl_idname = "camon.use_advised_lens"
    bl_label = "Use Advised Lens"
    condition = staticmethod(_has_advice)

    def work(self, context: Context) -> Work[Report]:
        shot, lens = present(shot_queries.active_shot(context.scene)), present(_advised_lens(context))
        return lazy_imports.shots.requests.solve_with_lens(shot, context.view_layer, lens)


class CAMON_OT_find_alternatives(Lengthy[Sized]):
    """Look for several good answers to this shot that really differ"""

    bl_idname = "camon.find_alternatives"
    bl_label = "Find Alternatives"
    condition = staticmethod(polls.has_subject)

    def work(self, context: Context) -> Work[Sized]:
        shot = present(shot_queries.active_shot(context.scene))
        return lazy_imports.shots.alternatives.offer_alternatives(shot, context.view_layer)

    def finished(self, result: Sized) -> None:
        self.report({"INFO"}, f"Found {len(result)} alternatives.")


class CAMON_OT_apply_alternative(_Solving):
    """Solve the shot this way. Later solves keep to it until you remove its pins"""

    bl_idname = "camon.apply_alternative"
    bl_label = "Use This Alternative"
    bl_options = {"UNDO", "INTERNAL"}

    index = int_field(name="Index", description="Position among the alternatives", min=0)

    def work(self, context: Context) -> Work[Report]:
        shot = present(shot_queries.active_shot(context.scene))
        return lazy_imports.shots.alternatives.apply_alternative(shot, context.view_layer, self.index)


CLASSES = (
    CAMON_OT_solve_camera,
    CAMON_OT_solve_all,
    CAMON_OT_solve_part,
    CAMON_OT_use_advised_lens,
    CAMON_OT_find_alternatives,
    CAMON_OT_apply_alternative,
)
