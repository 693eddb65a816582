"""Delivery profiles: a shop's rules, as data."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from prooflisten.errors import UsageError
from prooflisten.settings.section import Section
from prooflisten.text_decoding import decode_text

METERS = ("rms_db", "peak_db", "noise_floor_db", "lufs", "true_peak_db", "head_s", "tail_s")


class Range(Section):
    min: float | None = None
    max: float | None = None
    below: float | None = None  # like max, but the value itself is out

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.max is not None and self.below is not None:
            raise ValueError("give max or below, not both")
        if self.min is not None and not self.holds(self.min):
            raise ValueError("min is above the upper limit")
        return self

    @property
    def top(self) -> float | None:
        return self.below if self.max is None else self.max

    def missed_end(self, value: float) -> float:
        """For a value outside the range."""
        end = self.min if self.min is not None and value < self.min else self.top
        assert end is not None
        return end

    def holds(self, value: float) -> bool:
        return (
            (self.min is None or value >= self.min)
            and (self.max is None or value <= self.max)
            and (self.below is None or value < self.below)
        )


class Profile(Section):
    name: str
    rms_db: Range | None = None
    peak_db: Range | None = None
    noise_floor_db: Range | None = None
    lufs: Range | None = None
    true_peak_db: Range | None = None
    head_s: Range | None = None
    tail_s: Range | None = None
    sample_rates: tuple[PositiveInt, ...] = ()
    codec: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)] | None = None
    min_kbps: PositiveFloat | None = None
    constant_bit_rate: bool = False
    max_minutes: PositiveFloat | None = None
    same_channels: bool = False  # all files mono or all stereo
    advice: tuple[str, ...] = ()  # rules that fail no file, such as "codec", or one end of a range: "head_s.min"

    @field_validator("advice")
    @classmethod
    def _names_its_rules(cls, advice: tuple[str, ...], known: ValidationInfo) -> tuple[str, ...]:
        for entry in advice:
            rule, _, end = entry.partition(".")
            given = rule != "name" and known.data.get(rule)
            if not given or (end and (end not in Range.model_fields or getattr(given, end, None) is None)):
                raise ValueError(f"{entry} is not one of this profile's rules; give the rule too, or correct its name")
        return advice

    @property
    def has_rules(self) -> bool:
        """Whether it asks anything of a file, which `none` does not."""
        return self != Profile(name=self.name)

    @property
    def ranges(self) -> dict[str, Range]:
        """What the meters must read, advice aside."""
        required = {}
        for metric in METERS:
            if (limits := getattr(self, metric)) is not None and metric not in self.advice:
                ends = {end: at for end, at in limits if at is not None and f"{metric}.{end}" not in self.advice}
                if ends:
                    required[metric] = Range(**ends)
        return required

    def asks(self, rule: str) -> str:
        """For a message: "acx wants"."""
        return f"{self.name} {'recommends' if rule in self.advice else 'wants'}"


def load_profile(name: str, custom: Mapping[str, Mapping[str, Any]] | None = None) -> Profile:
    """By name, the user's own before the built-in ones, or from a TOML file of rules."""
    known = {key.lower(): (key, rules) for key, rules in {**_built_in(), **(custom or {})}.items()}
    if found := known.get(name.strip().lower()):
        if not found[1] and found[0] in (custom or {}):
            raise _no_rules(f"profile {found[0]}")
        return _validated(*found)
    path = Path(name).expanduser()
    if path.suffix.lower() != ".toml":
        raise UsageError(f"unknown profile {name!r}: use one of {', '.join(known)}, or a .toml file")
    try:
        profile = _validated(path.stem, tomllib.loads(decode_text(path.read_bytes())))
    except OSError as error:
        raise UsageError(f"{name}: the profile cannot be read ({error.strerror}); check its path") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{name} is not valid TOML: {error}") from error
    if not profile.has_rules:
        raise _no_rules(name)
    return profile


def profile_names(custom: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """Those that need no file, in lower case."""
    return list(dict.fromkeys(name.lower() for name in (*_built_in(), *custom)))


def _no_rules(profile: str) -> UsageError:
    return UsageError(f"{profile} holds no rules, so every file would pass: add some, or use --profile none")


@cache
def _built_in() -> dict[str, Any]:
    return tomllib.loads(files("prooflisten.checks").joinpath("profiles.toml").read_text(encoding="utf-8"))


def _validated(name: str, rules: Mapping[str, Any]) -> Profile:
    try:
        return Profile.model_validate({"name": name, **rules})
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            raise UsageError(f"profile {name}: {key} is not a rule; correct its name or remove it") from error
        if problem["type"] == "tuple_type":
            raise UsageError(f"profile {name}: write {key} as a list, in square brackets") from error
        if problem["type"] == "model_type":
            raise UsageError(f"profile {name}: write {key} as a range, such as {{ min = -23, max = -18 }}") from error
        raise UsageError(f"profile {name}: {key}: {problem['msg'].removeprefix('Value error, ').lower()}") from error
