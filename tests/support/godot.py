"""Running the real Godot, which the environment variable GODOT names: a program, with any arguments.

GODOT_RENDERER may name another renderer than Compatibility, such as forward_plus.
"""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from camon_addon.engines.godot.crowds import PAGE_IMPORTS, page_import
from camon_addon.impostors.metadata import read_impostor
from support.project import ROOT

RUNTIME = ROOT / "runtimes" / "godot"
SCRIPTS = ROOT / "tests" / "engines" / "godot" / "scripts"
COMMAND = shlex.split(os.environ.get("GODOT", ""))
DRAWING = ("--rendering-method", os.environ.get("GODOT_RENDERER", "gl_compatibility"), "--audio-driver", "Dummy")


def run(project, *arguments, draws=False):
    """Godot's output. It exits with 0 after most errors, so those are looked for in the text."""
    command = [*COMMAND, *(DRAWING if draws else ["--headless"]), "--path", str(project), *map(str, arguments)]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, timeout=240)
    output = done.stdout + done.stderr
    assert done.returncode == 0, output
    assert "SCRIPT ERROR" not in output and "SHADER ERROR" not in output, output
    return output


def new_project(folder):
    """An empty project with the add-on. Copy files into it, and then call `import_files`."""
    shutil.copytree(RUNTIME / "addons", folder / "addons")
    (folder / "project.godot").write_text("config_version=5\n")
    return folder


def import_files(project):
    return run(project, "--import")


def run_script(project, name, request, draws=False, options=()):
    """Run one of the `SCRIPTS`, or one by its full path. It reads res://request.json and writes res://answer.json."""
    script = Path(shutil.copy(SCRIPTS / name, project))
    (project / "request.json").write_text(json.dumps(request))
    (project / "answer.json").unlink(missing_ok=True)
    run(project, *options, "--script", f"res://{script.name}", draws=draws)
    return json.loads((project / "answer.json").read_text())


def compress_pages(impostor_file):
    """Give a bake's pages the import settings that Export to Godot gives them."""
    settings = (RUNTIME / "addons/camon" / PAGE_IMPORTS).read_bytes()
    for file in (file for page in read_impostor(impostor_file).pages for file in page.files):
        impostor_file.with_name(f"{file.file}.import").write_text(page_import(file.map, settings))
