"""Access to the scene as it would render.

Only a render engine is handed the render's dependency graph. So a small engine "renders" a scratch copy of
the scene, which leaves the user's frame, settings and last render alone. Persistent data keeps the graph alive
from one slice of work to the next.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import ID, Depsgraph, Image, Object, RenderEngine, Scene, ViewLayer

from ...core.errors import CamOnError
from ...core.progress import Progress, Work
from ..data.deleted_data import exists, remove_blocks
from ..data.keys.animation import unkeyed_poses_kept, write_property
from ..data.narrowing import instance_of, present, typed_context
from ..properties.camera_layer import is_layer_constraint
from .members import rendered_by

SLICE_SECONDS = 0.1
ISOLATED_OPTIONS = ("compositing", "sequencer", "freestyle", "multiview", "border", "stamp", "single_layer")
RENDER_HANDLERS = ("init", "pre", "post", "stats", "write", "cancel", "complete")

Task = Callable[[RenderEngine, Depsgraph], None]
_tasks: list[Task] = []  # what the engine does in place of rendering; Blender creates the engine itself


class _ReadingEngine(RenderEngine):
    bl_idname = "CAMON_READER"
    bl_label = "CamOn Scene Reader"
    bl_use_postprocess = False

    def render(self, depsgraph: Depsgraph | None) -> None:
        _tasks[0](self, present(depsgraph))


class RenderGraph:
    """The scratch scene. Objects that are added to it here are removed with it."""

    def __init__(self, scene: Scene, cleanup: ExitStack) -> None:
        self.scene, self._cleanup = scene, cleanup

    def twin(self, camera: Object, posed: bool) -> Object:
        """Add a copy of a camera without its layer. Unless `posed`, it has no transform but its parent's."""
        twin = self.add(camera.copy())
        twin.hide_render = False
        for constraint in list(twin.constraints):
            if not posed or is_layer_constraint(constraint):
                twin.constraints.remove(constraint)
        if not posed:
            twin.animation_data_clear()
            twin.rotation_mode = "XYZ"
            twin.location = twin.delta_location = twin.rotation_euler = twin.delta_rotation_euler = (0, 0, 0)
            twin.scale = twin.delta_scale = (1, 1, 1)
        return twin

    def stand_in(self, obj: Object, bone: str = "") -> Object:
        """Add an empty that goes wherever the object or its bone does, even one that does not render."""
        empty = self.add(bpy.data.objects.new(".CamOn", None))
        constraint = instance_of(bpy.types.CopyTransformsConstraint, empty.constraints.new("COPY_TRANSFORMS"))
        constraint.target, constraint.subtarget = obj, bone
        return empty

    def property_probe(self, block: ID, path: str) -> Object:
        """Add an empty whose X follows a property, since Blender does not animate what no render needs."""
        empty = self.add(bpy.data.objects.new(".CamOn", None))
        driver = present(instance_of(bpy.types.FCurve, empty.driver_add("location", 0)).driver)
        driver.type, source = "SUM", driver.variables.new().targets[0]
        source.id_type, source.id, source.data_path = block.id_type, block, path
        return empty

    @contextmanager
    def showing_only(self, objects: set[Object]) -> Iterator[None]:
        """Leave only these objects in the graph, to make it fast. What they depend on is still evaluated."""
        master, layer = self.scene.collection, next(layer for layer in self.scene.view_layers if layer.use)
        shown, own = {self.scene.camera, *objects} & rendered_by(layer.layer_collection), set(master.objects)
        children = [child for child in layer.layer_collection.children if not child.exclude]

        def swap(leaving: set[Object], coming: set[Object], excludes: bool) -> None:
            for child in children:
                child.exclude = excludes
            for obj in leaving:
                master.objects.unlink(obj)
            for obj in sorted(coming, key=lambda obj: obj.name_full):
                master.objects.link(obj)

        swap(own - shown, shown - own, True)
        yield
        swap(shown - own, own - shown, False)

    def add(self, obj: Object) -> Object:
        self._cleanup.callback(remove_blocks, [obj])
        self.scene.collection.objects.link(obj)
        return obj

    def _ensure_camera(self) -> None:
        """Blender renders nothing without a camera."""
        if self.scene.camera is None:
            data = bpy.data.cameras.new(".CamOn")
            self._cleanup.callback(remove_blocks, [data])
            self.scene.camera = self.add(bpy.data.objects.new(".CamOn", data))

    def visit(self, frames: Sequence[float], visitor: Callable[[Depsgraph], object]) -> Work[None]:
        """Call the visitor with the evaluated graph at each frame in turn."""
        self._ensure_camera()
        done = 0

        def visit_some(engine: RenderEngine, depsgraph: Depsgraph) -> None:
            nonlocal done
            deadline = time.monotonic() + SLICE_SECONDS
            while True:
                engine.frame_set(int(frames[done] // 1), frames[done] % 1)
                visitor(depsgraph)
                done += 1
                if done == len(frames) or time.monotonic() > deadline:
                    return

        while done < len(frames):
            yield Progress(done / len(frames), "Reading the scene")
            self._run(visit_some)

    def render(self, scene: Scene | None = None, write_still: bool = False, animation: bool = False) -> None:
        """Render the scratch scene, or another, without other add-ons taking notice."""
        with _render_handlers_detached():
            bpy.ops.render.render(scene=(scene or self.scene).name, write_still=write_still, animation=animation)

    def _run(self, task: Task) -> None:
        outcome: list[BaseException | None] = []

        def guarded(engine: RenderEngine, depsgraph: Depsgraph) -> None:
            try:
                task(engine, depsgraph)
                outcome.append(None)
            except BaseException as error:  # Blender would print it and carry on
                outcome.append(error)

        _tasks.append(guarded)
        try:
            self.render()
        finally:
            _tasks.clear()
        if not outcome:
            raise CamOnError("Blender would not evaluate the scene for rendering. Check that it renders with F12.")
        if outcome[0] is not None:
            raise outcome[0]


@contextmanager
def render_graph(scene: Scene, view_layer: ViewLayer) -> Iterator[RenderGraph]:
    """Open the scene for reading as it would render."""
    if bpy.app.is_job_running("RENDER") or getattr(_ReadingEngine, "is_registered", False):
        raise CamOnError("A render or another solve is running. Wait for it to finish, or stop it with Esc.")
    with ExitStack() as cleanup:
        cleanup.enter_context(unkeyed_poses_kept())
        cleanup.callback(_settle_viewport)
        if not _render_results():
            cleanup.callback(lambda: bpy.data.batch_remove(_render_results()))
        bpy.utils.register_class(_ReadingEngine)
        cleanup.callback(bpy.utils.unregister_class, _ReadingEngine)
        scratch = scene.copy()
        cleanup.callback(_remove_scene, scratch)
        _prepare(scratch, view_layer.name)
        yield RenderGraph(scratch, cleanup)


def _prepare(scratch: Scene, layer_name: str) -> None:
    """Keep what decides the geometry of a frame (Simplify, Time Stretching, the background set), and drop the rest."""
    scratch.name = ".CamOn"
    scratch.timeline_markers.clear()
    for layer in scratch.view_layers:
        layer.use, layer.use_grease_pencil = layer.name == layer_name, False
    render = scratch.render
    write_property(scratch, "render.engine", _ReadingEngine.bl_idname)
    render.use_persistent_data = True
    render.resolution_x, render.resolution_y, render.resolution_percentage = 4, 4, 100
    for option in ISOLATED_OPTIONS:
        setattr(render, f"use_{option}", False)
    scratch.sequence_editor_clear()  # or Blender would open its movies and sounds
    if hasattr(render.image_settings, "media_type"):  # since Blender 5.0
        write_property(scratch, "render.image_settings.media_type", "IMAGE")
    render.image_settings.file_format = "PNG"  # nothing is written, but Blender refuses a still in a video format


def _settle_viewport() -> None:
    """Relinking an object makes the viewport play its keys again, which must happen before the poses are put back."""
    if view_layer := typed_context().view_layer:
        view_layer.update()


def _render_results() -> list[Image]:
    return [image for image in bpy.data.images if image.type == "RENDER_RESULT"]


def _remove_scene(scene: Scene) -> None:
    if exists(scene):
        bpy.data.scenes.remove(scene)


@contextmanager
def _render_handlers_detached() -> Iterator[None]:
    """Other add-ons save images or send messages after a render, and this is not a real one."""
    lists = [getattr(bpy.app.handlers, f"render_{event}") for event in RENDER_HANDLERS]
    saved = [list(handlers) for handlers in lists]
    for handlers in lists:
        handlers.clear()
    try:
        yield
    finally:
        for handlers, functions in zip(lists, saved, strict=True):
            handlers.extend(functions)
