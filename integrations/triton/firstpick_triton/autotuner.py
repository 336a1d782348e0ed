"""Replaces `Autotuner.run`, and nothing else, so that the objects keep the type and the fields that others know."""

from __future__ import annotations

import atexit
import functools
import os
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from firstpick_triton import say

if TYPE_CHECKING:
    from firstpick_triton.session import Session

_KNOWN_VERSIONS = ("3.3", "3.4", "3.5", "3.6")


class Process:
    """Starts a session at the first call that needs one, and afresh in a forked child."""

    def __init__(self) -> None:
        self.searches: dict[tuple[int, Any], Any] = {}  # by the tuner's id and its key, until they are settled
        self.session: Session | None = None
        self._stands_aside = False
        self._starting = threading.Lock()
        atexit.register(self._close)
        os.register_at_fork(after_in_child=self._forget)

    def _close(self) -> None:
        if self.session is not None:
            self.session.close()

    def _forget(self) -> None:
        if self.session is not None:
            self.session.disown()
        self.session, self._starting = None, threading.Lock()
        self.searches.clear()

    def _start(self) -> None:
        try:
            from firstpick_triton.session import Session

            self.session = Session(self.searches)
        except Exception as error:
            self._stands_aside = True
            say(f"Triton is left to tune its kernels itself: {error!r}")

    def choose(self, tuner: Any, key: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The configuration to launch, or None to leave this call to Triton."""
        torch = sys.modules.get("torch")
        if self._stands_aside or torch is None or torch.compiler.is_compiling():
            return None
        if self.session is None:
            with self._starting:
                if self.session is None and not self._stands_aside:
                    self._start()
        if self.session is None:
            return None
        # Between the graphs of a compiled function, Dynamo would try to compile each of our functions.
        if "torch._dynamo" in sys.modules:
            return self.session.choose_untraced(tuner, key, args, kwargs)
        return self.session.choose(tuner, key, args, kwargs)


def _replacement(stock_run: Callable[..., Any], process: Process) -> Callable[..., Any]:
    searches = process.searches

    # A settled launch takes this path alone. It does what Triton's does, with the same key, and a little less work.
    @functools.wraps(stock_run)
    def run(self: Any, *args: Any, **kwargs: Any) -> Any:
        names = self.arg_names
        if len(self.configs) > 1:
            named = dict(zip(names, args, strict=False))
            named.update(kwargs)
            parts = [named[name] for name in self.keys if name in named and name in names]
            parts += [str(value.dtype) for name, value in named.items() if hasattr(value, "dtype") and name in names]
            key = tuple(parts)
            if key in self.cache and not (searches and (id(self), key) in searches):
                config = self.cache[key]
            elif (config := process.choose(self, key, args, kwargs)) is None:
                return stock_run(self, *args, **kwargs)
        else:
            config = self.configs[0]
        self.best_config = config
        if config.pre_hook is not None:
            config.pre_hook({**dict(zip(names, args, strict=False)), **kwargs, **config.all_kwargs()})
        return self.fn.run(*args, **kwargs, **config.all_kwargs())

    return run


def _announcer(autotuner: Any, version: str) -> Callable[..., Any]:
    """PyTorch imports Triton for programs that tune nothing, so an unknown version is named only once it matters."""
    stock_run = autotuner.run

    def run(self: Any, *args: Any, **kwargs: Any) -> Any:
        autotuner.run = stock_run
        say(f"Triton is left to tune its kernels itself: version {version} is not one of {', '.join(_KNOWN_VERSIONS)}")
        return stock_run(self, *args, **kwargs)

    return run


def take_over(autotuner: Any, version: str) -> None:
    if hasattr(autotuner.run, "firstpick"):
        return
    known = ".".join(version.split(".")[:2]) in _KNOWN_VERSIONS
    process = Process()
    run: Any = _replacement(autotuner.run, process) if known else _announcer(autotuner, version)
    run.firstpick = process
    autotuner.run = run
