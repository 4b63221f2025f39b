"""One running game camera, of any kind: fixed, animated, dynamic or orbit."""

import copy
import math

from ..model import Camera, Pose
from ..vectors import ZERO, Vec, angles_of, basis, between, lerp, sub, turned, wrap, yaw_and_pitch
from .dynamic_rig import run_stages
from .framing import CameraState, Framing
from .rig_state import RigState
from .situation import Instant

UPDATES_A_SECOND = 60


class Rig:
    """A camera's running state. It exists for as long as the camera is in the blend list."""

    def __init__(self, camera: Camera, instant: Instant, earlier: "Rig | None" = None) -> None:
        """An orbit camera starts out facing as the `earlier` one does."""
        rail = instant.items.rails.get(camera.dynamics.rail) if camera.kind == "dynamic" else None
        self.camera, self._platform = camera, rail.platform if rail else camera.platform
        self._dynamic = RigState(camera, rail, instant.on(self._platform)) if camera.follows else None
        self._beat, self._waited, self._turned = -1, 0.0, (0.0, 0.0)
        if self._dynamic and earlier and camera.kind == "orbit":
            is_alike = (earlier.camera.kind, earlier.camera.target, earlier._platform) == (
                "orbit",
                camera.target,
                self._platform,
            )
            self._dynamic.take_over(earlier._yaw_in(instant.on(self._platform)), earlier._dynamic if is_alike else None)
            if is_alike and camera.avoids_walls:
                self._beat, self._waited, self._turned = earlier._beat, earlier._waited, earlier._turned
        self._began = instant.time if camera.animation.clock == "activation" else 0.0
        self.advance(instant, 0.0)

    def __copy__(self) -> "Rig":
        """Return a rig that can be advanced without changing this one."""
        twin = object.__new__(Rig)
        vars(twin).update(vars(self), _dynamic=copy.copy(self._dynamic))
        return twin

    def advance(self, instant: Instant, seconds: float) -> None:
        self._instant, self._state = instant.on(self._platform), None
        if not self._dynamic:
            return
        left, up = instant.situation.look
        self._waited, self._turned = (
            self._waited + seconds,
            (self._turned[0] + left * seconds, self._turned[1] + up * seconds),
        )
        # Walls magnify the least difference, so such a camera moves on only at fixed times of the level's clock.
        beat = math.floor(instant.time * UPDATES_A_SECOND + 1e-6)
        if beat != self._beat or not self.camera.avoids_walls:
            self._state = self._updated(self._dynamic)
            self._beat, self._waited, self._turned = beat, 0.0, (0.0, 0.0)

    def _updated(self, dynamic: RigState) -> CameraState:
        (left, up), seconds = self._turned, self._waited
        dynamic.look = (left / seconds, up / seconds) if seconds else self._instant.situation.look
        return run_stages(dynamic, self._instant, seconds)

    def has_cut(self) -> bool:
        """Tell whether it has cut to get round a wall since this was last asked."""
        if not (self._dynamic and self._dynamic.walls.has_cut):
            return False
        self._dynamic.walls.has_cut = False
        return True

    def _yaw_in(self, instant: Instant) -> float:
        forward = basis(self.framing().angles[0], 0.0)[2]
        return yaw_and_pitch(sub(instant.from_world(forward), instant.from_world(ZERO)))[0]

    @property
    def dolly(self) -> Vec | None:
        """Where the dolly is in the world, if the camera has one."""
        if not (self._dynamic and self._dynamic.dolly):
            return None
        return self._instant.to_world(self._dynamic.mount) if self._instant.platform else self._dynamic.mount

    def framing(self) -> Framing:
        if self._dynamic and not self._state:  # between two updates, a copy goes ahead
            self._state = self._updated(copy.copy(self._dynamic))
        instant, state = self._instant, self._state or self._posed()
        if instant.platform:
            (right, _, forward), turn = basis(*state.angles), instant.situation.platforms[instant.platform].turn
            angles = angles_of(turned(turn, right), turned(turn, forward))
            state = state._replace(eye=instant.to_world(state.eye), angles=angles, focus=instant.to_world(state.focus))
        return Framing.of(state, self.camera)

    def _posed(self) -> CameraState:
        """Return a fixed or animated camera. On a narrower screen its view widens, so that nothing is cropped."""
        first, second, share = self._poses_around(self._instant.time - self._began)
        yaw, pitch, roll = (
            math.radians(a) + share * wrap(math.radians(b - a)) for a, b in zip(first[1:4], second[1:4], strict=True)
        )
        widening = max(1.0, self._instant.items.level.aspect / self._instant.aspect)
        return CameraState(
            between(first.position, second.position, share),
            (yaw, pitch, roll),
            self._instant.sphere(self.camera.target).centre,
            widening * math.tan(math.radians(lerp(first.vertical_fov, second.vertical_fov, share)) / 2),
            widening * lerp(first.ortho_height, second.ortho_height, share) / 2,
        )

    def _poses_around(self, seconds: float) -> tuple[Pose, Pose, float]:
        animation = self.camera.animation
        poses = animation.poses if self.camera.kind == "animated" and animation.poses else (self.camera.pose,)
        last, place = len(poses) - 1, seconds * animation.rate
        place = place % last if animation.loops and last else min(place, last)
        return poses[int(place)], poses[min(int(place) + 1, last)], place % 1
