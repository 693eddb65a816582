"""DOCX, as it reads with every tracked change accepted."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.readers.archive import Archive, open_archive
from prooflisten.manuscript.readers.builder import Builder

_SPACING = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
# Deleted and moved-away text, the second copy of a text box, and pronunciation guides.
_UNSPOKEN = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt")
_BODY_TEXT_LEVEL = 9


def read_docx(path: Path, max_mb: float) -> Manuscript:
    with open_archive(path, max_mb) as archive:
        links = archive.xml("_rels/.rels")
        main = (link.get("Target", "") for link in links if link.get("Type", "").endswith("/officeDocument"))
        levels = _heading_styles(archive)
        builder = Builder()
        builder.start_page("1")
        page = 1
        with archive.open(next(main, "word/document.xml").lstrip("/")) as document:
            for _, paragraph in etree.iterparse(document, tag="{*}p", resolve_entities=False):
                if next(paragraph.iterancestors(*_UNSPOKEN), None) is None:
                    page = _add_paragraph(paragraph, builder, levels, page)
                paragraph.clear()
    manuscript = builder.finish()
    # Only a file that Word has laid out says where its pages break.
    return manuscript if page > 1 else Manuscript(manuscript.text, (), manuscript.sections)


def _add_paragraph(paragraph: Any, builder: Builder, levels: dict[str, int], page: int) -> int:
    style = _value(paragraph.find("{*}pPr/{*}pStyle")) or ""
    for run in paragraph.iter("{*}r"):
        hidden = _value(run.find("{*}rPr/{*}vanish"), default="1") in ("1", "true", "on")
        spoken = not hidden and next(run.iterancestors(*_UNSPOKEN), None) is None
        for child in run.iterchildren(etree.Element):
            tag = etree.QName(child).localname
            if tag == "lastRenderedPageBreak":
                page += 1
                builder.start_page(str(page))
            elif spoken:
                builder.write((child.text or "") if tag == "t" else _SPACING.get(tag, ""))
    # Word keeps a drop cap in a paragraph of its own.
    if _value(paragraph.find("{*}pPr/{*}framePr"), "dropCap") not in ("drop", "margin"):
        builder.end_paragraph(_outline_level(paragraph) or levels.get(style))
    return page


def _heading_styles(archive: Archive) -> dict[str, int]:
    """By style id, which is translated; the built-in styles' names are not."""
    levels: dict[str, int] = {}
    for style in archive.xml("word/styles.xml").iter("{*}style") if "word/styles.xml" in archive else ():
        named = re.fullmatch(r"heading (\d)|title", _value(style.find("{*}name")) or "", re.IGNORECASE)
        level = int(named[1] or 1) if named else _outline_level(style)
        if level := level or levels.get(_value(style.find("{*}basedOn")) or ""):
            levels[_value(style, "styleId") or ""] = level
    return levels


def _outline_level(element: Any) -> int | None:
    level = _value(element.find("{*}pPr/{*}outlineLvl")) or ""
    return int(level) + 1 if level.isdecimal() and int(level) < _BODY_TEXT_LEVEL else None


def _value(element: Any, name: str = "val", default: str | None = None) -> str | None:
    """An attribute in the element's own namespace, which differs between strict and transitional files."""
    if element is None:
        return None
    value: str | None = element.get(f"{{{etree.QName(element).namespace}}}{name}", default)
    return value
