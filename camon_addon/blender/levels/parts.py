"""Finding the level's objects, in collection instances too, and what each refers to."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..animation import animated_paths
from ..members import instanced_collection, lineage
from .roles import NOT_EXPORTED, role_of

TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")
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

    def platform(self) -> "Part | None":
        """What it rides on: itself if it is keyed, or else its first parent that is no still part of the level."""
        chain = [Part(obj, self.instancers) for obj in lineage(self.obj)][self.obj.type == "CAMERA" :]
        for part in chain:
            if moves_itself(part.obj) or (part != self and part.role in ("NONE", "PLATFORM")):
                return part
        return Part(self.instancers[-1], self.instancers[:-1]) if self.instancers else None


def keyed_paths(block: Any) -> set[str]:
    animation = block.animation_data
    return animated_paths(block) | {curve.data_path for curve in animation.drivers} if animation else set()


def moves_itself(obj: Any) -> bool:
    """Whether its place is more than its parent's and its own still transform."""
    if (
        obj.constraints
        or obj.rigid_body
        or (obj.parent and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE"))
    ):
        return True
    return any(path.startswith(TRANSFORM_PATHS) for path in keyed_paths(obj))


class Parts:
    """Hidden objects count; those in collections that are excluded from the view layer do not."""

    def __init__(self, view_layer: Any) -> None:
        self._present = dict.fromkeys(_objects_in(view_layer.layer_collection))
        self._contents: dict[Any, dict[Any, None]] = {}
        self._has_parts: dict[Any, bool] = {}
        self.listed = list(self._listed_among(self._present, ()))

    def _listed_among(self, objects: Any, instancers: tuple[Any, ...]) -> Iterator[Part]:
        for obj in objects:
            if role_of(obj) in LISTED:
                yield Part(obj, instancers)
            collection = instanced_collection(obj)
            if collection and obj not in instancers and self._has_parts.get(collection, True):
                if collection not in self._contents:
                    self._contents[collection] = dict.fromkeys(collection.all_objects)
                inside = list(self._listed_among(self._contents[collection], (*instancers, obj)))
                self._has_parts[collection] = bool(inside)
                yield from inside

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
