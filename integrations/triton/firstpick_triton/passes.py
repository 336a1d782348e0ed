"""The forward passes that have run a kernel and still await their backward pass.

A checkpoint computes its forward pass again, and must get the same bits: another rounding can change a routing.
"""

from __future__ import annotations

import sys
import time
import weakref
from types import FrameType
from typing import Any

import torch

# A loop that keeps each output until the next is made always has a pass waiting, though no backward one will come.
_PATIENCE_SECONDS = 10


def _awaits_backward(holder: Any) -> bool:
    try:
        getattr(holder, "_raw_saved_tensors", None)
    except RuntimeError:  # the backward pass has freed them
        return False
    return True


def _enclosing_passes() -> tuple[list[Any], list[Any]]:
    """Objects that live as long as a pass can be computed again: those of checkpoints, and of other functions."""
    checkpoints: list[Any] = []
    functions: list[Any] = []
    top_hooks = getattr(torch._C._autograd, "_top_saved_tensors_default_hooks", None)  # since PyTorch 2.8
    if top_hooks and (hooks := top_hooks(True)) and "checkpoint" in getattr(hooks[1], "__qualname__", ""):
        checkpoints.append(hooks[1])
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        code = frame.f_code
        if code.co_name == "forward" and code.co_argcount > 0 and code.co_varnames[0] != "self":
            context = frame.f_locals.get(code.co_varnames[0])
            if isinstance(context, torch.autograd.function.FunctionCtx):
                (checkpoints if "checkpoint" in type(context).__name__.lower() else functions).append(context)
        elif not top_hooks and code.co_name == "checkpoint" and (steps := frame.f_locals.get("gen")):
            checkpoints.append(steps.gi_frame.f_locals["new_frame"])
        frame = frame.f_back
    return checkpoints, functions


class Passes:
    def __init__(self) -> None:
        self._checkpoints: weakref.WeakSet[Any] = weakref.WeakSet()
        self._functions: weakref.WeakKeyDictionary[Any, float] = weakref.WeakKeyDictionary()  # when each ran
        self._asked_at: float | None = None

    def note_launch(self) -> None:
        checkpoints, functions = _enclosing_passes()
        self._checkpoints.update(checkpoints)
        self._functions.update(dict.fromkeys(functions, time.monotonic()))

    def allow_a_switch(self, urgent: bool = False) -> bool:
        now = time.monotonic()
        asked_at = self._asked_at = self._asked_at or now
        waiting = [ran_at for context, ran_at in self._functions.items() if _awaits_backward(context)]
        out_of_patience = now - asked_at > _PATIENCE_SECONDS and min(waiting, default=now) > asked_at
        if any(map(_awaits_backward, self._checkpoints)) or (waiting and not urgent and not out_of_patience):
            return False
        self._asked_at = None
        return True
