"""Publishing a bake into its folder. Only files that CamOn wrote there are ever replaced or deleted.

A name is no proof, since a texture may well be called `Crate_albedo.png`. An image is ours if a bake's metadata
describes it and it looks as described. Names are compared without their case, as Windows and macOS do.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

import numpy as np

from ...core.errors import CamOnError
from ...core.files import check_writable, publish, scratch_folder
from ...core.progress import Progress, Work
from ...geometry.arrays import Floats
from ...impostors.compare_sheet import is_sheet
from ...impostors.file_layout import frame_file, frames_folder
from ...impostors.metadata import FORMAT, SUFFIX, Impostor, read_impostor
from ..data.images import read_image

FORMAT_KEY = re.compile(rf'"format"\s*:\s*"{FORMAT}"'.encode())
OTHER_PLACE = "Move or rename it, or choose another Folder or Name under Files."

ImageTest = Callable[[Floats], bool]


class BakeFolder:
    """The folder that some sources are baked into, and the files which their earlier bakes left there."""

    def __init__(self, path: Path, source_names: Sequence[str]) -> None:
        self.path, self._names = path, source_names
        self._own_metadata = {f"{name}{SUFFIX}".casefold() for name in source_names}
        self._own: dict[Path, tuple[int, int]] = {}  # with their times and sizes, to notice a change during the bake

    def find_own_files(self) -> Work[None]:
        files, tests = self._files(), {}
        for path in files:
            if self._key(path) in self._own_metadata and _is_metadata(path):
                self._own[path] = _time_and_size(path)
                with suppress(CamOnError):  # damaged metadata is ours, but identifies no images
                    tests |= _image_tests(path.name[: -len(SUFFIX)], read_impostor(path))
        for path in files:
            if test := tests.get(self._key(path)):
                yield Progress(0, "Checking the earlier bake")
                if _is_image_like(path, test):
                    self._own[path] = _time_and_size(path)

    def check_free(self, names: Iterable[str]) -> None:
        """Refuse to write files, named relative to the folder, that would take the place of any but our own."""
        keys, borrowed = {name.casefold() for name in names}, self._pages_of_other_bakes()
        folders = {key.partition("/")[0] for key in keys if "/" in key}
        for path in self._files():
            key = self._key(path)
            if key in keys and key in borrowed:
                raise CamOnError(
                    f"{borrowed[key]!r} uses the pages named {path.name.rpartition('_albedo')[0] or path.name!r} too. "
                    "Select its source as well, give these pages another name, or delete that file."
                )
            if (key in keys and not self._is_own(path)) or (key in folders and not path.is_dir()):
                raise CamOnError(f"The bake would replace {str(path)!r}, which is not from a CamOn bake. {OTHER_PLACE}")
            if key in keys:
                check_writable(path)

    def publish(self, drafts: Path) -> None:
        """Move the drafts in, metadata last, and clear away the earlier bakes. A failure changes nothing."""
        files = sorted(filter(Path.is_file, drafts.rglob("*")), key=lambda file: file.name.endswith(SUFFIX))
        fresh = {file.relative_to(drafts).as_posix(): file for file in files}
        self.check_free(fresh)  # only now are all the names known, and files may have come meanwhile
        kept = {name.casefold() for name in fresh} | self._pages_of_other_bakes().keys()
        stale = [path for path in self._own if self._key(path) not in kept and self._is_own(path)]
        publish({self.path / name: draft for name, draft in fresh.items()})
        for path in stale:
            with suppress(OSError):  # the bake is whole by now, and a leftover does no harm
                path.unlink()
                if path.parent != self.path:
                    path.parent.rmdir()  # succeeds after the last loose frame

    def _is_own(self, path: Path) -> bool:
        return path.is_file() and self._own.get(path) == _time_and_size(path)

    def _key(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix().casefold()

    def _files(self) -> list[Path]:
        """List the folder, and these sources' folders of loose frames."""
        found, inner = sorted(self.path.glob("*")), {frames_folder(name).casefold() for name in self._names}
        return found + [path for folder in found if self._key(folder) in inner for path in sorted(folder.glob("*"))]

    def _pages_of_other_bakes(self) -> dict[str, str]:
        """Map the name of each page that another bake uses to the name of that bake's metadata."""
        users = {}
        for path in sorted(self.path.glob(f"*{SUFFIX}")):
            if self._key(path) not in self._own_metadata:
                with suppress(CamOnError):
                    pages = read_impostor(path).pages
                    users |= {file.file.casefold(): path.name for page in pages for file in page.files}
        return users


def draft_folder(target: Path) -> AbstractContextManager[Path]:
    """Make a scratch folder on the target's disk, so that publishing is a rename. The target is not made yet."""
    return scratch_folder(next(folder for folder in (target, *target.parents) if folder.is_dir()))


def check_picture_free(picture: Path) -> None:
    """Refuse to put Compare's picture in the place of anything but an earlier one."""
    for path in picture.parent.glob("*"):
        if path.name.casefold() == picture.name.casefold() and not _is_image_like(path, is_sheet):
            raise CamOnError(f"Compare would replace {str(path)!r}, which is not its picture. Move or rename it.")
    check_writable(picture)


def _time_and_size(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def _is_metadata(path: Path) -> bool:
    """Recognise our metadata by its text, so that a file which was cut short can be baked again."""
    with suppress(OSError):
        return path.is_file() and FORMAT_KEY.search(path.read_bytes()) is not None
    return False


def _is_image_like(path: Path, test: ImageTest) -> bool:
    with suppress(CamOnError):
        return test(read_image(path))
    return False


def _image_tests(source_name: str, impostor: Impostor) -> dict[str, ImageTest]:
    """Map the name of each image that a bake may have written to a test of its pixels."""
    tests: dict[str, ImageTest] = {}
    for index, page in enumerate(impostor.pages):
        tests |= dict.fromkeys((file.file.casefold() for file in page.files), partial(_is_page, impostor, index))
    for map_name, file in impostor.pages[0].files:
        for sprite in impostor.sprites:
            if not sprite.mirrored:
                name = frame_file(source_name, map_name, sprite.frame, sprite.view, file.rpartition(".")[2])
                tests[name.casefold()] = partial(_is_loose_frame, impostor)
    return tests


def _is_page(impostor: Impostor, index: int, pixels: Floats) -> bool:
    """A page has its stated size, and each sprite starts with a clear texel: its padding, or its cell's corner."""
    page = impostor.pages[index]
    if pixels.shape[:2] != (page.height, page.width):
        return False
    sprites = [sprite for sprite in impostor.sprites if sprite.page == index]
    is_grid = all(sprite.width == sprite.height == impostor.cell for sprite in sprites)
    corners = np.array([(0, 0), *((sprite.y, sprite.x) for sprite in sprites)]) - (0 if is_grid else 1)
    return not pixels[(*corners.clip(0).T, 3)].any()


def _is_loose_frame(impostor: Impostor, pixels: Floats) -> bool:
    return pixels.shape[:2] == (impostor.cell, impostor.cell) and not pixels[0, 0, 3]
