"""The child's own scene, and renders of many views at once.

The camera looks at a sheet of ray portals, one for each sprite, and each sends its rays to the model from its own
direction. So the model never turns, textures and lights stay where they are, and no sprite shades another.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Camera, Material, Mesh, Object, Scene, SunLight
from mathutils import Color

from ....core.errors import CamOnError
from ....geometry.arrays import UP, Floats, Ints, length, transform
from ....impostors.exr import read_passes
from ....impostors.packing import skyline
from ....impostors.plan import SpritePlan
from ....impostors.sprites import COLOUR_MAPS
from ...data.images import check_whole
from ...data.narrowing import camera_data, instance_of, mesh_of, present, typed_context
from ...data.nodes import Graph, add_point_attribute, emptied, set_options
from ...scene.members import rendered_by
from ..devices import use_gpus
from ..job import ChildJob, RenderError
from .shading import AOVS, SCALAR_AOVS
from .toon_outlines import show_to_camera_only

SHEET_SAMPLES = 4_000_000  # for one render: the child reports, and notices a dead parent, only between renders
LARGEST_SHEET = 1_000_000
CORNERS = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
FIXED_SUNS = ((3.0, 50, -35), (0.8, 70, 130))  # strength, and degrees of tilt and turn from the model's own axes


class Studio:
    """A scene that holds only the source, a camera and the sheet of portals."""

    def __init__(self, job: ChildJob, home: Scene, members: Sequence[Object], scratch: Path) -> None:
        self._home, self._file = home, scratch / "sheet.exr"
        self.scene = bpy.data.scenes.new("CamOn Studio")
        self._cycles = present(self.scene.cycles)
        for obj in members:
            self.scene.collection.objects.link(obj)
        self.camera = self._add("Camera", bpy.data.cameras.new("Camera"))
        self.scene.camera, self._lights = self.camera, []
        self._portal = self._add("Portal", bpy.data.meshes.new("Portal"))
        mesh_of(self._portal).materials.append(_portal_material())
        self._portal.hide_render = True  # until it is needed, so that it is not taken for part of the source
        show_to_camera_only(self._portal)
        self._emit_map: Callable[[str], None] | None = None
        self._set_up(job)

    def _add(self, name: str, data: Camera | Mesh) -> Object:
        obj = bpy.data.objects.new(name, data)
        self.scene.collection.objects.link(obj)
        return obj

    def _set_up(self, job: ChildJob) -> None:
        """Set the scene up for rendering. Only the frame rate and the current frame come from the user's scene."""
        scene, render, cycles, home = self.scene, self.scene.render, self._cycles, self._home
        render.fps, render.fps_base = home.render.fps, home.render.fps_base
        moment = home.frame_current_final  # after Time Stretching
        scene.frame_current, scene.frame_subframe = int(moment // 1), moment % 1
        set_options(render, engine="CYCLES", use_persistent_data=True, use_compositing=False, use_sequencer=False)
        render.resolution_percentage, render.filepath = 100, str(self._file)
        if hasattr(render.image_settings, "media_type"):
            set_options(render.image_settings, media_type="MULTI_LAYER_IMAGE")
        render.image_settings.file_format = "OPEN_EXR_MULTILAYER"
        render.image_settings.exr_codec, render.image_settings.color_depth = "NONE", "32"
        cycles.use_denoising = cycles.use_adaptive_sampling = cycles.use_auto_tile = False
        cycles.pixel_filter_type, cycles.transparent_max_bounces, cycles.min_transparent_bounces = "BOX", 256, 256
        if job.gpus.kind:
            use_gpus(scene, job.gpus)

    def use_osl(self, emit_map: Callable[[str], None] | None) -> None:
        """Use OSL if the user's scene does. It writes no AOVs, so `emit_map` makes the materials emit each map."""
        self._emit_map = emit_map if present(self._home.cycles).shading_system else None
        self._cycles.shading_system = self._emit_map is not None

    def light(self, uses_scene: bool, to_world: Floats) -> None:
        """Add lights and a sky for the lit map. The sky lights the model, but stays black behind it."""
        self._cycles.max_bounces = 4
        if uses_scene:
            shown = {obj for layer in self._home.view_layers for obj in rendered_by(layer.layer_collection)}
            lights = (obj for obj in self._home.objects if obj.type == "LIGHT" and obj in shown)
            self._lights = [obj.copy() for obj in lights if not obj.hide_render]
        for strength, tilt, turn in () if uses_scene else FIXED_SUNS:
            sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
            instance_of(SunLight, sun.data).energy, heading = strength, math.atan2(to_world[1, 0], to_world[0, 0])
            sun.rotation_euler = (math.radians(tilt), 0, math.radians(turn) + heading)
            self._lights.append(sun)
        for light in self._lights:
            self.scene.collection.objects.link(light)
        own = self._home.world if uses_scene else None
        self.scene.world = world = own.copy() if own else bpy.data.worlds.new("Sky")
        if not (own and own.node_tree and own.node_tree.get_output_node("CYCLES")):
            sky, grey = emptied(world), 0.0 if uses_scene else 0.3
            sky.node("ShaderNodeOutputWorld", sky.node("ShaderNodeBackground", own.color[:] if own else grey))
        tree = present(world.node_tree)
        graph, surface = Graph(tree), tree.get_output_node("CYCLES").inputs["Surface"]
        if surface.is_linked:
            is_seen = graph.node("ShaderNodeLightPath")["Is Camera Ray"]
            graph.feed(surface, graph.node("ShaderNodeMixShader", is_seen, graph.given(surface)))

    def unlight(self, passes: Sequence[str]) -> None:
        bpy.data.batch_remove(self._lights)
        self._lights, self.scene.world, self._cycles.max_bounces = [], None, 0
        layer = self.scene.view_layers[0]
        for name in (name for name in AOVS if name in passes and name not in layer.aovs):
            set_options(layer.aovs.add(), name=name, type="VALUE" if name in SCALAR_AOVS else "COLOR")

    def render(self, width: int, height: int, samples: int) -> dict[str, Floats]:
        self.scene.render.resolution_x, self.scene.render.resolution_y, self._cycles.samples = width, height, samples
        passes = self._render_passes()
        passes["albedo"] = passes.pop("Combined")
        if self._emit_map:
            for aov in self.scene.view_layers[0].aovs:
                self._emit_map(aov.name)
                passes[aov.name] = self._render_passes()["Combined"]
            self._emit_map("albedo")
        passes |= {name: _in_srgb_primaries(passes[name]) for name in COLOUR_MAPS if name in passes}
        return passes | {name: passes[name][..., 0] for name in SCALAR_AOVS if name in passes}

    def _render_passes(self) -> dict[str, Floats]:
        try:
            with typed_context().temp_override(scene=self.scene):  # given by name, a scene takes the context's frame
                bpy.ops.render.render(write_still=True)
            check_whole(self._file)
        except (RuntimeError, CamOnError) as error:
            self._file.unlink(missing_ok=True)  # to make room for the answer
            cause = str(error).strip().rpartition("\n")[2].removeprefix("Error: ").partition(". ")[0]
            raise RenderError(
                f"Blender could not render into {str(self._file.parents[1])!r} ({cause}). "
                "Check the free space there, or try a smaller bake."
            ) from error
        return read_passes(self._file.read_bytes())

    def sprites(
        self, plan: SpritePlan, numbers: Ints, to_world: Floats, samples: int
    ) -> Iterator[tuple[int, dict[str, Floats]]]:
        """Render each sprite's window and yield its passes. Normals and depths are in the model's space."""
        areas = np.cumsum(plan.windows[numbers, 2:].prod(axis=1), dtype=np.int64)
        batches = (areas - 1) // min(SHEET_SAMPLES // samples, LARGEST_SHEET)
        to_model = np.linalg.inv(to_world).astype(np.float32)
        for batch in (numbers[batches == index] for index in np.unique(batches)):
            sizes = plan.windows[batch, 2:]
            corners, size = _sheet_layout(sizes)
            self._build_portals(plan, batch, corners, size, to_world)
            passes = self.render(*size, samples)
            for number, (x, y), (wide, high) in zip(batch.tolist(), corners, sizes, strict=True):
                own = {name: pixels[y : y + high, x : x + wide] for name, pixels in passes.items()}
                if "normal" in own:
                    own["normal"] = own["normal"] @ to_model[:3, :3].T
                if "depth" in own:  # it was measured from the world's origin, in the world's units
                    offset = float(plan.axes[number % len(plan.axes), 2] @ (to_model[:3, 3] - plan.centre))
                    own["depth"] = own["depth"] * float(length(to_model[:3, 0])) + own["coverage"] * offset
                yield number, own

    def _build_portals(
        self, plan: SpritePlan, numbers: Ints, corners: Ints, size: tuple[int, int], to_world: Floats
    ) -> None:
        """Make a portal for each sprite. A pixel is a texel wide, so that bump maps filter as in a direct render."""
        windows, axes, reach = plan.windows[numbers], plan.axes[numbers % len(plan.axes)], float(length(plan.extent))
        offsets = CORNERS * windows[:, None, 2:]
        flat = (windows[:, None, :2] + offsets - plan.recipe.cell / 2) * [plan.texel, -plan.texel]
        starts = transform(to_world, (plan.centre + flat @ axes[:, :2] + 0.6 * reach * axes[:, None, 2]).reshape(-1, 3))
        directions = np.repeat(-axes[:, 2], 4, axis=0) @ to_world[:3, :3].T
        scale = float(length(to_world[:3, 0]))
        pixel, under = scale * plan.texel, transform(to_world, plan.centre[None])[0] - 3 * scale * reach * UP
        places = (corners[:, None] + offsets - np.divide(size, 2)).reshape(-1, 2) * [pixel, -pixel]
        mesh, self._portal.hide_render = mesh_of(self._portal), False
        mesh.clear_geometry()
        mesh.from_pydata(np.pad(places, [(0, 0), (0, 1)]).tolist(), [], np.arange(len(places)).reshape(-1, 4).tolist())
        for name, values in (("start", starts), ("direction", directions)):
            add_point_attribute(mesh, name, "FLOAT_VECTOR", values)
        self._portal.location, self.camera.location = under, under + scale * reach * UP
        self.camera.rotation_euler, lens = (0, 0, 0), camera_data(self.camera)
        lens.type, lens.sensor_fit, lens.ortho_scale = "ORTHO", "HORIZONTAL", pixel * size[0]
        lens.clip_start, lens.clip_end = scale * reach / 2, 4 * scale * reach


def _in_srgb_primaries(colours: Floats) -> Floats:
    """Convert from the working space of the file or the OCIO config, which may be ACEScg or Rec.2020."""
    matrix = np.array([Color(primary).from_scene_linear_to_rec709_linear() for primary in np.eye(3).tolist()])
    return colours if np.allclose(matrix, np.eye(3), atol=1e-3) else colours @ matrix.astype(np.float32)


def _sheet_layout(sizes: Ints) -> tuple[Ints, tuple[int, int]]:
    """Pack the sprites on one sheet, and return their corners and its size."""
    side = int(max(np.sqrt(sizes.prod(axis=1).sum()), sizes[:, 0].max(), 4))
    order = np.argsort(-sizes[:, 1], kind="stable")
    corners = np.empty_like(sizes)
    corners[order] = skyline(sizes[order], side, int(sizes[:, 1].sum()))
    return corners, (side, max(int((corners + sizes)[:, 1].max()), 4))


def _portal_material() -> Material:
    material = bpy.data.materials.new("Portal")
    graph = emptied(material)
    start, direction = (graph.shader_attribute(name)["Vector"] for name in ("start", "direction"))
    portal = graph.node("ShaderNodeBsdfRayPortal", Position=start, Direction=direction)
    # A ray that has missed the model may come by again, and must end there.
    depth = graph.node("ShaderNodeLightPath")["Transparent Depth"]
    again = graph.node("ShaderNodeMixShader", depth, portal, graph.node("ShaderNodeHoldout"))
    graph.node("ShaderNodeOutputMaterial", again)
    return material
