"""Properties that point from one part of a level to another."""

from bpy.types import Object, PropertyGroup, Scene

from ..data.fields import Field, bool_field, object_field
from ..data.narrowing import Context
from ..data.versions import stamp
from .access import level_settings
from .part_roles import OBJECT_TYPES, PartRole, adopt, note_picks, role_of


def had_field(name: str) -> Field[bool]:
    return bool_field(name=f"Had {name}", description="One was picked, even if it is deleted now", options={"HIDDEN"})


def level_object_field(name: str, description: str, role: PartRole) -> Field[Object | None]:
    """Declare a pointer to a game camera or a rail. Picking an ordinary camera or curve gives it that role."""

    def picked(owner: PropertyGroup, context: Context) -> None:
        for rna in owner.bl_rna.properties:
            obj = getattr(owner, rna.identifier) if rna.name == name and rna.type == "POINTER" else None
            if obj and obj.type == OBJECT_TYPES[role] and obj.is_editable and role_of(obj) == "NONE":
                adopt(obj, role, context.scene)
        if isinstance(owner.id_data, Scene):  # an older CamOn must refuse a level with a default camera
            stamp(level_settings(owner.id_data))
        if role == "RAIL":
            note_picks(owner, "rail")

    return object_field(name, description, OBJECT_TYPES[role], update=picked)
