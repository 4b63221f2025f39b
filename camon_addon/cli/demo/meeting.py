"""Two characters meet in the courtyard's garden, talk and part: a sequence of seven shots."""

import math

import bpy
from bpy.types import Object

from ... import api
from ...blender.properties.shot import CamOnShot
from .courtyard import build_scenery
from .figure import build_figure, walk
from .props import add_camera, empty_scene, keyed


def build() -> None:
    """Replace the open file with the scene and its unsolved shot list."""
    scene = empty_scene(seconds=20)
    build_scenery()
    hero, friend = build_figure("Hero", (0.8, 0.06, 0.04)), build_figure("Friend", (0.05, 0.2, 0.7))
    walk(hero, [(2, -1.5), (2, 1), (1.7, 3.2), (0.4, 4.4), (-0.7, 4.5)], 1, 125)
    friend.location, friend.rotation_euler.z = (-2.2, 4.5, 0), math.pi / 2
    _act(hero, friend)
    add_camera(scene)
    for name, frame in (("Friend speaks", 180), ("Hero answers", 240), ("Friend again", 300), ("Hero decides", 348)):
        scene.timeline_markers.new(name, frame=frame)
    scene.timeline_markers.new("Farewell", frame=396)

    arrival = _shot("Arrival", [hero], "full", None, None)
    arrival.lens, arrival.subjects[0].size, arrival.use_max_height, arrival.max_height = 28, 0.6, True, 2
    two_shot = _shot("Two-Shot", [hero, friend], "two-shot", None, "Friend speaks")
    for bound in (arrival.end, two_shot.start):
        bound.kind, bound.subject, bound.other, bound.distance = "NEAR", hero, friend, 1.9
    _shot("Over Hero", [friend, hero], "over-the-shoulder", "Friend speaks", "Hero answers")
    reverse = _shot("Over Friend", [hero, friend], "over-the-shoulder", "Hero answers", "Friend again")
    reverse.opening, reverse.source = "REVERSE", "Over Hero"
    again = _shot("Over Hero Again", [friend, hero], "over-the-shoulder", "Friend again", "Hero decides")
    again.opening, again.source = "REUSE", "Over Hero"
    _shot("Close-Up", [hero, friend], "close-up", "Hero decides", "Farewell")
    farewell = _shot("Farewell", [hero, friend], "wide", "Farewell", None)
    farewell.motion, farewell.group_size, farewell.lens = "DOLLY", 0.5, 28
    scene.frame_set(scene.frame_start)


def _shot(name: str, subjects: list[Object], preset: str, start: str | None, end: str | None) -> CamOnShot:
    shot = api.add_shot(subjects, preset=preset)
    shot.name, shot.use_range = name, True
    for bound, marker in ((shot.start, start), (shot.end, end)):
        if marker:
            bound.kind, bound.marker = "MARKER", marker
    return shot


def _act(hero: Object, friend: Object) -> None:
    """Whoever speaks nods; at the end the friend waves."""
    for figure, first, last in ((friend, 184, 236), (hero, 244, 296), (friend, 304, 344), (hero, 360, 384)):
        beats = enumerate(range(first, last + 1, 6))
        nods = {frame: 0.14 * (beat % 2) * (frame + 6 <= last) for beat, frame in beats}
        keyed(bpy.data.objects[f"{figure.name} Head"], "rotation_euler", nods, 0)
    wave = {404: 0, 416: -2.6, 424: -2.1, 432: -2.6, 440: -2.1, 448: -2.6, 464: 0}
    keyed(bpy.data.objects[f"{friend.name} Arm.L"], "rotation_euler", wave, 1)
