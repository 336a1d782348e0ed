"""Adds up what one program does: its traffic, its arithmetic, and what it holds at once."""

import collections
import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from firstpick_triton.work_tile import UNMASKED, Life, Tile, contiguous_axis, item_bytes, padded, steps_of

SECTOR_BYTES = 32
LINE_BYTES = 128
WIDEST_ACCESS_BYTES = 16
NARROWEST_PREFETCH_BYTES = 4


@dataclass(slots=True, eq=False)
class Loop:
    trips: float
    runs: float  # of its body, in one program
    stages: int  # that the loop asks for itself
    start: int
    round_trips: int = 0
    is_innermost: bool = True
    last_dot: int = 0
    accesses: float = 0


def contiguous_bytes(pointers: Tile, sizes: list[float]) -> float:
    run = 1.0
    for step, size in sorted(
        (abs(step), size) for step, size in zip(steps_of(pointers, len(sizes)), sizes, strict=True) if step
    ):
        if step <= run:
            run *= size
    return run * item_bytes(pointers.dtype.element_ty)


class Tally:
    def __init__(self) -> None:
        self.weight = 1.0  # how often the statement at hand runs
        self.copies = 1.0  # how often it is in the machine code
        self.is_complete = True
        self.tensor_bytes: dict[str, float] = {}
        self.read: set[str] = set()
        self._written: set[str] = set()
        self._updated: set[str] = set()
        self._sums: dict[str, float] = collections.defaultdict(float)
        self._traffic: dict[str, float] = collections.defaultdict(float)
        self._lives: list[Life] = []
        self._loops: list[Loop] = []
        self._open = [Loop(1, 1, 0, 0)]
        self._heaviest: dict[str, tuple[float, dict[str, float]]] = {}
        self._clock = 0

    def add(self, name: str, amount: float) -> None:
        self._sums[name] += amount * self.weight

    def _raise_to(self, name: str, amount: float) -> None:
        self._sums[name] = max(self._sums[name], amount)

    def _describe_heaviest(self, kind: str, amount: float, **counts: float) -> None:
        if kind not in self._heaviest or amount * self.weight > self._heaviest[kind][0]:
            self._heaviest[kind] = amount * self.weight, counts

    def use(self, tile: Tile) -> None:
        if tile.life:
            tile.life.used = self._clock + 1
            tile.life.is_computed_with = True

    def hold(self, tile: Tile) -> Tile:
        self._clock += 1
        if tile.shape:
            is_address = bool(tile.targets) or not tile.is_data
            size = tile.numel * (item_bytes(tile.dtype) if is_address else max(2, item_bytes(tile.dtype)))
            tile.life = Life(self._clock, self._clock, size, is_address, tile.after_dot)
            self._lives.append(tile.life)
        return tile

    def compute(self, result: Tile, *operands: Tile, kind: str = "simple") -> Tile:
        if not result.shape:
            self._sums["scalar_operations"] += self.weight
            return result
        for operand in operands:
            self.use(operand)
        elements = result.numel
        self.add("tile_operations", 1)
        self.add(f"{kind}_elements" if result.is_data or kind != "simple" else "index_elements", elements)
        self._sums["code_elements"] += elements * self.copies
        return self.hold(result)

    def access(self, kind: str, pointers: Tile, mask: Tile | None, is_bulk: bool) -> int:
        """`kind` is load, store or atomic. Gives the bytes that a thread moves at once."""
        (self._written if kind == "store" else self.read).update(pointers.targets)
        self._updated.update(pointers.targets if kind == "atomic" else ())
        self.is_complete &= bool(pointers.targets)
        rank, item = len(pointers.shape), item_bytes(pointers.dtype.element_ty)
        axes = padded(mask.mask if mask and len(mask.shape) <= rank else None, rank, UNMASKED)
        steps = steps_of(pointers, rank)
        sizes = [1 if steps[i] == 0 else pointers.shape[i] * axes[i].share for i in range(rank)]
        moved, run = math.prod(sizes) * item, max(item, contiguous_bytes(pointers, sizes))
        along = contiguous_axis(pointers)
        width = item * (min(pointers.divisor, pointers.shape[along], axes[along].run) if along else 1)
        width = min(width, WIDEST_ACCESS_BYTES)
        self.add(f"{kind}_bytes", moved)
        self.add(f"{kind}s", 1)
        self.add("padded_bytes", pointers.numel * item)
        self.add("sectors" if kind == "load" else "stored_sectors", moved / run * math.ceil(run / SECTOR_BYTES))
        self.add("lines", moved / run * math.ceil(run / LINE_BYTES))
        self.add("bulk_bytes" if is_bulk else "accesses", moved if is_bulk else pointers.numel * item / width)
        self._open[-1].accesses += 0 if is_bulk else pointers.numel * item / width
        self._describe_heaviest("access", moved, run_bytes=run, access_bytes=width, access_elements=pointers.numel)
        for target in pointers.targets:
            self._traffic[target] += moved * self.weight
        self.use(pointers)
        if mask:
            self.use(mask)
        if kind != "store":
            self._open[-1].round_trips = max(self._open[-1].round_trips, pointers.round_trips + 1)
        return int(width)

    def loaded(self, tile: Tile, width: int) -> Tile:
        if life := self.hold(tile).life:
            life.is_loaded, life.loop, life.size = True, self._open[-1], tile.numel * item_bytes(tile.dtype)
            life.can_prefetch = width >= NARROWEST_PREFETCH_BYTES
        return tile

    def dot(self, a: Tile, b: Tile, result: Tile, is_exact: bool) -> Tile:
        *_, m, n = result.shape
        k, item = a.shape[-1], item_bytes(a.dtype)
        flops = 2 * result.numel * k
        self.add("exact_flops" if is_exact else "dot_flops", flops)
        self.add("dots", 1)
        self.add("operand_bytes", (a.numel + b.numel) * item)
        self._describe_heaviest("dot", flops, dot_m=m, dot_n=n, dot_k=k, dot_item_bytes=item)
        self._raise_to("largest_operand_bytes", (a.numel + b.numel) * item)
        self._raise_to("accumulator_elements", result.numel)
        self._sums["code_dots"] += self.copies
        self._sums["chained_dots"] += a.after_dot or b.after_dot
        self._open[-1].last_dot = self._clock + 1
        for side, operand, inner_axis in ("left", a, -1), ("right", b, -2):
            if operand.along not in (None, inner_axis):
                self.add("crosswise_operand_bytes", operand.numel * item)
            if life := operand.life:
                life.used, life.is_multiplied = self._clock + 1, True
                is_direct = life.is_loaded and life.can_prefetch and life.size == operand.numel * item
                self.add(f"computed_{side}_bytes", 0 if is_direct else operand.numel * item)
        return self.hold(result)

    def reduce(self, kind: str, tile: Tile, axis: int | None, result: Tile) -> Tile:
        """`kind` is reduction or scan."""
        self.add(f"{kind}s", 1)
        self.add(f"{kind}_elements", tile.numel)
        length = tile.numel if axis is None else tile.shape[axis]
        is_along = axis is None or (axis - (tile.along or -1)) % len(tile.shape) == 0
        if length > 1:
            self.add("reduced_rows" if is_along else "reduced_columns", tile.numel / length)
        if not is_along:
            self._describe_heaviest("column", tile.numel, column_length=length)
        self._describe_heaviest("reduction", tile.numel, reduced_length=length, reduces_along=is_along)
        self.use(tile)
        return self.hold(result)

    @contextlib.contextmanager
    def loop(self, trips: float, stages: int) -> Iterator[None]:
        weight = self.weight
        self.weight *= trips
        loop = Loop(trips, self.weight, stages, self._clock)
        self._open[-1].is_innermost = False
        self._open.append(loop)
        self._loops.append(loop)
        try:
            yield
        finally:
            self._open.pop()
            self.weight = weight
        held = 0.0
        for life in self._lives:
            if life.born <= loop.start < life.used:
                life.is_whole = True
                held += 0 if life.is_address or self._is_shared(life) else life.size
                if not life.is_replaced:
                    life.used = self._clock + 1
        self._raise_to("held_bytes", held)

    def carry(self, old: Tile, new: Tile) -> None:
        """A loop's variable, before and after a trip."""
        if old.targets != new.targets:
            self.read |= old.targets | new.targets
        if old.life and new.life and old.life is not new.life:
            old.life.is_replaced = True
            new.life.used, new.life.is_whole = self._clock + 1, True

    @staticmethod
    def _is_shared(life: Life) -> bool:
        """A tile that goes from memory straight into a product never passes through registers."""
        return life.can_prefetch and life.is_multiplied and not life.is_computed_with

    def _peak(self, lives: list[Life]) -> float:
        changes = [0.0] * (self._clock + 2)
        for life in lives:
            changes[life.born] += life.size
            changes[max(life.used, life.born + 1)] -= life.size
        return max(itertools.accumulate(changes))

    def _pipelined_bytes(self, loop: Loop) -> float:
        """The compiler fetches ahead what leads to a product, and everything if the loop names its stages."""
        lives = (life for life in self._lives if life.loop is loop and life.can_prefetch)
        return sum(life.size for life in lives if life.born < loop.last_dot or loop.stages > 1)

    def counts(self, programs: float) -> dict[str, float]:
        data = [life for life in self._lives if not life.is_address]
        counts = dict(self._sums)
        for _, heaviest in self._heaviest.values():
            counts |= heaviest
        counts["live_bytes"] = self._peak([life for life in data if not self._is_shared(life)])
        counts["whole_bytes"] = self._peak([life for life in data if life.is_whole and not self._is_shared(life)])
        counts["live_operand_bytes"] = self._peak([life for life in data if self._is_shared(life)])
        counts["live_address_bytes"] = self._peak([life for life in self._lives if life.is_address])
        counts["largest_tile_bytes"] = max((life.size for life in data), default=0)
        counts["footprint_bytes"] = sum(
            min(moved * programs, self.tensor_bytes.get(name, math.inf)) for name, moved in self._traffic.items()
        )
        counts["trips"] = sum(loop.runs for loop in self._loops)
        counts["round_trips"] = sum(loop.runs * loop.round_trips for loop in self._open + self._loops)
        main = self._open[0]
        if self._loops:
            main = max(self._loops, key=lambda loop: (loop.is_innermost, loop.runs))
            counts["main_trips"], counts["loop_stages"] = main.trips, main.stages
            counts["pipelined_bytes"] = max(self._pipelined_bytes(loop) for loop in self._loops if loop.is_innermost)
        counts["trip_bytes"] = sum(life.size for life in data if life.loop is main)
        counts["trip_accesses"] = main.accesses
        counts["atomic_footprint_bytes"] = sum(self.tensor_bytes.get(name, 0) for name in self._updated)
        return {name: float(count) for name, count in counts.items() if count and math.isfinite(count)}

    def only_written(self) -> frozenset[str]:
        return frozenset(self._written - self.read if self.is_complete else ())
