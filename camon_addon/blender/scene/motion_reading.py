"""All that moves during a shot: read frame by frame, or taken from the last solve if nothing about it has changed."""

import zlib
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph

from ...core.progress import Progress, Work, portion
from ...geometry.rays.obstacles import Obstacle, PlacedMesh
from ...geometry.rays.tree_cache import Trees
from . import motion_cache
from .changes.digest import digest_of
from .characters.head_tracks import HeadKey, HeadPath
from .characters.subject_track import Body
from .ray_casters import choose_caster
from .reader import SceneReader
from .render_graph import RenderGraph

PROBES = 4
WORTH_KEEPING = 24  # frames


class SceneMotion(NamedTuple):
    """The subjects and the moving obstacles of a shot."""

    bodies: list[Body]
    closer_parts: list[dict[str, Body]]
    movers: list[Obstacle]
    resting: dict[bool, list[PlacedMesh]]  # what could move but does not, by whether it is opaque
    heads: dict[HeadKey, HeadPath]  # of the bystanders
    probes: dict[int, int]  # checksums of the moving surfaces on a few frames
    trees: Trees


def read_motion(graph: RenderGraph, reader: SceneReader, frames: range) -> Work[SceneMotion]:
    """Read what moves, or take it from the cache. A few frames are compared too, in case a script moves things."""
    yield from portion(graph.visit(frames[:1], reader.record), 0, 0.01)
    digest = (yield from portion(digest_of(reader.followed), 0.01, 0.02)) if len(frames) >= WORTH_KEEPING else None
    caster, probes = choose_caster(), {}
    of_scene = tuple(repr(graph.scene.path_resolve(path)) for path in motion_cache.SCENE_SETTINGS)
    key = (digest, frames, reader.settings(), of_scene, caster.name)
    probed = np.linspace(frames[0], frames[-1], PROBES + 1).astype(int)[1:].tolist() if digest else []

    def probe(depsgraph: Depsgraph) -> None:
        probes[len(probes)] = zlib.crc32(reader.appearance(depsgraph))

    with graph.showing_only(reader.followed) if reader.is_crowded else nullcontext():
        if digest and (kept := motion_cache.entries.get(key)):
            yield from portion(graph.visit(probed, probe), 0.02, 0.03)
            if probes == kept.probes:
                return kept
            probes.clear()
        if digest:
            motion_cache.forget()  # to make room
        yield from portion(graph.visit(frames[1:], reader.record), 0.03, 0.96)
        yield from portion(graph.visit(probed, probe), 0.96, 0.97)
    yield Progress(0.97, "Collecting obstacles")
    bodies = [track.finish(frames[0], frames[-1]) for track in reader.subjects]
    closer = [
        {part: each.finish(frames[0], frames[-1]) for part, each in track.closer.items()} for track in reader.subjects
    ]
    movers, resting = yield from portion(reader.obstacles(), 0.97, 1)
    cast = SceneMotion(bodies, closer, movers, resting, reader.moving_heads.paths(len(frames)), probes, Trees(caster))
    if digest:
        motion_cache.entries[key] = cast
    return cast
