"""What the zips may hold. `installed_zip.py` runs the built ones."""

import tomllib
import zipfile

import pytest
from support.project import ROOT, load

from camon_addon.core.errors import CamOnError

builder = load("build_extension", ROOT / "tools" / "build_extension.py")
WHEELS = [
    *(f"{name}-1-py3-none-any.whl" for name in ("networkx", "pycparser", "platformdirs", "pysubs2")),
    *(f"{name}-1-{abi}-{abi}-win_amd64.whl" for name in ("scipy", "embreex", "cffi") for abi in ("cp311", "cp313")),
    "moocore-1-cp310-abi3-win_amd64.whl",
]


@pytest.mark.parametrize(
    ("platform", "wheels", "message"),
    [
        ("windows-x64", [wheel for wheel in WHEELS if "scipy-1-cp313" not in wheel], "Python 3.13"),
        ("windows-x64", [*WHEELS, "numpy-2-cp311-cp311-win_amd64.whl"], "numpy"),
        ("windows-x64", [*WHEELS, "scipy-1-cp312-cp312-win_amd64.whl"], "No Python"),
        ("macos-arm64", WHEELS, "Python 3.11"),
    ],
)
def test_the_build_refuses_a_missing_or_stray_wheel(platform, wheels, message):
    builder.check_wheels("windows-x64", WHEELS)
    with pytest.raises(CamOnError, match=message):
        builder.check_wheels(platform, wheels)


def test_the_zip_has_the_commands_and_nothing_that_needs_dask_or_matplotlib(tmp_path):
    with zipfile.ZipFile(builder.build(builder.NO_WHEELS, tmp_path)) as archive:
        sources = {name: archive.read(name).decode() for name in archive.namelist() if name.endswith(".py")}
    assert {"camon_addon/cli/main.py", "camon_addon/cli/batch/running.py"} <= set(sources)
    absent = [f"{word} {name}" for word in ("import", "from") for name in ("dask", "distributed", "matplotlib")]
    assert [name for name, text in sources.items() if any(f"\n{line}" in text for line in absent)] == []


def test_every_dependency_is_pinned_and_the_zips_serve_the_pythons_that_pip_does():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert all(
        "==" in line.partition(";")[0] for line in project["dependencies"] + project["optional-dependencies"]["cluster"]
    )
    assert tuple(line.split("'")[1] for line in project["dependencies"] if line.startswith("bpy")) == builder.PYTHONS
