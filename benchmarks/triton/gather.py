"""Times every configuration of the autotuned kernels that a program calls, to train the first pick.

    export PYTHONPATH=integrations/triton
    gather.py capture LIBRARY CALLS PROGRAM.py [ARGUMENT...]
    gather.py measure CALLS TIMES SECONDS
    gather.py records CALLS TIMES > records.jsonl

`capture` runs the program on each kernel's first configuration, and adds its calls to the file CALLS. `measure` needs
only that file: it compiles on all cores, times in one process at a time, and adds to TIMES as it goes. `records` needs
no GPU, and prints what `firstpick train --triton` reads. CALLS is a pickle, so use only your own.
"""

import collections
import fcntl
import json
import multiprocessing
import multiprocessing.connection
import os
import pickle
import runpy
import signal
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
import triton
from launches import Buffer, Launch, Variant, pack
from triton.runtime.autotuner import Autotuner, Heuristics

from firstpick_triton.device import Device
from firstpick_triton.work import work_of

CONFIGS_PER_TASK = 6
COMPILE_LIMIT_S = 30
TIMING_LIMIT_S = 8
FLUSH_BYTES = 128 << 20

# Sizes that share their compilations, and the places of some of their variants.
Task = tuple[list[int], range]


def describe(library: str, tuner: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Launch:
    tuner.nargs = dict(zip(tuner.arg_names, args, strict=False))
    given = {**tuner.nargs, **{name: value for name, value in kwargs.items() if name not in ("grid", "warmup")}}
    variants = []
    function = tuner.fn
    for config in tuner.prune_configs(kwargs):
        keywords = dict(config.all_kwargs())
        function = tuner.fn
        while not isinstance(function, triton.JITFunction):
            if isinstance(function, Heuristics):
                for name, heuristic in function.values.items():
                    keywords[name] = heuristic({**given, **keywords})
            function = function.fn
        grid = kwargs["grid"]({**given, **keywords}) if callable(kwargs["grid"]) else kwargs["grid"]
        variants.append(Variant(config.all_kwargs(), keywords, tuple(int(size) for size in grid)))
    arguments = {name: Buffer.of(value) if torch.is_tensor(value) else value for name, value in given.items()}
    name = f"{function.fn.__module__}.{function.fn.__name__}"
    constants = {parameter.name for parameter in function.params if parameter.is_constexpr}
    return Launch(library, name, list(tuner.keys), pack(function), constants, arguments, variants)


def capture(library: str, out: Path, program: Callable[[], object]) -> None:
    seen = set()

    def run(tuner: Any, *args: Any, **kwargs: Any) -> Any:
        launch = describe(library, tuner, args, kwargs)
        call = repr(launch.arguments), launch.kernel
        if len(launch.variants) > 1 and call not in seen:
            seen.add(call)
            with out.open("ab") as file:
                file.write(pack(launch))
        tuner.best_config = next(iter(tuner.prune_configs(kwargs)))
        return tuner.fn.run(*args, **kwargs, **tuner.best_config.all_kwargs())

    Autotuner.run = run
    program()


def read_launches(path: Path) -> list[Launch]:
    launches = []
    with path.open("rb") as file:
        while file.peek(1):
            launches.append(pickle.load(file))
    return launches


def specialization(launch: Launch) -> str:
    """Equal for launches that run the same machine code."""

    def seen(name: str, value: Any) -> Any:
        if isinstance(value, Buffer):
            return value.dtype, value.misalignment
        if name in launch.constants or not isinstance(value, int | float):
            return value
        return value == 1, value % 16 == 0

    arguments = [seen(name, value) for name, value in launch.arguments.items()]
    return repr((launch.kernel, arguments, [variant.keywords for variant in launch.variants]))


def plan(launches: list[Launch]) -> list[Task]:
    groups = collections.defaultdict(list)
    for index, launch in enumerate(launches):
        groups[specialization(launch)].append(index)
    return [
        (group, range(start, min(start + CONFIGS_PER_TASK, len(launches[group[0]].variants))))
        for group in groups.values()
        for start in range(0, len(launches[group[0]].variants), CONFIGS_PER_TASK)
    ]


def time_ms(run: Callable[[], object], flush: torch.Tensor) -> float:
    """The second least of several runs from a cold L2 cache; a slow kernel runs fewer times."""

    def sample(count: int) -> list[float]:
        events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(count)]
        # A head start for the host, so that no time includes the wait for a launch.
        torch.cuda._sleep(500_000 * count)
        for start, end in events:
            flush.zero_()
            start.record()
            run()
            end.record()
        torch.cuda.synchronize()
        return sorted(start.elapsed_time(end) for start, end in events)

    first = sample(1)[0]
    return first if first > 50 else sample(3 if first > 0.5 else 7)[1]


def time_variant(kernel: Any, values: list[Any], grid: tuple[int, ...], flush: torch.Tensor) -> dict[str, Any]:
    try:
        runner = kernel[(*grid, 1, 1)[:3]]
    except triton.OutOfResources:
        return {"shared": kernel.metadata.shared}
    ms = time_ms(lambda: runner(*values), flush)
    return {"ms": ms, "registers": kernel.n_regs, "spills": kernel.n_spills, "shared": kernel.metadata.shared}


