"""Export: the level file and, where shots are solved, the cut list with its cameras."""

from pathlib import Path

from bpy.types import ViewLayer

from ...core.errors import CamOnError
from ...core.files import check_writable, write_together
from ...core.json_files import refuse_newer, to_bytes
from ...core.ownership import check_unnamed_output, has_format, refuse_blend
from ...core.progress import Work, portion
from ...core.records import Invalid
from ...levels import cut_list
from ...levels.level_file import SUFFIX, axes_named, level_bytes, validate
from ...levels.model import VERSION
from ...levels.problem import Problem
from ..data.blend_files import resolved
from ..data.versions import stamp
from ..properties.access import scene_of
from .checking import NO_LEVEL, read_and_check, store_problems
from .cut_export import read_cuts, solved_shots
from .reading.reader import Reading


def export(view_layer: ViewLayer, path: str | Path, axes_name: str) -> Work[list[Problem]]:
    """Write the files and return the warnings. An error is listed in the panel too, and nothing is written."""
    scene, target, axes = scene_of(view_layer), resolved(path), axes_named(axes_name)
    if not target.name.lower().endswith(".json"):
        raise CamOnError(f"{target.name!r} does not end in {SUFFIX}. Give the name of the file to write.")
    refuse_blend(target)
    check_writable(target)
    refuse_newer(target, VERSION)
    stem = target.name[: -len(SUFFIX if target.name.lower().endswith(SUFFIX) else ".json")]
    cuts_path, cameras_path = target.with_name(f"{stem}.cuts.json"), target.with_name(f"{stem}.cameras.glb")
    if shots := solved_shots(scene):
        cure = "export the level under another name"
        check_unnamed_output(cuts_path, has_format(cut_list.FORMAT), cure)
        check_unnamed_output(cameras_path, cut_list.is_cameras_file, cure)
        refuse_newer(cuts_path, cut_list.VERSION)
    reading, problems = yield from portion(read_for_export(view_layer), 0, 0.7)
    if not (reading.level.cameras or shots):
        raise CamOnError(NO_LEVEL)
    files = {}
    if shots:
        cuts, cameras = yield from portion(read_cuts(view_layer, shots), 0.7, 1)
        listed = cuts._replace(cameras_file=cameras_path.name)
        files = {cameras_path: cut_list.cameras_as_glb(cameras), cuts_path: to_bytes(listed)}
    with reading.layout.editing():
        store_problems(reading, problems)
        reading.layout.settle_ids()
        stamp(reading.layout.settings).export_path, reading.layout.settings.axes = str(path), axes
        write_together(files | {target: level_bytes(reading.level, axes)})
    return problems


def read_for_export(view_layer: ViewLayer) -> Work[tuple[Reading, list[Problem]]]:
    """Return the level and its warnings. An error is listed in the panel, and raised."""
    reading, problems = yield from read_and_check(view_layer)
    if errors := [problem for problem in problems if problem.severity == "error"]:
        store_problems(reading, problems)
        more = f" Check Level lists {len(errors) - 1} more." if len(errors) > 1 else ""
        raise CamOnError(f"Nothing was exported. {errors[0].message}{more}")
    try:
        validate(reading.level)
    except Invalid as error:
        raise CamOnError(f"Nothing was exported: {error}. Correct that object.") from error
    return reading, problems
