"""Adding parts to the level, and making parts of existing objects."""

from typing import Any

from mathutils import Vector

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.fields import enum_field
from ...camon_addon.blender.data.units import metres_per_unit
from ...camon_addon.blender.properties import part_roles, shot_queries
from ...camon_addon.core.errors import CamOnError
from .. import polls
from ..polls import in_object_mode
from .base import Adding, camera_for

BOX = (6, 6, 3)  # metres
CAMERA_OFFSET = (0, -6, 3)


class CAMON_OT_zone_add(Adding):
    """Add a box zone at the 3D cursor. It uses the selected game camera, or gets a new one"""

    bl_idname = "camon.zone_add"
    bl_label = "Box Zone"

    def add(self, context: Any) -> list[Any]:
        size = Vector(BOX) / metres_per_unit(context.scene)
        zone = lazy_imports.levels.creating.new_box(
            context.scene, "Zone", "ZONE", context.scene.cursor.location, size[:]
        )
        zone.camon.part.region.camera = camera_for(context, zone)
        return [zone]


class CAMON_OT_field_add(Adding):
    """Add a field at the 3D cursor that blends cameras by where the player is. It uses the selected game cameras"""

    bl_idname = "camon.field_add"
    bl_label = "Add Field"

    kind = enum_field(
        name="Kind",
        description="What gives the weights",
        items=[("GRADIENT", "Gradient", "A box, with two planes"), ("PAINTING", "Painted", "A floor to weight-paint")],
    )

    def add(self, context: Any) -> list[Any]:
        scene, creating, size = (
            context.scene,
            lazy_imports.levels.creating,
            Vector(BOX) / metres_per_unit(context.scene),
        )
        cameras = [obj for obj in context.view_layer.objects.selected if part_roles.role_of(obj) == "CAMERA"]
        cameras.sort(key=lambda camera: camera.matrix_world.translation.x)
        if self.kind == "GRADIENT":
            field = creating.new_box(scene, "Field", "GRADIENT", scene.cursor.location, size)
        else:
            field = creating.new_floor(scene, "Painted Field", scene.cursor.location, size)
        context.view_layer.update()
        cameras += [creating.camera_over(scene, field, side) for side in (-1, 1)[len(cameras) :]]
        if self.kind == "GRADIENT":
            field.camon.part.region.start_camera, field.camon.part.region.end_camera = cameras[0], cameras[-1]
        else:
            for camera in cameras:
                creating.add_layer(field, camera, float(camera == cameras[0]))
        return [field]


class CAMON_OT_game_camera_add(Adding):
    """Add a game camera that looks at the 3D cursor. Selected zones that have no camera take it"""

    bl_idname = "camon.game_camera_add"
    bl_label = "Add Game Camera"

    kind = enum_field(
        name="Kind",
        description="How it behaves",
        items=[
            ("FIXED", "Fixed", "It stays as it is"),
            ("ANIMATED", "Animated", "It plays its keys"),
            ("DYNAMIC", "Dynamic", "It follows the player at a fixed angle"),
            ("OVERRIDE", "Override", "An event switches it on, to look at a point of interest"),
        ],
    )

    def add(self, context: Any) -> list[Any]:
        scene, creating, point = context.scene, lazy_imports.levels.creating, context.scene.cursor.location
        name, offset = f"{self.kind.title()} Camera", Vector(CAMERA_OFFSET) / metres_per_unit(context.scene)
        camera = creating.new_camera(scene, name, self.kind.replace("OVERRIDE", "DYNAMIC"), point + offset, point)
        settings = camera.camon.part.camera
        if self.kind == "OVERRIDE":
            settings.override.event, settings.target = "look", creating.new_target(scene, "Point of Interest", point)
            return [camera]
        if self.kind == "DYNAMIC":
            dynamics = settings.dynamics
            dynamics.yaw_mode = dynamics.pitch_mode = dynamics.distance_mode = "FIXED"
            dynamics.distance = offset.length
        for zone in context.view_layer.objects.selected:
            if part_roles.role_of(zone) == "ZONE" and zone.is_editable and zone.camon.part.region.camera is None:
                zone.camon.part.region.camera = camera
        return [camera]


