"""The director's input: what the game reports, and where that puts the level's targets."""

import math
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple, Never

from ..model import Level, Pose, Target
from ..vectors import NO_TURN, ZERO, Quaternion, Vec, add, between, lerp, sub, turn_between, turned

NOTHING: Mapping[str, Never] = MappingProxyType({})
MOST_BEND = 0.5  # of a step's length, so that a halt or a leap does not swing the next step wide


class Sighting(NamedTuple):
    """A target's state, as the game reports it."""

    position: Vec  # before the target's offset
    airborne: bool = False
    presence: float = 1.0  # scales its weight in groups


class Placement(NamedTuple):
    """A platform's position and rotation, as the game reports them."""

    position: Vec
    turn: Quaternion = NO_TURN  # since the export


class Sphere(NamedTuple):
    """The bounding sphere of a target or a group."""

    centre: Vec
    radius: float
    weight: float = 1.0
    airborne: bool = False


class Impulse(NamedTuple):
    """A blow that shakes whichever camera is live."""

    position: Vec
    strength: float = 2.0  # degrees
    seconds: float = 0.5
    reach: float = 20.0  # from the player


class OwnCamera(NamedTuple):
    """A camera of the game's own, which takes over from the level's."""

    pose: Pose
    orthographic: bool = False


class Contact(NamedTuple):
    """Where a line first meets the scenery."""

    share: float  # of the line
    normal: Vec  # on the side that the line came from


RayQuery = Callable[[Vec, Vec], Contact | None]  # from a start to an end


class Situation(NamedTuple):
    """The state of the game, by id. Whatever is left out is as the level file has it."""

    targets: Mapping[str, Sighting] = NOTHING
    platforms: Mapping[str, Placement] = NOTHING
    switches: Mapping[str, bool] = NOTHING
    events: frozenset[str] = frozenset()
    look: tuple[float, float] = (0.0, 0.0)  # radians a second during the step, to the left and up
    lock: Sphere | None = None  # what orbit cameras lock on to
    impulses: tuple[Impulse, ...] = ()  # that begin now
    own_camera: OwnCamera | None = None
    own_blend: float = 0.0  # seconds, to that camera or back from it
    fov_offset: float = 0.0  # degrees
    offset: Vec = ZERO  # along the view's right, up and forward
    rays: RayQuery | None = None

    def towards(self, later: "Situation", share: float, bends: Mapping[str, Vec] = NOTHING) -> "Situation":
        """Return the situation part of the way through a step. Switches, events and locking on change at its end."""
        targets, platforms = dict(later.targets), dict(later.platforms)
        for key, new in targets.items():
            old = self.targets.get(key, new)
            position = add(between(old.position, new.position, share), bends.get(key, ZERO), share * (1 - share))
            targets[key] = Sighting(position, new.airborne, lerp(old.presence, new.presence, share))
        for key, to in platforms.items():
            at = self.platforms.get(key, to)
            platforms[key] = Placement(between(at.position, to.position, share), turn_between(at.turn, to.turn, share))
        lock = self.lock
        if lock and later.lock:
            lock = Sphere(between(lock.centre, later.lock.centre, share), later.lock.radius)
        return Situation(targets, platforms, self.switches, self.events, later.look, lock, rays=later.rays)

    def bends_between(self, earlier: "Situation", later: "Situation", pace: float) -> dict[str, Vec]:
        """Return how each target's way to `later` bows, as a parabola through three places does.

        `pace` is the length of this step over that of the one from `earlier`.
        """
        found = {}
        for key in earlier.targets.keys() & self.targets.keys() & later.targets.keys():
            first, middle, last = (each.targets[key].position for each in (earlier, self, later))
            bend = add(sub(middle, last), sub(middle, first), pace)
            most = MOST_BEND * math.dist(middle, last) / max(math.hypot(*bend), 1e-30)
            found[key] = add(ZERO, bend, min(pace / (1 + pace), most))
        return found


class LevelIndex:
    """A level's items by id."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.targets = {"": Target("")} | {target.id: target for target in level.targets}
        self.groups = {group.id: group for group in level.groups}
        self.platforms = {platform.id: platform for platform in level.platforms}
        self.rails = {rail.id: rail for rail in level.rails}
        self.cameras = {camera.id: camera for camera in level.cameras}

    def with_player_at(self, middle: Vec, time: float = 0.0, rays: RayQuery | None = None) -> "Instant":
        """Return a moment at which the player's middle is at that point, and all else is as the level file has it."""
        player = self.targets[self.level.player]
        situation = Situation({player.id: Sighting(sub(middle, player.offset))}, rays=rays)
        return Instant(self, situation, time, self.level.aspect)


class Instant(NamedTuple):
    """The level at one moment of play. Points are in the world, or on `platform` as that stood at the export."""

    items: LevelIndex
    situation: Situation
    time: float
    aspect: float
    platform: str = ""

    def on(self, platform: str) -> "Instant":
        """Return the same moment in a platform's space, if the game moves that platform."""
        moves = platform in self.situation.platforms and platform in self.items.platforms
        return self._replace(platform=platform) if moves else self

    def from_world(self, point: Vec) -> Vec:
        if not self.platform:
            return point
        now = self.situation.platforms[self.platform]
        return add(self.items.platforms[self.platform].position, turned(now.turn, sub(point, now.position), -1))

    def to_world(self, point: Vec) -> Vec:
        now = self.situation.platforms[self.platform]
        return add(now.position, turned(now.turn, sub(point, self.items.platforms[self.platform].position)))

    def cast(self, start: Vec, end: Vec) -> Contact | None:
        """Ask the host where a line first meets the scenery."""
        rays = self.situation.rays
        if not (rays and self.platform):
            return rays(start, end) if rays else None
        met = rays(self.to_world(start), self.to_world(end))
        return met and Contact(met.share, turned(self.situation.platforms[self.platform].turn, met.normal, -1))

    def sphere(self, subject: str = "") -> Sphere:
        """Return the bounding sphere of a target or a group. No id means the player."""
        if subject in self.items.groups:
            return _bounding_sphere(self.members(subject)) or self.sphere()
        target = self.items.targets[subject or self.items.level.player]
        seen = self.situation.targets.get(target.id) or Sighting(target.position)
        return Sphere(self.from_world(add(seen.position, target.offset)), target.radius, seen.presence, seen.airborne)

    def members(self, group: str) -> list[Sphere]:
        found = ((self.sphere(member.target), member.weight) for member in self.items.groups[group].members)
        return [sphere._replace(weight=sphere.weight * weight) for sphere, weight in found]


def _bounding_sphere(members: list[Sphere]) -> Sphere | None:
    """Enclose a group. A member with a weight below 1 counts as that much nearer the centre, so it can fade out."""
    total = sum(member.weight for member in members)
    if total <= 0:
        return None
    centre = ZERO
    for member in members:
        centre = add(centre, member.centre, member.weight / total)
    full = min(1.0, max(member.weight for member in members))
    return Sphere(centre, max(min(1.0, m.weight / full) * (math.dist(m.centre, centre) + m.radius) for m in members))
