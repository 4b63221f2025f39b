"""A Godot project on disk. CamOn writes to addons/camon and camon/NAME in it, and replaces only its own files."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...core.errors import CamOnError
from ...core.files import check_readable
from ...core.json_files import refuse_newer
from ...core.ownership import check_unnamed_output, has_format
from ...geometry.glb import unpack_glb
from ...impostors import metadata
from ...levels import cut_list, model
from . import receipts
from .crowds import FOLDER, MODEL_NAME, PAGE_IMPORTS, page_import
from .level_scene import CUTS_FILE, LEVEL_FILE, PLAYER_FILE, RUNTIME, SCENE_FILE, SCENERY_FILE
from .scene_text import call, section

SETTINGS, ADD_ON = "project.godot", "addons/camon"
CONFIG_VERSION = 5  # Godot 4's
OLDEST_GODOT = (4, 5)  # the add-on's scripts use @abstract
OLDEST_NAME = ".".join(map(str, OLDEST_GODOT))
# In the wheel; then in the extension and in a checkout.
RUNTIME_PLACES = (Path(__file__).parent / "runtime", Path(__file__).parents[3] / "runtimes/godot/addons/camon")
CURE = "export to another project"
LONGER_SIDE = 1152  # pixels
# Otherwise Godot makes a vehicle's wheel of "Mill_wheel", and rounds vertices so that floors no longer meet.
MODEL_OPTIONS = {
    "nodes/use_name_suffixes": False,
    "nodes/use_node_type_suffixes": False,
    "meshes/force_disable_compression": True,
}


class Plan(NamedTuple):
    """The files to write, and what the user should know of that."""

    files: dict[Path, bytes]
    notes: list[str]


class Project:
    """The project to export to. Creating one checks the folder, so that a bad one is refused before any long work."""

    def __init__(self, folder: Path, title: str, identity: receipts.Identity) -> None:
        self.folder, self._title = folder.parent if folder.name == SETTINGS else folder, title
        self._own = "camon/" + (re.sub(r"[^\w-]+", "_", title).strip("_")[:60] or "level")
        self.identity = identity
        try:
            self._own = self._earlier_folder() or self._own
            self.is_new = not (self.folder / SETTINGS).exists()
            self._check()
        except OSError as error:
            raise CamOnError(f"Cannot use {str(folder)!r}: {error.strerror or error}. Choose another.") from error

    @property
    def level_folder(self) -> str:
        return f"res://{self._own}"

    @property
    def scene(self) -> str:
        return f"{self.level_folder}/{SCENE_FILE}"

    def has(self, level_file: str) -> bool:
        return (self.folder / self._own / level_file).exists()

    def plan(self, level_files: Mapping[str, bytes], page_maps: Mapping[str, str], aspect: float) -> Plan:
        """Return what to write for the add-on and the level. Unchanged files are left alone."""
        plan, own = Plan({}, []), self.folder / self._own
        if CUTS_FILE in level_files:
            check_unnamed_output(own / CUTS_FILE, has_format(cut_list.FORMAT), CURE)
            refuse_newer(own / CUTS_FILE, cut_list.VERSION)
        if (last := receipts.receipt_in(own)) and last.level.file not in ("", self.identity.file):
            plan.notes.append(
                f"This updated {self._own}, which came from {last.level.file!r}. "
                "For a level of its own, set Name in Godot under Level Settings."
            )
        models, runtime = [own / name for name in level_files if name.endswith(".glb")], runtime_files()
        for path in models:
            check_unnamed_output(path, _is_model, CURE)
        _plan_folder(plan, own, level_files, self.identity)
        _plan_folder(plan, self.folder / ADD_ON, runtime, receipts.Identity())
        options = section("remap", {"importer": "scene"}) + section("params", MODEL_OPTIONS)
        once = {path.with_name(f"{path.name}.import"): options for path in models}
        pages = {name: map_name for name, map_name in page_maps.items() if not name.endswith(".exr")}
        once |= {own / f"{name}.import": page_import(pages[name], runtime[PAGE_IMPORTS]) for name in pages}
        once[self.folder / SETTINGS] = self._settings(aspect)
        plan.files.update({path: text.encode() for path, text in once.items() if not path.exists()})
        _check_impostors(own / FOLDER, plan.files)
        return plan

    def _earlier_folder(self) -> str | None:
        found = (
            (path.parent, receipts.receipt_in(path.parent))
            for path in sorted(self.folder.glob(f"camon/*/{receipts.NAME}"))
        )
        return next(
            (f"camon/{folder.name}" for folder, last in found if last and self.identity.continues(last.level)), None
        )

    def _check(self) -> None:
        refuse_newer(self.folder / self._own / LEVEL_FILE, model.VERSION)
        for folder in (self.folder / self._own, self.folder / ADD_ON):
            refuse_newer(folder / receipts.NAME, receipts.VERSION)
        self._check_level_files()
        self._check_add_on()
        if not self.is_new:
            if version := _outdated_version((self.folder / SETTINGS).read_bytes()):
                raise CamOnError(
                    f"{str(self.folder)!r} is a project of Godot {version}, and CamOn's add-on needs {OLDEST_NAME} or "
                    "later. Open it once in a newer Godot, or choose another folder."
                )
        elif outer := next((parent for parent in self.folder.resolve().parents if (parent / SETTINGS).exists()), None):
            raise CamOnError(
                f"{str(self.folder)!r} is inside a Godot project. Choose {str(outer)!r}, or a folder outside it."
            )

    def _check_level_files(self) -> None:
        """Refuse to replace level files that CamOn did not write."""

        def is_level_scene(path: Path) -> bool:
            text = path.read_text(encoding="utf-8")
            return all(used in text for used in (RUNTIME, f"{self.level_folder}/{SCENERY_FILE}"))

        folder = self.folder / self._own
        check_unnamed_output(folder / LEVEL_FILE, has_format(model.FORMAT), CURE)
        check_unnamed_output(folder / SCENE_FILE, is_level_scene, CURE)
        for name in (SCENERY_FILE, PLAYER_FILE):
            check_unnamed_output(folder / name, _is_model, CURE)

    def _check_add_on(self) -> None:
        """Refuse to replace another add-on's files. Scripts differ between releases, so CamOn's name in any counts."""
        files = {self.folder / ADD_ON / name: content for name, content in runtime_files().items()}
        is_ours = any(path.is_file() and b"CamOn" in path.read_bytes() for path in files)
        for path, content in files.items():
            if path.exists() and not _holds(path, content):
                check_unnamed_output(path, lambda _: is_ours, CURE)

    def _settings(self, aspect: float) -> str:
        width, height = (round(LONGER_SIDE * min(1.0, share)) for share in (aspect, 1 / aspect))
        sections = {
            "application": {
                "config/name": self._title,
                "run/main_scene": self.scene,
                "config/features": call("PackedStringArray", OLDEST_NAME),  # an older Godot warns when it opens this
            },
            "display": {"window/size/viewport_width": width, "window/size/viewport_height": height},
            "filesystem": {"import/blender/enabled": False},  # the .blend file may well lie in the same folder
            "physics": {"common/physics_interpolation": True},
            "rendering": {"renderer/rendering_method": "gl_compatibility"},
        }
        return "\n".join([f"config_version={CONFIG_VERSION}\n", *(section(*pair) for pair in sections.items())])


def _plan_folder(plan: Plan, folder: Path, contents: Mapping[str, bytes], level: receipts.Identity) -> None:
    """Add a folder's changed files and its receipt. A file that was edited since the last export is kept beside it."""
    last = receipts.receipt_in(folder)
    digests = (
        dict(last.files) if last else {SCENE_FILE: ""}
    )  # an older CamOn left no receipt, so its scene may be edited
    for name, content in {**contents, receipts.NAME: receipts.receipt_for(contents, level)}.items():
        if _holds(path := folder / name, content):
            continue
        plan.files[path] = content
        if name in digests and path.is_file():
            check_readable(path)
            if receipts.digest_of(found := path.read_bytes()) not in (digests[name], receipts.digest_of(content)):
                plan.files[spare := receipts.spare_name(path)] = found
                cure = (
                    "Make changes in a scene that inherits from it."
                    if name == SCENE_FILE
                    else "Carry your changes over."
                )
                was = "was" if last else "may have been"
                plan.notes.append(f"{name} {was} edited in the project, and is kept as {spare.name}. {cure}")


