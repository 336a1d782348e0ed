#!/usr/bin/env python3
"""Times firstpick's pick beside cuBLAS or cuDNN on an NVIDIA GPU, and prints the ratio for each problem.

Usage: vendor.py FIRSTPICK FILE...
Each FILE has one MIOpenDriver command or key a line; its GEMMs and its 16-bit 2D forward convolutions are used.
Needs PyTorch, through which the vendor's libraries are called. They get their best case: cuDNN benchmarks its own
kernels first, and the calls are replayed from a graph, so no host time counts against them.
"""

import json
import re
import statistics
import subprocess
import sys

import torch

TYPES = {"FP16": torch.float16, "BF16": torch.bfloat16, "FP32": torch.float32}
GEMM = re.compile(r"gemm-(\d+)x(\d+)x(\d+)-1-([NT])([NT])-(FP16|BF16|FP32)")
FORWARD = re.compile(
    r"(\d+)-(\d+)-(\d+)-(\d+)x(\d+)-(\d+)-\d+-\d+-(\d+)-(\d+)x(\d+)-(\d+)x(\d+)-(\d+)x(\d+)-0-"
    r"(NCHW|NHWC-NHWC-NHWC)-(FP16|BF16)-F(?:_g(\d+))?"
)


def random_tensor(shape, type_name):
    return torch.empty(shape, dtype=TYPES[type_name], device="cuda").uniform_(-1, 1)


def gemm_call(match):
    m, n, k = map(int, match.group(1, 2, 3))
    a = random_tensor((k, m), match[6]).T if match[4] == "T" else random_tensor((m, k), match[6])
    b = random_tensor((n, k), match[6]).T if match[5] == "T" else random_tensor((k, n), match[6])
    return lambda: a @ b


def forward_call(match):
    c, h, w, r, s, k, n, *geometry = map(int, match.groups()[:13])
    groups = int(match[16] or 1)
    layout = torch.contiguous_format if match[14] == "NCHW" else torch.channels_last
    x = random_tensor((n, c, h, w), match[15]).contiguous(memory_format=layout)
    filters = random_tensor((k, c // groups, r, s), match[15]).contiguous(memory_format=layout)
    return lambda: torch.nn.functional.conv2d(x, filters, None, geometry[2:4], geometry[0:2], geometry[4:6], groups)


def vendor_ms(key):
    """The median time of one call, or None for a problem that is not compared."""
    if match := GEMM.fullmatch(key):
        call = gemm_call(match)
    elif match := FORWARD.fullmatch(key):
        call = forward_call(match)
    else:
        return None
    call()
    calls, graph = 5, torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(calls):
            call()
    graph.replay()
    events = [torch.cuda.Event(enable_timing=True) for _ in range(6)]
    events[0].record()
    for event in events[1:]:
        graph.replay()
        event.record()
    torch.cuda.synchronize()
    return statistics.median(a.elapsed_time(b) / calls for a, b in zip(events, events[1:]))


def answers(*command):
    output = subprocess.run([*command, "--json"], check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def compare(firstpick, path):
    ratios = []
    for key in dict.fromkeys(answer["problem"] for answer in answers(firstpick, "rank", "--batch", path)):
        theirs = vendor_ms(key)
        if theirs is None:
            continue
        (ours,) = answers(firstpick, "run", key, "--backend", "hip", "--no-db")
        ratios.append(ours["time_ms"] / theirs)
        print(f"{key:72} {ours['solver']:26} {ours['time_ms']:8.4f} ms {theirs:8.4f} ms {ratios[-1]:5.2f}", flush=True)
    if not ratios:
        sys.exit(f"{path} has no problem to compare")
    print(f"{path}: {statistics.geometric_mean(ratios):.2f} times the vendor's time, over {len(ratios)} problems")


def main():
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    torch.backends.cudnn.benchmark = True
    print(f"{torch.cuda.get_device_name()}, CUDA {torch.version.cuda}, cuDNN {torch.backends.cudnn.version()}")
    for path in sys.argv[2:]:
        compare(sys.argv[1], path)


if __name__ == "__main__":
    main()
