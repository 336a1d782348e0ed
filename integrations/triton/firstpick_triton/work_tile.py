"""The values of a kernel as far as they are known before it runs, and their arithmetic."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import triton.language as tl

Shape = tuple[int, ...]

# The compiler is told whether an argument is a multiple of this, and of nothing else.
ALIGNED = 16


class MaskAxis(NamedTuple):
    share: float  # that is true
    run: int  # elements that the compiler knows to be alike


UNMASKED = MaskAxis(1, ALIGNED)


@dataclass(slots=True, eq=False)
class Life:
    """From which operation to which a tile is held. Views of one tile share it."""

    born: int
    used: int
    size: float
    is_address: bool
    is_whole: bool  # held all at once, where others may be worked through a piece at a time
    loop: Any = None  # in which it was loaded
    is_loaded: bool = False
    can_prefetch: bool = False
    is_multiplied: bool = False
    is_computed_with: bool = False
    is_replaced: bool = False  # by its successor, in a loop's next trip


@dataclass(slots=True, eq=False)
class Tile:
    """A tile, or with an empty shape a scalar that is not a constexpr."""

    shape: Shape
    dtype: Any
    first: Any = None  # the first element, or a pointer's offset
    steps: tuple[Any, ...] | None = None  # from one element to the next on each axis; None where it is not known
    divisor: int = 1  # of the first element of each contiguous run, as the compiler knows it
    targets: frozenset[str] = frozenset()  # the arguments that it may point into
    mask: tuple[MaskAxis, ...] | None = None
    is_data: bool = False  # and not an index or a mask, which is cheap to compute again
    after_dot: bool = False
    round_trips: int = 0  # loads, each of which needed the one before
    life: Life | None = None
    along: int | None = None  # the axis that was contiguous in memory, counted from the end

    @property
    def numel(self) -> int:
        return math.prod(self.shape)

    @property
    def type(self) -> Any:
        return self.dtype

    def __index__(self) -> int:
        return int(self.first)


@dataclass(slots=True, eq=False)
class Window:
    """A block pointer or a tensor descriptor."""

    base: Tile
    extents: list[Any]
    strides: list[Any]
    block_shape: Shape
    is_descriptor: bool

    @property
    def dtype(self) -> Any:
        return self.base.dtype.element_ty if self.is_descriptor else self.base.dtype

    @property
    def type(self) -> Any:
        return self.base.dtype

    def pointers(self) -> Tile:
        steps = tuple(first_of(stride) for stride in self.strides)
        divisors = [as_tile(stride).divisor for stride, step in zip(self.strides, steps, strict=True) if step != 1]
        divisor = ALIGNED if self.is_descriptor else min([self.base.divisor, *divisors])
        return replace(self.base, shape=self.block_shape, steps=steps, divisor=divisor)

    def mask(self) -> Tile:
        axes = (
            MaskAxis(max(0, min(1, (extent.first or size) / size)), ALIGNED if self.is_descriptor else extent.divisor)
            for extent, size in zip(map(as_tile, self.extents), self.block_shape, strict=True)
        )
        return Tile(self.block_shape, tl.int1, mask=tuple(axes))


def item_bytes(dtype: Any) -> int:
    return max(1, int(getattr(dtype, "primitive_bitwidth", 64)) // 8)


def first_of(value: Any) -> Any:
    return value.first if type(value) is Tile else value


def as_tile(value: Any) -> Tile:
    if type(value) is Tile:
        return value
    if isinstance(value, int):
        return Tile((), tl.int32, value, (), math.gcd(value, ALIGNED))
    return Tile((), tl.float32, float(value), ())


def padded(values: tuple[Any, ...] | None, rank: int, filler: Any) -> tuple[Any, ...]:
    return (filler,) * rank if values is None else (filler,) * (rank - len(values)) + values


def steps_of(tile: Tile, rank: int) -> tuple[Any, ...]:
    steps = tile.steps if tile.steps is not None else tuple(None if size > 1 else 0 for size in tile.shape)
    return padded(steps, rank, 0)


def contiguous_axis(pointers: Tile) -> int | None:
    steps = steps_of(pointers, len(pointers.shape))
    return next((i - len(steps) for i, step in enumerate(steps) if step == 1 and pointers.shape[i] > 1), None)


def broadcast(a: Shape, b: Shape) -> Shape:
    if not a or not b or a == b:
        return a or b
    rank = max(len(a), len(b))
    return tuple(map(max, padded(a, rank, 1), padded(b, rank, 1)))


COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
Operator = Callable[[Any, Any], Any]


def _promoted(op: Operator, a: Tile, b: Tile) -> Any:
    if op in COMPARISONS:
        return tl.int1
    if a.dtype is b.dtype and op is not operator.truediv or a.targets:
        return a.dtype
    if b.targets:
        return b.dtype
    wider = max(a, b, key=lambda tile: (tile.dtype.is_floating(), bool(tile.shape), item_bytes(tile.dtype))).dtype
    return tl.float32 if op is operator.truediv and item_bytes(wider) <= 4 else wider


def _mask_of(op: Operator, a: Tile, b: Tile, shape: Shape) -> tuple[MaskAxis, ...]:
    """An index below a bound is the mask that cuts a tile off at a tensor's edge."""
    rank = len(shape)
    index, bound = (b, a) if op in (operator.gt, operator.ge) else (a, b)
    steps = steps_of(index, rank)
    runs = {(0, 0): ALIGNED, (1, 0): min(a.divisor, b.divisor), (0, 1): min(a.divisor, b.divisor)}
    axes = [MaskAxis(1, runs.get(pair, 1)) for pair in zip(steps, steps_of(bound, rank), strict=True)]
    if not (bound.shape or None in (bound.first, index.first, *steps) or op in (operator.eq, operator.ne)):
        room = bound.first - index.first + (op in (operator.le, operator.ge))
        axis = max(range(rank), key=lambda i: float(steps[i] * shape[i]))
        if 0 < room < math.inf and steps[axis] > 0:
            axes[axis] = MaskAxis(min(1, math.ceil(room / steps[axis]) / shape[axis]), axes[axis].run)
    return tuple(axes)


