"""The buttons that steer the solver: matching a view, pins, holds, volumes, the layer and the follow camera."""

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.fields import int_field
from ...camon_addon.blender.data.keys.animation import active_curves
from ...camon_addon.blender.data.keys.clock import Clock
from ...camon_addon.blender.data.narrowing import Context, present
from ...camon_addon.blender.properties.camera_layer import add_layer
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.scene.viewport import viewpoint_of
from ...camon_addon.blender.shots.cameras import existing_camera
from ...camon_addon.blender.shots.stored.holds import add_hold
from ...camon_addon.blender.shots.stored.pins import pin_camera, remove_pins
from ...camon_addon.blender.shots.stored.presets import VALUES
from .. import polls
from ..base import AddRow, Edit, RemoveRow
from . import live_session


class CAMON_OT_match_view(Edit):
    """Set size, view angle and position from how this viewport or its camera frames the subjects now"""

    bl_idname = "camon.match_view"
    bl_label = "Match This View"
    condition = staticmethod(polls.has_subject)

    def edit(self, context: Context, shot: CamOnShot) -> None:
        lazy_imports.shots.alternatives.match_view(shot, context.view_layer, viewpoint_of(context.area, context.scene))


class CAMON_OT_pin_add(Edit):
    """Make the next solve pass through the camera's present pose on this frame"""

    bl_idname = "camon.pin_add"
    bl_label = "Pin Camera Here"
    condition = staticmethod(polls.has_camera)

    def edit(self, context: Context, shot: CamOnShot) -> None:
        context.view_layer.update()
        pin_camera(shot, present(existing_camera(shot)), context.scene.frame_current)


class CAMON_OT_pin_remove(RemoveRow):
    """Free the camera again"""

    bl_idname = "camon.pin_remove"
    bl_label = "Remove Pin"
    rows = "pins"

    index = int_field(name="Index", description="Position in the list, or -1 for all of an alternative's", min=-1)

    def edit(self, context: Context, shot: CamOnShot) -> None:
        if self.index < 0:
            remove_pins(shot, lambda pin: pin.from_alternative)
        else:
            super().edit(context, shot)


class CAMON_OT_hold_add(Edit):
    """Keep the camera from moving or turning for two seconds from the current frame"""

    bl_idname = "camon.hold_add"
    bl_label = "Add Hold"

    def edit(self, context: Context, shot: CamOnShot) -> None:
        add_hold(shot, context.scene.frame_current)


class CAMON_OT_hold_remove(RemoveRow):
    """Let the camera move on these frames again"""

    bl_idname = "camon.hold_remove"
    bl_label = "Remove Hold"
    rows = "holds"


class CAMON_OT_volume_limit_add(AddRow):
    """Keep the camera inside or outside a volume"""

    bl_idname = "camon.volume_limit_add"
    bl_label = "Add Volume"
    rows = "volume_limits"


class CAMON_OT_volume_limit_remove(RemoveRow):
    """Lift this limit"""

    bl_idname = "camon.volume_limit_remove"
    bl_label = "Remove Volume"
    rows = "volume_limits"


class CAMON_OT_layer_add(Edit):
    """Give the camera a layer for shake, roll and your own offsets, which solving never touches"""

    bl_idname = "camon.layer_add"
    bl_label = "Add Layer"
    condition = staticmethod(polls.has_camera)

    def edit(self, context: Context, shot: CamOnShot) -> None:
        shot.camera = camera = present(existing_camera(shot))
        add_layer(camera, context.scene)


class CAMON_OT_follow_key_profile(Edit):
    """Keyframe the weights, so that this profile takes over on the current frame"""

    bl_idname = "camon.follow_key_profile"
    bl_label = "Key Profile Here"

    def edit(self, context: Context, shot: CamOnShot) -> None:
        now = Clock.of(context.scene).time(context.scene.frame_current)
        for name in VALUES["follow"]:
            shot.follow.keyframe_insert(name, frame=now)
        paths = {shot.follow.path_from_id(name) for name in VALUES["follow"]}
        for curve in (curve for curve in active_curves(context.scene) if curve.data_path in paths):
            for key in (key for key in curve.keyframe_points if key.co.x == now):
                key.interpolation = "CONSTANT"


class CAMON_OT_follow_live(Edit):
    """Let the camera follow while you play the timeline or drag the subject. Nothing is keyed"""

    bl_idname = "camon.follow_live"
    bl_label = "Follow Live"
    bl_options = {"INTERNAL"}
    condition = staticmethod(polls.has_subject)

    def edit(self, context: Context, shot: CamOnShot) -> None:
        if live_session.is_live():
            live_session.stop_live()
        else:
            live_session.start_live(shot, context.view_layer)


CLASSES = (
    CAMON_OT_match_view,
    CAMON_OT_pin_add,
    CAMON_OT_pin_remove,
    CAMON_OT_hold_add,
    CAMON_OT_hold_remove,
    CAMON_OT_volume_limit_add,
    CAMON_OT_volume_limit_remove,
    CAMON_OT_layer_add,
    CAMON_OT_follow_key_profile,
    CAMON_OT_follow_live,
)
