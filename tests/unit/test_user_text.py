import pytest

from prooflisten.errors import UsageError
from prooflisten.manuscript.lexicon_file import read_lexicon
from prooflisten.text_decoding import decode_text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "text", ["café", "It’s", "“Hello,” she said.", "Zoë’s “naïve”…", "Señor Muñoz paid £5 – €6.", "a+b-c +AGE- x", ""]
)
def test_short_western_texts_decode_exactly(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_no_byte_order_mark(encoding):
    assert decode_text("Zoë’s café was shut that day.".encode(encoding)) == "Zoë’s café was shut that day."


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_the_only_accent_may_come_at_the_end_of_a_long_text(encoding):
    text = "Plain words go on. " * 30_000 + "Café’s"
    assert decode_text(text.encode(encoding)) == text


def test_a_word_list_is_one_entry_a_line_without_comments_blanks_or_repeats(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("# names\r\n Siobhán  =  shivawn \r\n\r\nHermione\rHermione\r\nC#\r\n".encode("cp1252"))
    assert read_lexicon(path) == ["Siobhán = shivawn", "Hermione", "C#"]


@pytest.mark.parametrize(("content", "cause"), [(None, "cannot be read"), (bytes(range(256)) * 4, "save it as UTF-8")])
def test_an_absent_or_binary_word_list_is_a_usage_error(tmp_path, content, cause):
    path = tmp_path / "words.txt"
    if content:
        path.write_bytes(content)
    with pytest.raises(UsageError, match=f"words.txt.*{cause}"):
        read_lexicon(path)
