"""Turning the level's objects into the records of a level file."""

from functools import partial

import numpy as np
from bpy.types import Object, PropertyGroup, ViewLayer

from ....core.progress import Progress, Work
from ....core.records import Record, rounded
from ....geometry.arrays import Floats
from ....levels import model
from ...data.narrowing import camera_data
from ...data.units import frame_rate
from ...properties.camera_clips import clip_frames
from ...properties.part_roles import REGIONS
from .. import limits
from ..custom_properties import custom_properties
from ..poses import pose_of
from ..settings_transfer import ItemRecord, record_from
from .layout import Item, Layout, name_of
from .moments import Moment, turn_between
from .parts import Part
from .recording import ENABLED, LENS, ORTHO_SCALE, Recording, followed_by
from .shapes import Shape, gradient_planes, modified_shapes, sampled_rail, shape_of, vectors, vertex_count


class ItemReader:
    """Makes the record of each item, rounded as in the file so that Blender plays what the game will."""

    def __init__(self, layout: Layout, recording: Recording) -> None:
        self._layout, self._recording, self._rest, self._metres = layout, recording, recording.rest, layout.metres
        self._aspect = round(layout.settings.aspect, 4)
        self._shapes: dict[Object, Shape] = {}
        self._rails: dict[Part, tuple[Floats, bool]] = {}

    def read_level(self, view_layer: ViewLayer) -> Work[model.Level]:
        yield from self._gather_shapes(view_layer)
        layout, records = self._layout, {name: [] for name in model.LISTS}
        for done, item in enumerate(layout.items.values()):
            yield Progress(done / len(layout.items), "Reading the level")
            records[f"{item.role.lower()}s"].append(rounded(self._read(item)))
        lists = {name: tuple(listed) for name, listed in records.items()}
        player = layout.ids[layout.player] if layout.player else ""
        default = layout.ids.get(layout.default_camera, "") if layout.default_camera else ""
        rules = {"default_camera": default, "least_shot": round(min(layout.settings.least_shot, 1e7), 4)}
        return model.EMPTY_LEVEL._replace(aspect=self._aspect, player=player, **rules, **lists)

    def _gather_shapes(self, view_layer: ViewLayer) -> Work[None]:
        """Read and count all points as arrays first, since records take twenty times the memory."""
        regions = [item.part for item in self._layout.items.values() if item.role in REGIONS]
        self._shapes = modified_shapes(dict.fromkeys(part.obj for part in regions), view_layer)
        cameras = self._layout.of_role("CAMERA").values()
        count = sum(len(clip_frames(item.part.obj, self._layout.scene)) for item in cameras)
        for part in regions:
            vertices = len(self._shapes[part.obj].vertices) if part.obj in self._shapes else vertex_count(part.obj)
            limits.VERTICES.check(repr(part.obj.name), vertices)
            count += vertices * (1 + len(part.settings.region.layers)) if part.role == "PAINTING" else vertices
        limits.POINTS.check("The level", count)
        for part, _ in self._layout.of_role("RAIL").values():
            yield Progress(0, "Reading the level")
            spacing = record_from(model.Rail, part.settings.rail, self._metres, id="").spacing
            self._rails[part] = sampled_rail(part.obj, self._world(part), round(spacing, 4))
            limits.POINTS.check("So far, the level", count := count + len(self._rails[part][0]))

    def _read(self, item: Item) -> ItemRecord:
        part = item.part
        match item.role:
            case "TARGET":
                return self._target(item)
            case "GROUP":
                group = self._record(model.Group, item, part.settings)
                return group._replace(members=tuple(member for member in group.members if member.target))
            case "PLATFORM":
                position = model.Vector(*self._world(part)[:3, 3])
                return self._record(model.Platform, item, part.settings, position=position)
            case "RAIL":
                points, is_closed = self._rails[part]
                return self._record(model.Rail, item, part.settings.rail, points=vectors(points), closed=is_closed)
            case "CAMERA":
                return self._camera(item)
        return self._region(item)

    def _record(self, kind: type[Record], item: Item, group: PropertyGroup, **fields: object) -> Record:
        """Make a record from what every item has, the settings in a property group, and the given fields."""
        fields.update(id=self._layout.ids[item], name=name_of(item.part), properties=custom_properties(item.part.obj))
        if platform := self._layout.platform(item):
            fields["platform"] = self._layout.ids[platform]
        return record_from(kind, group, self._metres, partial(self._id_of, item.part), **fields)

    def _id_of(self, seen_from: Part, obj: Object | None, lists: tuple[str, ...]) -> str:
        item = self._layout.item(obj, seen_from, lists)
        return self._layout.ids.get(item, "") if item else ""

    def _world(self, part: Part) -> Floats:
        return self._rest.world_in_metres(part, self._metres)

    def _target(self, item: Item) -> model.Target:
        part, metres = item.part, self._metres
        (offset, radius), (followed, bone) = self._recording.size_of(part), followed_by(part.obj)
        target = self._record(model.Target, item, part.settings.target, position=self._rest.position(part, metres))
        node = followed.name if followed else target.node or target.name
        return target._replace(node=node, bone=bone, offset=model.Vector(*metres * offset), radius=metres * radius)

    def _camera(self, item: Item) -> model.Camera:
        part, scene, data = item.part, self._layout.scene, camera_data(item.part.obj)
        camera = self._record(model.Camera, item, part.settings.camera)
        poses = tuple(self._pose(part, self._recording.moments[frame]) for frame in clip_frames(part.obj, scene))
        rate = part.settings.camera.animation.rate or frame_rate(scene)
        return camera._replace(
            orthographic=data.type == "ORTHO",
            near=max(self._metres * data.clip_start, 1e-4),
            far=min(max(self._metres * data.clip_end, 1e-4), 1e7),
            pose=poses[0] if poses else self._pose(part, self._rest),
            transitions=tuple(pair for pair in camera.transitions if pair.source),
            animation=camera.animation._replace(poses=poses, rate=rate),
        )

    def _pose(self, part: Part, moment: Moment) -> model.Pose:
        """Return a camera's pose without the motion of its platform, which the game adds."""
        matrix = moment.world_in_metres(part, self._metres)
        if moment is not self._rest and (platform := part.platform()):
            now, rest = moment.world_in_metres(platform, self._metres), self._world(platform)
            back = np.eye(4)
            back[:3, :3] = turn_between(now, rest)
            back[:3, 3] = rest[:3, 3] - back[:3, :3] @ now[:3, 3]
            matrix = back @ matrix
        lens, scale = (moment.value(part.obj, path) for path in (LENS, ORTHO_SCALE))
        return pose_of(matrix, camera_data(part.obj), lens, self._metres * scale, self._aspect)

    def _region(self, item: Item) -> model.Region:
        part, region = item.part, item.part.settings.region
        local = self._shapes[part.obj] = self._shapes.get(part.obj) or shape_of(part.obj, None)
        shape = local.placed(self._world(part))
        fields = {**shape.as_fields(), "enabled": bool(self._rest.value(part.obj, ENABLED))}
        if item.role == "ZONE":
            return self._record(model.Zone, item, region, **fields)
        if item.role == "GRADIENT":
            own = [plane and self._rest.world(plane) for plane in self._layout.planes(part)]
            start, end = gradient_planes(part, local.vertices, self._rest.world(part), own, self._metres)
            return self._record(model.Gradient, item, region, start=start, end=end, **fields)
        painting = self._record(model.Painting, item, region, **fields)
        columns = zip(painting.layers, shape.weights.clip(0, 1).T.tolist(), strict=True)
        layers = (layer._replace(weights=tuple(weights)) for layer, weights in columns if layer.camera)
        return painting._replace(layers=tuple(layers))
