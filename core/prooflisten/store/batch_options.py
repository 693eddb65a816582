"""The options that a batch was submitted with, as its row holds them."""

from typing import Any, Self

from pydantic import model_validator
from sqlalchemy import JSON, Dialect, TypeDecorator

from prooflisten.checks.profiles import Profile, load_profile
from prooflisten.settings import Options


class BatchOptions(Options):
    profile: str = "none"  # a name in `profiles`, so that no worker needs the submitter's file
    utterances: bool = False  # its files are a list of clips, and no book's chapters

    @model_validator(mode="after")
    def _names_no_file(self) -> Self:
        """The row may have come in an archive."""
        if self.profile not in self.profiles and not self.profile.replace("-", "").isalnum():
            raise ValueError("its profile is not among its profiles")
        return self

    @classmethod
    def of(cls, options: Options, profile: Profile, *, utterances: bool = False) -> Self:
        own = {name: getattr(options, name) for name in Options.model_fields}
        return cls.model_validate(
            own
            | {"utterances": utterances}
            | {"profile": profile.name, "profiles": {profile.name: profile.model_dump(mode="json")}}
        )

    @property
    def rules(self) -> Profile:
        return load_profile(self.profile, self.profiles)


class OptionsColumn(TypeDecorator[BatchOptions]):
    impl = JSON(none_as_null=True)
    cache_ok = True

    def process_bind_param(self, value: BatchOptions | None, dialect: Dialect) -> dict[str, Any] | None:
        return None if value is None else value.model_dump(mode="json")

    def process_result_value(self, value: Any, dialect: Dialect) -> BatchOptions | None:
        return None if value is None else BatchOptions.model_validate(value)
