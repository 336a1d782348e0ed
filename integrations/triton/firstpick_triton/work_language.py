"""What each function of triton.language does to tiles that have no contents."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import triton.language as tl

from firstpick_triton.work_tally import Tally
from firstpick_triton.work_tile import (
    ALIGNED,
    Operator,
    Tile,
    Window,
    as_tile,
    broadcast,
    combine,
    contiguous_axis,
    first_of,
    item_bytes,
    rearranged,
    steps_of,
)

_FLOAT8 = {"float8_e4m3fn": "float8e4nv", "float8_e5m2": "float8e5", "float8_e4m3fnuz": "float8e4b8"}
_OTHER_NAMES = {"bool": "int1", "float8_e5m2fnuz": "float8e5b16", **_FLOAT8}
_ALIASES = {
    "to": "cast",
    "trans": "permute",
    "view": "reshape",
    "dot_scaled": "scaled_dot",
    "_experimental_make_tensor_descriptor": "make_tensor_descriptor",
    "load_tensor_descriptor": "load",
    "store_tensor_descriptor": "store",
    **dict.fromkeys(["max", "min", "argmax", "argmin", "xor_sum", "reduce_or"], "sum"),
    **dict.fromkeys(["cumprod", "sort", "flip"], "cumsum"),
    **dict.fromkeys(["advance", "max_contiguous", "max_constancy"], "same"),
    **dict.fromkeys(["static_assert", "static_print", "device_assert", "device_print", "assume", "print"], "nothing"),
    **{f"atomic_{name}": "atomic" for name in ("add", "max", "min", "and", "or", "xor", "xchg", "cas")},
    **dict.fromkeys(["rand", "randn", "randint"], "random"),
}
_CHEAP = frozenset(["abs", "fma", "clamp", "floor", "ceil", "umulhi", "add", "sub", "mul"])
_PHILOX_OPERATIONS = 60
# The length of a loop whose end is in memory, when the tensors give no hint.
_USUAL_EXTENT = 512


@dataclass(slots=True)
class Range:
    start: Any
    stop: Any
    step: Any
    is_unrolled: bool
    stages: int


def unwrapped(value: Any) -> Any:
    return value.value if isinstance(value, tl.constexpr) else value


def _shape(sizes: Sequence[Any]) -> tuple[int, ...]:
    return tuple(map(operator.index, sizes[0] if len(sizes) == 1 and isinstance(sizes[0], list | tuple) else sizes))


class Language:
    """The methods whose names begin with `tl_` stand in for Triton's functions, and keep their parameters' names."""

    def __init__(self, tally: Tally, grid: Sequence[int]) -> None:
        self.tally = tally
        self.unknown_extent: float = _USUAL_EXTENT
        self._grid = [*grid, 1, 1]
        self._most_rows = 1
        self._lengths: dict[str, int] = {}

    def argument(self, name: str, value: Any, parameter: Any) -> Any:
        value = unwrapped(value)
        if isinstance(value, tuple):
            return tuple(self.argument(f"{name}.{i}", item, parameter) for i, item in enumerate(value))
        if hasattr(value, "block_shape"):
            base = self.argument(name, value.base, parameter)
            return Window(base, list(value.shape), list(value.strides), _shape([value.block_shape]), True)
        if hasattr(value, "data_ptr"):
            dtype = value.dtype
            if not isinstance(dtype, tl.dtype):
                type_name = str(dtype).rpartition(".")[2]
                dtype = getattr(tl, _OTHER_NAMES.get(type_name, type_name))
            # triton.reinterpret wraps a tensor.
            shape = tuple(getattr(value, "base", value).shape if not hasattr(value, "shape") else value.shape)
            self.tally.tensor_bytes[name] = math.prod(shape) * item_bytes(dtype)
            self._lengths[name] = math.prod(shape)
            self._most_rows = max(self._most_rows, *shape[:2], 1)
            return Tile((), tl.pointer_type(dtype), 0, (), ALIGNED, frozenset([name]))
        if parameter.is_constexpr or not isinstance(value, int | float):
            return value
        is_specialized = type(value) is int and not parameter.do_not_specialize
        if is_specialized and value == 1:
            return value
        return replace(as_tile(value), divisor=ALIGNED if is_specialized and value % ALIGNED == 0 else 1)

    def knows(self, name: str) -> bool:
        return hasattr(self, "tl_" + _ALIASES.get(name, name))

    def call(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if method := getattr(self, "tl_" + _ALIASES.get(name, name), None):
            return method(*args, **kwargs)
        # The rest are mathematical functions.
        return self._elementwise([*args, *kwargs.values()], "simple" if name in _CHEAP else "slow")

    def _elementwise(self, values: list[Any], kind: str) -> Tile:
        tiles = [as_tile(value) for value in values if isinstance(value, Tile | int | float)]
        self.tally.is_complete &= not any(isinstance(value, Window | list | tuple) for value in values)
        result = Tile((), max(tiles, key=lambda tile: tile.numel).dtype)
        for tile in tiles:
            result.shape = broadcast(result.shape, tile.shape)
            result.is_data |= tile.is_data
            result.after_dot |= tile.after_dot
            result.round_trips = max(result.round_trips, tile.round_trips)
            result.along = result.along or tile.along
            self.tally.read |= tile.targets
        return self.tally.compute(result, *tiles, kind=kind)

    def binary(self, op: Operator, a: Any, b: Any) -> Any:
        if type(a) is not Tile and type(b) is not Tile:
            return op(a, b)
        left, right = as_tile(a), as_tile(b)
        divides = op in (operator.floordiv, operator.mod, operator.truediv)
        is_slow = divides and (type(b) is Tile and (op is not operator.truediv or bool(b.shape)))
        return self.tally.compute(combine(op, left, right), left, right, kind="slow" if is_slow else "simple")

    def tl_nothing(self, *_: Any, **__: Any) -> None:
        return None

    def tl_same(self, base: Any, *_: Any, **__: Any) -> Any:
        return base

    def tl_constexpr(self, value: Any) -> Any:
        return value

    def tl_debug_barrier(self) -> None:
        self.tally.add("barriers", 1)

    def tl_multiple_of(self, input: Any, values: Any) -> Any:
        divisor = min(ALIGNED, max(_shape([values])))
        return replace(input, divisor=max(input.divisor, divisor)) if type(input) is Tile else input

    def tl_program_id(self, axis: int) -> Tile:
        return Tile((), tl.int32, (self._grid[axis] - 1) // 2, ())

    def tl_num_programs(self, axis: int) -> Tile:
        return Tile((), tl.int32, self._grid[axis], ())

    def tl_range(self, arg1: Any, arg2: Any = None, step: Any = None, num_stages: Any = None, **_: Any) -> Range:
        start, stop = (0, arg1) if arg2 is None else (arg1, arg2)
        return Range(start, stop, 1 if step is None else step, False, first_of(num_stages) or 0)

    def tl_static_range(self, *args: Any, **kwargs: Any) -> Range:
        return replace(self.tl_range(*args, **kwargs), is_unrolled=True)

    def tl_cdiv(self, x: Any, div: Any) -> Any:
        if first_of(x) is None and not x.shape and first_of(div):
            # It counts the tiles of a sequence whose length is in memory.
            return Tile((), tl.int32, math.ceil(self.unknown_extent / first_of(div)), ())
        return self.binary(operator.floordiv, self.binary(operator.add, x, self.binary(operator.sub, div, 1)), div)

    def tl_minimum(self, x: Any, y: Any, *_: Any, **__: Any) -> Any:
        return self.binary(min, x, y)

    def tl_maximum(self, x: Any, y: Any, *_: Any, **__: Any) -> Any:
        return self.binary(max, x, y)

    def tl_arange(self, start: Any, end: Any) -> Tile:
        start, end = operator.index(start), operator.index(end)
        return self.tally.hold(Tile((end - start,), tl.int32, start, (1,), math.gcd(start, ALIGNED)))

    def tl_full(self, shape: Any, value: Any, dtype: Any) -> Tile:
        sizes = _shape([shape])
        tile = Tile(
            sizes, dtype, first_of(value), (0,) * len(sizes), as_tile(value).divisor, is_data=dtype.is_floating()
        )
        return self.tally.hold(tile)

    def tl_zeros(self, shape: Any, dtype: Any) -> Tile:
        return self.tl_full(shape, 0, dtype)

    def tl_zeros_like(self, input: Tile) -> Tile:
        return self.tl_zeros(input.shape, input.dtype)

    def tl_cast(self, input: Any, dtype: Any, *_: Any, **__: Any) -> Tile:
        tile = as_tile(input)
        if tile.dtype is dtype:
            return tile
        result = Tile(
            tile.shape, dtype, tile.first, tile.steps, tile.divisor, tile.targets, tile.mask, tile.is_data,
            tile.after_dot, tile.round_trips, None, tile.along,
        )  # fmt: skip
        if tile.targets and not dtype.is_ptr():
            self.tally.read |= tile.targets
            result.targets = frozenset()
        if tile.life and tile.life.is_loaded:
            # A conversion on the way to a product does not keep the load from being pipelined.
            result.life = tile.life
            self.tally.add("simple_elements", tile.numel)
            return result
        return self.tally.compute(result, tile)

    def tl_where(self, condition: Any, x: Any, y: Any) -> Tile:
        test, a, b = as_tile(condition), as_tile(x), as_tile(y)
        result = combine(operator.add, a, b)
        chosen = b if not test.shape and test.first is not None and not test.first or not a.shape and b.shape else a
        result.shape = broadcast(result.shape, test.shape)
        result.first, result.targets = chosen.first, a.targets | b.targets
        result.steps = steps_of(chosen, len(result.shape)) if chosen.shape else None
        result.is_data |= test.is_data
        return self.tally.compute(result, test, a, b)

    def tl_random(self, seed: Any, offset: Any, *_: Any, **__: Any) -> Tile:
        tile = as_tile(offset)
        self.tally.add("simple_elements", _PHILOX_OPERATIONS * tile.numel)
        return self.tally.compute(Tile(tile.shape, tl.float32, is_data=True), tile)

    def tl_inline_asm_elementwise(self, asm: str, constraints: str, args: Any, dtype: Any, *_: Any, **__: Any) -> Any:
        result = self._elementwise(list(args) or [0], "simple")
        if isinstance(dtype, list | tuple):
            return tuple(replace(result, dtype=each) for each in dtype)
        return replace(result, dtype=dtype)

    def tl_expand_dims(self, input: Tile, axis: Any) -> Tile:
        axes: list[int | None] = list(range(len(input.shape)))
        for place in _shape([axis]):
            axes.insert(place % (len(axes) + 1), None)
        return rearranged(input, axes)

    def tl_permute(self, input: Tile, *order: Any, dims: Any = None) -> Tile:
        rank = len(input.shape)
        return rearranged(input, list(_shape(order or dims or [*range(rank - 2), rank - 1, rank - 2])))

    def tl_reshape(self, input: Tile, *sizes: Any, shape: Any = None, **_: Any) -> Tile:
        new = _shape(sizes or shape)
        steps = tuple(math.prod(new[i + 1 :]) for i in range(len(new))) if input.steps == (1,) else None
        return replace(input, shape=new, steps=steps, mask=None)

    def tl_ravel(self, x: Tile, **_: Any) -> Tile:
        return self.tl_reshape(x, x.numel)

    def tl_broadcast_to(self, input: Any, *sizes: Any, shape: Any = None) -> Tile:
        tile, new = as_tile(input), _shape(sizes or shape)
        return replace(tile, shape=new, steps=steps_of(tile, len(new)))

    def tl_broadcast(self, input: Any, other: Any) -> tuple[Tile, Tile]:
        shape = broadcast(as_tile(input).shape, as_tile(other).shape)
        return self.tl_broadcast_to(input, shape), self.tl_broadcast_to(other, shape)

    def _shuffled(self, shape: tuple[int, ...], *tiles: Tile) -> Tile:
        targets = frozenset().union(*(tile.targets for tile in tiles))
        return self.tally.compute(replace(tiles[0], shape=shape, steps=None, mask=None, targets=targets), *tiles)

    def tl_join(self, a: Tile, b: Tile) -> Tile:
        return self._shuffled((*a.shape, 2), a, b)

    def tl_split(self, a: Tile) -> tuple[Tile, Tile]:
        return self._shuffled(a.shape[:-1], a), self._shuffled(a.shape[:-1], a)

    def tl_cat(self, input: Tile, other: Tile, *_: Any, **__: Any) -> Tile:
        return self._shuffled((input.shape[0] + other.shape[0], *input.shape[1:]), input, other)

    def tl_gather(self, src: Tile, index: Tile, axis: int) -> Tile:
        self.tally.add("barriers", 1)
        return self._shuffled(index.shape, src)

    def tl_histogram(self, input: Tile, num_bins: int, *_: Any, **__: Any) -> Tile:
        return self.tally.reduce("reduction", input, None, Tile((num_bins,), tl.int32, is_data=True))

    def tl_sum(self, input: Any, axis: Any = None, *_: Any, keep_dims: bool = False, **options: Any) -> Any:
        tile = as_tile(input)
        if not tile.shape:
            return tile
        reduced = range(len(tile.shape)) if axis is None else [axis % len(tile.shape)]
        shape = tuple(1 if i in reduced else size for i, size in enumerate(tile.shape) if keep_dims or i not in reduced)
        result = Tile(shape, tile.dtype, is_data=True, after_dot=tile.after_dot, round_trips=tile.round_trips)
        self.tally.reduce("reduction", tile, axis, result)
        return (result, replace(result, dtype=tl.int32)) if options.get("return_indices") else result

    def tl_reduce(self, input: Any, axis: Any, combine_fn: Any, keep_dims: bool = False) -> Any:
        if isinstance(input, tuple):
            return tuple(self.tl_sum(tile, axis, keep_dims=keep_dims) for tile in input)
        return self.tl_sum(input, axis, keep_dims=keep_dims)

    def tl_cumsum(self, input: Tile, axis: Any = 0, *_: Any, **__: Any) -> Tile:
        return self.tally.reduce("scan", input, axis, replace(input, first=None, steps=None, is_data=True))

    def tl_associative_scan(self, input: Any, axis: Any, *_: Any, **__: Any) -> Any:
        if isinstance(input, tuple):
            return tuple(self.tl_cumsum(tile, axis) for tile in input)
        return self.tl_cumsum(input, axis)

    def tl_dot(self, input: Tile, other: Tile, acc: Tile | None = None, *_: Any, **options: Any) -> Tile:
        wants_exact = options.get("input_precision") == "ieee" or first_of(options.get("allow_tf32")) in (False, 0)
        is_exact = item_bytes(input.dtype) == 8 or item_bytes(input.dtype) == 4 and wants_exact
        dtype = tl.float32 if input.dtype.is_floating() else tl.int32
        if acc:
            self.tally.use(acc)
        result = Tile((*input.shape[:-1], other.shape[-1]), dtype, is_data=True, after_dot=True)
        return self.tally.dot(input, other, result, is_exact)

    def tl_scaled_dot(self, lhs: Tile, lhs_scale: Any, lhs_format: Any, rhs: Tile, *_: Any, **options: Any) -> Tile:
        return self.tl_dot(lhs, rhs, options.get("acc"))

    def tl_make_block_ptr(
        self, base: Tile, shape: Any, strides: Any, offsets: Any, block_shape: Any, order: Any
    ) -> Window:
        return Window(base, list(shape), list(strides), _shape([block_shape]), False)

    def tl_make_tensor_descriptor(self, base: Tile, shape: Any, strides: Any, block_shape: Any, **_: Any) -> Window:
        return Window(base, list(shape), list(strides), _shape([block_shape]), True)

    def _access(self, kind: str, pointer: Any, mask: Any) -> tuple[Tile, int]:
        if type(pointer) is Window:
            pointers = pointer.pointers()
            return pointers, self.tally.access(kind, pointers, pointer.mask(), pointer.is_descriptor)
        return pointer, self.tally.access(kind, pointer, mask if type(mask) is Tile else None, False)

    def tl_load(self, pointer: Any, mask: Any = None, *_: Any, **__: Any) -> Tile:
        pointers, width = self._access("load", pointer, mask)
        dtype = pointers.dtype.element_ty
        if not pointers.shape and dtype.is_int() and pointers.targets:
            # It may be an offset of jagged rows, which share the longest axis among them.
            rows = self._most_rows / max(1, self._lengths[min(pointers.targets)] - 1)
            self.unknown_extent = rows if rows >= 4 else self.unknown_extent
        tile = Tile(pointers.shape, dtype, is_data=True, round_trips=pointers.round_trips + 1)
        tile.along = contiguous_axis(pointers)
        return self.tally.loaded(tile, width)

    def tl_store(self, pointer: Any, value: Any, mask: Any = None, *_: Any, **__: Any) -> None:
        pointers, _width = self._access("store", pointer, mask)
        # A descriptor takes its offsets first.
        for stored in value, mask:
            if type(stored) is Tile:
                self.tally.use(stored)
                self.tally.read |= stored.targets
                if stored.along and stored.along != contiguous_axis(pointers):
                    self.tally.add("transposed_elements", stored.numel)

    def tl_atomic(self, pointer: Any, val: Any = None, mask: Any = None, *_: Any, **__: Any) -> Tile:
        pointers, _width = self._access("atomic", pointer, mask)
        if type(val) is Tile:
            self.tally.use(val)
        return Tile(pointers.shape, pointers.dtype.element_ty, is_data=True)
