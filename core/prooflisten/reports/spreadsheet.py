"""CSV and XLSX that a spreadsheet shows as they were written."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

FORMULA_STARTS = ("=", "+", "-", "@")
LONGEST_SUBJECT = 120  # Excel takes 255 characters of header, and an ampersand counts twice
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers stay numbers."""
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False)
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(file)
    writer.writerow(header)
    writer.writerows(map(inert, row) for row in rows)


def xlsx(title: str, widths: Mapping[str, int], rows: Iterable[Iterable[str]], *, subject: str = "") -> bytes:
    """One sheet of text, with a heading for each of `widths`. `subject` is the title of the file and its pages."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    book.properties.title = subject = _NOT_IN_XML.sub(" ", subject)[:LONGEST_SUBJECT]
    sheet.oddHeader.left.text = subject.replace("&", "&&")  # a lone one starts a code
    sheet.freeze_panes, sheet.print_title_rows = "A2", "1:1"
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    for column, width in enumerate(widths.values(), 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    wrapped = Alignment(wrap_text=True, vertical="top")

    def text_cell(text: str, font: Font | None = None) -> object:
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(" ", text))
        cell.data_type = "s"  # openpyxl takes a leading "=" for a formula
        cell.number_format, cell.alignment = "@", wrapped  # and "@" keeps it text when someone edits the cell
        if font:
            cell.font = font
        return cell

    sheet.append([text_cell(heading, Font(name="Calibri", bold=True)) for heading in widths])
    for row in rows:
        sheet.append([text_cell(text) if text else None for text in row])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