class CAMON_OT_target_add(Adding):
    """Add a target that follows the selected character or bone. With nothing selected, add one at the 3D cursor"""

    bl_idname = "camon.target_add"
    bl_label = "Target"

    @staticmethod
    def condition(operator: Any, context: Any) -> bool:
        return polls.can_edit(operator, context) if context.mode == "POSE" else in_object_mode(operator, context)

    def run(self, context: Any) -> None:
        if context.mode == "POSE":
            self.add(context)  # the rig stays active, and so in Pose Mode
        else:
            super().run(context)

    def add(self, context: Any) -> list[Any]:
        scene, creating = context.scene, lazy_imports.levels.creating
        if bone := context.mode == "POSE" and context.active_pose_bone:
            return [creating.new_target(scene, f"{bone.name} Target", follows=bone.id_data, bone=bone.name)]
        characters = [obj for obj in polls.selected_characters(context) if part_roles.role_of(obj) == "NONE"]
        targets = [creating.target_on(context.view_layer, character) for character in characters]
        return targets or [creating.new_target(scene, "Target", scene.cursor.location)]


class CAMON_OT_group_add(Adding):
    """Add a group of the selected characters and targets, for a camera to frame together"""

    bl_idname = "camon.group_add"
    bl_label = "Group"

    def add(self, context: Any) -> list[Any]:
        members = [obj for obj in polls.selected_characters(context) if part_roles.role_of(obj) in ("NONE", "TARGET")]
        return [lazy_imports.levels.creating.new_group(context.scene, "Group", members, context.scene.cursor.location)]


class CAMON_OT_rail_from_shot(Adding):
    """Make a rail of the active shot's solved path, with a game camera on it"""

    bl_idname = "camon.rail_from_shot"
    bl_label = "Rail From Solved Shot"

    @staticmethod
    def condition(operator: Any, context: Any) -> bool:
        shot = shot_queries.active_shot(context.scene)
        return in_object_mode(operator, context) and polls.require(
            operator, shot and shot.result.digest, "Solve a shot first"
        )

    def add(self, context: Any) -> list[Any]:
        return list(lazy_imports.levels.creating.rail_from_shot(shot_queries.active_shot(context.scene)))


class CAMON_OT_part_assign(Adding):
    bl_idname = "camon.part_assign"
    bl_label = "Use Selected As"
    bl_description = "Make the selected objects part of the level. Meshes and curves no longer render"

    role = enum_field(
        name="Role",
        description="What the objects become",
        items=[
            ("ZONE", "Zone", "Any closed mesh"),
            ("GRADIENT", "Gradient Field", "Any closed mesh"),
            ("PAINTING", "Painted Field", "A floor mesh. Duplicate a floor that should stay visible"),
            ("RAIL", "Rail", "A Bézier, NURBS or poly curve"),
            ("CAMERA", "Game Camera", "Any camera"),
            ("NONE", "Ordinary Object", "No longer part of the level"),
        ],
    )

    def add(self, context: Any) -> list[Any]:
        selected, wanted = list(context.view_layer.objects.selected), part_roles.OBJECT_TYPES.get(self.role)
        fitting = sorted(
            (obj for obj in selected if wanted in (None, obj.type)), key=lambda obj: obj != context.active_object
        )
        if not fitting:
            raise CamOnError(f"No {(wanted or 'object').lower()} is selected. Select one, and try again.")
        for obj in fitting:
            part_roles.check_can_change(obj)
        for obj in fitting:
            if wanted:
                part_roles.adopt(obj, self.role, context.scene)
            else:
                part_roles.release(obj)
            if self.role == "ZONE" and obj.camon.part.region.camera is None:
                obj.camon.part.region.camera = camera_for(context, obj)
        return fitting


CLASSES = (
    *(CAMON_OT_zone_add, CAMON_OT_field_add, CAMON_OT_game_camera_add, CAMON_OT_target_add, CAMON_OT_group_add),
    *(CAMON_OT_rail_from_shot, CAMON_OT_part_assign),
)
