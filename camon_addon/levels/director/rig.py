"""One running game camera, of any kind: fixed, animated or dynamic."""

import copy
import math

from ..model import Camera, Pose
from ..vectors import Vec, angles_of, basis, between, lerp, turned, wrap
from .dynamic_rig import run_stages
from .framing import CameraState, Framing
from .rig_state import RigState
from .situation import Instant


class Rig:
    """A camera's running state. It exists for as long as the camera is in the blend list."""

    def __init__(self, camera: Camera, instant: Instant) -> None:
        rail = instant.items.rails.get(camera.dynamics.rail) if camera.kind == "dynamic" else None
        self.camera, self._platform = camera, rail.platform if rail else camera.platform
        self._dynamic = RigState(camera, rail, instant.on(self._platform)) if camera.kind == "dynamic" else None
        self._began = instant.time if camera.animation.clock == "activation" else 0.0
        self.advance(instant, 0.0)

    def __copy__(self) -> "Rig":
        """Return a rig that can be advanced without changing this one."""
        twin = object.__new__(Rig)
        vars(twin).update(vars(self), _dynamic=copy.copy(self._dynamic))
        return twin

    def advance(self, instant: Instant, seconds: float) -> None:
        self._instant = instant = instant.on(self._platform)
        self._state = run_stages(self._dynamic, instant, seconds) if self._dynamic else None

    @property
    def dolly(self) -> Vec | None:
        """Where the dolly is in the world, if the camera has one."""
        if not (self._dynamic and self._dynamic.dolly):
            return None
        return self._instant.to_world(self._dynamic.mount) if self._instant.platform else self._dynamic.mount

    def framing(self) -> Framing:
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
