"""Reading a small text file that steers a run: a manifest or a word list."""

import re
import unicodedata
from pathlib import Path

from prooflisten.errors import UsageError
from prooflisten.text_decoding import NOT_TEXT, decode_text

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # in text captured from a terminal


def read_user_file(path: Path) -> str:
    """The file's text, with accents composed and every line ending in a line feed."""
    try:
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise UsageError(f"{path}: cannot be read ({error.strerror}); check the path") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: {NOT_TEXT}") from error
    if "\0" in text:
        raise UsageError(f"{path}: holds NUL bytes, so it is damaged or is not text; save it again as UTF-8")
    # Files joined end to end hold a byte-order mark at each joint; DOS tools end theirs with Ctrl-Z.
    text = COLOUR_CODE.sub("", text).replace("\ufeff", "").replace("\xa0", " ").removesuffix("\x1a")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
