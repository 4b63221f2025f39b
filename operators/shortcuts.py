"""CamOn's keyboard shortcuts in the 3D viewport. Users change them in the Keymap preferences."""

from bpy.types import KeyMap, KeyMapItem

from ..camon_addon.blender.data.narrowing import typed_context

_added: list[tuple[KeyMap, KeyMapItem]] = []


def register() -> None:
    if (configuration := typed_context().window_manager.keyconfigs.addon) is None:  # there is no window
        return
    keymap = configuration.keymaps.new(name="3D View", space_type="VIEW_3D")
    solve = keymap.keymap_items.new("camon.solve_camera", "V", "PRESS", shift=True, alt=True)
    pin = keymap.keymap_items.new("camon.pin_add", "P", "PRESS", shift=True, alt=True)
    orbit = keymap.keymap_items.new("camon.level_orbit", "MIDDLEMOUSE", "PRESS")  # only while one is previewed
    _added.extend((keymap, item) for item in (solve, pin, orbit))


def unregister() -> None:
    for keymap, item in _added:
        keymap.keymap_items.remove(item)
    _added.clear()
