"""CamOn's entries in the Add, Import and Export menus."""

import bpy
from bpy.types import Context, Menu

from ...camon_addon.blender.data.narrowing import present


class CAMON_MT_add(Menu):
    bl_label = "CamOn"

    def draw(self, context: Context) -> None:
        layout = present(self.layout)
        layout.operator_context = "INVOKE_REGION_WIN"
        layout.operator("camon.zone_draw", icon="GREASEPENCIL")
        layout.operator("camon.zone_add", icon="MESH_CUBE")
        layout.separator()
        for kind in ("FIXED", "ANIMATED", "DYNAMIC", "ORBIT", "OVERRIDE"):
            layout.operator("camon.game_camera_add", text=f"{kind.title()} Camera", icon="CAMERA_DATA").kind = kind
        layout.separator()
        layout.operator("camon.rail_draw", icon="CURVE_BEZCURVE")
        layout.operator("camon.rail_from_shot", icon="ANIM")
        layout.separator()
        layout.operator("camon.field_add", text="Gradient Field", icon="NODE_TEXTURE").kind = "GRADIENT"
        layout.operator("camon.field_add", text="Painted Field", icon="WPAINT_HLT").kind = "PAINTING"
        layout.separator()
        layout.operator("camon.target_add", icon="CON_TRACKTO")
        layout.operator("camon.group_add", icon="COMMUNITY")
        layout.separator()
        layout.operator_menu_enum("camon.part_assign", "role")


def _in_add(menu: Menu, _context: Context) -> None:
    present(menu.layout).menu("CAMON_MT_add", icon="VIEW_CAMERA")


def _in_import(menu: Menu, _context: Context) -> None:
    present(menu.layout).operator("camon.level_import", text="CamOn Level (.camon.json)")


def _in_export(menu: Menu, _context: Context) -> None:
    present(menu.layout).operator("camon.level_export", text="CamOn Level (.camon.json)")
    present(menu.layout).operator("camon.godot_export", text="CamOn Godot Project")


ENTRIES = {"VIEW3D_MT_add": _in_add, "TOPBAR_MT_file_import": _in_import, "TOPBAR_MT_file_export": _in_export}


def register() -> None:
    for menu, entry in ENTRIES.items():
        getattr(bpy.types, menu).append(entry)


def unregister() -> None:
    for menu, entry in ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
