from dataclasses import replace

import pytest

from prooflisten.findings import Severity
from prooflisten.manuscript.document import Mark
from prooflisten.manuscript.readers import read_manuscript
from prooflisten.manuscript.readers.plain import read_plain
from prooflisten.proofing.matching.book import PlacedFile, gaps_and_doubles
from prooflisten.proofing.matching.locate import find_part
from prooflisten.recognition.hearing import Line
from tests.support.manuscripts import chapter_xhtml, invented_chapters, misheard, write_epub, xhtml

*CHAPTERS, BLURB = invented_chapters(7)
NAMES = ["ford", "mill", "inn", "hill", "port", "sea"]
FRONT = "The Salt Road\n\nby Ann Lee\n\nCopyright © 2020 Ann Lee.\n\nFor my mother, who walked it first.\n\n"
CONTENTS = "Contents\n\n" + "".join(f"Chapter {number}\n\n" for number in range(1, 7))
BACK = "\n\nTHE END\n\nAbout the Author\n\n" + "\n\n".join(BLURB)
BODIES = ["\n\n".join(chapter) for chapter in CHAPTERS]
BOOKS = {
    "headed": read_plain(
        FRONT + CONTENTS + "\n\n".join(f"Chapter {n + 1}\n\n{b}" for n, b in enumerate(BODIES)) + BACK
    ),
    "bare": read_plain("\n\n".join(BODIES)),
    "unheaded with matter": read_plain(FRONT + "\n\n".join(BODIES) + BACK),
    "parted by blank lines": read_plain("\n\n\n".join(BODIES)),
}
HEADED = BOOKS["headed"]
every_book = pytest.mark.parametrize("book", BOOKS.values(), ids=BOOKS)


def recorded(book, changed=None):
    """Each chapter as a file. `changed` gives other paragraphs for some, or None for no file."""
    readings = dict(zip(NAMES, CHAPTERS, strict=True)) | (changed or {})
    return [reading(name, paragraphs, book) for name, paragraphs in readings.items() if paragraphs is not None]


def reading(name, paragraphs, book):
    return PlacedFile(name, 100.0, find_part([Line(2.0, 96.0, misheard(paragraphs, 0.05))], book))


def defects(chapters, book):
    found = gaps_and_doubles(chapters, book)
    own = [(chapter.name, each) for chapter, each in zip(chapters, found.per_chapter, strict=True)]
    return [(name, defect) for name, each in (*own, (None, found.book)) for defect in each]


def wording(defect, book):
    return book.text[defect.context["text_start"] : defect.context["text_end"]]


@every_book
def test_a_whole_reading_has_no_defect_in_any_order(book):
    assert defects(recorded(book), book) == defects(recorded(book)[::-1], book) == []


@every_book
@pytest.mark.parametrize("at", [0, 3, 5])
def test_a_chapter_with_no_audio_is_one_missing_defect(book, at):
    ((name, defect),) = defects(recorded(book, {NAMES[at]: None}), book)
    assert (name, defect.kind, defect.severity, defect.start_s) == (None, "missing", Severity.ERROR, None)
    assert wording(defect, book) == BODIES[at]


@every_book
@pytest.mark.parametrize("at", [0, 2, 5])
@pytest.mark.parametrize(("lost", "times"), [(0, (1.0, 3.0)), (-1, (95.0, 97.0))], ids=["start", "end"])
def test_a_paragraph_lost_at_a_files_edge_is_an_omission_there(book, at, lost, times):
    kept = [paragraph for paragraph in CHAPTERS[at] if paragraph is not CHAPTERS[at][lost]]
    ((name, defect),) = defects(recorded(book, {NAMES[at]: kept}), book)
    assert (name, defect.kind, defect.severity) == (NAMES[at], "omission", Severity.ERROR)
    assert (defect.start_s, defect.end_s) == pytest.approx(times, abs=1)
    assert wording(defect, book) == defect.expected == CHAPTERS[at][lost]
    assert defect.context["sentence"] == CHAPTERS[at][lost].partition(".")[0] + "."


@every_book
@pytest.mark.parametrize("name", ["inn", "sea"])
def test_a_file_cut_off_in_mid_sentence_has_one_omission_however_long(book, name):
    chapter = CHAPTERS[NAMES.index(name)]
    kept = [*chapter[:4], " ".join(chapter[4].split()[:4])]
    ((file, defect),) = defects(recorded(book, {name: kept}), book)
    assert (file, defect.kind) == (name, "omission")
    assert defect.expected.endswith(" ".join(chapter[5:]))


def test_an_omission_has_its_page_and_a_missing_chapter_its_title():
    book = replace(HEADED, pages=(Mark(0, "1"), Mark(HEADED.text.index(CHAPTERS[1][-1]), "17")))
    (_, omission), (_, missing) = defects(recorded(book, {"mill": CHAPTERS[1][:-1], "inn": None}), book)
    assert omission.context["page"] == "17"
    assert missing.message.startswith('No audio for "Chapter 3" (')
    assert "between mill and hill" in missing.message


