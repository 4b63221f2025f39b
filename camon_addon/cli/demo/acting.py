"""Animating a figure: it walks, idles, talks and waves."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from bpy.types import Object
from scipy.interpolate import CubicSpline

from ...blender.data.keys.animation import channelbag
from ...blender.data.narrowing import present, typed_context
from ...geometry.arrays import Floats, distances_along
from .figure import ANKLE, HIP, SIDES, STANCE

X, Y, Z = np.eye(3)
LEG, STEP, LIFT = HIP - ANKLE, 0.62, 0.11  # metres
EASE = 12  # frames to start or stop


class Actor:
    """Adds up a figure's actions over the scene's frames, until `key` writes them. A facing of 0° is towards -Y."""

    def __init__(self, figure: Object, place: Sequence[float] = (0, 0), facing: float = 0, sway: int = 70) -> None:
        """`sway` is the period of its idling, in frames."""
        self.figure, scene = figure, typed_context().scene
        self._frames = np.arange(scene.frame_start, scene.frame_end + 1, dtype=float)
        self._track = np.tile([*place, np.radians(facing)], (len(self._frames), 1))  # x, y and facing
        # By bone and property: the change from the rest pose, along the figure's own axes.
        self._pose: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros((len(self._frames), 3)))
        for bone, axis in (("Spine", 0.015 * Y), ("Head", -0.05 * Y), ("Forearm.L", 0.05 * X), ("Forearm.R", 0.05 * X)):
            self._turn(bone, axis, self._beat(sway))

    def walk(self, route: Sequence[Sequence[float]], first: int, last: int, facing: float) -> None:
        """Set off from where it stands, pass through the points of `route`, and come to rest with that facing."""
        points = np.array([self._track[-1, :2], *route])
        along = distances_along(points)
        path, steps = CubicSpline(along, points, bc_type="natural"), round(along[-1] / STEP)
        metres = np.linspace(0, along[-1], steps + 1)
        east, north = path(metres[1:-1], 1).T
        facings = np.unwrap([self._track[-1, 2], *np.arctan2(east, -north), np.radians(facing)])
        track_at = CubicSpline(range(steps + 1), np.column_stack([path(metres), facings]), bc_type="natural")
        effort = self._during(first, last)
        taken = np.cumsum(effort) / effort.sum() * steps
        self._track[self._frames >= first] = track_at(taken)[self._frames >= first]
        self._stride(track_at, taken, effort)

    def _stride(self, track_at: CubicSpline, taken: Floats, effort: Floats) -> None:
        """Each foot stands for one step on a place that the body passes over, and swings ahead during the next."""
        body, reaches = track_at(taken), []
        for side, x in SIDES.items():
            cycles, phase = np.divmod(taken + x / 2, 2)
            swing = (phase - 1).clip(0, 1)
            foot = track_at((2 * (cycles + _smooth(swing)) + (1 - x) / 2).clip(0, taken[-1]))
            turn = foot[:, 2] - body[:, 2]
            # From the foot's rest to its place, as a complex number on the ground.
            offset = (foot - body) @ (1, 1j, 0) * np.exp(-1j * body[:, 2]) + STANCE * x * (np.exp(1j * turn) - 1)
            lift = LIFT * np.sin(np.pi * swing) * np.sqrt(effort)
            self._pose[f"Foot.{side}", "location"] += np.column_stack([offset.real, offset.imag, lift])
            self._turn(f"Foot.{side}", Z, turn)
            self._turn(f"Arm.{side}", X, 0.55 * x * effort * np.sin(np.pi * taken))
            self._turn(f"Forearm.{side}", X, -0.5 * effort)
            reaches.append(np.abs(offset))
        crouch = LEG - np.sqrt(LEG**2 - np.max(reaches, axis=0) ** 2)  # so that the legs reach both feet
        self._pose["Spine", "location"] -= np.outer(crouch, Z)

    def talk(self, first: int, last: int) -> None:
        talking = self._during(first, last)
        self._pose["Mouth", "scale"] += np.outer(talking * (1 + self._beat(7)), (0.15, 0, 1))
        self._turn("Head", X, 0.07 * talking * self._beat(19))
        for side, x in SIDES.items():
            self._turn(f"Arm.{side}", -0.25 * X - 0.12 * x * Y, talking)
            self._turn(f"Forearm.{side}", X, talking * (0.35 * self._beat(27 + 6 * x) - 1))

    def wave(self, first: int, last: int) -> None:
        self._turn("Arm.R", Y, 1.6 * self._during(first, last))
        self._turn("Forearm.R", Y, self._during(first, last) * (0.9 + 0.45 * self._beat(12)))

    def key(self) -> Object:
        """Write the actions as keys, and return the figure."""
        self._key("location", self._track * (1, 1, 0))
        self._key("rotation_euler", self._track * Z)
        for (name, path), change in self._pose.items():
            bone = present(self.figure.pose).bones[name]
            bone.rotation_mode, axes = "XYZ", np.array(bone.bone.matrix_local)[:3, :3]
            self._key(bone.path_from_id(path), 1 + change @ np.abs(axes) if path == "scale" else change @ axes)
        return self.figure

    def _key(self, path: str, values: Floats) -> None:
        """Key all frames at once, which is much faster than one by one."""
        for index in np.flatnonzero(np.abs(values).max(axis=0) > 1e-6).tolist():
            self.figure.keyframe_insert(path, index=index)
            curve = present(present(channelbag(self.figure.animation_data)).fcurves.find(path, index=index))
            curve.keyframe_points.add(len(values) - 1)
            curve.keyframe_points.foreach_set("co", np.column_stack([self._frames, values[:, index]]).ravel())
            curve.update()

    def _turn(self, bone: str, axis: Floats, radians: Floats) -> None:
        self._pose[bone, "rotation_euler"] += np.outer(radians, axis)

    def _during(self, first: int, last: int) -> Floats:
        return _smooth((np.minimum(self._frames - first, last - self._frames) / EASE).clip(0, 1))

    def _beat(self, period: float) -> Floats:
        return np.sin(2 * np.pi * self._frames / period)


def _smooth(share: Floats) -> Floats:
    return share**2 * (3 - 2 * share)
