"""Windows job objects, through ctypes. The constants and layouts are those of winnt.h."""

import ctypes
import sys
from ctypes import c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

assert sys.platform == "win32"

_BASIC_ACCOUNTING, _PROCESS_ID_LIST, _EXTENDED_LIMITS = 1, 3, 9
_KILL_ON_JOB_CLOSE = 0x2000
# Without it, a bot that crashes would wait behind an error report's dialogue.
_DIE_ON_UNHANDLED_EXCEPTION = 0x400
_PROCESS_TERMINATE, _PROCESS_SET_QUOTA = 0x1, 0x100
_ERROR_MORE_DATA = 234
_MOST_PROCESSES = 1024
_TICKS_A_SECOND = 10_000_000

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = c_void_p


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("user_time_limits", c_int64 * 2),
        ("flags", c_uint32),
        ("working_set_limits", c_size_t * 2),
        ("process_limit", c_uint32),
        ("affinity", c_size_t),
        ("priority_and_scheduling", c_uint32 * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (("basic", _BasicLimits), ("io_counts", c_uint64 * 6), ("memory", c_size_t * 4))


class _Accounting(ctypes.Structure):
    _fields_ = (
        ("user_ticks", c_int64),
        ("kernel_ticks", c_int64),
        ("ticks_in_this_period", c_int64 * 2),
        ("counts", c_uint32 * 4),
    )


class _ProcessIds(ctypes.Structure):
    _fields_ = (("assigned", c_uint32), ("listed", c_uint32), ("pids", c_size_t * _MOST_PROCESSES))


def _checked(result: Any) -> Any:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class JobObject:
    """Holds a process and all that it starts. None can leave, and all end when it closes."""

    def __init__(self, pid: int) -> None:
        self._handle = c_void_p(_checked(_kernel32.CreateJobObjectW(None, None)))
        limits = _ExtendedLimits()
        limits.basic.flags = _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION
        _checked(
            _kernel32.SetInformationJobObject(
                self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
        )
        rights = _PROCESS_TERMINATE | _PROCESS_SET_QUOTA
        process = c_void_p(_checked(_kernel32.OpenProcess(rights, False, pid)))
        try:
            _checked(_kernel32.AssignProcessToJobObject(self._handle, process))
        finally:
            _kernel32.CloseHandle(process)

    def cpu_seconds(self) -> float:
        """Returns the CPU time of all its processes, those that have ended included."""
        self._query(_BASIC_ACCOUNTING, used := _Accounting())
        return float(used.user_ticks + used.kernel_ticks) / _TICKS_A_SECOND

    def pids(self) -> list[int]:
        """Returns the ids of its running processes, or of the first thousand or so."""
        self._query(_PROCESS_ID_LIST, found := _ProcessIds())
        return list(found.pids[: found.listed])

    def terminate(self) -> None:
        _checked(_kernel32.TerminateJobObject(self._handle, 1))

    def close(self) -> None:
        _kernel32.CloseHandle(self._handle)

    def _query(self, kind: int, into: ctypes.Structure) -> None:
        _checked(
            _kernel32.QueryInformationJobObject(
                self._handle, kind, ctypes.byref(into), ctypes.sizeof(into), None
            )
            or ctypes.get_last_error() == _ERROR_MORE_DATA
        )
