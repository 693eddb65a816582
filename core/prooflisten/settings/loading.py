"""A batch's options plus what is particular to this machine, and where both come from."""

import os
import socket
import tempfile
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from prooflisten.errors import UsageError, one_line
from prooflisten.settings.cluster import ClusterSettings
from prooflisten.settings.options import AnyCase, Options
from prooflisten.settings.webhook import WebhookSecret, WebhookUrl
from prooflisten.text_decoding import decode_text

ENV_PREFIX = "PROOFLISTEN_"
CONFIG_FILE = Path("prooflisten.toml")
# Not TMPDIR, which differs from user to user: the slot has to be one place for the whole host.
SHARED_TEMP = Path("/tmp" if os.name == "posix" else tempfile.gettempdir())


class Settings(BaseSettings, Options):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX, env_nested_delimiter="__", env_ignore_empty=True, extra="forbid", frozen=True
    )

    home: Path = Path(".prooflisten")
    database_url: str | None = None  # unset, SQLite in the home
    media_url: str | None = None  # any fsspec URL; unset, a folder in the home
    broker_url: str = "redis://127.0.0.1:6379/0"
    host: str = Field(default_factory=socket.gethostname, min_length=1, max_length=100)
    slot_dir: Path = SHARED_TEMP / "prooflisten-slots"
    model_cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("prooflisten"))
    device: Annotated[Literal["auto", "cpu", "cuda"], AnyCase] = "auto"
    threads: PositiveInt | None = None  # for all model libraries together; unset, every core
    niceness: int = Field(default=10, ge=0, le=19)  # of the recogniser
    serve_token: str | None = None
    max_upload_mb: PositiveFloat = 20_000.0  # all the files of one batch
    upload_keep_hours: PositiveFloat = 72.0  # for an upload from the browser that was never finished
    max_check_mb: PositiveFloat = 100.0  # of one POST /api/check
    max_check_minutes: PositiveFloat = 15.0
    max_waiting_checks: NonNegativeInt = 16  # beside the one that runs
    webhook_url: WebhookUrl | None = None  # gets a signed POST when a batch ends
    webhook_secret: WebhookSecret | None = None  # unset, one is made and kept in the database
    cluster: ClusterSettings = ClusterSettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        from_file = tomllib.loads(decode_text(CONFIG_FILE.read_bytes())) if CONFIG_FILE.is_file() else {}
        return init_settings, env_settings, InitSettingsSource(settings_cls, from_file)

    @property
    def database(self) -> str:
        file = self.home.expanduser().resolve() / "prooflisten.db"
        # Only these two mean anything in a URL's path. `quote` would refuse a folder whose name is not UTF-8.
        return self.database_url or "sqlite:///" + str(file).replace("%", "%25").replace("?", "%3F")

    @property
    def media(self) -> str:
        return self.media_url or str(self.home.expanduser().resolve() / "media")

    def with_options(self, options: Options) -> Self:
        """This machine's settings, for work on a batch that was submitted with `options`."""
        return self.model_copy(update={name: getattr(options, name) for name in Options.model_fields})


def load_settings(**flags: Any) -> Settings:
    """Read all sources. A flag that is None was not given."""
    for variable in os.environ:
        key = variable.removeprefix(ENV_PREFIX).lower().split("__")[0]
        if variable.startswith(ENV_PREFIX) and key not in Settings.model_fields:
            raise UsageError(f"{variable} is not a setting: correct its name or unset it")
    given = {key: value for key, value in flags.items() if value is not None}
    try:
        return Settings(**given)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{CONFIG_FILE} is not valid TOML: {error}") from error
    except SettingsError as error:
        raise UsageError(f"a {ENV_PREFIX}* variable is not valid JSON: {one_line(error)}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            raise UsageError(f"{key} is not a setting: correct its name or remove it") from error
        name = f"--{key.replace('_', '-')}" if key in given else f"setting {key}"
        raise UsageError(
            f"{name}: {problem['msg'].lower().removeprefix('value error, ')}, not {problem['input']!r}"
        ) from error
