"""Usage: one_run.py PROGRAM MODE FOLDER. One process of run.py, which writes FOLDER/PROGRAM.MODE.json.

The modes that start with `stock` or `one` run without firstpick; `one` compiles one configuration for each kernel.
"""

import fcntl
import gc
import json
import os
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import triton
from programs import PROGRAMS, WITH_NEW_SIZES, Step
from triton.runtime import Autotuner

SETTLING_SECONDS = 30
LONGEST_SECONDS = 45
TRAINING_STEPS = 50


class Watcher:
    """Sees each call of an autotuned kernel."""

    def __init__(self) -> None:
        self.tuners: dict[str, Any] = {}
        self.calls: list[tuple[float, str]] = []  # how long each took, and what else took that time
        self.inner_run = Autotuner.run
        self._collected_at = 0.0
        gc.callbacks.append(self._note_collection)

        def run(tuner: Any, *args: Any, **kwargs: Any) -> Any:
            self.tuners[f"{tuner.base_fn.__module__}.{tuner.base_fn.__name__}"] = tuner
            started_at, keys = time.perf_counter(), len(tuner.cache)
            result = self.inner_run(tuner, *args, **kwargs)
            cause = "a new key" if len(tuner.cache) > keys else "gc" if self._collected_at > started_at else ""
            self.calls.append((time.perf_counter() - started_at, cause))
            return result

        Autotuner.run = run

    def _note_collection(self, _phase: str, info: dict[str, int]) -> None:
        if info["generation"] == 2:
            self._collected_at = time.perf_counter()

    def choices(self) -> dict[str, dict[str, str]]:
        return {name: {str(key): str(each) for key, each in t.cache.items()} for name, t in self.tuners.items()}

    def impose(self, choices: dict[str, dict[str, str]]) -> None:
        for name, tuner in self.tuners.items():
            for key, config in tuner.cache.items():
                wanted = choices[name][str(key)]
                tuner.cache[key] = next((each for each in tuner.configs if str(each) == wanted), config)


def timed(step: Step) -> tuple[float, Sequence[torch.Tensor]]:
    torch.cuda.synchronize()
    started_at = time.perf_counter()
    results = step()
    torch.cuda.synchronize()
    return time.perf_counter() - started_at, results


def compile_only_one() -> None:
    def first_that_runs(tuner: Any, *args: Any, config: Any, **kwargs: Any) -> list[float]:
        if getattr(tuner, "found_for", None) is not tuner.nargs:
            try:
                tuner.fn.run(*args, **{**kwargs, **config.all_kwargs(), "warmup": True})._init_handles()
            except triton.errors.TritonError:
                return [2]
            tuner.found_for = tuner.nargs
            return [0]
        return [1]

    Autotuner._bench = first_that_runs


def kernels_ms(step: Step, watcher: Watcher, choices: dict[str, Any]) -> dict[str, dict[str, float]]:
    """Each autotuned kernel's time in a step, under each set of choices. The sets take turns."""
    names = {name.rpartition(".")[2] for name in watcher.tuners}
    rounds: dict[str, list[dict[str, float]]] = {label: [] for label in choices}
    for label in [*choices] * 3:
        watcher.impose(choices[label])
        timed(step)
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            for _ in range(5):
                timed(step)
        events = profile.key_averages()
        rounds[label].append({each.key: each.device_time_total / 5000 for each in events if each.key in names})
    return {label: {n: statistics.median(r[n] for r in each) for n in each[0]} for label, each in rounds.items()}


def host_seconds(step: Step, runs: dict[str, Any]) -> dict[str, float]:
    """What a step costs the host, under each `Autotuner.run`."""
    seconds: dict[str, list[float]] = {label: [] for label in runs}
    for label in [*runs] * 40:
        Autotuner.run = runs[label]
        torch.cuda.synchronize()
        started_at = time.perf_counter()
        step()
        seconds[label].append(time.perf_counter() - started_at)
    return {label: statistics.median(each) for label, each in seconds.items()}


def settle(step: Step, watcher: Watcher, first_step_ended_at: float) -> dict[str, Any]:
    searches, choices = watcher.inner_run.firstpick.searches, None
    while searches and (seconds := time.perf_counter() - first_step_ended_at) < LONGEST_SECONDS:
        if seconds > SETTLING_SECONDS and choices is None:
            choices = watcher.choices()
        timed(step)
    return {
        "settled_s": None if searches else time.perf_counter() - first_step_ended_at,
        "longest_calls": [f"{1000 * took:.0f} ms {cause}".strip() for took, cause in sorted(watcher.calls)[-5:]],
        "choices": choices or watcher.choices(),
    }


def main(program: str, mode: str, folder: Path) -> None:
    torch.manual_seed(0)
    path = folder / f"{program}.{mode}.json"
    if mode.startswith("one"):
        compile_only_one()
    step, watcher = PROGRAMS[program](0), Watcher()
    print("ready", flush=True)
    sys.stdin.readline()

    seconds, results = timed(step)
    first_step_ended_at, first_choices = time.perf_counter(), watcher.choices()
    figures: dict[str, Any] = {"device": torch.cuda.get_device_name(), "first_step_s": seconds}
    figures["choices"] = first_choices
    watcher.calls.clear()
    if mode == "verify":
        # From here on it has the GPU alone. The wait for that counts as time taken to settle.
        fcntl.flock(os.open(folder / "lock", os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX)
        figures["waited_for_gpu_s"] = time.perf_counter() - first_step_ended_at
    if mode in ("stock", "verify") and program == "hybrid":
        figures["losses"] = [float(results[0])] + [float(step()[0]) for _ in range(TRAINING_STEPS - 1)]
    if mode == "stock":
        torch.save([each.cpu() for each in results], folder / f"{program}.pt")
    if mode == "second":
        process = watcher.inner_run.firstpick
        figures.update(searches=len(process.searches), has_workers=process.session._workers._foreman is not None)
    if mode == "verify":
        figures.update(settle(step, watcher, first_step_ended_at))
        path.write_text(json.dumps(figures))
    if mode == "verify" and (stock := folder / f"{program}.stock.json").exists():
        settled_choices, searches = watcher.choices(), watcher.inner_run.firstpick.searches
        searches.clear()
        outputs = results if program == "hybrid" else step()
        pairs = zip(outputs, torch.load(folder / f"{program}.pt"), strict=True)
        figures["error"] = max(float((a.float() - b.cuda().float()).norm() / b.float().norm()) for a, b in pairs)
        sets = {"stock": json.loads(stock.read_text())["choices"], "ours": figures["choices"], "first": first_choices}
        figures["kernels_ms"] = kernels_ms(step, watcher, sets)
        watcher.impose(settled_choices)
        figures["host_s"] = host_seconds(step, {"stock": watcher.inner_run.__wrapped__, "ours": watcher.inner_run})
    if mode in ("stock", "verify") and program in WITH_NEW_SIZES:
        figures["new_size_s"] = timed(PROGRAMS[program](1))[0]
    path.write_text(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
