"""What work_of reads from kernels' sources, against counts made by hand. It needs Triton, and no GPU."""

# Triton reads a kernel's annotations, so they cannot hold types.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators, allow-untyped-calls

import sys
import unittest
from pathlib import Path
from typing import Any

import torch
import triton
import triton.language as tl

sys.path.append(str(Path(__file__).resolve().parents[2] / "integrations/triton"))
from firstpick_triton.work import Work, work_of  # noqa: E402


def tensor(*shape: int, dtype: torch.dtype = torch.float16) -> torch.Tensor:
    """It has no contents, so reading them would raise."""
    return torch.empty(shape, dtype=dtype, device="meta")


def work(kernel: Any, grid: tuple[int, ...], *args: object) -> Work:
    return work_of(kernel, dict(zip(kernel.arg_names, args, strict=True)), grid)


@triton.jit
def gemm(a, b, c, m, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    columns = tl.program_id(1) * BN + tl.arange(0, BN)
    left = a + rows[:, None] * k + tl.arange(0, BK)[None, :]
    right = b + tl.arange(0, BK)[:, None] * n + columns[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(tl.cdiv(k, BK)):
        total += tl.dot(tl.load(left, mask=rows[:, None] < m, other=0), tl.load(right))
        left += BK
        right += BK * n
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(c.dtype.element_ty), mask=rows[:, None] < m)


@triton.jit
def block_gemm(a, b, c, m, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    left = tl.make_block_ptr(a, (m, k), (k, 1), (tl.program_id(0) * BM, 0), (BM, BK), (1, 0))
    right = tl.make_block_ptr(b, (k, n), (n, 1), (0, tl.program_id(1) * BN), (BK, BN), (1, 0))
    total = tl.zeros((BM, BN), tl.float32)
    done = 0
    while done < k:
        total = tl.dot(tl.load(left, boundary_check=(0,)), tl.load(right), total)
        left = tl.advance(left, (0, BK))
        right = right.advance((BK, 0))
        done += BK
    out = tl.make_block_ptr(c, (m, n), (n, 1), (tl.program_id(0) * BM, tl.program_id(1) * BN), (BM, BN), (1, 0))
    tl.store(out, total.to(tl.float16), boundary_check=(0,))


@triton.jit
def described_copy(source, out):
    out.store([0, 0], source.load([0, 0]))


@triton.jit
def fetch(x, at, n):
    return tl.load(x + at, mask=at < n)


@triton.jit
def copy(x, out, n, step, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, fetch(x, at * step, n * step), mask=at < n)


@triton.jit(do_not_specialize=["n"])
def unspecialized_fill(out, n):
    at = tl.arange(0, 1024)
    tl.store(out + at, 0, mask=at < n)


@triton.jit
def jagged_sum(x, offsets, out, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    start, end = tl.load(offsets + row), tl.load(offsets + row + 1)
    if start == end:
        return
    total = 0.0
    for at in range(start, end, BLOCK):
        total += tl.sum(tl.load(x + at + tl.arange(0, BLOCK)))
    tl.store(out + row, total)


@triton.jit
def margins(x, rows, columns, ROWS: tl.constexpr):
    tile = tl.load(x + tl.arange(0, ROWS)[:, None] * 64 + tl.arange(0, 64)[None, :])
    tl.store(rows + tl.arange(0, ROWS), tl.sum(tile.T, 0))
    tl.store(columns + tl.arange(0, 64), tl.sum(tile, 0))


@triton.jit
def hidden_reads(plain, rarely, idle, chosen, swapped, counted, other, ACCUMULATE: tl.constexpr):
    if ACCUMULATE:
        tl.store(other, tl.load(plain))
    if tl.program_id(0) == 0:
        tl.store(other, tl.load(rarely))
    for _ in range(tl.num_programs(0), 3):
        tl.store(other, tl.load(idle))
    source = other
    if tl.program_id(0) == 1:
        source = chosen
    tl.store(other, tl.load(source))
    source = other
    for _ in range(8):
        tl.store(other, tl.load(source))
        source = swapped
    tl.atomic_add(counted, 1)
    tl.store(plain, 0)
    tl.store(rarely, 0)
    tl.store(idle, 0)
    tl.store(chosen, 0)
    tl.store(swapped, 0)
    tl.store(counted, 0)


@triton.jit
def partly_unknown(x, out):
    tl.no_such_function(out).load()
    tl.store(out + tl.arange(0, 64), tl.load(x + tl.arange(0, 64)))


@triton.jit
def endless(out):
    tl.store(out, 0)
    endless(out)


class WorkTest(unittest.TestCase):
    def assert_counts(self, found: Work, **wanted: float) -> None:
        self.assertEqual({name: found.counts.get(name, 0) for name in wanted}, wanted)

    def test_a_product_counts_the_same_however_it_is_written(self) -> None:
        for kernel in gemm, block_gemm:
            found = work(
                kernel, (8, 8), tensor(1024, 256), tensor(256, 512), tensor(1024, 512), 1024, 512, 256, 128, 64, 32
            )
            self.assert_counts(
                found,
                programs=64,
                trips=8,
                dot_flops=2 * 128 * 64 * 256,
                dot_m=128,
                dot_n=64,
                dot_k=32,
                load_bytes=2 * (128 + 64) * 256,
                store_bytes=2 * 128 * 64,
                footprint_bytes=2 * (1024 * 256 + 256 * 512 + 1024 * 512),
                pipelined_bytes=2 * (128 + 64) * 32,
                held_bytes=4 * 128 * 64,
                crosswise_operand_bytes=2 * 64 * 256,
                run_bytes=2 * 32,
                access_bytes=16,
                unread_statements=0,
            )
            self.assertEqual(found.only_written, {"c"})

    def test_a_tile_past_the_edge_computes_all_and_moves_only_what_is_there(self) -> None:
        for kernel in gemm, block_gemm:
            found = work(kernel, (1, 8), tensor(5, 256), tensor(256, 512), tensor(5, 512), 5, 512, 256, 128, 64, 32)
            self.assert_counts(found, dot_flops=2 * 128 * 64 * 256, store_bytes=2 * 5 * 64, access_bytes=16)

    def test_strides_and_odd_sizes_narrow_the_accesses(self) -> None:
        x = tensor(1 << 20)
        self.assert_counts(work(copy, (4,), x, x, 4096, 1, 1024), sectors=64, accesses=2 * 128)
        self.assert_counts(work(copy, (4,), x, x, 4096, 64, 1024), sectors=1024, accesses=1024 + 128)
        self.assert_counts(work(copy, (4,), x, x, 4095, 1, 1024), sectors=64, accesses=2 * 1024)
        self.assert_counts(work(unspecialized_fill, (1,), x, 1024), accesses=1024)

    def test_a_descriptor_from_the_host_moves_its_block(self) -> None:
        class Descriptor:
            base, shape, strides, block_shape = tensor(256, 256), [256, 256], [256, 1], [64, 32]

        found = work(described_copy, (1,), Descriptor(), Descriptor())
        self.assert_counts(found, load_bytes=2 * 64 * 32, bulk_bytes=2 * 2 * 64 * 32)
        self.assertEqual(found.only_written, {"out"})

    def test_jagged_rows_have_their_mean_length(self) -> None:
        found = work(jagged_sum, (10,), tensor(6400), tensor(11, dtype=torch.int64), tensor(10), 64)
        self.assert_counts(found, trips=10, reductions=10, reduction_elements=640)

    def test_rows_are_what_is_contiguous_in_memory(self) -> None:
        tensors = tensor(8, 64), tensor(8), tensor(64)
        self.assert_counts(work(margins, (1,), *tensors, 8), reduced_rows=8, reduced_columns=64, column_length=8)
        self.assert_counts(work(margins, (1,), *tensors, 1), reduced_rows=1, reduced_columns=0)

    def test_a_read_on_any_path_counts(self) -> None:
        tensors = [tensor(1, dtype=torch.float32)] * 7
        self.assertEqual(work(hidden_reads, (100,), *tensors, False).only_written, {"plain"})
        self.assertEqual(work(hidden_reads, (100,), *tensors, True).only_written, set())

    def test_what_is_not_understood_is_passed_over_and_nothing_is_promised(self) -> None:
        found = work(partly_unknown, (3,), tensor(64), tensor(64))
        self.assert_counts(found, unread_statements=1, store_bytes=128)
        self.assertEqual(found.only_written, set())
        self.assertEqual(work(endless, (3,), tensor(1)), Work({"programs": 3}, frozenset()))
        self.assertEqual(work_of(None, {}, (3,)), Work({"programs": 3}, frozenset()))


if __name__ == "__main__":
    unittest.main()
