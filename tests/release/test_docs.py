"""The manual's `sh` and `python` blocks, run on what the README's `camon demo --out out` writes.

A block that names `out/` runs beside that folder, and any other inside it. Python starts with `shot.blend` open.
A `toml` block is saved under the name in its first line. A line is run, or else NOT_RUN says why not.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.image import imread
from support.project import ROOT

from camon_addon.cli.arguments import parse

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
DEMO = ["camon", "demo", "--out", "out"]
NOT_RUN = {
    r"(pip|uv pip|uv tool|apt-get|git|cd) |blender --command extension ": "it installs",
    r"(python )?tools/build_extension\.py|pytest|\.ci/run": "CI runs it",
    r"(python )?(benchmarks|tools)/": "it measures for minutes",
    r"camon (place (out/)?level|check (out/)?placed)\.blend": "it takes minutes; other tests use small floors",
    r"godot ": "it needs Godot, which the tests marked `godot` run",
    r"dask |camon .*--scheduler": "it needs a cluster, which test_batch.py starts",
    r"blender --command camon ": "it needs Blender's program; installed_zip.py calls the same entry point",
}
FINDS_PROBLEMS = re.compile(r"^(Warning|Error): ", re.MULTILINE)  # `camon check` then has status 1
PYTHON = """
import os, sys, traceback, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
try:
    exec(sys.argv[2], {})
except BaseException:
    traceback.print_exc()
    os._exit(1)
os._exit(0)
"""


def lines_of(block):
    lines = (shlex.split(line, comments=True) for line in block.replace("\\\n", " ").splitlines())
    return [words[2:] if words[:2] == ["uv", "run"] else words for words in lines if words]


def is_run(words):
    return not any(re.match(pattern, " ".join(words)) for pattern in NOT_RUN)


def blocks_of(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def run(words, folder):
    program = Path(sys.executable).with_name(words[0])
    done = subprocess.run([program, *words[1:]], cwd=folder, capture_output=True, text=True, timeout=900)
    has_checked = words[1] == "check" and FINDS_PROBLEMS.search(done.stdout) and "camon: " not in done.stderr
    return [] if done.returncode == 0 or has_checked else [f"{shlex.join(words)}\n{done.stdout}{done.stderr}"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_line_is_a_valid_command_or_has_a_reason_not_to_run(page):
    for words in (words for kind, text in blocks_of(page) if kind == "sh" for words in lines_of(text)):
        assert words[0] == "camon" or not is_run(words), words
        if words[0] == "camon" or words[:3] == ["blender", "--command", "camon"]:
            parse(words[words.index("camon") + 1 :])


@pytest.mark.slow
def test_the_demo_and_every_block_run(tmp_path):
    """One test, so that one process builds the demo."""
    out = tmp_path / "out"
    assert any(DEMO in lines_of(text) for kind, text in blocks_of(PAGES[0]) if kind == "sh")
    assert run(DEMO, tmp_path) == []
    written = {path.name for path in out.iterdir()}
    assert {"shot.blend", "sequence.blend", "level.blend", "level.camon.json", "crowd.png"} <= written
    red, green, _, _ = imread(out / "contact_sheet.png").T
    assert (red > green + 0.3).mean() > 0.003  # the hero's coat
    assert imread(out / "quality.png").std() > 0.05

    failures = []
    for page, kind, text in [(each, *block) for each in PAGES for block in blocks_of(each)]:
        folder = tmp_path if re.search(r"\bout/", text) else out
        if kind == "toml":
            (folder / text.partition("\n")[0].removeprefix("# ")).write_text(text, encoding="utf-8")
            continue
        commands = [["python", "-c", PYTHON, str(out / "shot.blend"), text]] if kind == "python" else lines_of(text)
        for words in (words for words in commands if words != DEMO and is_run(words)):
            failures += [f"{page.name}: {failure}" for failure in run(words, folder)]
    assert not failures, "\n".join(failures)
