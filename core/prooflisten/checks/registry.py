"""The checks that are installed: the built-in ones, and those that other packages name in an entry point."""

import pkgutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from itertools import product
from typing import TypedDict, TypeVar

from prooflisten.checks import builtin
from prooflisten.checks.aspects import Aspect
from prooflisten.checks.declaring import Check
from prooflisten.checks.metrics import THRESHOLD, Metric
from prooflisten.errors import UsageError, one_line
from prooflisten.findings import Context
from prooflisten.kinds import CLASH, MARKED, MISSING, PIPELINE, TO_COME, UNREADABLE, DefectKind
from prooflisten.settings import Options

ENTRY_POINTS = "prooflisten.checks"
# These are as old as plug-ins. A plug-in may have taken the name of any later one first, and then runs in its place.
FIRST_CHECKS = frozenset(
    {"belonging", "coverage", "text", "mos", "signal", "voice_change", "voice_match"}
    | {"delivery", "delivery_encoding", "same_channels", "damage", "file_format", "meters"}
)
Named = TypeVar("Named", Check, DefectKind, Metric)


class CheckStamp(TypedDict):
    """What a batch keeps of each check that it was submitted with. Checks that come later ask nothing of it."""

    version: int
    aspect: str
    metrics: list[str]


@dataclass(frozen=True, kw_only=True)
class Registry:
    checks: Mapping[str, Check]
    kinds: Mapping[str, DefectKind]
    metrics: Mapping[str, Metric]

    def kind(self, name: str) -> DefectKind:
        """Stored defects outlive the plug-in that raised them."""
        return self.kinds.get(name) or DefectKind(name=name, label=name.replace("_", " ").capitalize(), remedy="")

    def remedy(self, kind: str, context: Context) -> str:
        return str(context.get("fix") or self.kind(kind).remedy)

    def aspect_of_metric(self, name: str) -> Aspect:
        return next(check.aspect for check in self.checks.values() if self.metrics[name] in check.metrics)

    def stamps(self, options: Options) -> dict[str, CheckStamp]:
        """For a new batch. Raises UsageError for a wrong setting under `checks`."""
        for name in options.checks:
            if name not in self.checks or self.checks[name].settings is Options:
                raise UsageError(f"checks.{name} is not a setting: correct its name, or install that check")
        for check in self.checks.values():
            check.settings_in(options)
        return {
            name: CheckStamp(version=check.version, aspect=check.aspect, metrics=[m.name for m in check.metrics])
            for name, check in self.checks.items()
        }

    def stamped(self, stamps: Mapping[str, CheckStamp]) -> list[Check]:
        """The checks for a stored batch. A host that lacks one must not pass its chapters without it."""
        for name, stamp in stamps.items():
            if name not in self.checks or self.checks[name].version < stamp["version"]:
                raise UsageError(f"this host lacks version {stamp['version']} of the check {name}: install it")
        return [check for name, check in self.checks.items() if name in stamps]


@cache
def registry() -> Registry:
    modules = (import_module(f"{builtin.__name__}.{module.name}") for module in pkgutil.iter_modules(builtin.__path__))
    own = sorted((c for module in modules for c in _checks_in(module)), key=lambda c: (-c.aspect.rank, c.name))
    plugged_in = list(_plugged_in())
    own = [c for c in own if c.name in FIRST_CHECKS or not any(_share_a_name(c, other) for other in plugged_in)]
    checks = _by_name([*own, *plugged_in], "check")
    kinds = (kind for check in checks.values() for kind in check.kinds)
    return Registry(
        checks=checks,
        # A plug-in may have taken the name of a later kind first.
        kinds={kind.name: kind for kind in (TO_COME, MARKED)}
        | _by_name([*kinds, THRESHOLD, CLASH, MISSING, UNREADABLE, PIPELINE], "kind of defect"),
        metrics=_by_name((metric for check in checks.values() for metric in check.metrics), "metric"),
    )


def _plugged_in() -> Iterator[Check]:
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            checks = _checks_in(entry.load())
        except Exception as error:  # another package's code can raise anything
            raise UsageError(f"the plug-in {entry.name} won't load ({one_line(error)}): mend or remove it") from error
        if not checks:
            raise UsageError(f"the plug-in {entry.name} names {entry.value}, which holds no check: mend or remove it")
        yield from checks


def _checks_in(loaded: object) -> list[Check]:
    """An entry point names a module, or one check in it."""
    return [each for each in (loaded, *getattr(loaded, "__dict__", {}).values()) if isinstance(each, Check)]


def _share_a_name(own: Check, other: Check) -> bool:
    return own.name == other.name or _clash(own.kinds, other.kinds) or _clash(own.metrics, other.metrics)


def _clash(own: Iterable[Named], others: Iterable[Named]) -> bool:
    return any(mine.name == its.name and mine is not its for mine, its in product(own, others))


def _by_name(declared: Iterable[Named], what: str) -> dict[str, Named]:
    found: dict[str, Named] = {}
    for each in declared:
        if found.setdefault(each.name, each) is not each:
            raise UsageError(f"the {what} {each.name} is declared twice: rename it in the plug-in that adds it")
    return found
