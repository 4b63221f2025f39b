"""What the user is told when an operator fails."""

import traceback
from typing import Literal

from bpy.types import Operator

from ..camon_addon.core.errors import CamOnError

Status = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]  # what operators return


def message_of(error: Exception) -> str:
    """Return what to tell the user. An unexpected error is also printed, for the bug report."""
    if isinstance(error, CamOnError):
        return str(error)
    if isinstance(error, ReferenceError):
        return "Something that CamOn needs was deleted. Start it again."
    if isinstance(error, MemoryError):
        return "CamOn ran out of memory. Close other programs, or make the job smaller."
    traceback.print_exception(error)
    return f"CamOn hit a fault of its own and stopped: {error!r}. Please report it."


def failed(operator: Operator, error: Exception) -> Status:
    operator.report({"ERROR"}, message_of(error))
    return {"CANCELLED"}
