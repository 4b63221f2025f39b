"""Handing the user's Cycles GPUs to the child process, which starts with factory preferences."""

from collections.abc import Sequence
from typing import Protocol

from bpy.types import Scene

from ..data.narrowing import present, typed_context
from ..properties.impostor import DeviceChoice
from .job import Gpus

OPTIONS = ("peer_memory", "metalrt", "use_hiprt", "use_oneapirt", "kernel_optimization_level")


class _CyclesDevice(Protocol):
    id: str
    type: str
    use: bool


class _CyclesPreferences(Protocol):
    """Cycles declares these at run time, so Blender's stubs lack them."""

    compute_device_type: str
    devices: Sequence[_CyclesDevice]

    def get_devices_for_type(self, kind: str, /) -> Sequence[_CyclesDevice]: ...


def _cycles_preferences() -> _CyclesPreferences | None:
    return getattr(typed_context().preferences.addons.get("cycles"), "preferences", None)


def gpus_for(scene: Scene, device: DeviceChoice) -> Gpus:
    """Return the GPUs that are set up for Cycles, or none if the Device setting or the scene's OSL needs the CPU."""
    preferences = _cycles_preferences()
    if preferences is None or scene.cycles is None or device == "CPU":
        return Gpus()
    kind, chosen = preferences.compute_device_type, [device for device in preferences.devices if device.use]
    lacks_osl = scene.cycles.shading_system and kind != "OPTIX"
    if lacks_osl or not any(device.type == kind for device in chosen):
        return Gpus()
    options = {name: getattr(preferences, name) for name in OPTIONS}
    return Gpus(kind, tuple(device.id for device in chosen), **options)


def use_gpus(scene: Scene, gpus: Gpus) -> None:
    preferences = present(_cycles_preferences())
    for name in OPTIONS:
        setattr(preferences, name, getattr(gpus, name))
    preferences.compute_device_type, present(scene.cycles).device = gpus.kind, "GPU"
    for device in preferences.get_devices_for_type(gpus.kind):
        device.use = device.id in gpus.ids
