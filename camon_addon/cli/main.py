"""The `camon` command's entry points and exit status."""

import io
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence

from ..core.errors import CamOnError
from . import terminal
from .arguments import UsageError, parse

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = parse(sys.argv[1:] if arguments is None else arguments)
    except UsageError as error:
        return _fail(str(error), 2)
    except SystemExit:  # after --help
        return 0
    return run(options)


def main_in_blender(arguments: Sequence[str]) -> int:
    """The entry point of `blender --command camon`. It takes Ctrl+C back from Blender's own handler."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return main(arguments)


def run(options: Namespace, progress_bar: terminal.ProgressBar | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name with accents must not crash an ASCII terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            from . import commands  # loads Blender, which --help need not wait for
        except ImportError as error:
            return _fail(f"Blender's module does not load ({error}). Install the libraries in the README.")
        return getattr(commands, options.command)(options, progress_bar or terminal.progress_bar)
    except CamOnError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"Cannot use {error.filename or 'a file'!r}: {error.strerror or error}. Check the path.")
    except MemoryError:
        return _fail("There is not enough memory. Close other programs, or split the work.")
    except KeyboardInterrupt:
        return _fail("interrupted.", INTERRUPTED)


def _fail(message: str, status: int = 1) -> int:
    print(f"camon: {message}", file=sys.stderr)
    return status
