"""Building, solving and drawing all the example scenes."""

from pathlib import Path

from ... import api
from ...blender.data.blend_files import save_blend
from ...blender.data.narrowing import typed_context
from ...blender.impostors.sources import baked_sources
from ...blender.properties.access import bake_settings, level_settings
from ...shots.report import Outcome
from ..terminal import ProgressBar, print_outcomes, print_problems
from . import courtyard, keep, meeting, pictures, square
from .own_files import demo_folder


def write_examples(folder: Path, progress_bar: ProgressBar) -> None:
    with demo_folder(folder):
        _write_examples(folder, progress_bar)


def _write_examples(folder: Path, progress_bar: ProgressBar) -> None:
    with progress_bar() as show:
        report = api.solve_camera(courtyard.build(), on_progress=show)
    print_outcomes([Outcome("Shot", report, None)])
    save_blend(folder / "shot.blend")
    pictures.write_quality_plot(report, folder / "quality.png")
    with progress_bar() as show:
        pictures.write_contact_sheet(typed_context().scene, folder / "contact_sheet.png", show)
    meeting.build()
    with progress_bar() as show:
        outcomes = api.cover_scene(pace=3, on_progress=show)
    print_outcomes(outcomes)
    save_blend(folder / "sequence.blend")
    with progress_bar() as show:
        pictures.write_contact_sheet(typed_context().scene, folder / "sequence.png", show)
    scene = keep.build()
    with progress_bar() as show:
        print_problems(api.export_level((folder / "level.camon.json").absolute(), on_progress=show))
    level_settings(scene).export_path = "//level.camon.json"
    save_blend(folder / "level.blend")
    with progress_bar() as show:
        api.play_level(on_progress=show)
        pictures.write_contact_sheet(typed_context().scene, folder / "level.png", show)
    with progress_bar() as show:
        scene = square.build((folder / "impostors").absolute(), show)
    for source in baked_sources():
        bake_settings(source).result.path = f"//impostors/{Path(bake_settings(source).result.path).name}"
    save_blend(folder / "crowd.blend")
    pictures.write_frame(scene, folder / "crowd.png")
    print(f"Wrote shot.blend, sequence.blend, level.blend and crowd.blend, with pictures and exports, in {folder}")
