"""Directing through the lens: dragging a subject's box in camera view sets its position, its size or the view angle."""

import math
from typing import Literal

import numpy as np
from mathutils import Vector

from ...camon_addon.blender.data.fields import Field, choice_field, int_field
from ...camon_addon.blender.data.keys.animation import animated_paths
from ...camon_addon.blender.data.keys.clock import Clock
from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.scene.viewport import camera_frame
from ...camon_addon.blender.shots.live.framing import framing_of, settle_side
from ...camon_addon.core.errors import CamOnError
from ...camon_addon.geometry.arrays import Floats
from .dragging import Drag
from .editing import GRID_LINES

SNAP_PIXELS = 10
SNAP_ANGLE, ANGLE_STEP = math.radians(4), math.radians(45)
SWING = np.radians([240, 110])  # for a drag across the whole frame
STEEPEST = math.radians(85)


def snapped(value: float, targets: tuple[float, ...], within: float) -> float:
    nearest = min(targets, key=lambda target: abs(target - value))
    return nearest if abs(nearest - value) <= within else value


class CAMON_OT_frame_drag(Drag):
    """Drag the box to place the subject, a corner to size it, or the round handle to swing the camera round it"""

    bl_idname = "camon.frame_drag"
    changes = ("active_subject", "may_mirror")
    hint = "Ctrl drags without snapping."

    index = int_field(name="Subject", description="Position in the shot's list", min=0)
    goal: Field[Literal["position", "size", "view"]] = choice_field(
        "Goal",
        "What the drag sets",
        ("position", "Position", "Where the subject is in the frame"),
        ("size", "Size", "How large it is"),
        ("view", "View Angle", "From where it is seen"),
    )

    def begin(self, context: Context, shot: CamOnShot, mouse: Vector) -> None:
        framing = framing_of(shot, self.index, context.view_layer) if self.index < len(shot.subjects) else None
        if framing is None or (frame := camera_frame(context)) is None:
            raise CamOnError("The subject is not in view. Look through the shot's camera, on one of the shot's frames.")
        settle_side(shot, context.view_layer)
        subject, shot.active_subject = shot.subjects[self.index], self.index
        self._framing, self._frame, self._start = framing, frame, frame.units_of(mouse)
        self._angles = (
            (subject.azimuth, subject.elevation) if subject.use_view else (framing.azimuth, framing.elevation)
        )
        self.turns_only = self.goal == "position"
        self._values: dict[str, float | tuple[float, ...]] = {}
        self.wanted_box: tuple[Floats, Floats] = framing.low, framing.high

    def drag(self, context: Context, shot: CamOnShot, mouse: Vector, snaps: bool) -> None:
        place, subject = self._frame.units_of(mouse), shot.subjects[self.index]
        change = {"position": self._placed, "size": self._sized, "view": self._swung}[self.goal]
        self._values = change(place, snaps)
        for name, value in {f"use_{self.goal}": True, **self._values}.items():
            setattr(subject, name, value)

    def _placed(self, place: Floats, snaps: bool) -> dict[str, float | tuple[float, ...]]:
        framing, reach = self._framing, snaps * SNAP_PIXELS / self._frame.pixels
        wanted = (framing.position + place - self._start).clip(0, 1)
        position = tuple(snapped(value, GRID_LINES, within) for value, within in zip(wanted, reach, strict=True))
        self.wanted_box = framing.low + position - framing.position, framing.high + position - framing.position
        return {"position": position}

    def _sized(self, place: Floats, _snaps: bool) -> dict[str, float | tuple[float, ...]]:
        framing, centre = self._framing, (self._framing.low + self._framing.high) / 2
        now, start = ((each - centre) * self._frame.pixels for each in (place, self._start))
        factor = max(0.05, float(now @ start / max(start @ start, 1)))
        self.wanted_box = centre + factor * (framing.low - centre), centre + factor * (framing.high - centre)
        return {"size": factor * framing.size}

    def _swung(self, place: Floats, snaps: bool) -> dict[str, float | tuple[float, ...]]:
        azimuth, elevation = self._angles + SWING * (place - self._start)
        return {
            "azimuth": snapped(azimuth, (ANGLE_STEP * round(azimuth / ANGLE_STEP),), snaps * SNAP_ANGLE),
            "elevation": snapped(min(STEEPEST, max(-STEEPEST, elevation)), (0,), snaps * SNAP_ANGLE / 2),
        }

    def release(self, context: Context, shot: CamOnShot) -> None:
        """A goal that has keys gets one even without auto-keying, or the next frame would take the drag back."""
        scene, subject = context.scene, shot.subjects[self.index]
        is_keyed = any(subject.path_from_id(name) in animated_paths(scene) for name in self._values)
        for name in self._values if is_keyed or context.tool_settings.use_keyframe_insert_auto else ():
            subject.keyframe_insert(name, frame=Clock.of(scene).time(scene.frame_current))


CLASSES = (CAMON_OT_frame_drag,)
