"""What each subcommand of `camon` does."""

import dataclasses
import json
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from tqdm import tqdm

from . import api
from .blender import formats, requests
from .blender.blend_files import open_blend, save_blend
from .errors import CamOnError
from .files import check_writable, replacing
from .progress import Progress
from .shots.report import REPORT_FORMAT, Report, frames_label


def solve(options: Namespace) -> None:
    _check_outputs(options)
    open_blend(options.file, options.run_scripts)
    reports = [_solve_subjects(options)] if options.subject else _solve_stored(options)
    save_blend(options.out)
    if options.report:
        _write_reports(options.report, reports)
    for report in reports:
        _print_report(report)
    print(f"Wrote {options.out}")


def demo(options: Namespace) -> None:
    from .demo import courtyard, pictures

    blend, sheet, plot = (options.out / name for name in ("shot.blend", "contact_sheet.png", "quality.png"))
    check_writable(blend)
    hero = courtyard.build()
    with _progress_bar() as show:
        report = api.solve_camera(hero, view=(25, 12), on_progress=show)
    save_blend(blend)
    pictures.write_quality_plot(report, plot)
    with _progress_bar() as show:
        pictures.write_contact_sheet(bpy.context.scene, sheet, show)
    _print_report(report)
    print(f"Wrote {blend}, {sheet} and {plot}")


def _check_outputs(options: Namespace) -> None:
    if options.out.suffix.lower() != ".blend":
        raise CamOnError(f"--out {str(options.out)!r} does not end in .blend. Give the name of the file to write.")
    if _same_file(options.out, options.file) and not options.overwrite:
        raise CamOnError("--out is the input file. Choose another name, or add --overwrite.")
    check_writable(options.out)
    if options.report:
        if _same_file(options.report, options.file) or _same_file(options.report, options.out):
            raise CamOnError("--report would overwrite a .blend file. Give it a name of its own, such as report.json.")
        check_writable(options.report)


def _same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()


def _solve_subjects(options: Namespace) -> Report:
    given = {name: getattr(options, name) for name in ("size", "view", "at", "solver", "frames", "seed")}
    with _progress_bar() as show:
        return api.solve_camera(options.subject, on_progress=show, **{k: v for k, v in given.items() if v is not None})


def _solve_stored(options: Namespace) -> list[Report]:
    scene: Any = bpy.context.scene
    formats.check_scene(scene)
    for flag in ("size", "view", "at", "frames"):
        if getattr(options, flag) is not None:
            raise CamOnError(f"--{flag} describes a new shot. Add --subject NAME, or leave it out.")
    if not scene.camon.shots:
        raise CamOnError(f"{str(options.file)!r} has no stored shots. Name what to film with --subject NAME.")
    reports = []
    for shot in scene.camon.shots:
        requests.set_search(shot, options.solver, options.seed)
        with _progress_bar() as show:
            reports.append(api.solve_shot(shot, on_progress=show))
    return reports


@contextmanager
def _progress_bar() -> Iterator[api.ProgressCallback]:
    # The delay keeps the bar out of the way of a quick error.
    with tqdm(total=1.0, bar_format="{desc:26}{percentage:3.0f}% {bar:30} {elapsed}", leave=False, delay=1) as bar:

        def show(progress: Progress) -> None:
            bar.set_description_str(progress.stage, refresh=False)
            bar.update(max(0.0, min(progress.fraction, 1.0) - bar.n))

        yield show


def _print_report(report: Report) -> None:
    scores = ", ".join(f"{score.subject} {score.goal} {score.score:.2f}" for score in report.scores)
    print(
        f"Solved {frames_label(report.first_frame, report.last_frame)}: visibility {report.visibility:.3f} ({scores})"
    )
    for stretch in report.weak_stretches:
        print(f"  Warning: {stretch}")
    for note in report.notes:
        print(f"  Note: {note}")


def _write_reports(path: Path, reports: list[Report]) -> None:
    lengths = [len(report.path) for report in reports]
    document = {
        "format_version": REPORT_FORMAT,
        "visibility": sum(report.visibility * len(report.path) for report in reports) / sum(lengths),
        "shots": [dataclasses.asdict(report) for report in reports],
    }
    with replacing(path) as draft:
        draft.write_text(json.dumps(document, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
