"""Processor time and memory of levels of 100 and 1,000 zones, each zone with a camera, a floor and a wall."""

import importlib
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bpy.types import ViewLayer
from common import print_table
from director import FPS, SIDE, city, walk
from growth import Cost, cost_of, growth_row

from camon_addon import api
from camon_addon.blender.data.blend_files import open_blend, save_blend
from camon_addon.blender.data.narrowing import typed_context
from camon_addon.blender.levels.reading.reader import read_scene
from camon_addon.blender.levels.viewport.preview import Preview
from camon_addon.blender.levels.viewport.sketcher import Sketcher
from camon_addon.blender.properties.access import level_settings, part_settings
from camon_addon.blender.properties.part_roles import role_of
from camon_addon.cli.demo.props import add_object, empty_scene, material, solid
from camon_addon.core.progress import drain
from camon_addon.levels.director.director import Director
from camon_addon.levels.level_file import level_bytes

COUNTS, SECONDS = (100, 1000), 60


def build(scratch: Path, count: int) -> Cost:
    """Make and save the level, and return the cost of its import."""
    scene, paint = empty_scene(SECONDS), material("Grey", (0.5, 0.5, 0.5))
    (folder := scratch / str(count)).mkdir(exist_ok=True)
    (folder / "city.camon.json").write_bytes(level_bytes(city(count), "blender"))
    cost = cost_of(lambda: api.import_level(folder / "city.camon.json"))
    floor, wall = (solid("Block", "box", size, (0, 0, -9), paint).data for size in ((SIDE, SIDE, 0.1), (4, 0.2, 3)))
    for zone in [obj for obj in scene.objects if role_of(obj) == "ZONE"]:
        add_object("Floor", floor, zone.location[:])
        add_object("Wall", wall, (zone.location.x, zone.location.y + SIDE / 2, 1.5))
    player = level_settings(scene).player = solid("Player", "column", (0.5, 0.5, 1.8), (0, 0, 0), paint, drop=-0.9)
    for frame, along in ((1, 1), (scene.frame_end, 9 * SIDE)):
        player.location = along, along, 0
        player.keyframe_insert("location", frame=frame)
    save_blend(folder / "city.blend")
    return cost


def after_a_move(view_layer: ViewLayer, _folder: Path) -> Callable[[], object]:
    sketcher = Sketcher(view_layer)
    list(sketcher.survey())
    zone = next(obj for obj in view_layer.objects if role_of(obj) == "ZONE")
    zone.location.x += 1
    view_layer.update()
    return lambda: list(sketcher.update({zone.session_uid}, is_new_frame=False))


def with_modifiers(view_layer: ViewLayer, _folder: Path) -> Callable[[], object]:
    for zone in [obj for obj in view_layer.objects if role_of(obj) == "ZONE"]:
        zone.modifiers.new("Triangulate", "TRIANGULATE")
    view_layer.update()
    return lambda: drain(read_scene(view_layer))


def holding_height(view_layer: ViewLayer, _folder: Path) -> Callable[[], object]:
    camera = next(obj for obj in view_layer.objects if part_settings(obj).camera.kind == "DYNAMIC")
    part_settings(camera).camera.dynamics.holds_height = True
    view_layer.update()
    return lambda: drain(Preview.start(view_layer))


# Each prepares its case, and returns what is to be measured.
CASES: dict[str, Callable[[ViewLayer, Path], Callable[[], object]]] = {
    "Reading": lambda view_layer, _: lambda: drain(read_scene(view_layer)),
    "Reading, with a modifier on each zone": with_modifiers,
    "Check": lambda *_: api.check_level,
    "Export": lambda _, folder: lambda: api.export_level(folder / "out.camon.json"),
    "Preview's start": lambda view_layer, _: lambda: drain(Preview.start(view_layer)),
    "Preview's start, with Hold Height": holding_height,
    "Overlay, at first": lambda view_layer, _: lambda: list(Sketcher(view_layer).survey()),
    "Overlay, after moving a zone": after_a_move,
}


def measure(case: str, scratch: Path, count: int) -> Cost:
    folder = scratch / str(count)
    open_blend(folder / "city.blend")
    return cost_of(CASES[case](typed_context().view_layer, folder))


def direct(count: int) -> Cost:
    def play() -> None:
        director = Director(city(count))
        for situation in walk(count):
            director.step(situation, 1 / FPS)

    return cost_of(play)


def rows(scratch: Path) -> Iterator[list[str]]:
    yield growth_row("Import", build, scratch, sizes=COUNTS)
    for case in CASES:
        yield growth_row(case, measure, case, scratch, sizes=COUNTS)
    yield growth_row("The director for a minute, with ten times the zones", direct, sizes=[10 * n for n in COUNTS])


if __name__ == "__main__":
    for job in ("checking", "exporting", "importing"):  # so that no import is timed
        importlib.import_module(f"camon_addon.blender.levels.{job}")
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Job", *(f"{count:,} zones" for count in COUNTS), "Growth in time"]
        print_table("Levels", header, rows(Path(scratch)))
