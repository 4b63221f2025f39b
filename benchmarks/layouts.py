"""The two conversations solved and covered with their props placed anew, to find what works in one set only."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from common import isolated, print_table, scene_folder, scoring_tool
from covering import CAST, PACE
from covering import FIGURES as EDIT_FIGURES
from numpy.typing import ArrayLike

PROPS = ("Barrel", "Bush", "Chain", "Crown", "Lamp", "Leg", "Post", "Shelf", "Table", "Trunk")
SEEDS = range(1, 6)
SHOT_FIGURES = {
    "clean_pictures": ("Clean pictures", ".2f"),
    "lead_from_behind": ("Seen from behind", ".2f"),
    "restless": ("Restless", ".2f"),
    "visibility": ("Visibility", ".3f"),
    "size_median": ("Median size", ".2f"),
    "rms_acceleration_m_s2": ("m/s²", ".2f"),
    "jumps": ("Jumps", ".0f"),
    "wall_crossings": ("Crossings", ".0f"),
}


def scatter_props(seed: int) -> None:
    """Move each prop to a random place in the same area, no nearer to the cast's ways than the nearest of its kind."""
    from camon_addon.blender.data.narrowing import typed_context

    scene, rng, ways = typed_context().scene, np.random.default_rng(seed), []
    for frame in range(scene.frame_start, scene.frame_end, 6):
        scene.frame_set(frame)
        ways += [scene.objects[name].matrix_world.translation.xy[:] for name in CAST]
    scene.frame_set(scene.frame_start)

    def gap(place: ArrayLike) -> float:
        return np.linalg.norm(np.subtract(ways, place), axis=1).min()

    props, least = defaultdict(list), defaultdict(lambda: np.inf)  # the parts of a prop stand on one spot
    for obj in sorted((obj for obj in scene.objects if obj.name.startswith(PROPS)), key=lambda obj: obj.name):
        props[place := obj.location.xy[:]].append(obj)
        least[obj.name.split(".")[0]] = min(least[obj.name.split(".")[0]], gap(place))
    area = np.min(list(props), axis=0), np.max(list(props), axis=0)
    for parts in props.values():
        while gap(place := rng.uniform(*area)) < least[parts[0].name.split(".")[0]]:
            continue
        for part in parts:
            part.location.xy = place


def measure(path: Path, seed: int) -> tuple[list[str], list[str]]:
    """Return the figures of the default shot, and those of the edit."""
    from camon_addon import api
    from camon_addon.blender.data.blend_files import open_blend

    judge, critic = scoring_tool(path.parent, "judge"), scoring_tool(path.parent, "critic")
    open_blend(path)
    scatter_props(seed)
    api.solve_camera("Hero")
    shot = judge.judge("Hero") | critic.critique(["Hero"], [])[0]
    open_blend(path)
    scatter_props(seed)
    api.cover_scene(CAST, lines=(lines := path.with_suffix(".srt")), pace=PACE)
    edit, name = critic.critique(CAST, critic.read_lines(lines))[0], f"{path.stem} {seed}"
    of_shot = [format(shot[key], style) for key, (_, style) in SHOT_FIGURES.items()]
    return [name, *of_shot], [name, *(f"{edit[key]:.2f}" for key in EDIT_FIGURES)]


def main() -> None:
    folder = scene_folder(__doc__)
    rows = [isolated(measure, folder / f"{name}.blend", seed) for name in ("tavern", "grove") for seed in SEEDS]
    print_table("The shot", ["Layout", *(label for label, _ in SHOT_FIGURES.values())], (row for row, _ in rows))
    print_table("The edit", ["Layout", *EDIT_FIGURES], (row for _, row in rows))


if __name__ == "__main__":
    main()
