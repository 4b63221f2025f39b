"""Write the JSON Schemas in docs/formats."""

import json
from pathlib import Path

from camon_addon.core.records import JSON_TYPES, Kind, encode, fields_of
from camon_addon.impostors.metadata import Impostor
from camon_addon.levels.cut_list import CutList
from camon_addon.levels.model import Level

FORMATS = Path(__file__).resolve().parent.parent / "docs" / "formats"
SCHEMAS = {
    "level": (Level, "CamOn level"),
    "cuts": (CutList, "CamOn cut list"),
    "impostor": (Impostor, "CamOn impostor"),
}
IN_GODOT = {
    "level": "director",
    "cuts": "director",
    "impostor": "impostors",
}  # the folders whose readers check files against a copy


def schema_of(record: type, title: str) -> dict[str, object]:
    parts: dict[str, object] = {}

    def of_record(of: type) -> dict[str, object]:
        kinds, defaults = fields_of(of), getattr(of, "_field_defaults", {})
        properties: dict[str, dict[str, object]] = {
            name: {"type": "array", "items": of_one(k)} if k.is_list else of_one(k) for name, k in kinds.items()
        }
        for name, default in defaults.items():
            properties[name]["default"] = encode(default)
        return {"type": "object", "properties": properties, "required": [n for n in kinds if n not in defaults]}

    def of_one(kind: Kind) -> dict[str, object]:
        if kind.type not in JSON_TYPES:
            parts[kind.type.__name__] = of_record(kind.type)
            return {"$ref": f"#/$defs/{kind.type.__name__}"}
        limits = {"minimum": kind.rule.low, "maximum": kind.rule.high} if kind.type in (int, float) else {}
        return {"type": JSON_TYPES[kind.type], **limits, **({"enum": list(kind.choices)} if kind.choices else {})}

    whole = of_record(record)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title, **whole, "$defs": parts}


def schema_text(name: str) -> str:
    return json.dumps(schema_of(*SCHEMAS[name]), indent=1) + "\n"


if __name__ == "__main__":
    FORMATS.mkdir(exist_ok=True)
    for name in SCHEMAS:
        (FORMATS / f"{name}.schema.json").write_bytes(schema_text(name).encode())
    for name, folder in IN_GODOT.items():
        (FORMATS.parents[1] / f"runtimes/godot/addons/camon/{folder}/{name}.schema.json").write_bytes(
            schema_text(name).encode()
        )
