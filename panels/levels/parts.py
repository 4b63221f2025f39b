"""The settings of the active zone, field, rail, target or group."""

from typing import Any

from ...camon_addon.blender.data import versions
from ...camon_addon.blender.properties.part_roles import FOLLOW, OBJECT_TYPES, role_of
from ...operators.levels.editing import list_of
from ..base import ItemList, list_with_buttons, paragraph, split_layout
from .level import LevelPanel


class PartPanel(LevelPanel):
    roles: tuple[str, ...] = ()

    @classmethod
    def subject(cls, context: Any) -> Any:
        obj = context.active_object
        return obj if role_of(obj) in cls.roles and OBJECT_TYPES.get(role_of(obj), obj.type) == obj.type else None

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.subject(context) is not None

    def draw(self, context: Any) -> None:
        obj = self.subject(context)
        if obj.camon.part.format_version > versions.FORMAT_VERSION:
            paragraph(context, self.layout, versions.TOO_NEW, "ERROR")
        else:
            self.draw_part(context, split_layout(self.layout), obj, obj.camon.part)

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        raise NotImplementedError


class CAMON_UL_part_items(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        row = layout.row(align=True)
        row.label(text="", icon="DOT")  # somewhere to click that only makes the row active
        for name in ("source", "camera", "target"):
            if hasattr(item, name):
                row.prop(item, name, text="")


def part_list(layout: Any, obj: Any) -> Any:
    """Returns the active row."""
    owner, name, active = list_of(obj)
    list_with_buttons(layout, "CAMON_UL_part_items", owner, name, active, "camon.part_item")
    items = getattr(owner, name)
    return items[min(getattr(owner, active), len(items) - 1)] if items else None


def props(layout: Any, owner: Any, *names: str) -> None:
    column = layout.column(align=len(names) > 1)
    for name in names:
        column.prop(owner, name)


class CAMON_PT_zone(PartPanel):
    bl_label = "Zone"
    roles = ("ZONE",)

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        layout.prop(part.region, "camera")
        layout.operator("camon.zone_place", icon="VIEW_CAMERA")
        _draw_region(layout, obj)


class CAMON_PT_gradient(PartPanel):
    bl_label = "Gradient Field"
    roles = ("GRADIENT",)

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        props(layout, part.region, "start_camera", "end_camera")
        for side in ("start", "end"):
            props(
                layout, part.region, f"{side}_plane", *[f"{side}_at"] * (getattr(part.region, f"{side}_plane") is None)
            )
        _draw_region(layout, obj)


class CAMON_PT_painting(PartPanel):
    bl_label = "Painted Field"
    roles = ("PAINTING",)

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        if layer := part_list(layout, obj):
            layout.prop_search(layer, "vertex_group", obj, "vertex_groups")
        layout.operator("camon.field_paint", icon="WPAINT_HLT", depress=obj.mode == "WEIGHT_PAINT")
        layout.prop(part.region, "height")
        _draw_region(layout, obj)


def _draw_region(layout: Any, obj: Any) -> None:
    region = obj.camon.part.region
    layout.prop(region, "priority")
    if role_of(obj) != "PAINTING":
        layout.prop(region, "tallness")
    layout.prop(obj, "parent", text="Rides On")
    layout.prop(region, "enabled")


class CAMON_PT_rail(PartPanel):
    bl_label = "Rail"
    roles = ("RAIL",)

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        props(layout, part.rail, "distance", "least_distance", "distance_weight")
        props(layout, part.rail, "angle", "angle_weight")
        props(layout, part.rail, "speed_limit", "travel_weight")
        props(layout, part.rail, "boss", *["boss_weight"] * bool(part.rail.boss))
        props(layout, part.rail, "extras", *["extras_weight"] * bool(part.rail.extras))
        if part.rail.extras and role_of(part.rail.extras) != "GROUP":
            paragraph(context, layout, "Extras must be a group. Add one from the Add menu.", "ERROR")
        layout.prop(part.rail, "spacing")


class CAMON_PT_target(PartPanel):
    bl_label = "Target"
    roles = ("TARGET",)

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        if follow := obj.constraints.get(FOLLOW):
            layout.prop(follow, "target", text="Follows")
            if follow.target and follow.target.type == "ARMATURE":
                layout.prop_search(follow, "subtarget", follow.target.data, "bones", text="Bone")
        for name in ("offset", "radius", "presence"):
            layout.prop(part.target, name)


class CAMON_PT_group(PartPanel):
    bl_label = "Group"
    roles = ("GROUP",)

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        layout.use_property_split = False
        if member := part_list(layout, obj):
            layout.prop(member, "weight")


CLASSES = (
    CAMON_UL_part_items,
    CAMON_PT_zone,
    CAMON_PT_gradient,
    CAMON_PT_painting,
    CAMON_PT_rail,
    CAMON_PT_target,
    CAMON_PT_group,
)