def compile_task(launch: Launch, function: Any, places: range) -> dict[int, Any]:
    kernels = {}
    for place in places:
        signal.alarm(COMPILE_LIMIT_S)
        variant = launch.variants[place]
        try:
            kernel = function.run(grid=variant.grid, warmup=True, **{**launch.arguments, **variant.keywords})
            # The launcher is compiled too, and must not be while others wait for the device.
            triton.runtime.driver.active.launcher_cls(kernel.src, kernel.metadata)
            kernels[place] = kernel
        except Exception as error:
            print(launch.kernel, variant.config, repr(error)[-200:], file=sys.stderr)
    signal.alarm(0)
    return kernels


def work(launches: list[Launch], tasks: list[Task], taken: Any, out: Path) -> None:
    """An alarm ends a worker that is stuck, and a fault one that is ruined; either loses one task."""
    flush = torch.empty(FLUSH_BYTES // 4, dtype=torch.int32, device="cuda")
    device = Device().facts
    triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
    while True:
        with taken.get_lock():
            turn = taken.value
            taken.value += 1
        if turn >= len(tasks):
            return
        group, places = tasks[turn]
        function = pickle.loads(launches[group[0]].function)
        kernels = compile_task(launches[group[0]], function, places)
        with out.open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            for index in group if kernels else []:
                signal.alarm(TIMING_LIMIT_S)
                launch = launches[index]
                given = {n: v.allocate("cuda") if isinstance(v, Buffer) else v for n, v in launch.arguments.items()}
                for place in places:
                    variant = launch.variants[place]
                    named = {**given, **variant.keywords}
                    values = [named.get(parameter.name, parameter.default) for parameter in function.params]
                    result = time_variant(kernels[place], values, variant.grid, flush) if place in kernels else {}
                    line = {"launch": index, "place": place, "device": device, "ms": None, **result}
                    print(json.dumps(line), file=file, flush=True)
                del given, named, values
            signal.alarm(0)
            if torch.cuda.memory_reserved() > 1 << 30:
                torch.cuda.empty_cache()


def measure(launches: list[Launch], out: Path, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    triton.runtime.cache.triton_key()  # Slow, and inherited by the workers.
    context = multiprocessing.get_context("fork")
    tasks = plan(launches)
    taken: Any = context.Value("i", 0)
    workers: list[Any] = []
    # More workers than cores, since some wait for the device.
    wanted = len(os.sched_getaffinity(0)) * 5 // 4
    while time.monotonic() < deadline and (workers or taken.value < len(tasks)):
        while len(workers) < wanted and taken.value < len(tasks):
            workers.append(context.Process(target=work, args=(launches, tasks, taken, out)))
            workers[-1].start()
        multiprocessing.connection.wait([worker.sentinel for worker in workers], timeout=1)
        workers = [worker for worker in workers if worker.is_alive()]
    for worker in workers:
        worker.kill()
    print(f"began {min(taken.value, len(tasks))} of {len(tasks)} tasks")


def records_of(launches: list[Launch], times: Path) -> Iterator[dict[str, Any]]:
    results: dict[int, dict[int, dict[str, Any]]] = collections.defaultdict(dict)
    device = None
    for line in times.read_text().splitlines():
        result = json.loads(line)
        device = result.pop("device")
        results[result.pop("launch")][result.pop("place")] = result
    for index, by_place in sorted(results.items()):
        launch, entries = launches[index], []
        function = pickle.loads(launch.function)
        for place, result in sorted(by_place.items()):
            variant = launch.variants[place]
            config = {n: v if isinstance(v, int | float) else str(v) for n, v in variant.config.items()}
            counts = work_of(function, {**launch.arguments, **variant.keywords}, variant.grid).counts
            entries.append({"config": config, "grid": variant.grid, "ms": result.pop("ms"), "counts": counts | result})
        arguments = launch.arguments.items()
        yield {
            "library": launch.library,
            "kernel": launch.kernel,
            "device": device,
            "sizes": [launch.arguments[name] for name in launch.key if type(launch.arguments.get(name)) is int],
            "scalars": {name: value for name, value in arguments if isinstance(value, int)},
            "tensors": {n: [str(v.dtype).rpartition(".")[2], *v.shape] for n, v in arguments if isinstance(v, Buffer)},
            "entries": entries,
        }


def main() -> None:
    match sys.argv[1:]:
        case ["capture", library, calls, program, *rest]:
            sys.argv = [program, *rest]
            capture(library, Path(calls), lambda: runpy.run_path(program, run_name="__main__"))
        case ["measure", calls, times, seconds]:
            measure(read_launches(Path(calls)), Path(times), float(seconds))
        case ["records", calls, times]:
            for record in records_of(read_launches(Path(calls)), Path(times)):
                print(json.dumps(record))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
