"""Declaring Blender properties so that the type checker knows their values.

Blender reads a class's properties from its annotations (`size: FloatProperty(...)`), which leaves no room for a type.
So CamOn assigns them (`size = float_field(...)`), and `Field` moves each to the annotations when the class is made.
"""

import atexit
import inspect
import math
import typing
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Protocol, TypeVar, overload

import bpy
from bpy import props

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import PropertyFlagItems

Value = TypeVar("Value")
Choice = TypeVar("Choice", bound=str)
Group = TypeVar("Group", bound=bpy.types.PropertyGroup)
Block = TypeVar("Block", bound=bpy.types.ID)
Options = ParamSpec("Options")

FIXED: "set[PropertyFlagItems]" = set()  # the options of a property that cannot be keyframed
PATH: "set[PropertyFlagItems]" = {"PATH_SUPPORTS_BLEND_RELATIVE"}


@atexit.register
def _clear_typing_caches() -> None:
    """The `bpy` module of Blender 4.5 hangs at exit while those caches still lead to our property declarations."""
    typing.clear_overloads()
    for clear in getattr(typing, "_cleanups", ()):
        clear()


class Field(Generic[Value]):
    """A property's declaration, which the type checker reads as its value."""

    def __init__(self, declaration: object) -> None:
        self._declaration = declaration

    def __set_name__(self, owner: type, name: str) -> None:
        delattr(owner, name)
        earlier = {key: value for key, value in inspect.get_annotations(owner).items() if key != name}
        owner.__annotations__ = earlier | {name: self._declaration}

    if TYPE_CHECKING:

        def __get__(self, instance: object, owner: type) -> Value: ...

        def __set__(self, instance: object, value: Value) -> None: ...


class Rows(Protocol[Group]):
    """The value of a list field."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Group]: ...
    @overload
    def __getitem__(self, key: int | str) -> Group: ...
    @overload
    def __getitem__(self, key: slice) -> list[Group]: ...
    def get(self, name: str, default: Group | None = None) -> Group | None: ...
    def add(self) -> Group: ...
    def remove(self, index: int) -> None: ...
    def move(self, index: int, to: int) -> None: ...
    def clear(self) -> None: ...
    def path_from_id(self) -> str: ...


def _typed(declare: Callable[Options, object], _value: type[Value]) -> Callable[Options, Field[Value]]:
    return lambda *arguments, **options: Field(declare(*arguments, **options))


# Each takes the options of its function in `bpy.props`.
bool_field = _typed(props.BoolProperty, bool)
int_field = _typed(props.IntProperty, int)
float_field = _typed(props.FloatProperty, float)
text_field = _typed(props.StringProperty, str)
enum_field = _typed(props.EnumProperty, str)
int_vector_field = _typed(props.IntVectorProperty, Sequence[int])
vector_field = _typed(props.FloatVectorProperty, Sequence[float])


def switch_field(name: str, description: str, default: bool = False) -> Field[bool]:
    return bool_field(name=name, description=description, default=default, options=FIXED)


def weight_field(description: str) -> Field[float]:
    return float_field(name="Weight", description=description, default=1, min=0, max=100, soft_max=5)


def share_field(name: str, description: str, default: float, **more: Any) -> Field[float]:
    return float_field(name=name, description=description, default=default, min=0, max=1, subtype="FACTOR", **more)


def amount_field(name: str, description: str, default: float, **more: Any) -> Field[float]:
    return float_field(name=name, description=description, default=default, options=FIXED, **{"min": 0, **more})


def length_field(name: str, description: str, default: float, **more: float) -> Field[float]:
    return amount_field(name, description, default, subtype="DISTANCE", **more)


def seconds_field(name: str, description: str, default: float) -> Field[float]:
    return amount_field(name, description, default, subtype="TIME_ABSOLUTE", soft_max=10)


def spread_field(name: str, description: str, degrees: float, **more: float) -> Field[float]:
    return amount_field(name, description, math.radians(degrees), subtype="ANGLE", max=math.pi, **more)


def active_field(name: str, **more: Any) -> Field[int]:
    """The index of a list's active row."""
    return int_field(
        name=f"Active {name}", description=f"The {name.lower()} being edited", min=0, options=FIXED, **more
    )


def hidden_text(name: str, description: str) -> Field[str]:
    return text_field(name=name, description=description, options={"HIDDEN"})


def choice_field(name: str, description: str, *items: tuple[Choice, str, str], **more: Any) -> Field[Choice]:
    """Blender stores an item's position, so new items go at the end. Annotate it as `Field[Literal[...]]`."""
    return Field(props.EnumProperty(name=name, description=description, items=items, **{"options": FIXED, **more}))


def block_field(kind: type[Block], name: str, description: str, **more: Any) -> Field[Block | None]:
    return Field(props.PointerProperty(type=kind, name=name, description=description, **more))


def object_field(name: str, description: str, *types: str, **more: object) -> Field[bpy.types.Object | None]:
    def fits(_owner: bpy.types.bpy_struct, candidate: bpy.types.Object) -> bool:
        return not types or candidate.type in types

    return block_field(bpy.types.Object, name, description, poll=fits, **more)


def group_field(group: type[Group], name: str, description: str) -> Field[Group]:
    return Field(props.PointerProperty(type=group, name=name, description=description))


def list_field(group: type[Group], name: str, description: str, **more: Any) -> Field[Rows[Group]]:
    return Field(props.CollectionProperty(type=group, name=name, description=description, **more))
