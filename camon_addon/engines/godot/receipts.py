"""What an export notes beside its files, so that the next one finds the level again and notices edits."""

import hashlib
import itertools
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from ...core.errors import CamOnError
from ...core.json_files import read_record, to_bytes
from ...core.records import Rule

FORMAT, VERSION, NAME = "camon-export", 1, ".camon-export.json"  # Godot passes over a name with a leading dot


class Identity(NamedTuple):
    """Which level this is, whatever its file is called now."""

    uid: str = ""
    scene: str = ""
    file: str = ""
    is_named: bool = False  # the user has chosen its folder
    has_siblings: bool = False  # the file has more levels, and a copied scene has the same id

    def continues(self, earlier: "Identity") -> bool:
        is_same = self.uid == earlier.uid and (self.scene == earlier.scene or not self.has_siblings)
        return is_same and not (self.is_named or earlier.is_named)


class Written(NamedTuple):
    """One file, from the receipt's folder on."""

    name: str
    digest: str


class Receipt(NamedTuple):
    """The files that CamOn wrote into a folder."""

    format: Literal["camon-export"] = FORMAT
    version: Annotated[int, Rule(1, VERSION)] = VERSION
    level: Identity = Identity()
    files: tuple[Written, ...] = ()


def receipt_in(folder: Path) -> Receipt | None:
    with suppress(CamOnError):
        return read_record(folder / NAME, Receipt, FORMAT, VERSION, lambda _: None)
    return None


def receipt_for(contents: Mapping[str, bytes], level: Identity) -> bytes:
    files = tuple(Written(name, digest_of(content)) for name, content in sorted(contents.items()))
    return to_bytes(Receipt(level=level, files=files))


def digest_of(content: bytes) -> str:
    """Line ends do not count, since Git changes them on Windows."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:32]


def spare_name(path: Path) -> Path:
    """Return a free name beside a file, with an ending that Godot does not load."""
    names = (path.with_name(f"{path.name}.edited{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
