"""Walks a kernel's syntax tree once: each loop's body for one trip in the middle, and both sides of each branch."""

import ast
import builtins
import functools
import math
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import triton.language as tl

from firstpick_triton.work_language import Language, Range, unwrapped
from firstpick_triton.work_tile import Operator, Tile, Window, as_tile, first_of, rearranged

_OPERATORS: dict[type, Operator] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow, ast.LShift: operator.lshift,
    ast.RShift: operator.rshift, ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor,
    ast.And: operator.and_, ast.Or: operator.or_, ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt,
    ast.GtE: operator.ge, ast.Eq: operator.eq, ast.NotEq: operator.ne,
}  # fmt: skip
_BUILTINS = {"range": "range", "min": "minimum", "max": "maximum", "print": "print"}
# A longer static_range is walked once, as a loop is.
_MOST_UNROLLED = 4
_MOST_STATEMENTS = 4000
_USUAL_WHILE_TRIPS = 4


class _TooLong(Exception):
    pass


@functools.lru_cache(maxsize=512)
def _definition(source: str) -> ast.FunctionDef:
    definition = ast.parse(source).body[0]
    assert isinstance(definition, ast.FunctionDef)
    return definition


class Walk:
    """One call of one function."""

    def __init__(self, function: Any, scope: dict[str, Any], language: Language, caller: "Walk | None" = None) -> None:
        self._function = function
        self._scope = scope
        self._language = language
        self._tally = language.tally
        self._root: Walk = caller._root if caller else self
        self._statements = 0
        self._result: Any = None

    def run(self) -> Any:
        weight = self._tally.weight
        self._block(_definition(self._function.src).body)
        self._tally.weight = weight
        return self._result

    def _block(self, statements: list[ast.stmt]) -> bool:
        """Whether it surely returns."""
        for statement in statements:
            self._root._statements += 1
            if self._root._statements > _MOST_STATEMENTS:
                raise _TooLong
            try:
                if _STATEMENTS[type(statement)](self, statement):
                    return True
            except (_TooLong, RecursionError):
                raise
            except Exception:
                # The other statements still tell much.
                self._tally.is_complete = False
                self._tally.add("unread_statements", 1)
        return False

    def _bind(self, target: Any, value: Any) -> None:
        if type(target) is ast.Name:
            self._scope[target.id] = value
        else:
            for each, item in zip(target.elts, value, strict=True):
                self._bind(each, item)

    def _assign(self, node: ast.Assign) -> None:
        value = self._value(node.value)
        for target in node.targets:
            self._bind(target, value)

    def _annotated(self, node: ast.AnnAssign) -> None:
        self._bind(node.target, self._value(node.value))

    def _augmented(self, node: ast.AugAssign) -> None:
        op = _OPERATORS[type(node.op)]
        old = self._value(node.target)
        call = node.value
        if (
            op is operator.add
            and type(call) is ast.Call
            and getattr(call.func, "attr", "") == "dot"
            and type(old) is Tile
        ):
            # The compiler makes the sum the product's accumulator.
            self._bind(node.target, self._call(call, acc=old))
        else:
            self._bind(node.target, self._language.binary(op, old, self._value(call)))

    def _expression(self, node: ast.Expr) -> None:
        self._value(node.value)

    def _return(self, node: ast.Return) -> bool:
        self._result = self._merged(self._value(node.value), self._result) if node.value else None
        return True

    def _merged(self, likely: Any, other: Any) -> Any:
        """What is left of two values of which the kernel chooses one as it runs."""
        if likely is other or other is None:
            return likely
        if type(likely) is Window and type(other) is Window:
            return replace(likely, base=self._merged(likely.base, other.base))
        if type(likely) is Tile:
            is_wider = type(other) is Tile and not other.targets <= likely.targets
            return replace(likely, targets=likely.targets | other.targets) if is_wider else likely
        if isinstance(likely, tuple):
            return tuple(map(self._merged, likely, other))
        return as_tile(likely) if isinstance(likely, int | float) else likely

    def _if(self, node: ast.If) -> bool:
        test = self._value(node.test)
        if type(test) is not Tile:
            return self._block(node.body if test else node.orelse)
        # Programs that leave at once cost little, so the one that is walked stays.
        chance = 0.0 if type(node.body[0]) is ast.Return else 0.5 if test.first is None else float(bool(test.first))
        weight, before = self._tally.weight, self._scope
        going_on = []
        for body, share in (node.body, chance), (node.orelse, 1 - chance):
            self._scope, self._tally.weight = dict(before), weight * share
            if not self._block(body):
                going_on.append((self._tally.weight, self._scope))
        if not going_on:
            return True
        self._tally.weight = sum(share for share, _ in going_on)
        going_on.sort(key=lambda branch: -branch[0])
        likely, other = going_on[0][1], going_on[-1][1]
        self._scope = other | {name: self._merged(value, other.get(name)) for name, value in likely.items()}
        return False

    def _trip(self, body: list[ast.stmt], trips: float, stages: int) -> None:
        # What the body assigns is no constant in its later trips.
        for name in _assigned(body[0], *body[1:]):
            if isinstance(self._scope.get(name), int | float):
                self._scope[name] = as_tile(self._scope[name])
        before = dict(self._scope)
        with self._tally.loop(trips, stages):
            self._block(body)
            for name, old in before.items():
                new = self._scope[name]
                if new is not old and type(new) is Tile and type(old) is Tile:
                    self._tally.carry(old, new)
                elif new is not old and type(new) is Window and type(old) is Window:
                    self._tally.carry(old.base, new.base)

    def _for(self, node: ast.For) -> None:
        loop: Range = self._value(node.iter)
        start, stop, step = first_of(loop.start), first_of(loop.stop), first_of(loop.step) or 1
        extent = math.copysign(self._language.unknown_extent, step) if None in (start, stop) else stop - start
        if type(loop.start) is Tile and stop is not None and start is not None and 0 < start < step:
            extent = stop  # programs take turns, and the first has the most
        trips = max(0, math.ceil(extent / step))
        if loop.is_unrolled and trips <= _MOST_UNROLLED:
            for index in range(start, stop, step):
                self._bind(node.target, index)
                self._block(node.body)
            return
        divisor = min(as_tile(loop.start).divisor, as_tile(loop.step).divisor)
        middle = None if start is None else start + max(0, trips - 1) // 2 * step
        self._bind(node.target, Tile((), tl.int32, middle, (), divisor))
        copies = self._tally.copies
        self._tally.copies *= trips if loop.is_unrolled else 1
        self._trip(node.body, trips, loop.stages)
        self._tally.copies = copies

    def _while(self, node: ast.While) -> None:
        test, trips = node.test, float(_USUAL_WHILE_TRIPS)
        self._value(test)
        # A counter that walks to a bound tells the trips.
        if type(test) is ast.Compare and type(test.left) is ast.Name:
            for statement in node.body:
                if type(statement) is ast.AugAssign and getattr(statement.target, "id", "") == test.left.id:
                    at, end, step = (
                        first_of(self._known(n)) for n in (test.left, test.comparators[0], statement.value)
                    )
                    extent = self._language.unknown_extent if None in (at, end) else end - at
                    trips = math.ceil(abs(extent / step)) if step else trips
        self._trip(node.body, trips, 0)

    def _known(self, node: ast.expr) -> Any:
        try:
            return self._value(node)
        except AttributeError:
            return None

    def _with(self, node: ast.With) -> bool:
        return self._block(node.body)

    def _value(self, node: Any) -> Any:
        return _EXPRESSIONS[type(node)](self, node)

    def _name(self, node: ast.Name) -> Any:
        name = node.id
        if name in self._scope:
            return self._scope[name]
        code = self._function.fn
        if name in code.__code__.co_freevars:
            return unwrapped(code.__closure__[code.__code__.co_freevars.index(name)].cell_contents)
        return unwrapped(code.__globals__[name]) if name in code.__globals__ else getattr(builtins, name)

    def _attribute(self, node: ast.Attribute) -> Any:
        owner = self._value(node.value)
        if type(owner) is Tile and node.attr == "T":
            return self._language.tl_permute(owner)
        if node.attr == "value" and not hasattr(owner, "value"):
            return owner  # a constexpr, which is unwrapped already
        return unwrapped(getattr(as_tile(owner) if isinstance(owner, int | float) else owner, node.attr))

    def _binary(self, node: ast.BinOp) -> Any:
        return self._language.binary(_OPERATORS[type(node.op)], self._value(node.left), self._value(node.right))

    def _compare(self, node: ast.Compare) -> Any:
        (op,), (comparator,) = node.ops, node.comparators
        left, right = self._value(node.left), self._value(comparator)
        if type(op) in (ast.Is, ast.IsNot) or left is None or right is None:
            return (left is right) == (type(op) in (ast.Is, ast.Eq))
        if type(op) in (ast.In, ast.NotIn):
            return (left in right) == (type(op) is ast.In)
        return self._language.binary(_OPERATORS[type(op)], left, right)

    def _boolean(self, node: ast.BoolOp) -> Any:
        result = value = None
        for operand in node.values:
            value = self._value(operand)
            if type(value) is Tile:
                result = value if result is None else self._language.binary(_OPERATORS[type(node.op)], result, value)
            elif bool(value) == (type(node.op) is ast.Or):
                return value
        return value if result is None else result

    def _unary(self, node: ast.UnaryOp) -> Any:
        value, kind = self._value(node.operand), type(node.op)
        if kind is ast.UAdd:
            return value
        if kind is ast.USub:
            return self._language.binary(operator.sub, 0, value)
        if type(value) is Tile:
            return self._language.binary(
                operator.eq if value.dtype is tl.int1 or kind is ast.Not else operator.xor, value, 0
            )
        return not value if kind is ast.Not else ~value

    def _choice(self, node: ast.IfExp) -> Any:
        test = self._value(node.test)
        if type(test) is not Tile:
            return self._value(node.body if test else node.orelse)
        values = self._value(node.body), self._value(node.orelse)
        return self._merged(*(values if test.first is None or test.first else values[::-1]))

    def _subscript(self, node: ast.Subscript) -> Any:
        owner, index = self._value(node.value), self._value(node.slice)
        if type(owner) is not Tile:
            # Only one of the items that a long static_range goes through is seen.
            self._tally.is_complete &= type(index) is not Tile
            return unwrapped(owner[index])
        old = iter(range(len(owner.shape)))
        axes = [None if item is None else next(old, None) for item in (index if type(index) is tuple else [index])]
        return rearranged(owner, [*axes, *old])

    def _slice(self, node: ast.Slice) -> slice:
        return slice(*(part and self._value(part) for part in (node.lower, node.upper, node.step)))

    def _items(self, nodes: list[ast.expr]) -> list[Any]:
        items = []
        for node in nodes:
            items += self._value(node.value) if type(node) is ast.Starred else [self._value(node)]
        return items

    def _call(self, node: ast.Call, **kwargs: Any) -> Any:
        args = self._items(node.args)
        kwargs |= {str(keyword.arg): self._value(keyword.value) for keyword in node.keywords}
        if type(node.func) is ast.Attribute:
            owner, name = self._value(node.func.value), node.func.attr
            if isinstance(owner, Tile | Window | int | float):
                return self._language.call(name, [owner, *args], kwargs)
            function = unwrapped(getattr(owner, name))
        else:
            function = self._value(node.func)
        is_kernel = hasattr(function, "src") and hasattr(function, "params")
        plain = function.fn if is_kernel else function
        name, module = getattr(plain, "__name__", ""), getattr(plain, "__module__", None) or ""
        if module == "builtins" and name in _BUILTINS:
            name = _BUILTINS[name]
            if name in ("minimum", "maximum"):
                return functools.reduce(lambda a, b: self._language.call(name, [a, b], {}), args)
            return self._language.call(name, args, kwargs)
        is_triton = module == "triton" or module.startswith("triton.")
        is_extern = "libdevice" in module or ".extra." in module
        if is_triton and not is_extern and self._language.knows(name):
            return self._language.call(name, args, kwargs)
        if is_kernel:
            scope = {parameter.name: unwrapped(parameter.default) for parameter in function.params}
            scope |= dict(zip(function.arg_names, args, strict=False)) | kwargs
            return Walk(function, scope, self._language, self).run()
        if is_extern or getattr(function, "__triton_builtin__", False):
            return self._language.call("" if is_extern else name, args, kwargs)
        if name in ("int", "float") and type(args[0]) is Tile:
            return args[0]
        return unwrapped(function(*args, **kwargs))


