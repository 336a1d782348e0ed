"""Pickles Triton functions with all that they refer to, so that a worker need not import the program or PyTorch."""

from __future__ import annotations

import ast
import dis
import importlib
import marshal
import pickle
import sys
import sysconfig
import threading
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import IO, Any

import triton.language
from triton.runtime import jit

_JitCallable: Any = getattr(jit, "JITCallable", jit.JITFunction)
# What only a launch uses, or cannot travel.
_LEFT_BEHIND = {"device_caches", "pre_run_hooks", "launch_metadata", "used_global_vals", "kernel"}
_LEFT_BEHIND |= {"fn", "__globals__", "_hash_lock", "compile", "CompiledKernel", "ASTSource"}
_DEEPEST_MODULE_PATH = 4


def _worker_has(module: str | None) -> bool:
    package = (module or "__main__").partition(".")[0]
    path = getattr(sys.modules.get(package), "__file__", None) or ""
    is_standard = path.startswith(sysconfig.get_path("stdlib")) and "-packages" not in path
    return package in ("triton", __package__) or package in sys.builtin_module_names or is_standard


def _look_up(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


class _Part:
    """A module of the program's, cut down to the attributes that a function names."""

    def __init__(self, module: ModuleType, attributes: set[str], depth: int) -> None:
        self.name = module.__name__
        named = attributes & vars(module).keys() if depth < _DEEPEST_MODULE_PATH else set()
        self.members = {name: _cut_down(vars(module)[name], attributes, depth + 1) for name in named}

    def __reduce__(self) -> tuple[Any, ...]:
        return ModuleType, (self.name,), self.members


def _cut_down(value: Any, attributes: set[str], depth: int = 0) -> Any:
    is_programs = isinstance(value, ModuleType) and not _worker_has(value.__name__)
    return _Part(value, attributes, depth) if is_programs else value


def _new_function(code: bytes, module: str) -> FunctionType:
    loaded = marshal.loads(code)
    scope = {"__name__": module, "__builtins__": __builtins__}
    return FunctionType(loaded, scope, closure=tuple(CellType() for _ in loaded.co_freevars))


def _fill_function(function: Any, state: tuple[dict[str, Any], list[Any], dict[str, Any]]) -> None:
    scope, cells, fields = state
    function.__globals__.update(scope)
    for cell, contents in zip(function.__closure__ or (), cells, strict=True):
        cell.cell_contents = contents
    for name, value in fields.items():
        setattr(function, name, value)


class _ByValue:
    def __init__(self, function: Any, names: set[str], attributes: set[str]) -> None:
        scope = function.__globals__
        names = names & scope.keys()
        self._scope = {name: _cut_down(scope[name], attributes) for name in names}
        # Triton 3.3 takes a global for a constant by its annotation.
        self._scope["__annotations__"] = {k: v for k, v in scope.get("__annotations__", {}).items() if k in names}
        self._cells = [_cut_down(cell.cell_contents, attributes) for cell in function.__closure__ or ()]
        self._function = function

    def __reduce__(self) -> tuple[Any, ...]:
        function = self._function
        fields = {name: getattr(function, name) for name in ("__name__", "__qualname__", "__module__")}
        fields.update(vars(function), __defaults__=function.__defaults__, __kwdefaults__=function.__kwdefaults__)
        arguments = marshal.dumps(function.__code__), function.__globals__.get("__name__", "")
        return _new_function, arguments, (self._scope, self._cells, fields), None, None, _fill_function


def _fill_jit(function: Any, state: dict[str, Any]) -> None:
    vars(function).update(state, __globals__=state["fn"].__globals__, _hash_lock=threading.RLock())
    vars(function).update(used_global_vals={}, launch_metadata=None)


def _reduce_jit(function: Any) -> tuple[Any, ...]:
    nodes = list(ast.walk(function.parse()))
    names = {node.id for node in nodes if isinstance(node, ast.Name)} - set(function.fn.__code__.co_varnames)
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    state = {name: value for name, value in vars(function).items() if name not in _LEFT_BEHIND}
    # With the program's own hash, the code goes where the program will look for it.
    state.update(hash=function.cache_key, fn=_ByValue(function.fn, names, attributes))
    return object.__new__, (type(function),), state, None, None, _fill_jit


class _Pickler(pickle.Pickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        types = vars(triton.language).items()
        # Kernels may compare types with `is`.
        self._type_names = {id(value): name for name, value in types if isinstance(value, triton.language.dtype)}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return importlib.import_module, (value.__name__,)
        if id(value) in self._type_names:
            return _look_up, ("triton.language", self._type_names[id(value)])
        if isinstance(value, _JitCallable):
            module = value.fn.__module__
            if _worker_has(module) and getattr(sys.modules[module], value.__name__, None) is value:
                return _look_up, (module, value.__name__)
            return _reduce_jit(value)
        if isinstance(value, FunctionType) and not _worker_has(value.__module__):
            used = [(each.opname, each.argval) for each in _instructions(value.__code__)]
            names = {name for operation, name in used if operation == "LOAD_GLOBAL"}
            attributes = {name for operation, name in used if operation in ("LOAD_ATTR", "LOAD_METHOD")}
            return _ByValue(value, names, attributes).__reduce__()
        if hasattr(type(value), "data_ptr"):
            raise pickle.PicklingError("a kernel refers to a tensor")
        return NotImplemented


def ship(value: object, file: IO[bytes]) -> None:
    _Pickler(file).dump(value)
