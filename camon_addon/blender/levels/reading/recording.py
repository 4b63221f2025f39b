"""One pass over the timeline, which records what moves and measures the characters."""

import math
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import compress

import numpy as np
from bpy.types import CopyLocationConstraint, Depsgraph, Object, ViewLayer

from ....core.progress import Work, portion
from ....geometry.arrays import UP, Floats, transform
from ....geometry.rays.obstacles import PlacedMesh
from ...data.keys.animation import keyed_paths, moves_itself
from ...data.matrices import to_array
from ...data.narrowing import camera_data, present
from ...data.units import frame_rate
from ...properties.access import part_settings
from ...properties.camera_clips import clip_frames
from ...properties.part_roles import FOLLOW
from ...scene.characters.carried_props import CarriedProps
from ...scene.materials.reader import MaterialReader
from ...scene.members import attached_to, carried_by, lineage, main_rig, posing_armature
from ...scene.render_graph import render_graph
from ...scene.still_scenery import scenery_without
from .. import limits
from .bodies import BodySize, outlines_of, sizes_of
from .ground import Ground
from .layout import Layout
from .moments import Moment
from .parts import Part
from .subframes import is_believable, subframes_in

ENABLED, IS_ON, PRESENCE = "camon.part.region.enabled", "camon.part.camera.override.is_on", "camon.part.target.presence"
LENS, ORTHO_SCALE = "data.lens", "data.ortho_scale"
Gauges = dict[tuple[Object, str], Object]  # for each keyed setting, an empty whose X shows its value
SOLIDS = ("MESH", "CURVE", "SURFACE", "FONT", "META")
HOP = 0.15  # radii above its first clearance, from which a target counts as airborne


def followed_by(target: Object) -> tuple[Object | None, str]:
    """Return the object and the bone that a target follows."""
    constraint = target.constraints.get(FOLLOW)
    return (constraint.target, constraint.subtarget) if isinstance(constraint, CopyLocationConstraint) else (None, "")


