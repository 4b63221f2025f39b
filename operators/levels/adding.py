"""Adding parts to the level, and making parts of existing objects."""

from typing import Literal

import bpy
from bpy.types import Object, Operator
from mathutils import Vector

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.fields import Field, choice_field
from ...camon_addon.blender.data.narrowing import Context, instance_of, present
from ...camon_addon.blender.data.units import metres_per_unit
from ...camon_addon.blender.properties import part_roles, shot_queries
from ...camon_addon.blender.properties.access import part_settings
from ...camon_addon.blender.properties.game_camera import CameraKind
from ...camon_addon.blender.properties.part_roles import PartRole
from ...camon_addon.core.errors import CamOnError
from .. import polls
from .base import Adding, give_camera, selected_parts

BOX = (6, 6, 3)  # metres
CAMERA_OFFSET = (0, -6, 3)


class CAMON_OT_zone_add(Adding):
    """Add a box zone at the 3D cursor. It uses the selected game camera, or gets a new one"""

    bl_idname = "camon.zone_add"
    bl_label = "Box Zone"

    def add(self, context: Context) -> list[Object]:
        scene, size = context.scene, Vector(BOX) / metres_per_unit(context.scene)
        zone = lazy_imports.levels.creating.new_box(scene, "Zone", "ZONE", scene.cursor.location[:], size[:])
        give_camera(context, zone)
        return [zone]


class CAMON_OT_field_add(Adding):
    """Add a field at the 3D cursor that blends cameras by where the player is. It uses the selected game cameras"""

    bl_idname = "camon.field_add"
    bl_label = "Add Field"

    kind = choice_field(
        "Kind",
        "What gives the weights",
        ("GRADIENT", "Gradient", "A box, with two planes"),
        ("PAINTING", "Painted", "A floor to weight-paint"),
    )

    def add(self, context: Context) -> list[Object]:
        scene, creating = context.scene, lazy_imports.levels.creating
        size = (Vector(BOX) / metres_per_unit(scene))[:]
        cameras = sorted(selected_parts(context, "CAMERA"), key=lambda camera: camera.matrix_world.translation.x)
        if self.kind == "GRADIENT":
            field = creating.new_box(scene, "Field", "GRADIENT", scene.cursor.location[:], size)
        else:
            field = creating.new_floor(scene, "Painted Field", scene.cursor.location[:], size)
        context.view_layer.update()
        cameras += [creating.camera_over(scene, field, side) for side in (-1, 1)[len(cameras) :]]
        if self.kind == "GRADIENT":
            region = part_settings(field).region
            region.start_camera, region.end_camera = cameras[0], cameras[-1]
        else:
            for camera in cameras:
                creating.add_layer(field, camera, float(camera == cameras[0]))
        return [field]


class CAMON_OT_game_camera_add(Adding):
    """Add a game camera that looks at the 3D cursor. Selected zones that have no camera take it"""

    bl_idname = "camon.game_camera_add"
    bl_label = "Add Game Camera"

    kind: Field[CameraKind | Literal["OVERRIDE"]] = choice_field(
        "Kind",
        "How it behaves",
        ("FIXED", "Fixed", "It stays as it is"),
        ("ANIMATED", "Animated", "It plays its keys"),
        ("DYNAMIC", "Dynamic", "It follows the player at a fixed angle"),
        ("OVERRIDE", "Override", "An event switches it on, to look at a point of interest"),
        ("ORBIT", "Orbit", "The stick turns it. It starts as a copy of the default camera, if that is one"),
    )

    def add(self, context: Context) -> list[Object]:
        scene, creating, point = context.scene, lazy_imports.levels.creating, context.scene.cursor.location
        kind = "DYNAMIC" if self.kind == "OVERRIDE" else self.kind
        name, offset = f"{self.kind.title()} Camera", Vector(CAMERA_OFFSET) / metres_per_unit(context.scene)
        camera = creating.new_camera(scene, name, kind, (point + offset)[:], point[:])
        if kind == "ORBIT":
            creating.set_up_orbit(camera, scene)
        settings = part_settings(camera).camera
        if self.kind == "OVERRIDE":
            settings.override.event, settings.target = "look", creating.new_target(scene, "Point of Interest", point[:])
            return [camera]
        if self.kind == "DYNAMIC":
            dynamics = settings.dynamics
            dynamics.yaw_mode = dynamics.pitch_mode = dynamics.distance_mode = "FIXED"
            dynamics.distance = offset.length
        for zone in selected_parts(context, "ZONE"):
            if zone.is_editable and part_settings(zone).region.camera is None:
                part_settings(zone).region.camera = camera
        return [camera]