def test_a_few_chapters_in_a_row_are_each_missing_and_many_are_one_defect():
    assert [d.context["section"] for _, d in defects(recorded(HEADED)[2:], HEADED)] == ["Chapter 1", "Chapter 2"]
    ((_, defect),) = defects(recorded(HEADED)[:2], HEADED)
    assert '4 chapters, "Chapter 3" to "Chapter 6"' in defect.message


def test_an_epigraph_after_the_contents_is_not_the_last_chapter_that_they_list():
    book = read_plain(HEADED.text.replace("Chapter 6\n\nChapter 1", f"Chapter 6\n\n{BLURB[0]}\n\nChapter 1"))
    assert BLURB[0] in book.text[:1000]
    assert defects(recorded(book), book) == []


def test_a_manuscript_of_one_long_paragraph_still_shows_a_missing_chapter():
    book = read_plain(" ".join(BODIES).replace("\n\n", " "))
    assert [defect.kind for _, defect in defects(recorded(book, {"inn": None}), book)] == ["missing"]


@pytest.mark.parametrize(("next_name", "kind"), [("02.mp3", "omission"), ("03.mp3", "missing")])
def test_with_no_headings_the_files_numbers_tell_a_lost_ending_from_a_lost_file(next_name, kind):
    book = read_plain("\n\n".join(BODIES[:2]))
    chapters = [reading("01.mp3", CHAPTERS[0][:5], book), reading(next_name, CHAPTERS[1], book)]
    assert [defect.kind for _, defect in defects(chapters, book)] == [kind]


@every_book
def test_a_doubled_chapter_is_one_defect_on_the_later_file(book):
    ((name, defect),) = defects(recorded(book, {"inn again": CHAPTERS[2]}), book)
    assert (name, defect.kind, defect.context["also_in"]) == ("inn again", "repeat", "inn")


def test_a_paragraph_in_two_files_is_a_repeat_at_the_start_of_the_second():
    ((name, defect),) = defects(recorded(HEADED, {"inn": [CHAPTERS[1][-1], *CHAPTERS[2]]}), HEADED)
    assert (name, defect.kind, defect.heard) == ("inn", "repeat", CHAPTERS[1][-1])
    assert defect.start_s < 3 < defect.end_s < 20


def test_a_retail_sample_and_files_of_credits_raise_nothing():
    extras = {"Retail Sample.mp3": CHAPTERS[1][2:5], "closing": ["You have heard a story narrated by Sam."]}
    assert defects(recorded(HEADED, extras), HEADED) == []


def test_a_text_that_the_book_prints_twice_is_no_double():
    book = read_plain("\n\n".join([BODIES[0], BODIES[1], BODIES[0]]))
    assert defects([reading(name, CHAPTERS[at], book) for name, at in zip("abc", (0, 1, 0), strict=True)], book) == []


@every_book
@pytest.mark.parametrize("at", [0, 3, 5])
def test_the_chapter_of_an_unreadable_file_is_not_reported_again(book, at):
    chapters = recorded(book)
    chapters[at] = PlacedFile("broken", 0.0, None)
    assert defects(chapters, book) == []


def test_an_unreadable_file_excuses_no_chapter_elsewhere():
    chapters = [PlacedFile("broken", 0.0, None), *recorded(HEADED, {"ford": None, "port": None})]
    assert [defect.context["section"] for _, defect in defects(chapters, HEADED)] == ["Chapter 5"]


@every_book
@pytest.mark.parametrize("at", [0, 2, 5])
def test_one_file_against_the_whole_book_misses_nothing(book, at):
    assert defects([reading("one", CHAPTERS[at], book)], book) == []


@pytest.mark.parametrize(
    "book",
    [HEADED, read_plain(BODIES[2]), read_plain("\n\n\n".join(["\n\n".join(CHAPTERS[2][:6]), *CHAPTERS[2][6:7]]))],
)
def test_one_file_still_has_its_skipped_opening_and_cut_off_ending_reported(book):
    found = defects([reading("one", CHAPTERS[2][1:6], book)], book)
    assert [(defect.kind, defect.context["edge"]) for _, defect in found] == [
        ("omission", "start"),
        ("omission", "end"),
    ]


def test_an_epub_with_titled_chapters_subheadings_and_untitled_matter(tmp_path):
    def body(name, chapter):
        return chapter_xhtml(name.title(), chapter).replace(f"<p>{chapter[-1]}", f"<h2>Later</h2><p>{chapter[-1]}")

    documents = {
        "blurb.xhtml": xhtml(f"<p>{' '.join(BLURB)}</p>", 'epub:type="frontmatter"'),
        **{f"{name}.xhtml": body(name, chapter) for name, chapter in zip(NAMES, CHAPTERS, strict=True)},
        "thanks.xhtml": chapter_xhtml("Acknowledgements", BLURB[:1]),
        "teaser.xhtml": chapter_xhtml("Chapter 1", BLURB),
    }
    book = read_manuscript(write_epub(tmp_path / "a.epub", documents), 200)
    found = defects(recorded(book, {"ford": None, "inn": CHAPTERS[2][:-1]}), book)
    assert [(name, defect.kind, wording(defect, book)) for name, defect in found] == [
        ("inn", "omission", CHAPTERS[2][-1]),
        (None, "missing", BODIES[0].replace(CHAPTERS[0][-1], f"Later\n\n{CHAPTERS[0][-1]}")),
    ]
