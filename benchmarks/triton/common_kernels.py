"""Kinds of kernel that users often write themselves, with wide lists of configurations: a program for gather.py."""

# Triton reads a kernel's annotations, so they cannot hold types.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators, allow-untyped-calls

import itertools
from typing import Any

import torch
import triton
import triton.language as tl


def tuned(warps: list[int], stages: list[int], **blocks: list[int]) -> Any:
    configs = [
        triton.Config(dict(zip(blocks, sizes, strict=True)), num_warps=num_warps, num_stages=num_stages)
        for *sizes, num_warps, num_stages in itertools.product(*blocks.values(), warps, stages)
    ]
    return lambda function: triton.autotune(configs, key=["m", "n"])(triton.jit(function))


@tuned([4, 8], [2, 3, 4, 5], BM=[64, 128, 256], BN=[64, 128, 256], BK=[32, 64, 128])
def gemm(a, b, c, m, n, k, b_row, b_column, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    columns = tl.program_id(1) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, k, BK):
        inner = start + tl.arange(0, BK)
        left = tl.load(a + rows[:, None] * k + inner[None, :], rows[:, None] < m, 0.0)
        right = tl.load(b + inner[:, None] * b_row + columns[None, :] * b_column, columns[None, :] < n, 0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * n + columns[None, :], total, (rows[:, None] < m) & (columns[None, :] < n))


