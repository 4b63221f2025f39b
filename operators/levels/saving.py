"""Which of two duplicates is the older is not saved, so their ids are settled before each save."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.properties.part_roles import WIRE
from ...camon_addon.core.errors import CamOnError


@persistent
def settle_ids(*_event: Any) -> None:
    if WIRE in bpy.data.node_groups:
        with suppress(CamOnError):
            lazy_imports.level_reading.layout.Layout(bpy.context.view_layer).settle_ids()
