"""From the scene's objects to a level, and to the situations that play it."""

from functools import partial
from typing import Any

import numpy as np

from ....core.errors import CamOnError
from ....core.progress import Progress, Work, portion
from ....core.records import rounded
from ....geometry.arrays import Floats
from ....geometry.meshes import transform_bounds
from ....geometry.rays.obstacles import still_chunks
from ....geometry.rays.world import World
from ....geometry.rotations import nearest_rotation, to_channels
from ....levels import model
from ....levels.director.situation import Placement, Sighting, Situation
from ...data.units import frame_rate, metres_per_unit
from ...properties.camera_clips import clip_frames
from ...properties.part_roles import REGIONS
from ...scene.ray_casters import choose_caster
from .. import limits
from ..custom_properties import custom_properties
from ..poses import pose_of
from ..settings_transfer import settings_of
from .layout import Item, Layout, name_of
from .moments import Moment
from .parts import Part
from .recording import ENABLED, IS_ON, LENS, ORTHO_SCALE, PRESENCE, Recording, followed_by
from .shapes import Shape, gradient_planes, modified_shapes, sampled_rail, shape_of, vectors, vertex_count

SCENERY_MARGIN = 100.0  # metres round the level within which walls count


class Reading:
    """The level is rounded as its file is, so that Blender plays what the game will."""

    def __init__(self, view_layer: Any, layout: Layout, recording: Recording) -> None:
        self.layout, self.recording, self._view_layer = layout, recording, view_layer
        self.metres = metres_per_unit(layout.scene)
        self._rest = recording.moments[recording.first]
        self._aspect = round(layout.scene.camon.level.aspect, 4)
        self.level = model.EMPTY_LEVEL
        self._shapes: dict[Any, Shape] = {}
        self._rails: dict[Part, tuple[Floats, bool]] = {}

    def read(self) -> Work[None]:
        yield from self._gather_shapes()
        lists: dict[str, list[Any]] = {name: [] for name in model.LISTS}
        for done, (key, item) in enumerate(self.layout.items.items()):
            yield Progress(done / len(self.layout.items), "Reading the level")
            record = getattr(self, f"_{item.role.lower()}")(item.part, self._common(key, item))
            lists[f"{item.role.lower()}s"].append(rounded(record))
        player = self.layout.ids[self.layout.player] if self.layout.player else ""
        self.level = self.level._replace(aspect=self._aspect, player=player, **{k: tuple(v) for k, v in lists.items()})
        self._targets = self.layout.of_role("TARGET")
        platforms = self.layout.of_role("PLATFORM").items()
        self._moving_platforms = {key: item.part for key, item in platforms if self.recording.moves(item.part)}
        cameras = (camera for camera in self.level.cameras if camera.override.event)
        self._overrides = [(camera.override.event, self.layout.items[camera.id].part.obj) for camera in cameras]
        regions = {region.id: self.layout.items[region.id].part.obj for region in self.level.regions}
        self._keyed_regions = {key: obj for key, obj in regions.items() if (obj, ENABLED) in self._rest.values}

    def _gather_shapes(self) -> Work[None]:
        """They are counted before they become records, which take twenty times the memory of arrays."""
        regions = [item.part for item in self.layout.items.values() if item.role in REGIONS]
        self._shapes = modified_shapes(dict.fromkeys(part.obj for part in regions), self._view_layer)
        cameras = self.layout.of_role("CAMERA").values()
        count = sum(len(clip_frames(item.part.obj, self.layout.scene)) for item in cameras)
        for part in regions:
            vertices = len(self._shapes[part.obj].vertices) if part.obj in self._shapes else vertex_count(part.obj)
            limits.VERTICES.check(repr(part.obj.name), vertices)
            count += vertices * (1 + len(part.settings.region.layers) * (part.role == "PAINTING"))
        limits.POINTS.check("The level", count)
        for part, _ in self.layout.of_role("RAIL").values():
            yield Progress(0, "Reading the level")
            spacing = self._settings(model.Rail, part.settings.rail, part)["spacing"]
            self._rails[part] = sampled_rail(part.obj, self._world(part), round(spacing, 4))
            limits.POINTS.check("So far, the level", count := count + len(self._rails[part][0]))

    @property
    def player(self) -> model.Target:
        return next(target for target in self.level.targets if target.id == self.level.player)

    def situation(self, moment: Moment) -> Situation:
        targets = {
            key: Sighting(self._position(part, moment), part.obj in moment.airborne, moment.value(part.obj, PRESENCE))
            for key, (part, _) in self._targets.items()
        }
        platforms = {}
        for key, part in self._moving_platforms.items():
            now, rest = self._world(part, moment), self._world(part)
            if not np.array_equal(now, rest):
                w, x, y, z = to_channels(_turn(rest, now)[None], "QUATERNION")[0].tolist()
                platforms[key] = Placement(tuple(now[:3, 3].tolist()), (x, y, z, w))
        events = {event for event, camera in self._overrides if moment.value(camera, IS_ON)}
        switches = {key: bool(moment.value(obj, ENABLED)) for key, obj in self._keyed_regions.items()}
        return Situation(targets, platforms, switches, frozenset(events))

    def walk(self) -> Work[list[Situation]]:
        scene, situations = self.layout.scene, []
        frames = range(scene.frame_start, scene.frame_end + 1)
        for done, frame in enumerate(frames):
            yield Progress(done / len(frames), "Following the player")
            situations.append(self.situation(self.recording.moments[frame]))
        # A platform that is left out is at rest, and would leap to where the next frame has it.
        moved = {key for situation in situations for key in situation.platforms}
        at_rest = {
            platform.id: Placement(platform.position) for platform in self.level.platforms if platform.id in moved
        }
        return [situation._replace(platforms=at_rest | dict(situation.platforms)) for situation in situations]

    def scenery_bounds(self) -> Floats | None:
        if not (placed := self.recording.scenery):
            return None
        boxes = transform_bounds(np.array([p.matrix for p in placed]), np.array([p.mesh.bounds for p in placed]))
        return self.metres * np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])

    def world(self, reach: Floats | None = None) -> Work[World]:
        """The scenery as it stands on the first frame, in metres: within a box, or else round the level."""
        if reach is None:
            points = [point for region in self.level.regions for point in region.vertices]
            points += [camera.pose.position for camera in self.level.cameras] or [model.ORIGIN]
            reach = np.array([np.min(points, axis=0) - SCENERY_MARGIN, np.max(points, axis=0) + SCENERY_MARGIN])
        placed = [item._replace(matrix=self._in_metres(item.matrix)) for item in self.recording.scenery]
        chunks = []
        for chunk in still_chunks(placed, reach, True):
            yield Progress(0.5, "Collecting walls")
            chunks.append(chunk)
        return World(chunks, 1, choose_caster())

    def _in_metres(self, matrix: Floats) -> Floats:
        return np.diag([self.metres] * 3 + [1]) @ matrix

    def _world(self, part: Part, moment: Moment | None = None) -> Floats:
        matrix = self._in_metres((moment or self._rest).world(part))
        if not np.isfinite(matrix).all():
            raise CamOnError(f"The transform of {part.obj.name!r} is not a number. Check its drivers and constraints.")
        return matrix

    def _position(self, part: Part, moment: Moment) -> model.Vector:
        return model.Vector(
            *(self._world(part, moment)[:3, 3] + self.metres * moment.strides.get(part.obj, 0)).tolist()
        )

    def _common(self, key: str, item: Item) -> dict[str, Any]:
        common = {"id": key, "name": name_of(item.part), "properties": custom_properties(item.part.obj)}
        platform = self.layout.platform(item)
        return common | ({"platform": self.layout.ids[platform]} if platform else {})

    def _settings(self, record: Any, group: Any, part: Part) -> dict[str, Any]:
        return settings_of(record, group, partial(self._id_of, part), self.metres)

    def _id_of(self, seen_from: Part, obj: Any, lists: tuple[str, ...]) -> str:
        item = self.layout.item(obj, seen_from, lists)
        return self.layout.ids.get(item, "") if item else ""

    def _target(self, part: Part, common: dict[str, Any]) -> model.Target:
        (offset, radius), (followed, bone) = self.recording.size_of(part), followed_by(part.obj)
        node = followed.name if followed else part.settings.target.node or common["name"]
        where: Any = {"position": self._position(part, self._rest), "offset": model.Vector(*self.metres * offset)}
        return model.Target(**common, **where, node=node, bone=bone, radius=self.metres * radius)

    def _group(self, part: Part, common: dict[str, Any]) -> model.Group:
        members = self._settings(model.Group, part.settings, part)["members"]
        return model.Group(**common, members=tuple(member for member in members if member.target))

    def _platform(self, part: Part, common: dict[str, Any]) -> model.Platform:
        return model.Platform(**common, position=model.Vector(*self._world(part)[:3, 3]))

    def _rail(self, part: Part, common: dict[str, Any]) -> model.Rail:
        (points, is_closed), settings = self._rails[part], self._settings(model.Rail, part.settings.rail, part)
        return model.Rail(**common, **settings, points=vectors(points), closed=is_closed)

    def _camera(self, part: Part, common: dict[str, Any]) -> model.Camera:
        camera = model.Camera(**common, **self._settings(model.Camera, part.settings.camera, part))
        scene, data, moments = self.layout.scene, part.obj.data, self.recording.moments
        poses = tuple(self._pose(part, moments[frame]) for frame in clip_frames(part.obj, scene))
        return camera._replace(
            orthographic=data.type == "ORTHO",
            near=max(self.metres * data.clip_start, 1e-4),
            far=min(max(self.metres * data.clip_end, 1e-4), 1e7),
            pose=poses[0] if poses else self._pose(part, self._rest),
            transitions=tuple(pair for pair in camera.transitions if pair.source),
            animation=camera.animation._replace(
                poses=poses, rate=part.settings.camera.animation.rate or frame_rate(scene)
            ),
        )

    def _pose(self, part: Part, moment: Moment) -> model.Pose:
        matrix = self._world(part, moment)
        if moment is not self._rest and (platform := part.platform()):
            now, rest = self._world(platform, moment), self._world(platform)
            back = np.eye(4)
            back[:3, :3] = _turn(now, rest)
            back[:3, 3] = rest[:3, 3] - back[:3, :3] @ now[:3, 3]
            matrix = back @ matrix
        lens, scale = (moment.value(part.obj, path) for path in (LENS, ORTHO_SCALE))
        return pose_of(matrix, part.obj.data, lens, self.metres * scale, self._aspect)

    def _region(self, record: Any, part: Part) -> tuple[dict[str, Any], Floats, Floats]:
        """Its fields, its vertices in its own space, and its weights."""
        local = self._shapes[part.obj] = self._shapes.get(part.obj) or shape_of(part.obj, None)
        shape = local.placed(self._world(part))
        fields = self._settings(record, part.settings.region, part) | {
            "enabled": bool(self._rest.value(part.obj, ENABLED))
        }
        fields |= {"vertices": vectors(shape.vertices), "triangles": tuple(shape.triangles.ravel().tolist())}
        return fields, local.vertices, shape.weights

    def _zone(self, part: Part, common: dict[str, Any]) -> model.Zone:
        return model.Zone(**common, **self._region(model.Zone, part)[0])

    def _gradient(self, part: Part, common: dict[str, Any]) -> model.Gradient:
        fields, vertices, _ = self._region(model.Gradient, part)
        own = [plane and self._rest.world(plane) for plane in self.layout.planes(part)]
        start, end = gradient_planes(part, vertices, self._rest.world(part), own, self.metres)
        return model.Gradient(**common, **fields, start=start, end=end)

    def _painting(self, part: Part, common: dict[str, Any]) -> model.Painting:
        fields, _, weights = self._region(model.Painting, part)
        layers = zip(fields.pop("layers"), weights.clip(0, 1).T.tolist(), strict=True)
        return model.Painting(
            **common, **fields, layers=tuple(model.Layer(a.camera, tuple(b)) for a, b in layers if a.camera)
        )


def _turn(before: Floats, after: Floats) -> Floats:
    """Mirrored platforms turn like any other."""
    mirror = np.diag([np.sign(np.linalg.det(before[:3, :3])) or 1, 1, 1])
    return nearest_rotation(after[:3, :3] @ mirror) @ nearest_rotation(before[:3, :3] @ mirror).T


def read_scene(
    view_layer: Any,
    player: Any = None,
    *,
    whole_timeline: bool = False,
    with_scenery: bool = False,
    earlier: Recording | None = None,
) -> Work[Reading]:
    """An earlier recording is used again if it holds all that is needed."""
    layout = Layout(view_layer, player)
    recording = Recording(layout, whole_timeline, with_scenery)
    if earlier and earlier.covers(recording):
        recording = earlier
    else:
        yield from portion(recording.record(view_layer), 0, 0.7)
    reading = Reading(view_layer, layout, recording)
    yield from portion(reading.read(), 0.7, 1)
    return reading
