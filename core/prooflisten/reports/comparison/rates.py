"""How often two sides fail on the same lines, and how sure one can be that they differ. Every interval is of 95%."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

LEVEL = 0.05
Z = NormalDist().inv_cdf(1 - LEVEL / 2)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


class Counts(NamedTuple):
    """Of pairs, by which of their sides fail."""

    pairs: int
    both: int
    only_a: int
    only_b: int


def wilson(failed: int, lines: int) -> Estimate:
    middle = (failed + Z**2 / 2) / (lines + Z**2)
    half = Z * sqrt(failed * (lines - failed) / lines + Z**2 / 4) / (lines + Z**2)
    return Estimate(failed / lines, middle - half if failed else 0.0, middle + half if failed < lines else 1.0)


def difference(counts: Counts) -> Estimate:
    """B's rate less A's, by Newcombe's method for pairs: Wilson's intervals, joined with the sides' correlation."""
    pairs, both, only_a, only_b = counts
    in_a, in_b = both + only_a, both + only_b
    a, b = wilson(in_a, pairs), wilson(in_b, pairs)
    agreement = both * (pairs - in_a - only_b) - only_a * only_b
    spread = sqrt(in_a * (pairs - in_a) * in_b * (pairs - in_b))
    correlation = (max(agreement - pairs / 2, 0) if agreement > 0 else agreement) / spread if spread else 0.0

    def reach(one: float, other: float) -> float:
        return sqrt(max(0.0, one**2 - 2 * correlation * one * other + other**2))

    value = (only_b - only_a) / pairs
    return Estimate(
        value, value - reach(b.value - b.low, a.high - a.value), value + reach(b.high - b.value, a.value - a.low)
    )


def p_value(counts: Counts) -> float:
    """McNemar's exact test: were the sides alike, a coin would decide whose each one-sided failure is."""
    from scipy.special import bdtr

    tosses = counts.only_a + counts.only_b
    return min(1.0, 2 * float(bdtr(min(counts.only_a, counts.only_b), tosses, 0.5))) if tosses else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Among twenty kinds, one would differ by chance alone. This allows for their number."""
    adjusted, least = list(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[at] = least = max(least, min(1.0, (len(p_values) - rank) * p_values[at]))
    return adjusted
