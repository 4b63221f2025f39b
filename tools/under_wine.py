"""Run the Windows zip's check, or the tests, with Blender's Windows module under Wine. It needs wine and micromamba.

Wine is not Windows: it has no access lists, no limit on path lengths, and no graphics driver here.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from build_extension import PYTHONS, ROOT, build
from packaging.requirements import Requirement

# Wine's own C runtime lacks functions that numpy 2 calls, and its WMI crashes Python 3.13's `platform`.
DLL_OVERRIDES = "ucrtbase=n,b;wbemprox=d;mscoree=d;mshtml=d"
CRASH_HANDLER = r"HKLM\Software\Microsoft\Windows NT\CurrentVersion\AeDebug"
NOT_FOR_TESTS = ("camon", "fake-bpy-module-4.5", "gdtoolkit", "pyright", "ruff")
# pip chooses dependencies for the system that it runs on. Dask, which brings psutil, is left out.
ALSO_FOR_TESTS = ("colorama", "psutil")


class WindowsPython:
    """A Python with `bpy` alone, as the zip's check needs it. The tests' packages lie in a folder beside it."""

    def __init__(self, folder: Path, version: str) -> None:
        self._version, self._prefix = version, folder / "prefix"
        self._home, self._test_packages = folder / f"python-{version}", folder / f"packages-{version}"

    def install(self) -> None:
        """Whatever is missing."""
        if not (self._home / "python.exe").exists():
            packages = [f"python={self._version}", "ucrt", "vc14_runtime", "vcomp14"]
            create = ["micromamba", "create", "--yes", "--platform=win-64", "--channel=conda-forge"]
            subprocess.run([*create, "--prefix", self._home, *packages], check=True)
        requirements = self._requirements()
        blender = requirements.pop("bpy")
        if not (self._home / "Lib/site-packages/bpy").exists():
            self._pip(self._home / "Lib/site-packages", blender)
        if not self._test_packages.exists():
            # With bpy's own numpy, which differs in the width of its integers.
            (numpy,) = self._home.glob("Lib/site-packages/numpy-*.dist-info")
            self._pip(self._test_packages, numpy.stem.replace("-", "=="), *requirements.values(), *ALSO_FOR_TESTS)
        if not self._prefix.exists():
            self._wine(["winecfg", "-v", "win10"], {})
            # Otherwise a crash waits in a dialog that nobody sees.
            self._wine(["reg", "delete", CRASH_HANDLER, "/v", "Debugger", "/f"], {})

    def check_zip(self, archive: Path) -> int:
        with tempfile.TemporaryDirectory() as resources:
            user = windows_path(Path(resources))
            return self._run("tests/release/installed_zip.py", windows_path(archive), BLENDER_USER_RESOURCES=user)

    def run_tests(self, arguments: list[str]) -> int:
        packages = ";".join(map(windows_path, (ROOT, self._test_packages)))
        return self._run("-m", "pytest", "-n0", *arguments, PYTHONPATH=packages)

    def _run(self, *arguments: str, **environment: str) -> int:
        return self._wine([str(self._home / "python.exe"), *arguments], environment)

    def _requirements(self) -> dict[str, str]:
        project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
        listed = map(Requirement, [*project["project"]["dependencies"], *project["dependency-groups"]["dev"]])
        return {
            each.name: f"{each.name}{each.specifier}"
            for each in listed
            if each.name not in NOT_FOR_TESTS
            and (not each.marker or each.marker.evaluate({"python_version": self._version}))
        }

    def _pip(self, target: Path, *requirements: str) -> None:
        options = ["--only-binary=:all:", "--platform=win_amd64", f"--python-version={self._version}", "--no-compile"]
        subprocess.run(
            [sys.executable, "-m", "pip", "install", *options, "--target", target, *requirements], check=True
        )

    def _wine(self, command: list[str], environment: dict[str, str]) -> int:
        """Its output goes through a pipe, since Python under Wine cannot use a file as a standard stream."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "GODOT"))}
        wine = {"WINEPREFIX": str(self._prefix), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": DLL_OVERRIDES}
        libraries = {"WINEPATH": windows_path(self._home / "Library/bin")}
        with subprocess.Popen(
            ["wine", *command],
            env=inherited | wine | libraries | {"PYTHONUNBUFFERED": "1"} | environment,
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        ) as process:
            assert process.stdout
            shutil.copyfileobj(process.stdout, sys.stdout.buffer)
        return int(process.returncode != 0)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, required=True, metavar="DIR", help="keeps the set-up, about 5 GB")
    parser.add_argument("--python", action="append", choices=PYTHONS, help="may be repeated; default 3.11")
    parser.add_argument("--pytest", nargs=argparse.REMAINDER, help="run pytest with what follows, instead of the zip")
    options = parser.parse_args()
    if missing := [program for program in ("wine", "micromamba") if not shutil.which(program)]:
        parser.error(f"install {' and '.join(missing)} first")
    folder = options.folder.resolve()
    pythons = [WindowsPython(folder, version) for version in options.python or PYTHONS[:1]]
    for python in pythons:
        python.install()
    if options.pytest is not None:
        return max(python.run_tests(options.pytest) for python in pythons)
    archive = build("windows-x64", folder / "dist")
    return max(python.check_zip(archive) for python in pythons)


if __name__ == "__main__":
    sys.exit(main())
