"""The figures of docs/miopen-reference.md. The benchmark prints them, and tests hold those that are not times."""

import bz2
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from rig import Problem, Rig, Run, random_problems

# A policy of firstpick's, and MIOpen's variables.
SETUPS: dict[str, tuple[str | None, dict[str, str]]] = {
    "stock": (None, {}),
    "FAST": (None, {"MIOPEN_FIND_MODE": "FAST"}),
    "predict": ("predict", {}),
    "verify": ("verify", {}),
}

# Five layers of a residual network, each at four image sizes, as a program sees them whose inputs keep changing.
NEW_SHAPES = [
    Problem(2, c, k, image // shrink, filter, stride)
    for image in (416, 544, 672, 800)
    for c, k, shrink, filter, stride in [
        (3, 64, 1, 7, 2),
        (64, 64, 4, 3, 1),
        (64, 256, 4, 1, 1),
        (128, 128, 4, 3, 2),
        (256, 256, 16, 3, 1),
    ]
]


def cold_start(rig: Rig, device: str, setup: str, channels_last: bool = False) -> Run:
    """PyTorch's calls for the new shapes, with empty caches and real compilations."""
    policy, variables = SETUPS[setup]
    shapes = [replace(shape, channels_last=channels_last) for shape in NEW_SHAPES]
    return rig.call("find", shapes, device, policy, RIG_COMPILE="1", **variables)


def warm_seconds(rig: Rig, device: str) -> tuple[float, float]:
    """The same calls once every cache is filled, on stock MIOpen and under firstpick: the least of several runs."""
    homes = {None: rig.new_home(), "verify": rig.new_home()}

    def one(policy: str | None) -> float:
        return rig.call("find", NEW_SHAPES, device, policy, homes[policy], RIG_COMPILE="1", RIG_TRACE="").cpu_seconds

    stock, ours = zip(*((one(None), one("verify")) for _ in range(12)), strict=True)
    return min(stock), min(ours)


def added_nanoseconds(rig: Rig, device: str, way: str) -> tuple[float, float]:
    """What a repeated run call takes on stock MIOpen, and what firstpick adds, when both run the same solver."""
    problem, home = [Problem(2, 64, 64, 56, 3)], rig.new_home()
    launched = rig.call(way, problem, device, "predict").answers()[0].ran
    # Stock MIOpen finds that solver to be the fastest, and keeps the record for immediate mode.
    times = {"RIG_MS": ",".join(["naive=50", *(f"{kernel[:60]}=0.03" for kernel in launched)])}
    rig.call("find", problem, device, None, home, **times)
    assert rig.call(way, problem, device, None, home).answers()[0].ran == launched

    def one(policy: str | None) -> float:
        return rig.call(f"{way} repeat=5000", problem, device, policy, home, RIG_TRACE="").answers()[0].nanoseconds

    stock, ours = zip(*((one(None), one("predict")) for _ in range(5)), strict=True)
    return min(stock), min(ours) - min(stock)


@dataclass
class Failures:
    working: int  # calls that work on stock MIOpen
    broken: list[Problem]  # those of them that fail under firstpick


def new_failures(rig: Rig, device: str, way: str, count: int, policy: str, **faults: str) -> Failures:
    """Random problems, with and without firstpick. Stock MIOpen runs only what needs an explanation."""
    problems = random_problems(count, seed=sum(f"{device} {way} {faults}".encode()))
    ours = rig.call(way, problems, device, policy, RIG_TRACE="", **faults)
    assert ours.status == 0 and len(ours.answers()) == count, ours.errors[-2000:]
    failed = [problem for problem, answer in zip(problems, ours.answers(), strict=True) if answer.status != 0]
    stock = rig.call(way, failed, device, None, RIG_TRACE="", **faults).answers()
    broken = [problem for problem, answer in zip(failed, stock, strict=True) if answer.status == 0]
    return Failures(count - len(failed) + len(broken), broken)


def _square_problems(database: Path) -> Iterator[Problem]:
    key = re.compile(
        r"(\d+)-(\d+)-\2-(\d+)x\3-(\d+)-(\d+)-\5-(\d+)-(\d+)x\7-(\d+)x\8-1x1-0-NCHW-(FP16|FP32|BF16)-([FBW])="
    )
    with bz2.open(database, "rt") as lines:
        for match in filter(None, map(key.match, lines)):
            c, size, filter_, k, other_size, n, pad, stride = map(int, match.groups()[:8])
            if match[10] != "F":
                c, k, size = k, c, other_size
            if n * max(c, k) * size * size < 2**31 and size + 2 * pad >= filter_:
                yield Problem(n, c, k, size, filter_, stride, "FBW".index(match[10]), match[9], pad=pad)


@dataclass
class Picks:
    regret: float  # over the problems whose record has both picks
    unlisted: float  # the share of picks that the record lacks


def quality_of_picks(rig: Rig, device: str, database: Path, count: int) -> dict[str, Picks]:
    """FAST's picks and firstpick's, neither of which sees the database, scored on its times."""
    every = list(_square_problems(database))
    problems = every[:: len(every) // count][:count]
    records = [
        {solution["id"]: solution["time_ms"] for solution in solutions if solution["source"] == "system-db"}
        for solutions in rig.rank(problems, device, "--db", str(database), "--no-model")
    ]
    # FAST runs the first solution of immediate mode.
    picks = {
        name: [answer.solver for answer in rig.call("list", problems, device, policy, RIG_TRACE="").answers()]
        for name, policy in [("FAST", None), ("predict", "predict")]
    }
    both = [i for i, times in enumerate(records) if len(times) > 1 and all(ids[i] in times for ids in picks.values())]
    return {
        name: Picks(
            statistics.geometric_mean(records[i][ids[i]] / min(records[i].values()) for i in both),
            statistics.mean(id not in record for id, record in zip(ids, records, strict=True)),
        )
        for name, ids in picks.items()
    }
