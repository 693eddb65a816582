"""A comparison, as `compare --json` and the API give it."""

from dataclasses import dataclass
from typing import Literal

from prooflisten.reports.comparison.rates import Estimate


@dataclass(frozen=True, kw_only=True)
class ComparedSide:
    label: str
    project: str
    project_id: int
    batch_id: int | None
    character: str | None
    lines: int
    unpaired: int  # the other side lacks their text
    unchecked: int  # they have no text, or their check broke or has not run


@dataclass(frozen=True, kw_only=True)
class ComparedRate:
    """Rates are fractions of the pairs, each with its 95% interval."""

    kind: str  # of defect; or "failed", for the lines that do not pass
    label: str
    a_lines: int
    b_lines: int
    only_a: int
    only_b: int
    a: Estimate
    b: Estimate
    difference: Estimate  # b less a
    p_value: float  # for a kind, allowing for the number of kinds
    better: Literal["a", "b"] | None  # None if these lines cannot tell the sides apart


@dataclass(frozen=True, kw_only=True)
class ReadingDefect:
    kind: str
    severity: str
    message: str
    start_s: float | None


@dataclass(frozen=True, kw_only=True)
class Reading:
    take_id: int
    chapter_id: int
    file: str
    duration_s: float | None
    passed: bool
    defects: list[ReadingDefect]  # its first open ones
    defect_count: int


@dataclass(frozen=True, kw_only=True)
class DifferingLine:
    text: str | None  # shortened; None if no batch has proofed it
    a: Reading
    b: Reading


@dataclass(frozen=True, kw_only=True)
class Comparison:
    a: ComparedSide
    b: ComparedSide
    pairs: int
    conclusion: str
    notices: list[str]
    failed: ComparedRate
    kinds: list[ComparedRate]
    differing: int  # the pairs of which `lines` is a page
    lines: list[DifferingLine]
