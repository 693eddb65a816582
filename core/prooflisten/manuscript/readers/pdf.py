"""PDF: the lines of each page, and where they stand."""

import re
import statistics
import threading
import zlib
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import pypdfium2
import pypdfium2.raw

from prooflisten.errors import ManuscriptError, one_line
from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.readers.limit import MB, refuse_past_limit
from prooflisten.manuscript.readers.typeset import NOTE_MARK_SIZE, Line, Page, read_pages

_PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe, even across documents
_LINE_END_HYPHEN = "\x02\ufffe"  # PDFium's stand-ins for a hyphen and the line break after it
_SCAN_LETTERS = 60  # a scanned page may still carry a stamp or a page number as text


def read_pdf(path: Path, max_mb: float) -> Manuscript:
    data = path.read_bytes()
    _refuse_swollen_streams(data, max_mb)
    pages, scanned = [], 0
    try:
        with _PDFIUM_LOCK, closing(pypdfium2.PdfDocument(data)) as document:
            for index in range(len(document)):
                with closing(document[index]) as page, closing(page.get_textpage()) as text:
                    pages.append(Page(index=index, label=document.get_page_label(index), lines=_lines(text)))
                    scanned += text.count_chars() < _SCAN_LETTERS and _has_picture(page)
    except pypdfium2.PdfiumError as error:
        if re.search("password|security", str(error), re.IGNORECASE):
            raise ManuscriptError("is locked with a password or DRM; ask for a copy without it") from error
        raise ManuscriptError(f"is damaged or is no PDF ({one_line(error)}); export it again") from error
    if scanned > 0.8 * len(pages) or not any(page.lines for page in pages):
        raise ManuscriptError("is a scanned PDF, with pictures of its pages and no text; run OCR on it first")
    return read_pages(pages)


def _has_picture(page: Any) -> bool:
    return any(True for _ in page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))


def _refuse_swollen_streams(data: bytes, max_mb: float) -> None:
    """PDFium unpacks a page whole, with no limit to set. Pictures don't count: it never unpacks those for text."""
    size = 0
    for stream in re.finditer(rb">>\s*stream\r?\n", data):
        if b"/Image" in data[max(0, stream.start() - 1000) : stream.start()].rpartition(b" obj")[2]:
            continue
        unpacker = zlib.decompressobj()
        with suppress(zlib.error):  # not deflated
            for start in range(stream.end(), len(data), MB // 100):
                size += len(unpacker.decompress(data[start : start + MB // 100]))
                refuse_past_limit(size, max_mb)
                if unpacker.eof:
                    break


def _without_note_marks(words: str, first_index: int, text: Any) -> str:
    """A small raised number after a word or its punctuation points to a note, and is not read."""

    def unless_raised(digits: re.Match[str]) -> str:
        before, digit = (
            text.get_charbox(first_index + digits.start() + step, loose=True) for step in (-1, len(digits[1]))
        )
        is_small = digit[3] - digit[1] < NOTE_MARK_SIZE * (before[3] - before[1])
        return "" if is_small and digit[1] > before[1] else digits[0]

    return re.sub(r"(?:(?<=[^\W\d_]{2})|(?<=[.,;:!?”’)]))( ?)\d{1,3}\b", unless_raised, words)


def _lines(text: Any) -> tuple[Line, ...]:
    # Character by character, since PDFium's whole-page text does not keep to the indices of its boxes.
    codes = (pypdfium2.raw.FPDFText_GetUnicode(text, index) for index in range(text.count_chars()))
    characters = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)
    lines = []
    for match in re.finditer(rf"[^\s{_LINE_END_HYPHEN}][^\r\n{_LINE_END_HYPHEN}]*[{_LINE_END_HYPHEN}]?", characters):
        words = re.sub(f"[{_LINE_END_HYPHEN}\xad]$", "-", match[0].rstrip())
        printed = [match.start() + at for at, character in enumerate(words) if not character.isspace()]
        boxes = [text.get_charbox(printed[at], loose=True) for at in (0, len(printed) // 2, -1)]
        heights = [top - bottom for _, bottom, _, top in boxes]
        lines.append(
            Line(
                text=_without_note_marks(words, match.start(), text),
                left=boxes[0][0],
                right=boxes[-1][2],
                bottom=statistics.median(box[1] for box in boxes),
                size=statistics.median(heights),
                first_size=heights[0],
            )
        )
    return tuple(lines)
