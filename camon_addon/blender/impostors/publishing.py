"""Moving a finished bake into its folder, and clearing away what is left of the one before."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path

from ...core.files import publish, scratch_folder
from ...impostors.metadata import SUFFIX
from .ownership import BakeFolder


def draft_folder(target: Path) -> AbstractContextManager[Path]:
    """Make a scratch folder on the target's disk, so that publishing is a rename. The target is not made yet."""
    return scratch_folder(next(folder for folder in (target, *target.parents) if folder.is_dir()))


def publish_bake(drafts: Path, folder: BakeFolder) -> None:
    """Move the drafts into the folder, metadata last. On a failure, the folder is left as it was."""
    files = sorted(filter(Path.is_file, drafts.rglob("*")), key=lambda file: file.name.endswith(SUFFIX))
    fresh = {file.relative_to(drafts).as_posix(): file for file in files}
    folder.check_free(fresh)  # only now are all the names known, and files may have come meanwhile
    stale = folder.stale_files(fresh)
    publish({folder.path / name: draft for name, draft in fresh.items()})
    for path in stale:
        with suppress(OSError):  # the bake is whole by now, and a leftover does no harm
            path.unlink()
            if path.parent != folder.path:
                path.parent.rmdir()  # succeeds after the last loose frame