@functools.lru_cache(maxsize=2048)
def _assigned(*statements: ast.stmt) -> frozenset[str]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return frozenset(node.id for node in nodes if type(node) is ast.Name and type(node.ctx) is ast.Store)


_STATEMENTS: dict[type, Callable[[Walk, Any], bool | None]] = {
    ast.Assign: Walk._assign,
    ast.AnnAssign: Walk._annotated,
    ast.AugAssign: Walk._augmented,
    ast.Expr: Walk._expression,
    ast.Return: Walk._return,
    ast.If: Walk._if,
    ast.For: Walk._for,
    ast.While: Walk._while,
    ast.With: Walk._with,
    ast.Pass: lambda *_: None,
    ast.Assert: lambda *_: None,
}
_EXPRESSIONS: dict[type, Callable[[Walk, Any], Any]] = {
    ast.Constant: lambda _, node: node.value,
    ast.JoinedStr: lambda *_: "",
    ast.Name: Walk._name,
    ast.Attribute: Walk._attribute,
    ast.BinOp: Walk._binary,
    ast.Compare: Walk._compare,
    ast.BoolOp: Walk._boolean,
    ast.UnaryOp: Walk._unary,
    ast.IfExp: Walk._choice,
    ast.Subscript: Walk._subscript,
    ast.Slice: Walk._slice,
    ast.Tuple: lambda walk, node: tuple(walk._items(node.elts)),
    ast.List: lambda walk, node: tuple(walk._items(node.elts)),
    ast.Call: Walk._call,
}
