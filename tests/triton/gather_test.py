"""The steps of benchmarks/triton/gather.py that need no GPU."""

# Triton reads a kernel's annotations, so they cannot hold types.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators, allow-untyped-calls

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import torch
import triton
import triton.language as tl
from triton.runtime.autotuner import Autotuner

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "benchmarks/triton"), str(ROOT / "integrations/triton")]
import gather  # noqa: E402

FACTOR = tl.constexpr(2)


@triton.jit
def doubled(x):
    return x * FACTOR


@triton.heuristics({"EVEN": lambda given: given["n"] % given["BLOCK"] == 0})
@triton.jit
def scale(x, out, n, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, doubled(tl.load(x + at)), mask=None if EVEN else at < n)


class GatherTest(unittest.TestCase):
    def test_calls_become_records_where_the_program_is_absent(self) -> None:
        configs = [triton.Config({"BLOCK": block}) for block in (64, 256)]
        tuned = triton.autotune(configs, key=["n"], do_bench=mock.Mock())(scale)

        def program() -> None:
            for n in 320, 320, 832, 1024:
                tuned[lambda meta: (triton.cdiv(meta["n"], meta["BLOCK"]),)](torch.ones(n), torch.ones(n), n)

        with tempfile.TemporaryDirectory() as folder:
            calls, times = Path(folder, "calls"), Path(folder, "times")
            with mock.patch.object(Autotuner, "run"), mock.patch.object(triton.JITFunction, "run") as run:
                gather.capture("mine", calls, program)
            self.assertEqual([call.kwargs["BLOCK"] for call in run.call_args_list], [64] * 4)
            # The last size differs in a heuristic, so it is compiled apart.
            self.assertEqual(gather.plan(gather.read_launches(calls)), [([0, 1], range(2)), ([2], range(2))])

            results: list[dict[str, float | None]] = [
                {"place": 1, "ms": None, "shared": 1 << 20},
                {"place": 0, "ms": 0.5, "spills": 3},
            ]
            times.write_text("".join(json.dumps({"launch": 1, "device": {}, **each}) + "\n" for each in results))
            printed = subprocess.check_output(
                [sys.executable, gather.__file__, "records", calls, times],
                env={"PYTHONPATH": str(ROOT / "integrations/triton")},
                cwd=folder,
            )
        record = json.loads(printed)
        self.assertEqual((record["library"], record["sizes"]), ("mine", [832]))
        first, second = record["entries"]
        self.assertEqual((first["ms"], first["grid"], first["counts"]["spills"]), (0.5, [13], 3))
        self.assertEqual((second["ms"], second["counts"]["store_bytes"]), (None, 4 * 256))
        self.assertNotIn("unread_statements", second["counts"])


if __name__ == "__main__":
    unittest.main()
