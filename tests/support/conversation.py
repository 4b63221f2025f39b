"""A small scene for Cover Scene: Anna walks up to Ben, and they talk."""

import bpy

from camon_addon.cli.demo.props import add_object
from support import scenes

LINES = (
    ("Ben", 3.0, 5.0),
    ("Anna", 5.3, 7.4),
    ("Ben", 7.6, 8.1),
    ("Anna", 8.3, 9.6),
    ("Ben", 10.0, 16.5),
    ("Anna", 16.8, 19.5),
)


def figure(name, location=(0, 0, 0), turn=0.0):
    root = add_object(name, None, location)
    root.rotation_euler.z = turn
    scenes.box(f"{name} Body", (0.45, 0.25, 1.5), (0, 0, 0.75), root)
    scenes.box(f"{name} Head", (0.18, 0.2, 0.26), (0, 0, 1.66), root)
    return root


def build(scene):
    scene.render.fps, scene.frame_end = 24, 480
    scenes.floor(40), scenes.camera()
    anna, ben = figure("Anna", turn=1.571), figure("Ben", (1.5, 0, 0), turn=-1.571)
    scenes.animate(anna, "location", {1: (-3, 0, 0), 60: (0, 0, 0)})
    bpy.context.scene.frame_set(1)
    return anna, ben


def write_srt(path, lines=LINES):
    def stamp(seconds):
        return f"00:00:{seconds:06.3f}".replace(".", ",")

    cues = (f"{n}\n{stamp(start)} --> {stamp(end)}\n{who}: Words.\n" for n, (who, start, end) in enumerate(lines, 1))
    path.write_text("\n".join(cues))
    return path
