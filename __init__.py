"""CamOn: the extension's entry point."""

from typing import Any


class glTF2ExportUserExtension:  # Blender's glTF exporter looks for this name in every enabled add-on
    def gather_tree_filter_tag_hook(self, tree: Any, _settings: Any) -> None:
        from .camon_addon.blender.levels.roles import keep_out_of_gltf

        keep_out_of_gltf(tree)


def register() -> None:
    from . import operators, panels
    from .camon_addon.blender import properties

    properties.register()
    operators.register()
    panels.register()


def unregister() -> None:
    from . import operators, panels
    from .camon_addon.blender import properties

    panels.unregister()
    operators.unregister()
    properties.unregister()
