"""The panels that correct a solved shot: pins, solving a part again, and the camera's layer."""

from bpy.types import UILayout

from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.properties.access import object_settings
from ...camon_addon.blender.properties.camera_layer import layer_of
from ...camon_addon.blender.properties.shot import CamOnShot
from ..base import ShotPanel, aligned, properties


class CAMON_PT_pins(ShotPanel):
    bl_label = "Pins and Parts"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        layout.operator("camon.pin_add", icon="PINNED")
        column = layout.column(align=True)
        for index, pin in ((index, pin) for index, pin in enumerate(shot.pins) if not pin.from_alternative):
            row = column.row(align=True)
            row.operator("camon.go_to_frame", text=f"Frame {pin.frame}").frame = pin.frame
            row.operator("camon.pin_remove", text="", icon="X").index = index
        if any(pin.from_alternative for pin in shot.pins):
            column.operator(
                "camon.pin_remove",
                text="Release the Set-Up" if shot.result.set_up_goals else "Release the Alternative",
                icon="X",
            ).index = -1
        layout.separator()
        aligned(layout, shot, "part_start", "part_end")
        layout.operator("camon.solve_part")


class CAMON_PT_layer(ShotPanel):
    bl_label = "Shake, Roll and Offset"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        layer = layer_of(shot.camera) if shot.camera else None
        if layer is None:
            layout.operator("camon.layer_add", icon="ADD")
            return
        layout.use_property_decorate = True
        properties(layout, object_settings(layer), "shake", "shake_period")
        channels = {"rotation_euler": ("Tilt", "Pan", "Roll"), "location": ("Right", "Up", "Back")}
        for path, labels in channels.items():
            column = layout.column(align=True)
            for index, label in enumerate(labels):
                column.prop(layer, path, index=index, text=label)


CLASSES = (CAMON_PT_pins, CAMON_PT_layer)
