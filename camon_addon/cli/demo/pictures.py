"""Pictures of the demo's scenes."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Scene
from matplotlib.figure import Figure
from matplotlib.image import imread, imsave

from ...blender.data.blend_files import quiet
from ...blender.properties.access import scene_settings
from ...blender.properties.shot_queries import frame_range
from ...core.files import replacing, scratch_folder
from ...core.progress import Progress
from ...geometry.arrays import Floats
from ...shots.report import Report
from .props import assign

COLUMNS, ROWS = 4, 3


def render_frames(scene: Scene, frames: Sequence[int], width: int = 320, samples: int = 3) -> Iterator[Floats]:
    """Render with Cycles, the one engine that needs no graphics driver. This changes the scene's render settings."""
    render = scene.render
    assign(render, engine="CYCLES", use_persistent_data=True)
    render.resolution_x, render.resolution_y, render.resolution_percentage = width, width * 9 // 16, 100
    denoising = {"use_denoising": True, "denoising_prefilter": "NONE", "denoising_quality": "FAST"}
    assign(scene.path_resolve("cycles"), samples=samples, max_bounces=1, use_light_tree=False, **denoising)
    with scratch_folder() as folder:
        render.filepath = str(folder / "frame.png")
        for frame in frames:
            scene.frame_set(frame)
            with quiet():
                bpy.ops.render.render(write_still=True)
            yield imread(render.filepath)


def write_contact_sheet(scene: Scene, path: Path, on_progress: Callable[[Progress], object]) -> None:
    frames = np.linspace(scene.frame_start, scene.frame_end, COLUMNS * ROWS).round().astype(int).tolist()
    figure = Figure(figsize=(13, 6.3), layout="constrained")
    for index, (frame, image) in enumerate(zip(frames, render_frames(scene, frames), strict=True)):
        axes = figure.add_subplot(ROWS, COLUMNS, index + 1)
        axes.imshow(image)
        shots = [shot for shot in scene_settings(scene).shots if frame_range(shot)[0] <= frame <= frame_range(shot)[1]]
        axes.set_title(": ".join([f"Frame {frame}", *(shot.name for shot in shots)]), fontsize=10)
        axes.set_axis_off()
        on_progress(Progress((index + 1) / len(frames), "Rendering frames"))
    _save(figure, path)


def write_frame(scene: Scene, path: Path) -> None:
    with replacing(path) as draft:
        imsave(draft, next(render_frames(scene, [scene.frame_current], width=800, samples=4)))


def write_quality_plot(report: Report, path: Path) -> None:
    frames = np.arange(report.first_frame, report.last_frame + 1)
    figure = Figure(figsize=(12, 4), layout="constrained")
    over_time, from_above = figure.subplots(1, 2, width_ratios=[2, 1])
    over_time.plot(frames, report.frame_visibility, label="Visibility")
    over_time.plot(frames, report.frame_quality, label="Worst goal")
    for stretch in report.weak_stretches:
        over_time.axvspan(stretch.first, stretch.last, color="tab:red", alpha=0.12)
    over_time.set(xlabel="Frame", ylabel="Score", ylim=(0, 1.05), title=f"Mean visibility {report.visibility:.3f}")
    over_time.legend(loc="lower left")
    x, y, _ = np.array(report.path).T
    dots = from_above.scatter(x, y, c=report.frame_quality, cmap="RdYlGn", vmin=0.5, vmax=1, s=8)
    from_above.set(xlabel="x (m)", ylabel="y (m)", aspect="equal", title="Camera path from above")
    figure.colorbar(dots, label="Worst goal")
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(draft, dpi=100)
