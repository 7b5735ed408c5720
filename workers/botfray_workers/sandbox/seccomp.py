"""A seccomp filter, in classic BPF, that refuses the system calls that no bot needs."""

import errno
import platform
import struct
from functools import cache

# By architecture: its audit number, and its column in the tables below.
ARCHITECTURES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}

_CLONE = (56, 220)
_MMAP = (9, 222)
_CLONE3 = (435, 435)
_REFUSED = {
    # Namespaces and mounts, which open up most of the kernel.
    "unshare": (272, 97),
    "setns": (308, 268),
    "mount": (165, 40),
    "umount2": (166, 39),
    "pivot_root": (155, 41),
    "chroot": (161, 51),
    "open_tree": (428, 428),
    "fsopen": (430, 430),
    "open_by_handle_at": (304, 265),
    # Reaching into other processes.
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "pidfd_getfd": (438, 438),
    # Kernel interfaces with a record of holes, or with state that outlives the sandbox.
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "syslog": (103, 116),
    # Memory that no process is seen to hold.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # Watching the system's files, which every sandbox shares, would show what other bots do.
    "inotify_add_watch": (254, 27),
    "fanotify_init": (300, 262),
}
# A lock on such a file would be a signal to other bots too. Programs expect locking to work, so
# these calls succeed and do nothing.
_FLOCK = (73, 32)
_FCNTL = (72, 25)
_LOCKING_COMMANDS = {"SETLK": 6, "SETLKW": 7, "OFD_SETLK": 37, "OFD_SETLKW": 38, "NOTIFY": 1026}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_AND = 0x54
# Offsets in struct seccomp_data.
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT, _FOURTH_ARGUMENT = 0, 4, 16, 24, 40
_ALLOW, _FAIL_WITH, _KILL = 0x7FFF0000, 0x00050000, 0x80000000
_PRETEND = _FAIL_WITH | 0  # The call is skipped, and returns 0.
_X32_CALLS = 0x40000000
_NEW_NAMESPACES = 0x7E020000
_UNTRACED = 0x00800000  # such a child would be hidden from the tracer, which counts CPU time
_SHARED_AND_ANONYMOUS = 0x21


@cache
def compiled_filter() -> bytes:
    audit_number, column = ARCHITECTURES[platform.machine()]

    def returning(result: int, test: int, value: int) -> list[tuple[int, int, int, int]]:
        return [(test, 0, 1, value), (_RETURN, 0, 0, result)]

    program = [
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 1, 0, audit_number),
        (_RETURN, 0, 0, _KILL),
        (_LOAD, 0, 0, _NUMBER),
        *returning(_FAIL_WITH | errno.ENOSYS, _IF_AT_LEAST, _X32_CALLS),
        # Its flags are behind a pointer, where a filter cannot look. libc falls back to clone.
        *returning(_FAIL_WITH | errno.ENOSYS, _IF_EQUAL, _CLONE3[column]),
    ]
    for numbers in _REFUSED.values():
        program += returning(_FAIL_WITH | errno.EPERM, _IF_EQUAL, numbers[column])
    locking = [
        each
        for command in _LOCKING_COMMANDS.values()
        for each in returning(_PRETEND, _IF_EQUAL, command)
    ]
    program += [
        *returning(_PRETEND, _IF_EQUAL, _FLOCK[column]),
        (_IF_EQUAL, 0, len(locking) + 2, _FCNTL[column]),
        (_LOAD, 0, 0, _SECOND_ARGUMENT),
        *locking,
        (_RETURN, 0, 0, _ALLOW),
        # Such pages outlive their place in a process's resident size. /dev/shm has a limit.
        (_IF_EQUAL, 0, 5, _MMAP[column]),
        (_LOAD, 0, 0, _FOURTH_ARGUMENT),
        (_AND, 0, 0, _SHARED_AND_ANONYMOUS),
        *returning(_FAIL_WITH | errno.ENOMEM, _IF_EQUAL, _SHARED_AND_ANONYMOUS),
        (_RETURN, 0, 0, _ALLOW),
        (_IF_EQUAL, 0, 3, _CLONE[column]),
        (_LOAD, 0, 0, _FIRST_ARGUMENT),
        *returning(_FAIL_WITH | errno.EPERM, _IF_ANY_BIT, _NEW_NAMESPACES | _UNTRACED),
        (_RETURN, 0, 0, _ALLOW),
    ]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)
