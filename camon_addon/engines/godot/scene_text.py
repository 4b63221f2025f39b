"""Godot's text formats: project.godot, .import and .tscn."""

from collections.abc import Mapping

import numpy as np

from ...geometry.arrays import Floats
from ...geometry.glb import y_up


class GodotCode(str):
    """An expression in Godot's syntax, which is written as it is. Other text is quoted."""


def literal(value: object) -> str:
    if isinstance(value, GodotCode):
        return value
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r") + '"'
    if isinstance(value, float):
        return repr(round(float(value), 7) + 0.0)
    return str(value).lower()


def call(name: str, *arguments: object) -> GodotCode:
    return GodotCode(f"{name}({', '.join(map(literal, arguments))})")


def transform(matrix: Floats) -> GodotCode:
    """Return a matrix in Blender's axes as Godot's Transform3D."""
    turned = y_up(matrix)
    return call("Transform3D", *np.ravel(turned[:3, :3]).tolist(), *turned[:3, 3].tolist())


def section(tag: str, values: Mapping[str, object], **attributes: object) -> str:
    head = " ".join([tag, *(f"{key}={literal(value)}" for key, value in attributes.items())])
    return "".join([f"[{head}]\n", *(f"{key} = {literal(value)}\n" for key, value in values.items())])


class SceneText:
    """Builds the text of a .tscn file."""

    def __init__(self) -> None:
        self._external: list[str] = []
        self._internal: list[str] = []
        self._nodes: list[str] = []

    def external(self, kind: str, path: str) -> GodotCode:
        key = str(len(self._external) + 1)
        self._external.append(section("ext_resource", {}, type=kind, path=path, id=key))
        return call("ExtResource", key)

    def internal(self, kind: str, **values: object) -> GodotCode:
        key = f"{kind}_{len(self._internal) + 1}"
        self._internal.append(section("sub_resource", values, type=kind, id=key))
        return call("SubResource", key)

    def node(self, path: str, kind: str, links: Mapping[str, str] | None = None, **values: object) -> None:
        """Add a node; the first is the root. `kind` is a class or a scene, and `links` are paths to other nodes."""
        parent, _, name = path.rpartition("/")
        attributes = {"name": name} | ({} if isinstance(kind, GodotCode) else {"type": kind})
        attributes |= {"parent": parent or "."} if self._nodes else {}
        attributes |= {"node_paths": call("PackedStringArray", *links)} if links else {}
        attributes |= {"instance": kind} if isinstance(kind, GodotCode) else {}
        values |= {key: call("NodePath", target) for key, target in (links or {}).items()}
        self._nodes.append(section("node", values, **attributes))

    def text(self) -> str:
        return "\n".join([section("gd_scene", {}, format=3), *self._external, *self._internal, *self._nodes])
