"""firstpick_c.h through ctypes, which lets go of the interpreter's lock for every call."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from ctypes import c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

from firstpick._errors import BadInput, error_for

_PREFIX = os.path.join(os.path.dirname(os.path.abspath(__file__)), "prefix")
PROGRAM = os.path.join(_PREFIX, "bin/firstpick")
SHIM = os.path.join(_PREFIX, "lib/firstpick/libfirstpick_miopen.so")

library = ctypes.CDLL(os.path.join(_PREFIX, "lib/libfirstpick.so.1"))
library.firstpick_version.restype = c_char_p

_ROWS_AT_A_TIME = 2048
TEXT, JSON = 0, 1
SOURCES = ("user-db", "system-db", "model", "rule")
Warn = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
_Texts = ctypes.POINTER(c_char_p)


class COptions(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("device", c_char_p),
        ("catalog", c_char_p),
        ("miopen_version", c_char_p),
        ("rule_folders", _Texts),
        ("databases", _Texts),
        ("model_file", c_char_p),
        ("no_databases", c_int32),
        ("no_model", c_int32),
        ("read_environment", c_int32),
        ("gpu", c_int32),
        ("backend", c_char_p),
        ("plugin_path", _Texts),
        ("cache_folder", c_char_p),
        ("native_context", c_void_p),
        ("native_device", c_void_p),
        ("warn", Warn),
        ("warn_context", c_void_p),
    ]


class CLimits(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("max_workspace_bytes", c_int64),
        ("limit_workspace", c_int32),
        ("deterministic", c_int32),
        ("no_compile", c_int32),
        ("measured_only", c_int32),
        ("excluded", _Texts),
    ]


class CBatch(ctypes.Structure):
    _fields_ = [("keys", c_char_p), ("rows", c_void_p), ("row_count", c_size_t), ("row_size", c_size_t)]


class CRow(ctypes.Structure):
    """With the fields of its solution in line."""

    _fields_ = [
        *((name, c_size_t) for name in ("position", "problem", "rank")),
        ("confidence", c_double),
        ("borrowed_from", c_void_p),
        ("size", c_size_t),
        ("solver", c_void_p),
        ("algorithm", c_void_p),
        ("id", c_int64),
        ("workspace_bytes", c_int64),
        *((name, c_double) for name in ("time_ms", "time_low_ms", "time_high_ms")),
        ("source", c_int32),
        ("needs_compile", c_int32),
        ("config", c_void_p),
    ]


def columns(batch: CBatch) -> Iterator[tuple[str, Sequence[Any]]]:
    """Each field of many rows at a time, so that no Python code runs for a row and the rows stay in the cache."""
    for first in range(0, batch.row_count, _ROWS_AT_A_TIME):
        size = min(_ROWS_AT_A_TIME, batch.row_count - first) * batch.row_size
        rows = memoryview((ctypes.c_char * size).from_address(batch.rows + first * batch.row_size)).cast("B")
        kind: Any
        for name, kind, *_ in CRow._fields_:
            yield name, rows[getattr(CRow, name).offset :].cast(kind._type_)[:: batch.row_size // ctypes.sizeof(kind)]


def version() -> str:
    return str(library.firstpick_version().decode())


def call(name: str, *arguments: object) -> None:
    """Calls a function whose last parameter is the error, and raises that."""
    message = ctypes.create_string_buffer(1024)
    if status := library["firstpick_" + name](*arguments, message):
        raise error_for(status, message.value.decode(errors="replace"))


def call_for_text(name: str, *arguments: object) -> str:
    text = c_char_p()
    call(name, *arguments, ctypes.byref(text))
    try:
        return (text.value or b"").decode(errors="replace")
    finally:
        library.firstpick_destroy_text(text)


def c_texts(texts: Sequence[str]) -> "ctypes.Array[c_char_p]":
    """A list that ends with a null pointer."""
    encoded: list[Any] = os.fsencode("\0".join(texts)).split(b"\0") if texts else []
    if len(encoded) != len(texts):
        raise BadInput("a text holds a zero byte")
    array = (c_char_p * (len(encoded) + 1))()
    array[:-1] = encoded
    return array


class Problem(c_void_p):
    """A key, or a driver command for one direction, as the library has read it."""

    def __init__(self, text: str) -> None:
        call("parse_problem", c_texts([text])[0], ctypes.byref(self))

    def __del__(self) -> None:
        library.firstpick_destroy_problem(self)

    def key(self) -> str:
        return call_for_text("get_key", self)
