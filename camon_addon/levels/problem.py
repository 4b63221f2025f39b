"""What Check Level and Audit Level report."""

from typing import Literal, NamedTuple


class Problem(NamedTuple):
    """One finding. `ids` are those of the level's items that it concerns."""

    kind: str
    severity: Literal["error", "warning"]  # an error stops the export
    message: str
    ids: tuple[str, ...] = ()
    place: tuple[float, float, float] | None = None  # on the floor, in metres along Blender's axes
    area: float = 0.0