class CAMON_OT_target_add(Adding):
    """Add a target that follows the selected character or bone. With nothing selected, add one at the 3D cursor"""

    bl_idname = "camon.target_add"
    bl_label = "Target"

    @staticmethod
    def condition(operator: type[Operator], context: Context) -> bool:
        return polls.can_edit(operator, context) if context.mode == "POSE" else polls.in_object_mode(operator, context)

    def run(self, context: Context) -> None:
        if context.mode == "POSE":
            self.add(context)  # the rig stays active, and so in Pose Mode
        else:
            super().run(context)

    def add(self, context: Context) -> list[Object]:
        scene, creating = context.scene, lazy_imports.levels.creating
        if bone := context.mode == "POSE" and bpy.context.active_pose_bone:
            rig = instance_of(Object, bone.id_data)
            return [creating.new_target(scene, f"{bone.name} Target", follows=rig, bone=bone.name)]
        characters = [obj for obj in polls.selected_characters(context) if part_roles.role_of(obj) == "NONE"]
        targets = [creating.target_on(context.view_layer, character) for character in characters]
        return targets or [creating.new_target(scene, "Target", scene.cursor.location[:])]


class CAMON_OT_group_add(Adding):
    """Add a group of the selected characters and targets, for a camera to frame together"""

    bl_idname = "camon.group_add"
    bl_label = "Group"

    def add(self, context: Context) -> list[Object]:
        members = [obj for obj in polls.selected_characters(context) if part_roles.role_of(obj) in ("NONE", "TARGET")]
        location = context.scene.cursor.location[:]
        return [lazy_imports.levels.creating.new_group(context.scene, "Group", members, location)]


class CAMON_OT_rail_from_shot(Adding):
    """Make a rail of the active shot's solved path, with a game camera on it"""

    bl_idname = "camon.rail_from_shot"
    bl_label = "Rail From Solved Shot"

    @staticmethod
    def condition(operator: type[Operator], context: Context) -> bool:
        shot = shot_queries.active_shot(context.scene)
        is_solved = shot and shot.result.digest
        return polls.in_object_mode(operator, context) and polls.require(operator, is_solved, "Solve a shot first")

    def add(self, context: Context) -> list[Object]:
        return list(lazy_imports.levels.creating.rail_from_shot(present(shot_queries.active_shot(context.scene))))


class CAMON_OT_part_assign(Adding):
    """Make the selected objects part of the level. Meshes and curves no longer render"""

    bl_idname = "camon.part_assign"
    bl_label = "Use Selected As"

    role: Field[PartRole] = choice_field(
        "Role",
        "What the objects become",
        ("ZONE", "Zone", "Any closed mesh"),
        ("GRADIENT", "Gradient Field", "Any closed mesh"),
        ("PAINTING", "Painted Field", "A floor mesh. Duplicate a floor that should stay visible"),
        ("RAIL", "Rail", "A Bézier, NURBS or poly curve"),
        ("CAMERA", "Game Camera", "Any camera"),
        ("NONE", "Ordinary Object", "No longer part of the level"),
    )

    def add(self, context: Context) -> list[Object]:
        wanted = part_roles.OBJECT_TYPES.get(self.role)
        fitting = [obj for obj in context.view_layer.objects.selected if wanted in (None, obj.type)]
        fitting.sort(key=lambda obj: obj != context.active_object)
        if not fitting:
            raise CamOnError(f"No {(wanted or 'object').lower()} is selected. Select one, and try again.")
        for obj in fitting:
            part_roles.check_can_change(obj)
        for obj in fitting:
            if wanted:
                part_roles.adopt(obj, self.role, context.scene)
            else:
                part_roles.release(obj)
            if self.role == "ZONE" and part_settings(obj).region.camera is None:
                give_camera(context, obj)
        return fitting


CLASSES = (
    *(CAMON_OT_zone_add, CAMON_OT_field_add, CAMON_OT_game_camera_add, CAMON_OT_target_add, CAMON_OT_group_add),
    *(CAMON_OT_rail_from_shot, CAMON_OT_part_assign),
)
