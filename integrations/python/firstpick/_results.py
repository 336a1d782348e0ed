"""What comes back. The fields are those of the program's JSON, and each list of rows is a table for pandas."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar

Json = dict[str, Any]
Result = TypeVar("Result")


def from_json(kind: type[Result], found: Json, **instead: object) -> Result:
    """A field that the JSON lacks is None."""
    merged = found | instead
    return kind(*(merged.get(field.name) for field in fields(kind)))


# Not frozen, since that would triple the cost of making one.
@dataclass(slots=True)
class Solution:
    """One solver's place in one problem's list."""

    problem: str
    rank: int
    solver: str
    config: str | None
    id: int
    algorithm: str
    time_ms: float
    time_low_ms: float
    time_high_ms: float
    workspace_bytes: int
    needs_compile: bool
    source: str
    borrowed_from: str | None
    confidence: float
    """The chance that the problem's first solver is within 5% of the fastest."""
    position: int
    """Of the key, command or layer in what was ranked."""


@dataclass(frozen=True)
class SolverTrace:
    """What became of one solver: it was "kept", "removed" by limits, or "rejected" by a clause of its rule."""

    solver: str
    config: str | None
    status: str
    rank: int | None
    time_ms: float | None
    workspace_bytes: int | None
    source: str | None
    removed_by: list[str] | None
    clause: str | None
    condition: str | None
    place: str


@dataclass(frozen=True)
class Explanation:
    problem: str
    device: str
    solvers: list[SolverTrace]
    text: str
    """As `firstpick explain --all` prints it."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class ReportedProblem:
    """A problem of a workload with its best solver, if it has one."""

    problem: str
    description: str
    layers: tuple[str, ...]
    calls: int
    total_ms: float
    share: float
    search_ms: float
    record: str
    naive_only: bool
    catalog: str
    roofline_share: float | None
    bound: str
    solver: str | None
    time_ms: float | None
    time_low_ms: float | None
    time_high_ms: float | None
    workspace_bytes: int | None
    source: str | None
    borrowed_from: str | None


@dataclass(frozen=True)
class Report:
    summary: list[str]
    next_steps: list[str]
    device: str | None
    """None, as is the total, for a log that holds only complaints."""
    total_ms: float | None
    problems: list[ReportedProblem]

    def __str__(self) -> str:
        return "\n".join(self.summary + self.next_steps)


@dataclass(frozen=True)
class DeviceTotal:
    """Over the problems that fit every device."""

    device: str
    total_ms: float
    total_low_ms: float
    total_high_ms: float
    ratio: float | None
    tied_with: list[str]
    measured_ms: float
    rule_ms: float
    borrowed_ms: float
    borrowed_from: list[str]
    own_kernels_ms: float
    misfits: int


@dataclass(frozen=True)
class ComparedProblem:
    """A problem on one device: its best solver, or the reason that it does not fit."""

    problem: str
    description: str
    layers: tuple[str, ...]
    calls: int
    compared: bool
    device: str
    total_ms: float | None
    solver: str | None
    time_ms: float | None
    time_low_ms: float | None
    time_high_ms: float | None
    workspace_bytes: int | None
    source: str | None
    borrowed_from: str | None
    reason: str | None


@dataclass(frozen=True)
class Comparison:
    summary: list[str]
    caveats: list[str]
    devices: list[DeviceTotal]
    """The fastest first."""
    problems: list[ComparedProblem]

    def __str__(self) -> str:
        return "\n".join(self.summary + self.caveats)


@dataclass(frozen=True)
class Score:
    """On layers that the calibration did not see."""

    records: int
    regret: float | None
    top1: float | None
    time_error: float | None


@dataclass(frozen=True)
class Calibration:
    kept: bool
    file: str | None
    reason: str | None
    """Why it was not kept."""
    device: str
    records: int
    learned_from: list[str]
    before: Score | None
    after: Score | None
