"""The choice among a caller's own candidates."""

import ctypes
import dataclasses
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p

from firstpick._errors import BadInput
from firstpick._inputs import Path
from firstpick._library import Problem, c_texts, call, library
from firstpick._ranker import Ranker


@dataclasses.dataclass(frozen=True)
class Candidate:
    """`time_ms` is an estimate, if there is one, and `spread` the standard deviation of its logarithm."""

    name: str
    parameters: Mapping[str, float] = dataclasses.field(default_factory=dict)
    time_ms: float = 0
    spread: float = 0.5
    is_default: bool = False


class _CCandidate(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("name", c_char_p),
        ("parameter_count", c_size_t),
        ("parameter_names", POINTER(c_char_p)),
        ("parameter_values", POINTER(c_double)),
        ("time_ms", c_double),
        ("spread", c_double),
        ("is_default", c_int32),
    ]


class _CTask(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        *((name, c_char_p) for name in ("kernel", "build", "variant")),
        ("size_count", c_size_t),
        ("sizes", POINTER(c_int64)),
        ("candidate_count", c_size_t),
        ("candidates", POINTER(_CCandidate)),
        ("no_timing", c_int32),
        *((name, c_void_p) for name in ("handle", "problem", "limits")),
    ]


def _to_c(candidate: Candidate) -> _CCandidate:
    count = len(candidate.parameters)
    return _CCandidate(
        ctypes.sizeof(_CCandidate),
        c_texts([candidate.name])[0],
        count,
        c_texts(list(candidate.parameters)),
        (c_double * count)(*candidate.parameters.values()),
        candidate.time_ms,
        candidate.spread,
        candidate.is_default,
    )


class Store(c_void_p):
    """What one device has timed. Processes may share its folder; without one, nothing outlives this process."""

    def __init__(self, folder: Path | None = None) -> None:
        call("open_store", None if folder is None else c_texts([os.fspath(folder)])[0], ctypes.byref(self))

    def __del__(self) -> None:
        library.firstpick_destroy_store(self)


class Selector:
    """Says which candidate to run for one task of `kernel`, and which to time next.

    With a `ranker`, `kernel` is the key of a problem, and the ranker's rules and estimates hold for its solvers.
    """

    def __init__(
        self,
        kernel: str,
        candidates: Sequence[Candidate | str],
        store: Store,
        *,
        ranker: Ranker | None = None,
        sizes: Sequence[int] = (),
        variant: str = "",
        build: str = "",
        timing: bool = True,
    ) -> None:
        self._handle = c_void_p()
        self._turn = threading.Lock()
        self.candidates = tuple(Candidate(each) if isinstance(each, str) else each for each in candidates)
        task = _CTask(
            ctypes.sizeof(_CTask),
            *c_texts([kernel, build, variant])[:3],
            len(sizes),
            (c_int64 * len(sizes))(*sizes),
            len(candidates),
            (_CCandidate * len(candidates))(*map(_to_c, self.candidates)),
            not timing,
        )
        if ranker is not None:
            problem = Problem(kernel)
            task.handle, task.problem, task.limits = ranker._handle, problem, ctypes.addressof(ranker._limits)
        call("create_selector", store, ctypes.byref(task), ctypes.byref(self._handle))

    def __del__(self) -> None:
        library.firstpick_destroy_selector(self._handle)

    def _call(self, name: str, *arguments: object) -> None:
        with self._turn:
            call(name, self._handle, *arguments)

    def _index(self, candidate: Candidate) -> c_size_t:
        if candidate not in self.candidates:
            raise BadInput(f"{candidate!r} is not one of the selector's candidates")
        return c_size_t(self.candidates.index(candidate))

    @property
    def pick(self) -> Candidate:
        """What to run now."""
        index = c_size_t()
        self._call("get_pick", ctypes.byref(index))
        return self.candidates[index.value]

    @property
    def trial(self) -> Candidate | None:
        """What to time next, now or at any later call; None once the choice is settled."""
        index = c_int64()
        self._call("get_trial", ctypes.byref(index))
        return self.candidates[index.value] if index.value >= 0 else None

    def timed(self, candidate: Candidate, time_ms: float) -> None:
        self._call("report_time", self._index(candidate), c_double(time_ms))

    def failed(self, candidate: Candidate, cause: str = "") -> None:
        self._call("report_failure", self._index(candidate), c_texts([cause])[0])

    def settle(self, time_ms: Callable[[Candidate], float]) -> Candidate:
        """Takes all the trials that are left, and returns the pick."""
        while (candidate := self.trial) is not None:
            self.timed(candidate, time_ms(candidate))
        return self.pick
