"""Which surfaces are obstacles to a shot's camera, and which of those hide the subjects."""

from dataclasses import dataclass

from bpy.types import Object, Scene, ViewLayer

from ...geometry.transparency import Transparency
from ..data.narrowing import instance_of
from ..properties.access import scene_of
from ..properties.shot import CamOnShot
from ..properties.shot_options import ObstacleMode
from ..properties.shot_queries import helper_objects
from .materials.reader import KnownMeshes, MaterialReader
from .members import with_attached
from .surfaces import Surface, is_among


@dataclass(frozen=True)
class ObstacleExceptions:
    """Objects that are not ordinary obstacles."""

    camera: Object | None = None
    ignored: frozenset[Object] = frozenset()
    see_through: frozenset[Object] = frozenset()
    opaque: frozenset[Object] = frozenset()  # whatever their materials say

    @classmethod
    def of(cls, shot: CamOnShot, camera: Object) -> "ObstacleExceptions":
        def ruled(mode: ObstacleMode) -> frozenset[Object]:
            collections = filter(None, (rule.collection for rule in shot.obstacle_rules if rule.mode == mode))
            return frozenset(obj for collection in collections for obj in collection.all_objects)

        return cls(camera, ruled("IGNORE") | helper_objects(scene_of(shot)), ruled("SEE_THROUGH"), ruled("OPAQUE"))


class ObstacleRules:
    """A shot's exceptions as they apply in a view layer. Solving and the live camera go by the same."""

    def __init__(self, view_layer: ViewLayer, exceptions: ObstacleExceptions) -> None:
        objects = instance_of(Scene, view_layer.id_data).objects
        # What rides on the camera goes wherever the solver sends it.
        self.riders = with_attached([exceptions.camera], objects) if exceptions.camera else set()
        in_reflections = {obj for obj in view_layer.objects if obj and obj.indirect_only_get(view_layer=view_layer)}
        self.ignored = in_reflections | exceptions.ignored
        self.see_through, self.opaque = exceptions.see_through, exceptions.opaque
        self.materials = MaterialReader(view_layer)

    def is_ignored(self, surface: Surface) -> bool:
        return surface.owner in self.riders or is_among(surface, self.ignored)

    def can_hide(self, surface: Surface) -> bool:
        return not is_among(surface, self.see_through)

    def goes_by_materials(self, surface: Surface) -> bool:
        return self.can_hide(surface) and not is_among(surface, self.opaque)

    def transparency_of(self, surface: Surface, known: KnownMeshes) -> Transparency | None:
        return self.materials.transparency_of(surface.evaluated, known) if self.goes_by_materials(surface) else None
