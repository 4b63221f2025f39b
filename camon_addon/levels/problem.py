"""What Check Level reports."""

from typing import Literal, NamedTuple


class Problem(NamedTuple):
    kind: str
    severity: Literal["error", "warning"]  # an error stops the export
    message: str
    ids: tuple[str, ...] = ()
