"""A GEMM with 48 configurations and a causal attention with 36, as their users would write them."""

import itertools

import torch
import triton
import triton.language as tl

_GEMM_TILES = [(64, 64), (64, 128), (128, 64), (128, 128), (128, 256), (256, 128)]


@triton.autotune(  # type: ignore[misc]
    [
        triton.Config({"BM": m, "BN": n, "BK": k}, num_warps=warps, num_stages=stages)
        for (m, n), k, warps, stages in itertools.product(_GEMM_TILES, (32, 64), (4, 8), (3, 4))
    ],
    key=["M", "N", "K"],
)
@triton.jit  # type: ignore[misc]
def _gemm(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):  # type: ignore[no-untyped-def]
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    columns = tl.program_id(1) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, K, BK):
        depths = start + tl.arange(0, BK)
        left = tl.load(a + rows[:, None] * K + depths[None, :], mask=rows[:, None] < M, other=0.0)
        right = tl.load(b + depths[:, None] * N + columns[None, :], mask=columns[None, :] < N, other=0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * N + columns[None, :], total, mask=(rows[:, None] < M) & (columns[None, :] < N))


def gemm(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """K is a multiple of 64."""
    (m, k), n = a.shape, b.shape[1]
    c = a.new_empty(m, n)
    _gemm[lambda tile: (triton.cdiv(m, tile["BM"]), triton.cdiv(n, tile["BN"]))](a, b, c, m, n, k)
    return c


@triton.autotune(  # type: ignore[misc]
    [
        triton.Config({"BQ": queries, "BK": keys}, num_warps=warps, num_stages=stages)
        for queries, keys, warps, stages in itertools.product((64, 128), (32, 64, 128), (4, 8), (2, 3, 4))
    ],
    key=["T", "D"],
)
@triton.jit  # type: ignore[misc]
def _attention(q, k, v, out, T, scale, D: tl.constexpr, BQ: tl.constexpr, BK: tl.constexpr):  # type: ignore[no-untyped-def]
    head = tl.program_id(1) * T * D + tl.arange(0, D)[None, :]
    rows = tl.program_id(0) * BQ + tl.arange(0, BQ)
    queries = tl.load(q + head + rows[:, None] * D)
    peak = tl.full((BQ,), -1e30, tl.float32)
    weight = tl.zeros((BQ,), tl.float32)
    total = tl.zeros((BQ, D), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * BQ, BK):
        columns = start + tl.arange(0, BK)
        scores = tl.dot(queries, tl.trans(tl.load(k + head + columns[:, None] * D))) * scale
        scores = tl.where(rows[:, None] >= columns[None, :], scores, -1e30)
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        shares, decay = tl.exp(scores - new_peak[:, None]), tl.exp(peak - new_peak)
        values = tl.load(v + head + columns[:, None] * D)
        total = tl.dot(shares.to(values.dtype), values, total * decay[:, None])
        weight, peak = weight * decay + tl.sum(shares, 1), new_peak
    tl.store(out + head + rows[:, None] * D, total / weight[:, None])


def attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    """Each is (heads, length, size), and the length is a multiple of 128."""
    heads, length, size = q.shape
    out = torch.empty_like(q)
    _attention[lambda tile: (length // tile["BQ"], heads)](q, k, v, out, length, size**-0.5, size)
    return out
