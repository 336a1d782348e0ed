"""What only a real GPU shows. Run it by hand: firstpick exec -- python tests/triton/gpu_test.py"""

from __future__ import annotations

import time
import unittest
from collections.abc import Callable
from typing import Any

import torch
import torch.utils.checkpoint
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


def add_one(x, n, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + places, tl.load(x + places, mask=places < n) + 1, mask=places < n)


def copy_rows(source, target, ROWS: tl.constexpr):  # type: ignore[no-untyped-def]
    target.store([tl.program_id(0) * ROWS, 0], source.load([tl.program_id(0) * ROWS, 0]))


def adder() -> tuple[Any, Callable[[torch.Tensor], None]]:
    configs = [triton.Config({"BLOCK": block}) for block in (2, 8, 32, 1024)]
    tuner = triton.autotune(configs, key=["n"], restore_value=["x"])(triton.jit(add_one))

    def add(x: torch.Tensor) -> None:
        n = x.numel()
        tuner[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](x, n)

    return tuner, add


def settle(step: Callable[[], object]) -> int:
    deadline, calls = time.monotonic() + 60, 0
    while calls == 0 or triton.runtime.Autotuner.run.firstpick.searches:
        assert time.monotonic() < deadline, "it does not settle"
        step()
        calls += 1
    return calls


class GpuTest(unittest.TestCase):
    def test_in_place(self) -> None:
        (tuner, add), x = adder(), torch.zeros(1 << 22, device="cuda")
        calls = settle(lambda: add(x))
        self.assertEqual((x.unique().tolist(), tuner.best_config.kwargs), ([calls], {"BLOCK": 1024}))

    def test_a_graph_is_captured_on_the_settled_kernel(self) -> None:
        (tuner, add), x, graph = adder(), torch.zeros(1 << 24, device="cuda"), torch.cuda.CUDAGraph()
        add(x)
        with torch.cuda.graph(graph):
            add(x)
        graph.replay()
        self.assertEqual((x.unique().tolist(), tuner.best_config.kwargs), ([2], {"BLOCK": 1024}))
        self.assertFalse(triton.runtime.Autotuner.run.firstpick.searches)

    def test_hooks_shape_descriptors(self) -> None:
        def shape(named: dict[str, Any]) -> None:
            named["source"].block_shape = named["target"].block_shape = [named["ROWS"], 64]

        configs = [triton.Config({"ROWS": rows}, pre_hook=shape) for rows in (8, 32, 128)]
        tuner, x = triton.autotune(configs, key=[])(triton.jit(copy_rows)), torch.randn(1 << 16, 64, device="cuda")

        def step() -> None:
            y = torch.zeros_like(x)
            descriptors = [TensorDescriptor.from_tensor(each, [1, 64]) for each in (x, y)]
            tuner[lambda meta: (len(x) // meta["ROWS"],)](*descriptors)
            self.assertTrue(torch.equal(x, y))

        settle(step)
        self.assertTrue(all(times[0] < 1 for times in tuner.configs_timings.values()))

    def test_compiled_functions_work_with_the_kernel_in_a_graph_or_between_two(self) -> None:
        for between in (False, True):
            add = torch.compiler.disable(adder()[1]) if between else adder()[1]

            def function(x: torch.Tensor, add: Any = add) -> torch.Tensor:
                y = x * 2
                add(y)
                return y * 2

            compiled, x = torch.compile(function), torch.ones(1 << 18, device="cuda")
            settle(lambda: self.assertEqual(compiled(x).unique().tolist(), [6]))  # noqa: B023


if __name__ == "__main__":
    unittest.main()
