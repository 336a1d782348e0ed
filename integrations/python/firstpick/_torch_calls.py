"""Turns a problem's key back into the PyTorch call that runs it, and times that."""

import re
import statistics
import time
from collections.abc import Callable, Sequence

import torch

from firstpick._errors import BadInput

Call = Callable[[], object]

TYPES = {
    "FP64": torch.float64,
    "FP32": torch.float32,
    "FP16": torch.float16,
    "BF16": torch.bfloat16,
    "INT8": torch.int8,
    "INT32": torch.int32,
    "FP8": torch.float8_e4m3fn,
    "BF8": torch.float8_e5m2,
    "FP8FNUZ": torch.float8_e4m3fnuz,
    "BF8FNUZ": torch.float8_e5m2fnuz,
}
_ATTENTION = re.compile(r"attention:([\dx]+)-(\w+)-(\w+)-(\w+)")
_GEMM = re.compile(r"gemm-([\dx]+-\d+)-([NT])([NT])-([A-Z0-9]+)(\w*)")
_CONVOLUTION = re.compile(
    r"(?P<source>[\d-]+)-(?P<filter>\d+x[\dx]+)-(?P<target>[\d-]+)-(?P<batch>\d+)-(?P<pad>\d+x[\dx]+)-"
    r"(?P<stride>[\dx]+)-(?P<dilation>[\dx]+)-0-(?P<layout>[A-Z]+)[A-Z-]*-(?P<type>FP32|FP16|BF16)-"
    r"(?P<direction>[FBW])(?:_g(?P<groups>\d+))?(?:_cxTF32)?"
)
_ROUNDS = 5
_ROUND_MS = 4.0
_MOST_CALLS = 20  # in a round


def _numbers(text: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", text)]


def _random(shape: Sequence[int], type_name: str, device: torch.device) -> torch.Tensor:
    """Zeros would draw less power, and so run faster."""
    wanted = TYPES[type_name]
    return torch.randn(shape, dtype=wanted if wanted.itemsize > 1 else torch.float16, device=device).to(wanted)


def _attention_call(match: re.Match[str], device: torch.device) -> Call:
    batch, heads, key_heads, queries, keys, head_size, value_size = _numbers(match[1])
    # The heads of a token lie side by side, as a projection leaves them.
    q, k, v = (
        _random((batch, length, count, size), match[2], device).transpose(1, 2).requires_grad_(match[4] == "backward")
        for length, count, size in (
            (queries, heads, head_size),
            (keys, key_heads, head_size),
            (keys, key_heads, value_size),
        )
    )
    mask = _random((batch, 1, queries, keys), match[2], device) if match[3] == "masked" else None
    if match[3] == "causal" and queries != keys:
        raise BadInput("PyTorch aligns this causal mask in another way")

    def forward() -> torch.Tensor:
        attend = torch.nn.functional.scaled_dot_product_attention
        return attend(q, k, v, mask, is_causal=match[3] == "causal", enable_gqa=heads != key_heads)

    if match[4] == "forward":
        return forward
    result = forward()
    gradient = torch.randn_like(result)
    return lambda: torch.autograd.grad(result, (q, k, v), gradient, retain_graph=True)


def _gemm_call(match: re.Match[str], device: torch.device) -> Call:
    m, n, k, batch = _numbers(match[1])
    options = dict(re.findall(r"_(bias|sa|sb|cx|b|c)([A-Za-z0-9]+)", match[5]))
    outer = [batch] if batch > 1 else []
    a, b = (
        _random([*outer, columns, rows], name, device).mT
        if order == "T"
        else _random([*outer, rows, columns], name, device)
        for rows, columns, order, name in ((m, k, match[2], match[4]), (k, n, match[3], options.get("b", match[4])))
    )
    bias = _random([n], options["bias"], device) if "bias" in options else None
    if a.dtype == torch.int8:
        return lambda: torch._int_mm(a, b)
    if a.dtype.itemsize == 1:
        if "Block" in options.values():
            raise BadInput("the length of its blocks is not known")
        shapes = ((m, 1), (1, n)) if "Vector" in options.values() else ((), ())
        scales = [torch.ones(shape, device=device) for shape in shapes]
        return lambda: torch._scaled_mm(a, b, *scales, bias, out_dtype=TYPES[options.get("c", match[4])])
    if bias is None:
        return lambda: a @ b
    return lambda: (torch.baddbmm if outer else torch.addmm)(bias, a, b)


def _convolution_call(match: re.Match[str], device: torch.device) -> Call:
    source, target, taps, pad, stride, dilation = (
        _numbers(match[part]) for part in ("source", "target", "filter", "pad", "stride", "dilation")
    )
    direction, batch, groups = match["direction"], int(match["batch"]), int(match["groups"] or 1)
    x_shape, y_shape = (source, target) if direction == "F" else (target, source)
    layout = {"NHWC": torch.channels_last, "NDHWC": torch.channels_last_3d}.get(
        match["layout"], torch.contiguous_format
    )
    x, w, y = (
        _random(shape, match["type"], device).contiguous(memory_format=layout)
        for shape in ([batch, *x_shape], [y_shape[0], x_shape[0] // groups, *taps], [batch, *y_shape])
    )
    geometry = (stride, pad, dilation, False, [0] * len(taps), groups)
    if direction == "F":
        return lambda: torch.convolution(x, w, None, *geometry)
    wanted = [direction == "B", direction == "W", False]
    return lambda: torch.ops.aten.convolution_backward(y, x, w, None, *geometry, wanted)


def call_for(key: str, device: torch.device) -> Call:
    """On random tensors of its own."""
    for pattern, make in ((_ATTENTION, _attention_call), (_GEMM, _gemm_call), (_CONVOLUTION, _convolution_call)):
        if match := pattern.fullmatch(key):
            return make(match, device)
    raise BadInput("PyTorch has no call for it")


def _round_ms(call: Call, count: int, device: torch.device) -> float:
    """The mean time of so many calls in a row."""
    if device.type == "cpu":
        started = time.perf_counter()
        for _ in range(count):
            call()
        return 1000 * (time.perf_counter() - started) / count
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    # The GPU spins while the calls are queued, about 0.2 ms for each, so that the host's time does not count.
    torch.cuda._sleep(400_000 * count)
    start.record()
    for _ in range(count):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / count


def time_ms(key: str, device: torch.device) -> float:
    """The device's median time for one call, under PyTorch's present settings."""
    with torch.cuda.device(device if device.type == "cuda" else -1), torch.autocast(device.type, enabled=False):
        with torch.inference_mode(False), torch.enable_grad():
            call = call_for(key, device)
            _round_ms(call, 1, device)  # which chooses and compiles the kernel
            count = max(1, min(_MOST_CALLS, int(_ROUND_MS / _round_ms(call, 1, device))))
            return statistics.median(_round_ms(call, count, device) for _ in range(_ROUNDS))
