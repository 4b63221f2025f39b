"""Cover Scene beside one solve of the same scene: time, memory, a change of pace, and a scene ten times as long."""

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


def in_blender(path: Path, repeats: int) -> tuple[float, float, float]:
    """Return the seconds to cover the scene played so many times over, those to change the pace, and the peak."""
    import bpy

    from camon_addon import api
    from camon_addon.blender.data.blend_files import open_blend
    from camon_addon.blender.data.keys.animation import active_curves
    from camon_addon.blender.data.narrowing import typed_context
    from camon_addon.blender.properties.access import coverage_settings
    from camon_addon.blender.shots.coverage import lines

    open_blend(path)
    scene, cast = typed_context().scene, [bpy.data.objects[name] for name in CAST]
    length, spoken = scene.frame_end - scene.frame_start, coverage_settings(scene).lines
    lines.set_cast(scene, cast)
    lines.set_lines(scene, lines.from_subtitles(scene, path.with_suffix(".srt")))
    if repeats > 1:
        for curve in (curve for obj in scene.objects for curve in active_curves(obj)):
            curve.keyframe_points.insert(scene.frame_end, curve.evaluate(scene.frame_end))
            curve.modifiers.new("CYCLES").mode_after = "MIRROR"  # type: ignore[attr-defined]
        for speaker, first, last in [(each.speaker, each.frame_start, each.frame_end) for each in spoken]:
            for turn in range(1, repeats):
                line, start = spoken.add(), turn * length + (length - last if turn % 2 else first)
                line.speaker, line.frame_start, line.frame_end = speaker, start, start + last - first
        scene.frame_end = scene.frame_start + repeats * length
    began = time.perf_counter()
    api.cover_scene(pace=PACE)
    covered = time.perf_counter()
    api.cover_scene(pace=5)
    return covered - began, time.perf_counter() - covered, peak_megabytes()


def measure(path: Path) -> tuple[list[str], list[str]]:
    subtitles, cast = path.with_suffix(".srt"), [word for name in CAST for word in ("--cast", name)]
    with tempfile.TemporaryDirectory() as folder:
        solve = _seconds_of_command("solve", path, "--subject", "Hero", "--out", Path(folder, "solved.blend"))
        film = Path(folder, "covered.blend")
        cover = _seconds_of_command("cover", path, *cast, "--lines", subtitles, "--pace", str(PACE), "--out", film)
        critic = [sys.executable, path.parents[1] / "tools" / "critic.py", film, "--cast", ",".join(CAST), "--json"]
        printed = subprocess.run([*critic, "--lines", subtitles], capture_output=True, text=True, check=True).stdout
    figures, _ = json.JSONDecoder().raw_decode(printed, printed.index("{"))
    once, again, peak = isolated(in_blender, path, 1)
    tenfold, _, long_peak = (
        isolated(in_blender, path, 10) if path.stem == "tavern" else [math.nan] * 3
    )  # it takes minutes
    costs = solve, cover, cover / solve, peak, again, again / cover, tenfold / once, long_peak
    return [path.stem, *(str(figures[name]) for name in FIGURES)], [path.stem, *(f"{each:.2f}" for each in costs)]


def main() -> None:
    folder = scene_folder(__doc__)
    edits, costs = zip(*(measure(folder / f"{name}.blend") for name in ("tavern", "grove")), strict=True)
    print_table("The edit", ["Scene", *FIGURES], edits)
    header = ["Scene", "Solve, s", "Cover, s", "Ratio", "MB", "New pace, s", "Ratio", "Ten times as long", "MB"]
    print_table("Its cost", header, costs)


if __name__ == "__main__":
    main()
