"""A call and its configurations, in the engine's terms."""

from __future__ import annotations

import hashlib
import math
from typing import Any

import triton

from firstpick_triton.call import Call

_LAUNCH_OPTIONS = ("num_warps", "num_stages", "num_ctas", "maxnreg")


def _spelling(value: object) -> str:
    """The same in every run."""
    text = getattr(value, "__name__", None) or str(value)
    return type(value).__name__ if " at 0x" in text else text


def _is_size(value: object) -> bool:
    return type(value) is int and abs(value) < 2**63


def name_of(tuner: Any) -> str:
    return f"{tuner.base_fn.__module__}.{tuner.base_fn.__name__}"


def task_of(call: Call) -> dict[str, object]:
    """Triton tunes a key anew in each run, on whatever that run's first call has. What is kept for later runs must
    therefore also tell apart the constants that the key omits, and calls of very different amounts of data."""
    named, keys, function = call.named(), call.tuner.keys, call.function
    sizes = [named[name] for name in keys if _is_size(named.get(name))]
    constants = [p.name for p in function.params if p.name in named and (p.is_constexpr or p.name in keys)]
    variant = [f"{name}={_spelling(named[name])}" for name in constants if not (name in keys and _is_size(named[name]))]
    tensors = call.tensors()
    variant += [str(tensor.dtype).removeprefix("torch.") for tensor in tensors]
    data_bytes = sum(tensor.numel() * tensor.element_size() for tensor in tensors)
    return {
        "kernel": name_of(call.tuner),
        "build": hashlib.sha256(f"{triton.__version__} {function.cache_key}".encode()).hexdigest()[:12],
        "variant": " ".join(variant),
        "sizes": sizes,
        "bytes": 1 << data_bytes.bit_length(),
    }


def candidate_of(config: Any) -> dict[str, object]:
    values = sorted(config.all_kwargs().items())
    numbers = {name: float(v) for name, v in values if isinstance(v, (int, float)) and math.isfinite(v)}
    words = [f"{name}={_spelling(value)}" for name, value in values if name not in numbers]
    return {"name": ",".join(words), "parameters": numbers}


def shape_of(config: Any, function: Any) -> str:
    """Equal for configurations that differ only in what the function's source cannot see."""
    hidden = [name for name in _LAUNCH_OPTIONS if name not in function.arg_names]
    return repr([item for item in config.all_kwargs().items() if item[0] not in hidden])