def _follow_index(op: Operator, a: Tile, b: Tile, result: Tile) -> None:
    rank = len(result.shape)
    left, right = steps_of(a, rank), steps_of(b, rank)
    if op is operator.add or op is operator.sub:
        result.steps = tuple(None if x is None or y is None else op(x, y) for x, y in zip(left, right, strict=True))
    elif op is operator.mul and not (a.shape and b.shape):
        steps, index, factor = (left, a, b) if a.shape else (right, b, a)
        result.steps = tuple(step and (None if factor.first is None else step * factor.first) for step in steps)
        if 1 in steps:
            result.divisor = index.divisor if factor.first == 1 else factor.divisor
    elif op is operator.floordiv and not b.shape and b.first:
        result.steps = tuple(step and step // b.first for step in left)
    elif op in (operator.mod, min, max) and not b.shape:
        result.steps = left
    else:
        result.steps = tuple(0 if x == 0 and y == 0 else None for x, y in zip(left, right, strict=True))


def combine(op: Operator, a: Tile, b: Tile) -> Tile:
    result = Tile(broadcast(a.shape, b.shape), _promoted(op, a, b))
    result.is_data, result.after_dot = a.is_data or b.is_data, a.after_dot or b.after_dot
    result.round_trips = max(a.round_trips, b.round_trips)
    result.targets = a.targets or b.targets
    result.along = (a.shape == result.shape and a.along) or (b.shape == result.shape and b.along) or None
    if a.first is not None and b.first is not None:
        try:
            result.first = op(a.first, b.first)
        except (ArithmeticError, TypeError, ValueError):
            pass
    if op is operator.mul:
        result.divisor = min(ALIGNED, a.divisor * b.divisor)
    elif op is not operator.floordiv:
        result.divisor = min(a.divisor, b.divisor)
    if not result.shape:
        # A program's number is split into coordinates this way, and each should be in the middle of its range.
        if op is operator.mod and result.first is not None and a.first >= b.first > 2:
            result.first = b.first // 2
    elif op in COMPARISONS:
        result.mask = _mask_of(op, a, b, result.shape)
    elif result.dtype is tl.int1:
        rank = len(result.shape)
        pairs = zip(padded(a.mask, rank, UNMASKED), padded(b.mask, rank, UNMASKED), strict=True)
        choose = min if op is operator.and_ else max
        result.mask = tuple(MaskAxis(choose(x.share, y.share), min(x.run, y.run)) for x, y in pairs)
    elif result.targets or not result.dtype.is_floating():
        _follow_index(op, a, b, result)
    return result


def rearranged(tile: Tile, axes: list[int | None]) -> Tile:
    """A view with these of the tile's axes; None is a new one."""

    def taken(values: tuple[Any, ...], filler: Any) -> tuple[Any, ...]:
        return tuple(filler if axis is None else values[axis] for axis in axes)

    steps, mask = tile.steps and taken(tile.steps, 0), tile.mask and taken(tile.mask, UNMASKED)
    kept = tile.along and tile.along + len(tile.shape)
    along = axes.index(kept) - len(axes) if kept is not None and kept in axes else None
    return Tile(
        taken(tile.shape, 1), tile.dtype, tile.first, steps or None, tile.divisor, tile.targets, mask,
        tile.is_data, tile.after_dot, tile.round_trips, tile.life, along,
    )  # fmt: skip
