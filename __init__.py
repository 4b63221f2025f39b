"""CamOn: the extension's entry point."""

from typing import Any

_commands: list[Any] = []  # Blender's opaque handle


class glTF2ExportUserExtension:  # Blender's glTF exporter looks for this name in every enabled add-on
    def gather_tree_filter_tag_hook(self, tree: Any, _settings: object) -> None:
        from .camon_addon.blender.properties.part_roles import keep_out_of_gltf

        keep_out_of_gltf(tree)


def _run_command(arguments: list[str]) -> int:
    from .camon_addon.cli.main import main_in_blender

    return main_in_blender(arguments)


def register() -> None:
    import bpy

    from . import operators, panels
    from .camon_addon.blender import properties

    properties.register()
    operators.register()
    panels.register()
    _commands.append(bpy.utils.register_cli_command("camon", _run_command))


def unregister() -> None:
    import bpy

    from . import operators, panels
    from .camon_addon.blender import properties

    bpy.utils.unregister_cli_command(_commands.pop())
    panels.unregister()
    operators.unregister()
    properties.unregister()
