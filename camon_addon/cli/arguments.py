"""The `camon` command's arguments. They are also the keys of a batch's jobs."""

import argparse
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NoReturn

from ..shots.solvers import SOLVERS


class UsageError(Exception):
    """Arguments that the command does not accept."""

    def __init__(self, cause: str, program: str) -> None:
        super().__init__(f"{cause}. See '{program} --help'.")
        self.cause = cause


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message, self.prog)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    return _parsers()[0].parse_args(_with_negative_values_attached(arguments))


def flags_by_command() -> dict[str, dict[str, argparse.Action]]:
    """The flags of each command that works on one file, by the keys that a job file uses for them."""
    flags = {name: {action.dest: action for action in parser._actions} for name, parser in _parsers()[1].items()}
    return {name: own for name, own in flags.items() if "file" in own}


def audit_files(options: argparse.Namespace) -> tuple[Path, Path]:
    stem = options.file.parent / options.file.stem
    return options.report or Path(f"{stem}.audit.json"), options.picture or Path(f"{stem}.audit.png")


def _frames(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(-?\d+)\s*[-–]\s*(-?\d+)\s*", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 1-250")
    return int(match[1]), int(match[2])


def _count(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,3}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to 9999")
    return int(text)


@cache
def _parsers() -> tuple[argparse.ArgumentParser, dict[str, _Parser]]:
    parser = _Parser(
        prog="camon", description="Camera moves, game cameras and impostors for Blender.", allow_abbrev=False
    )
    commands = parser.add_subparsers(dest="command", required=True)

    solve = commands.add_parser("solve", help="solve a camera move in a .blend file", allow_abbrev=False)
    solve.add_argument("file", type=Path, metavar="FILE.blend")
    subject = "an object, a collection or OBJECT:BONE; may be repeated; without it, the stored shots are solved"
    solve.add_argument("--subject", action="append", metavar="NAME", help=subject)
    solve.add_argument("--size", type=float, help="share of the frame that the subject fills (default 0.5)")
    solve.add_argument("--view", metavar="front|behind|left|right|AZ,EL", help="the side to film from, or degrees")
    solve.add_argument("--at", metavar="X,Y", help="position in the frame, from 0,0 at the bottom left to 1,1")
    solve.add_argument("--solver", metavar="|".join(SOLVERS).lower(), help="default hybrid")
    solve.add_argument(
        "--motion", metavar="free|static|pan|dolly|orbit|walk-through", help="default free, or the preset's"
    )
    solve.add_argument("--preset", metavar="NAME", help="a kind of shot such as close-up, or a follow profile")
    solve.add_argument("--frames", type=_frames, metavar="A-B", help="default: the scene's range")
    solve.add_argument("--seed", type=int, metavar="N", help="default 0")
    keep = "start from the camera's own animation, and change it only where it fails"
    solve.add_argument("--keep-move", action="store_true", default=None, help=keep)
    solve.add_argument(
        "--on-copy", action="store_true", default=None, help="key a plain copy of the camera, not its rig"
    )
    solve.add_argument("--report", type=Path, metavar="R.json", help="write the quality report")

    cover = commands.add_parser(
        "cover", help="find set-ups for a cast, and cut them into a sequence", allow_abbrev=False
    )
    cover.add_argument("file", type=Path, metavar="FILE.blend")
    cover.add_argument("--cast", action="append", metavar="NAME", help="may be repeated; default: the stored cast")
    cover.add_argument("--lines", type=Path, metavar="FILE.srt", help="who speaks when: SRT, WebVTT or ASS")
    cover.add_argument("--pace", type=float, metavar="SECONDS", help="the median shot length (default 4)")
    cover.add_argument("--otio", type=Path, metavar="CUT.otio", help="write the cut as OpenTimelineIO")

    reframe = commands.add_parser("format", help="add the solved shots in another format", allow_abbrev=False)
    reframe.add_argument("file", type=Path, metavar="FILE.blend")
    reframe.add_argument("--aspect", action="append", required=True, metavar="9:16|1:1|W:H", help="may be repeated")

    play = commands.add_parser("play", help="bake the game cameras to the scene camera", allow_abbrev=False)
    play.add_argument("file", type=Path, metavar="FILE.blend")

    place = commands.add_parser("place", help="add zones and cameras for the floor that has none", allow_abbrev=False)
    place.add_argument("file", type=Path, metavar="FILE.blend")
    place.add_argument("--zone", metavar="NAME", help="only find this zone's camera")
    kinds = ["auto", "panning", "fixed", "third-person"]
    place.add_argument("--kind", choices=kinds, help="of camera; default: the stored one, or auto")
    place.add_argument("--seed", type=int, metavar="N", help="default: the stored one, or 0")

    export = commands.add_parser("export", help="check the game cameras and write them for a game", allow_abbrev=False)
    export.add_argument("file", type=Path, metavar="FILE.blend")
    export.add_argument("--out", type=Path, metavar="NAME.camon.json")
    export.add_argument("--godot", type=Path, metavar="DIR", help="write a Godot project, or CamOn's files into one")
    export.add_argument("--axes", metavar="blender|gltf|godot|unity|unreal", help="default: those of the last export")

    check = commands.add_parser("check", help="list what is wrong with the game cameras", allow_abbrev=False)
    check.add_argument("file", type=Path, metavar="FILE", help="a .blend or a .camon.json file")
    check.add_argument("--audit", action="store_true", help="also play the cameras on all floor within reach")
    check.add_argument("--report", type=Path, metavar="R.json", help="of the audit; default: FILE.audit.json")
    check.add_argument("--picture", type=Path, metavar="P.png", help="of the audit; default: FILE.audit.png")

    bake = commands.add_parser("bake", help="bake impostor atlases", allow_abbrev=False)
    bake.add_argument("file", type=Path, metavar="FILE", help="a .blend, glTF, VRM, FBX or OBJ file")
    source = "an object or a collection; may be repeated; default: the whole file"
    bake.add_argument("--object", action="append", metavar="NAME", help=source)
    bake.add_argument("--layout", metavar="ring|hemi|octa", help="default: rings if animated, and otherwise hemi")
    bake.add_argument("--views", type=int, metavar="N", help="round a ring, or along one side of a grid")
    bake.add_argument("--action", action="append", metavar="NAME", help="may be repeated; default: the current action")
    bake.add_argument("--frames", type=int, metavar="N", help="for each action")
    bake.add_argument("--cell", type=int, metavar="PX", help="the size of an untrimmed sprite")
    bake.add_argument("--mirror", action="store_true", default=None, help="store one side, and flip it for the other")
    bake.add_argument(
        "--preset", metavar="NAME", help="handheld, crowd, building, tree or godot; other flags override it"
    )
    bake.add_argument("--out", type=Path, required=True, metavar="DIR")

    for command in (solve, bake):
        command.add_argument(
            "--front", metavar="auto|-y|+y|-x|+x", help="the axis it faces at rest; default: by its bones"
        )
    for command in (play, place, check):
        command.add_argument("--player", metavar="NAME", help="an object or a target; default: the level's player")
    for command in (solve, cover, reframe, play, place):
        command.add_argument("--out", type=Path, required=True, metavar="OUT.blend")
        command.add_argument("--overwrite", action="store_true", help="allow --out to be the input file")
    for command in (solve, cover, reframe, play, place, export, check, bake):
        command.add_argument("--run-scripts", action="store_true", help="run the file's scripts and Python drivers")

    demo = commands.add_parser("demo", help="build example scenes, and draw the results", allow_abbrev=False)
    demo.add_argument("--out", type=Path, required=True, metavar="DIR")

    batch = commands.add_parser("batch", help="run commands over many files", allow_abbrev=False)
    batch.add_argument("job_file", type=Path, metavar="JOBS.toml")
    where = batch.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=_count, metavar="N", help="how many run at once on this machine (default 1)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run them on a Dask cluster that shares these files")
    batch.add_argument("--force", action="store_true", help="also run the jobs that are up to date")
    return parser, commands.choices


def _with_negative_values_attached(arguments: Sequence[str]) -> list[str]:
    """Join `--view -45,10` or `--front -y` with "=", or argparse would take the value for a flag."""
    joined: list[str] = []
    for argument in arguments:
        if joined and joined[-1] in ("--view", "--at", "--frames", "--front") and re.match(r"-[\d.xyzXYZ]", argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined
