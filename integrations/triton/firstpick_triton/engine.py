"""libfirstpick_triton.so, which holds the ranker, the Selectors and the Store. tuning.h describes its requests."""

from __future__ import annotations

import ctypes
import json
import subprocess
from pathlib import Path
from typing import Any

from firstpick_triton import say

_FOLDER = Path(__file__).absolute().parents[2]


def write_report(kernels: list[str], page: str) -> None:
    # The MIOpen shim has the page itself if it has seen a convolution.
    if Path(page + ".problems").exists():
        page = page.removesuffix(".html") + ".triton.html"
    built = _FOLDER / "firstpick"
    program = built if built.is_file() else _FOLDER.parents[1] / "bin/firstpick"
    subprocess.run([program, "explain", "--triton", ",".join(kernels), "--html", page], stdout=subprocess.DEVNULL)


class Engine:
    """Not safe for concurrent use."""

    def __init__(self) -> None:
        # Its calls are short, and letting go of the interpreter's lock could cost a whole time slice.
        self._library = ctypes.PyDLL(str(_FOLDER / "libfirstpick_triton.so"))
        self._library.firstpick_triton_open.restype = ctypes.c_void_p
        self._library.firstpick_triton_ask.restype = ctypes.c_char_p
        self._handle = ctypes.c_void_p(self._library.firstpick_triton_open())

    def ask(self, request: str, **fields: object) -> dict[str, Any]:
        text = json.dumps({"request": request, **fields}, allow_nan=False).encode()
        answer: dict[str, Any] = json.loads(self._library.firstpick_triton_ask(self._handle, text))
        for note in answer.get("notes", ()):
            say(note)
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer


class Selector:
    """The engine's Selector for one key, and its latest answer. Configurations are named by their places."""

    order: list[int]  # the pick first
    trials: list[int]
    witnesses: list[int]
    compared: list[bool]
    times_ms: list[float | None]
    is_final: bool
    wants_counts: bool

    def __init__(self, engine: Engine, **task: object) -> None:
        self._engine = engine
        self._id = engine.ask("begin", **task)["id"]
        self.tell("look")

    def tell(self, event: str, **fields: object) -> None:
        vars(self).update(self._engine.ask(event, id=self._id, **fields))
