"""CamOn's properties on a data-block, with their types. Blender's stubs know nothing of `scene.camon`."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING

from bpy.types import Collection, Object, Scene, ViewLayer

if TYPE_CHECKING:
    from .coverage import CamOnCoverage
    from .impostor import CamOnImpostor, CamOnImpostors
    from .level import CamOnLevel, CamOnPart
    from .shot import CamOnScene, CamOnShot
    from .shot_options import CamOnObject

scene_settings: Callable[[Scene], CamOnScene] = attrgetter("camon")
coverage_settings: Callable[[Scene], CamOnCoverage] = attrgetter("camon.coverage")
level_settings: Callable[[Scene], CamOnLevel] = attrgetter("camon.level")
scene_bake_settings: Callable[[Scene], CamOnImpostors] = attrgetter("camon.impostors")
object_settings: Callable[[Object], CamOnObject] = attrgetter("camon")
part_settings: Callable[[Object], CamOnPart] = attrgetter("camon.part")
bake_settings: Callable[[Object | Collection], CamOnImpostor] = attrgetter("camon.impostor")
scene_of: Callable[[CamOnShot | ViewLayer], Scene] = attrgetter("id_data")
