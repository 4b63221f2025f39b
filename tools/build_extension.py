"""Build and validate the extension's zips: one for each platform with wheels inside, and one without wheels."""

import argparse
import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from pathlib import Path

from packaging.tags import compatible_tags, cpython_tags, mac_platforms
from packaging.utils import parse_wheel_filename

from camon_addon.core.errors import CamOnError
from camon_addon.core.files import check_writable, replacing

ROOT = Path(__file__).resolve().parent.parent
CONTENTS = ("blender_manifest.toml", "__init__.py", "LICENSE", "operators", "panels", "camon_addon", "runtimes")
PIP_ONLY = ("demo", "cluster.py")  # they need matplotlib and Dask
BUNDLED = ("scipy", "networkx", "embreex", "moocore", "cffi", "pycparser", "platformdirs", "pysubs2")
PYTHONS = ("3.11", "3.13")
PLATFORM_TAGS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64"),
    "windows-x64": ("win_amd64",),
    "windows-arm64": ("win_arm64",),
    "macos-arm64": tuple(mac_platforms((13, 0), "arm64")),
    "macos-x64": tuple(mac_platforms((13, 0), "x86_64")),
}
WITHOUT_EMBREE = ("windows-arm64",)
NO_WHEELS = "no-wheels"


def run(*command: str | Path) -> None:
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    if done.returncode:
        raise CamOnError(f"{' '.join(map(str, command[:3]))} failed:\n{done.stdout}{done.stderr}")


def packager() -> Path:
    """Blender's own, which the bpy module ships."""
    spec = importlib.util.find_spec("bpy")
    if spec is None or spec.origin is None:
        raise CamOnError("The bpy module is missing. Run this with 'uv run'.")
    return next(Path(spec.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))


def bundled_for(platform: str) -> tuple[str, ...]:
    return tuple(name for name in BUNDLED if not (name == "embreex" and platform in WITHOUT_EMBREE))


def check_wheels(platform: str, wheels: Sequence[str]) -> None:
    """Each Python finds each bundled package once, and no wheel is there for nothing."""
    parsed, unused = {wheel: parse_wheel_filename(Path(wheel).name) for wheel in wheels}, set(wheels)
    for python in PYTHONS:
        version, abi, systems = (
            tuple(map(int, python.split("."))),
            f"cp{python.replace('.', '')}",
            PLATFORM_TAGS[platform],
        )
        accepted = {*cpython_tags(version, [abi], systems), *compatible_tags(version, abi, systems)}
        fitting = {wheel: name for wheel, (name, _, _, tags) in parsed.items() if tags & accepted}
        if (found := sorted(fitting.values())) != (wanted := sorted(bundled_for(platform))):
            raise CamOnError(f"Python {python} on {platform} needs the wheels of {wanted}, but would get {found}.")
        unused -= set(fitting)
    if unused:
        raise CamOnError(f"No Python on {platform} can use {sorted(unused)}.")


def fetch_wheels(platform: str, folder: Path) -> list[str]:
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    pins = [dependency.partition(";")[0] for dependency in dependencies if dependency.startswith(bundled_for(platform))]
    tags = [f"--platform={tag}" for tag in PLATFORM_TAGS[platform]]
    for python in PYTHONS:
        # Without dependencies: a second numpy would break other add-ons.
        options = ["--no-deps", "--only-binary=:all:", f"--python-version={python}", "--dest", folder]
        run("-m", "pip", "download", *options, *tags, *pins)
    return sorted(f"./wheels/{wheel.name}" for wheel in folder.iterdir())


def build(platform: str, out: Path) -> Path:
    manifest = (ROOT / "blender_manifest.toml").read_text("utf-8")
    target = out / f"camon-{tomllib.loads(manifest)['version']}-{platform}.zip"
    check_writable(target)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch)
        skipped = shutil.ignore_patterns("__pycache__", *PIP_ONLY)
        for name in CONTENTS:
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, source / name, ignore=skipped)
            else:
                shutil.copy(ROOT / name, source / name)
        if platform != NO_WHEELS:
            wheels = fetch_wheels(platform, source / "wheels")
            check_wheels(platform, wheels)
            manifest = f"platforms = {json.dumps([platform])}\nwheels = {json.dumps(wheels, indent=2)}\n{manifest}"
            (source / "blender_manifest.toml").write_text(manifest, "utf-8")
        with replacing(target) as draft:
            run(packager(), "build", "--source-dir", source, "--output-filepath", draft)
            run(packager(), "validate", draft)
    return target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--platform",
        action="append",
        choices=[*PLATFORM_TAGS, NO_WHEELS],
        help="may be repeated; default all. The zip without wheels is always built",
    )
    options = parser.parse_args()
    try:
        for platform in dict.fromkeys([*(options.platform or PLATFORM_TAGS), NO_WHEELS]):
            print(f"Built and validated {build(platform, options.out)}", flush=True)
    except CamOnError as error:
        print(f"build_extension: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
