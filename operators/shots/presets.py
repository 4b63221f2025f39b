"""Blender's preset menus, for kinds of shot and for the follow camera's profiles."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy

from ...camon_addon.blender.data.fields import text_field
from ...camon_addon.blender.data.narrowing import Context, present, typed_context
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.shots.stored.presets import BUNDLED, PROFILES, SHOTS, VALUES, apply_preset
from .. import polls
from ..base import CamOnOperator, Edit

if TYPE_CHECKING:

    class AddPresetBase: ...  # its stub contradicts that of Operator

else:
    from bl_operators.presets import AddPresetBase

ACTIVE_SHOT = "shot = bpy.context.scene.camon.shots[bpy.context.scene.camon.active_shot]"


class CAMON_OT_preset_apply(Edit):
    """Fill in the settings from this preset"""

    bl_idname = "camon.preset_apply"
    bl_label = "Apply Preset"

    filepath = text_field(name="File", description="The preset's file", subtype="FILE_PATH", options={"SKIP_SAVE"})

    def edit(self, context: Context, shot: CamOnShot) -> None:
        path = Path(self.filepath)
        apply_preset(shot, path)
        # Blender's remove button takes the preset that the menu is named after.
        menu = CAMON_MT_follow_presets if path.parent.match(PROFILES) else CAMON_MT_shot_presets
        menu.bl_label = bpy.path.display_name(path.name, title_case=False)


class _PresetMenu(bpy.types.Menu):
    preset_operator = "camon.preset_apply"

    def draw(self, context: bpy.types.Context) -> None:
        self.draw_preset(context)


class CAMON_MT_shot_presets(_PresetMenu):
    bl_label = "Kind of Shot"
    preset_subdir = SHOTS


class CAMON_MT_follow_presets(_PresetMenu):
    bl_label = "Profile"
    preset_subdir = PROFILES


class _AddPreset(AddPresetBase, CamOnOperator):
    condition = staticmethod(polls.has_subject)

    def remove(self, _context: Context, filepath: str) -> None:
        if Path(filepath).resolve().is_relative_to(BUNDLED):
            raise PermissionError("it comes with CamOn")
        Path(filepath).unlink()


class CAMON_OT_shot_preset_add(_AddPreset):
    """Save the shot's lens, motion and goals as a preset, or remove the one picked last"""

    bl_idname = "camon.shot_preset_add"
    bl_label = "Save Kind of Shot"
    preset_menu = "CAMON_MT_shot_presets"
    preset_subdir = SHOTS
    preset_defines = [ACTIVE_SHOT, "main = shot.subjects[0]", "other = shot.subjects[-1]"]

    @property
    def preset_values(self) -> list[str]:
        has_other = len(present(shot_queries.active_shot(typed_context().scene)).subjects) > 1
        roles = ("shot", "main", "other") if has_other else ("shot", "main")
        return [f"{role}.{name}" for role in roles for name in VALUES[role]]


class CAMON_OT_follow_preset_add(_AddPreset):
    """Save the weights as a profile, or remove the one picked last"""

    bl_idname = "camon.follow_preset_add"
    bl_label = "Save Profile"
    preset_menu = "CAMON_MT_follow_presets"
    preset_subdir = PROFILES
    preset_defines = [ACTIVE_SHOT, "follow = shot.follow"]
    preset_values = [f"follow.{name}" for name in VALUES["follow"]]


CLASSES = (
    CAMON_OT_preset_apply,
    CAMON_MT_shot_presets,
    CAMON_MT_follow_presets,
    CAMON_OT_shot_preset_add,
    CAMON_OT_follow_preset_add,
)
