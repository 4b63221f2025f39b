"""What the last solve read, kept for the next. It holds no reference to Blender's data, so undo cannot spoil it."""

from typing import Any

_kept: dict[object, Any] = {}


def keep(key: object, value: Any) -> None:
    _kept.clear()
    _kept[key] = value


def recall(key: object) -> Any:
    """Anything else is dropped, to make room."""
    if key not in _kept:
        forget()
    return _kept.get(key)


def forget() -> None:
    _kept.clear()
