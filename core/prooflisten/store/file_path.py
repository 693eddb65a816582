"""A column for a path that must open its file again, though its name may not be UTF-8."""

import re

from sqlalchemy import Dialect

from prooflisten.store.columns import AnyText

_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")  # as AnyText stores it


class FilePath(AnyText):
    cache_ok = True

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _ESCAPED_BYTE.sub(lambda escape: chr(int(escape[1], 16)), value)
