"""Waits for the program to import Triton. Every Python under `exec` loads this, so it imports next to nothing."""

from __future__ import annotations

import sys

from firstpick_triton import say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_AUTOTUNER = "triton.runtime.autotuner"


def _take_over(module: ModuleType) -> None:
    try:
        from firstpick_triton.autotuner import take_over

        take_over(module.Autotuner, sys.modules["triton"].__version__)
    except Exception as error:
        say(f"Triton is left to tune its kernels itself: {error!r}")


class _Loader:
    """Stands in for the module's own loader until the module runs."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        _take_over(module)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != _AUTOTUNER:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target)
            if spec is not None:
                loader: Any = _Loader(spec)
                spec.loader = loader
                return spec
        return None


def install() -> None:
    if _AUTOTUNER in sys.modules:
        _take_over(sys.modules[_AUTOTUNER])
    elif not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())
