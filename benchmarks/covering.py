"""Cover Scene beside one solve of the same scene: time, memory, a change of pace, and a scene ten times as long."""

import importlib
import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import isolated, peak_megabytes, print_table, scene_folder

CAST, PACE = ("Hero", "Friend", "Guard"), 3.5
FIGURES = [
    "clean_pictures",
    "speaker_face_shown",
    "jump_cuts",
    "line_crossings",
    "reversed_travel",
    "shortest_shot_s",
    "median_shot_s",
    "sd_of_log_length",
    "wide_share",
    "close_share",
    "restless",
]


def _seconds_of_command(*arguments: str | Path) -> float:
    began = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("camon"), *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


def in_blender(path: Path) -> tuple[float, float, float]:
    """Return the seconds to cover the scene, those to change the pace, and the peak of memory."""
    from camon_addon import api
    from camon_addon.blender.data.blend_files import open_blend

    open_blend(path)
    began = time.perf_counter()
    api.cover_scene(CAST, lines=path.with_suffix(".srt"), pace=PACE)
    covered = time.perf_counter()
    api.cover_scene(pace=5)
    return covered - began, time.perf_counter() - covered, peak_megabytes()


def save_repeated(path: Path, repeats: int, out: Path) -> None:
    """Save the scene played so many times, to and fro, with its cast and lines."""
    importlib.import_module("camon_addon.api")  # which registers the properties
    from camon_addon.blender.data.blend_files import open_blend, save_blend
    from camon_addon.blender.data.keys.animation import active_curves
    from camon_addon.blender.data.narrowing import typed_context
    from camon_addon.blender.properties.access import coverage_settings
    from camon_addon.blender.shots.coverage import lines

    open_blend(path)
    scene = typed_context().scene
    cast = [scene.objects[name] for name in CAST]
    length, spoken = scene.frame_end - scene.frame_start, coverage_settings(scene).lines
    lines.set_cast(scene, cast)
    lines.set_lines(scene, lines.from_subtitles(scene, path.with_suffix(".srt")))
    for curve in (curve for obj in scene.objects for curve in active_curves(obj)):
        curve.keyframe_points.insert(scene.frame_end, curve.evaluate(scene.frame_end))
        curve.modifiers.new("CYCLES").mode_after = "MIRROR"  # type: ignore[attr-defined]
    for speaker, first, last in [(each.speaker, each.frame_start, each.frame_end) for each in spoken]:
        for turn in range(1, repeats):
            line, start = spoken.add(), turn * length + (length - last if turn % 2 else first)
            line.speaker, line.frame_start, line.frame_end = speaker, start, start + last - first
    scene.frame_end = scene.frame_start + repeats * length
    save_blend(out)


def measure(path: Path) -> tuple[list[str], list[str]]:
    subtitles, cast = path.with_suffix(".srt"), [word for name in CAST for word in ("--cast", name)]
    with tempfile.TemporaryDirectory() as folder:
        solve = _seconds_of_command("solve", path, "--subject", "Hero", "--out", Path(folder, "solved.blend"))
        film = Path(folder, "covered.blend")
        cover = _seconds_of_command("cover", path, *cast, "--lines", subtitles, "--pace", str(PACE), "--out", film)
        critic = [sys.executable, path.parents[1] / "tools" / "critic.py", film, "--cast", ",".join(CAST), "--json"]
        printed = subprocess.run([*critic, "--lines", subtitles], capture_output=True, text=True, check=True).stdout
        tenfold = math.nan
        if path.stem == "tavern":  # it takes minutes
            isolated(save_repeated, path, 10, long := Path(folder, "long.blend"))
            tenfold = _seconds_of_command(
                "cover", long, *cast, "--pace", str(PACE), "--out", Path(folder, "long cut.blend")
            )
    figures, _ = json.JSONDecoder().raw_decode(printed, printed.index("{"))
    once, again, peak = isolated(in_blender, path)
    costs = solve, cover, cover / solve, peak, again, again / once, tenfold / cover
    return [path.stem, *(str(figures[name]) for name in FIGURES)], [path.stem, *(f"{each:.2f}" for each in costs)]


def main() -> None:
    folder = scene_folder(__doc__)
    edits, costs = zip(*(measure(folder / f"{name}.blend") for name in ("tavern", "grove")), strict=True)
    print_table("The edit", ["Scene", *FIGURES], edits)
    header = ["Scene", "Solve, s", "Cover, s", "Ratio", "MB", "New pace, s", "Ratio", "Ten times as long"]
    print_table("Its cost", header, costs)


if __name__ == "__main__":
    main()
