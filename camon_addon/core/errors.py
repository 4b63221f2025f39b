"""The one exception that users are meant to see."""

import difflib
from collections.abc import Iterable


class CamOnError(Exception):
    """Bad input. The message is one line that names the cause and the cure."""


def unknown_name(
    kind: str, name: str, known: Iterable[str], cure: str = "Check the name in Blender's Outliner."
) -> CamOnError:
    """The error for a name that is not among the `known`, with the nearest ones as suggestions."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    near = difflib.get_close_matches(name.casefold(), by_folded, n=3, cutoff=0.5)
    if near:
        cure = f"Did you mean {' or '.join(repr(by_folded[match]) for match in near)}?"
    return CamOnError(f"There is no {kind} named {name!r}. {cure}")
