"""The modules that need scipy, which takes seconds to import and may be missing. Each is imported on first use."""

import importlib.util
from typing import TYPE_CHECKING, Any

from ..core.errors import CamOnError


class _Package:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __getattr__(self, module: str) -> Any:
        if module.startswith("_"):  # tools probe for such names
            raise AttributeError(module)
        if missing := [name for name in ("scipy", "networkx") if importlib.util.find_spec(name) is None]:
            raise CamOnError(
                f"CamOn needs {' and '.join(missing)}. Install the zip for your platform, which has them inside, "
                "or your distribution's Python packages."
            )
        return importlib.import_module(self._prefix + module, __package__)


if TYPE_CHECKING:  # so that calls through these names are checked

    class shots:
        from . import choices, live, sequence

    class levels:
        from .levels import (
            auditing,
            baking,
            checking,
            creating,
            exporting,
            godot_export,
            importing,
            layout,
            placing,
            preview,
            sketcher,
            viewing,
        )

    class impostors:
        from .impostors import advising, baking, placing, requests, sources

else:
    shots, levels, impostors = _Package("."), _Package(".levels."), _Package(".impostors.")