@tuned([4, 8], [2, 3, 4], BM=[64, 128], BN=[64, 128, 256], BK=[64, 128])
def persistent_gemm(a, b, c, m, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    left = tl.make_tensor_descriptor(a, [m, k], [k, 1], [BM, BK])
    right = tl.make_tensor_descriptor(b, [n, k], [k, 1], [BN, BK])
    out = tl.make_tensor_descriptor(c, [m, n], [n, 1], [BM, BN])
    across = tl.cdiv(n, BN)
    for tile in range(tl.program_id(0), tl.cdiv(m, BM) * across, tl.num_programs(0)):
        row, column = tile // across * BM, tile % across * BN
        total = tl.zeros((BM, BN), tl.float32)
        for start in range(0, k, BK):
            total = tl.dot(left.load([row, start]), right.load([column, start]).T, total)
        out.store([row, column], total.to(c.dtype.element_ty))


@tuned([2, 4, 8], [2, 4], BM=[16, 32, 64], BN=[32, 64, 128], BK=[64, 128, 256], SPLIT=[1, 2, 4, 8])
def split_gemm(a, b, c, m, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, SPLIT: tl.constexpr):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    columns = tl.program_id(1) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(tl.program_id(2) * BK, k, BK * SPLIT):
        inner = start + tl.arange(0, BK)
        left = tl.load(a + rows[:, None] * k + inner[None, :], rows[:, None] < m, 0.0)
        total += tl.dot(left, tl.load(b + inner[:, None] + columns[None, :] * k))
    tl.atomic_add(c + rows[:, None] * n + columns[None, :], total, rows[:, None] < m, sem="relaxed")


@triton.jit
def tile_at(base, start, ROWS: tl.constexpr, D: tl.constexpr):
    return base + (start + tl.arange(0, ROWS))[:, None] * D + tl.arange(0, D)[None, :]


@tuned([2, 4, 8], [1, 2, 3, 4], BM=[32, 64, 128], BN=[32, 64, 128])
def attention(q, k, v, out, m, n, D: tl.constexpr, CAUSAL: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    row, head = tl.program_id(0) * BM, tl.program_id(1)
    query = tl.load(tile_at(q, head * m + row, BM, D))
    peak = tl.full((BM,), -1e30, tl.float32)
    mass = tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, row + BM if CAUSAL else n, BN):
        scores = tl.dot(query, tl.trans(tl.load(tile_at(k, head * n + start, BN, D)))) * 0.1
        if CAUSAL:
            scores = tl.where((row + tl.arange(0, BM))[:, None] >= start + tl.arange(0, BN)[None, :], scores, -1e30)
        higher = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp2(scores - higher[:, None])
        decay = tl.exp2(peak - higher)
        mass = mass * decay + tl.sum(weights, 1)
        values = tl.load(tile_at(v, head * n + start, BN, D))
        total = tl.dot(weights.to(values.dtype), values, total * decay[:, None])
        peak = higher
    tl.store(tile_at(out, head * m + row, BM, D), total / mass[:, None])


@tuned([4, 8], [1, 2, 3], BM=[16, 32, 64, 128], BN=[32, 64, 128])
def attention_backward(q, k, v, dout, sums, dk, dv, m, n, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    head = tl.program_id(1)
    column = head * n + tl.program_id(0) * BN
    keys, values = tl.load(tile_at(k, column, BN, D)), tl.load(tile_at(v, column, BN, D))
    key_total = tl.zeros((BN, D), tl.float32)
    value_total = tl.zeros((BN, D), tl.float32)
    for start in range(head * m, head * m + m, BM):
        query, gradient = tl.load(tile_at(q, start, BM, D)), tl.load(tile_at(dout, start, BM, D))
        row_sums = tl.load(sums + start + tl.arange(0, BM))[None, :]
        weights = tl.exp2(tl.dot(keys, tl.trans(query)) - row_sums)
        value_total += tl.dot(weights.to(query.dtype), gradient)
        slopes = weights * (tl.dot(values, tl.trans(gradient)) - row_sums)
        key_total += tl.dot(slopes.to(query.dtype), query)
    tl.store(tile_at(dk, column, BN, D), key_total)
    tl.store(tile_at(dv, column, BN, D), value_total)


@tuned([1, 2, 4, 8], [1, 3], BN=[16, 32, 64, 128, 256])
def decode_attention(q, k, v, out, m, n, D: tl.constexpr, BN: tl.constexpr):
    head = tl.program_id(0)
    query = tl.load(q + head * D + tl.arange(0, D)).to(tl.float32)
    mass = 0.0
    total = tl.zeros((D,), tl.float32)
    for start in range(head * n, head * n + n, BN):
        weights = tl.exp(tl.sum(tl.load(tile_at(k, start, BN, D)) * query[None, :], 1))
        mass += tl.sum(weights)
        total += tl.sum(weights[:, None] * tl.load(tile_at(v, start, BN, D)), 0)
    tl.store(out + head * D + tl.arange(0, D), total / mass)


@tuned([1, 2, 4, 8, 16], [3], BM=[8, 16, 32, 64, 128], BN=[8, 16, 32, 64, 128])
def transpose(x, out, m, n, BM: tl.constexpr, BN: tl.constexpr):
    rows = (tl.program_id(0) * BM + tl.arange(0, BM))[:, None]
    columns = (tl.program_id(1) * BN + tl.arange(0, BN))[None, :]
    inside = (rows < m) & (columns < n)
    tl.store(out + columns * m + rows, tl.load(x + rows * n + columns, inside), inside)


@tuned([1, 2, 4, 8, 16, 32], [1, 3], BN=[256, 512, 1024, 2048, 4096, 8192, 16384])
def softmax(x, out, m, n, BN: tl.constexpr):
    row = tl.program_id(0) * n
    mass = tl.zeros((BN,), tl.float32)
    for start in range(0, n, BN):
        columns = start + tl.arange(0, BN)
        mass += tl.exp(tl.load(x + row + columns, columns < n, -1e4).to(tl.float32))
    scale = 1 / tl.sum(mass)
    for start in range(0, n, BN):
        columns = start + tl.arange(0, BN)
        weights = tl.exp(tl.load(x + row + columns, columns < n).to(tl.float32))
        tl.store(out + row + columns, weights * scale, columns < n)


def main() -> None:
    def new(*shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
        return torch.randn(*shape, device="cuda").to(dtype)

    def tiles(meta: dict[str, int]) -> tuple[int, ...]:
        return triton.cdiv(meta["m"], meta["BM"]), triton.cdiv(meta["n"], meta["BN"]), meta.get("SPLIT", 1)

    triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
    units = torch.cuda.get_device_properties().multi_processor_count
    for m, n, k in (4096, 4096, 4096), (1024, 1024, 1024), (256, 8192, 2048), (8192, 3072, 768), (2048, 2048, 8192):
        gemm[tiles](new(m, k), new(k, n), new(m, n), m, n, k, n, 1)
        gemm[tiles](*(new(*s, dtype=torch.float16) for s in ((m, k), (n, k), (m, n))), m, n, k, 1, k)
        gemm[tiles](*(new(*s, dtype=torch.float32) for s in ((m, k), (n, k), (m, n))), m, n, k // 4, 1, k)
        persistent_gemm[(units,)](new(m, k), new(n, k), new(m, n), m, n, k)
    for m, n, k in (16, 4096, 4096), (64, 1024, 8192), (32, 14336, 4096):
        split_gemm[tiles](new(m, k), new(n, k), new(m, n, dtype=torch.float32), m, n, k)
    for (heads, n), d in itertools.product([(64, 2048), (8, 1024), (16, 8192), (256, 512)], [64, 128]):
        q, k_cache, v, out, dk, dv = (new(heads, n, d) for _ in range(6))
        for causal in False, True:
            attention[lambda meta, h=heads: (meta["m"] // meta["BM"], h)](q, k_cache, v, out, n, n, d, causal)
        sums = new(heads, n, dtype=torch.float32)
        attention_backward[lambda meta, h=heads: (meta["n"] // meta["BN"], h)](
            q, k_cache, v, out, sums, dk, dv, n, n, d
        )
        decode_attention[(heads,)](new(heads, d), k_cache, v, new(heads, d), heads, n, d)
    for m, n in (4096, 4096), (512, 32768), (32768, 768), (1000, 1001):
        transpose[tiles](new(m, n), new(n, m), m, n)
        softmax[(m,)](new(m, n), new(m, n), m, n)


if __name__ == "__main__":
    main()
