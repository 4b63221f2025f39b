"""Rendering one source's sprites: the symmetry test, the lit map, and then all other maps at once."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image, Material, NodeTree, Object

from ....core.errors import CamOnError
from ....core.progress import Progress, Work, portion
from ....geometry.arrays import Floats, Ints, length
from ....impostors.atlas import BakedSource
from ....impostors.plan import SpritePlan, plan_sprites
from ....impostors.recipe import Recipe
from ....impostors.sprites import finish_sprite, lone_texel_share, mirror_difference
from ....impostors.views import axes_of, directions_of, mirror_views
from ...data.nodes import Graph, add_nodes_modifier, all_nodes, geometry_group
from ..job import ChildJob, SourceSpec
from .posing import Poser
from .shading import MaterialRewirer
from .studio import Studio
from .toon_outlines import separate_outlines

SAMPLES, CUTOUT_SAMPLES, LIT_SAMPLES = 4, 10, 32
LINED_UP_VIEWS = 12
FINE_GRAINED = 0.06  # the share of lone texels beyond which one sample would sparkle
OCCLUSION_REACH = 0.08  # of the model's diagonal
PROBE, PROBE_SAMPLES = Recipe("ring", 6, (15.0,), 48, mip_levels=0), 16
SYMMETRIC = 0.05  # the share of texels that may differ


class Baker:
    """Renders one source. It opens the file's copy afresh and changes it at will, so only one exists at a time."""

    def __init__(self, job: ChildJob, source: SourceSpec, scratch: Path) -> None:
        bpy.ops.wm.open_mainfile(filepath=str(scratch / "source.blend"), load_ui=False, use_scripts=job.runs_scripts)
        objects = {obj.name_full: obj for obj in bpy.data.objects}
        home = next(scene for scene in bpy.data.scenes if scene.name_full == job.scene)
        self._members = [objects[name] for name in source.members]
        for name in source.shown:
            objects[name].hide_render = False
        self.studio = Studio(job, home, self._members, scratch)
        views = axes_of(np.concatenate([directions_of(source.recipe), directions_of(PROBE)]))
        self.poser = Poser(source, self.studio.scene, self._members, objects.get(source.root), job.metres, views)
        self.clips, self.frames = self.poser.survey()
        size = float(length(np.ptp(np.concatenate([frame.hull for frame in self.frames]), axis=0))) / job.metres
        self._recipe, self._rewirer = source.recipe, MaterialRewirer(source.recipe, OCCLUSION_REACH * size)
        self._materials = sorted(self.poser.materials, key=lambda material: material.name_full)
        if any(material.use_backface_culling for material in self._materials):
            separate_outlines(self.studio.scene)
        if any(node.type == "SCRIPT" for material in self._materials for node in all_nodes(material.node_tree)):
            self.studio.use_osl(self._rewirer.emit_map)

    def show_lit(self) -> None:
        """Light the source. It must still have its own materials."""
        self.studio.light(self._recipe.lights == "scene", self.frames[0].to_world)
        self._rewirer.prepare_for_light(self._materials)

    def show_maps(self) -> bool:
        """Rewire the materials. Return whether any has transparency."""
        bare = bpy.data.materials.new("Bare")
        for obj in self._members:
            _fill_empty_slots(obj, bare, set())
        self._rewirer.rewire([*self._materials, bare])
        self.studio.unlight(self._rewirer.passes)
        return self._rewirer.has_cutouts

    def render(self, plan: SpritePlan, samples: int) -> Iterator[tuple[int, dict[str, Floats]]]:
        stored = plan.stored
        for index, frame in enumerate(self.frames):
            if len(numbers := stored[stored // len(plan.axes) == index]):
                self.poser.show(frame)
                yield from self.studio.sprites(plan, numbers, frame.to_world, samples)

    def render_maps(self, plan: SpritePlan, has_cutouts: bool) -> Iterator[tuple[int, dict[str, Floats]]]:
        """Render with as few samples as will do.

        The depth map lines four views up, so that each is a further sample of the others. That is enough for the
        many sprites of an animation, unless the first of them show detail that is finer than a texel.
        """
        recipe = self._recipe
        is_lined_up = "depth" in recipe.maps and len(self.frames) > 1 and len(plan.axes) >= LINED_UP_VIEWS
        if is_lined_up and not (recipe.samples or has_cutouts or recipe.writes_frames):
            sprites = self.render(plan, 1)
            first = list(islice(sprites, int((plan.stored < len(plan.axes)).sum())))
            if np.mean([lone_texel_share(passes) for _, passes in first[:: len(first) // 4 + 1]]) < FINE_GRAINED:
                return chain(first, sprites)
        return self.render(plan, recipe.samples or (CUTOUT_SAMPLES if has_cutouts else SAMPLES))

    def measure_symmetry(self) -> Work[tuple[Ints, float]]:
        """Return each frame's mirror image, in a walk half a cycle on, and the share of texels that differ."""
        count, opposite = len(self.frames), mirror_views(PROBE)
        plan = plan_sprites(PROBE, [frame.hull for frame in self.frames], np.arange(count))
        whole_cells = np.tile([0, 0, PROBE.cell, PROBE.cell], (len(plan.originals), 1))
        plan = plan._replace(originals=np.arange(len(plan.originals)), windows=whole_cells)
        probes = {}
        for number, passes in self.render(plan, PROBE_SAMPLES):
            probes[divmod(number, len(opposite))] = {name: passes[name].copy() for name in ("albedo", "coverage")}
            yield Progress(len(probes) / len(plan.originals), "Measuring symmetry")

        def apart(frames: Ints, shift: int) -> float:
            pairs = zip(frames, np.roll(frames, shift), strict=True)
            counts = [mirror_difference(probes[a, v], probes[b, w]) for a, b in pairs for v, w in enumerate(opposite)]
            differing, counted = np.sum(counts, axis=0)
            return differing / max(counted, 1)

        twins, worst = [], 0.0
        for clip in self.clips:
            frames = clip.first + np.arange(clip.frames)
            shifts = {0, clip.frames // 2} if clip.loops and not clip.frames % 2 else {0}
            least, shift = min((apart(frames, shift), shift) for shift in shifts)
            twins.append(np.roll(frames, shift))
            worst = max(worst, least)
        return np.concatenate(twins), worst


def bake_source(job: ChildJob, source: SourceSpec, scratch: Path, notes: list[str]) -> Work[BakedSource]:
    yield Progress(0, "Reading the source")
    recipe, baker, twins = source.recipe, Baker(job, source, scratch), None
    is_lit, is_rewired = "lit" in recipe.maps, recipe.mirror != "off"
    has_cutouts = is_rewired and baker.show_maps()
    if is_rewired:
        twins, apart = yield from portion(baker.measure_symmetry(), 0, 0.1)
        if apart > SYMMETRIC:
            verdict = "Its mirrored views are wrong there" if recipe.mirror == "on" else "It is baked from all sides"
            notes.append(f"{source.label!r} is not symmetric: its two sides differ by {apart:.0%}. {verdict}.")
            twins = twins if recipe.mirror == "on" else None
    plan, lit, pictures = plan_sprites(recipe, [frame.hull for frame in baker.frames], twins), {}, {}
    count = len(plan.stored)
    if is_lit:
        baker = Baker(job, source, scratch) if is_rewired else baker  # it needs the materials as they were
        baker.show_lit()
        for number, passes in baker.render(plan, max(recipe.samples, LIT_SAMPLES)):
            lit[number] = passes["albedo"].clip(0, 60000).astype(np.float16)
            yield Progress(0.1 + 0.6 * len(lit) / count, "Rendering the lit map")
    if is_lit or not is_rewired:
        has_cutouts = baker.show_maps()
    for number, passes in baker.render_maps(plan, has_cutouts):
        pictures[number] = finish_sprite(passes | ({"lit": lit.pop(number)} if is_lit else {}), plan, number)
        yield Progress(1 - (0.3 if is_lit else 0.9) * (1 - len(pictures) / count), "Rendering sprites")
    if not any(picture.alpha.any() for picture in pictures.values()):
        raise CamOnError(f"{source.label!r} came out empty. Check that its materials are not wholly transparent.")
    missing = {image.name for material in baker.poser.materials for image in _images(material) if not image.size[0]}
    notes += [f"The image {name!r} is missing, and may bake as pink." for name in sorted(missing)]
    if bpy.app.autoexec_fail:
        notes.append(
            "The file's scripts and Python drivers did not run in the bake. Allow them if the source needs them."
        )
    if None in baker.poser.yaws:
        notes.append(
            f"The bones of {source.label!r} do not tell which way it faces, so its -Y was taken as the front. "
            "If that is wrong, set Front under Views, or give --front."
        )
    return BakedSource(source.name, plan, baker.clips, pictures, baker.poser.yaws[0] or 0.0)


def _images(material: Material) -> Iterator[Image]:
    for node in all_nodes(material.node_tree):
        is_used = any(output.is_linked for output in node.outputs or ())
        if isinstance(node, bpy.types.ShaderNodeTexImage) and node.image and is_used:
            yield node.image


def _fill_empty_slots(obj: Object, bare: Material, seen: set[Object]) -> None:
    """Put `bare` wherever a material is missing. Cycles' own grey shader would give no maps."""
    seen.add(obj)
    if (materials := getattr(obj.data, "materials", None)) is not None and not materials:
        materials.append(bare)
    for slot in obj.material_slots:
        if slot.material is None:
            slot.material = bare
    if any(modifier.type == "NODES" for modifier in obj.modifiers):
        add_nodes_modifier(obj, "Bare", _filling_nodes(bare))
    inner = []
    for instancer in (obj, *(system.settings for system in obj.particle_systems)):
        inner.append(getattr(instancer, "instance_object", None))
        inner += instancer.instance_collection.all_objects if instancer.instance_collection else ()
    for other in inner:
        if other and other not in seen:
            _fill_empty_slots(other, bare, seen)


def _filling_nodes(bare: Material) -> NodeTree:
    """Make a node group that fills in the material, for geometry that nodes make and that has no slots."""
    graph = Graph(geometry_group("Bare", {}))
    is_bare = graph.node("GeometryNodeMaterialSelection")[0]
    filled = graph.node("GeometryNodeSetMaterial", graph.node("NodeGroupInput"), is_bare, bare)
    graph.node("NodeGroupOutput", filled)
    return graph.tree
