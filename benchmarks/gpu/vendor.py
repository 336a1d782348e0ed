#!/usr/bin/env python3
"""Verifies and times firstpick's pick beside cuBLAS or cuDNN on an NVIDIA GPU, and prints the ratio for each problem.

Usage: vendor.py FIRSTPICK FILE...
Each FILE has one MIOpenDriver command or key a line; its single GEMMs and its 16-bit 2D convolutions are used.
Needs PyTorch, through which the vendor's libraries are called. They get their best case: cuDNN benchmarks its own
kernels first, and the calls are replayed from a graph, so no host time counts against them.
"""

import json
import re
import statistics
import subprocess
import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import torch

Call = Callable[[], object]

BATCH = 10  # calls between two events, as in the hip backend
BATCHES = 10
TYPES = {"FP16": torch.float16, "BF16": torch.bfloat16, "FP32": torch.float32}
GEMM = re.compile(r"gemm-(\d+)x(\d+)x(\d+)-1-([NT])([NT])-(FP16|BF16|FP32)")
CONVOLUTION = re.compile(
    r"(?P<source>\d+-\d+-\d+)-(?P<filter>\d+x\d+)-(?P<target>\d+-\d+-\d+)-(?P<batch>\d+)-(?P<pad>\d+x\d+)-"
    r"(?P<stride>\d+x\d+)-(?P<dilation>\d+x\d+)-0-(?P<layout>NCHW|NHWC-NHWC-NHWC)-(?P<type>FP16|BF16)-"
    r"(?P<direction>[FBW])(?:_g(?P<groups>\d+))?"
)


def random_tensor(shape: list[int], type_name: str) -> torch.Tensor:
    return torch.empty(shape, dtype=TYPES[type_name], device="cuda").uniform_(-1, 1)


def gemm_call(match: re.Match[str]) -> Call:
    m, n, k = map(int, match.group(1, 2, 3))
    a = random_tensor([k, m], match[6]).T if match[4] == "T" else random_tensor([m, k], match[6])
    b = random_tensor([n, k], match[6]).T if match[5] == "T" else random_tensor([k, n], match[6])
    return lambda: a @ b


def convolution_call(match: re.Match[str]) -> Call:
    source, target, taps, pad, stride, dilation = (
        [int(number) for number in re.split("[-x]", match[part])]
        for part in ("source", "target", "filter", "pad", "stride", "dilation")
    )
    direction, batch, groups = match["direction"], int(match["batch"]), int(match["groups"] or 1)
    x_shape, y_shape = (source, target) if direction == "F" else (target, source)
    layout = torch.contiguous_format if match["layout"] == "NCHW" else torch.channels_last
    x, w, y = (
        random_tensor(shape, match["type"]).contiguous(memory_format=layout)
        for shape in ([batch, *x_shape], [y_shape[0], x_shape[0] // groups, *taps], [batch, *y_shape])
    )
    if direction == "F":
        return lambda: torch.nn.functional.conv2d(x, w, None, stride, pad, dilation, groups)
    wanted = [direction == "B", direction == "W", False]
    backward = torch.ops.aten.convolution_backward
    return lambda: backward(y, x, w, None, stride, pad, dilation, False, [0, 0], groups, wanted)


def vendor_ms(key: str) -> float | None:
    """The median time of one call, or None for a problem that is not compared."""
    if match := GEMM.fullmatch(key):
        call = gemm_call(match)
    elif match := CONVOLUTION.fullmatch(key):
        call = convolution_call(match)
    else:
        return None
    call()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(BATCH):
            call()
    events = [torch.cuda.Event(enable_timing=True) for _ in range(BATCHES + 1)]
    graph.replay()
    for event in events:
        graph.replay()
        event.record()
    torch.cuda.synchronize()
    return statistics.median(float(a.elapsed_time(b)) / BATCH for a, b in pairwise(events))


def answers(*command: str) -> list[dict[str, Any]]:
    output = subprocess.run([*command, "--no-db", "--json"], check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def compare(firstpick: str, path: str) -> None:
    picks = {answer["problem"]: answer["solutions"][0] for answer in answers(firstpick, "rank", "--batch", path)}
    ratios = []
    inside = 0
    for key, pick in picks.items():
        theirs = vendor_ms(key)
        if theirs is None:
            continue
        ours = answers(firstpick, "run", key, "--backend", "hip", "--verify")[0]["time_ms"]
        ratios.append(ours / theirs)
        inside += pick["time_low_ms"] <= ours <= pick["time_high_ms"]
        solver = f"{pick['solver']} {pick.get('config', '')}"
        print(f"{key:68} {solver:26} {ours:8.4f} ms {theirs:8.4f} ms {ratios[-1]:5.2f}", flush=True)
    if not ratios:
        sys.exit(f"{path} has no problem to compare")
    print(
        f"{path}: {statistics.geometric_mean(ratios):.2f} times the vendor's time, and at worst {max(ratios):.2f},"
        f" over {len(ratios)} problems; {inside} of our times were inside their interval"
    )


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    torch.backends.cudnn.benchmark = True
    print(f"{torch.cuda.get_device_name()}, CUDA {torch.version.cuda}, cuDNN {torch.backends.cudnn.version()}")
    for path in sys.argv[2:]:
        compare(sys.argv[1], path)


if __name__ == "__main__":
    main()
