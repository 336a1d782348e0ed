"""python_path.c puts this folder on PYTHONPATH, so every Python under `firstpick exec` runs this file first."""

import os
import sys


def _run_the_programs_own() -> None:
    """Python runs only the first sitecustomize on its path, so this one hands over to the next."""
    from importlib.machinery import PathFinder

    here = os.path.dirname(os.path.abspath(__file__))
    folders = [os.path.abspath(folder) for folder in sys.path]
    later = [folder for folder in folders[folders.index(here) :] if folder != here]
    spec = PathFinder.find_spec(__name__, later)
    if spec is not None and spec.loader is not None:
        from importlib._bootstrap import module_from_spec  # importlib.util takes milliseconds to import

        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


if sys.version_info >= (3, 10):  # noqa: UP036 - any Python may run this
    from firstpick_triton import hook

    hook.install()
_run_the_programs_own()
