"""How a book's names are said. Only the whole book shows which way is usual, so a misheard name is judged here too."""

from collections import defaultdict
from collections.abc import Iterator

from prooflisten.checks.book import Book, BookChapter
from prooflisten.checks.declaring import check
from prooflisten.findings import Defect
from prooflisten.proofing.aligned import AlignedText
from prooflisten.proofing.kinds import PRONUNCIATION, SUBSTITUTION
from prooflisten.proofing.names.misheard import is_misspelt
from prooflisten.proofing.names.register import Register, SaidNames, key_of_name
from prooflisten.proofing.names.verdicts import Tally, Verdicts
from prooflisten.proofing.names.ways import Way
from prooflisten.recognition.hearing import SaidName
from prooflisten.settings import Options


@check(kinds=[PRONUNCIATION, SUBSTITUTION], version=2)
def pronunciation(book: Book[SaidNames], options: Options) -> Iterator[tuple[BookChapter, Defect]]:
    with_names: list[BookChapter] = []

    def every_place() -> Iterator[SaidName]:
        for chapter, places in book:
            with_names.extend([chapter] if places else [])
            yield from places

    register = Register(every_place(), options.language, options.sensitivity)
    tallies: dict[str, Tally] = defaultdict(Tally)
    ways: dict[BookChapter, dict[SaidName, Way | None]] = defaultdict(dict)
    for chapter, places in Book(with_names, SaidNames):
        for place in places:
            if way := register.ways(key_of_name(place)).of(place):
                tallies[key_of_name(place)].add(place, way, is_settled=chapter.is_settled)
            if not chapter.is_settled:
                ways[chapter][place._replace(sound="")] = way

    verdicts = Verdicts(register, {key: tally.standard for key, tally in tallies.items()}, 1 - options.sensitivity)
    for chapter, own in ways.items():
        if any(is_misspelt(place) or verdicts.is_odd(place, way) for place, way in own.items()):
            aligned = chapter.evidence().aligned
            if (
                isinstance(aligned, AlignedText)
                and aligned.words
                and not (aligned.is_unrelated or aligned.too_much_mishearing)
            ):
                yield from ((chapter, defect) for defect in verdicts.defects(aligned, own))
