"""What the gizmos for directing share: when they show, and their buttons."""

from typing import Literal

import bpy
from bpy.types import Gizmo, GizmoGroup, KeyConfig, KeyMap
from mathutils import Matrix

from ...camon_addon.blender.data.narrowing import Context, present, typed_context
from ...camon_addon.blender.properties import scene_checks, shot_queries
from ...camon_addon.blender.properties.access import scene_settings
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.geometry.arrays import Floats
from ...operators.long_running import LongRunning
from ..base import Icon

IDLE, ACTIVE = (0.25, 0.75, 1.0), (1.0, 0.85, 0.3)


class Handles(GizmoGroup):
    """Gizmos for the active shot, placed in pixels. Subclasses define `applies_to` and `place`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"PERSISTENT", "SCALE", "SHOW_MODAL_ALL"}
    takes: Literal["CLICK_DRAG", "PRESS"] = "CLICK_DRAG"  # so that a click still selects what is under a handle

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        typed = typed_context(context)
        settings = scene_settings(typed.scene)
        if settings.job != "SHOTS" or LongRunning.running or scene_checks.is_too_new(typed.scene):
            return False
        shot = shot_queries.active_shot(typed.scene)
        return bool(shot and shot.result.digest and not shot.locked and cls.applies_to(typed, shot))

    @classmethod
    def setup_keymap(cls, keyconfig: KeyConfig) -> KeyMap:
        keymap = keyconfig.keymaps.new(name=cls.bl_label, space_type="VIEW_3D", region_type="WINDOW")
        if not keymap.keymap_items:
            keymap.keymap_items.new("gizmogroup.gizmo_tweak", "LEFTMOUSE", cls.takes, any=True)
        return keymap

    @classmethod
    def applies_to(cls, context: Context, shot: CamOnShot) -> bool:
        raise NotImplementedError

    def draw_prepare(self, context: bpy.types.Context) -> None:
        if shot := shot_queries.active_shot(typed_context(context).scene):
            self.place(typed_context(context), shot)

    def place(self, context: Context, shot: CamOnShot) -> None:
        raise NotImplementedError

    def add_button(self, operator: str, radius: float, icon: Icon = "NONE", **arguments: object) -> Gizmo:
        """Add one of Blender's round buttons."""
        button = self.add_gizmo("GIZMO_GT_button_2d", operator, **arguments)
        options = {"icon": icon, "draw_options": {"BACKDROP", "OUTLINE"}, "show_drag": False}
        for name, value in options.items():
            setattr(button, name, value)
        button.scale_basis = radius
        button.color = IDLE if icon == "NONE" else (0.1, 0.1, 0.1)
        button.color_highlight = ACTIVE if icon == "NONE" else (0.45, 0.45, 0.45)
        return button

    def add_gizmo(self, kind: str, operator: str, **arguments: object) -> Gizmo:
        gizmo = self.gizmos.new(kind)
        gizmo.alpha, gizmo.alpha_highlight, gizmo.use_draw_modal = 0.8, 1.0, True
        properties = present(gizmo.target_set_operator(operator))
        for name, value in arguments.items():
            setattr(properties, name, value)
        return gizmo


def move_to(gizmo: Gizmo, pixel: Floats | None) -> None:
    """Put a button on a pixel of the region, or hide it."""
    gizmo.hide = pixel is None
    if pixel is not None:
        gizmo.matrix_basis = Matrix.Translation((pixel[0], pixel[1], 0))
