"""Chooses GPU kernels, so that programs need not wait for a search.

    import firstpick, firstpick.torch
    layers = firstpick.torch.trace(model, images, backward=True)
    print(firstpick.compare(layers, ["mi250x", "mi300x"]).summary)

The package binds the `firstpick` program and its C library, which it carries, and decides nothing itself.
"""

from firstpick._commands import calibrate, compare, report, reset_calibration
from firstpick._enable import enable
from firstpick._errors import BadInput, Error, Note, Unavailable
from firstpick._inputs import Layer, Options
from firstpick._library import version as _version
from firstpick._ranker import Ranker
from firstpick._results import (
    Calibration,
    ComparedProblem,
    Comparison,
    DeviceTotal,
    Explanation,
    Report,
    ReportedProblem,
    Score,
    Solution,
    SolverTrace,
)
from firstpick._selector import Candidate, Selector, Store

__version__ = _version()

__all__ = [
    "BadInput",
    "Calibration",
    "Candidate",
    "ComparedProblem",
    "Comparison",
    "DeviceTotal",
    "Error",
    "Explanation",
    "Layer",
    "Note",
    "Options",
    "Ranker",
    "Report",
    "ReportedProblem",
    "Score",
    "Selector",
    "Solution",
    "SolverTrace",
    "Store",
    "Unavailable",
    "calibrate",
    "compare",
    "enable",
    "report",
    "reset_calibration",
]
