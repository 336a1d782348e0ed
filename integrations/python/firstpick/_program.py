"""Runs the program that the package carries."""

import os
import re
import subprocess
import warnings
from collections.abc import Mapping, Sequence

from firstpick._errors import Note, error_for
from firstpick._library import PROGRAM


def flags_of(values: Mapping[str, object]) -> list[str]:
    """{"no_db": True, "device": ["a", "b"]} gives --no-db --device=a --device=b."""
    flags = []
    for name, value in values.items():
        flag = "--" + name.replace("_", "-")
        for each in value if isinstance(value, Sequence) and not isinstance(value, str) else [value]:
            if each is True:
                flags.append(flag)
            elif each is not None and each is not False:
                flags.append(f"{flag}={os.fspath(each) if isinstance(each, os.PathLike) else each}")
    return flags


def run(arguments: Sequence[str], given: str = "", *, stacklevel: int) -> str:
    """Its standard output. Findings are a result, and not an error."""
    done = subprocess.run([PROGRAM, *arguments], input=given, capture_output=True, encoding="utf-8", errors="replace")
    _, *parts = re.split(r"^firstpick: (note|warning|error): ", done.stderr, flags=re.MULTILINE)
    error = f"firstpick ended with status {done.returncode}: {done.stderr}"
    for kind, message in zip(parts[::2], parts[1::2], strict=True):
        if kind == "error":
            error = message
        elif not message.startswith("wrote "):
            # Lines of progress may follow it.
            warnings.warn(message.partition("\n")[0], Note, stacklevel=stacklevel + 1)
    if done.returncode not in (0, 1):
        raise error_for(done.returncode, error.strip())
    return done.stdout
