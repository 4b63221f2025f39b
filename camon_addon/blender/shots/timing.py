"""Finding the frames on which shots start and end, and checking their ranges."""

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...core.errors import CamOnError, unknown_name
from ...core.progress import Work
from ...geometry.arrays import Bools, length, runs
from ...geometry.rays.world import World
from ...shots.camera_limits import is_inside
from ...shots.report import frames_label
from ..data.narrowing import instance_of
from ..data.transaction import Transaction
from ..properties.access import scene_of
from ..properties.shot import CamOnShot
from ..properties.shot_options import CamOnBound
from ..properties.shot_queries import frame_range
from ..scene.characters.subject_track import SubjectSource
from ..scene.quick_read import read_quickly
from ..scene.ray_casters import choose_caster
from .guides import placed_volume, volume_mesh

LONGEST_SHOT = 100_000


class Timing:
    """Finds the frames of the events that start and end shots. It plays the scene once for each event."""

    def __init__(self, view_layer: ViewLayer, changes: Transaction) -> None:
        self._view_layer, self._scene, self._changes = view_layer, instance_of(Scene, view_layer.id_data), changes
        self._onsets: dict[tuple[str, Object, Object, float], list[int]] = {}

    def settle(self, shot: CamOnShot) -> Work[None]:
        """Bring `frame_range(shot)` up to date, and check it."""
        markers = scene_of(shot).timeline_markers
        for bound in (shot.start, shot.end) if shot.use_range else ():
            if bound.kind == "MARKER" and bound.marker not in markers:
                raise unknown_name("marker", bound.marker, markers.keys(), "Pick one that is on the timeline.")
            if bound.kind in ("ENTERS", "NEAR"):
                self._changes.set(bound, event_frame=(yield from self._frame_of(bound)))
        check_range(*frame_range(shot))

    def _frame_of(self, bound: CamOnBound) -> Work[int]:
        scene, enters = self._scene, bound.kind == "ENTERS"
        who, what = bound.subject, bound.volume if enters else bound.other
        if who is None or what is None:
            raise CamOnError("An event lacks one of its objects, or it was deleted. Pick both under Range.")
        key = (bound.kind, who, what, 0 if enters else bound.distance)
        if key not in self._onsets:
            holds = yield from (self._inside(who, what) if enters else self._near(who, what, bound.distance))
            self._onsets[key] = [scene.frame_start + first for first, _ in runs(holds)]
        onsets = self._onsets[key]
        if len(onsets) < bound.occurrence:
            event = f"enters {what.name!r}" if enters else f"comes within {bound.distance:g} of {what.name!r}"
            often = f"{event} only {len(onsets)} time(s)" if onsets else f"never {event}"
            during = frames_label(scene.frame_start, scene.frame_end)
            raise CamOnError(f"{who.name!r} {often} in {during}. Change the event, or use a frame.")
        return onsets[bound.occurrence - 1]

    def _frames(self) -> range:
        check_range(self._scene.frame_start, self._scene.frame_end)
        return range(self._scene.frame_start, self._scene.frame_end + 1)

    def _near(self, who: Object, other: Object, distance: float) -> Work[Bools]:
        seen = yield from read_quickly(
            self._view_layer, self._frames(), [SubjectSource(obj.name, obj) for obj in (who, other)]
        )
        first, second = seen.bodies
        gaps = length(first.points.mean(axis=1) - second.points.mean(axis=1))
        return (gaps <= distance) & first.present & second.present

    def _inside(self, who: Object, volume: Object) -> Work[Bools]:
        mesh, frames = volume_mesh(volume, self._view_layer), self._frames()
        seen = yield from read_quickly(self._view_layer, frames, [SubjectSource(who.name, who)], objects=[volume])
        world = World([placed_volume(volume.name, mesh, seen.matrices[0])], len(frames), choose_caster())
        span = 2 * float(np.abs(seen.matrices[0][:, :3, :3]).max() * length(np.ptp(mesh.bounds, axis=0)))
        (body,) = seen.bodies
        return is_inside(world, np.arange(len(frames)), body.points.mean(axis=1), span) & body.present


def check_range(first: int, last: int) -> None:
    if last < first:
        raise CamOnError(f"The frame range {first}–{last} is empty. Put its end after its start.")
    if last - first >= LONGEST_SHOT:
        raise CamOnError(f"The frame range {first}–{last} is over {LONGEST_SHOT:,} frames long. Split it into shots.")


def check_overlap(shot: CamOnShot, others: list[CamOnShot]) -> None:
    """Refuse overlapping shots. Only one from a command's arguments may re-solve part of another on its camera."""
    first, last = frame_range(shot)
    for other in others:
        other_first, other_last = frame_range(other)
        re_solves = (shot.from_arguments or other.from_arguments) and shot.camera == other.camera
        if other != shot and first <= other_last and other_first <= last and not re_solves:
            shared = frames_label(max(first, other_first), min(last, other_last))
            raise CamOnError(f"It overlaps {other.name!r} in {shared}. Give each shot frames of its own.")
