"""How many compilations may run, and claims that all of one user's processes on the machine respect."""

from __future__ import annotations

import contextlib
import errno
import os
import socket
from collections.abc import Iterator
from pathlib import Path

# Most take a third of this, and the largest several times as much.
_BYTES_PER_COMPILATION = 1 << 30
_GROUPS = Path("/sys/fs/cgroup")


def _control_groups(controller: str) -> Iterator[Path]:
    """This process's group and those above it, in both versions of the interface."""
    with contextlib.suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = Path(name.lstrip("/"))
                yield from (_GROUPS / controllers / each for each in (group, *group.parents))


def _numbers(group: Path, *names: str) -> list[int]:
    """Empty if a file is missing or states no limit."""
    try:
        numbers = [int(word) for name in names for word in (group / name).read_text().split()]
    except (OSError, ValueError):
        return []
    return numbers if min(numbers, default=0) > 0 else []


def _statistic(path: Path, *names: str) -> int:
    with contextlib.suppress(OSError):
        for line in path.read_text().splitlines():
            if line.split()[0] in names:
                return int(line.split()[1])
    return 0


def spare_cores() -> list[int]:
    """One is left for each rank of the program on this machine."""
    cores = sorted(os.sched_getaffinity(0))
    count = len(cores)
    for group in _control_groups("cpu"):
        if quota := _numbers(group, "cpu.max") or _numbers(group, "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            count = min(count, quota[0] // quota[1])
    return cores[: max(1, count - int(os.environ.get("LOCAL_WORLD_SIZE", "1")))]


def compilations_that_fit() -> int:
    """In half of the memory that is still to be had."""
    free = _statistic(Path("/proc/meminfo"), "MemAvailable:") << 10
    for group in _control_groups("memory"):
        version_1 = _numbers(group, "memory.limit_in_bytes", "memory.usage_in_bytes")
        if use := _numbers(group, "memory.max", "memory.current") or version_1:
            reclaimable = _statistic(group / "memory.stat", "inactive_file")
            free = min(free, use[0] - use[1] + reclaimable)
    return free // 2 // _BYTES_PER_COMPILATION


def claim(name: str) -> socket.socket | None:
    """None if another process holds it. A name in the abstract namespace needs no file, and ends with its holder."""
    held = socket.socket(socket.AF_UNIX)
    try:
        held.bind(f"\0firstpick-{os.getuid()}-{name}")
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            held.close()
            return None
    return held
