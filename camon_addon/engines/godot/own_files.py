"""Which files in a Godot project an earlier export wrote. An export refuses to replace any other."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...core.errors import CamOnError
from ...core.ownership import check_unnamed_output, has_format
from ...geometry.glb import unpack_glb
from ...impostors import metadata
from ...levels import model
from .level_scene import LEVEL_FILE, PLAYER_FILE, RUNTIME, SCENE_FILE, SCENERY_FILE

CURE = "export to another project"


def check_level_files(folder: Path, level_folder: str) -> None:
    """Refuse a folder with level files that CamOn did not write. `level_folder` is its path from res:// on."""

    def is_level_scene(path: Path) -> bool:
        text = path.read_text(encoding="utf-8")
        return all(used in text for used in (RUNTIME, f"{level_folder}/{SCENERY_FILE}"))

    check_unnamed_output(folder / LEVEL_FILE, has_format(model.FORMAT), CURE)
    check_unnamed_output(folder / SCENE_FILE, is_level_scene, CURE)
    for name in (SCENERY_FILE, PLAYER_FILE):
        check_unnamed_output(folder / name, _is_model, CURE)


def _is_model(path: Path) -> bool:
    return unpack_glb(path.read_bytes())[0]["scenes"][0]["name"] in ("CamOn Scenery", "CamOn Player")


def check_add_on(files: Iterable[Path], replaced: Iterable[Path]) -> None:
    """Refuse to replace another add-on's files. Scripts differ between releases, so CamOn's name in any one counts."""
    is_ours = any(path.is_file() and b"CamOn" in path.read_bytes() for path in files)
    for path in replaced:
        check_unnamed_output(path, lambda _: is_ours, CURE)


def check_impostors(folder: Path, written: Iterable[Path]) -> None:
    """Refuse to replace a file that is neither an impostor file nor a page that one lists."""
    ours = set()
    for path in folder.glob(f"*{metadata.SUFFIX}"):
        with suppress(CamOnError):
            pages = metadata.read_impostor(path).pages
            ours |= {path, *(folder / file.file for page in pages for file in page.files)}
    for path in written:
        if path.parent == folder:
            check_unnamed_output(path, ours.__contains__, CURE)
