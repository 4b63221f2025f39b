"""Files whose failures become messages, and leave the earlier files whole."""

import os
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .errors import CamOnError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """The system's complaints become messages about `path`."""
    try:
        yield
    except OSError as error:
        check = "who may write it or has it open" if isinstance(error, PermissionError) else "the free space"
        raise CamOnError(
            f"Cannot write {str(path)!r}: {error.strerror or error}. Check {check}, or choose another place."
        ) from error


def check_readable(path: Path) -> None:
    """Before Blender opens a file, since it gives no usable cause."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise CamOnError(f"Cannot read {str(path)!r}: {error.strerror or error}. Check its permissions.") from error


@contextmanager
def reading(path: Path, most_bytes: int, cure: str) -> Iterator[None]:
    """What can go wrong with any text file becomes a message. `cure` is for one that is too large."""
    try:
        if path.exists() and not path.is_file():  # reading a pipe or a device would never end
            raise CamOnError(f"Cannot read {str(path)!r}: it is a folder or a device. Choose a file.")
        if path.stat().st_size > most_bytes:
            raise CamOnError(f"{path.name!r} is larger than {most_bytes >> 20} MB. {cure}")
        yield
    except OSError as error:
        raise CamOnError(f"Cannot read {str(path)!r}: {error.strerror or error}. Check the path.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CamOnError(f"{path.name!r}, line {line}: the text is not UTF-8. Save it as UTF-8.") from error


def check_writable(path: Path) -> None:
    """Fail before long work rather than after it."""
    if "\0" in str(path):
        raise CamOnError(f"Cannot write {str(path)!r}: it holds a code that is no character. Give another name.")
    with writing(path):
        if path.is_dir():
            raise CamOnError(f"Cannot write {str(path)!r}: it is a folder. Give a file name.")
        folder = next((parent for parent in path.absolute().parents if parent.exists()), path.parent)
        if not folder.is_dir():
            raise CamOnError(f"Cannot write {str(path)!r}: {str(folder)!r} is not a writable folder. Choose another.")
        with tempfile.NamedTemporaryFile(prefix=".camon-", dir=folder):  # os.access is wrong on Windows and on shares
            pass


@contextmanager
def scratch_folder(within: Path | None = None) -> Iterator[Path]:
    """By default among the system's temporary files."""
    with (
        writing(within or Path(tempfile.gettempdir())),
        tempfile.TemporaryDirectory(prefix=".camon-", dir=within, ignore_cleanup_errors=True) as folder,
    ):
        yield Path(folder)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place if the block succeeds."""
    with replacing_together(path) as (draft,):
        yield draft


@contextmanager
def replacing_together(*paths: Path) -> Iterator[list[Path]]:
    """Yield a draft for each path. All take their places, or none does."""
    drafts = {path: _beside(path, "new") for path in paths}
    for path in paths:
        check_writable(path)
    with ExitStack() as undo, writing(Path(os.path.commonpath([path.absolute() for path in paths] or [""]))):
        for path, draft in drafts.items():
            _make_folder(path.parent, undo)
            undo.callback(_discard, draft)
        yield list(drafts.values())
        publish(drafts)
        undo.pop_all()


def write_together(contents: Mapping[Path, bytes]) -> None:
    with replacing_together(*contents) as drafts:
        for draft, content in zip(drafts, contents.values(), strict=True):
            draft.write_bytes(content)


def publish(drafts: Mapping[Path, Path]) -> None:
    """Rename each path's draft to it. If one fails, as an open file does on Windows, the earlier files come back."""
    spares = []
    with ExitStack() as undo:
        for number, (path, draft) in enumerate(drafts.items(), 1):
            with writing(path):
                _make_folder(path.parent, undo)
                if number < len(drafts) and path.is_file():  # nothing fails after the last, so it is never absent
                    spares.append(path.replace(_beside(path, "old")))
                    undo.callback(spares[-1].replace, path)
                draft.replace(path)
                undo.callback(_discard, path)
        undo.pop_all()
    for spare in spares:
        _discard(spare)


def _beside(path: Path, kind: str) -> Path:
    return path.parent / f".camon-{kind}-{os.getpid()}-{zlib.crc32(os.fsencode(path.name)):08x}{path.suffix}"


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for missing in reversed([each for each in (folder, *folder.parents) if not each.exists()]):
        missing.mkdir(exist_ok=True)
        undo.callback(_discard_folder, missing)


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _discard_folder(folder: Path) -> None:
    with suppress(OSError):  # another job has put files there
        folder.rmdir()
