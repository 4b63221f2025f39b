"""Check Level on a scene. Its findings stay with the scene, for the panel to list."""

from collections.abc import Iterator

import bpy
from bpy.types import Object, PropertyGroup, ViewLayer
from mathutils import Matrix

from ...core.errors import CamOnError
from ...core.progress import Work, portion
from ...levels.check.checks import check_level
from ...levels.problem import Problem
from ..data.versions import stamp
from ..properties.access import part_settings, scene_of
from ..properties.scene_checks import check_scene
from .reading.layout import Layout, name_of
from .reading.parts import Part
from .reading.reader import Reading, read_scene

NO_LEVEL = "The scene has no game cameras. Add a zone from the CamOn tab, or import a level."
CURE = "Pick another in the CamOn tab, or accept the loss with Use Selected As > Game Camera."
PLATFORM_CURE = "Parent it to another, or accept the loss with Use Selected As > Game Camera."


def read_and_check(view_layer: ViewLayer) -> Work[tuple[Reading, list[Problem]]]:
    check_scene(scene_of(view_layer))
    reading = yield from portion(read_scene(view_layer, with_scenery=True), 0, 0.5)
    world = yield from portion(reading.world(), 0.5, 0.6)
    problems = yield from portion(check_level(reading.level, world), 0.6, 1)
    return reading, [*problems, *_lost_parts(reading.layout)]


def check(view_layer: ViewLayer) -> Work[list[Problem]]:
    reading, problems = yield from read_and_check(view_layer)
    if not (reading.level.cameras or reading.level.regions or reading.level.rails):
        raise CamOnError(NO_LEVEL)
    with reading.layout.editing():
        store_problems(reading, problems)
    return problems


def store_problems(reading: Reading, problems: list[Problem]) -> None:
    settings = stamp(reading.layout.settings)
    settings.is_checked, settings.active_problem = True, 0
    settings.problems.clear()
    for number, problem in enumerate(problems, 1):
        stored = stamp(settings.problems.add())
        stored.name = f"{number}. {problem.kind.replace('_', ' ').capitalize()}"
        stored.message, stored.is_error = problem.message, problem.severity == "error"
        if problem.place:
            stored.has_place, stored.place = True, [part / reading.metres for part in problem.place]
        objects = [reading.layout.items[key].part.selectable for key in problem.ids]
        stored.offender, stored.other = [*objects, None, None][:2]


def _lost_parts(layout: Layout) -> list[Problem]:
    """Find cameras whose rail, platform, target or group was deleted.

    Blender clears a pointer to a deleted object without a trace, so each part also stores that it had one.
    """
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
    if settings.kind in ("DYNAMIC", "ORBIT") and is_lost(settings, "target"):
        yield "lost_target", f"has lost its target or group, so it frames the player. {CURE}"
    if _has_lost_parent(camera.obj):
        yield "lost_platform", f"has lost the platform that it rode on, which was deleted. {PLATFORM_CURE}"


def _has_lost_parent(camera: Object) -> bool:
    """Tell a deleted parent from Clear Parent, which resets the parent inverse and leaves the parent in the file."""
    if camera.parent:
        return not camera.parent.users_collection
    known = part_settings(camera).parent_name
    return known not in bpy.data.objects if known else camera.matrix_parent_inverse != Matrix.Identity(4)
