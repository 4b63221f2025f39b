"""The subcommands of `camon`. Each takes its parsed options and a progress bar, and returns the exit status."""

import dataclasses
import importlib.util
import json
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bpy

from .. import api
from ..blender import lazy_imports
from ..blender.data.blend_files import load_warnings, open_blend, open_model
from ..blender.data.narrowing import present, typed_context
from ..blender.properties import scene_checks, shot_queries
from ..blender.properties.access import level_settings, scene_settings
from ..core.errors import CamOnError
from ..core.files import check_writable
from ..core.json_files import refuse_newer
from ..core.ownership import refuse_blend
from ..core.progress import drain
from ..shots.report import REPORT_FORMAT, Outcome
from . import blend_output
from .arguments import audit_files
from .terminal import ProgressBar, print_outcomes, print_problems

SHOT_FLAGS = ("size", "view", "at", "frames", "motion", "preset", "front", "keep_move")
BAKE_FLAGS = ("preset", "layout", "views", "frames", "cell", "mirror", "front", "run_scripts")


def solve(options: Namespace, progress_bar: ProgressBar) -> int:
    if options.report:
        _check_report(options)
    _open_to_change(options)
    outcomes = [_solve_subjects(options, progress_bar)] if options.subject else _solve_stored(options, progress_bar)
    failed = [outcome for outcome in outcomes if outcome.error]
    if any(outcome.report for outcome in outcomes) or not failed:
        blend_output.save(options, {options.report: _report_file(outcomes)} if options.report else {})
        print_outcomes(outcomes)
        print(f"Wrote {options.out}")
    for outcome in failed:
        print(f"camon: {outcome.error}", file=sys.stderr)
    return 1 if failed else 0


def cover(options: Namespace, progress_bar: ProgressBar) -> int:
    lines = options.lines.absolute() if options.lines else None
    if options.otio:
        refuse_blend(options.otio)
        if lines and blend_output.same_file(options.otio, lines):
            raise CamOnError("--otio would overwrite the subtitles. Give it a name of its own, such as cut.otio.")
        check_writable(options.otio)
    _open_to_change(options)
    with progress_bar() as show:
        outcomes = api.cover_scene(options.cast, lines=lines, pace=options.pace, on_progress=show)
    otio = {options.otio: lazy_imports.editorial.cut.otio_bytes(typed_context().scene)} if options.otio else {}
    blend_output.save(options, otio)
    print_outcomes(outcomes)
    print(f"Wrote {' and '.join(map(str, [options.out, *otio]))}")
    return 0


def format(options: Namespace, progress_bar: ProgressBar) -> int:
    _open_to_change(options)
    names = []
    for aspect in options.aspect:
        with progress_bar() as show:
            names.append(repr(api.add_format(aspect, on_progress=show).name))
    blend_output.save(options)
    print(f"Wrote {options.out}, with the new scene {' and '.join(names)}")
    return 0


def play(options: Namespace, progress_bar: ProgressBar) -> int:
    _open_to_change(options)
    with progress_bar() as show:
        played = api.play_level(options.player, on_progress=show)
    blend_output.save(options)
    for note in played.notes:
        print(f"Note: {note}")
    print(f"Wrote {options.out}. Cuts: {len(played.cuts)}")
    return 0


def place(options: Namespace, progress_bar: ProgressBar) -> int:
    if options.kind == "third-person" and options.zone:
        raise CamOnError(
            "A third-person camera is for where no zone applies. Leave out --zone, or give another --kind."
        )
    _open_to_change(options)
    scene_checks.check_scene(scene := typed_context().scene)
    if options.seed is not None:
        level_settings(scene).floor.seed = options.seed % 2**31
    with progress_bar() as show:
        if options.kind == "third-person":
            summary = f"{api.add_third_person(options.player, on_progress=show).name!r} is the default camera."
        else:
            if options.kind:
                level_settings(scene).floor.kind = options.kind.upper()
            summary = api.place_cameras(options.player, zone=options.zone, on_progress=show).summary()
    blend_output.save(options)
    print(f"Wrote {options.out}. {summary}")
    return 0


def export(options: Namespace, progress_bar: ProgressBar) -> int:
    if not (options.out or options.godot) or (options.axes and not options.out):
        raise CamOnError("Say what to write: --out NAME.camon.json, with any --axes, or --godot DIR.")
    _open(options)
    for path, write in ((options.out, partial(api.export_level, axes=options.axes)), (options.godot, api.export_godot)):
        if path:
            with progress_bar() as show:
                print_problems(write(path.absolute(), on_progress=show))
            print(f"Wrote {path}")
    return 0


