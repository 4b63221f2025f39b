"""Keeping the sketch of a level up to date, in steps so short that the viewport does not stall."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from bpy.types import Object, ViewLayer

from ....geometry.arrays import Floats, length
from ....levels import model
from ....levels.director.dolly import Dolly
from ....levels.director.situation import Instant, LevelIndex, Situation, Sphere
from ...data.keys.animation import moves_itself
from ...data.units import metres_per_unit
from ...properties.access import level_settings, scene_of
from .. import limits
from ..reading.moments import Moment
from ..reading.parts import Part, Parts
from ..reading.shapes import sampled_rail, vectors, vertex_count
from ..settings_transfer import record_from
from .game_view import centre_of
from .sketch import PartSketcher, Sketch, is_region, linked_to

PARTS_A_STEP = 20
MOST_DOLLIES = 20
DOLLY_SPACING = 0.5  # metres between the points of a rail

Key = tuple[int, ...]  # session ids, which can still be compared once an object is deleted


class _Entry(NamedTuple):
    part: Part
    sketch: Sketch
    sources: frozenset[int]  # the objects that it shows something of
    moves: bool  # with the timeline


class Sketcher:
    """Holds the sketch of a whole level. `sketch` is replaced whenever more than its dollies have changed."""

    def __init__(self, view_layer: ViewLayer) -> None:
        self.sketch, self._view_layer, self._part_sketcher = Sketch(), view_layer, PartSketcher()
        self._entries: dict[Key, _Entry] = {}
        self._rails: dict[Key, Floats] = {}  # their origins
        self._dollies: dict[Key, Dolly | None] = {}
        self._scene, self._player_offset = scene_of(view_layer), np.zeros(3)

    @property
    def moves(self) -> bool:
        return bool(self.sketch.dollies) or any(entry.moves for entry in self._entries.values())

    def forget_shape(self, obj: Object) -> None:
        self._part_sketcher.forget(obj)

    def survey(self) -> Iterator[None]:
        """Sketch every part again, new ones first, since Blender does not report all that a sketch depends on."""
        self._parts, view_layer = Parts(self._view_layer), self._view_layer
        shown = {_key(part): part for part in self._parts.listed if part.selectable.visible_get(view_layer=view_layer)}
        limits.POINTS.check("The level", sum(vertex_count(part.obj) for part in shown.values() if is_region(part)))
        gone, new = self._entries.keys() - shown.keys(), [key for key in shown if key not in self._entries]
        for key in gone:
            del self._entries[key]
            self._forget_rail(key)
        known = [shown[key] for key in self._entries]
        yield from self._draw([shown[key] for key in new])
        if gone or new:
            self._join()
        yield from self._draw(known)
        self._join()
        if self._rails and (player := level_settings(self._scene).player):
            self._player_offset = np.array(centre_of(player, view_layer)) - Moment().world(Part(player))[:3, 3]
        self._rest_dollies()

    def update(self, edited: set[int], is_new_frame: bool) -> Iterator[None]:
        """Sketch again only the parts that show something of the edited objects, or that move."""
        entries = self._entries.values()
        stale = [e.part for e in entries if (e.moves and is_new_frame) or not e.sources.isdisjoint(edited)]
        yield from self._draw(stale)
        if stale:
            self._join()
        self._rest_dollies()

    def _draw(self, parts: list[Part]) -> Iterator[None]:
        for done, part in enumerate(parts, 1):
            linked, key = linked_to(part, self._parts), _key(part)
            sources = {obj for shown in (part, *filter(None, linked)) for obj in shown.placers}
            moves = any(obj.animation_data or moves_itself(obj) for obj in sources)
            sketch = self._part_sketcher.sketch(part, linked)
            self._entries[key] = _Entry(part, sketch, frozenset(obj.session_uid for obj in sources), moves)
            self._forget_rail(key)
            if part.role == "RAIL" and part.obj.type == "CURVE":
                self._rails[key] = Moment().world(part)[:3, 3]
            if not done % PARTS_A_STEP:
                yield

    def _forget_rail(self, key: Key) -> None:
        self._rails.pop(key, None)
        self._dollies.pop(key, None)

    def _join(self) -> None:
        whole = Sketch(dollies=self.sketch.dollies)
        for entry in self._entries.values():
            whole.lines.extend(entry.sketch.lines)
            whole.faces.extend(entry.sketch.faces)
            whole.labels.extend(entry.sketch.labels)
        self.sketch = whole

    def _rest_dollies(self) -> None:
        """Find where each dolly near the player would start, bosses and extras aside."""
        scene, places = self._scene, []
        if self._rails and (player := level_settings(scene).player):
            centre, metres = Moment().world(Part(player))[:3, 3] + self._player_offset, metres_per_unit(scene)
            instant, keys = Instant(LevelIndex(model.EMPTY_LEVEL), Situation(), 0.0, 1.0), list(self._rails)
            for index in np.argsort(length(list(self._rails.values()) - centre), kind="stable")[:MOST_DOLLIES]:
                if (key := keys[index]) not in self._dollies:
                    self._dollies[key] = _dolly_on(self._entries[key].part, metres)
                if dolly := self._dollies[key]:
                    dolly.place = None
                    place = dolly.advance(instant, Sphere(tuple((metres * centre).tolist()), 1.0), 1.0, 0.0)
                    places.append(np.divide(place, metres))
        self.sketch.dollies = places


def _key(part: Part) -> Key:
    return tuple(obj.session_uid for obj in (part.obj, *part.instancers))


def _dolly_on(rail: Part, metres: float) -> Dolly | None:
    points, is_closed = sampled_rail(rail.obj, metres * Moment().world(rail), DOLLY_SPACING)
    record = record_from(model.Rail, rail.settings.rail, metres, id="", points=vectors(points), closed=is_closed)
    return Dolly(record) if len(points) > 1 else None
