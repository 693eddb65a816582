"""Where every reader's text ends up, so that the same words give the same manuscript in any format."""

import re
import unicodedata

from prooflisten.manuscript.document import Manuscript, Mark
from prooflisten.manuscript.headings import reads_as_heading
from prooflisten.manuscript.user_file import COLOUR_CODE

# Controls, soft hyphens, zero-width spaces, direction marks, byte-order marks and lone surrogates.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u2060\ufeff\ufffe\uffff\ud800-\udfff]"
)
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def tidy(text: str) -> str:
    text = COLOUR_CODE.sub("", text)
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _UNSEEN.sub("", text))
    return unicodedata.normalize("NFC", " ".join(text.split()))


class Builder:
    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._offset = 0  # where the open paragraph starts
        self._open: list[str] = []
        self._pages: list[Mark] = []
        self._sections: list[Mark] = []
        self._next_section: str | None = None

    def write(self, text: str) -> None:
        self._open.append(text)

    def start_page(self, label: str) -> None:
        so_far = tidy("".join(self._open))
        self._pages.append(Mark(self._offset + len(so_far) + bool(so_far), tidy(label)))

    def start_section(self, label: str = "") -> None:
        """The next paragraph opens a section, even if it is no heading."""
        self._next_section = label or self._next_section or ""

    def end_paragraph(self, heading_level: int | None = None) -> None:
        text = tidy("".join(self._open))
        self._open.clear()
        if not text:
            return
        if self._next_section:
            self._sections.append(Mark(self._offset, self._next_section))
        if heading_level is not None or reads_as_heading(text):
            self._sections.append(Mark(self._offset, text, heading_level or 1))
        elif self._next_section == "":
            self._sections.append(Mark(self._offset, ""))
        self._next_section = None
        self._paragraphs.append(text)
        self._offset += len(text) + 2

    def finish(self) -> Manuscript:
        self.end_paragraph()
        return Manuscript("\n\n".join(self._paragraphs), tuple(self._pages), tuple(self._sections))
