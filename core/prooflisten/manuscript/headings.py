"""What a heading's wording says about its section."""

import re

_ROMAN = r"(?=[MDCLXVI])M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})"
_SPELLED = (
    r"(?:the )?(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven"
    r"|eigh|nine)ty(?:[- ]\w+)?|first|second|third|last|\w{3,}th)"
)
_NUMBERED = re.compile(
    rf"(?i:(?:chapter|part|book|section|act|scene|canto|sonnet|stave|letter|volume|chapitre|kapitel|cap[ií]tulo|capitolo)"
    rf" (?:\d+|{_ROMAN}|{_SPELLED}))(?:$|[.:,]| [-–—A-Z“\"‘']|[–—])|(?:\d{{1,3}}|{_ROMAN})\.?$"
)
_STORY = re.compile(r"(?:prologue|epilogue|interlude)(?:$|[.:]| [-–—])", re.IGNORECASE)
_MATTER = re.compile(
    r"(?:(?:table of )?contents|toc|copyright(?:[- ](?:page|notice))?|(?:half[- ]?)?title[- ]?page|cover|dedication"
    r"|epigraph|foreword|preface|introduction|afterword|acknowledge?ments?|(?:end|foot|rear)?notes"
    r"|index|glossary|bibliography|references|colophon|imprint|credits|permissions|appendix(?: \w+)?|appendices"
    r"|(?:front|back) ?matter|further reading|(?:list of )?illustrations|dramatis personae|licen[cs]e|uncopyright"
    r"|post[- ]?script(?:um)?|(?:author|translator|transcriber|editor|publisher)['’]?s['’]? notes?)(?:$|[.:]| [-–—])"
    r"|about the (?:author|publisher|translator|type)|(?:also|other books|books) by |(?:advance )?praise for "
    r"|preface to |a note (?:on|from|about) |reading group |.*project gutenberg",
    re.IGNORECASE,
)
LONGEST_HEADING = 80  # characters


def names_chapter(label: str) -> bool:
    """Such as "Chapter 7", "XII" or "Epilogue"."""
    return bool(_NUMBERED.match(label) or _STORY.match(label))


def names_matter(label: str) -> bool:
    """Such as "Contents" or "About the Author": what an audiobook commonly leaves out."""
    return bool(_MATTER.match(label))


def reads_as_heading(paragraph: str) -> bool:
    """For text with no markup to say so."""
    if len(paragraph) > LONGEST_HEADING:
        return False
    ends_as_prose = paragraph.endswith((".", ",", ";", "!", "?", "”", '"')) and not paragraph.isupper()
    if ends_as_prose and len(paragraph.split()) > 2:
        return names_chapter(paragraph) and bool(re.match(r"\w+ [\w-]+[.:] [A-Z]", paragraph))
    return names_chapter(paragraph) or (names_matter(paragraph) and not paragraph[0].islower())
