"""The mechanics of a camera rig. A joint is a few keyed values that move or turn the camera in one way."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...geometry.arrays import TINY, Floats, interpolate, length, transform, unit
from ...geometry.rotations import from_channels, nearest_rotation, to_channels
from ..model import CameraCurve, Poses

RAIL_POINTS = 500  # at most, for the solver


@dataclass(frozen=True)
class Mount:
    """What lies between a control's own channels and the world, on each frame: parents, deltas and constraints."""

    parents: Floats  # (frames, 4, 4), from the space of its location channels
    rotations: Floats  # (frames, 3, 3), from that of its rotation channels
    rotation_mode: str

    def locations_of(self, places: Floats) -> Floats:
        """Return the location channels for places in the world. Cramer's rule is quicker than many small solves."""
        axes = self.parents[:, :3, :3].swapaxes(1, 2)
        normals = np.cross(axes[:, [1, 2, 0]], axes[:, [2, 0, 1]])
        return np.einsum("tad,td->ta", normals, places - self.parents[:, :3, 3]) / (normals * axes).sum(axis=2)

    def places_of(self, locations: Floats) -> Floats:
        return transform(self.parents, locations[:, None])[:, 0]

    @property
    def stretch(self) -> float:
        return float(length(self.parents[:, :3, 0]).max())


class Wanted(NamedTuple):
    """The move that the joints should make."""

    poses: Poses
    depths: Floats  # of the subjects
    is_edit: bool  # it replaces only a part of the artist's move, and has to meet their controls


class Joint(ABC):
    """Turns poses into values (frames, channels) to key, and back. A rig's joints apply in order."""

    moves_place = False
    is_exact = False  # a small error in its keyframes would make the camera differ from the report

    @abstractmethod
    def values_for(self, wanted: Wanted, so_far: Poses) -> Floats:
        """`so_far` is what the joints before this one make of their keyframes."""

    @abstractmethod
    def posed(self, values: Floats, so_far: Poses) -> Poses: ...

    @abstractmethod
    def tolerance(self, distance: float, angle: float, wanted: Wanted) -> float:
        """Return the error in its values that moves the camera by no more than that distance and angle."""


@dataclass(frozen=True)
class Slide(Joint):
    """A location that places the camera."""

    mount: Mount
    moves_place = True

    def values_for(self, wanted: Wanted, so_far: Poses) -> Floats:
        return self.mount.locations_of(wanted.poses.eyes)

    def posed(self, values: Floats, so_far: Poses) -> Poses:
        return so_far._replace(eyes=self.mount.places_of(values))

    def tolerance(self, distance: float, angle: float, wanted: Wanted) -> float:
        return distance / self.mount.stretch


@dataclass(frozen=True)
class Turn(Joint):
    """A rotation that turns the camera."""

    rotation_mode: str
    before: Floats | None  # the space of its channels; None where the joint before decides that
    after: Floats  # the camera's fixed rotation on the control

    def values_for(self, wanted: Wanted, so_far: Poses) -> Floats:
        own = self._space(so_far).swapaxes(1, 2) @ wanted.poses.rotations @ self.after.T
        return to_channels(own, self.rotation_mode)

    def posed(self, values: Floats, so_far: Poses) -> Poses:
        return so_far._replace(rotations=self._space(so_far) @ from_channels(values, self.rotation_mode) @ self.after)

    def tolerance(self, distance: float, angle: float, wanted: Wanted) -> float:
        return angle / 2 if self.rotation_mode == "QUATERNION" else angle

    def _space(self, so_far: Poses) -> Floats:
        return so_far.rotations if self.before is None else self.before


@dataclass(frozen=True)
class Aim(Joint):
    """The location of a target that the camera looks at, with its top towards `ups`."""

    mount: Mount
    ups: Floats
    present: Floats  # where the artist has the target

    def values_for(self, wanted: Wanted, so_far: Poses) -> Floats:
        eyes, rotations = wanted.poses
        return self.mount.locations_of(eyes - self._reach(wanted)[:, None] * rotations[..., 2])

    def posed(self, values: Floats, so_far: Poses) -> Poses:
        back = unit(so_far.eyes - self.mount.places_of(values))
        right = unit(np.cross(self.ups, back))
        return so_far._replace(rotations=np.stack([right, np.cross(back, right), back], axis=-1))

    def tolerance(self, distance: float, angle: float, wanted: Wanted) -> float:
        return angle * float(self._reach(wanted).min()) / self.mount.stretch

    def _reach(self, wanted: Wanted) -> Floats:
        reach = length(self.present - wanted.poses.eyes) if wanted.is_edit else wanted.depths
        return reach.clip(min=0.2 * np.median(wanted.depths) + TINY)


