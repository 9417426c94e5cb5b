"""The system calls that a sandbox may make. Any other fails, including those not invented yet."""

import errno
import os
import socket
import tempfile
from contextlib import suppress

import pyseccomp as seccomp

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close
    close_range dup dup2 dup3 pipe pipe2 sendfile copy_file_range fadvise64 fsync fdatasync
    ftruncate flock stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask creat mkdir mkdirat rmdir
    unlink unlinkat rename renameat renameat2 symlink symlinkat brk mmap munmap mremap mprotect
    madvise msync mincore membarrier mbind get_mempolicy fork vfork execve exit exit_group wait4
    waitid futex futex_waitv rseq arch_prctl set_robust_list set_tid_address sched_yield
    sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
    sched_get_priority_min getpriority getcpu getrlimit getrusage times getpid getppid gettid
    getpgid getpgrp getsid getuid geteuid getgid getegid getresuid getresgid getgroups uname
    sysinfo getrandom rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend
    rt_sigtimedwait sigaltstack pause alarm setitimer getitimer restart_syscall time
    gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep poll ppoll select pselect6
    epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2
    sendto recvfrom recvmsg shutdown getsockname getpeername getsockopt
""".split()

# Landlock cannot confine these, so they report success and do nothing: shutil.copy still works.
_IGNORED = (
    "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat".split()
)

_REFUSED = "setsid setpgid ptrace".split()
_SIGNALS = "kill tkill tgkill".split()
# Process pools need these. On the host's files, they would reach other programs' sockets.
_LOCAL = "connect bind listen accept accept4 sendmsg setsockopt link linkat".split()
_NO_ATTRIBUTES = "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr".split()

# Duplicating, flags and locks, but not F_SETOWN, which would send signals to other processes.
_FCNTL = (0, 1, 2, 3, 4, 5, 6, 7, 1030)
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_IOCTL = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
_CLONE_PARENT, _CLONE_NAMESPACES = 0x8000, 0x7E020000


def compile_filter(*, signals: bool, private_files: bool) -> bytes:
    """The filter as a BPF program, made once so that each sandbox has only to load it.

    Set `signals` only where the kernel keeps them inside the sandbox, and `private_files` only
    where the sandbox has its own root folder and network.
    """
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    with suppress(OSError):  # from libseccomp 2.5: a search tree, which the kernel loads sooner
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def add(action: int, name: str, *conditions: seccomp.Arg) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # Arm lacks the older ones
            rules.add_rule(action, name, *conditions)

    refuse = seccomp.ERRNO(errno.EPERM)
    for action, names in [
        (seccomp.ALLOW, _ALLOWED),
        (seccomp.ERRNO(0), _IGNORED),
        (refuse, _REFUSED),
        (seccomp.ALLOW if signals else refuse, _SIGNALS),
        (seccomp.ALLOW if private_files else refuse, _LOCAL),
        (seccomp.ERRNO(errno.ENOTSUP), _NO_ATTRIBUTES),
    ]:
        for name in names:
            add(action, name)
    for name, position, values in [("fcntl", 1, _FCNTL), ("ioctl", 1, _IOCTL)]:
        for value in values:
            add(seccomp.ALLOW, name, seccomp.Arg(position, seccomp.EQ, value))
    add(seccomp.ALLOW, "clone", _masked(0, _CLONE_PARENT | _CLONE_NAMESPACES, 0))
    for name in ("prlimit64", "sched_setaffinity"):  # on itself alone
        add(seccomp.ALLOW, name, seccomp.Arg(0, seccomp.EQ, 0))
    # Its other modes could fill the disk without making a file larger.
    add(seccomp.ALLOW, "fallocate", seccomp.Arg(1, seccomp.EQ, 0))
    # asyncio needs a pair. A datagram pair could send to any address.
    unix = seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX)
    add(seccomp.ALLOW, "socketpair", unix, _masked(1, 0xF, socket.SOCK_STREAM))
    add(seccomp.ALLOW if private_files else refuse, "socket", unix)
    add(refuse, "socket", seccomp.Arg(0, seccomp.NE, socket.AF_UNIX))
    # Before its third version, Landlock lets a read-only open truncate.
    for name, flags in [("open", 1), ("openat", 2)]:
        add(seccomp.ALLOW, name, _masked(flags, os.O_TRUNC, 0))
        for access in (os.O_WRONLY, os.O_RDWR):
            add(seccomp.ALLOW, name, _masked(flags, os.O_ACCMODE, access))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _masked(position: int, mask: int, value: int) -> seccomp.Arg:
    return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)
