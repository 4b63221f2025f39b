"""CamOn: the extension's entry point."""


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
