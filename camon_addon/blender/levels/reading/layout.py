"""Every item of a scene's level, under an id that survives renaming and is never shared with a duplicate."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy

from ...data.deleted_data import exists
from ...data.transaction import Transaction, transaction
from ...data.versions import check_group, stamp
from ...properties.part_roles import OBJECT_TYPES, REGIONS, note_references
from .parts import Part, Parts


class Item(NamedTuple):
    """An ordinary object is an item too, as the target or the platform of a part."""

    part: Part
    role: str


class Layout:
    def __init__(self, view_layer: Any, player: Any = None) -> None:
        self.scene, self._parts = view_layer.id_data, Parts(view_layer)
        check_group(self.scene.camon.level)
        self.player = self.item(player or self.scene.camon.level.player, None, ("targets",))
        waiting = [Item(part, part.role) for part in self._parts.listed] + [self.player]
        items: dict[Item, None] = {}
        while waiting:
            if (item := waiting.pop()) and item not in items and _fits(item):
                check_group(item.part.settings)
                items[item] = None
                waiting += self._references(item)
        self.own_ids = _unique_ids({obj for part, _ in items for obj in (part.obj, *part.instancers)})
        self.ids = {item: self._id_of(item) for item in items}
        self.items = {key: item for item, key in sorted(self.ids.items(), key=lambda pair: pair[1])}

    @contextmanager
    def editing(self) -> Iterator[Transaction]:
        """A transaction that covers new data, the scene's level settings and the ids. `keep` any other setting."""
        settings = self.scene.camon.level
        heat_map = settings.floor.heat_map
        with transaction(removes_new_data=True) as changes:
            changes.keep(settings)
            for obj in self.own_ids:
                changes.keep(obj.camon.part, "format_version", "id", "id_owner", "label")
            yield changes
        if heat_map and not heat_map.users:
            bpy.data.meshes.remove(heat_map)

    def item(self, obj: Any, seen_from: Part | None, lists: tuple[str, ...]) -> Item | None:
        """What a pointer stands for, given the lists of the level file that it may refer to."""
        if (part := self._parts.find(obj, seen_from)) is None:
            return None
        if part.role == "GROUP":
            return Item(part, "GROUP") if "groups" in lists else None
        roles = {"targets": "TARGET", "cameras": "CAMERA", "rails": "RAIL"}
        return Item(part, roles[lists[0]]) if lists[0] in roles else None

    def find(self, obj: bpy.types.Object, seen_from: Part) -> Part | None:
        """None if the object was deleted or excluded."""
        return self._parts.find(obj, seen_from)

    def platform(self, item: Item) -> Item | None:
        platform = item.part.platform() if item.role in (*REGIONS, "RAIL", "CAMERA") else None
        return platform and Item(platform, "PLATFORM")

    def planes(self, field: Part) -> list[Part | None]:
        region = field.settings.region
        return [self._parts.find(plane, field) for plane in (region.start_plane, region.end_plane)]

    def of_role(self, role: str) -> dict[str, Item]:
        return {key: item for key, item in self.items.items() if item.role == role}

    def settle_ids(self) -> None:
        """Store the ids, so that they outlast the names that they were made from."""
        for obj, key in self.own_ids.items():
            stored = obj.camon.part
            if obj.is_editable and (stored.id, stored.id_owner) != (key, obj.name):
                stamp(stored).id, stored.id_owner, stored.label = key, obj.name, ""

    def note_references(self) -> None:
        for part, _ in self.of_role("CAMERA").values():
            if exists(part.obj):
                note_references(part.obj)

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


def region_cameras(part: Part) -> list[Any]:
    region = part.settings.region
    if part.role == "PAINTING":
        return [layer.camera for layer in region.layers]
    return [region.camera] if part.role == "ZONE" else [region.start_camera, region.end_camera]


def name_of(part: Part) -> str:
    stored = part.settings
    own = stored.label if stored.label and stored.id_owner == part.obj.name else part.obj.name
    return "/".join([*(instancer.name for instancer in part.instancers), own])


def _fits(item: Item) -> bool:
    """Not so once a part has been converted to another type of object."""
    return OBJECT_TYPES.get(item.role, item.part.obj.type) == item.part.obj.type


def _unique_ids(objects: set[Any]) -> dict[Any, str]:
    """Of objects with one stored id, it stays with the one that still has its name, or else with the oldest."""
    ids: dict[Any, str] = {}
    taken = {""}
    for obj in sorted(objects, key=lambda obj: (obj.camon.part.id_owner != obj.name, obj.session_uid)):
        if obj.camon.part.id not in taken:
            ids[obj] = obj.camon.part.id
            taken.add(ids[obj])
    for obj in sorted(objects - ids.keys(), key=lambda obj: obj.name_full):
        plain = unicodedata.normalize("NFKD", obj.name).encode("ascii", "ignore").decode().lower()
        stem = re.sub("[^a-z0-9]+", "-", plain).strip("-") or "item"
        numbered = (f"{stem}-{number}" for number in itertools.count(2))
        ids[obj] = next(key for key in itertools.chain([stem], numbered) if key not in taken)
        taken.add(ids[obj])
    return ids
