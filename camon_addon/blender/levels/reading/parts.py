"""Finding the level's objects, in collection instances too, and what each refers to."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bpy.types import Collection, LayerCollection, Object, ViewLayer

from ...data.keys.animation import moves_itself
from ...data.narrowing import present
from ...properties.access import part_settings
from ...properties.level import CamOnPart
from ...properties.part_roles import NOT_EXPORTED, PartRole, role_of
from ...scene.members import instanced_collection, lineage
from .. import limits

LISTED = ("ZONE", "CAMERA", "RAIL", "GRADIENT", "PAINTING", "TARGET", "GROUP", "PLATFORM")  # in the level file


class Part(NamedTuple):
    """One occurrence of an object in the scene: the object itself, or its copy in a collection instance."""

    obj: Object
    instancers: tuple[Object, ...] = ()  # outermost first

    @property
    def role(self) -> PartRole:
        return role_of(self.obj)

    @property
    def settings(self) -> CamOnPart:
        return part_settings(self.obj)

    @property
    def selectable(self) -> Object:
        return self.instancers[0] if self.instancers else self.obj

    @property
    def placers(self) -> list[Object]:
        """Every object on which its place depends."""
        return [obj for placed in (self.obj, *self.instancers) for obj in lineage(placed)]

    def platform(self) -> "Part | None":
        """Return what it rides on: the first of itself and its parents that moves, or that the game may move."""
        chain = [Part(obj, self.instancers) for obj in lineage(self.obj)]
        for part in chain[1:] if self.obj.type == "CAMERA" else chain:  # a camera's own keys are its clip
            if moves_itself(part.obj) or (part != self and part.role in ("NONE", "PLATFORM")):
                return part
        return Part(self.instancers[-1], self.instancers[:-1]) if self.instancers else None


class Parts:
    """All parts of the level in a view layer. Hidden objects count; those in excluded collections do not."""

    def __init__(self, view_layer: ViewLayer) -> None:
        self._present = dict.fromkeys(_objects_in(present(view_layer.layer_collection)))
        self._contents: dict[Collection, dict[Object, None]] = {}  # of each instanced collection
        self._totals: dict[Collection, int] = {}
        self._holders: dict[Collection, list[Object]] = {}  # its objects that are or instance parts
        holders, count = self._count(self._present)
        limits.PARTS.check("The level", count)
        self.listed = list(self._listed_among(holders, ()))

    def _count(self, objects: Iterable[Object]) -> tuple[list[Object], int]:
        """Return those that are or instance parts, and the number of parts. Each collection is visited only once."""
        counts = {}
        for obj in objects:
            collection = instanced_collection(obj)
            if collection and collection not in self._totals:
                self._contents[collection], self._totals[collection] = dict.fromkeys(collection.all_objects), 0
                self._holders[collection], self._totals[collection] = self._count(self._contents[collection])
            counts[obj] = (role_of(obj) in LISTED) + (self._totals[collection] if collection else 0)
        return [obj for obj, count in counts.items() if count], sum(counts.values())

    def _listed_among(self, holders: list[Object], instancers: tuple[Object, ...]) -> Iterator[Part]:
        for obj in holders:
            if role_of(obj) in LISTED:
                yield Part(obj, instancers)
            if (collection := instanced_collection(obj)) and obj not in instancers:
                yield from self._listed_among(self._holders[collection], (*instancers, obj))

    def find(self, obj: Object | None, seen_from: Part | None = None) -> Part | None:
        """Return the part that a pointer means: within an instance, its own copy. None if deleted or excluded."""
        instancers = seen_from.instancers if seen_from else ()
        for depth in range(len(instancers), 0, -1):
            if obj and obj in self._contents[present(instancers[depth - 1].instance_collection)]:
                return Part(obj, instancers[:depth])
        return Part(obj) if obj and (obj in self._present or obj.library) else None


def _objects_in(layer: LayerCollection) -> Iterator[Object]:
    if not layer.exclude:
        yield from present(layer.collection).objects
    for child in layer.children:
        if child.name != NOT_EXPORTED:
            yield from _objects_in(child)