@dataclass(frozen=True)
class Swing(Joint):
    """A crane's arm: its tilt, its pan, and the scale that extends it."""

    pivot: Mount
    arm_length: float
    moves_place = True

    def values_for(self, wanted: Wanted, so_far: Poses) -> Floats:
        x, y, z = (arm := self.pivot.locations_of(wanted.poses.eyes)).T
        tilt, pan = np.arctan2(z, np.hypot(x, y)), np.unwrap(np.arctan2(-x, y))
        return np.column_stack([tilt, pan, length(arm) / self.arm_length])

    def posed(self, values: Floats, so_far: Poses) -> Poses:
        tilt, pan, scale = values.T
        along = np.column_stack([-np.sin(pan) * np.cos(tilt), np.cos(pan) * np.cos(tilt), np.sin(tilt)])
        return so_far._replace(eyes=self.pivot.places_of(along * self.arm_length * scale[:, None]))

    def tolerance(self, distance: float, angle: float, wanted: Wanted) -> float:
        longest = length(wanted.poses.eyes - self.pivot.parents[:, :3, 3]).max()
        return distance / max(float(longest), self.arm_length * self.pivot.stretch)


@dataclass(frozen=True)
class Ride(Joint):
    """A position along a path. Its value is `start + rate * share`, for a share of the path from 0 to 1."""

    points: Floats  # at even shares from end to end, in the space of `matrices`
    turns: Floats  # how the path turns the camera there
    closed: bool
    matrices: Floats
    start: Floats
    rate: float
    moves_place = True

    def rail(self, end_to_end: bool) -> CameraCurve:
        rows = np.linspace(0, len(self.points) - 1, RAIL_POINTS, endpoint=not self.closed).round().astype(int)
        return CameraCurve(self.points[rows], self.closed, self.matrices, end_to_end)

    def values_for(self, wanted: Wanted, so_far: Poses) -> Floats:
        places = transform(np.linalg.inv(self.matrices), wanted.poses.eyes[:, None])[:, 0]
        steps = np.diff(self.points, axis=0)
        rows = self._nearest_steps(places, float(length(steps).max()))
        past = np.einsum("td,td->t", places - self.points[rows], steps[rows]) / (length(steps[rows]) ** 2 + TINY)
        shares = (rows + past.clip(0, 1)) / len(steps)
        return (self.start + self.rate * (np.unwrap(shares, period=1) if self.closed else shares))[:, None]

    def _nearest_steps(self, places: Floats, spacing: float) -> list[int]:
        """Where the path crosses itself, the camera stays on the branch that it is on."""
        count = len(self.points) - 1
        gaps, candidates = map(np.asarray, KDTree((self.points[1:] + self.points[:-1]) / 2).query(places, 12))
        rows = [int(candidates[0, 0])]
        for near, options in zip(gaps[1:], candidates[1:], strict=True):
            ways = np.abs(options - rows[-1])
            ways = np.minimum(ways, count - ways) if self.closed else ways
            rows.append(int(options[np.argmin(near + 2 * spacing * (ways > ways.min() + 12))]))
        return rows

    def posed(self, values: Floats, so_far: Poses) -> Poses:
        shares = (values[:, 0] - self.start) / self.rate
        rows = (shares % 1 if self.closed else shares) * (len(self.points) - 1)
        found = interpolate(rows, np.arange(len(self.points)), np.hstack([self.points, self.turns.reshape(-1, 9)]))
        rotations = nearest_rotation(self.matrices[:, :3, :3]) @ nearest_rotation(found[:, 3:].reshape(-1, 3, 3))
        return Poses(transform(self.matrices, found[:, None, :3])[:, 0], rotations)

    def tolerance(self, distance: float, angle: float, wanted: Wanted) -> float:
        return abs(self.rate) * distance / length(np.diff(transform(self.matrices[0], self.points), axis=0)).sum()


@dataclass(frozen=True)
class Agreeing(Joint):
    """A control that pulls on the camera too, and is keyed to pull it to where it is already."""

    joint: Joint
    is_exact = True

    def values_for(self, wanted: Wanted, so_far: Poses) -> Floats:
        return self.joint.values_for(wanted._replace(poses=so_far), so_far)

    def posed(self, values: Floats, so_far: Poses) -> Poses:
        return so_far

    def tolerance(self, distance: float, angle: float, wanted: Wanted) -> float:
        return self.joint.tolerance(distance, angle, wanted)


def own_channels(mount: Mount) -> tuple[Joint, ...]:
    """Return the joints of a camera that is keyed directly."""
    return Slide(mount), Turn(mount.rotation_mode, mount.rotations, np.eye(3))
