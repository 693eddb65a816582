"""A profile may want all of a book's files to be mono, or all stereo."""

from collections import Counter
from collections.abc import Iterator

from prooflisten.audio.prepare import Prepared
from prooflisten.checks.book import Book, BookChapter
from prooflisten.checks.builtin.delivery import DELIVERY, missed_rule
from prooflisten.checks.declaring import check
from prooflisten.checks.profiles import Profile
from prooflisten.findings import Defect


@check(kinds=[DELIVERY], version=1)
def same_channels(book: Book[Prepared], profile: Profile) -> Iterator[tuple[BookChapter, Defect]]:
    if not profile.same_channels:
        return
    counts = {chapter: prepared.channels for chapter, prepared in book}
    settled = [count for chapter, count in counts.items() if chapter.is_settled]
    tally = Counter(count for count in settled or counts.values() if count <= 2)
    usual = tally.most_common(1)[0][0] if tally else 1
    for chapter, count in counts.items():
        if count != usual:
            problem = f"the file is {_layout(count)}, and {profile.name} wants all files mono or all stereo"
            fix = f"export it as {_layout(usual)}" + (", like the others" if tally else "")
            yield chapter, missed_rule("same_channels", problem, fix, profile)


def _layout(channels: int) -> str:
    return {1: "mono", 2: "stereo"}.get(channels, f"{channels}-channel")
