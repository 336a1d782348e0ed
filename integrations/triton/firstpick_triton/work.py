"""What one launch of a kernel does, read from its source with no compilation.

The source is walked once for a program in the middle of the grid, over tiles that have shapes and no contents.
docs/triton-model.md says how the counts are used.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from firstpick_triton.work_language import Language
from firstpick_triton.work_tally import Tally
from firstpick_triton.work_walk import Walk


@dataclass(frozen=True)
class Work:
    counts: dict[str, float]
    # The tensor arguments that are stored to, and on no path loaded or updated atomically.
    only_written: frozenset[str]


def work_of(function: Any, arguments: Mapping[str, object], grid: Sequence[int]) -> Work:
    """Reads only the tensors' metadata, and never raises: what it cannot learn is absent."""
    counts: dict[str, float] = {}
    try:
        counts["programs"] = float(math.prod(grid))
        tally = Tally()
        language = Language(tally, grid)
        scope = {
            parameter.name: language.argument(
                parameter.name, arguments.get(parameter.name, parameter.default), parameter
            )
            for parameter in function.params
        }
        Walk(function, scope, language).run()
        counts |= tally.counts(counts["programs"])
        return Work(counts, tally.only_written())
    except Exception:
        return Work(counts, frozenset())
