"""The default solver's shots on the test scenes, as scored by the independent judge and critic that come with them."""

from typing import Any

from common import print_table, scene_folder, scoring_tool

from camon_addon import api
from camon_addon.blender.data.blend_files import open_blend

SHOTS: dict[str, dict[str, Any]] = {name: {} for name in ("forest", "building", "city", "traffic", "dungeon", "town")}
SHOTS |= {"tavern": {}, "grove": {}}
SHOTS["building front"] = {"view": "front", "at": (0.33, 0.55)}
FIGURES = {
    "visibility": ("Visibility", ".4f"),
    "reported": ("Visibility in our report", ".4f"),
    "faults": ("Frames under half visible, cuts, jumps, crossings", ".0f"),
    "least_clearance_m": ("Least clearance, m", ".2f"),
    "size_median": ("Median size", ".3f"),
    "screen_x_median": ("Median x in frame", ".3f"),
    "screen_y_median": ("Median y in frame", ".3f"),
    "screen_drift_p90": ("Screen drift, 90th percentile", ".3f"),
    "peak_roll_deg": ("Peak roll, °", ".2f"),
    "degrees_off_front_median": ("Median angle off the front, °", ".0f"),
    "elevation_deg_median": ("Median elevation, °", ".0f"),
    "rms_acceleration_m_s2": ("RMS acceleration, m/s²", ".2f"),
    "peak_turn_deg_s": ("Peak turn, °/s", ".0f"),
    "rms_turn_acceleration_deg_s2": ("RMS turn acceleration, °/s²", ".1f"),
    "clean_pictures": ("Clean pictures", ".2f"),
    "lead_from_behind": ("Seen from behind", ".2f"),
    "restless": ("Restless", ".2f"),
    "frames_per_key": ("Frames per key", ".0f"),
}
FAULTS = ("frames_under_half_visible", "cuts", "jumps", "wall_crossings")


def main() -> None:
    folder, columns = scene_folder(__doc__), []
    judge, critic = scoring_tool(folder, "judge"), scoring_tool(folder, "critic")
    for name, goals in SHOTS.items():
        open_blend(folder / f"{name.split()[0]}.blend")
        report = api.solve_camera("Hero", size=0.5, **goals)
        figures = judge.judge("Hero") | critic.critique(["Hero"], [])[0]
        figures["faults"] = sum(figures[fault] for fault in FAULTS)
        figures["reported"], figures["frames_per_key"] = report.visibility, len(report.path) / report.keys_per_channel
        columns.append(figures)
    rows = [[label, *(format(column[key], style) for column in columns)] for key, (label, style) in FIGURES.items()]
    print_table("Quality", ["Figure", *SHOTS], rows)


if __name__ == "__main__":
    main()
