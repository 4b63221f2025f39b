"""The submission list: the cameras that are asked for, by priority and then newest first."""

from collections.abc import Sequence

from .zone_query import Hit


def submitted(old: Sequence[Hit], hits: Sequence[Hit]) -> list[Hit]:
    """The list after a query. An empty query leaves it alone."""
    merged: dict[tuple[str, int, bool], Hit] = {}
    for hit in hits:
        if (same := merged.get(_key(hit))) is None:
            merged[_key(hit)] = hit
        elif same.weight is not None and hit.weight is not None:
            merged[_key(hit)] = same._replace(weight=same.weight + hit.weight)
    places = {_key(hit): place for place, hit in enumerate(old)}
    return sorted(merged.values() or old, key=lambda hit: (-hit.priority, places.get(_key(hit), -1)))


def field_weights(submissions: Sequence[Hit], priority: int) -> dict[str, float]:
    """The field cameras of one priority, normalised."""
    weights = {hit.camera: hit.weight for hit in submissions if hit.weight is not None and hit.priority == priority}
    total = sum(weights.values())
    return {camera: weight / total for camera, weight in weights.items()}


def _key(hit: Hit) -> tuple[str, int, bool]:
    return hit.camera, hit.priority, hit.weight is None
