"""Check Level on a scene. Its findings stay with the scene, for the panel to list."""

from bpy.types import Scene, ViewLayer

from ...core.errors import CamOnError
from ...core.progress import Work, portion
from ...levels.check.checks import check_level
from ...levels.problem import Problem
from ..data.narrowing import instance_of
from ..data.versions import stamp
from ..properties.scene_checks import check_scene
from .lost_parts import lost_parts
from .reading.reader import Reading, read_scene

NO_LEVEL = "The scene has no game cameras. Add a zone from the CamOn tab, or import a level."


def read_and_check(view_layer: ViewLayer) -> Work[tuple[Reading, list[Problem]]]:
    check_scene(instance_of(Scene, view_layer.id_data))
    reading = yield from portion(read_scene(view_layer, with_scenery=True), 0, 0.5)
    world = yield from portion(reading.world(), 0.5, 0.6)
    problems = yield from portion(check_level(reading.level, world), 0.6, 1)
    return reading, [*problems, *lost_parts(reading.layout)]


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
