"""Compare's work in the child process: rendering the mesh and its stand-in from the same cameras."""

from pathlib import Path

import numpy as np
from mathutils import Matrix

from ....core.errors import CamOnError
from ....core.progress import Progress, Work
from ....geometry.arrays import Floats, length, unit
from ....impostors.compare_sheet import sheet_of
from ....impostors.metadata import Impostor, read_impostor
from ....impostors.recipe import Recipe
from ....impostors.sprites import to_srgb
from ....impostors.views import axes_of, views_between
from ...data.images import write_image
from ...data.narrowing import camera_data
from ...data.nodes import geometry_group
from ...data.units import frame_rate
from ..cards.card_groups import build_cards
from ..cards.card_nodes import INPUTS
from ..cards.stand_ins import new_card_object
from ..job import ChildJob, Comparison
from ..model_space import model_to_blender
from .shading import MaterialRewirer
from .sprite_baker import Baker
from .studio import Studio

SAMPLES, CARD_SAMPLES = 256, 64
ALBEDO, COMPARED_MAPS = Recipe(maps=("albedo",)), ("albedo", "depth")


def compare(job: ChildJob, scratch: Path) -> Work[Comparison]:
    impostor = read_impostor(Path(job.compares))
    random, count = np.random.default_rng(job.seed), job.view_count
    if job.distance:
        directions = views_between(Recipe(impostor.layout, impostor.columns, impostor.elevations), count, job.seed)
    else:
        picked = np.resize(random.permutation(impostor.columns * impostor.rows), count)
        directions = unit(np.array([impostor.sprites[view].direction for view in picked]))
    frames = random.integers(impostor.clips[0].frames, size=count).tolist()
    meshes, cards = yield from render_both(job, scratch, directions, frames)
    write_image(Path(job.folder) / "compare.png", sheet_of(meshes, cards))
    return measure(meshes, cards)


def render_both(job: ChildJob, scratch: Path, directions: Floats, frames: list[int]) -> Work[tuple[Floats, Floats]]:
    """Render the albedo of the mesh and of the stand-in, a pixel to a texel, in frames of the first clip."""
    yield Progress(0, "Reading the source")
    path, source = Path(job.compares), job.sources[0]
    impostor = read_impostor(path)
    recipe = source.recipe._replace(maps=ALBEDO.maps)
    baker = Baker(job, source._replace(recipe=recipe, yaw=impostor.source_yaw, detects_front=False), scratch)
    studio = baker.studio
    if [clip.frames for clip in baker.clips] != [clip.frames for clip in impostor.clips]:
        raise CamOnError(f"The animation settings of {source.label!r} have changed since its bake. Bake it again.")
    baker.show_maps()
    shots, count = list(zip(frames, axes_of(directions), strict=True)), len(frames)
    meshes, cards = [], []
    for frame, axes in shots:
        yield Progress(0.8 * len(meshes) / count, "Rendering the mesh")
        baker.poser.show(baker.frames[frame])
        meshes.append(_render(studio, impostor, axes, baker.frames[frame].to_world, job.distance, SAMPLES))
    for obj in studio.scene.objects:
        obj.hide_render = True
    studio.use_osl(None)
    tree = geometry_group("Cards", INPUTS)
    pages = (page._replace(files=tuple(f for f in page.files if f.map in COMPARED_MAPS)) for page in impostor.pages)
    shown, no_meshes = impostor._replace(pages=tuple(pages)), [[] for _ in impostor.clips]
    MaterialRewirer(ALBEDO, 0).rewire(build_cards(tree, path, shown, job.metres, no_meshes, is_alone=True))
    studio.scene.collection.objects.link(new_card_object("Card", [np.eye(4)], tree, {}))
    for frame, axes in shots:
        yield Progress(0.8 + 0.2 * len(cards) / count, "Rendering the impostor")
        baker.poser.show(baker.frames[frame]._replace(time=frame / impostor.clips[0].rate * frame_rate(studio.scene)))
        cards.append(_render(studio, impostor, axes, model_to_blender(job.metres), job.distance, CARD_SAMPLES))
    return np.array(meshes), np.array(cards)


def _render(
    studio: Studio, impostor: Impostor, axes: Floats, to_world: Floats, distance: float, samples: int
) -> Floats:
    """Render one view as sRGB with straight alpha. Without a distance, it is orthographic."""
    scale, reach = float(length(to_world[:3, 0])), float(length(np.array(impostor.extent)))
    pose, lens = np.eye(4), camera_data(studio.camera)
    pose[:3, :3], pose[:3, 3] = axes.T, impostor.centre + axes[2] * (distance or 2 * reach)
    studio.camera.matrix_world = Matrix((to_world @ pose).tolist()).normalized()
    lens.type, lens.ortho_scale = "PERSP" if distance else "ORTHO", scale * impostor.world_size
    lens.lens = lens.sensor_width * (distance or reach) / impostor.world_size
    lens.clip_start, lens.clip_end = 0.01 * scale * reach, scale * (distance + 4 * reach)
    passes = studio.render(impostor.cell, impostor.cell, samples)
    return np.dstack([to_srgb(passes["albedo"] / np.maximum(passes["coverage"], 1e-6)[..., None]), passes["coverage"]])


def measure(meshes: Floats, cards: Floats) -> Comparison:
    """Measure the intersection over union at alpha 0.5, and the mean difference in colour where both cover."""
    first, second = meshes[..., 3] >= 0.5, cards[..., 3] >= 0.5
    overlaps = (first & second).sum(axis=(1, 2)) / np.maximum((first | second).sum(axis=(1, 2)), 1)
    errors = np.abs(meshes - cards)[first & second][:, :3]
    colour_error = 255 * float(errors.mean()) if len(errors) else 255.0
    return Comparison(float(overlaps.mean()), float(overlaps.min()), colour_error)
