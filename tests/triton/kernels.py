"""Small kernels for the tests, and what each does on the stand-in."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
import triton
import triton.language as tl
from stand_in import StandIn

BLOCKS = (32, 64, 128, 256)
gpu = StandIn()
_names = itertools.count()
TWO = tl.constexpr(2.0)


@triton.jit
def _twice(values):  # type: ignore[no-untyped-def]
    return values * TWO


assert _twice.cache_key  # Triton's hash of a caller depends on whether this one has been hashed before


def double(x, out, n, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    tl.static_assert(BLOCK != 16)
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + places, _twice(tl.load(x + places, mask=places < n)), mask=places < n)


def doubles(a: Any) -> None:
    a.out.copy_(a.x * 2)


class Kernel:
    """An autotuned kernel under a name of its own, so that the store knows nothing of it.

    Whichever block it is first launched with is the slowest, so that the tests do not depend on the first pick. The
    fastest is then the largest other one.
    """

    def __init__(
        self,
        work: Callable[[Any], object] = doubles,
        *,
        blocks: Sequence[int] = BLOCKS,
        hook: Callable[[dict[str, Any]], Any] | None = None,
        source: Callable[..., None] = double,
        name: str = "",
        fastest: int | None = None,
        **options: Any,
    ) -> None:
        self.work = work
        self.blocks = blocks
        self.first = 0
        self.launches = gpu.launches = []
        self._fastest = fastest
        configs = [triton.Config({"BLOCK": block}, pre_hook=hook) for block in blocks]
        self.tuner = triton.autotune(configs, key=["n"], **options)(triton.jit(source))
        self.tuner.base_fn = lambda: None
        self.tuner.base_fn.__name__ = name or f"kernel{next(_names)}"
        gpu.behaviours[source.__name__] = self._behave

    @property
    def fastest(self) -> int:
        return self._fastest or max(block for block in self.blocks if block != self.first)

    def _behave(self, a: Any) -> float:
        self.first = self.first or a.BLOCK
        self.work(a)
        return 0.1 if a.BLOCK == self.fastest else 0.3 if a.BLOCK == self.first else 0.2 - int(a.BLOCK) / 1e6

    def __call__(self, x: Any = None, out: Any = None) -> Any:
        x = torch.arange(1.0, 513) if x is None else x
        out = torch.empty_like(x) if out is None else out
        n = x.numel()
        self.tuner[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](x, out, n)
        return out

    @property
    def block(self) -> int:
        return int(self.tuner.best_config.kwargs["BLOCK"])

    @property
    def searches(self) -> list[Any]:
        return [search for search in process().searches.values() if search.tuner is self.tuner]

    def settle(self, step: Callable[[], object] | None = None) -> None:
        (step or self)()
        until(lambda: not self.searches, step or self)


def process() -> Any:
    return triton.runtime.Autotuner.run.firstpick


def until(done: Callable[[], object], step: Callable[[], object]) -> None:
    deadline = time.monotonic() + 200
    while not done():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
        if session := process().session:
            session._next_step_at = 0  # the pauses between trials would only make the tests slow
        step()
