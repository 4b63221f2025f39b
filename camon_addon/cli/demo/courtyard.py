"""One shot: the hero comes through the arch, stops to talk to a friend, and walks on to greet the guard."""

from bpy.types import Object, Scene

from .acting import Actor
from .figure import build_figure
from .props import add_camera, empty_scene
from .village import build_village


def build() -> Object:
    """Replace the open file with the scene, and return its hero."""
    scene = empty_scene(seconds=14)
    hero, friend, guard = opening(scene)
    friend.talk(92, 140)
    hero.talk(130, 180)
    hero.walk([(-1.8, 0), (0.4, -0.7), (2.4, -0.8)], 182, 290, facing=55)
    friend.wave(176, 226)
    hero.wave(288, 332)
    guard.talk(296, 336)
    for actor in (hero, friend, guard):
        actor.key().select_set(actor is hero)
    scene.view_layers[0].objects.active = hero.figure
    scene.frame_set(scene.frame_start)
    return hero.figure


def opening(scene: Scene) -> tuple[Actor, Actor, Actor]:
    """Build the set and the cast, and have the hero walk up to the friend. Both stand at y = 0.6 from frame 96."""
    build_village()
    add_camera(scene, (0, -8, 2), lens=35)
    hero = Actor(build_figure("Hero", "Red"), (-3, 6), facing=0)
    friend = Actor(build_figure("Friend", "Teal", hair="Ginger", head=1.5), (-4.5, 0.6), facing=75, sway=55)
    guard = Actor(build_figure("Guard", "Blue", hat="Blue", skin="Tan"), (4, -1.2), facing=-75, sway=90)
    hero.walk([(-2.9, 4), (-2.6, 2), (-2.9, 0.6)], 1, 96, facing=-70)
    friend.wave(30, 76)
    return hero, friend, guard