def _outdated_version(settings: bytes) -> str | None:
    """Return the version of Godot that last saved these settings, if it is too old."""
    config = re.search(rb"config_version\s*=\s*(\d+)", settings)
    if config and int(config[1]) < CONFIG_VERSION:
        return "3 or older"
    feature = re.search(rb'^config/features\s*=[^)]*?"(\d+)\.(\d+)[.\d]*"', settings, re.MULTILINE)
    if feature and (int(feature[1]), int(feature[2])) < OLDEST_GODOT:
        return f"{int(feature[1])}.{int(feature[2])}"
    return None


def runtime_files() -> dict[str, bytes]:
    source = next((place for place in RUNTIME_PLACES if (place / "LICENSE").is_file()), None)
    if source is None:
        raise CamOnError("This copy of CamOn lacks its Godot add-on. Install CamOn again.")
    paths = sorted(path for path in source.rglob("*") if path.is_file())
    return {path.relative_to(source).as_posix(): path.read_bytes() for path in paths}


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False


def _is_model(path: Path) -> bool:
    return unpack_glb(path.read_bytes())[0]["scenes"][0]["name"] in ("CamOn Scenery", "CamOn Player", MODEL_NAME)


def _check_impostors(folder: Path, written: Iterable[Path]) -> None:
    """Refuse to replace a file that is neither an impostor file nor a page that one lists."""
    ours = set()
    for path in folder.glob(f"*{metadata.SUFFIX}"):
        with suppress(CamOnError):
            pages = metadata.read_impostor(path).pages
            ours |= {path, *(folder / file.file for page in pages for file in page.files)}
    for path in written:
        if path.parent == folder:
            check_unnamed_output(path, ours.__contains__, CURE)
