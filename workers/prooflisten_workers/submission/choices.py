"""The options that a request may choose. None of them can name a file or a model."""

from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, field_validator

from prooflisten.checks.profiles import profile_names
from prooflisten.errors import UsageError
from prooflisten.settings import Options, Settings
from prooflisten.settings.options import AnyCase, Fraction
from prooflisten.settings.section import Section


class Choices(Section):
    """One that is None was not made."""

    profile: Annotated[str | None, Field(description="acx, podcast, ebu-r128, none, or one of the server's own")] = None
    language: Annotated[str | None, Field(description="A code such as en, de or fr")] = None
    mode: Annotated[Literal["generate", "delivery", "test", "audit"] | None, AnyCase] = None
    sensitivity: Annotated[Fraction | None, Field(description="0 lists only certain text defects, 1 all")] = None
    raw: Annotated[bool | None, Field(description="The recording is unedited, so retakes are expected")] = None

    @field_validator("language")
    @classmethod
    def _is_a_code(cls, language: str | None) -> str | None:
        try:
            return Options(language=language).language if language else None
        except ValidationError as error:
            raise error.errors()[0]["ctx"]["error"] from None

    @field_validator("profile", "language", "mode", "sensitivity", "raw", mode="before")
    @classmethod
    def _blank_is_none(cls, value: Any) -> Any:
        return None if value == "" else value

    def applied_to(self, settings: Settings) -> Settings:
        known = profile_names(settings.profiles)
        if self.profile is not None and self.profile.strip().lower() not in known:
            raise UsageError(f"unknown profile {self.profile[:50]!r}: use one of {', '.join(known)}")
        made = self.model_dump(include=set(Choices.model_fields), exclude_none=True)
        checked = Options.model_validate(made)
        return settings.model_copy(update={name: getattr(checked, name) for name in made})
