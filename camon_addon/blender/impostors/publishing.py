"""Moving a finished bake into its folder, and clearing away what is left of the one before."""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from ...errors import CamOnError
from ...files import publish, scratch_folder
from ...impostors.metadata import SUFFIX, read_impostor

IMAGE = re.compile(r".+\.(png|tga|exr)")
LOOSE_FRAME = re.compile(r"[a-z]+_f\d{3,}_v\d{3,}\.(png|tga|exr)")


def drafts_for(target: Path) -> AbstractContextManager[Path]:
    """On the same disk, so that publishing is a rename. The folder itself is made only on success."""
    return scratch_folder(next(folder for folder in (target, *target.parents) if folder.is_dir()))


def check_unshared(target: Path, shared_name: str, metadata: list[Path]) -> None:
    """Pages that are packed anew would give a source that is left out the wrong sprites."""
    for other in _others(target, metadata):
        if f"{shared_name}_albedo" in (Path(name).stem for name in _pages_named_in([other])):
            raise CamOnError(
                f"{other.name!r} uses the pages named {shared_name!r} too. "
                "Select its source as well, give Shared Pages another name, or delete that file."
            )


def publish_bake(drafts: Path, target: Path, metadata: list[Path]) -> None:
    """Metadata goes last. All that can fail comes before the first file is replaced, or takes it back."""
    files = sorted(filter(Path.is_file, drafts.rglob("*")), key=lambda file: file.name.endswith(SUFFIX))
    published = {target / file.relative_to(drafts): file for file in files}
    fresh = {file.name.casefold() for file in files}  # some disks ignore case
    if stale := {name for name in _pages_named_in(metadata) if name.casefold() not in fresh}:
        stale -= _pages_named_in(_others(target, [*published]))
    publish(published)
    with suppress(OSError):  # the bake is whole by now, and a leftover does no harm
        for name in filter(IMAGE.fullmatch, stale):
            (target / name).unlink(missing_ok=True)
    for folder in (target / f"{path.name.removesuffix(SUFFIX)}_frames" for path in metadata):
        with suppress(OSError):  # there is no such folder, or it is not empty
            for file in list(folder.iterdir()):
                if LOOSE_FRAME.fullmatch(file.name) and file not in published:
                    file.unlink()
            folder.rmdir()


def _others(target: Path, own: list[Path]) -> list[Path]:
    return sorted(set(target.glob(f"*{SUFFIX}")).difference(own))


def _pages_named_in(paths: Iterable[Path]) -> set[str]:
    names = set()
    for path in paths:
        with suppress(CamOnError):
            names |= {file.file for page in read_impostor(path).pages for file in page.files}
    return names
