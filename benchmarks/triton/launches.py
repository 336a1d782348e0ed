"""A call of an autotuned kernel, in a form that another process or machine can repeat without the program."""

import ast
import dataclasses
import hashlib
import io
import linecache
import pickle
import types
from typing import Any

import torch
import triton

# Larger integer tensors are data, such as packed weights, and not indices.
MOST_KEPT_INTEGERS = 1 << 18


@dataclasses.dataclass
class Buffer:
    """A tensor's layout. Integers steer loops and addresses, so their values or their range are kept too."""

    dtype: torch.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    misalignment: int
    values: torch.Tensor | None = dataclasses.field(default=None, repr=False)
    limits: tuple[int, int] = dataclasses.field(default=(0, 1), repr=False)

    @staticmethod
    def of(tensor: torch.Tensor) -> "Buffer":
        buffer = Buffer(tensor.dtype, tuple(tensor.shape), tensor.stride(), tensor.data_ptr() % 16)
        if tensor.dtype in (torch.int32, torch.int64) and tensor.numel() > 0:
            flat = tensor.as_strided((buffer.span(),), (1,))
            kept = flat[:MOST_KEPT_INTEGERS].cpu().clone()
            buffer.limits = (int(kept.min()), int(kept.max()))
            buffer.values = kept if len(kept) == len(flat) else None
        return buffer

    def span(self) -> int:
        return 1 + sum(max(size - 1, 0) * stride for size, stride in zip(self.shape, self.strides, strict=True))

    def data_ptr(self) -> int:
        """With `dtype`, all that the compiler asks of a tensor."""
        return self.misalignment

    def allocate(self, device: str) -> torch.Tensor:
        start = self.misalignment // self.dtype.itemsize
        # The margin forgives a kernel that reads a tile past the end, as it does unnoticed in a program's large pool.
        flat = torch.zeros(start + self.span() + (1 << 18), dtype=self.dtype, device=device)
        if self.values is not None:
            flat[start : start + len(self.values)] = self.values
        elif self.dtype in (torch.int32, torch.int64):
            flat.random_(self.limits[0], self.limits[1] + 1)
        elif self.dtype.itemsize == 1:
            flat.view(torch.uint8).random_(0, 2 if self.dtype == torch.bool else 64)
        elif self.dtype.is_floating_point:
            flat.normal_(0, 0.1)
        return flat.as_strided(self.shape, self.strides, start)


@dataclasses.dataclass
class Variant:
    """One configuration, with the arguments that it and the kernel's heuristics add."""

    config: dict[str, Any]
    keywords: dict[str, Any]
    grid: tuple[int, ...]


@dataclasses.dataclass
class Launch:
    library: str
    kernel: str
    key: list[str]
    function: bytes
    constants: set[str]
    arguments: dict[str, Any]
    variants: list[Variant]


def _define(source: str, module: str, scope: dict[str, Any], unspecialized: list[Any]) -> Any:
    # Triton reads a function's text through linecache.
    file = f"/{hashlib.sha256(source.encode()).hexdigest()}.py"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    scope = {**scope, "__name__": module}
    defined: dict[str, Any] = {}
    exec(compile(source, file, "exec"), scope, defined)
    return triton.jit(defined.popitem()[1], do_not_specialize=unspecialized)


def _module(name: str, attributes: dict[str, Any]) -> types.ModuleType:
    module = types.ModuleType(name)
    vars(module).update(attributes)
    return module


def _is_everywhere(module: str) -> bool:
    return module.partition(".")[0] in ("triton", "math", "torch")


class _Packer(pickle.Pickler):
    """Pickles a kernel as its text and the globals that it names."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._attributes: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, triton.JITFunction):
            if _is_everywhere(value.fn.__module__):
                return getattr, (__import__(value.fn.__module__, fromlist=["_"]), value.fn.__name__)
            nodes = list(ast.walk(ast.parse(value.src)))
            self._attributes |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
            names = sorted(
                {node.id for node in nodes if isinstance(node, ast.Name)} - set(value.fn.__code__.co_varnames)
            )
            visible = value.get_capture_scope()
            scope = {name: visible[name] for name in names if name in visible}
            return _define, (value.src, value.fn.__module__, scope, list(value.do_not_specialize))
        if isinstance(value, types.ModuleType):
            if _is_everywhere(value.__name__):
                return __import__, (value.__name__, None, None, ["_"])
            used = {name: getattr(value, name) for name in sorted(self._attributes) if hasattr(value, name)}
            return _module, (value.__name__, used)
        return NotImplemented


def pack(value: Any) -> bytes:
    """What `pickle.loads` restores where the kernel's library is not installed."""
    file = io.BytesIO()
    _Packer(file).dump(value)
    return file.getvalue()
