"""A Triton driver for a machine with no GPU. Kernels are really compiled for its target, and a launch then calls a
Python function on the CPU's tensors, which returns how many milliseconds the stand-in's clock moves on."""

from __future__ import annotations

import os
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from triton.backends.compiler import GPUTarget
from triton.runtime.driver import driver

TARGETS = {"sm_90": GPUTarget("cuda", 90, 32), "gfx942": GPUTarget("hip", "gfx942", 64)}


class StandIn:
    def __init__(self) -> None:
        self.target = TARGETS[os.environ.get("STAND_IN_TARGET", "sm_90")]
        self.behaviours: dict[str, Callable[[Any], float]] = {}  # by the kernel's name
        self.launches: list[Any] = []  # each with its arguments but for the tensors, and `addresses`
        self.clock_ms = 0.0
        self.free_bytes = 1 << 40
        self.capturing = False
        self.fault: Exception | None = None
        self.utils = SimpleNamespace(get_device_properties=self._properties, load_binary=self._load)
        self.interface = self._interface()
        driver.set_active(self)

    def _properties(self, _: int) -> dict[str, int]:
        return {"max_shared_mem": 64 << 10, "multiprocessor_count": 100}

    def _load(self, *_: object) -> tuple[Any, ...]:
        import triton

        return (object(), object(), 32, 0, 1024)[: 4 if triton.__version__.startswith("3.3") else 5]

    def _interface(self) -> Any:
        gpu = self

        class Event:
            def __init__(self, enable_timing: bool) -> None:
                self.at = 0.0

            def record(self) -> None:
                assert not gpu.capturing, "an event during a capture"
                self.at = gpu.clock_ms

            def synchronize(self) -> None:
                if gpu.fault:
                    raise gpu.fault

            def elapsed_time(self, end: Event) -> float:
                return end.at - self.at

        class CUDAGraph:
            def capture_begin(self) -> None:
                gpu.capturing = True

            def capture_end(self) -> None:
                gpu.capturing = False

        return SimpleNamespace(
            Event=Event,
            CUDAGraph=CUDAGraph,
            get_device_name=lambda _: f"Stand-in {self.target.arch}",
            is_current_stream_capturing=lambda: self.capturing,
            mem_get_info=lambda _: (self.free_bytes, 1 << 40),
            memory_reserved=lambda _: 0,
            memory_allocated=lambda _: 0,
        )

    def launcher_cls(self, source: Any, metadata: Any) -> Callable[..., None]:
        names = source.fn.arg_names

        def launch(x: int, y: int, z: int, *rest: Any) -> None:
            given = dict(zip(names, rest[-len(names) :], strict=True), grid=(x, y, z), num_warps=metadata.num_warps)
            tensors = {name: value for name, value in given.items() if isinstance(value, torch.Tensor)}
            plain = {name: value for name, value in given.items() if isinstance(value, (int, float, tuple))}
            self.launches.append(SimpleNamespace(**plain, addresses={n: t.data_ptr() for n, t in tensors.items()}))
            # A real kernel's writes are unknown to autograd.
            given.update({name: tensor.data for name, tensor in tensors.items()})
            self.clock_ms += self.behaviours[source.fn.__name__](SimpleNamespace(**given))

        return launch

    def _benchmark(self, launch: Callable[[], None], quantiles: object) -> list[float]:
        launch()
        before = self.clock_ms
        launch()
        return [self.clock_ms - before] * 3

    def get_benchmarker(self) -> Callable[..., list[float]]:
        return self._benchmark

    def get_current_target(self) -> Any:
        return self.target

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, _: int = 0) -> int:
        return 0

    def get_active_torch_device(self) -> torch.device:
        return torch.device("cpu")

    def get_device_interface(self) -> Any:
        return self.interface

    def get_empty_cache_for_benchmark(self) -> None:
        return None

    def clear_cache(self, _: None) -> None:
        pass
