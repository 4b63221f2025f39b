"""The hero and the friend meet in the courtyard, talk and part: a sequence of seven shots."""

from itertools import pairwise

from bpy.types import Object

from ... import api
from ...blender.properties.shot import CamOnShot
from .acting import Actor
from .courtyard import opening
from .props import empty_scene

CUES = {"Friend speaks": 140, "Hero answers": 195, "Friend again": 250, "Hero decides": 305, "Farewell": 360}


def build() -> None:
    """Replace the open file with the scene and its unsolved shot list."""
    scene = empty_scene(seconds=18)
    hero, friend = _act(*opening(scene))
    for name, frame in CUES.items():
        scene.timeline_markers.new(name, frame=frame)

    arrival = _shot("Arrival", [hero], "full", None, None)
    two_shot = _shot("Two-Shot", [hero, friend], "two-shot", None, "Friend speaks")
    for bound in (arrival.end, two_shot.start):
        bound.kind, bound.subject, bound.other, bound.distance = "NEAR", hero, friend, 1.65
    _shot("Over Hero", [friend, hero], "over-the-shoulder", "Friend speaks", "Hero answers")
    _shot("Over Friend", [hero, friend], "over-the-shoulder", "Hero answers", "Friend again")
    _shot("Friend's Close-Up", [friend, hero], "close-up", "Friend again", "Hero decides")
    _shot("Hero's Close-Up", [hero, friend], "close-up", "Hero decides", "Farewell")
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


def _act(hero: Actor, friend: Actor, guard: Actor) -> tuple[Object, Object]:
    for speaker, (first, last) in zip((friend, hero, friend, hero), pairwise(CUES.values()), strict=True):
        speaker.talk(first, last)
    friend.wave(366, 426)
    hero.wave(378, 432)
    guard.key()
    return hero.key(), friend.key()
