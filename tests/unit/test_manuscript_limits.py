import struct
import tracemalloc
import zipfile
import zlib

import pytest

from prooflisten.errors import ManuscriptError
from prooflisten.manuscript.readers import read_manuscript
from tests.support.manuscripts import write_docx, write_epub, xhtml

SWOLLEN = b"word " * 12_000_000  # 60 MB


def refusal(path, max_mb):
    """The message, once it is known that refusing took far less memory than unpacking would."""
    tracemalloc.start()
    try:
        with pytest.raises(ManuscriptError) as caught:
            read_manuscript(path, max_mb)
        assert tracemalloc.get_traced_memory()[1] < len(SWOLLEN) / 2
    finally:
        tracemalloc.stop()
    return str(caught.value)


def test_a_text_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(200_000_001)
    assert "limit of 200 MB" in refusal(tmp_path / "a.txt", 200)


def test_a_text_at_the_limit_is_read(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"word " * 200)
    assert len(read_manuscript(tmp_path / "a.txt", 0.001).text.split()) == 200


def test_a_small_epub_that_unpacks_past_the_limit_is_refused(tmp_path):
    book = write_epub(tmp_path / "a.epub", {"a.xhtml": SWOLLEN})
    assert book.stat().st_size < 1_000_000
    assert "max_manuscript_mb" in refusal(book, 1)


def test_a_small_docx_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(write_docx(tmp_path / "a.docx", {"One": ["Words."]}), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/more.xml", SWOLLEN)
    assert "max_manuscript_mb" in refusal(tmp_path / "a.docx", 5)


def test_an_epub_that_understates_its_size_is_not_unpacked(tmp_path):
    book = write_epub(tmp_path / "a.epub", {"a.xhtml": SWOLLEN})
    book.write_bytes(book.read_bytes().replace(struct.pack("<I", len(SWOLLEN)), struct.pack("<I", 1000)))
    assert "is damaged" in refusal(book, 1)


def test_a_small_pdf_that_unpacks_past_the_limit_is_refused(tmp_path):
    stream = zlib.compress(SWOLLEN)
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4\n1 0 obj\n<</Filter/FlateDecode>>\nstream\n" + stream + b"\nendstream")
    assert "max_manuscript_mb" in refusal(tmp_path / "a.pdf", 1)


def test_a_spine_cannot_multiply_the_text(tmp_path):
    book = write_epub(tmp_path / "a.epub", {"a.xhtml": xhtml("Once.")}, spine=["a.xhtml"] * 1000)
    assert read_manuscript(book, 1).text == "Once."
