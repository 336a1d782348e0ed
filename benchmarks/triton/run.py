"""Runs programs under stock Triton and under `firstpick exec`, each with empty caches, and prints a table.

Usage: run.py FIRSTPICK FOLDER [--stages STAGE...] [--programs PROGRAM...]
It needs an NVIDIA GPU and 16 cores, and the libraries that programs.py names. FOLDER keeps the figures between stages.
"""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

PROGRAMS = ("kda", "rwkv7", "hybrid", "mamba2", "gla", "hstu", "attorch_block", "attention", "gemm")
ON_TWO_CORES = ("kda", "rwkv7", "mamba2", "gemm")
STAGES = ("stock", "verify", "second", "two-cores")


class Bench:
    def __init__(self, firstpick: str, folder: Path) -> None:
        self._firstpick = firstpick
        self._folder = folder

    def start(self, program: str, mode: str, cores: str = "") -> "subprocess.Popen[str]":
        """It imports and makes its inputs, and then waits."""
        caches = self._folder / f"{program}.{'verify' if mode == 'second' else mode}.caches"
        command = [sys.executable, str(Path(__file__).with_name("one_run.py")), program, mode, str(self._folder)]
        if not mode.startswith(("stock", "one")):
            command = [self._firstpick, "exec", "--", *command]
        variables = {"TRITON_CACHE_DIR": str(caches / "triton"), "FIRSTPICK_CACHE": str(caches / "firstpick")}
        return subprocess.Popen(
            ["taskset", "-c", cores, *command] if cores else command,
            env={**os.environ, **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def together(self, runs: list[tuple[str, ...]], at_once: int) -> None:
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(lambda run: self.start(*run).communicate("\n"), runs))

    def in_turn(self, programs: list[str], mode: str) -> None:
        processes = [self.start(program, mode) for program in programs]
        for process in processes:
            assert process.stdout
            process.stdout.readline()
        for process in processes:
            process.communicate("\n")

    def figures(self, program: str, mode: str) -> dict[str, Any]:
        path = self._folder / f"{program}.{mode}.json"
        return dict(json.loads(path.read_text())) if path.exists() else {}

    def row(self, program: str) -> dict[str, Any]:
        row: dict[str, Any] = {"program": program}
        for mode in ("stock", "one", "verify", "second", "one-on-two", "verify-on-two"):
            figures = self.figures(program, mode)
            figures.pop("choices", None)
            if times := figures.pop("kernels_ms", None):
                figures["kernels_ms"] = {label: sum(each.values()) for label, each in times.items()}
            if (losses := figures.pop("losses", None)) and (stock := self.figures(program, "stock").get("losses")):
                figures["loss"] = losses[0], losses[-1], max(abs(a / b - 1) for a, b in zip(losses, stock, strict=True))
            row.update({f"{mode} {name}": value for name, value in figures.items() if name != "device"})
            row["device"] = figures.get("device", row.get("device"))
        return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("firstpick")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stages", nargs="*", choices=STAGES, default=STAGES)
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    flags = parser.parse_args()
    flags.folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(flags.firstpick, flags.folder.resolve())
    if "stock" in flags.stages:
        bench.together([(program, mode) for mode in ("stock", "one") for program in flags.programs], len(PROGRAMS))
    if "verify" in flags.stages:
        bench.in_turn(flags.programs, "verify")
    if "second" in flags.stages:
        bench.together([(program, "second") for program in flags.programs], len(PROGRAMS))
    if "two-cores" in flags.stages:
        runs = [
            (each, mode) for each in ON_TWO_CORES if each in flags.programs for mode in ("one-on-two", "verify-on-two")
        ]
        bench.together([(*run, f"{2 * place},{2 * place + 1}") for place, run in enumerate(runs)], len(runs))
    for program in flags.programs:
        print(
            json.dumps(json.loads(json.dumps(bench.row(program)), parse_float=lambda text: float(f"{float(text):.4g}")))
        )


if __name__ == "__main__":
    main()
