"""Finding the level's objects, in collection instances too, and what each refers to."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...data.animation import moves_itself
from ...properties.part_roles import NOT_EXPORTED, role_of
from ...scene.members import instanced_collection, lineage
from .. import limits

LISTED = ("ZONE", "CAMERA", "RAIL", "GRADIENT", "PAINTING", "TARGET", "GROUP", "PLATFORM")


class Part(NamedTuple):
    """One placing of an object."""

    obj: Any
    instancers: tuple[Any, ...] = ()  # outermost first

    @property
    def role(self) -> str:
        return role_of(self.obj)

    @property
    def settings(self) -> Any:
        return self.obj.camon.part

    @property
    def selectable(self) -> Any:
        return self.instancers[0] if self.instancers else self.obj

    @property
    def placers(self) -> list[Any]:
        """Every object on which its place depends."""
        return [obj for placed in (self.obj, *self.instancers) for obj in lineage(placed)]

    def platform(self) -> "Part | None":
        """What it rides on: itself if it is keyed, or else its first parent that is no still part of the level."""
        chain = [Part(obj, self.instancers) for obj in lineage(self.obj)][self.obj.type == "CAMERA" :]
        for part in chain:
            if moves_itself(part.obj) or (part != self and part.role in ("NONE", "PLATFORM")):
                return part
        return Part(self.instancers[-1], self.instancers[:-1]) if self.instancers else None


class Parts:
    """Hidden objects count; those in collections that are excluded from the view layer do not."""

    def __init__(self, view_layer: Any) -> None:
        self._present = dict.fromkeys(_objects_in(view_layer.layer_collection))
        self._contents: dict[Any, dict[Any, None]] = {}  # of each instanced collection
        self._totals: dict[Any, int] = {}
        self._holders: dict[Any, list[Any]] = {}  # its objects that are or place parts
        holders, count = self._count(self._present)
        limits.PARTS.check("The level", count)
        self.listed = list(self._listed_among(holders, ()))

    def _count(self, objects: Iterable[Any]) -> tuple[list[Any], int]:
        """Each collection is visited once, since instances of instances multiply."""
        counts = {}
        for obj in objects:
            collection = instanced_collection(obj)
            if collection and collection not in self._totals:
                self._contents[collection], self._totals[collection] = dict.fromkeys(collection.all_objects), 0
                self._holders[collection], self._totals[collection] = self._count(self._contents[collection])
            counts[obj] = (role_of(obj) in LISTED) + self._totals.get(collection, 0)
        return [obj for obj, count in counts.items() if count], sum(counts.values())

    def _listed_among(self, holders: list[Any], instancers: tuple[Any, ...]) -> Iterator[Part]:
        for obj in holders:
            if role_of(obj) in LISTED:
                yield Part(obj, instancers)
            if (collection := instanced_collection(obj)) and obj not in instancers:
                yield from self._listed_among(self._holders[collection], (*instancers, obj))

    def find(self, obj: Any, seen_from: Part | None = None) -> Part | None:
        """Within an instance, a pointer means that instance's own copy. None if the object was deleted."""
        instancers = seen_from.instancers if seen_from else ()
        for depth in range(len(instancers), 0, -1):
            if obj in self._contents[instancers[depth - 1].instance_collection]:
                return Part(obj, instancers[:depth])
        return Part(obj) if obj and (obj in self._present or obj.library) else None


def _objects_in(layer: Any) -> Iterator[Any]:
    if not layer.exclude:
        yield from layer.collection.objects
    for child in layer.children:
        if child.name != NOT_EXPORTED:
            yield from _objects_in(child)
