"""Running a bake or a batch job in a child Blender. Parent and child talk through files in a scratch folder."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NoReturn

from .progress import Progress, Work

if sys.platform == "win32":
    from . import windows

POLL_SECONDS = 0.02
ORPHAN_SECONDS = 5  # for a child without a parent to tidy up
SCRATCH_VARIABLES = ("CAMON_SCRATCH", "BLENDER_USER_RESOURCES", "TMPDIR", "TEMP", "TMP")
STARTING = Progress(0, "Starting Blender")


def run(module: str, scratch: Path, grace_seconds: float = 0) -> Work[subprocess.CompletedProcess[str]]:
    """Run the `work` function of a module in a child. If cancelled, the child gets `grace_seconds` to tidy up."""
    program = f"from camon_addon.core.child_processes import serve; serve({module!r})"
    command, progress = _command(program), STARTING
    with _started(command, scratch) as child:
        try:
            while child.poll() is None:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(POLL_SECONDS)
                progress = _progress(scratch) or progress
                yield progress
        finally:
            try:
                if grace_seconds and child.stdin:
                    child.stdin.close()
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(grace_seconds)
            finally:
                child.kill()
    return subprocess.CompletedProcess(command, child.returncode, (scratch / "log").read_text("utf-8", "replace"))


@contextmanager
def _started(command: list[str], scratch: Path) -> Iterator[subprocess.Popen[bytes]]:
    with (scratch / "log").open("wb") as log:
        child = subprocess.Popen(
            command,
            env=_environment(scratch),
            cwd=scratch,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            creationflags=subprocess.CREATE_NO_WINDOW if sys.platform == "win32" else 0,
        )
    with child, windows.ended_with_us(child.pid) if sys.platform == "win32" else nullcontext():
        yield child


def last_words(ended: subprocess.CompletedProcess[str]) -> str:
    """Describe how a child ended, with the last line that it printed."""
    last = ended.stdout.strip().rpartition("\n")[2][:200]
    return f"ended with status {ended.returncode}" + (f" ({last})" if last else "")


def blender_program() -> str:
    """The path of the running Blender, or "" where it is a Python module. It does not import `bpy` to find out."""
    bpy = sys.modules.get("bpy")
    return bpy.app.binary_path if bpy else ""


def _command(program: str) -> list[str]:
    if not blender_program():
        return [sys.executable, "-c", program]
    options = ["--background", "--factory-startup", "--python-use-system-env"]
    return [blender_program(), *options, "--python-expr", program]


def _environment(scratch: Path) -> dict[str, str]:
    """The child's environment: ours, without what would load the user's scripts or another Python's packages."""
    # Blender ignores Python's variables, but the child must be told to read them, for the sake of PYTHONPATH.
    dropped = ("BLENDER_USER_", "PYTHON") if blender_program() else ("BLENDER_USER_",)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    own = {
        "PYTHONPATH": os.pathsep.join(map(str, _package_folders(inherited.get("PYTHONPATH", "")))),
        "PYTHONNOUSERSITE": "1" if sys.flags.no_user_site else "",
        "PYTHONIOENCODING": "utf-8",
        "PYTHONUNBUFFERED": "1",
    }
    if Path(colour_config := inherited.get("OCIO", "")).is_file():  # the child works in another folder
        own["OCIO"] = str(Path(colour_config).absolute())
    return inherited | own | dict.fromkeys(SCRATCH_VARIABLES, str(scratch))


def _package_folders(python_path: str) -> list[Path]:
    """The child has no add-ons, so it is told where this package and its wheels are."""
    scipy = importlib.util.find_spec("scipy")
    wheels = [Path(scipy.origin).parents[1]] if scipy and scipy.origin else []
    inherited = [Path(folder).absolute() for folder in python_path.split(os.pathsep) if folder]
    return [Path(__file__).parents[2], *inherited, *wheels]


def _progress(scratch: Path) -> Progress | None:
    with suppress(OSError):
        fraction, _, stage = (scratch / "progress").read_text("utf-8", "replace").partition(" ")
        if stage.endswith("\n"):  # or else it is half written
            return Progress(float(fraction), stage.strip())
    return None


def serve(module: str) -> NoReturn:
    """The child's main function: call the module's `work` with the scratch folder and a progress callback, and exit."""
    scratch, status = Path(os.environ["CAMON_SCRATCH"]), 1

    def report(progress: Progress) -> None:
        _stop_if_orphan()
        with suppress(OSError):
            (scratch / "progress").write_text(f"{progress.fraction:.3f} {progress.stage}\n", "utf-8")

    try:
        _watch_parent()
        importlib.import_module(f"..{module}", __package__).work(scratch, report)
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        if _is_orphan():
            shutil.rmtree(scratch, ignore_errors=True)
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        if sys.platform == "win32":
            windows.exit_at_once(status)
        os._exit(status)  # Blender's own shutdown is slow, and can hang


def _watch_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the parent too, which ends us in good order
    if sys.platform != "win32":  # there, the system ends us with the parent
        import fcntl

        signal.signal(signal.SIGIO, lambda *_: _stop_if_orphan())
        fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
    _stop_if_orphan()


def _stop_if_orphan() -> None:
    if _is_orphan():
        if sys.platform != "win32":
            signal.signal(signal.SIGIO, signal.SIG_IGN)
            signal.alarm(ORPHAN_SECONDS)  # Blender swallows exceptions in a file's scripts
        raise KeyboardInterrupt


def _is_orphan() -> bool:
    """Whether the parent has gone or cancelled the work, either of which closes our standard input."""
    if sys.platform == "win32":
        return windows.is_pipe_closed(0)
    with suppress(OSError):  # nothing to read yet
        os.set_blocking(0, False)
        return not os.read(0, 1)
    return False
