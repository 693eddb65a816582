"""Typeset pages back to running text: no running heads, page numbers or line-end hyphens."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.headings import LONGEST_HEADING, reads_as_heading
from prooflisten.manuscript.readers.builder import Builder, tidy

_PAGE_NUMBER = re.compile(r"\W*(?:[Pp]age )?(\d{1,4}|[ivxlc]{1,7})(?: ?(?:of|/) ?\d+)?\W*")
_NUMBER_AT_EDGE = re.compile(r"^\d{1,4}\b|\b\d{1,4}$")
_SENTENCE_END = re.compile(r"[.!?…][\"'”’»)]*$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_DROP_CAP = re.compile(r"([“‘\"']?([A-ZÀ-Þ]))(?:$| (?=\w))")
_HEADING_SIZE = 1.15  # times the body's size
_DROP_CAP_SIZE = 1.6
NOTE_MARK_SIZE = 0.85
_SET_APART = 1.3  # times the distance between the body's lines


@dataclass(frozen=True, kw_only=True)
class Line:
    text: str
    left: float  # in points, from the page's lower left corner
    right: float
    bottom: float
    size: float  # the height of its type
    first_size: float  # that of its first letter


@dataclass(frozen=True, kw_only=True)
class Page:
    index: int
    label: str  # as the file declares it; often empty
    lines: tuple[Line, ...]


@dataclass(frozen=True, kw_only=True)
class _Body:
    size: float
    pitch: float  # from one line to the next
    width: float
    words: Counter[str]


def read_pages(pages: Sequence[Page]) -> Manuscript:
    body = _measure(pages)
    builder = Builder()
    previous: Line | None = None
    for page in _without_margins(pages, body):
        for place, line in enumerate(_join_drop_caps(_join_pieces(page.lines), body)):
            if previous is not None:
                _write(builder, previous, line, body, new_page=place == 0)
            if place == 0:
                builder.start_page(page.label)
            previous = line
    if previous is not None:
        builder.write(previous.text)
    return builder.finish()


def _measure(pages: Sequence[Page]) -> _Body:
    lines = [line for page in pages for line in page.lines]
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    size = sizes.most_common(1)[0][0]
    steps = [a.bottom - b.bottom for page in pages for a, b in pairwise(page.lines)]
    widths = sorted(line.right - line.left for line in lines)
    return _Body(
        size=size,
        pitch=statistics.median_low([step for step in steps if 0.5 * size < step < 3 * size] or [1.2 * size]),
        width=widths[len(widths) * 9 // 10],
        words=Counter(word for line in lines for word in _WORD.findall(tidy(line.text).lower())),
    )


def _without_margins(pages: Sequence[Page], body: _Body) -> list[Page]:
    """A line in the margin is one that stands apart at the top or foot, and is a number or comes again."""
    outer = [_outer_lines(page, body) for page in pages]
    seen = Counter(key for lines in outer for key in {_wording_and_height(line) for line in lines})
    recurring = {key for key, count in seen.items() if count > 1}
    # A short chapter's running head comes only once, but at the height of the others.
    at_height = Counter(height for lines in outer for _, height in {*map(_wording_and_height, lines)} & recurring)
    heights = {height for height, count in at_height.items() if count >= len(pages) / 3}
    cleaned = []
    for page, lines in zip(pages, outer, strict=True):
        numbers = {line: match[1] for line in lines if (match := _PAGE_NUMBER.fullmatch(line.text))}
        heads = [line for line in lines if _wording_and_height(line) in recurring or round(line.bottom / 3) in heights]
        printed = [*numbers.values(), *(number for line in heads for number in _page_numbers(line, page, outer))]
        note_marks = [line for line in page.lines if line.text.isdecimal() and line.size < NOTE_MARK_SIZE * body.size]
        kept = tuple(line for line in page.lines if line not in (*heads, *numbers, *note_marks))
        cleaned.append(replace(page, lines=kept, label=page.label or next(iter(printed), str(page.index + 1))))
    return cleaned


def _page_numbers(head: Line, page: Page, outer: Sequence[Sequence[Line]]) -> list[str]:
    """The numbers in a running head that count up with the pages, as a chapter's number does not."""
    nearby = {
        int(number) - index
        for index in range(max(0, page.index - 2), min(len(outer), page.index + 3))
        if index != page.index
        for line in outer[index]
        for number in _NUMBER_AT_EDGE.findall(line.text)
    }
    return [number for number in _NUMBER_AT_EDGE.findall(head.text) if int(number) - page.index in nearby]


