"""Runs programs on the rig, with and without firstpick, and makes problems for them."""

import json
import os
import random
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# Each device's multiprocessor count, as HIP gives it.
UNITS = {"gfx1100": 48, "gfx1201": 32, "gfx942": 304}
OTHER_UNITS = {"gfx906": 60, "gfx90a": 104, "gfx1030": 40, "gfx1150": 8}
TYPES = {"FP16": (0, "convfp16"), "FP32": (1, "conv"), "BF16": (5, "convbfp16")}


@dataclass(frozen=True)
class Problem:
    """A convolution whose image and filter have the same size on every axis."""

    n: int
    c: int
    k: int
    size: int
    filter: int
    stride: int = 1
    direction: int = 0  # forward, backward data, backward weights
    type: str = "FP16"
    groups: int = 1
    dims: int = 2
    channels_last: bool = False
    dilation: int = 1
    pad: int = -1  # half the filter

    def padding(self) -> int:
        return self.filter // 2 if self.pad < 0 else self.pad

    def line(self) -> str:
        head = [self.dims, TYPES[self.type][0], int(self.channels_last), self.direction, self.n, self.c, self.k]
        axis = [self.size, self.filter, self.padding(), self.stride, self.dilation]
        return " ".join(map(str, [*head, self.groups, *axis * self.dims]))

    def command(self) -> str:
        axes = ["-H {0} -y {1} -p {2} -u {3} -l {4}", "-W {0} -x {1} -q {2} -v {3} -j {4}"]
        if self.dims == 3:
            axes.append("--spatial_dim 3 --in_d {0} --fil_d {1} --pad_d {2} --conv_stride_d {3} --dilation_d {4}")
        if self.channels_last:
            axes += [f"--{tensor}_layout {'NHWC' if self.dims == 2 else 'NDHWC'}" for tensor in ("in", "fil", "out")]
        sizes = " ".join(axes).format(self.size, self.filter, self.padding(), self.stride, self.dilation)
        counts = f"-n {self.n} -c {self.c} -k {self.k} -g {self.groups}"
        return f"{TYPES[self.type][1]} {counts} {sizes} -F {1 << self.direction}"

    def onnx(self) -> bytes:
        """A model of this forward FP32 convolution alone. The numbers are those of the fields in ONNX's schema."""

        def varint(value: int) -> bytes:
            return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)

        def put(number: int, value: int | bytes) -> bytes:
            if isinstance(value, int):
                return varint(number << 3) + varint(value)
            return varint(number << 3 | 2) + varint(len(value)) + value

        def tensor(name: bytes, *lengths: int) -> bytes:
            shape = b"".join(put(1, put(1, length)) for length in lengths)
            return put(11, put(1, name) + put(2, put(1, put(1, 1) + put(2, shape))))

        pads = put(1, b"pads") + put(20, 7) + put(8, self.padding()) * 4
        node = put(1, b"x") + put(1, b"w") + put(2, b"y") + put(4, b"Conv") + put(5, pads)
        inputs = tensor(b"x", self.n, self.c, self.size, self.size)
        inputs += tensor(b"w", self.k, self.c, self.filter, self.filter)
        return put(1, 8) + put(8, put(2, 13)) + put(7, put(1, node) + inputs + put(12, put(1, b"y")))


def random_problems(count: int, seed: int) -> list[Problem]:
    choose = random.Random(seed).choice
    problems: list[Problem] = []
    while len(problems) < count:
        dims, groups = choose([2, 2, 2, 2, 3]), choose([1, 1, 1, 1, 2, 4, 32])
        channels = [1, 3, 8, 16, 17, 32, 64, 128, 256] if groups == 1 else [1, 1, 2, 4, 8]
        p = Problem(
            n=choose([1, 1, 2, 3, 8, 16]),
            c=groups * choose(channels),
            k=groups * choose(channels),
            size=choose([1, 2, 7, 14, 15, 28, 56, 75] if dims == 2 else [1, 4, 7, 12]),
            filter=choose([1, 1, 2, 3, 3, 3, 5, 7] if dims == 2 else [1, 2, 3]),
            stride=choose([1, 1, 1, 2, 2, 3]),
            direction=choose([0, 1, 2]),
            type=choose(list(TYPES)),
            groups=groups,
            dims=dims,
            channels_last=choose([False, False, True]),
            dilation=choose([1, 1, 1, 1, 2]),
            pad=choose([-1, -1, 0]),
        )
        if p.size + 2 * p.padding() > p.dilation * (p.filter - 1):
            problems.append(p)
    return problems


