"""The Solve Camera button."""

from typing import Any

import bpy
from bpy.props import FloatProperty, FloatVectorProperty, IntProperty, IntVectorProperty, StringProperty

from ..camon_addon.blender import requests, store
from ..camon_addon.errors import CamOnError
from ..camon_addon.progress import Work
from ..camon_addon.shots.report import Report
from . import polls
from .long_running import LongRunning

FOR_SCRIPTS: Any = {"HIDDEN", "SKIP_SAVE"}
ARGUMENTS = ("size", "view", "at", "solver", "frames", "seed")


class CAMON_OT_solve_camera(LongRunning, bpy.types.Operator):
    """Animate the camera so that it keeps the subject framed and in sight, and stays clear of walls"""

    bl_idname = "camon.solve_camera"
    bl_label = "Solve Camera"
    bl_options = {"UNDO"}

    subject: StringProperty(name="Subject", description="An object, a collection, or object:bone", options=FOR_SCRIPTS)
    size: FloatProperty(name="Size", description="Share of the frame to fill", default=0.5, options=FOR_SCRIPTS)
    view: StringProperty(name="View", description="front, behind, left, right, or AZ,EL", options=FOR_SCRIPTS)
    at: FloatVectorProperty(name="At", description="Position in the frame", size=2, options=FOR_SCRIPTS)
    solver: StringProperty(name="Solver", description="hybrid or reactive", options=FOR_SCRIPTS)
    frames: IntVectorProperty(name="Frames", description="First and last frame", size=2, options=FOR_SCRIPTS)
    seed: IntProperty(name="Seed", description="The same seed gives the same move", options=FOR_SCRIPTS)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return polls.can_edit(cls, context)

    def work(self, context: Any) -> Work[Report]:
        scene, view_layer, shot = context.scene, context.view_layer, store.active_shot(context.scene)
        given = {name: getattr(self, name) for name in ARGUMENTS if self.properties.is_property_set(name)}
        given.update({name: tuple(given[name]) for name in ("at", "frames") if name in given})
        if shot and shot.subjects and not self.subject and not given:
            return requests.solve_stored(shot, view_layer)
        subjects = [self.subject] if self.subject else polls.selected_characters(context)
        if not subjects:
            raise CamOnError("Nothing to film is selected. Select a character or another object, then solve.")
        if shot and not self.subject and not given:
            return requests.solve_with_subjects(shot, view_layer, subjects)
        request = requests.Request(subjects, **given)
        return requests.solve_request(scene, view_layer, request, replaceable=bool(self.subject or given))

    def finished(self, result: Report) -> None:
        summary = f"Solved: the subject is {result.visibility:.1%} visible."
        if result.weak_stretches:
            summary += f" Weak stretches: {len(result.weak_stretches)}, first {result.weak_stretches[0]}."
        self.report({"WARNING" if result.weak_stretches else "INFO"}, " ".join([summary, *result.notes]))


CLASSES = (CAMON_OT_solve_camera,)
