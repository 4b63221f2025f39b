"""The sidebar's CamOn tab and the viewport overlay."""

import bpy

from . import base, impostors, jobs, levels, shots

# In the sidebar's order.
CLASSES = (base.CAMON_UL_pointers, jobs.CAMON_PT_jobs, *shots.CLASSES, *levels.CLASSES, *impostors.CLASSES)


def register() -> None:
    for panel in CLASSES:
        bpy.utils.register_class(panel)
    shots.register()
    levels.register()


def unregister() -> None:
    levels.unregister()
    shots.unregister()
    for panel in reversed(CLASSES):
        bpy.utils.unregister_class(panel)
