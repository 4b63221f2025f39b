"""A level's records, field for field as `NAME.camon.json` holds them. In memory the axes are always Blender's."""

from typing import Annotated, Literal, NamedTuple

from ..core.records import Rule

FORMAT, VERSION = "camon-level", 2

Amount = Annotated[float, Rule(0)]
Share = Annotated[float, Rule(0, 1)]
Metres = Annotated[float, Rule(0, unit="length")]
Shift = Annotated[float, Rule(unit="length")]
Degrees = Annotated[float, Rule(digits=3, unit="angle")]
Tilt = Annotated[float, Rule(-89, 89, 3, "angle")]
Spread = Annotated[float, Rule(0, 180, 3, "angle")]
FieldOfView = Annotated[float, Rule(0.1, 179, 3)]
CameraId = Annotated[str, Rule(refers=("cameras",))]
TargetId = Annotated[str, Rule(refers=("targets",))]
SubjectId = Annotated[str, Rule(refers=("targets", "groups"))]
PlatformId = Annotated[str, Rule(refers=("platforms",))]
Indices = tuple[Annotated[int, Rule(0)], ...]
Freedom = Literal["fixed", "limited", "free"]
Axes = Literal["blender", "gltf", "unity", "unreal"]


class Vector(NamedTuple):
    """A point or a direction."""

    x: float
    y: float
    z: float


Point = Annotated[Vector, Rule(unit="point")]
Direction = Annotated[Vector, Rule(unit="direction")]
ORIGIN = Vector(0.0, 0.0, 0.0)


class Property(NamedTuple):
    """A custom property, passed on to the game."""

    name: str
    type: Literal["text", "bool", "int", "float", "bools", "ints", "floats", "json"] = "text"
    text: str = ""
    numbers: tuple[Annotated[float, Rule(-1e308, 1e308, 330)], ...] = ()


class Target(NamedTuple):
    """Something that cameras can look at: a sphere on an object or a bone."""

    id: str
    name: str = ""
    node: str = ""
    bone: str = ""
    position: Point = ORIGIN
    offset: Point = ORIGIN
    radius: Metres = 0.5
    properties: tuple[Property, ...] = ()


class Member(NamedTuple):
    """A target's place in a group."""

    target: TargetId
    weight: Amount = 1.0


class Group(NamedTuple):
    """Several targets that are framed together."""

    id: str
    name: str = ""
    members: tuple[Member, ...] = ()
    properties: tuple[Property, ...] = ()


class Platform(NamedTuple):
    """A moving object that carries zones, cameras or rails."""

    id: str
    name: str = ""
    position: Point = ORIGIN
    properties: tuple[Property, ...] = ()


class Rail(NamedTuple):
    """A curve for a dolly, and the costs that decide where on it the dolly stands."""

    id: str
    name: str = ""
    platform: PlatformId = ""
    closed: bool = False
    spacing: Annotated[float, Rule(0.001, unit="length")] = 0.1
    speed_limit: Metres = 8.0
    travel_weight: Amount = 1.0
    distance: Metres = 5.0
    least_distance: Metres = 1.5
    distance_weight: Amount = 1.0
    angle: Spread = 0.0
    angle_weight: Amount = 0.3
    boss: TargetId = ""
    boss_weight: Amount = 1.0
    extras: Annotated[str, Rule(refers=("groups",))] = ""
    extras_weight: Amount = 1.0
    points: tuple[Point, ...] = ()
    properties: tuple[Property, ...] = ()


class Blend(NamedTuple):
    """How a camera fades in. A time of 0 is a cut."""

    time: Amount = 1.0
    ease_in: Share = 1.0
    ease_out: Share = 1.0


class Transition(NamedTuple):
    """The blend to use when coming from one particular camera."""

    source: CameraId
    blend: Blend = Blend()


class Dynamics(NamedTuple):
    """How a dynamic camera follows its target."""

    rail: Annotated[str, Rule(refers=("rails",))] = ""
    safe_x: Share = 0.5
    safe_y: Share = 0.5
    safe_width: Share = 0.2
    safe_height: Share = 0.2
    yaw_mode: Freedom = "free"
    yaw_range: Spread = 30.0
    pitch_mode: Freedom = "free"
    pitch_range: Spread = 15.0
    distance_mode: Literal["fixed", "limited", "free", "fit"] = "free"
    distance: Metres = 6.0
    least_distance: Metres = 3.0
    greatest_distance: Metres = 12.0
    fill: Annotated[float, Rule(0.01, 1)] = 0.7
    damping_sideways: Amount = 0.25
    damping_vertical: Amount = 0.25
    damping_depth: Amount = 0.25
    damping_aim: Amount = 0.15
    holds_framing: bool = False
    look_ahead: Amount = 0.0
    holds_height: bool = False


class Orbit(NamedTuple):
    """How an orbit camera stands to its target, and how far the stick may turn it."""

    distance: Annotated[float, Rule(0.01, unit="length")] = 4.0
    shoulder: Shift = 0.3
    height: Shift = 0.2
    least_pitch: Tilt = -65.0
    greatest_pitch: Tilt = 25.0
    recentring: Annotated[float, Rule(0, 20)] = 2.0
    recentring_delay: Amount = 1.5
    damping: Amount = 0.12


