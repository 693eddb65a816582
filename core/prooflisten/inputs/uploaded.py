"""Files that were sent to the server. Their names make a folder that is only imagined, so no name is ever opened."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from prooflisten.errors import UsageError
from prooflisten.inputs.discover import chapters_in
from prooflisten.inputs.entry import Entry, Submission
from prooflisten.inputs.files import Finder, folded, is_audio, is_junk, notice_about, refuse_too_many, shown
from prooflisten.inputs.folder import TEXT_SUFFIXES, book_in, likely_manifests
from prooflisten.inputs.manifest import is_manifest, read_manifest
from prooflisten.manuscript.readers.subtitles import SUBTITLE_SUFFIXES
from prooflisten.settings.options import Options

LONGEST_NAME = 1000  # bytes; PostgreSQL indexes no more than about 2,700
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SURROGATE = re.compile("[\ud800-\udfff]")  # stands for a byte that was not UTF-8
_ROOT = re.compile(r"^(?:[A-Za-z]:|[. ]*/)+")


def plain_name(sent: str) -> str:
    """A name as it is kept: relative, with forward slashes, and with no `..`, drive or control character."""
    valid = shown(_SURROGATE.sub(lambda odd: f"%{ord(odd[0]) & 0xFF:02X}", sent))
    text = _CONTROL.sub(" ", valid).replace("\\", "/")
    name = "/".join(part for part in _ROOT.sub("", text).split("/") if part.strip(". "))
    if not name:
        raise UsageError(f"{text[:30]!r} is no file's name: send each file with its own, such as 01.mp3")
    if len(name.encode()) > LONGEST_NAME:
        raise UsageError(f"{name[:30]!r}… is too long for a file's name: keep it within {LONGEST_NAME:,} bytes")
    return name


class UploadedFiles(Finder):
    """Knows the files that were sent, and nothing of the disk."""

    def __init__(self, contents: Mapping[str, Path]) -> None:
        """By plain name, where each lies."""
        super().__init__()
        self._contents = {Path(name): contents[name] for name in sorted(contents)}
        self.paths = [path for path in self._contents if not any(map(is_junk, path.parts))]
        for path in self._contents:
            for child in (path, *path.parents[:-1]):
                self._listings.setdefault(child.parent, {})[folded(child.name)] = child.name

    def has(self, path: Path) -> bool:
        return path in self._contents

    def exists(self, path: Path) -> bool:
        return self.has(path) or path in self._listings

    def content(self, path: Path) -> Path:
        return self._contents[path]

    def find(self, path: Path) -> Path | None:
        """Most clients send a file's name without its folders."""
        return super().find(path) or (Path(path.name) if self.has(Path(path.name)) else None)

    def _listing(self, folder: Path) -> dict[str, str]:
        return self._listings.get(folder, {})


def discover_uploaded(
    files: UploadedFiles, settings: Options, manuscript: Path | None, apart_from: Container[Path]
) -> Submission:
    """As a folder is read, except that a manifest among the files is used. With no audio, it has no entries."""
    paths = [path for path in files.paths if path != manuscript and path not in apart_from]
    notices: list[str] = []
    parts = _manifests(paths, files, settings, notices, wants_text=manuscript is None)
    if parts:
        listed = {entry.audio for part in parts for entry in part.entries}
        unlisted = [path.as_posix() for path in paths if is_audio(path) and path not in listed]
        notices += notice_about(unlisted, "passed over, as the manifest does not list it")
    elif any(map(is_audio, paths)):
        parts = [book_in(Path(), paths, wants_text=manuscript is None)]
        known = TEXT_SUFFIXES + SUBTITLE_SUFFIXES
        strays = [p.as_posix() for p in paths if not (is_audio(p) or is_manifest(p) or p.suffix.lower() in known)]
        notices += notice_about(strays, "passed over, as its name is not that of audio or text")
    entries = chapters_in(parts, manuscript, files, notices) if parts else ()
    refuse_too_many(len(entries), settings.max_batch_files, "the upload")
    notices += [notice for part in parts for notice in part.notices]
    return Submission(
        name="",
        entries=entries,
        utterances=bool(parts) and all(part.utterances for part in parts),
        notices=tuple(notice.replace("with --manuscript", "as the only text") for notice in notices),
    )


def _manifests(
    paths: Sequence[Path], files: UploadedFiles, settings: Options, notices: list[str], *, wants_text: bool
) -> list[Submission]:
    """A report or a transcript may lie among the files. One that is named like a manifest must be a good one."""
    found, likely = [], set(likely_manifests(paths))
    for path in filter(is_manifest, paths):
        try:
            listed = read_manifest(path, settings, files, wants_text=wants_text)
        except UsageError as error:
            if path in likely:
                raise
            notices.append(f"passed over: {error}")
            continue
        if path in likely or any(entry.text or entry.manuscript for entry in listed.entries):
            found.append(replace(listed, entries=_confined(listed.entries, path, files)))
        else:
            notices.append(f"{path.as_posix()}: passed over, as it gives no text")
    return found


def _confined(entries: Sequence[Entry], manifest: Path, files: UploadedFiles) -> tuple[Entry, ...]:
    """A file that could have come with it and did not is a defect, as on disk. Any other is refused."""
    for path in (path for entry in entries for path in (entry.audio, entry.manuscript) if path):
        name = path.as_posix()
        if not files.has(path) and (files.exists(path) or not path.name.strip(". ") or plain_name(name) != name):
            raise UsageError(f"{manifest.as_posix()}: names {name[:100]!r}, which did not come with it; send that file")
    in_no_folder = cache(lambda layout: replace(layout, folder=""))  # an exported list must not point to one
    return tuple(
        replace(entry, listed=entry.listed and entry.listed._replace(layout=in_no_folder(entry.listed.layout)))
        for entry in entries
    )
