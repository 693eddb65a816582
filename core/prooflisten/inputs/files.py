"""Telling files apart by name, and finding the one that a person meant."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TypeVar

from prooflisten.errors import UsageError

LOSSLESS_SUFFIXES = (
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".flac", ".aiff", ".aif", ".aifc", ".caf"),
    *(".wv", ".ape", ".tta", ".tak", ".shn", ".au", ".sph", ".voc"),
)
# Where a manifest leaves the extension out, the earliest of these is taken.
AUDIO_SUFFIXES = (
    *LOSSLESS_SUFFIXES,
    *(".mp3", ".ogg", ".oga", ".opus", ".m4a", ".m4b", ".mp4", ".aac", ".webm", ".mka", ".wma"),
    *(".mp2", ".mpc", ".spx", ".ac3", ".eac3", ".dts", ".amr", ".3gp", ".dss", ".oma", ".ra"),
)
_SYSTEM_NAMES = {"__macosx", "$recycle.bin", "system volume information", "@eadir", "reaper-media"}

AnyPath = TypeVar("AnyPath", bound=PurePath)


def is_audio(path: PurePath) -> bool:
    return path.suffix.lower() in AUDIO_SUFFIXES


def is_junk(name: str) -> bool:
    """Hidden files, macOS's `._` twins, Word's `~$` locks and the folders that systems and editors leave behind."""
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_NAMES


def common_folder(folders: Sequence[AnyPath]) -> AnyPath:
    """Of absolute paths. Two drives of Windows have none in common, so only the first one's counts."""
    on_its_drive = [folder for folder in folders if folder.anchor.lower() == folders[0].anchor.lower()]
    holding = (folders[0], *folders[0].parents)
    return next(each for each in holding if all(folder.is_relative_to(each) for folder in on_its_drive))


def is_broken_link(path: Path) -> bool:
    return os.path.lexists(path) and not os.path.exists(path)  # noqa: PTH110 (Path.exists raises on a name too long)


def shown(name: str) -> str:
    """A name as it is stored: the same on every system, and valid Unicode even if the file's name is not."""
    return unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="backslashreplace"))


def folded(name: str) -> str:
    return shown(name).casefold()


def notice_about(names: Sequence[str], remark: str) -> list[str]:
    """One notice for all of these files, or none if there are none."""
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return [f"{', '.join(names[:3])}{more}: {remark}"] if names else []


def refuse_too_many(count: int, limit: int, source: object) -> None:
    if count > limit:
        raise UsageError(f"{source}: is past the limit of {limit:,} files a batch; split it, or raise max_batch_files")


class Finder:
    """Finds files as Windows and macOS do, whatever the letter case and however accents are composed."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, str]] = {}

    def exists(self, path: Path) -> bool:
        return os.path.lexists(path)

    def content(self, path: Path) -> Path:
        """What to open for a file that exists."""
        return path

    def find(self, path: Path) -> Path | None:
        if self.exists(path):
            return path
        folder = self.find(path.parent) if path.parent != path else None
        name = folder and self._listing(folder).get(folded(path.name))
        return folder / name if folder and name else None

    def with_any_suffix(self, folder: Path, stem: str, suffixes: tuple[str, ...]) -> Path | None:
        found, stem = self.find(folder), folded(stem)
        names = self._listing(found) if found else {}
        return next((found / names[stem + suffix] for suffix in suffixes if found and stem + suffix in names), None)

    def children(self, folder: Path) -> list[Path]:
        return [folder / name for name in self._listing(folder).values()]

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = {folded(child.name): child.name for child in sorted(folder.iterdir())}
            except (OSError, ValueError):  # whatever was listed there is then reported as missing
                self._listings[folder] = {}
        return self._listings[folder]
