"""Manifests: CSV tables, LJ Speech lists, JSON and JSON Lines."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from prooflisten.errors import UsageError
from prooflisten.inputs.entry import Submission
from prooflisten.inputs.files import Finder, refuse_too_many, shown
from prooflisten.inputs.listed_files import entries_of, finds_any
from prooflisten.inputs.listing import REGENERATE, Layout
from prooflisten.inputs.ljspeech import lj_separator, read_lj_rows
from prooflisten.inputs.records import read_records
from prooflisten.inputs.table import Row, find_header, read_rows
from prooflisten.manuscript.readers.limit import MB
from prooflisten.manuscript.user_file import SavedText, decoded, read_bytes, tidied
from prooflisten.settings.options import Options

TABLE_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".json.gz", ".jsonl.gz")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def is_manifest(path: Path) -> bool:
    return path.name.lower().endswith(TABLE_SUFFIXES + JSON_SUFFIXES)


def is_json(path: Path) -> bool:
    return path.name.lower().endswith(JSON_SUFFIXES)


def lists_lines(path: Path, settings: Options) -> bool:
    """Whether a JSON file is a manifest, and not a report or some program's settings."""
    try:
        first = next(read_records(_saved(path, settings, Finder()).text, path).rows, None)
    except (UsageError, OSError):
        return False
    return bool(first and not first.is_id and (first.text or first.manuscript))


def read_manifest(
    path: Path, settings: Options, finder: Finder, *, wants_text: bool, origin: Path | None = None
) -> Submission:
    """`origin` is the folder of the manifest that this one was exported from."""
    saved = _saved(path, settings, finder)
    layout = Layout(name=_name_to_regenerate(path), folder=str(path.parent), encoding=saved.encoding)
    rows, layout = (_read_json if is_json(path) else _read_table)(
        saved.text, layout, path, settings.max_batch_files + 1
    )
    refuse_too_many(len(rows), settings.max_batch_files, path)
    if not rows:
        example = 'each as {"audio": "1.wav", "text": "Hello."}' if is_json(path) else "each below the header"
        raise UsageError(f"{path}: lists no files; add a row for {example}")
    if origin and not finds_any(rows, path, finder):
        layout = replace(layout, folder=str(origin))
    entries, notices = entries_of(rows, layout, path, settings, finder)
    if wants_text and (bare := [entry.name for entry in entries if not (entry.manuscript or entry.text)]):
        notices.append(f"{path.name}: no text is given for {len(bare)} of its files, the first being {bare[0]}")
    return Submission(
        name=shown(Path(layout.folder).name),
        entries=entries,
        utterances=any(row.text for row in rows) and not any(row.manuscript for row in rows),
        notices=tuple(notices),
        part_of=Path(layout.folder) if origin else None,
    )


def _saved(path: Path, settings: Options, finder: Finder) -> SavedText:
    limit = int(settings.max_manuscript_mb * MB)
    content, opener = finder.content(path), gzip.open if path.suffix.lower() == ".gz" else open
    is_too_large = content.stat().st_size > limit
    try:
        data = b"" if is_too_large else read_bytes(path, limit + 1, lambda _, mode: opener(content, mode))
    except (EOFError, zlib.error) as error:
        raise UsageError(f"{path}: is damaged; pack it again") from error
    if is_too_large or len(data) > limit:
        raise UsageError(
            f"{path}: is past the limit of {settings.max_manuscript_mb:g} MB; split it, or raise max_manuscript_mb"
        )
    return decoded(data, path)


def _name_to_regenerate(path: Path) -> str:
    unpacked = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    return shown(unpacked.stem.removesuffix(REGENERATE) + REGENERATE + unpacked.suffix.lower())


def _read_json(saved: str, layout: Layout, path: Path, most: int) -> tuple[list[Row], Layout]:
    records = read_records(saved, path)
    layout = replace(layout, opening=records.opening, separator=records.separator, closing=records.closing)
    return list(islice(records.rows, most)), layout


def _read_table(saved: str, layout: Layout, path: Path, most: int) -> tuple[list[Row], Layout]:
    text = tidied(saved)
    listed: Iterator[Row]
    if header := find_header(text, path):
        listed = read_rows(text, header, path)
    elif separator := lj_separator(text, path):
        listed = read_lj_rows(text, separator, path)
    else:
        raise UsageError(
            f"{path}: has no header row with an audio column; begin it with audio,manuscript,character or audio,text"
        )
    rows = list(islice(listed, most))
    if not rows:
        return rows, layout
    lines = [match[0] for match in islice(_LINE.finditer(saved), rows[-1].line + rows[-1].lines)]
    if not lines[-1].endswith(("\r", "\n")):
        lines[-1] += lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
    rows = [replace(row, source="".join(lines[row.line - 1 : row.line - 1 + row.lines])) for row in rows]
    return rows, replace(layout, opening="".join(lines[: header.line if header else rows[0].line - 1]))
