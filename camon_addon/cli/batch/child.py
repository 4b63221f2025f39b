"""A job's own process: it runs one command, and if that succeeds leaves a receipt of the files that it used."""

import glob
import json
import os
import re
import sys
import sysconfig
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import bpy

from .. import main
from ..arguments import parse
from ..terminal import Show
from .digests import of_files

SYSTEM_FOLDERS = ("/proc", "/sys", "/dev")
NOT_DATA = re.compile(r"^\.camon-|^__pycache__$|\.(dist|egg)-info$")  # our drafts, and what imports read
NUMBERED = re.compile(r"<UDIM>|<UVTILE>|\d+")


def work(scratch: Path, report: Show) -> None:
    request = json.loads((scratch / "request.json").read_bytes())
    options = parse(request["arguments"])
    if Path(request["presets"], "presets").is_dir():  # a child has none of the user's own folders
        bpy.utils.register_preset_path(request["presets"])
    used = UsedFiles(options.file, scratch)
    if main.run(options, lambda: nullcontext(report)) == 0:
        receipt = {"digests": used.digests(), "written": list(map(str, used.written()))}
        (scratch / "receipt.json").write_text(json.dumps(receipt))


class UsedFiles:
    """Listens to Python's and Blender's file access from the moment it is made."""

    def __init__(self, source: Path, scratch: Path) -> None:
        self._read: dict[str, str] = {}  # digests by pattern, from when each was first met
        self._renamed: set[Path] = set()
        self._opened: set[Path] = set()  # for writing, as each output that exists is when it is checked
        libraries = (sysconfig.get_path(name) for name in ("stdlib", "purelib"))
        self._ignored = [scratch, Path(__file__).parents[2], *map(Path, (*libraries, *SYSTEM_FOLDERS))]
        self._is_busy = False
        self._note(_exactly(source))
        for pattern in _companions(source):
            self._note(pattern)
        bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(lambda *_: self._note_links()))
        # Python's audit events cover presets, a glTF's buffers and copied atlases, with no list to keep in step.
        sys.addaudithook(self._hear)

    def written(self) -> list[Path]:
        """The files that the job wrote, each of which CamOn put in place by renaming a draft."""
        return sorted(path for path in self._renamed if path.is_file())

    def digests(self) -> dict[str, str]:
        self._note_links()  # those of an imported model
        self._is_busy = True
        links = [path for path in self._opened if path.is_symlink()]  # a draft is renamed to the file behind them
        return self._read | {_exactly(path): of_files(_exactly(path)) for path in (*self.written(), *links)}

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.rename") or self._is_busy:
            return
        name = arguments[0 if event == "open" else 1]
        if isinstance(name, int):
            return
        path = Path(os.fsdecode(name)).absolute()
        if any(map(NOT_DATA.search, path.parts)) or any(map(path.is_relative_to, self._ignored)):
            return
        if event == "os.rename":
            self._renamed.add(path)
        elif arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._opened.add(path)
        else:
            self._note(_exactly(path))

    def _note_links(self) -> None:
        for name in bpy.utils.blend_paths(absolute=True):
            path = Path(os.path.normpath(name))
            self._note(f"{_exactly(path)}/**" if path.is_dir() else _exactly(path))
        images = [image for image in bpy.data.images if image.source in ("SEQUENCE", "TILED")]
        caches = [block for block in (*bpy.data.volumes, *bpy.data.cache_files) if block.is_sequence]
        for block in (*images, *caches):
            path = Path(os.path.normpath(bpy.path.abspath(block.filepath, library=block.library)))
            self._note(f"{_exactly(path.parent)}/{NUMBERED.sub('*', glob.escape(path.name))}")

    def _note(self, pattern: str) -> None:
        if pattern not in self._read:
            self._is_busy = True
            try:
                self._read[pattern] = of_files(pattern)
            finally:
                self._is_busy = False


def _exactly(path: Path) -> str:
    return glob.escape(str(path))


def _companions(source: Path) -> list[str]:
    """Patterns for the files that Blender reads without listing them: simulation caches and an OBJ's materials."""
    if source.suffix.lower() != ".obj" or not source.is_file():
        return [f"{_exactly(source.with_name(f'blendcache_{source.stem}'))}/**"]
    with source.open("rb") as lines:
        names = [line[7:].strip().strip(b'"') for line in lines if line.startswith(b"mtllib")]
    files = [source.parent / name.decode(errors="surrogateescape") for name in names]  # os.fsdecode raises on Windows
    return [_exactly(path) for path in (source.with_suffix(".mtl"), *files)]