@dataclass
class Answer:
    """What `call` printed for one problem, and the kernels that its two steps launched."""

    status: int
    workspace: int
    solver: int
    nanoseconds: float
    searched: list[str] = field(default_factory=list)
    ran: list[str] = field(default_factory=list)
    settled: list[str] = field(default_factory=list)  # by the last of many calls
    settled_ms: float = 0


@dataclass
class Run:
    status: int
    output: str
    errors: str
    cpu_seconds: float
    wall_seconds: float

    def traced(self, event: str) -> list[str]:
        return re.findall(rf"^{event} (.*)$", self.errors, re.MULTILINE)

    def messages(self) -> list[str]:
        return self.traced("firstpick:")

    def answers(self) -> list[Answer]:
        rows = [line.split() for line in self.output.splitlines()]
        answers = [Answer(int(row[0]), int(row[1]), int(row[2]), float(row[3])) for row in rows]
        for answer, steps in zip(answers, re.split(r"^find$", self.errors, flags=re.MULTILINE)[1:], strict=False):
            search, _, run = steps.partition("\nrun\n")
            run, _, last = f"\n{run}".partition("\nsettled\n")
            launches = (re.findall(r"^launch (.*)$", step, re.MULTILINE) for step in (search, run, last))
            answer.searched, answer.ran, answer.settled = launches
            answer.settled_ms = sum(map(float, re.findall(r"^took (.*)$", last, re.MULTILINE)))
        return answers


@dataclass(frozen=True)
class Rig:
    root: Path
    firstpick: Path  # in an installation
    scratch: Path

    def version(self) -> str:
        return "3.5.1" if (self.root / "usr/lib/x86_64-linux-gnu/libamdhip64.so.7").exists() else "3.4.0"

    def library(self) -> list[str]:
        """The flags that describe the rig's MIOpen."""
        release = ["--rocm", "7.2"] if self.version() == "3.5.1" else ["--miopen-version", self.version()]
        return [*release, "--without", "ck", "--without", "mlir", "--no-db"]

    def new_home(self) -> Path:
        """A home folder with cold caches."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def run(
        self,
        command: Sequence[str],
        device: str,
        policy: str | None,
        *,
        text: str = "",
        home: Path | None = None,
        flags: Sequence[str] = (),
        variables: dict[str, str] | None = None,
    ) -> Run:
        """With no policy, the command runs on stock MIOpen. Kernels are compiled only if RIG_COMPILE is 1."""
        environment = {
            "PATH": os.environ["PATH"],
            "RIG_ARCH": device,
            "RIG_UNITS": ",".join(str((UNITS | OTHER_UNITS)[name]) for name in device.split(",")),
            "RIG_SHARE": f"{self.firstpick.parent.parent}:{self.scratch}",
            "RIG_HOME": str(home or self.new_home()),
            "RIG_COMPILE": "0",
            "RIG_TRACE": "1",
        } | (variables or {})
        prefix = [str(self.firstpick), "exec", "--policy", policy, *flags, "--"] if policy else []
        before, start = _children_cpu_seconds(), time.monotonic()
        done = subprocess.run(
            [str(self.root / "enter"), *prefix, *command],
            input=text,
            env={name: value for name, value in environment.items() if value},
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = _children_cpu_seconds() - before, time.monotonic() - start
        return Run(done.returncode, done.stdout, done.stderr, *seconds)

    def call(
        self,
        way: str,
        problems: Iterable[Problem],
        device: str,
        policy: str | None,
        home: Path | None = None,
        flags: Sequence[str] = (),
        /,
        **variables: str,
    ) -> Run:
        """`way` is the arguments of `call`."""
        text = "".join(problem.line() + "\n" for problem in problems)
        return self.run(["call", *way.split()], device, policy, text=text, home=home, flags=flags, variables=variables)

    def rank(self, problems: Iterable[Problem], device: str, *flags: str) -> list[list[dict[str, Any]]]:
        """The solutions of each problem, for a library like the rig's."""
        done = subprocess.run(
            [self.firstpick, "rank", "--json", "--batch", "-", "--device", device, *(flags or self.library())],
            input="".join(problem.command() + "\n" for problem in problems),
            env={"HOME": str(self.scratch)},
            capture_output=True,
            text=True,
            check=False,
        )
        return [json.loads(line)["solutions"] for line in done.stdout.splitlines()]


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
