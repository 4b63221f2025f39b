"""What each subcommand of `camon` does."""

import dataclasses
import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from tqdm import tqdm

from . import api
from .blender import formats, requests, store
from .blender.blend_files import open_blend, open_model, save_blend
from .blender.impostors.baking import baked_sources
from .blender.impostors.requests import whole_scene
from .errors import CamOnError
from .files import check_writable, replacing
from .levels.check import check_level
from .levels.level_file import read_level
from .progress import Progress, drain
from .shots.report import REPORT_FORMAT, Outcome, frames_label

SHOT_FLAGS = ("size", "view", "at", "frames", "motion", "preset")


def solve(options: Namespace) -> int:
    _check_outputs(options)
    open_blend(options.file, options.run_scripts)
    outcomes = [_solve_subjects(options)] if options.subject else _solve_stored(options)
    failed = [outcome for outcome in outcomes if outcome.error]
    if any(outcome.report for outcome in outcomes) or not failed:
        save_blend(options.out)
        if options.report:
            _write_reports(options.report, outcomes)
        _print_outcomes(outcomes)
        print(f"Wrote {options.out}")
    for outcome in failed:
        print(f"camon: {outcome.error}", file=sys.stderr)
    return 1 if failed else 0


def play(options: Namespace) -> int:
    _check_blend_output(options)
    open_blend(options.file, options.run_scripts)
    with _progress_bar() as show:
        played = api.play_level(options.player, on_progress=show)
    save_blend(options.out)
    for note in played.notes:
        print(f"Note: {note}")
    print(f"Wrote {options.out}. Cuts: {len(played.cuts)}")
    return 0


def place(options: Namespace) -> int:
    _check_blend_output(options)
    open_blend(options.file, options.run_scripts)
    if options.seed is not None:
        scene: Any = bpy.context.scene
        formats.check_scene(scene)
        scene.camon.level.floor.seed = options.seed % 2**31
    with _progress_bar() as show:
        placed = api.place_cameras(options.player, zone=options.zone, on_progress=show)
    save_blend(options.out)
    print(f"Wrote {options.out}. {placed.summary()}")
    return 0


def export(options: Namespace) -> int:
    if not (options.out or options.godot) or (options.axes and not options.out):
        raise CamOnError("Say what to write: --out NAME.camon.json, with any --axes, or --godot DIR.")
    open_blend(options.file, options.run_scripts)
    for path, write in ((options.out, partial(api.export_level, axes=options.axes)), (options.godot, api.export_godot)):
        if path:
            with _progress_bar() as show:
                _print_problems(write(path.absolute(), on_progress=show))
            print(f"Wrote {path}")
    return 0


def _audit(options: Namespace) -> int:
    if options.file.suffix.lower() == ".json":
        raise CamOnError("An audit needs the level's scenery. Give the .blend file.")
    report = options.report or options.file.with_suffix(".audit.json")
    picture = options.picture or options.file.with_suffix(".audit.png")
    open_blend(options.file, options.run_scripts)
    with _progress_bar() as show:
        result = api.audit_level(options.player, report=report.absolute(), picture=picture.absolute(), on_progress=show)
    _print_problems(result.problems)
    print(f"Wrote {report} and {picture}. {result.summary()}")
    return 1 if result.problems else 0


def check(options: Namespace) -> int:
    if options.audit:
        return _audit(options)
    if options.report or options.picture or options.player:
        raise CamOnError("--report, --picture and --player belong to an audit. Add --audit.")
    with _progress_bar() as show:
        if options.file.suffix.lower() == ".json":
            problems = drain(check_level(read_level(options.file)[0]), show)
        else:
            open_blend(options.file, options.run_scripts)
            problems = api.check_level(on_progress=show)
    _print_problems(problems)
    print(f"Problems: {len(problems)}")
    return 1 if problems else 0


def bake(options: Namespace) -> int:
    open_model(options.file, options.run_scripts)
    given = {
        name: getattr(options, name)
        for name in ("preset", "layout", "views", "frames", "cell", "mirror", "run_scripts")
    }
    with _progress_bar() as show:
        sources = options.object or [whole_scene(bpy.context.scene, options.file.stem)]
        bakes = api.bake_impostor(sources, options.out.absolute(), actions=options.action, on_progress=show, **given)
    for note in bakes.notes:
        print(f"Warning: {note}")
    for file in bakes.files:
        print(f"Wrote {options.out / file.name} and its pages")
    return 0


def _print_problems(problems: list[api.Problem]) -> None:
    for problem in problems:
        print(f"{problem.severity.title()}: {problem.message}")


