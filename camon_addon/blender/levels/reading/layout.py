"""Listing the items of a scene's level, each under an id that survives renaming and differs from a duplicate's."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy
from bpy.types import Object, ViewLayer

from ...data.deleted_data import exists
from ...data.transaction import Transaction, transaction
from ...data.units import metres_per_unit
from ...data.versions import check_group, stamp
from ...properties.access import level_settings, part_settings, scene_of
from ...properties.part_roles import OBJECT_TYPES, REGIONS, PartRole, note_references
from .parts import Part, Parts


class Item(NamedTuple):
    """One entry of the level file. An ordinary object is one too, if it is the target or the platform of a part."""

    part: Part
    role: PartRole


class Layout:
    """The items of a scene's level and their ids, without their shapes or motion."""

    def __init__(self, view_layer: ViewLayer, player: Object | None = None) -> None:
        self.scene, self.parts = scene_of(view_layer), Parts(view_layer)
        self.settings, self.metres = level_settings(self.scene), metres_per_unit(self.scene)
        check_group(self.settings)
        self.player = self.item(player or self.settings.player, None, ("targets",))
        self.default_camera = self.item(self.settings.default_camera, None, ("cameras",))
        waiting = [Item(part, part.role) for part in self.parts.listed] + [self.player, self.default_camera]
        items: dict[Item, None] = {}
        while waiting:
            if (item := waiting.pop()) and item not in items and _has_right_type(item):
                check_group(item.part.settings)
                items[item] = None
                waiting += self._references(item)
        self.own_ids = _unique_ids({obj for part, _ in items for obj in (part.obj, *part.instancers)})
        self.ids = {item: self._id_of(item) for item in items}
        self.items = {key: item for item, key in sorted(self.ids.items(), key=lambda pair: pair[1])}

    @contextmanager
    def editing(self) -> Iterator[Transaction]:
        """Open a transaction that covers new data, the scene's level settings and the ids. `keep` anything else."""
        heat_map = self.settings.floor.heat_map
        with transaction(removes_new_data=True) as changes:
            changes.keep(self.settings)
            for obj in self.own_ids:
                changes.keep(part_settings(obj), "format_version", "id", "id_owner", "label")
            yield changes
        for part, _ in self.of_role("CAMERA").values():
            if exists(part.obj):  # an import may have replaced it
                note_references(part.obj)
        if heat_map and not heat_map.users:  # it was replaced, and no failure can now ask for it back
            bpy.data.meshes.remove(heat_map)

    def item(self, obj: Object | None, seen_from: Part | None, lists: tuple[str, ...]) -> Item | None:
        """Return the item that a pointer stands for, given the lists of the level file that it may refer to."""
        if (part := self.parts.find(obj, seen_from)) is None:
            return None
        if part.role == "GROUP":
            return Item(part, "GROUP") if "groups" in lists else None
        roles: dict[str, PartRole] = {"targets": "TARGET", "cameras": "CAMERA", "rails": "RAIL"}
        return Item(part, roles[lists[0]]) if lists[0] in roles else None

    def platform(self, item: Item) -> Item | None:
        platform = item.part.platform() if item.role in (*REGIONS, "RAIL", "CAMERA") else None
        return platform and Item(platform, "PLATFORM")

    def planes(self, field: Part) -> list[Part | None]:
        region = field.settings.region
        return [self.parts.find(plane, field) for plane in (region.start_plane, region.end_plane)]

    def of_role(self, role: PartRole) -> dict[str, Item]:
        return {key: item for key, item in self.items.items() if item.role == role}

    @property
    def avoids_walls(self) -> bool:
        return any(item.part.settings.camera.walls.avoids for item in self.of_role("CAMERA").values())

    def settle_ids(self) -> None:
        """Store the ids, so that they outlast the names that they were made from."""
        for obj, key in self.own_ids.items():
            stored = part_settings(obj)
            if obj.is_editable and (stored.id, stored.id_owner) != (key, obj.name):
                stamp(stored).id, stored.id_owner, stored.label = key, obj.name, ""

    def _references(self, item: Item) -> Iterator[Item | None]:
        settings, pointers = item.part.settings, []
        if item.role in REGIONS:
            pointers = [(camera, ("cameras",)) for camera in region_cameras(item.part)]
        elif item.role == "CAMERA":
            pointers = [(settings.camera.target, ("targets", "groups")), (settings.camera.dynamics.rail, ("rails",))]
        elif item.role == "RAIL":
            pointers = [(settings.rail.boss, ("targets",)), (settings.rail.extras, ("groups",))]
        elif item.role == "GROUP":
            pointers = [(member.target, ("targets",)) for member in settings.members]
        yield from (self.item(obj, item.part, lists) for obj, lists in pointers)
        yield self.platform(item)

    def _id_of(self, item: Item) -> str:
        path = "/".join(self.own_ids[obj] for obj in (*item.part.instancers, item.part.obj))
        ordinary = {"CAMERA": "CAMERA", "CURVE": "RAIL"}.get(item.part.obj.type, "TARGET")
        is_main_role = item.role == (ordinary if item.part.role == "NONE" else item.part.role)
        return path if is_main_role else f"{path}.{item.role.lower()}"


def region_cameras(part: Part) -> list[Object | None]:
    region = part.settings.region
    if part.role == "PAINTING":
        return [layer.camera for layer in region.layers]
    return [region.camera] if part.role == "ZONE" else [region.start_camera, region.end_camera]


def name_of(part: Part) -> str:
    stored = part.settings
    own = stored.label if stored.label and stored.id_owner == part.obj.name else part.obj.name
    return "/".join([*(instancer.name for instancer in part.instancers), own])


def _has_right_type(item: Item) -> bool:
    """False once a part has been converted to another type of object."""
    return OBJECT_TYPES.get(item.role, item.part.obj.type) == item.part.obj.type


def _unique_ids(objects: set[Object]) -> dict[Object, str]:
    """Give each object an id. A shared one stays with the object that still has its name, or else with the oldest."""
    ids: dict[Object, str] = {}
    taken = {""}
    for obj in sorted(objects, key=lambda obj: (part_settings(obj).id_owner != obj.name, obj.session_uid)):
        if part_settings(obj).id not in taken:
            ids[obj] = part_settings(obj).id
            taken.add(ids[obj])
    for obj in sorted(objects - ids.keys(), key=lambda obj: obj.name_full):
        plain = unicodedata.normalize("NFKD", obj.name).encode("ascii", "ignore").decode().lower()
        stem = re.sub("[^a-z0-9]+", "-", plain).strip("-") or "item"
        numbered = (f"{stem}-{number}" for number in itertools.count(2))
        ids[obj] = next(key for key in itertools.chain([stem], numbered) if key not in taken)
        taken.add(ids[obj])
    return ids
