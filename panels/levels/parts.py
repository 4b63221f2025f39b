"""The settings of the active zone, field, rail, target or group."""

import bpy
from bpy.types import Object, PropertyGroup, UILayout

from ...camon_addon.blender.data import versions
from ...camon_addon.blender.data.fields import Group, Rows
from ...camon_addon.blender.data.narrowing import Context, present
from ...camon_addon.blender.properties.access import part_settings
from ...camon_addon.blender.properties.level import CamOnPart
from ...camon_addon.blender.properties.part_roles import FOLLOW, OBJECT_TYPES, PartRole, role_of
from ...operators.levels.editing import list_of
from ..base import aligned, list_with_buttons, paragraph, properties, split_layout
from .level import LevelPanel


class PartPanel(LevelPanel):
    """A sub-panel about the active object, shown when that has this `role`. Subclasses define `draw_part`."""

    role: PartRole

    @classmethod
    def shown_object(cls, context: Context) -> Object | None:
        obj = context.active_object
        return obj if obj and role_of(obj) == cls.role and OBJECT_TYPES.get(cls.role, obj.type) == obj.type else None

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return super().is_shown(context) and cls.shown_object(context) is not None

    def draw_body(self, context: Context, layout: UILayout) -> None:
        obj = present(self.shown_object(context))
        if part_settings(obj).is_too_new:
            paragraph(context, layout, versions.TOO_NEW, "ERROR")
        else:
            self.draw_part(context, split_layout(layout), obj, part_settings(obj))

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        raise NotImplementedError


def part_list(layout: UILayout, obj: Object, rows: Rows[Group]) -> Group | None:
    """Draw the part's list, which holds these rows, and return the active row."""
    owner, name, active = list_of(obj)
    list_with_buttons(layout, "CAMON_UL_pointers", owner, name, active, "camon.part_item")
    return rows[min(getattr(owner, active), len(rows) - 1)] if rows else None


def _draw_pointer(layout: UILayout, owner: PropertyGroup, pointer: str, value: str, with_pointer: bool) -> None:
    """Draw a pointer, and a value that applies only with it or only without it."""
    names = (pointer, value) if bool(getattr(owner, pointer)) == with_pointer else (pointer,)
    aligned(layout, owner, *names)


class CAMON_PT_zone(PartPanel):
    bl_label = "Zone"
    role = "ZONE"

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        layout.prop(part.region, "camera")
        layout.operator("camon.zone_place", icon="VIEW_CAMERA")
        _draw_region(layout, obj)


class CAMON_PT_gradient(PartPanel):
    bl_label = "Gradient Field"
    role = "GRADIENT"

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        aligned(layout, part.region, "start_camera", "end_camera")
        _draw_pointer(layout, part.region, "start_plane", "start_at", with_pointer=False)
        _draw_pointer(layout, part.region, "end_plane", "end_at", with_pointer=False)
        _draw_region(layout, obj)


class CAMON_PT_painting(PartPanel):
    bl_label = "Painted Field"
    role = "PAINTING"

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        if layer := part_list(layout, obj, part.region.layers):
            layout.prop_search(layer, "vertex_group", obj, "vertex_groups")
        layout.operator("camon.field_paint", icon="WPAINT_HLT", depress=obj.mode == "WEIGHT_PAINT")
        layout.prop(part.region, "height")
        _draw_region(layout, obj)


def _draw_region(layout: UILayout, obj: Object) -> None:
    region = part_settings(obj).region
    layout.prop(region, "priority")
    if role_of(obj) != "PAINTING":
        layout.prop(region, "tallness")
    layout.prop(obj, "parent", text="Rides On")
    layout.prop(region, "enabled")


class CAMON_PT_rail(PartPanel):
    bl_label = "Rail"
    role = "RAIL"

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        aligned(layout, part.rail, "distance", "least_distance", "distance_weight")
        aligned(layout, part.rail, "angle", "angle_weight")
        aligned(layout, part.rail, "speed_limit", "travel_weight")
        _draw_pointer(layout, part.rail, "boss", "boss_weight", with_pointer=True)
        _draw_pointer(layout, part.rail, "extras", "extras_weight", with_pointer=True)
        if part.rail.extras and role_of(part.rail.extras) != "GROUP":
            paragraph(context, layout, "Extras must be a group. Add one from the Add menu.", "ERROR")
        layout.prop(part.rail, "spacing")


class CAMON_PT_target(PartPanel):
    bl_label = "Target"
    role = "TARGET"

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        if isinstance(follow := obj.constraints.get(FOLLOW), bpy.types.CopyLocationConstraint):
            layout.prop(follow, "target", text="Follows")
            if follow.target and follow.target.type == "ARMATURE":
                layout.prop_search(follow, "subtarget", present(follow.target.data), "bones", text="Bone")
        properties(layout, part.target, "offset", "radius", "presence")


class CAMON_PT_group(PartPanel):
    bl_label = "Group"
    role = "GROUP"

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        layout.use_property_split = False
        if member := part_list(layout, obj, part.members):
            layout.prop(member, "weight")


CLASSES = (CAMON_PT_zone, CAMON_PT_gradient, CAMON_PT_painting, CAMON_PT_rail, CAMON_PT_target, CAMON_PT_group)
