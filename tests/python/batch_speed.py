"""The processor time of a batch of distinct problems, in Python and in the program. `check --benchmark` runs it."""

import functools
import itertools
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable

import firstpick

KEYS = [
    f"{c}-{size}-{size}-{y}x{y}-{k}-{size}-{size}-{n}-{y // 2}x{y // 2}-1x1-1x1-0-NCHW-{kind}-{way}"
    for c, k, size, y, n, kind, way in itertools.product(
        *[range(32, 513, 32)] * 2, (7, 14, 28, 56), (1, 3), (1, 8, 32, 64), ("FP16", "FP32"), "FBW"
    )
]


def seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def microseconds(job: Callable[[], object]) -> float:
    """For each problem; the least of five."""
    times = []
    for _ in range(5):
        start = seconds()
        job()
        times.append(seconds() - start)
    return 1e6 * min(times) / len(KEYS)


ranker = firstpick.Ranker("mi300x")
with tempfile.NamedTemporaryFile("w") as batch:
    print(*KEYS, sep="\n", file=batch, flush=True)
    for most in (1, None):
        command = ["firstpick", "rank", "--device=mi300x", "--json", "--batch", batch.name, f"--max={most or 999}"]
        peer = microseconds(functools.partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True))
        print(f"{len(KEYS)} problems, {len(ranker.rank(KEYS, most)) / len(KEYS):.1f} rows each: program {peer:.1f} us")
        for method in (ranker.table, ranker.rank):
            own = microseconds(functools.partial(method, KEYS, most))
            print(f"  {method.__name__} {own:.1f} us, {own / peer:.2f} times the program's")
