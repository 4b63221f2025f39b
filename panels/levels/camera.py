"""The settings of the active game camera, or of the active zone's."""

from bpy.types import Object, UILayout

from ...camon_addon.blender.data.narrowing import Context, camera_data
from ...camon_addon.blender.properties.access import part_settings
from ...camon_addon.blender.properties.game_camera import CameraKind
from ...camon_addon.blender.properties.level import CamOnPart
from ...camon_addon.blender.properties.part_roles import role_of
from ..base import aligned, paragraph, properties
from .parts import PartPanel, part_list


class CameraPanel(PartPanel):
    """A sub-panel about a game camera, shown when that is of one of these `kinds`."""

    bl_parent_id = "CAMON_PT_game_camera"
    bl_options = {"DEFAULT_CLOSED"}
    kinds: tuple[CameraKind, ...] = ("FIXED", "ANIMATED", "DYNAMIC", "ORBIT")

    @classmethod
    def shown_object(cls, context: Context) -> Object | None:
        obj = context.active_object
        camera = part_settings(obj).region.camera if obj and role_of(obj) == "ZONE" else obj
        return camera if camera and is_game_camera(camera, cls.kinds) else None


def is_game_camera(obj: Object, kinds: tuple[CameraKind, ...]) -> bool:
    return role_of(obj) == "CAMERA" and obj.type == "CAMERA" and part_settings(obj).camera.kind in kinds


class CAMON_PT_game_camera(CameraPanel):
    bl_label = "Camera"
    bl_parent_id = "CAMON_PT_level"
    bl_options = set()

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        layout.operator("camon.camera_from_view", icon="VIEW_CAMERA")
        properties(layout, part.camera, "kind", "target")
        layout.prop(camera_data(obj), "type", text="Lens")
        if camera_data(obj).type == "ORTHO":
            layout.prop(camera_data(obj), "ortho_scale", text="Scale")
        else:
            column = layout.column(align=True)
            column.prop(camera_data(obj), "lens", text="Length")
            column.prop(part.camera, "field_of_view")
        layout.prop(obj, "color", text="Colour")
        if part.camera.kind == "ANIMATED":
            animation = part.camera.animation
            properties(layout, animation, "clock", "loops", "use_range")
            frames = ("frame_start", "frame_end") if animation.use_range else ()
            aligned(layout, animation, *frames, "rate")


class CAMON_PT_game_camera_limits(CameraPanel):
    bl_label = "Movement"
    bl_options = set()
    kinds = ("DYNAMIC",)

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        dynamics, limits = part.camera.dynamics, ("least_distance", "greatest_distance")
        layout.prop(dynamics, "rail")
        for angle in ("yaw", "pitch"):
            ranges = [f"{angle}_range"] if getattr(dynamics, f"{angle}_mode") == "LIMITED" else []
            aligned(layout, dynamics, f"{angle}_mode", *ranges)
        more = {"FREE": (), "FIXED": ("distance",), "LIMITED": limits, "FIT": ("fill", *limits)}
        aligned(layout, dynamics, "distance_mode", *more[dynamics.distance_mode])


class CAMON_PT_game_camera_orbit(CameraPanel):
    bl_label = "Orbit"
    bl_options = set()
    kinds = ("ORBIT",)

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        orbit = part.camera.orbit
        aligned(layout, orbit, "distance", "shoulder", "height")
        aligned(layout, orbit, "least_pitch", "greatest_pitch")
        aligned(layout, orbit, "recentring", "recentring_delay")
        layout.prop(orbit, "damping")
        properties(layout, part.camera.dynamics, "look_ahead", "holds_height")


class CAMON_PT_game_camera_walls(CameraPanel):
    bl_label = "Walls"
    kinds = ("DYNAMIC", "ORBIT")

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        layout.prop(part.camera.walls, "avoids")
        rest = layout.column()
        rest.active = part.camera.walls.avoids and camera_data(obj).type != "ORTHO"
        properties(rest, part.camera.walls, "clearance", "thinnest", "ease_out")


class CAMON_PT_game_camera_safe_zone(CameraPanel):
    bl_label = "Safe Zone"
    kinds = ("DYNAMIC",)

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        aligned(layout, part.camera.dynamics, "safe_x", "safe_y")
        aligned(layout, part.camera.dynamics, "safe_width", "safe_height")
        properties(layout, part.camera.dynamics, "look_ahead", "holds_height")


class CAMON_PT_game_camera_damping(CameraPanel):
    bl_label = "Damping"
    kinds = ("DYNAMIC",)

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        aligned(layout, part.camera.dynamics, "damping_sideways", "damping_vertical", "damping_depth", "damping_aim")
        layout.prop(part.camera.dynamics, "holds_framing")


class CAMON_PT_game_camera_blend(CameraPanel):
    bl_label = "Blend"

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        aligned(layout, part.camera.blend, "time", "ease_in", "ease_out")
        if obj != context.active_object:
            paragraph(context, layout, "Select the camera for blends from particular cameras.")
            return
        layout.label(text="Except when coming from:")
        if pair := part_list(layout, obj, part.camera.transitions):
            aligned(layout, pair.blend, "time", "ease_in", "ease_out")


class CAMON_PT_game_camera_effects(CameraPanel):
    bl_label = "Shake and Sway"

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        aligned(layout, part.camera.effects, "shake", "shake_frequency")
        aligned(layout, part.camera.effects, "sway", "sway_frequency")


class CAMON_PT_game_camera_override(CameraPanel):
    bl_label = "Override"

    def draw_part(self, context: Context, layout: UILayout, obj: Object, part: CamOnPart) -> None:
        layout.prop(part.camera.override, "event")
        rest = layout.column()
        rest.active = bool(part.camera.override.event)
        properties(rest, part.camera.override, "priority", "duration", "is_on")


CLASSES = (
    *(CAMON_PT_game_camera, CAMON_PT_game_camera_limits, CAMON_PT_game_camera_orbit, CAMON_PT_game_camera_walls),
    *(CAMON_PT_game_camera_safe_zone, CAMON_PT_game_camera_damping),
    *(CAMON_PT_game_camera_blend, CAMON_PT_game_camera_effects, CAMON_PT_game_camera_override),
)
