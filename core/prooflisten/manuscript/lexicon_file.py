"""A project's word list, as a file."""

from pathlib import Path

from prooflisten.manuscript.user_file import read_user_file


def read_lexicon(path: Path) -> list[str]:
    return lexicon_in(read_user_file(path))


def lexicon_in(text: str) -> list[str]:
    """One entry a line, in their order. Blank lines, repeats and lines that start with # are left out."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    return list(dict.fromkeys(line for line in lines if line and not line.startswith("#")))
