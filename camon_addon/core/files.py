"""Reading and writing files, so that a failure becomes a message and leaves the earlier files whole.

A file is written as a draft beside its place, and then renamed. `tempfile` is never used in an output folder: on
Windows it retries almost for ever where it may not write, and makes folders whose files only their owner can read.
"""

import errno
import os
import re
import secrets
import shutil
import stat
import sys
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .errors import CamOnError

ON_WINDOWS = sys.platform == "win32"
LONGEST_WINDOWS_PATH = 259  # unless long paths are enabled
# A device, whatever follows its dot; a forbidden character; or an ending that Windows drops.
RESERVED_ON_WINDOWS = re.compile(r'^(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)|[<>:"|?*]|[^.][ .]+$', re.IGNORECASE)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn any OSError in the block into a message about writing `path`."""
    try:
        yield
    except OSError as error:
        cure = f"Check {_likely_cause(error)}, or choose another place."
        raise CamOnError(f"Cannot write {str(path)!r}: {error.strerror or error}. {cure}") from error


def _likely_cause(error: OSError) -> str:
    if isinstance(error, PermissionError):
        return "who may write it or has it open"
    # Windows says of a path that is too long that it does not exist.
    lengths = [len(str(Path(name).absolute())) for name in (error.filename, error.filename2) if isinstance(name, str)]
    if error.errno == errno.ENAMETOOLONG or (ON_WINDOWS and max(lengths, default=0) > LONGEST_WINDOWS_PATH):
        return "that the path is not too long"
    return "the free space"


def check_readable(path: Path) -> None:
    """Refuse a file that cannot be read. Blender's own error would not say why."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise CamOnError(f"Cannot read {str(path)!r}: {error.strerror or error}. Check its permissions.") from error


@contextmanager
def reading(path: Path, most_bytes: int, cure: str) -> Iterator[None]:
    """Turn the errors of reading a text file into messages. `cure` is the advice for a file that is too large."""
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
    """Refuse an output that cannot or may not be written, before long work rather than after it."""
    _check_name(path)
    with writing(path):
        _check_replaceable(path)
        for place in {path, link_target(path)}:
            folder = next((parent for parent in place.absolute().parents if parent.exists()), place.parent)
            if not folder.is_dir():
                cause = f"{str(folder)!r} is not a writable folder"
                raise CamOnError(f"Cannot write {str(path)!r}: {cause}. Choose another.")
            probe = folder / f".camon-probe-{secrets.token_hex(8)}"  # os.access is wrong on Windows and on shares
            probe.touch(exist_ok=False)
            _discard(probe)


def _check_name(path: Path) -> None:
    if "\0" in str(path):
        raise CamOnError(f"Cannot write {str(path)!r}: it holds a code that is no character. Give another name.")
    for name in path.parts[bool(path.anchor) :]:
        if ON_WINDOWS and RESERVED_ON_WINDOWS.search(name):
            raise CamOnError(f"Cannot write {str(path)!r}: Windows does not allow the name {name!r}. Give another.")


def _check_replaceable(path: Path) -> None:
    """Refuse a file that is read-only or in use. Renaming a draft over it would only ask the folder's permission."""
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return
    if not stat.S_ISREG(mode):
        kind = "folder" if stat.S_ISDIR(mode) else "device"
        raise CamOnError(f"Cannot write {str(path)!r}: it is a {kind}. Give a file name.")
    if not mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        raise CamOnError(f"Cannot write {str(path)!r}: it is read-only. Make it writable, or choose another place.")
    os.close(os.open(path, os.O_WRONLY))  # it may be someone else's, or open in another program


def link_target(path: Path) -> Path:
    """The file that writing to `path` changes: the one that it links to, or else itself."""
    return Path(os.path.realpath(path)) if path.is_symlink() else path


@contextmanager
def scratch_folder(within: Path | None = None) -> Iterator[Path]:
    """A temporary folder. By default it is private, among the system's; `within` another, it has that one's access."""
    with writing(parent := within or Path(tempfile.gettempdir())):
        folder = parent.absolute() / f".camon-{secrets.token_hex(4)}"
        folder.mkdir(0o777 if within else 0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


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
    with ExitStack() as undo:
        for path, draft in drafts.items():
            with writing(path):
                _make_folder(path.parent, undo)
            undo.callback(_discard, draft)
        with writing(paths[-1] if paths else Path()):
            yield list(drafts.values())
        publish(drafts)
        undo.pop_all()


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Write all of the files, or none."""
    with replacing_together(*contents) as drafts:
        for draft, (path, content) in zip(drafts, contents.items(), strict=True):
            with writing(path):
                draft.write_bytes(content)


def publish(drafts: Mapping[Path, Path]) -> None:
    """Rename each path's draft to it. If one fails, as an open file does on Windows, the earlier files come back.

    A link stays a link, and the file that it leads to is replaced. A replaced file keeps its permissions.
    """
    spares = []
    with ExitStack() as undo:
        for number, (named, draft) in enumerate(drafts.items(), 1):
            with writing(named):
                _check_replaceable(named)
                path = link_target(named)
                _make_folder(path.parent, undo)
                ready = _on_the_disk_of(path, draft, undo)
                if path.is_file():
                    _copy_permissions(path, ready)
                    if number < len(drafts):  # nothing fails after the last, so it is never absent
                        spares.append(path.replace(_beside(path, "old")))
                        undo.callback(spares[-1].replace, path)
                ready.replace(path)
                undo.callback(_discard, path)
        undo.pop_all()
    for spare in spares:
        _discard(spare)


def _on_the_disk_of(path: Path, draft: Path, undo: ExitStack) -> Path:
    """Move the draft to the disk of `path` if a link leads to another, since a rename cannot cross disks."""
    if draft.parent.stat().st_dev == path.parent.stat().st_dev:
        return draft
    moved = _beside(path, "new")
    undo.callback(_discard, moved)
    shutil.move(draft, moved)
    return moved


def _copy_permissions(source: Path, draft: Path) -> None:
    """Copy owner, group and mode, as far as the disk and our rights allow."""
    if sys.platform != "win32":
        for user, group in ((-1, source.stat().st_gid), (source.stat().st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, user, group)
    with suppress(OSError):
        shutil.copymode(source, draft)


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