def demo(options: Namespace) -> int:
    from .demo import courtyard, keep, meeting, pictures, square

    check_writable(options.out / "shot.blend")
    with _progress_bar() as show:
        report = api.solve_camera(courtyard.build(), view=(25, 12), on_progress=show)
    _print_outcomes([Outcome("Shot", report, None)])
    save_blend(options.out / "shot.blend")
    pictures.write_quality_plot(report, options.out / "quality.png")
    with _progress_bar() as show:
        pictures.write_contact_sheet(bpy.context.scene, options.out / "contact_sheet.png", show)
    meeting.build()
    with _progress_bar() as show:
        outcomes = api.solve_all(on_progress=show)
    if errors := [outcome.error for outcome in outcomes if outcome.error]:
        raise CamOnError(errors[0])
    _print_outcomes(outcomes)
    save_blend(options.out / "sequence.blend")
    with _progress_bar() as show:
        pictures.write_contact_sheet(bpy.context.scene, options.out / "sequence.png", show)
    scene = keep.build()
    with _progress_bar() as show:
        _print_problems(api.export_level((options.out / "level.camon.json").absolute(), on_progress=show))
    scene.camon.level.export_path = "//level.camon.json"
    save_blend(options.out / "level.blend")
    with _progress_bar() as show:
        api.play_level(on_progress=show)
        pictures.write_contact_sheet(bpy.context.scene, options.out / "level.png", show)
    with _progress_bar() as show:
        scene = square.build((options.out / "impostors").absolute(), show)
    for source in baked_sources():
        source.camon.impostor.result.path = f"//impostors/{Path(source.camon.impostor.result.path).name}"
    save_blend(options.out / "crowd.blend")
    pictures.write_frame(scene, options.out / "crowd.png")
    print(f"Wrote shot.blend, sequence.blend, level.blend and crowd.blend, with pictures and exports, in {options.out}")
    return 0


def _check_blend_output(options: Namespace) -> None:
    if options.out.suffix.lower() != ".blend":
        raise CamOnError(f"--out {str(options.out)!r} does not end in .blend. Give the name of the file to write.")
    if _same_file(options.out, options.file) and not options.overwrite:
        raise CamOnError("--out is the input file. Choose another name, or add --overwrite.")
    check_writable(options.out)


def _check_outputs(options: Namespace) -> None:
    _check_blend_output(options)
    if options.report:
        if _same_file(options.report, options.file) or _same_file(options.report, options.out):
            raise CamOnError("--report would overwrite a .blend file. Give it a name of its own, such as report.json.")
        check_writable(options.report)


def _same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()


def _solve_subjects(options: Namespace) -> Outcome:
    given = {name: value for name in (*SHOT_FLAGS, "solver", "seed") if (value := getattr(options, name)) is not None}
    with _progress_bar() as show:
        report = api.solve_camera(options.subject, on_progress=show, **given)
    return Outcome(store.active_shot(bpy.context.scene).name, report, None)


def _solve_stored(options: Namespace) -> list[Outcome]:
    scene: Any = bpy.context.scene
    formats.check_scene(scene)
    for flag in SHOT_FLAGS:
        if getattr(options, flag) is not None:
            raise CamOnError(f"--{flag} describes a new shot. Add --subject NAME, or leave it out.")
    if not scene.camon.shots:
        raise CamOnError(f"{str(options.file)!r} has no stored shots. Name what to film with --subject NAME.")
    for shot in (shot for shot in scene.camon.shots if not shot.locked):
        requests.set_search(shot, options.solver, options.seed)
    with _progress_bar() as show:
        return api.solve_all(on_progress=show)


@contextmanager
def _progress_bar() -> Iterator[api.ProgressCallback]:
    # The delay keeps the bar out of the way of a quick error.
    with tqdm(total=1.0, bar_format="{desc:26}{percentage:3.0f}% {bar:30} {elapsed}", leave=False, delay=1) as bar:

        def show(progress: Progress) -> None:
            bar.set_description_str(progress.stage, refresh=False)
            bar.update(max(0.0, min(progress.fraction, 1.0) - bar.n))

        yield show


def _print_outcomes(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        if (report := outcome.report) is None:
            print(f"{outcome.shot}: {'failed' if outcome.error else 'locked'}, left as it was")
            continue
        scores = ", ".join(f"{score.subject} {score.goal} {score.score:.2f}" for score in report.scores)
        frames = frames_label(report.first_frame, report.last_frame)
        print(f"{outcome.shot}, {frames}: visibility {report.visibility:.3f} ({scores})")
        for stretch in report.weak_stretches:
            print(f"  Warning: {stretch}")
        for note in report.notes:
            print(f"  Note: {note}")


def _write_reports(path: Path, outcomes: list[Outcome]) -> None:
    solved = [(outcome.shot, outcome.report) for outcome in outcomes if outcome.report]
    frame_count = sum(len(report.path) for _, report in solved)
    document = {
        "format_version": REPORT_FORMAT,
        "visibility": sum(r.visibility * len(r.path) for _, r in solved) / frame_count if solved else None,
        "shots": [{"name": name, **dataclasses.asdict(report)} for name, report in solved],
        "errors": [outcome.error for outcome in outcomes if outcome.error],
    }
    with replacing(path) as draft:
        draft.write_text(json.dumps(document, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
