"""File formats declared once, as named tuples: the declaration gives the reader, its checks and the JSON Schema."""

import math
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

Record = TypeVar("Record")
JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}
WANTED = {str: "text in quotes", bool: "true or false", int: "a whole number", float: "a number"}


class Rule(NamedTuple):
    """The range, rounding and unit of a field, given through `Annotated`."""

    low: float = -1e7
    high: float = 1e7
    digits: int = 4
    unit: str = ""
    refers: tuple[str, ...] = ()  # the lists in which an id may be found


class Kind(NamedTuple):
    """The declared type of a field."""

    type: type  # a key of JSON_TYPES, or a record
    rule: Rule
    is_list: bool = False
    choices: tuple[str, ...] = ()


class Invalid(ValueError):
    """A value that breaks its declaration. `place` is its path in the file, such as "zones[2].camera"."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(f"{place or 'the file'} {cause}")


@cache
def fields_of(record: type) -> dict[str, Kind]:
    return {name: _kind_of(hint) for name, hint in get_type_hints(record, include_extras=True).items()}


def _kind_of(hint: Any) -> Kind:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _kind_of(arguments[0])._replace(rule=arguments[1])
    if origin is tuple:
        return _kind_of(arguments[0])._replace(is_list=True)
    return Kind(str, Rule(), choices=arguments) if origin is Literal else Kind(hint, Rule())


def decode(record: type[Record], data: object, place: str = "") -> Record:
    """Build a record from parsed JSON. Unknown keys are ignored, and absent ones take their defaults."""
    if not isinstance(data, dict):
        raise Invalid(place, f"must be an object in {{ }}, but is {_shown(data)}")
    values, defaults = {}, getattr(record, "_field_defaults", {})
    for name, kind in fields_of(record).items():
        at = f"{place}.{name}".lstrip(".")
        if name not in data:
            if name not in defaults:
                raise Invalid(at, "is missing")
        elif not kind.is_list:
            values[name] = _decode_one(kind, data[name], at)
        elif isinstance(data[name], list):
            values[name] = tuple(_decode_one(kind, item, f"{at}[{index}]") for index, item in enumerate(data[name]))
        else:
            raise Invalid(at, f"must be a list in [ ], but is {_shown(data[name])}")
    return record(**values)


def _decode_one(kind: Kind, value: Any, place: str) -> object:
    if kind.type not in JSON_TYPES:
        return decode(kind.type, value, place)
    is_number = kind.type in (int, float) and type(value) in (int, float)
    if is_number and not kind.rule.low <= value <= kind.rule.high:
        raise Invalid(place, f"must be from {kind.rule.low:g} to {kind.rule.high:g}, but is {_shown(value)}")
    if is_number and (kind.type is float or value == math.floor(value)):
        return kind.type(value)
    if type(value) is not kind.type:
        raise Invalid(place, f"must be {WANTED[kind.type]}, but is {_shown(value)}")
    if kind.choices and value not in kind.choices:
        raise Invalid(place, f"must be one of {', '.join(kind.choices)}, but is {_shown(value)}")
    if isinstance(value, str) and any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in value):
        raise Invalid(place, "holds a code that is no character")
    return value


def _shown(value: object) -> str:
    names = {type(None): "null", dict: "an object", list: "a list", bool: str(value is True).lower()}
    return names.get(type(value)) or ascii(value)[:40]


def encode(value: Any) -> Any:
    """A record as the dictionaries and lists of JSON."""
    if hasattr(value, "_fields"):
        return {name: encode(item) for name, item in zip(value._fields, value, strict=True)}
    return [encode(item) for item in value] if isinstance(value, tuple) else value


def changed(record: Record, change: Callable[[Any, Kind], object]) -> Record:
    """A copy with `change` applied to every value, from the inside out."""

    def one(value: object, kind: Kind) -> object:
        return change(value if kind.type in JSON_TYPES else changed(value, change), kind)

    values = ((getattr(record, name), kind) for name, kind in fields_of(type(record)).items())
    return type(record)(
        *(tuple(one(v, kind) for v in value) if kind.is_list else one(value, kind) for value, kind in values)
    )


def rounded(record: Record) -> Record:
    """The record with its numbers rounded as a file holds them. Adding zero turns -0.0 into 0.0."""
    return changed(
        record, lambda value, kind: round(float(value), kind.rule.digits) + 0.0 if kind.type is float else value
    )
