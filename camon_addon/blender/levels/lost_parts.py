"""Finding cameras whose rail, platform, target or group was deleted.

Blender clears a pointer to a deleted object without a trace, so each part also stores that it had one.
"""

from collections.abc import Iterator

import bpy
from bpy.types import Object, PropertyGroup
from mathutils import Matrix

from ...levels.problem import Problem
from ..properties.access import part_settings
from .reading.layout import Layout, name_of
from .reading.parts import Part

CURE = "Pick another in the CamOn tab, or accept the loss with Use Selected As > Game Camera."
PLATFORM_CURE = "Parent it to another, or accept the loss with Use Selected As > Game Camera."


def lost_parts(layout: Layout) -> list[Problem]:
    return [
        Problem(kind, "warning", f"Camera {name_of(item.part)!r} {complaint}", (key,))
        for key, item in layout.of_role("CAMERA").items()
        for kind, complaint in _losses(layout, item.part)
    ]


def _losses(layout: Layout, camera: Part) -> Iterator[tuple[str, str]]:
    def is_lost(owner: PropertyGroup, name: str) -> bool:
        picked = getattr(owner, name)
        return layout.parts.find(picked, camera) is None if picked else getattr(owner, f"had_{name}")

    settings = camera.settings.camera
    if settings.kind == "DYNAMIC":
        if is_lost(settings.dynamics, "rail"):
            yield "lost_rail", f"has lost its rail, which was deleted or excluded. {CURE}"
        elif rail := settings.dynamics.rail:
            for name in ("boss", "extras"):
                if is_lost(part_settings(rail).rail, name):
                    yield "lost_target", f"rides on {rail.name!r}, whose {name.title()} was deleted or excluded. {CURE}"
        if is_lost(settings, "target"):
            yield "lost_target", f"has lost its target or group, so it frames the player. {CURE}"
    if _has_lost_parent(camera.obj):
        yield "lost_platform", f"has lost the platform that it rode on, which was deleted. {PLATFORM_CURE}"


def _has_lost_parent(camera: Object) -> bool:
    """Tell a deleted parent from Clear Parent, which resets the parent inverse and leaves the parent in the file."""
    if camera.parent:
        return not camera.parent.users_collection
    known = part_settings(camera).parent_name
    return known not in bpy.data.objects if known else camera.matrix_parent_inverse != Matrix.Identity(4)
