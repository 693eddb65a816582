"""Plant faults in a copy of the timing core, one at a time, and check that its tests notice each.

python benchmarks/timing_mutants.py
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
TESTS = {
    "percentiles.py": "test_percentiles.py",
    "clock.py": "test_stopwatch.py",
    "stopwatch.py": "test_stopwatch.py",
    "latency.py": "test_latency.py",
    "lag.py": "test_lag.py",
    "go_no_go.py": "test_go_no_go.py",
}
TESTS_FAILED = 1  # pytest's other codes mean that the tests never ran, which proves nothing


class Mutant(NamedTuple):
    name: str
    module: str
    right: str
    wrong: str


MUTANTS = [
    Mutant("round for ceil", "percentiles.py", "math.ceil(", "round("),
    Mutant("the rank computed in floats", "percentiles.py", "Fraction(str(p))", "p"),
    Mutant(
        "an interpolated percentile",
        "percentiles.py",
        "ordered[max(rank, 1) - 1]",
        "float(__import__('numpy').quantile(ordered, p))",
    ),
    Mutant(
        "a first-output mark tested by truthiness",
        "stopwatch.py",
        "if self._first_output_s is None:",
        "if not self._first_output_s:",
    ),
    Mutant("a first-output mark set every time", "stopwatch.py", "if self._first_output_s is None:", "if True:"),
    Mutant("steps timed from the start of the run", "stopwatch.py", "max(now, 0) - max(since, 0)", "max(now, 0)"),
    Mutant(
        "consumer time billed to the open step",
        "stopwatch.py",
        "self._charging(_Payer.CONSUMER)",
        "self._charging(self._open[-1])",
    ),
    Mutant(
        "consumer time billed to synthesis",
        "latency.py",
        "(chunk)\n        with watch.handover():",
        "(chunk)\n        with watch.handover(), watch.step('synthesise'):",
    ),
    Mutant("waiting counted as overlap", "stopwatch.py", "if isinstance(payer, str):", "if True:"),
    Mutant("consumer time counted as delivery", "latency.py", " - self.streaming.handover_s", ""),
    Mutant(
        "speech recognised before it is spoken",
        "latency.py",
        "clock.sleep(max(0.0, spoken_s - _length_s(pieces) - watch.elapsed_s))",
        "pass",
    ),
    Mutant(
        "a fake clock that drifts", "clock.py", "round(seconds * NANOSECONDS)", "seconds * NANOSECONDS * (1 + 1e-15)"
    ),
    Mutant("no queue", "lag.py", "max(free_at, row.end_s)", "row.end_s"),
    Mutant("preparation left out of the work", "lag.py", "self.prep_s + self.decode_s", "self.decode_s"),
    Mutant("copies not offset", "lag.py", "offset_s + row.end_s", "row.end_s"),
    Mutant("the worst lag for the final lag", "lag.py", "self.points[-1].lag_s", "self.max_lag_s"),
    Mutant("< for <= in the bound", "lag.py", "<= BOUNDED_WITHIN_S", "< BOUNDED_WITHIN_S"),
    Mutant("the best drain run for the worst", "go_no_go.py", "max(worst_overshoots_s)", "min(worst_overshoots_s)"),
]


def run_tests(core: Path, *files: str) -> int:
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "--noconftest", "-p", "no:cacheprovider"]
    command += [f"tests/unit/{file}" for file in files]
    environment = os.environ | {"PYTHONPATH": str(core)}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, check=False).returncode


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        core = Path(folder, "core")
        shutil.copytree(ROOT / "core", core, ignore=shutil.ignore_patterns("__pycache__"))
        if run_tests(core, *sorted(set(TESTS.values()))) != 0:
            sys.exit("The tests fail before any mutation.")
        caught = 0
        for mutant in MUTANTS:
            path = core / "prooflisten" / "timing" / mutant.module
            source = path.read_text()
            if source.count(mutant.right) != 1:
                sys.exit(f"{mutant.module} no longer holds {mutant.right!r} exactly once: update the mutant.")
            path.write_text(source.replace(mutant.right, mutant.wrong))
            noticed = run_tests(core, TESTS[mutant.module]) == TESTS_FAILED
            path.write_text(source)
            caught += noticed
            print(f"{'caught' if noticed else 'SURVIVED':9} {mutant.module:15} {mutant.name}", flush=True)
    print(f"{caught} of {len(MUTANTS)} caught")
    return 0 if caught == len(MUTANTS) else 1


if __name__ == "__main__":
    sys.exit(main())
