"""`exec` for a process that is already running."""

import ctypes
import importlib
import os
import pathlib
import shlex
import sys
import warnings
from typing import Literal

from firstpick._errors import Note, Unavailable
from firstpick._inputs import Path
from firstpick._library import SHIM
from firstpick._program import flags_of, run


def enable(policy: Literal["verify", "predict", "wait"] = "verify", report: Path | None = None) -> None:
    """Makes Triton and MIOpen run on firstpick's picks here and in child processes, as `firstpick exec` does.

    Call it before `import torch`, or whatever else loads MIOpen. Once that is loaded it raises `Unavailable`, whose
    message has the command to run. With `report`, that page is written at exit.
    """
    flags = flags_of({"policy": policy, "report": report})
    command = shlex.join(["firstpick", "exec", *flags, "--", *sys.orig_argv])
    loaded = pathlib.Path("/proc/self/maps").read_bytes()
    if b"/libfirstpick_miopen.so" not in loaded:
        # The loader binds a library's calls when it loads it, to the first library that has the name.
        if b"/libMIOpen" in loaded:
            raise Unavailable(f"MIOpen is already loaded. Call enable() before `import torch`, or run: {command}")
        if "jax" in sys.modules:
            warnings.warn(f"JAX looks MIOpen's functions up itself. For JAX, run: {command}", Note, stacklevel=2)
    variables = shlex.split(run(["exec", "--print-env", *flags], stacklevel=2).partition("\n#")[0])
    os.environ.update(variable.partition("=")[::2] for variable in variables)
    ctypes.CDLL(SHIM, ctypes.RTLD_GLOBAL)
    adapter = os.path.join(os.path.dirname(SHIM), "python")
    sys.path.append(adapter)
    try:
        importlib.import_module("firstpick_triton.hook").install()
    finally:
        sys.path.pop()