class Recording:
    """The moments of a level, the sizes of its characters, and its scenery. `record` fills them in."""

    def __init__(self, layout: Layout, whole_timeline: bool, with_scenery: bool) -> None:
        scene, parts = layout.scene, [item.part for item in layout.items.values()]
        self._scene, self.first, self._with_scenery = scene, scene.frame_start, with_scenery
        self.moments: dict[float, Moment] = {}
        self.subframes: list[float] = []  # the moments between frames that are to be played too
        self.sizes: dict[Object, BodySize] = {}
        self.scenery: list[PlacedMesh] = []
        self.notes: list[str] = []  # on the scenery's materials
        self.outlines: dict[Object, Floats] = {}  # of the targets' bodies; read with the scenery
        self._ignored = set(ignored.all_objects if (ignored := layout.settings.floor.ignored) else ())
        parts += [plane for item in layout.of_role("GRADIENT").values() for plane in layout.planes(item.part) if plane]
        objects = {obj for part in parts for obj in part.placers}
        # Cameras that avoid walls need them on every frame. Characters are none, as in the exported game.
        self.has_walls = whole_timeline and layout.avoids_walls
        self._with_scenery |= self.has_walls
        self.moving_walls: dict[str, Object] = {}  # by the names that `scenery` has for them
        if self.has_walls:
            self._ignored |= {obj for obj in scene.objects if posing_armature(obj)}
            solids = (obj for obj in scene.objects if obj.type in SOLIDS or obj.is_instancer)
            moving = (obj for obj in solids if obj not in self._ignored and any(map(moves_itself, lineage(obj))))
            self.moving_walls = {obj.name: obj for obj in moving}
            objects |= {placer for obj in self.moving_walls.values() for placer in lineage(obj)}
        self.movers = set(filter(moves_itself, objects))
        self._paths = {(obj, path) for obj in objects for path in keyed_paths(obj) & {ENABLED, IS_ON, PRESENCE}}
        cameras = [item.part.obj for item in layout.of_role("CAMERA").values()]
        zooming = (obj for obj in cameras if camera_data(obj).animation_data)
        self._paths |= {(obj, path) for obj in zooming for path in (LENS, ORTHO_SCALE)}
        self._targets = [item.part for item in layout.of_role("TARGET").values()]
        carried = carried_by(scene.objects)
        self._bodies = {p.obj: attached_to([followed_by(p.obj)[0] or p.obj], carried) for p in self._targets}
        ordinary = (part.obj for part in self._targets if part.role != "TARGET")
        self._rigs = {
            obj: rig.armature for obj in ordinary if (rig := main_rig(self._bodies[obj])) and not rig.instancers
        }
        holds_height = any(part_settings(obj).camera.dynamics.holds_height for obj in cameras)
        self._watches_ground = whole_timeline and holds_height and bool(self._targets)
        span = range(self.first, scene.frame_end + 1 if whole_timeline else self.first + 1)
        self._frames = _frames_in([span, *(clip_frames(camera, scene) for camera in cameras)], self.first)
        platforms = sum(self.moves(item.part) for item in layout.of_role("PLATFORM").values())
        followed = max(len(self.movers) + len(self._paths), len(self._targets) + platforms)
        limits.SAMPLES.check("The level", len(self._frames) * followed)
        room = min(limits.FRAMES.most, limits.SAMPLES.most // max(followed, 1) - len(self._frames))
        needs_subframes = self.has_walls and bool(self.movers or self._rigs)
        self._wanted_subframes = subframes_in(span, frame_rate(scene), room) if needs_subframes else []

    @property
    def rest(self) -> Moment:
        """The first frame, on which the level is exported."""
        return self.moments[self.first]

    def moves(self, part: Part) -> bool:
        return not self.movers.isdisjoint(part.placers)

    def covers(self, other: "Recording") -> bool:
        """Whether it has recorded all that the other would."""
        return all(
            getattr(self, name) == getattr(other, name)
            for name in ("movers", "_paths", "_targets", "_frames", "_wanted_subframes", "_watches_ground", "has_walls")
        )

    def record(self, view_layer: ViewLayer) -> Work[None]:
        """Play the frames, showing as little as possible: each costs Blender a pass over all that shows."""
        changes = bool(self.movers or self._paths or self._rigs)
        if not (changes or self._targets or self._with_scenery):
            self.moments = dict.fromkeys(self._frames, Moment())
            return
        ground = Ground(self._bodies) if self._watches_ground and changes else None
        with render_graph(self._scene, view_layer) as graph:
            stand_ins = {obj: graph.stand_in(obj) for obj in self.movers}
            gauges: Gauges = {}
            for obj, path in self._paths:
                block = camera_data(obj) if path.startswith("data.") else obj
                gauges[obj, path] = graph.property_probe(block, path.removeprefix("data."))
            followed = {*stand_ins.values(), *gauges.values(), *self._rigs.values()}

            def take_first(depsgraph: Depsgraph) -> None:
                self._take(self.first, depsgraph, stand_ins, gauges)
                self._measure(depsgraph, view_layer)
                if ground:
                    ground.note_changes(depsgraph)

            def take(depsgraph: Depsgraph) -> None:
                moment = self._take(frame := next(frames), depsgraph, stand_ins, gauges)
                if ground and not frame % 1:
                    ground.watch(depsgraph, {p.obj: moment.world(p)[:3, 3] + self.size_of(p)[0] for p in self._targets})

            is_whole = self._with_scenery or ground
            with nullcontext() if is_whole else graph.showing_only(followed.union(*self._bodies.values())):
                yield from portion(graph.visit([self.first], take_first), 0, 0.1)
            # Subframes come last, since they would change a simulation that is not baked.
            frames = iter(played := [*(self._frames if ground else self._frames[1:]), *self._wanted_subframes])
            if changes and played:
                with graph.showing_only(followed | (ground.changing if ground else set())):
                    yield from portion(graph.visit(played, take), 0.1, 0.9)
            if ground:
                yield from portion(graph.visit([self.first], ground.read_still), 0.9, 1)
        self.moments = dict.fromkeys(self._frames, self.rest) | self.moments
        self._find_root_motion()
        if ground:
            self._find_jumps(ground.clearances())
        self.subframes = [each for each in self._wanted_subframes if is_believable(each, self.moments)]
        for subframe in self.subframes:
            self.moments[subframe].airborne = self.moments[math.ceil(subframe)].airborne

    def size_of(self, part: Part) -> tuple[Floats, float]:
        """Return a target's offset and radius, in Blender's units."""
        if part.role == "TARGET":
            return np.array(part.settings.target.offset, dtype=float), part.settings.target.radius
        height, radius = self.sizes.get(part.obj) or (0.0, part.settings.target.radius)
        return height * UP, radius

    def _take(self, frame: float, depsgraph: Depsgraph, stand_ins: dict[Object, Object], gauges: Gauges) -> Moment:
        moment = self.moments[frame] = Moment(
            {obj: to_array(stand_ins[obj].evaluated_get(depsgraph).matrix_world) for obj in self.movers},
            {key: gauge.evaluated_get(depsgraph).location.x for key, gauge in gauges.items()},
        )
        for obj, armature in self._rigs.items():
            bones = present((rig := armature.evaluated_get(depsgraph)).pose).bones
            heads = np.zeros((max(len(bones), 1), 3), dtype=np.float32)
            bones.foreach_get("head", heads.ravel()[: 3 * len(bones)])
            middle = transform(to_array(rig.matrix_world), np.median(heads, axis=0, keepdims=True))[0]
            moment.strides[obj] = middle - moment.world(Part(obj))[:3, 3]
        return moment

    def _measure(self, depsgraph: Depsgraph, view_layer: ViewLayer) -> None:
        carried = {
            obj: body - CarriedProps(body, [followed_by(obj)[0] or obj]).loose(depsgraph)
            for obj, body in self._bodies.items()
        }
        origins = {part.obj: self.rest.world(part)[:3, 3] for part in self._targets if part.role != "TARGET"}
        self.sizes = sizes_of(depsgraph, {obj: carried[obj] for obj in origins}, origins)
        if self._with_scenery:
            self.outlines = outlines_of(depsgraph, carried)
            bodies, materials = set().union(*self._bodies.values()), MaterialReader(view_layer, for_game=True)
            self.scenery = scenery_without(bodies, depsgraph, ignored=self._ignored, materials=materials)
            self.notes = materials.notes()

    def _find_root_motion(self) -> None:
        """Keep the strides of characters whose bones walk away from their origin, and zero the others."""
        for obj in self._rigs:
            standing = self.rest.strides[obj] * UP
            farthest = np.abs([self.moments[frame].strides[obj] - standing for frame in self._frames]).max()
            travels = farthest > 2 * self.size_of(Part(obj))[1]
            for moment in self.moments.values():
                moment.strides[obj] = (moment.strides[obj] - standing) * travels

    def _find_jumps(self, clearances: dict[Object, Floats]) -> None:
        for part in self._targets:
            heights = clearances[part.obj]
            for frame in compress(self._frames, heights > heights[0] + HOP * self.size_of(part)[1]):
                self.moments[frame].airborne.add(part.obj)


def _frames_in(spans: Iterable[range], first: int) -> list[int]:
    frames = set()
    for span in set(spans):
        limits.FRAMES.check("The level", len(span))
        frames.update(span)
        limits.FRAMES.check("The level", len(frames))
    return [first, *sorted(frames - {first})]
