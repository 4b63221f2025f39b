"""A job's own process: it runs one command, and leaves a receipt if that succeeds."""

import json
from contextlib import nullcontext
from pathlib import Path

import bpy

from .. import main
from ..arguments import parse
from ..terminal import Show
from .used_files import UsedFiles


def work(scratch: Path, report: Show) -> None:
    request = json.loads((scratch / "request.json").read_bytes())
    options = parse(request["arguments"])
    if Path(request["presets"], "presets").is_dir():  # a child has none of the user's own folders
        bpy.utils.register_preset_path(request["presets"])
    used = UsedFiles(options.file, scratch)
    if main.run(options, lambda: nullcontext(report)) == 0:
        receipt = {"digests": used.digests(), "written": list(map(str, used.written()))}
        (scratch / "receipt.json").write_text(json.dumps(receipt))
