"""The seccomp filter, which refuses the system calls that no bot needs. libseccomp compiles it."""

import errno
import tempfile
from functools import cache

# The rules below name the arguments of `clone`, `mmap` and `fcntl` as these machines order them.
ARCHITECTURES = ("x86_64", "aarch64")

_REFUSED = (
    # Namespaces and mounts, which open up most of the kernel.
    "unshare",
    "setns",
    "mount",
    "umount2",
    "pivot_root",
    "chroot",
    "open_tree",
    "fsopen",
    "open_by_handle_at",
    # Reaching into other processes.
    "ptrace",
    "process_vm_readv",
    "process_vm_writev",
    "pidfd_getfd",
    # Kernel interfaces with a record of holes, or with state that outlives the sandbox.
    "bpf",
    "perf_event_open",
    "userfaultfd",
    "io_uring_setup",
    "add_key",
    "request_key",
    "keyctl",
    "syslog",
    # Memory that no process is seen to hold.
    "memfd_create",
    "memfd_secret",
    "shmget",
    "msgget",
    "semget",
    # Watching the system's files, which every sandbox shares, would show what other bots do.
    "inotify_add_watch",
    "fanotify_init",
)
# The commands of `fcntl` that lock or watch a file.
_LOCKING_COMMANDS = {"SETLK": 6, "SETLKW": 7, "OFD_SETLK": 37, "OFD_SETLKW": 38, "NOTIFY": 1026}
_REFUSED_CLONE_FLAGS = {
    "NEWNS": 0x00020000,
    "NEWCGROUP": 0x02000000,
    "NEWUTS": 0x04000000,
    "NEWIPC": 0x08000000,
    "NEWUSER": 0x10000000,
    "NEWPID": 0x20000000,
    "NEWNET": 0x40000000,
    "UNTRACED": 0x00800000,  # such a child would be hidden from the tracer, which counts CPU time
}
_SHARED_AND_ANONYMOUS = 0x21
# The kernel reads only these bits of an int argument, so a rule must ignore the others too.
_INT_BITS = 0xFFFFFFFF


@cache
def compiled_filter() -> bytes:
    """Returns the filter for this machine, as the BPF program that bubblewrap loads.

    Raises `ImportError`, `RuntimeError` or `OSError` if libseccomp is missing, or is too old to
    know one of the calls.
    """
    import pyseccomp  # here, since importing it loads a library that only Linux has

    def argument(index: int, mask: int, value: int) -> pyseccomp.Arg:
        return pyseccomp.Arg(index, pyseccomp.MASKED_EQ, mask, value)

    refuse, skip = pyseccomp.ERRNO(errno.EPERM), pyseccomp.ERRNO(0)
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    # The 32-bit interfaces number their calls differently, and would bypass every rule.
    rules.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
    for call in _REFUSED:
        rules.add_rule(refuse, call)
    for flag in _REFUSED_CLONE_FLAGS.values():
        rules.add_rule(refuse, "clone", argument(0, flag, flag))
    # The flags of clone3 are behind a pointer, where a filter cannot look. libc then uses clone.
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")
    # A lock on one of the system's files would be a signal to other bots. Programs expect locking
    # to work, so these calls succeed and do nothing.
    rules.add_rule(skip, "flock")
    for command in _LOCKING_COMMANDS.values():
        rules.add_rule(skip, "fcntl", argument(1, _INT_BITS, command))
    # Shared anonymous pages can stay in memory without counting in any process's resident size.
    # Bots can share memory through /dev/shm instead, which has a size limit.
    shared = argument(3, _SHARED_AND_ANONYMOUS, _SHARED_AND_ANONYMOUS)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOMEM), "mmap", shared)
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