def _outer_lines(page: Page, body: _Body) -> list[Line]:
    downward = sorted(page.lines, key=lambda line: -line.bottom)
    outer = []
    for lines in (downward, downward[::-1]):
        apart = [
            count
            for count in range(1, min(len(lines), 3) + 1)
            if count == len(lines) or abs(lines[count - 1].bottom - lines[count].bottom) > _SET_APART * body.pitch
        ]
        if apart:
            outer += [line for line in lines[: apart[0]] if line.size < _HEADING_SIZE * body.size]
    # The last line of a paragraph can stand apart too.
    return [line for line in outer if not _SENTENCE_END.search(line.text) or _is_marginal(line, body)]


def _is_marginal(line: Line, body: _Body) -> bool:
    return line.size < 0.95 * body.size or line.text.isupper() or bool(_PAGE_NUMBER.fullmatch(line.text))


def _wording_and_height(line: Line) -> tuple[str, int]:
    return re.sub(r"[\d\W]+", "", line.text.lower()), round(line.bottom / 3)


def _join_pieces(lines: Sequence[Line]) -> list[Line]:
    """PDFium starts a new line after anything raised."""
    joined: list[Line] = []
    for line in lines:
        last = joined[-1] if joined else None
        if last and abs(last.bottom - line.bottom) + abs(last.size - line.size) < 1 and line.left > last.left:
            joined[-1] = replace(last, text=f"{last.text} {line.text}", right=line.right)
        else:
            joined.append(line)
    return joined


def _join_drop_caps(lines: Sequence[Line], body: _Body) -> list[Line]:
    joined: list[Line] = []
    for line in lines:
        if joined and _is_lone_drop_cap(joined[-1], line, body):
            cap = joined.pop()
            line = replace(line, text=f"{cap.text} {line.text}", left=cap.left, first_size=cap.size)
        if line.first_size > _DROP_CAP_SIZE * line.size and (cap_text := _DROP_CAP.match(line.text)):
            rest = line.text[cap_text.end() :]
            word = next(iter(_WORD.findall(rest.lower())), "")
            # "A long" or "Along": the rest of the book says which, as it counts this line's piece once itself.
            whole_word = cap_text[2] in "AIO" and body.words[word] > max(1, body.words[cap_text[2].lower() + word])
            line = line if whole_word else replace(line, text=cap_text[1] + rest)
        joined.append(line)
    return joined


def _is_lone_drop_cap(line: Line, following: Line, body: _Body) -> bool:
    beside = following.bottom > line.bottom - 0.5 * body.size and following.left > line.left
    return beside and line.size > _DROP_CAP_SIZE * body.size and bool(_DROP_CAP.fullmatch(line.text))


def _write(builder: Builder, line: Line, following: Line, body: _Body, *, new_page: bool) -> None:
    broken = re.search(r"([^\W\d_]+)[-\u2010]$", line.text)
    rest = re.match(r"[^\W\d_]+", following.text)
    if broken and rest:
        first, second = tidy(broken[1]).lower(), tidy(rest[0]).lower()
        compound = body.words[f"{first}-{second}"] > body.words[first + second] or rest[0].istitle()
        builder.write(line.text if compound else line.text[:-1])
        return
    closed_dash = re.search(r"\w(?:—|–|--?)$", line.text) and following.text[0] not in '“‘"'
    builder.write(line.text if closed_dash else line.text + " ")
    is_heading = line.size > _HEADING_SIZE * body.size and len(line.text) <= LONGEST_HEADING
    short = line.right - line.left < 0.8 * body.width
    if (
        abs(line.size - following.size) > (_HEADING_SIZE - 1) * body.size
        or (not new_page and line.bottom - following.bottom > _SET_APART * body.pitch * max(1, line.size / body.size))
        or (
            _SENTENCE_END.search(line.text) and (short or (not new_page and following.left > line.left + body.size / 2))
        )
        or (short and reads_as_heading(line.text))
    ):
        builder.end_paragraph(1 if is_heading else None)
