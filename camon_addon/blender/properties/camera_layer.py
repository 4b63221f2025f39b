"""A camera's layer: an empty whose transform is added in the camera's own space, after the solved keys."""

from typing import Any

import bpy

from ..data.animation import active_curves
from ..data.clock import Clock
from ..data.units import frame_rate
from ..data.versions import stamp

SHAKE_PATH = "delta_rotation_euler"  # leaves the empty's ordinary channels to the artist
SHAKE_SHARES = (1.0, 1.0, 0.4)  # of tilt, pan and roll


def is_layer_constraint(constraint: Any) -> bool:
    return constraint.type == "COPY_TRANSFORMS" and constraint.target is not None and constraint.target.camon.is_layer


def layer_of(camera: Any) -> Any:
    return next((constraint.target for constraint in camera.constraints if is_layer_constraint(constraint)), None)


def add_layer(camera: Any, scene: Any) -> Any:
    if layer := layer_of(camera):
        return layer
    layer: Any = bpy.data.objects.new(f"{camera.name} Layer", None)
    layer.empty_display_size, layer.lock_scale = 0.2, (True, True, True)
    stamp(layer.camon).is_layer = True
    scene.collection.objects.link(layer)
    constraint = camera.constraints.new("COPY_TRANSFORMS")
    constraint.name, constraint.target, constraint.mix_mode = "CamOn Layer", layer, "AFTER_FULL"
    return layer


def apply_shake(layer: Any, scene: Any) -> None:
    """Blender's own noise modifiers, so that the shake plays without the add-on."""
    if not any(curve.data_path == SHAKE_PATH for curve in active_curves(layer)):
        layer.keyframe_insert(SHAKE_PATH, frame=scene.frame_start)
    for curve in (curve for curve in active_curves(layer) if curve.data_path == SHAKE_PATH):
        noise = next((each for each in curve.modifiers if each.type == "NOISE"), None) or curve.modifiers.new("NOISE")
        noise.strength = 4 * layer.camon.shake * SHAKE_SHARES[curve.array_index]
        noise.scale = layer.camon.shake_period * frame_rate(scene) * Clock.of(scene).step
        noise.phase, noise.depth = 17.3 * (curve.array_index + 1), 2


def pose_without_layer(camera: Any) -> Any:
    layers = [each.target for each in camera.constraints if is_layer_constraint(each) and each.enabled]
    return camera.matrix_world @ layers[0].matrix_world.inverted_safe() if layers else camera.matrix_world.copy()
