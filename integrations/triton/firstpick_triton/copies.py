"""A call's tensors again in other memory, with the same strides and aliasing, so that a trial leaves no trace."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection

import torch

from firstpick_triton.call import Call, NotOurs, leaves_of

# A kernel that reads a little past its tensors gets away with it in the program, so it must in a trial too.
_MARGIN_BYTES = 512 << 10
# For comparing two tensors as FP32.
_WORKING_BYTES_PER_ELEMENT = 20
# Integers may be addresses, so a sketch keeps more of them.
_MOST_KEPT_REAL_BYTES = 1 << 20
_MOST_KEPT_INTEGER_BYTES = 32 << 20


@dataclasses.dataclass(frozen=True)
class _View:
    address: int  # of the storage
    dtype: torch.dtype
    offset: int
    shape: torch.Size
    strides: tuple[int, ...]

    @staticmethod
    def of(tensor: torch.Tensor) -> _View:
        address = tensor.untyped_storage().data_ptr()
        return _View(address, tensor.dtype, int(tensor.storage_offset()), tensor.shape, tensor.stride())

    def on(self, storage: torch.UntypedStorage, margin: int = 0) -> torch.Tensor:
        offset = self.offset + margin // self.dtype.itemsize
        return torch.empty(0, dtype=self.dtype, device=storage.device).set_(storage, offset, self.shape, self.strides)


def _bytes_of(storage: torch.UntypedStorage) -> torch.Tensor:
    return torch.empty(0, dtype=torch.uint8, device=storage.device).set_(storage)


def _with_margins(storage: torch.UntypedStorage) -> torch.UntypedStorage:
    wider = torch.empty(storage.nbytes() + 2 * _MARGIN_BYTES, dtype=torch.uint8, device=storage.device)
    wider[_MARGIN_BYTES:-_MARGIN_BYTES].copy_(_bytes_of(storage))
    return wider.untyped_storage()


def _storages(call: Call) -> dict[int, torch.UntypedStorage]:
    """Whole ones, since a kernel may reach past the view that it is given."""
    return {tensor.untyped_storage().data_ptr(): tensor.untyped_storage() for tensor in call.tensors()}


def check_copyable(call: Call, device: torch.device) -> None:
    for name, value in call.named().items():
        tensors = leaves_of(value)
        if not tensors and (hasattr(value, "data_ptr") or hasattr(value, "tma_desc_cpu_ptr")):
            raise NotOurs(f"its argument {name} is a {type(value).__name__}, which cannot be copied")
        for tensor in tensors:
            if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
                raise NotOurs("")  # it is being traced
            if tensor.device.type != device.type:
                raise NotOurs(f"its argument {name} is not on the device")


def trial_bytes(call: Call) -> int:
    largest = max((tensor.numel() for tensor in call.tensors()), default=0)
    one_copy = sum(storage.nbytes() + 2 * _MARGIN_BYTES for storage in _storages(call).values())
    return int(2 * one_copy + _WORKING_BYTES_PER_ELEMENT * largest)


def copy_of(call: Call, outputs: Collection[str]) -> Call:
    """Real-valued outputs start as NaN, so that what a kernel leaves unwritten shows."""
    clones = {address: _with_margins(storage) for address, storage in _storages(call).items()}
    copied = call.replacing(
        torch.Tensor, lambda tensor: (view := _View.of(tensor)).on(clones[view.address], _MARGIN_BYTES)
    )
    addresses = [tensor.untyped_storage().data_ptr() for tensor in copied.tensors()]
    for name, value in copied.named().items():
        if name in outputs and isinstance(value, torch.Tensor) and value.is_floating_point():
            # One that shares its storage may be an input under another name.
            if addresses.count(value.untyped_storage().data_ptr()) == 1:
                _bytes_of(value.untyped_storage()).fill_(0xFF)
    return copied


def _made_up(dtype: torch.dtype, size: int, device: torch.device) -> torch.UntypedStorage:
    values = torch.zeros(-(-size // dtype.itemsize), dtype=dtype, device=device)
    if dtype.is_floating_point:
        # Small and below zero, so that neither sums nor exponentials overflow. The program's generator is not touched.
        noise = torch.empty(values.shape, dtype=torch.bfloat16, device=device)
        values.copy_(noise.uniform_(-0.5, 0, generator=torch.Generator(device)))
    return values.untyped_storage()


class Sketch:
    """Enough of a call to make a like one later, when a graph is about to be captured. It holds no tensor of the
    program's and no memory of the device's."""

    def __init__(self, call: Call, grids: dict[int, tuple[int, ...]]) -> None:
        self._makers: dict[int, Callable[[torch.device], torch.UntypedStorage]] = {}
        self.bytes = 0
        # The function that gives the grid may hold tensors too.
        self._call = Call(call.tuner, call.args, {**call.kwargs, "grid": None}, grids).replacing(
            torch.Tensor, self._keep
        )

    def _keep(self, tensor: torch.Tensor) -> _View:
        view, storage = _View.of(tensor), tensor.untyped_storage()
        size = storage.nbytes()
        is_address = not tensor.is_floating_point() and tensor.element_size() >= 4
        if view.address in self._makers:
            return view
        if size > (_MOST_KEPT_INTEGER_BYTES if is_address else _MOST_KEPT_REAL_BYTES):
            self._makers[view.address] = lambda device: _made_up(view.dtype, size, device)
            return view
        kept = _bytes_of(storage).to("cpu", copy=True)
        self._makers[view.address] = lambda device: kept.to(device, copy=True).untyped_storage()
        self.bytes += size
        return view

    def call_on(self, device: torch.device) -> Call:
        storages = {address: make(device) for address, make in self._makers.items()}
        return self._call.replacing(_View, lambda view: view.on(storages[view.address]))
