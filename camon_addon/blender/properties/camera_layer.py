"""A camera's layer: an empty whose transform is added in the camera's own space, after the solved keys."""

import bpy
from bpy.types import Constraint, CopyTransformsConstraint, FModifierNoise, Object, Scene
from mathutils import Matrix

from ..data.keys.animation import active_curves
from ..data.keys.clock import Clock
from ..data.narrowing import instance_of
from ..data.units import frame_rate
from ..data.versions import stamp
from .access import object_settings

SHAKE_PATH = "delta_rotation_euler"  # leaves the empty's ordinary channels to the artist
SHAKE_SHARES = (1.0, 1.0, 0.4)  # of tilt, pan and roll


def is_layer_constraint(constraint: Constraint) -> bool:
    return _layer_in(constraint) is not None


def _layer_in(constraint: Constraint) -> Object | None:
    target = constraint.target if isinstance(constraint, CopyTransformsConstraint) else None
    return target if target and object_settings(target).is_layer else None


def layer_of(camera: Object) -> Object | None:
    return next(filter(None, map(_layer_in, camera.constraints)), None)


def add_layer(camera: Object, scene: Scene) -> Object:
    if layer := layer_of(camera):
        return layer
    layer = bpy.data.objects.new(f"{camera.name} Layer", None)
    layer.empty_display_size, layer.lock_scale = 0.2, (True, True, True)
    stamp(object_settings(layer)).is_layer = True
    scene.collection.objects.link(layer)
    constraint = instance_of(CopyTransformsConstraint, camera.constraints.new("COPY_TRANSFORMS"))
    constraint.name, constraint.target, constraint.mix_mode = "CamOn Layer", layer, "AFTER_FULL"
    return layer


def apply_shake(layer: Object, scene: Scene) -> None:
    """Shake the layer with Blender's noise modifiers, so that it plays without the add-on."""
    if not any(curve.data_path == SHAKE_PATH for curve in active_curves(layer)):
        layer.keyframe_insert(SHAKE_PATH, frame=scene.frame_start)
    for curve in (curve for curve in active_curves(layer) if curve.data_path == SHAKE_PATH):
        existing = next((each for each in curve.modifiers if each.type == "NOISE"), None)
        noise = instance_of(FModifierNoise, existing or curve.modifiers.new("NOISE"))
        noise.strength = 4 * object_settings(layer).shake * SHAKE_SHARES[curve.array_index]
        noise.scale = object_settings(layer).shake_period * frame_rate(scene) * Clock.of(scene).step
        noise.phase, noise.depth = 17.3 * (curve.array_index + 1), 2


def pose_without_layer(camera: Object) -> Matrix:
    layers = [layer for each in camera.constraints if each.enabled and (layer := _layer_in(each))]
    return camera.matrix_world @ layers[0].matrix_world.inverted_safe() if layers else camera.matrix_world.copy()
