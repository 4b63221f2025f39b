"""Handing the user's Cycles GPUs to the child process, which starts with factory preferences."""

from typing import Any

import bpy

from .job import Gpus

OPTIONS = ("peer_memory", "metalrt", "use_hiprt", "use_oneapirt", "kernel_optimization_level")


def _cycles_preferences() -> Any:
    """None while its add-on is disabled. Cycles declares their type at run time."""
    context: Any = bpy.context
    addon = context.preferences.addons.get("cycles")
    return addon and addon.preferences


def gpus_for(scene: bpy.types.Scene, device: str) -> Gpus:
    """The GPUs that are set up for Cycles, or none if the Device setting or the scene's OSL needs the CPU."""
    preferences = _cycles_preferences()
    if preferences is None or scene.cycles is None or device == "CPU":
        return Gpus()
    kind, chosen = preferences.compute_device_type, [device for device in preferences.devices if device.use]
    lacks_osl = scene.cycles.shading_system and kind != "OPTIX"
    if lacks_osl or not any(device.type == kind for device in chosen):
        return Gpus()
    options = {name: getattr(preferences, name) for name in OPTIONS}
    return Gpus(kind, tuple(device.id for device in chosen), **options)


def use_gpus(scene: bpy.types.Scene, gpus: Gpus) -> None:
    preferences = _cycles_preferences()
    assert scene.cycles
    for name in OPTIONS:
        setattr(preferences, name, getattr(gpus, name))
    preferences.compute_device_type, scene.cycles.device = gpus.kind, "GPU"
    for device in preferences.get_devices_for_type(gpus.kind):
        device.use = device.id in gpus.ids
