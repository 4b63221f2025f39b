"""What a source's files are called."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from .sources import all_sources, seniority

DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)  # to Windows, whatever follows the dot


def file_name_for(name: str, taken: Iterable[str] = ()) -> str:
    """Safe on every system, and different from those taken even where case does not count."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).encode()[:120].decode(errors="ignore").strip(" .") or "impostor"
    stem, used = DEVICE.sub(r"\1_", stem), {other.casefold() for other in taken}
    names = (f"{stem}-{number}" if number > 1 else stem for number in range(1, len(used) + 2))
    return next(candidate for candidate in names if candidate.casefold() not in used)


def names_of(sources: Sequence[Any]) -> list[str]:
    """A source keeps its file name. A duplicate that has inherited one gets its own."""
    holders = [other for other in all_sources() if other.camon.impostor.file_name]
    holders.sort(key=seniority, reverse=True)
    owners = {file_name_for(other.camon.impostor.file_name).casefold(): other for other in holders}
    names = []
    for source in sources:
        own = file_name_for(source.camon.impostor.file_name or source.name)
        names.append(own if owners.get(own.casefold(), source) == source else file_name_for(source.name, owners))
        owners[names[-1].casefold()] = source
    return names
