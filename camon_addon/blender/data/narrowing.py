"""Telling the type checker what Blender's stubs leave open: that a pointer is set, and what it points to."""

from typing import TYPE_CHECKING, TypeVar, cast

import bpy

Value = TypeVar("Value")

if TYPE_CHECKING:

    class Context:
        """`bpy.types.Context`, whose stub has the wrong types for these members."""

        scene: bpy.types.Scene
        view_layer: bpy.types.ViewLayer
        collection: bpy.types.Collection
        window_manager: bpy.types.WindowManager
        window: bpy.types.Window | None
        screen: bpy.types.Screen | None
        workspace: bpy.types.WorkSpace | None
        area: bpy.types.Area | None
        region: bpy.types.Region
        region_data: bpy.types.RegionView3D
        space_data: bpy.types.Space | None
        preferences: bpy.types.Preferences
        tool_settings: bpy.types.ToolSettings
        mode: str
        active_object: bpy.types.Object | None
        object: bpy.types.Object | None
        selected_objects: list[bpy.types.Object]
        evaluated_depsgraph_get = bpy.context.evaluated_depsgraph_get
        temp_override = bpy.context.temp_override

else:
    Context = bpy.types.Context


def typed_context(context: bpy.types.Context | None = None) -> Context:
    """The context that Blender has passed, or else the current one."""
    return cast(Context, context or bpy.context)


def present(value: Value | None) -> Value:
    """Return a value that the stubs call optional but that is always set here, such as a mesh object's data."""
    assert value is not None
    return value


def instance_of(kind: type[Value], value: object) -> Value:
    assert isinstance(value, kind), value
    return value


def camera_data(obj: bpy.types.Object) -> bpy.types.Camera:
    return instance_of(bpy.types.Camera, obj.data)


def mesh_of(obj: bpy.types.Object) -> bpy.types.Mesh:
    return instance_of(bpy.types.Mesh, obj.data)
