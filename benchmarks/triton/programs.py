"""The benchmark's programs. Each takes a number that changes its sizes, and gives one step, which returns its results.

The libraries must be on PYTHONPATH: fla, mamba_ssm, attorch and generative_recommenders.
"""

from collections.abc import Callable, Sequence
from typing import Any

import own_kernels
import torch
from torch.nn import functional

Step = Callable[[], Sequence[torch.Tensor]]


def _random(*shape: int) -> torch.Tensor:
    return torch.randn(shape, device="cuda", dtype=torch.bfloat16)


def _both_passes(function: Callable[..., Any], *inputs: torch.Tensor) -> Step:
    leaves = [each.detach().requires_grad_() for each in inputs]

    def step() -> Sequence[torch.Tensor]:
        out = function(*leaves)
        out = out[0] if isinstance(out, tuple) else out
        return out.detach(), *torch.autograd.grad(out, leaves, out.detach())

    return step


def kda(_: int) -> Step:
    from fla.ops.kda import chunk_kda

    q, k, v, gate = (_random(2, 2048, 16, 128) for _ in range(4))
    return _both_passes(
        lambda *inputs: chunk_kda(*inputs, use_qk_l2norm_in_kernel=True),
        *(q, k, v, functional.logsigmoid(gate.float()), _random(2, 2048, 16).sigmoid()),
    )


def rwkv7(_: int) -> Step:
    from fla.ops.rwkv7 import chunk_rwkv7

    r, w, k, v, a, b = (_random(2, 2048, 32, 64) for _ in range(6))
    a = functional.normalize(a, dim=-1)
    return _both_passes(chunk_rwkv7, r, -0.6 * w.sigmoid(), k, v, -a, a * b.sigmoid())


def gla(_: int) -> Step:
    from fla.ops.gla import chunk_gla

    q, k, v, gate = (_random(2, 2048, 16, 128) for _ in range(4))
    return _both_passes(chunk_gla, q, k, v, functional.logsigmoid(gate) / 16)


def mamba2(_: int) -> Step:
    from mamba_ssm.ops.triton.ssd_combined import mamba_chunk_scan_combined as scan

    return _both_passes(
        lambda x, dt, a, b, c, d, bias: scan(x, dt, a, b, c, 256, D=d, dt_bias=bias, dt_softplus=True),
        *(_random(2, 2048, 48, 64), _random(2, 2048, 48) - 4, -_random(48).float().exp()),
        *(_random(2, 2048, 1, 128), _random(2, 2048, 1, 128), _random(48).float(), _random(48).float()),
    )


def gemm(size: int) -> Step:
    a, b = _random(4096 - 1024 * size, 4096), _random(4096, 4096)
    return lambda: [own_kernels.gemm(a, b)]


def attention(size: int) -> Step:
    q, k, v = (_random(32, 4096 - 1024 * size, 128) for _ in range(3))
    return lambda: [own_kernels.attention(q, k, v)]


def attorch_block(_: int) -> Step:
    import attorch

    layers = attorch.LayerNorm(1024), attorch.Linear(1024, 4096, act_func="gelu"), attorch.Linear(4096, 1024)
    block = torch.nn.Sequential(*layers, attorch.Softmax(dim=-1)).cuda()
    return _both_passes(torch.autocast("cuda", torch.float16)(lambda x: block(x)), _random(8192, 1024).float())


def hstu(_: int) -> Step:
    from generative_recommenders.ops.triton.triton_hstu_attention import _hstu_attn_bwd, triton_hstu_mha

    # Under Triton 3.6 on Hopper, this one faults.
    _hstu_attn_bwd.configs = [each for each in _hstu_attn_bwd.configs if each.kwargs["UNROLL"] != 4]
    offsets = functional.pad(torch.randint(256, 1025, (32,), device="cuda").cumsum(0), (1, 0))
    q, k, v = (_random(int(offsets[-1]), 4, 128) for _ in range(3))
    return _both_passes(lambda *inputs: triton_hstu_mha(1024, 128**-0.5, *inputs, offsets), q, k, v)


class _Layer(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, mix: Callable[..., torch.Tensor]) -> None:
        super().__init__()
        self.mix = mix
        self.norm, self.expand, self.join = torch.nn.RMSNorm(512), torch.nn.Linear(512, 2048), torch.nn.Linear(512, 512)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        parts = [part.contiguous() for part in self.expand(self.norm(x)).unflatten(-1, (4, 8, 64)).unbind(2)]
        return x + self.join(functional.rms_norm(self.mix(*parts).flatten(2), (512,)))


def hybrid(_: int) -> Step:
    """Trains a language model of gated linear attention, Mamba-2 and attention on made-up text, and gives its loss."""
    from fla.ops.gla import chunk_gla
    from mamba_ssm.ops.triton.ssd_combined import mamba_chunk_scan_combined as scan

    decay = -torch.linspace(1, 8, 8, device="cuda")
    mixers: list[Callable[..., torch.Tensor]] = [
        lambda q, k, v, g: chunk_gla(q, k, v, functional.logsigmoid(g) / 16)[0],
        lambda q, k, v, g: scan(v, g[..., 0] - 3, decay, k[:, :, :1], q[:, :, :1], 256, dt_softplus=True),
        lambda *parts: functional.scaled_dot_product_attention(
            *(each.transpose(1, 2) for each in parts[:3]), is_causal=True
        ).transpose(1, 2),
    ]
    layers = torch.nn.Embedding(1024, 512), *map(_Layer, mixers * 2), torch.nn.RMSNorm(512), torch.nn.Linear(512, 1024)
    model = torch.nn.Sequential(*layers).cuda()
    optimizer = torch.optim.AdamW(model.parameters(), 3e-4)
    text = torch.Generator("cuda").manual_seed(0)

    def step() -> Sequence[torch.Tensor]:
        tokens = torch.randint(1, 5, (8, 2049), device="cuda", generator=text).cumsum(1) % 1024
        with torch.autocast("cuda", torch.bfloat16):
            loss = functional.cross_entropy(model(tokens[:, :-1]).flatten(0, 1), tokens[:, 1:].flatten())
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return [loss.detach()]

    return step


PROGRAMS = {each.__name__: each for each in (kda, rwkv7, hybrid, mamba2, gla, hstu, attorch_block, attention, gemm)}
WITH_NEW_SIZES = ("gemm", "attention")
