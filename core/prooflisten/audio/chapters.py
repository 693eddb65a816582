"""Chapter marks inside an audio file, as M4B books have them."""

from pathlib import Path
from typing import NamedTuple

from prooflisten.audio.container import open_container


class ChapterMark(NamedTuple):
    title: str  # may be empty
    start_s: float
    end_s: float


def chapter_marks(path: Path) -> list[ChapterMark]:
    """The marks in playing order; none if the file has none. Raises AudioError if it cannot be opened."""
    with open_container(path, path.name) as container:
        marks = [
            ChapterMark(
                chapter["metadata"].get("title", "").encode(errors="surrogateescape").decode(errors="replace").strip(),
                float(chapter["start"] * chapter["time_base"]),
                float(chapter["end"] * chapter["time_base"]),
            )
            for chapter in container.chapters()
            if chapter["time_base"] and chapter["end"] > chapter["start"]
        ]
    return sorted(marks, key=lambda mark: mark.start_s)
