"""Writing files so that a failure leaves the earlier file whole."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import CamOnError


def check_writable(path: Path) -> None:
    """Fail before long work rather than after it."""
    if path.is_dir():
        raise CamOnError(f"Cannot write {str(path)!r}: it is a folder. Give a file name.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise CamOnError(f"Cannot write {str(path)!r}: {str(folder)!r} is not a writable folder. Choose another.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place if the block succeeds."""
    check_writable(path)
    draft = path.with_name(f".camon-{os.getpid()}-{zlib.crc32(os.fsencode(path.name)):08x}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CamOnError(f"Cannot write {str(path)!r}: {error.strerror or error}. Choose another place.") from error
