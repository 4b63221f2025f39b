"""Handing the user's Cycles GPUs to the child process, which starts with factory preferences."""

import bpy

from .job import Gpus

OPTIONS = ("peer_memory", "metalrt", "use_hiprt", "use_oneapirt", "kernel_optimization_level")


def gpus_for(scene: bpy.types.Scene, device: str) -> Gpus:
    """The GPUs that are set up for Cycles, or none if the Device setting or the scene's OSL needs the CPU."""
    addon = bpy.context.preferences.addons.get("cycles")
    if addon is None or device == "CPU":
        return Gpus()
    preferences = addon.preferences
    kind, chosen = preferences.compute_device_type, [device for device in preferences.devices if device.use]
    lacks_osl = scene.cycles.shading_system and kind != "OPTIX"
    if lacks_osl or not any(device.type == kind for device in chosen):
        return Gpus()
    options = {name: getattr(preferences, name) for name in OPTIONS}
    return Gpus(kind, tuple(device.id for device in chosen), **options)


def use_gpus(scene: bpy.types.Scene, gpus: Gpus) -> None:
    preferences = bpy.context.preferences.addons["cycles"].preferences
    for name in OPTIONS:
        setattr(preferences, name, getattr(gpus, name))
    preferences.compute_device_type, scene.cycles.device = gpus.kind, "GPU"
    for device in preferences.get_devices_for_type(gpus.kind):
        device.use = device.id in gpus.ids
