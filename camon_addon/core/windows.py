"""What a child process needs from Windows, which has no signal to tell it that its parent has gone."""

import ctypes
import msvcrt
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes

assert sys.platform == "win32"

EXTENDED_LIMIT_INFORMATION, KILL_ON_JOB_CLOSE = 9, 0x2000
PROCESS_TERMINATE, PROCESS_SET_QUOTA = 0x1, 0x100
ERROR_BROKEN_PIPE = 109

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = _kernel.GetCurrentProcess.restype = wintypes.HANDLE


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION of 64-bit Windows. Only its flags are used."""

    _fields_ = (("time_limits", ctypes.c_int64 * 2), ("flags", wintypes.DWORD), ("other_limits", ctypes.c_uint64 * 15))


@contextmanager
def ended_with_us(process_id: int) -> Iterator[None]:
    """Have Windows end that process and its own children when the block ends, or when this process is killed.

    If Windows refuses, the child still stops at its next report of progress.
    """
    job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
    process = wintypes.HANDLE(_kernel.OpenProcess(PROCESS_TERMINATE | PROCESS_SET_QUOTA, False, process_id))
    try:
        limits = _JobLimits(flags=KILL_ON_JOB_CLOSE)
        _kernel.SetInformationJobObject(job, EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits))
        _kernel.AssignProcessToJobObject(job, process)
        yield
    finally:
        _kernel.CloseHandle(process)
        _kernel.CloseHandle(job)


def is_pipe_closed(descriptor: int) -> bool:
    """Whether the other end has been closed. Before Python 3.12, a pipe cannot be read without waiting."""
    pipe = wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))
    return not _kernel.PeekNamedPipe(pipe, None, 0, None, None, None) and ctypes.get_last_error() == ERROR_BROKEN_PIPE


def exit_at_once(status: int) -> None:
    """End this process. Even `os._exit` lets each DLL shut down, and Blender's then prints errors about its memory."""
    _kernel.TerminateProcess(wintypes.HANDLE(_kernel.GetCurrentProcess()), status)
