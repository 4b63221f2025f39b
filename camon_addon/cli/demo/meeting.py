"""The hero and the friend meet in the courtyard, talk and part: a scene for Cover Scene."""

from ...blender.shots.coverage.lines import SpokenLine, set_cast, set_lines
from .courtyard import opening
from .props import empty_scene

# Who speaks, from which frame to which, and what.
DIALOGUE = (
    ("Friend", 120, 190, "There you are. I had nearly given you up."),
    ("Hero", 200, 290, "The bridge is closed. I had to go round by the mill."),
    ("Friend", 296, 312, "Oh."),
    ("Hero", 318, 370, "And I was followed."),
    ("Friend", 382, 470, "Then we cannot stay here. Take the north gate."),
    ("Hero", 480, 520, "And you?"),
    ("Friend", 530, 585, "I will keep the guard busy."),
)


def build() -> None:
    """Replace the open file with the scene, its cast and its lines."""
    scene = empty_scene(seconds=32)
    hero, friend, guard = opening(scene)
    actors = {"Hero": hero, "Friend": friend}
    for name, first, last, _ in DIALOGUE:
        actors[name].talk(first, last)
    friend.wave(600, 660)
    hero.walk([(-2.6, 1.8), (-2.9, 4), (-3, 6)], 620, 745, facing=180)
    guard.key()
    set_cast(scene, [hero.key(), friend.key()])
    set_lines(scene, [SpokenLine(actors[name].figure, first, last, text) for name, first, last, text in DIALOGUE])
    scene.frame_set(scene.frame_start)