class Walls(NamedTuple):
    """Whether and how a dynamic or orbit camera keeps clear of the scenery."""

    avoids: bool = False
    clearance: Metres = 0.3
    thinnest: Metres = 0.25
    ease_out: Amount = 0.8


class Pose(NamedTuple):
    """A camera's position, angles and lens."""

    position: Point = ORIGIN
    yaw: Degrees = 0.0
    pitch: Annotated[float, Rule(-90, 90, 3, "angle")] = 0.0
    roll: Degrees = 0.0
    vertical_fov: FieldOfView = 45.0
    ortho_height: Annotated[float, Rule(0.0001, unit="length")] = 6.0


class Animation(NamedTuple):
    """An animated camera's poses, sampled at `rate` a second."""

    clock: Literal["activation", "level"] = "activation"
    loops: bool = False
    rate: Annotated[float, Rule(0.01)] = 24.0
    poses: tuple[Pose, ...] = ()


class Effects(NamedTuple):
    """Shake (of the angles) and sway (of the position)."""

    shake: Spread = 0.0
    shake_frequency: Amount = 4.0
    sway: Metres = 0.0
    sway_frequency: Amount = 0.3


class Override(NamedTuple):
    """The game event that shows a camera wherever the player is."""

    event: str = ""
    priority: int = 100
    duration: Amount = 0.0


class Camera(NamedTuple):
    """A game camera."""

    id: str
    name: str = ""
    kind: Literal["fixed", "animated", "dynamic", "orbit"] = "fixed"
    platform: PlatformId = ""
    target: SubjectId = ""
    orthographic: bool = False
    near: Annotated[float, Rule(0.0001, unit="length")] = 0.1
    far: Annotated[float, Rule(0.0001, unit="length")] = 1000.0
    pose: Pose = Pose()
    blend: Blend = Blend()
    transitions: tuple[Transition, ...] = ()
    dynamics: Dynamics = Dynamics()
    animation: Animation = Animation()
    effects: Effects = Effects()
    override: Override = Override()
    properties: tuple[Property, ...] = ()
    orbit: Orbit = Orbit()
    walls: Walls = Walls()

    @property
    def follows(self) -> bool:
        return self.kind in ("dynamic", "orbit")

    @property
    def avoids_walls(self) -> bool:
        return self.follows and self.walls.avoids and not self.orthographic


class Zone(NamedTuple):
    """A closed mesh that asks for one camera while the player is inside."""

    id: str
    name: str = ""
    platform: PlatformId = ""
    priority: int = 0
    enabled: bool = True
    camera: CameraId = ""
    vertices: tuple[Point, ...] = ()
    triangles: Indices = ()
    properties: tuple[Property, ...] = ()


class Plane(NamedTuple):
    """One end of a gradient."""

    point: Point
    normal: Direction


class Gradient(NamedTuple):
    """A field that mixes two cameras by the player's place between two planes."""

    id: str
    start: Plane
    end: Plane
    name: str = ""
    platform: PlatformId = ""
    priority: int = 0
    enabled: bool = True
    start_camera: CameraId = ""
    end_camera: CameraId = ""
    vertices: tuple[Point, ...] = ()
    triangles: Indices = ()
    properties: tuple[Property, ...] = ()


class Layer(NamedTuple):
    """One camera's weight at each vertex of a painting."""

    camera: CameraId
    weights: tuple[Share, ...] = ()


class Painting(NamedTuple):
    """A field that mixes cameras by weights painted on a floor."""

    id: str
    name: str = ""
    platform: PlatformId = ""
    priority: int = 0
    enabled: bool = True
    height: Metres = 3.0
    layers: tuple[Layer, ...] = ()
    vertices: tuple[Point, ...] = ()
    triangles: Indices = ()
    properties: tuple[Property, ...] = ()


Region = Zone | Gradient | Painting


class Level(NamedTuple):
    """Everything in a level file."""

    format: Literal["camon-level"]
    version: Annotated[int, Rule(1, VERSION)]
    axes: Axes = "blender"
    aspect: Annotated[float, Rule(0.1, 10)] = 1.7778
    player: TargetId = ""
    targets: tuple[Target, ...] = ()
    groups: tuple[Group, ...] = ()
    platforms: tuple[Platform, ...] = ()
    rails: tuple[Rail, ...] = ()
    cameras: tuple[Camera, ...] = ()
    zones: tuple[Zone, ...] = ()
    gradients: tuple[Gradient, ...] = ()
    paintings: tuple[Painting, ...] = ()
    default_camera: CameraId = ""
    least_shot: Amount = 0.0

    @property
    def regions(self) -> tuple[Region, ...]:
        return (*self.zones, *self.gradients, *self.paintings)

    @property
    def avoids_walls(self) -> bool:
        return any(camera.avoids_walls for camera in self.cameras)

    @property
    def oldest_version(self) -> int:
        """The oldest version of the format whose runtimes play this level as it is meant."""
        orbits = any(camera.kind == "orbit" for camera in self.cameras)
        return 2 if orbits or self.avoids_walls or self.default_camera or self.least_shot else 1


LISTS = ("targets", "groups", "platforms", "rails", "cameras", "zones", "gradients", "paintings")
EMPTY_LEVEL = Level(FORMAT, VERSION)
