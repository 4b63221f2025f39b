"""Driving Blender's real window with mouse and keys. This runs inside a Blender with `--enable-event-simulate`.

A drive is a generator that yields how many seconds to let the window run.
"""

import os
import sys
import time
import traceback

import bpy
import numpy as np


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    """The 3D viewport's area and its main region."""
    area = next(area for area in window().screen.areas if area.type == "VIEW_3D")
    return area, next(region for region in area.regions if region.type == "WINDOW")


def in_viewport():
    area, region = viewport()
    return bpy.context.temp_override(window=window(), area=area, region=region)


class Mouse:
    """Places are pixels of the viewport's main region."""

    def __init__(self):
        self.place = np.array([300.0, 300.0])

    def send(self, kind, value="NOTHING", **modifiers):
        region = viewport()[1]
        x, y = (self.place + np.array([region.x, region.y])).round().astype(int).tolist()
        window().event_simulate(type=kind, value=value, x=x, y=y, **modifiers)
        yield 0.04

    def move(self, place, steps=2, **modifiers):
        for each in np.linspace(self.place, place, steps + 1)[1:]:
            self.place = each
            yield from self.send("MOUSEMOVE", **modifiers)

    def press(self, key, **modifiers):
        yield from self.send(key, "PRESS", **modifiers)
        yield from self.send(key, "RELEASE", **modifiers)

    def take(self, start, end, steps=5, **modifiers):
        """Begin a drag, and keep the button down."""
        yield 0.1
        yield from self.move(start)
        yield from self.send("LEFTMOUSE", "PRESS")
        yield from self.move(end, steps, **modifiers)

    def release(self, **modifiers):
        yield from self.send("LEFTMOUSE", "RELEASE", **modifiers)

    def drag(self, start, end, steps=5, **modifiers):
        yield from self.take(start, end, steps, **modifiers)
        yield from self.release(**modifiers)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        yield 0.03


def run(drive):
    """Step through a drive, and end Blender with its outcome."""

    def step():
        try:
            return next(drive)
        except StopIteration:
            status = 0
        except BaseException:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)

    bpy.context.preferences.view.show_splash, bpy.context.preferences.view.smooth_view = False, 0
    bpy.app.timers.register(step, first_interval=1, persistent=True)
