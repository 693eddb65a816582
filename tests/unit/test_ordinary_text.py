"""Manuscripts and word lists as people save and write them."""

import pytest

from prooflisten.errors import ManuscriptError
from prooflisten.findings import Kind
from prooflisten.manuscript.lexicon_file import read_lexicon
from prooflisten.manuscript.readers import read_manuscript
from prooflisten.manuscript.readers.plain import read_plain
from prooflisten.proofing.matching.book import PlacedFile, gaps_and_doubles
from prooflisten.proofing.matching.locate import find_part
from tests.support.hearings import STORY, hearing, proof

TEXTS = {
    "cp1251": "Паром отошёл от острова в семь утра, и Клара стояла на палубе.",
    "shift_jis": "フェリーは毎朝七時に島を出た。クララは甲板に立っていた。",
    "gbk": "渡船每天早上七点离开小岛，克拉拉站在甲板上。",
    "big5": "渡船每天早上七點離開小島，克拉拉站在甲板上。",
    "cp949": "배는 매일 아침 일곱 시에 섬을 떠났다.",
    "cp1250": "Prom odpływał z wyspy o siódmej każdego ranka, a Klara stała na pokładzie.",
    "cp1252": "Señor Muñoz, who was naïve, paid £5 – or €6 – for Zoë’s crème brûlée.",
}


def read(folder, name, data):
    (folder / name).write_bytes(data)
    return read_manuscript(folder / name, 10).text


def messages(text, said, **options):
    return [defect.message for defect in proof(text, hearing(said, said), **options).defects]


@pytest.mark.parametrize("encoding", TEXTS)
def test_a_manuscript_in_a_code_page_reads_as_in_utf_8(tmp_path, encoding):
    assert read(tmp_path, "a.txt", TEXTS[encoding].encode(encoding)) == TEXTS[encoding]


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "gbk"])
def test_so_does_a_word_list(tmp_path, encoding):
    (tmp_path / "words.txt").write_bytes(TEXTS[encoding].encode(encoding))
    assert read_lexicon(tmp_path / "words.txt") == [TEXTS[encoding]]


@pytest.mark.parametrize(
    "declaration",
    [
        '<meta charset="{}">',
        '<meta http-equiv="Content-Type" content="text/html; charset={}">',
        '<?xml version="1.0" encoding="{}"?>',
    ],
)
@pytest.mark.parametrize(
    ("text", "declared", "saved"),
    [
        ("Łódź ś ą", "iso-8859-2", "iso-8859-2"),
        ("Да", "koi8-r", "koi8-r"),
        ("島①", "Shift_JIS", "cp932"),
        ("岛", "gb2312", "gbk"),
        ("It’s é", "iso-8859-1", "cp1252"),
        ("It’s é", "windows-1252", "utf-8"),
    ],
)
def test_html_is_read_in_the_charset_that_it_declares(tmp_path, declaration, text, declared, saved):
    assert read(tmp_path, "a.html", f"{declaration.format(declared)}<p>{text}</p>".encode(saved)) == text


SRT = """1
00:00:00,800 --> 00:00:02,000 X1:10 X2:20
{\\an8}<i>The ferry left</i>
in
1984
2
00:00:02,000 --> 00:00:04,000
[gulls cry] with Tom & Ann.
"""
VTT = """WEBVTT - chapter one

NOTE checked by Ann

STYLE
::cue { color: red }

opening
00:00.800 --> 00:02.000 align:start
<v Clara>The ferry <00:01.200><c.loud>left</c>
in 1984

00:02.000 --> 00:04.000
♪ with Tom &amp; Ann.
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(("name", "text"), [("a.srt", SRT), ("a.vtt", VTT)], ids=["srt", "vtt"])
def test_subtitles_give_only_what_is_said(tmp_path, name, text, ending):
    data = text.replace("\n", ending).encode("utf-8-sig")
    assert read(tmp_path, name, data) == "The ferry left in 1984 with Tom & Ann."


def test_subtitles_without_cues_say_so(tmp_path):
    with pytest.raises(ManuscriptError, match=r"a\.srt: holds no timed cues"):
        read(tmp_path, "a.srt", STORY.encode())


@pytest.mark.parametrize("piece", ["abcdefghij", "0123456789", "a.b.c.d.e."])
def test_a_word_of_a_million_letters_is_one_omission_of_ordinary_size(piece):
    text = STORY.replace("By noon", f"{piece * 100_000} By noon")
    (defect,) = proof(text, hearing(STORY, STORY)).defects
    assert defect.kind is Kind.OMISSION
    assert len(defect.message) < 200
    assert len(repr(defect)) < 10_000


def test_such_a_word_after_the_end_of_a_book_swells_no_defect():
    book = read_plain(f"{STORY} {'a' * 10**6} and more is here.")
    (defects,) = gaps_and_doubles([PlacedFile("a", 30, find_part(STORY, book))], book).per_chapter
    assert [len(repr(defect)) < 10_000 for defect in defects] == [True]


@pytest.mark.parametrize("said", ["Postscript.", "Post script.", "Post-Script.", "P.S.", ""])
def test_the_heading_post_script_may_be_said_in_any_way_or_not_at_all(said):
    layout = f"{STORY}\n\n{{}}\n\nPosting the script took all day."
    assert messages(read_plain(layout.format("Post-Script")), layout.format(said)) == []


@pytest.mark.parametrize("entry", ["Mac Giolla = magilla", "Mac Giolla = ma-gil-la", "Mac Giolla = mak ?"])
@pytest.mark.parametrize(("said", "skipped"), [("Mac", "Giolla"), ("Giolla", "Mac"), ("", "Mac Giolla")])
def test_a_respelling_of_a_whole_name_hides_no_skipped_word_of_it(entry, said, skipped):
    text = STORY.replace("the cook", "Mac Giolla")
    assert messages(text, STORY.replace("the cook", said), lexicon=[entry]) == [f'Skipped "{skipped}"']


def test_a_respelling_of_a_whole_name_accepts_the_name_so_said():
    text, said = (STORY.replace("the cook", name) for name in ("Tadhg Caoimhe", "Tiger"))
    assert messages(text, said, lexicon=["Tadhg Caoimhe = tie-ger"]) == []
    assert messages(text, said, lexicon=["Tadhg Caoimhe"]) == ['Read "Tiger" for "Tadhg Caoimhe"']
