"""Audit Level: read the scene, run Check Level and the audit, and store the problems and the heat map."""

from pathlib import Path

import numpy as np
from bpy.types import Object, ViewLayer

from ...core.errors import CamOnError
from ...core.files import check_writable, write_together
from ...core.json_files import refuse_newer, to_text
from ...core.ownership import check_unnamed_output, has_format, refuse_blend
from ...core.progress import Work, portion
from ...floors.audit.findings import find_problems
from ...floors.audit.report import FORMAT, VERSION, AuditReport, colours_of
from ...floors.audit.verdicts import Audit, audit_floor
from ...floors.model import COLOURS, Verdict
from ...geometry.arrays import Floats
from ...levels.check.checks import check_level
from ...levels.problem import Problem
from ..data.images import read_image
from ..data.versions import stamp
from ..levels.checking import store_problems
from ..properties.access import level_settings
from . import heat_map
from .plan_picture import LEGEND, MARGIN, PAPER, plan_as_png
from .surveying import goals_of, survey

LIFT = 0.02  # player heights above the floor
OPACITY = 0.8
SPECK = 0.3  # of a cell, for floor that was not reached: a roof must not hide the rooms


def audit(
    view_layer: ViewLayer,
    player: Object | None = None,
    report_path: Path | None = None,
    picture_path: Path | None = None,
) -> Work[AuditReport]:
    for path, suffix in ((report_path, ".json"), (picture_path, ".png")):
        if not path:
            continue
        if path.suffix.lower() != suffix:
            raise CamOnError(f"{path.name!r} does not end in {suffix}. Give the name of the file to write.")
        refuse_blend(path)
        check_writable(path)
        refuse_newer(path, VERSION)
    reading, floor = yield from portion(survey(view_layer, player), 0, 0.35)
    level, goals = reading.level, goals_of(reading)
    checked = yield from portion(check_level(level, floor.scenery.world), 0.35, 0.4)
    result = yield from portion(audit_floor(level, floor, goals), 0.4, 0.95)
    found = yield from portion(find_problems(level, result, goals), 0.95, 1)
    report = _report(result, _merged(checked, found))._replace(notes=tuple(reading.recording.notes))
    colours = colours_of(result.verdicts, result.visibility, goals.least_visibility)
    files = {report_path: to_text(report.as_json()).encode()} if report_path else {}
    if picture_path:
        eyes = np.reshape([camera.pose.position for camera in level.cameras], (-1, 3))
        files[picture_path] = plan_as_png(floor, colours, report, eyes)
    with reading.layout.editing():
        store_problems(reading, report.problems)
        heat = _heat_map_of(result, colours, reading.metres)
        heat_map.store(stamp(level_settings(reading.layout.scene).floor), heat, report.areas, report.notes)
        write_together(files)
    return report


def check_default_report(path: Path) -> None:
    check_unnamed_output(path, has_format(FORMAT), "name the report with --report")


def check_default_picture(path: Path) -> None:
    check_unnamed_output(path, _is_audit_picture, "name the picture with --picture")


def _is_audit_picture(path: Path) -> bool:
    """Recognise an audit's picture by its top row of background, and by the first colour of its legend."""
    pixels = read_image(path.absolute())[..., :3]  # on Windows, Blender does not find a relative path
    samples = (pixels[0], PAPER), (pixels[MARGIN, -LEGEND], COLOURS[Verdict.GOOD])
    return all(np.allclose(found, wanted, atol=0.01) for found, wanted in samples)


def _merged(checked: list[Problem], found: list[Problem]) -> list[Problem]:
    """Join both lists of problems. Where both name a border, the audit's is kept, since it has a place."""
    known = {frozenset(problem.ids) for problem in found if problem.kind in ("blend_through_wall", "reversed_controls")}
    own = [p for p in checked if p.kind not in ("blend_through_wall", "fragile_blend") or frozenset(p.ids) not in known]
    return sorted([*found, *own], key=lambda problem: problem.severity)


def _report(result: Audit, problems: list[Problem]) -> AuditReport:
    floor, counts = result.floor, np.bincount(result.verdicts, minlength=len(Verdict))
    counts[Verdict.NOT_REACHED] = len(floor.unreached)
    areas = {verdict.name.lower(): round(float(counts[verdict] * floor.spot_area), 2) for verdict in Verdict}
    reached = round(len(floor.spots) * floor.spot_area, 2)
    return AuditReport(
        problems, reached, areas["not_reached"], round(result.good_share, 4), areas, round(floor.spots.spacing, 4)
    )


def _heat_map_of(result: Audit, colours: Floats, metres: float) -> heat_map.HeatMap:
    floor, parts = result.floor, []
    for spots, colour, side in ((floor.spots, colours, 1.0), (floor.unreached, COLOURS[Verdict.NOT_REACHED], SPECK)):
        heights = spots.feet[:, 2] + LIFT * floor.walker.height + 0.7 * spots.spacing * spots.slopes
        places = np.column_stack([spots.origin + spots.spacing * spots.cells, heights]) / metres
        shades = np.column_stack([np.broadcast_to(colour, (len(spots), 3)), np.full(len(spots), OPACITY)])
        parts.append((places, shades, np.full(len(spots), side * spots.spacing / metres)))
    return heat_map.HeatMap(*map(np.concatenate, zip(*parts, strict=True)))
