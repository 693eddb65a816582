"""The arguments that `check` and `submit` share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from prooflisten.errors import UsageError
from prooflisten.findings import Severity

if TYPE_CHECKING:
    from prooflisten.settings import Settings
    from prooflisten_workers.submission import Request


@dataclass(frozen=True, kw_only=True)
class BatchFlags:
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH", help="Audio files, folders, CSV manifests or an LJ Speech metadata.csv."),
    ]
    manuscript: Annotated[
        Path | None, Option(help="One manuscript for all the audio; each file's part is found by content.")
    ] = None
    profile: Annotated[
        str | None, Option(metavar="NAME", help="Delivery rules: acx, podcast, ebu-r128, none, or your own.")
    ] = None
    language: Annotated[str | None, Option(metavar="CODE", help="The spoken language.  [default: en]")] = None
    project: Annotated[str | None, Option(metavar="NAME", help="The project.  [default: the folder's name]")] = None
    mode: Annotated[
        str | None, Option("--mode", metavar="MODE", help="generate, delivery, test or audit.  [default: audit]")
    ] = None
    raw: Annotated[
        bool | None, Option("--raw/--no-raw", help="The recordings are unedited: list each retake, to be cut.")
    ] = None
    reference: Annotated[
        list[str] | None,
        Option(
            metavar="[CHARACTER=]CLIP", help="The voice to compare with, in place of the first chapter. Repeatable."
        ),
    ] = None
    lexicon: Annotated[Path | None, Option(help="Invented names to add to the project's word list, one a line.")] = None
    sensitivity: Annotated[
        float | None, Option(help="0 lists only certain text defects, 1 every suspicion.  [default: 0.5]")
    ] = None
    block_seconds: Annotated[float | None, Option(help="Length of a block.  [default: 30]")] = None
    afresh: Annotated[
        bool, Option("--afresh", help="Let only this check count, and no earlier one of the project. Decisions stay.")
    ] = False
    out: Annotated[Path | None, Option(metavar="DIR", help="Where the reports go.  [default: the home]")] = None
    fail_on: Annotated[
        Severity | None, Option(case_sensitive=False, help="Exit 1 if an open defect is this severe or worse.")
    ] = None

    def settings(self) -> "Settings":
        from prooflisten.settings import load_settings

        names = "profile", "language", "mode", "raw", "sensitivity", "block_seconds"
        return load_settings(**{name: getattr(self, name) for name in names})

    def request(self, priority: int = 0) -> "Request":
        from prooflisten_workers.submission import Request

        references = dict(map(_split_reference, self.reference or ()))
        if len(references) < len(self.reference or ()):
            raise UsageError("--reference names the same character twice: give one clip for each")
        return Request(
            paths=self.paths,
            manuscript=self.manuscript,
            project=self.project,
            references=references,
            lexicon=self.lexicon,
            priority=priority,
            afresh=self.afresh,
        )

    def report_folder(self, settings: "Settings") -> Path:
        """Made now, so that a folder that cannot be written is known before the work, not after."""
        folder = (self.out or settings.home).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def takes_batch_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a BatchFlags as its first parameter, while Typer sees the separate flags."""
    shared = inspect.signature(BatchFlags).parameters
    own = [p.replace(kind=p.KEYWORD_ONLY) for p in inspect.signature(command).parameters.values()][1:]

    @wraps(command)
    def spread(**values: Any) -> None:
        command(BatchFlags(**{name: values.pop(name) for name in shared}), **values)

    parameters = [*shared.values(), *own]
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread


def _split_reference(value: str) -> tuple[str | None, Path]:
    character, equals, clip = value.partition("=")
    return (character.strip(), Path(clip).expanduser()) if equals and not Path(value).is_file() else (None, Path(value))
