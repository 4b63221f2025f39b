"""The base classes of CamOn's panels, and the widgets that they share.

The classes take Blender's `context`, and hand the typed `Context` and the layout on to their subclasses.
"""

import textwrap
from typing import TYPE_CHECKING, Generic

import bpy
from bpy.types import Panel, PropertyGroup, UILayout, UIList

from ..camon_addon.blender.data.fields import Group
from ..camon_addon.blender.data.narrowing import Context, present, typed_context
from ..camon_addon.blender.properties import scene_checks, shot_queries
from ..camon_addon.blender.properties.access import scene_settings
from ..camon_addon.blender.properties.shot import CamOnShot, Job
from ..operators.long_running import LongRunning

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems as Icon
else:
    Icon = str

CHARACTER_WIDTH = 6.3  # pixels at the interface's default scale, a little on the wide side
MARGINS = 75


class Sidebar(Panel):
    """A panel in the sidebar's CamOn tab. Subclasses define `draw_body`, and `is_shown` if it is not always shown."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "CamOn"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return cls.is_shown(typed_context(context))

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return True

    def draw(self, context: bpy.types.Context) -> None:
        self.draw_body(typed_context(context), present(self.layout))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        raise NotImplementedError


class JobPanel(Sidebar):
    """A panel of shots, levels or impostors. It shows while its `job` is picked, but not in a newer CamOn's file."""

    job: Job

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return scene_settings(context.scene).job == cls.job and not scene_checks.is_too_new(context.scene)


class ShotPanel(Sidebar):
    """A sub-panel about the active shot. Subclasses define `draw_shot`, and `applies_to` if only some shots have it."""

    bl_parent_id = "CAMON_PT_solve"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        shot = shot_queries.active_shot(context.scene)
        return shot is not None and cls.applies_to(shot)

    @classmethod
    def applies_to(cls, shot: CamOnShot) -> bool:
        return True

    def draw_body(self, context: Context, layout: UILayout) -> None:
        self.draw_shot(context, split_layout(layout), present(shot_queries.active_shot(context.scene)))

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        raise NotImplementedError


class ItemList(UIList, Generic[Group]):
    """A list whose rows are property groups of one class. Subclasses define `draw_row`."""

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: UILayout,
        data: object,
        item: Group | None,
        icon: int | None,
        active_data: object,
        active_property: str | None,
        index: int | None,
        flt_flag: int | None,
    ) -> None:
        self.draw_row(layout, present(item))

    def draw_row(self, layout: UILayout, item: Group) -> None:
        raise NotImplementedError


class CAMON_UL_pointers(ItemList[PropertyGroup]):
    """A list whose rows each show one pointer, such as a camera, a target or an action."""

    def draw_row(self, layout: UILayout, item: PropertyGroup) -> None:
        row = layout.row(align=True)
        row.label(text="", icon="DOT")  # somewhere to click that only makes the row active
        for name in ("source", "camera", "target", "object", "action"):
            if hasattr(item, name):
                row.prop(item, name, text="")


def split_layout(layout: UILayout) -> UILayout:
    layout.use_property_split, layout.use_property_decorate = True, False
    return layout


def wrapped(context: Context, text: str) -> list[str]:
    """Split text into lines that fit the sidebar, since Blender clips long labels."""
    scale = context.preferences.system.ui_scale or 1
    return textwrap.wrap(text, max(16, int((context.region.width / scale - MARGINS) / CHARACTER_WIDTH)))


def paragraph(context: Context, layout: UILayout, text: str, icon: Icon = "INFO") -> None:
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(wrapped(context, text)):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def list_with_buttons(
    layout: UILayout, list_type: str, owner: PropertyGroup, items: str, active: str, operator: str
) -> UILayout:
    """Draw a list with `<operator>_add` and `<operator>_remove` beside it. Return the column of those buttons."""
    row = layout.row()
    row.template_list(list_type, items, owner, items, owner, active, rows=3)  # by its id, each scrolls by itself
    buttons = row.column(align=True)
    buttons.operator(f"{operator}_add", icon="ADD", text="")
    buttons.operator(f"{operator}_remove", icon="REMOVE", text="")
    return buttons


def properties(layout: UILayout, owner: PropertyGroup, *names: str) -> None:
    for name in names:
        layout.prop(owner, name)


def aligned(layout: UILayout, owner: PropertyGroup, *names: str) -> None:
    """Draw properties that belong together in one column, with no gaps."""
    properties(layout.column(align=len(names) > 1), owner, *names)


def automatic_value(layout: UILayout, owner: PropertyGroup, name: str, label: str) -> None:
    """Draw an Automatic checkbox, and the value itself when that is off."""
    row, is_set = layout.row(heading=label), getattr(owner, f"use_{name}")
    row.prop(owner, f"use_{name}", text="" if is_set else "Automatic", invert_checkbox=True)
    if is_set:
        row.prop(owner, name, text="")


def optional_value(layout: UILayout, owner: PropertyGroup, name: str, label: str, switch: str = "") -> None:
    """Draw a value beside the checkbox that turns it on, which is `use_<name>` unless `switch` names another."""
    row, switch = layout.row(heading=label), switch or f"use_{name}"
    row.prop(owner, switch, text="")
    value = row.row()
    value.active = getattr(owner, switch)
    value.prop(owner, name, text="")


def main_button(layout: UILayout) -> UILayout | None:
    """Return the row for a job's main button, or None after drawing the running work's progress in its place."""
    row = layout.row(align=True)
    row.scale_y = 1.4
    if progress := LongRunning.running:
        row.progress(factor=progress.fraction, text=progress.stage)
    return None if progress else row


def preset_row(layout: UILayout, menu: str, operator: str, text: str) -> None:
    row = layout.row(align=True)
    row.menu(menu, text=text, icon="PRESET")
    row.operator(operator, text="", icon="ADD")
    row.operator(operator, text="", icon="REMOVE").remove_active = True
