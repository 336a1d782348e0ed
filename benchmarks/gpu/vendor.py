#!/usr/bin/env python3
"""Verifies and times firstpick's pick beside cuBLAS or cuDNN on an NVIDIA GPU, and prints the ratio for each problem.

Each FILE has one MIOpenDriver command or key a line.
Needs the firstpick package and PyTorch, through which the vendor's libraries are called. They get their best case:
cuDNN benchmarks its own kernels first, and the calls are replayed from a graph, so no host time counts against them.
"""

import argparse
import json
import statistics
import subprocess
import sys
from itertools import pairwise
from typing import Any

import torch

from firstpick._torch_calls import call_for

BATCH = 10  # calls between two events, as in the hip backend
BATCHES = 10


def vendor_ms(key: str) -> float:
    """The median time of one call."""
    call = call_for(key, torch.device("cuda")).run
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
    flags = ["--catalog", "native", "--no-db", "--json"]
    output = subprocess.run([*command, *flags], check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def compare(firstpick: str, path: str, solver: str | None) -> None:
    picks = {
        answer["problem"]: next(each for each in answer["solutions"] if solver in (None, each["solver"]))
        for answer in answers(firstpick, "rank", "--batch", path)
    }
    named = ["--solver", solver] if solver else []
    ratios = []
    inside = 0
    for key, pick in picks.items():
        theirs = vendor_ms(key)
        ours = answers(firstpick, "run", key, "--backend", "hip", "--verify", *named)[0]["time_ms"]
        ratios.append(ours / theirs)
        inside += pick["time_low_ms"] <= ours <= pick["time_high_ms"]
        label = f"{pick['solver']} {pick.get('config', '')}"
        print(f"{key:68} {label:26} {ours:8.4f} ms {theirs:8.4f} ms {ratios[-1]:5.2f}", flush=True)
    if not ratios:
        sys.exit(f"{path} has no problem to compare")
    print(
        f"{path}: {statistics.geometric_mean(ratios):.2f} times the vendor's time, and at worst {max(ratios):.2f},"
        f" over {len(ratios)} problems; {inside} of our times were inside their interval"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("firstpick")
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--solver", help="take the pick among this family's configurations")
    arguments = parser.parse_args()
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    print(f"{torch.cuda.get_device_name()}, CUDA {torch.version.cuda}, cuDNN {torch.backends.cudnn.version()}")
    for path in arguments.files:
        compare(arguments.firstpick, path, arguments.solver)


if __name__ == "__main__":
    main()
