"""CamOn's public surface as plain lines, one for each thing that a script or a stored file can rely on.

`python -m support.public_surface`, run in `tests`, adds what is new to the record. It never removes a line.
"""

import dataclasses
import inspect
import os

import bpy

from support.project import FIXTURES, ROOT, load

RECORD = FIXTURES / "public_surface.txt"
OWNERS = ("Scene", "Object", "Collection", "Action")


def recorded_lines():
    return set(RECORD.read_text(encoding="utf-8").splitlines())


def present_lines():
    return {*_api(), *_operators(), *_stored_properties(), *_commands()}


def _api():
    from camon_addon import api

    for name in api.__all__:
        member = getattr(api, name)
        yield f"api {name}"
        if dataclasses.is_dataclass(member):
            yield from (f"api {name}.{field.name}" for field in dataclasses.fields(member))
        elif inspect.isclass(member):
            yield from (f"api {name}.{field} at {index}" for index, field in enumerate(getattr(member, "_fields", ())))
        else:
            yield from _parameters(name, inspect.signature(member).parameters.values())


def _parameters(function, parameters):
    required = [parameter.name for parameter in parameters if parameter.default is parameter.empty]
    yield f"api {function} needs only {required}"
    for index, parameter in enumerate(parameters):
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"api {function}({parameter.name}) at {index}"
        if parameter.default is not parameter.empty:
            yield f"api {function}({parameter.name}) = {parameter.default!r}"


def _operators():
    for name in dir(bpy.ops.camon):
        yield f"operator {name}"
        yield from _properties(f"operator {name}", getattr(bpy.ops.camon, name).get_rna_type())


def _stored_properties():
    for owner in OWNERS:
        yield from _properties(f"stored {owner}.camon", getattr(bpy.types, owner).bl_rna.properties["camon"].fixed_type)


def _properties(prefix, struct):
    for prop in struct.properties:
        if not prop.is_runtime:
            continue
        path = f"{prefix}.{prop.identifier}"
        if prop.type in ("POINTER", "COLLECTION"):
            is_group = prop.fixed_type.base.identifier == "PropertyGroup"
            yield f"{path} {prop.type} of {'a group' if is_group else prop.fixed_type.identifier}"
            yield from _properties(path, prop.fixed_type) if is_group else ()
            continue
        yield f"{path} {prop.type} = {_default(prop)}"
        # A .blend file stores a choice by its number.
        yield from (f"{path} offers {item.identifier} as {item.value}" for item in getattr(prop, "enum_items", ()))


def _default(prop):
    if getattr(prop, "is_enum_flag", False):
        return sorted(prop.default_flag)
    values = prop.default_array if getattr(prop, "is_array", False) else [prop.default]
    return ", ".join(f"{value:.5g}" if isinstance(value, float) else repr(value) for value in values)


def _commands():
    from camon_addon.cli.arguments import _parsers

    for command, parser in _parsers()[1].items():
        yield f"command {command} needs only {[action.dest for action in parser._actions if action.required]}"
        for action in parser._actions:
            takes = "no value" if action.nargs == 0 else "a value"
            yield from (f"command {command} {flag} takes {takes}, as {action.dest}" for flag in action.option_strings)


if __name__ == "__main__":
    load("camon_extension", ROOT / "__init__.py").register()
    RECORD.write_text("\n".join(sorted(recorded_lines() | present_lines())) + "\n", encoding="utf-8")
    os._exit(0)  # bpy 4.5 hangs at exit while classes are registered
