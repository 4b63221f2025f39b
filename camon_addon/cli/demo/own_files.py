"""Which files in a folder are the demo's. It replaces neither the user's files nor examples that they have changed."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ...blender.data.blend_files import open_blend
from ...core.files import write_together
from ...core.ownership import check_unnamed_output, has_format

RECORD, FORMAT = ".demo-files.json", "camon-demo"  # the digest of each file, as the demo left it
CURE = "give the demo another folder"
PICTURES = ("quality.png", "contact_sheet.png", "sequence.png", "level.png", "crowd.png")
# Each with an object that it holds.
EXAMPLES = {"shot.blend": "Hero", "sequence.blend": "Friend", "level.blend": "Hero", "crowd.blend": "Placed House"}
EXPORTS = ("level.camon.json", "impostors/Walker.impostor.json", "impostors/House.impostor.json")
NAMES = (*EXAMPLES, *PICTURES, *EXPORTS)


@contextmanager
def demo_folder(folder: Path) -> Iterator[None]:
    """Refuse a folder in which the demo would replace other files. Afterwards, record what it has written."""
    record = folder / RECORD
    check_unnamed_output(record, has_format(FORMAT), CURE)
    digests = json.loads(record.read_bytes()).get("digests", {}) if record.exists() else None

    def is_ours(path: Path) -> bool:
        if digests is None:
            return all((folder / name).is_file() for name in NAMES) and _looks_like_an_example(path)
        return digests.get(path.relative_to(folder).as_posix()) == _digest(path)

    for name in NAMES:
        check_unnamed_output(folder / name, is_ours, CURE)
    try:
        yield
    finally:
        if written := {name: _digest(folder / name) for name in NAMES if (folder / name).is_file()}:
            write_together({record: json.dumps({"format": FORMAT, "digests": written}, indent=1).encode()})


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _looks_like_an_example(path: Path) -> bool:
    """Recognise a file of a demo that CamOn 0.1.0 wrote, which kept no record."""
    if path.name in PICTURES:
        return b"Matplotlib" in path.read_bytes()
    if path.name in EXAMPLES:
        open_blend(path)
        return EXAMPLES[path.name] in bpy.data.objects
    return json.loads(path.read_bytes())["format"] in ("camon-level", "camon-impostor")
