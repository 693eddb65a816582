"""Writes exports to disk without destroying another book's."""

import hashlib
import io
import json
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from os.path import commonpath
from pathlib import Path

from prooflisten.atomic import write_atomically
from prooflisten.hashing import key_of_file

LEDGER = "exported.json"  # for each path, the book and the hash of what this home last wrote there
REPLACED = "replaced-exports"


@dataclass(frozen=True, kw_only=True)
class Replaced:
    paths: list[Path]
    books: list[str]  # that they were exported from, as far as this home knows
    kept_in: Path

    @property
    def warning(self) -> str:
        first, *others = self.paths
        files = f"{first} and {len(others)} other file{'s' * (len(others) > 1)}" if others else first
        source = ", ".join(map(repr, self.books)) or "another book, or edited since"
        return f"warning: replaced {files} (from {source}); what was there is kept in {self.kept_in}"


def save_exports(contents: Mapping[Path, bytes | Path], book: str, home: Path) -> Replaced | None:
    """A file in the way is first copied into the home, unless it is just as this book's last export left it."""
    ledger, in_the_way, books = _ledger(home), [], set()
    for path, content in contents.items():
        place = str(path.resolve())
        key = key_of_file(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()
        if path.is_file() and path.stat().st_size and (found := key_of_file(path)) != key:
            owner, written = ledger.get(place, ["", ""])
            if (owner, written) != (book, found):
                in_the_way.append(path)
                books |= {owner} if written == found else set()
        ledger[place] = [book, key]
    replaced = None
    if in_the_way:
        replaced = Replaced(paths=in_the_way, books=sorted(books), kept_in=_keep(in_the_way, home / REPLACED))
    for path, content in contents.items():
        source = content.open("rb") if isinstance(content, Path) else io.BytesIO(content)
        with source, write_atomically(path) as file:
            shutil.copyfileobj(source, file)
    with suppress(OSError), write_atomically(home / LEDGER) as file:
        file.write(json.dumps(ledger).encode())
    return replaced


def remove_exports(paths: Iterable[Path], book: str, home: Path) -> None:
    """Only those that are just as this book's last export left them."""
    ledger = _ledger(home)
    for path in paths:
        if path.is_file() and ledger.get(str(path.resolve())) == [book, key_of_file(path)]:
            path.unlink()


def _ledger(home: Path) -> dict[str, list[str]]:
    with suppress(OSError, ValueError):  # without it, more is kept
        return dict(json.loads((home / LEDGER).read_bytes()))
    return {}


def _keep(paths: list[Path], attic: Path) -> Path:
    attic.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=f"{datetime.now().astimezone():%Y-%m-%d-%H%M%S}-", dir=attic))
    root = commonpath([path.parent for path in paths])
    for path in paths:
        copy = folder / path.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return folder
