"""The current GPU, through Triton's driver and PyTorch's interface for it, whoever made it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from triton.runtime.driver import driver

# What Triton's buffer for flushing the cache takes.
_FLUSH_BYTES = 256 << 20


class Device:
    def __init__(self) -> None:
        self.index = driver.active.get_current_device()
        self.torch_device: torch.device = driver.active.get_active_torch_device()
        self._interface = driver.active.get_device_interface()
        target = driver.active.get_current_target()
        properties = driver.active.utils.get_device_properties(self.index)
        architecture = target.arch.get("arch") if isinstance(target.arch, dict) else target.arch
        self.facts = {
            "name": self._interface.get_device_name(self.index),
            "architecture": f"sm_{architecture}" if isinstance(architecture, int) else str(architecture),
            "units": properties["multiprocessor_count"],
            "warp_size": target.warp_size,
            "max_threads": properties.get("max_work_group_size", 1024),
            "shared_bytes": properties["max_shared_mem"],
        }

    def is_capturing(self) -> bool:
        return bool(getattr(self._interface, "is_current_stream_capturing", bool)())

    def before_each_capture(self, prepare: Callable[[], None]) -> None:
        def wrapped(begin: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(begin)
            def capture_begin(*args: Any, **kwargs: Any) -> Any:
                prepare()
                return begin(*args, **kwargs)

            return capture_begin

        for name, graph in vars(self._interface).items():
            if name.endswith("Graph") and hasattr(graph, "capture_begin"):
                graph.capture_begin = wrapped(graph.capture_begin)

    def has_room_for(self, trial_bytes: int) -> bool:
        """A trial takes at most half of what is free, since other threads and processes may want some meanwhile."""
        wanted = 2 * (trial_bytes + _FLUSH_BYTES)
        free = self._interface.mem_get_info(self.index)[0]
        return bool(
            wanted <= free
            or wanted
            <= free + self._interface.memory_reserved(self.index) - self._interface.memory_allocated(self.index)
        )

    def _mark(self) -> Any:
        event = self._interface.Event(enable_timing=True)
        event.record()
        return event

    def wait(self) -> None:
        """For the current stream alone: another may hold a collective that waits for this process."""
        self._mark().synchronize()

    def time_each(self, launches: Sequence[tuple[Callable[[], None], Callable[[], None]]]) -> list[float]:
        """Each pair is what prepares a launch, and the launch. As in Triton's tuner, it starts with a cold cache."""
        flush = driver.active.get_empty_cache_for_benchmark()
        marks = []
        for prepare, launch in launches:
            prepare()
            # Twice, so that the host is ahead of the device and its own time stays out of the figure.
            driver.active.clear_cache(flush)
            driver.active.clear_cache(flush)
            start = self._mark()
            launch()
            marks.append((start, self._mark()))
        marks[-1][1].synchronize()
        return [start.elapsed_time(end) for start, end in marks]
