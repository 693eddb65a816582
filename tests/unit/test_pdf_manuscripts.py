import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate

from prooflisten.errors import ManuscriptError
from prooflisten.manuscript.readers import read_manuscript
from prooflisten.manuscript.readers.typeset import Line, Page, read_pages
from tests.support.manuscripts import invented_chapters, write_pdf


def typeset(tmp_path, pages, **options):
    """Each page is a list of lines, or of (x, y, size, text) for what stands outside the column."""
    canvas = Canvas(str(tmp_path / "book.pdf"), **options)
    for page in pages:
        y = 700
        for line in page:
            x, at, size, text = line if isinstance(line, tuple) else (72, y := y - 14, 11, line)
            canvas.setFont("Times-Roman", size)
            canvas.drawString(x, at, text)
        canvas.showPage()
    canvas.save()
    return read_manuscript(tmp_path / "book.pdf", 200)


def test_pages_are_labelled_with_their_printed_numbers(tmp_path):
    first, second = invented_chapters(2, paragraphs=2)
    book = read_manuscript(write_pdf(tmp_path / "a.pdf", {"One": first, "Two": second}, first_page=41), 200)
    assert [book.page_at(book.text.index(each[1])) for each in (first, second)] == ["41", "42"]


def test_heads_that_alternate_or_come_once_are_dropped_and_give_the_page(tmp_path):
    heads = ["12 ANN LEE", "THE FORD 13", "14 ANN LEE", "THE MILL 15", "16 ANN LEE"]
    bodies = [[f"and the cart rolled {way} all that long", f"day until it came to rest {way}"] for way in "vwxyz"]
    book = typeset(tmp_path, [[(200, 740, 9, head), *body] for head, body in zip(heads, bodies, strict=True)])
    assert book.text == " ".join(line for body in bodies for line in body)
    assert [mark.label for mark in book.pages] == ["12", "13", "14", "15", "16"]


def test_a_line_end_hyphen_is_dropped_even_across_pages_unless_the_word_has_one(tmp_path):
    first = ["The well-known carter took the north-", "ern road to see a very well-", "known miller, who was deliv-"]
    second = ["ering some flour to an Anglo-", "Saxon inn beside the river."]
    book = typeset(tmp_path, [[*first, (300, 40, 9, "- 1 -")], [*second, (300, 40, 9, "Page 2 of 2")]])
    assert book.text == (
        "The well-known carter took the northern road to see a very well-known miller, "
        "who was delivering some flour to an Anglo-Saxon inn beside the river."
    )


def test_a_typographic_hyphen_or_a_dash_at_a_lines_end_leaves_no_space():
    texts = ["They took the north\u2010", "ern road out of sight—", "gone for good."]
    lines = [
        Line(text=text, left=72, right=300, bottom=700 - 14 * n, size=11, first_size=11) for n, text in enumerate(texts)
    ]
    book = read_pages([Page(index=0, label="", lines=tuple(lines))])
    assert book.text == "They took the northern road out of sight—gone for good."


def test_a_drop_cap_joins_its_word(tmp_path):
    beside = [(98, 714, 11, "he carter took the road that"), (98, 700, 11, "ran along the river and on")]
    book = typeset(tmp_path, [[(72, 700, 36, "T"), *beside, "to the mill beside the far bank."]])
    assert book.text == "The carter took the road that ran along the river and on to the mill beside the far bank."


def test_a_raised_note_number_is_dropped_and_a_number_in_the_text_is_not(tmp_path):
    paragraphs = ["He paid 12 pounds for it.<super size=6>3</super> Then he left for room B12."]
    book = tmp_path / "a.pdf"
    SimpleDocTemplate(str(book)).build([Paragraph(each) for each in paragraphs])
    assert read_manuscript(book, 200).text == "He paid 12 pounds for it. Then he left for room B12."


def test_a_refrain_at_the_foot_of_two_pages_is_kept(tmp_path):
    pages = [[f"The {who} went down to the sea,", "and never came home", (72, 640, 11, "Sing low.")] for who in "AB"]
    assert typeset(tmp_path, pages).text.count("Sing low.") == 2


def test_a_scan_is_said_to_be_one_even_with_a_stamp_on_each_page(tmp_path):
    canvas = Canvas(str(tmp_path / "scan.pdf"))
    for _ in range(2):
        canvas.drawInlineImage(Image.new("L", (60, 80), 200), 0, 0, 595, 842)
        canvas.drawString(20, 20, "Scanned at the library")
        canvas.showPage()
    canvas.save()
    with pytest.raises(ManuscriptError, match=r"scan\.pdf: is a scanned PDF.*OCR"):
        read_manuscript(tmp_path / "scan.pdf", 200)


def test_a_pdf_under_a_password_is_said_to_be_locked(tmp_path):
    with pytest.raises(ManuscriptError, match="locked with a password"):
        typeset(tmp_path, [["Some words."]], encrypt="secret")
