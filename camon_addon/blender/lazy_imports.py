"""The modules that need scipy, which takes seconds to import and may be missing. Each is imported on first use."""

import importlib.util
from types import ModuleType
from typing import TYPE_CHECKING

from ..core.errors import CamOnError


class _Package:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, module: str) -> ModuleType:
        if module.startswith("_"):  # tools probe for such names
            raise AttributeError(module)
        if missing := [name for name in ("scipy", "networkx") if importlib.util.find_spec(name) is None]:
            raise CamOnError(
                f"CamOn needs {' and '.join(missing)}. Install the zip for your platform, which has them inside, "
                "or your distribution's Python packages."
            )
        return importlib.import_module(f"{self._name}.{module}", __package__)


if TYPE_CHECKING:  # so that calls through these names are checked

    class shots:
        from .shots import alternatives, formats, requests, sequence

    class live_shots:
        from .shots.live import live_follow, warm_solve

    class coverage:
        from .shots.coverage import covering, lines

    class editorial:
        from .shots.editorial import cut, playblast, scene_strips

    class levels:
        from .levels import checking, creating, exporting, importing, play, requests, third_person

    class level_reading:
        from .levels.reading import layout

    class level_viewport:
        from .levels.viewport import game_view, preview, sketcher

    class floors:
        from .floors import auditing, place_cameras

    class godot:
        from .engines.godot import export

    class impostors:
        from .impostors import advice, baking, requests, sources

    class cards:
        from .impostors.cards import stand_ins

else:
    shots, levels, floors, impostors = map(_Package, (".shots", ".levels", ".floors", ".impostors"))
    level_reading, level_viewport = _Package(".levels.reading"), _Package(".levels.viewport")
    coverage, editorial = _Package(".shots.coverage"), _Package(".shots.editorial")
    live_shots, godot, cards = map(_Package, (".shots.live", ".engines.godot", ".impostors.cards"))