def _audit(options: Namespace, progress_bar: ProgressBar) -> int:
    if options.file.suffix.lower() == ".json":
        raise CamOnError("An audit needs the level's scenery. Give the .blend file.")
    report, picture = audit_files(options)
    if not options.report:
        lazy_imports.floors.auditing.check_default_report(report)
    if not options.picture:
        lazy_imports.floors.auditing.check_default_picture(picture)
    _open(options)
    with progress_bar() as show:
        result = api.audit_level(options.player, report=report.absolute(), picture=picture.absolute(), on_progress=show)
    print_problems(result.problems)
    print(f"Wrote {report} and {picture}. {result.summary()}")
    return 1 if result.problems else 0


def check(options: Namespace, progress_bar: ProgressBar) -> int:
    if options.audit:
        return _audit(options, progress_bar)
    if options.report or options.picture or options.player:
        raise CamOnError("--report, --picture and --player belong to an audit. Add --audit.")
    with progress_bar() as show:
        if options.file.suffix.lower() == ".json":
            from ..levels.check.checks import check_level
            from ..levels.level_file import read_level

            problems = drain(check_level(read_level(options.file)[0]), show)
        else:
            _open(options)
            problems = api.check_level(on_progress=show)
    print_problems(problems)
    print(f"Problems: {len(problems)}")
    return 1 if problems else 0


def bake(options: Namespace, progress_bar: ProgressBar) -> int:
    _open(options, open_model)
    given = {name: getattr(options, name) for name in BAKE_FLAGS}
    with progress_bar() as show:
        sources = options.object or [
            lazy_imports.impostors.requests.whole_scene(typed_context().scene, options.file.stem)
        ]
        bakes = api.bake_impostor(sources, options.out.absolute(), actions=options.action, on_progress=show, **given)
    for note in bakes.notes:
        print(f"Warning: {note}")
    for file in bakes.files:
        print(f"Wrote {options.out / file.name} and its pages")
    return 0


def demo(options: Namespace, progress_bar: ProgressBar) -> int:
    if importlib.util.find_spec(".demo", __package__) is None:
        raise CamOnError("The demo is not in the extension. Run it from a clone, with 'uv run camon demo'.")
    from .demo.examples import write_examples

    write_examples(options.out, progress_bar)
    return 0


def batch(options: Namespace, progress_bar: ProgressBar) -> int:
    from .batch.running import run_batch

    presets = bpy.utils.user_resource("SCRIPTS")
    return run_batch(options.job_file, options.jobs or 1, options.scheduler, options.force, presets, progress_bar)


def _open(options: Namespace, open_file: Callable[[Path, bool], None] = open_blend) -> None:
    open_file(options.file, options.run_scripts)
    for warning in load_warnings():
        print(f"Warning: {warning}", flush=True)


def _open_to_change(options: Namespace) -> None:
    blend_output.check_before_opening(options)
    _open(options)
    blend_output.check_after_opening(options)


def _check_report(options: Namespace) -> None:
    refuse_blend(options.report)
    if any(blend_output.same_file(options.report, other) for other in (options.file, options.out)):
        raise CamOnError("--report would overwrite a .blend file. Give it a name of its own, such as report.json.")
    check_writable(options.report)
    refuse_newer(options.report, REPORT_FORMAT, "format_version")


def _solve_subjects(options: Namespace, progress_bar: ProgressBar) -> Outcome:
    given = {
        name: value
        for name in (*SHOT_FLAGS, "solver", "seed", "on_copy")
        if (value := getattr(options, name)) is not None
    }
    with progress_bar() as show:
        report = api.solve_camera(options.subject, on_progress=show, **given)
    return Outcome(present(shot_queries.active_shot(typed_context().scene)).name, report, None)


def _solve_stored(options: Namespace, progress_bar: ProgressBar) -> list[Outcome]:
    scene_checks.check_scene(scene := typed_context().scene)
    for flag in SHOT_FLAGS:
        if getattr(options, flag) is not None:
            raise CamOnError(f"--{flag.replace('_', '-')} describes a new shot. Add --subject NAME, or leave it out.")
    if not (shots := scene_settings(scene).shots):
        raise CamOnError(f"{str(options.file)!r} has no stored shots. Name what to film with --subject NAME.")
    for shot in (shot for shot in shots if not shot.locked):
        lazy_imports.shots.requests.set_search(shot, options.solver, options.seed)
    with progress_bar() as show:
        return drain(
            lazy_imports.shots.sequence.solve_all(scene, typed_context().view_layer, bool(options.on_copy)), show
        )


def _report_file(outcomes: list[Outcome]) -> bytes:
    solved = [(outcome.shot, outcome.report) for outcome in outcomes if outcome.report]
    frame_count = sum(len(report.path) for _, report in solved)
    document = {
        "format_version": REPORT_FORMAT,
        "visibility": sum(r.visibility * len(r.path) for _, r in solved) / frame_count if solved else None,
        "shots": [{"name": name, **dataclasses.asdict(report)} for name, report in solved],
        "errors": [outcome.error for outcome in outcomes if outcome.error],
    }
    return (json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode()
