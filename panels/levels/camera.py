"""The settings of the active game camera, or of the active zone's."""

from typing import Any

from ...camon_addon.blender.properties.part_roles import role_of
from ..base import paragraph
from .parts import PartPanel, part_list, props


class CameraPanel(PartPanel):
    bl_parent_id = "CAMON_PT_game_camera"
    bl_options = {"DEFAULT_CLOSED"}
    kinds = ("FIXED", "ANIMATED", "DYNAMIC")

    @classmethod
    def subject(cls, context: Any) -> Any:
        obj = context.active_object
        camera = obj.camon.part.region.camera if role_of(obj) == "ZONE" else obj
        is_game_camera = role_of(camera) == "CAMERA" and camera.type == "CAMERA"
        return camera if is_game_camera and camera.camon.part.camera.kind in cls.kinds else None


class CAMON_PT_game_camera(CameraPanel):
    bl_label = "Camera"
    bl_parent_id = "CAMON_PT_level"
    bl_options = set()

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        layout.operator("camon.camera_from_view", icon="VIEW_CAMERA")
        layout.prop(part.camera, "kind")
        layout.prop(part.camera, "target")
        layout.prop(obj.data, "type", text="Lens")
        if obj.data.type == "ORTHO":
            layout.prop(obj.data, "ortho_scale", text="Scale")
        else:
            layout.prop(obj.data, "lens", text="Length")
        layout.prop(obj, "color", text="Colour")
        if part.camera.kind == "ANIMATED":
            animation = part.camera.animation
            for name in ("clock", "loops", "use_range"):
                layout.prop(animation, name)
            props(layout, animation, *("frame_start", "frame_end") * animation.use_range, "rate")


class CAMON_PT_game_camera_limits(CameraPanel):
    bl_label = "Movement"
    bl_options = set()
    kinds = ("DYNAMIC",)

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        dynamics, limits = part.camera.dynamics, ("least_distance", "greatest_distance")
        layout.prop(dynamics, "rail")
        for angle in ("yaw", "pitch"):
            props(
                layout,
                dynamics,
                f"{angle}_mode",
                *[f"{angle}_range"] * (getattr(dynamics, f"{angle}_mode") == "LIMITED"),
            )
        more = {"FREE": (), "FIXED": ("distance",), "LIMITED": limits, "FIT": ("fill", *limits)}
        props(layout, dynamics, "distance_mode", *more[dynamics.distance_mode])


class CAMON_PT_game_camera_safe_zone(CameraPanel):
    bl_label = "Safe Zone"
    kinds = ("DYNAMIC",)

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        props(layout, part.camera.dynamics, "safe_x", "safe_y")
        props(layout, part.camera.dynamics, "safe_width", "safe_height")
        for name in ("look_ahead", "holds_height"):
            layout.prop(part.camera.dynamics, name)


class CAMON_PT_game_camera_damping(CameraPanel):
    bl_label = "Damping"
    kinds = ("DYNAMIC",)

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        props(layout, part.camera.dynamics, *(f"damping_{axis}" for axis in ("sideways", "vertical", "depth", "aim")))
        layout.prop(part.camera.dynamics, "holds_framing")


class CAMON_PT_game_camera_blend(CameraPanel):
    bl_label = "Blend"

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        props(layout, part.camera.blend, "time", "ease_in", "ease_out")
        if obj != context.active_object:
            paragraph(context, layout, "Select the camera for blends from particular cameras.")
            return
        layout.label(text="Except when coming from:")
        if pair := part_list(layout, obj):
            props(layout, pair.blend, "time", "ease_in", "ease_out")


class CAMON_PT_game_camera_effects(CameraPanel):
    bl_label = "Shake and Sway"

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        props(layout, part.camera.effects, "shake", "shake_frequency")
        props(layout, part.camera.effects, "sway", "sway_frequency")


class CAMON_PT_game_camera_override(CameraPanel):
    bl_label = "Override"

    def draw_part(self, context: Any, layout: Any, obj: Any, part: Any) -> None:
        layout.prop(part.camera.override, "event")
        rest = layout.column()
        rest.active = bool(part.camera.override.event)
        for name in ("priority", "duration", "is_on"):
            rest.prop(part.camera.override, name)


CLASSES = (
    *(CAMON_PT_game_camera, CAMON_PT_game_camera_limits, CAMON_PT_game_camera_safe_zone, CAMON_PT_game_camera_damping),
    *(CAMON_PT_game_camera_blend, CAMON_PT_game_camera_effects, CAMON_PT_game_camera_override),
)
