"""Runs and times configurations on copies of a call's tensors."""

from __future__ import annotations

import re
import statistics
from collections.abc import Collection
from typing import Any

import torch
from triton.runtime.driver import driver

from firstpick_triton.call import Call, leaves_of
from firstpick_triton.compare import agree
from firstpick_triton.copies import copy_of
from firstpick_triton.device import Device

# A sample is the median of as many launches as fit into this time, each with its flush of the cache.
_SAMPLE_MS = 2.5
_FLUSH_MS = 0.2
_MOST_LAUNCHES = 5


def _unused_tensors(kernel: Any, arguments: dict[str, Any]) -> set[str]:
    """The arguments that the kernel's first IR names only in its signature."""
    _, _, function = kernel.asm.get("ttir", "").partition("tt.func public")
    signature, _, body = function.partition("\n")
    pointers = re.findall(r"(%[\w.]+): !tt\.ptr<", signature)
    names = [name for name, value in arguments.items() if leaves_of(value)]
    if len(names) != len(pointers) or not all(isinstance(arguments[name], torch.Tensor) for name in names):
        return set()
    uses = (re.search(re.escape(pointer) + r"(?![\w.])", body) for pointer in pointers)
    unused = {name for name, use in zip(names, uses, strict=True) if use is None}
    return unused if len(unused) < len(names) else set()


class Run:
    """One configuration with its own copies, on which it has been launched once."""

    def __init__(self, call: Call, config: Any, outputs: Collection[str], device: Device) -> None:
        self._original = call.named()
        self._config = config
        self._kernel = call.load(config)
        self._call = copy_of(call, outputs).shaped_for(config)
        self._named = {**self._call.named(), **config.all_kwargs()}
        self._keywords = self._call.keywords(config)
        self._arguments = self._call.arguments(config)
        self._launch = self._kernel[self._call.grid(config, self._arguments)]
        self._is_fresh = True
        self.first_ms = device.time_each([(self.prepare, self.launch)])[0]

    def prepare(self) -> None:
        """What Triton's tuner does between its launches."""
        tuner, fresh, self._is_fresh = self._call.tuner, self._is_fresh, False
        if tuner.user_defined_post_hook and not fresh:
            tuner.post_hook(self._named, exception=None)
        if tuner.user_defined_pre_hook:
            tuner.pre_hook(self._named)
            return
        for name in tuner.restore_value:
            if not fresh and self._named.get(name) is not None:
                self._named[name].copy_(self._original[name])
        for name in tuner.reset_to_zero:
            if self._named.get(name) is not None:
                self._named[name].zero_()

    def launch(self) -> None:
        if self._config.pre_hook is not None:
            self._config.pre_hook(self._named)
        for hook in self._call.function.pre_run_hooks:
            hook(*self._call.args, **self._keywords)
        self._launch(*self._arguments.values())

    def agrees_with(self, other: Run) -> bool:
        # One configuration may need locks or a workspace that another never looks at.
        unused = _unused_tensors(self._kernel, self._arguments) | _unused_tensors(other._kernel, other._arguments)
        pairs = ((other._arguments[name], value) for name, value in self._arguments.items() if name not in unused)
        return all(all(map(agree, leaves_of(theirs), leaves_of(ours))) for theirs, ours in pairs)

    def time_as_the_author_does(self) -> float | None:
        """None unless the kernel has a `do_bench` of its own. Triton makes one from `warmup` and `rep` too."""
        tuner = self._call.tuner
        if tuner.num_warmups is not None or tuner.num_reps is not None or tuner.use_cuda_graph:
            return None
        if tuner.do_bench == driver.active.get_benchmarker():
            return None

        def prepare_and_launch() -> None:
            self.prepare()
            self.launch()

        times = tuner.do_bench(prepare_and_launch, quantiles=(0.5, 0.2, 0.8))
        return float(times[0] if isinstance(times, (list, tuple)) else times)


def sample(rival: Run, anchor: Run, device: Device, may_reuse: bool) -> tuple[float, float]:
    """The two take turns, so that whatever disturbs one disturbs the other."""
    if (own := rival.time_as_the_author_does()) is not None:
        return own, anchor.time_as_the_author_does() or 0
    launches = min(_MOST_LAUNCHES, int(_SAMPLE_MS / (rival.first_ms + anchor.first_ms + 2 * _FLUSH_MS)))
    if launches == 0 and may_reuse:
        return rival.first_ms, anchor.first_ms
    times = device.time_each([(each.prepare, each.launch) for each in (rival, anchor)] * max(launches, 1))
    return statistics.median_low(times[::2]), statistics.median_low(times[1::2])
