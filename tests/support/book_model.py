"""What a book's state should be, worked out from what a test did to it. It shares no code with the product."""

from dataclasses import dataclass, field

WORD = "Maelis = Robert"
SKIPPED = "and called for a pot of strong tea"
ADDED = "Seven weeks later nobody remembered any of this"
STORIES = {
    "1": f"The ferry left at dawn. Then Maelis folded her map {SKIPPED}, while the gulls screamed over the harbour.",
    "2": f"A grey island rose ahead. Old Maelis lit the lamp {SKIPPED}, since no chart agreed about the rocks.",
    "3": f"Winter came early that year. The cook shut every window {SKIPPED}, then counted his sacks of flour.",
}
READINGS = ("right", "skips", "misnames", "quiet")
EDITIONS = ("first", "reset", "longer")


def said(chapter, reading):
    story = STORIES[chapter]
    return {"skips": story.replace(f" {SKIPPED}", ""), "misnames": story.replace("Maelis", "Robert")}.get(
        reading, story
    )


def written(chapter, edition):
    return STORIES[chapter] + {"first": "", "reset": "\n\n* * *\n", "longer": f" {ADDED}."}[edition]


@dataclass
class Chapter:
    audio: str = ""  # as last submitted
    edition: str = ""
    is_in_book: bool = True
    is_unfinished: bool = False
    had: set = field(default_factory=set)  # the checks that it must pass
    results: dict = field(default_factory=dict)  # by check and what that looked at: the faults
    partial: dict = field(default_factory=dict)  # the same, of checks that crashed
    excused: dict = field(default_factory=dict)  # likewise: whether the word list had the name

    def key(self, check):
        return check, self.audio, self.edition if check == "text" else None


class Book:
    def __init__(self):
        self.chapters, self.review = {}, {}
        self.is_audited = self.has_word = False

    def check(self, files, mode, profile, *, is_whole, finishes, has_word):
        """`files` has the audio and the edition of each chapter."""
        checks = {"sound", "text"} if mode in ("audit", "test") else set()
        checks |= {"level"} if mode != "generate" and profile != "none" else set()
        for name, chapter in self.chapters.items():
            chapter.is_in_book &= name in files or not is_whole
        for name, (audio, edition) in files.items():
            chapter = self.chapters.setdefault(name, Chapter(had={"sound"} if self.is_audited else set()))
            chapter.audio, chapter.edition, chapter.is_in_book = audio, edition, True
            chapter.is_unfinished = not finishes
            chapter.had |= checks
            for check in checks:
                faults = _faults(check, name, audio, edition, has_word)
                (chapter.results if finishes else chapter.partial)[chapter.key(check)] = faults
                if finishes:
                    chapter.excused[chapter.key(check)] = has_word and check == "text" and "Maelis" in STORIES[name]
        self.is_audited |= mode == "audit"

    def defects(self, *, also_partial=False):
        """By chapter and fault, the decision and the note."""
        return {
            (name, fault): self.review.get((name, chapter.audio, fault), (None, None))
            for name, chapter in self._current().items()
            for key in map(chapter.key, chapter.had)
            for fault in chapter.results.get(key, chapter.partial.get(key, ()) if also_partial else ())
        }

    def verdicts(self):
        blocked = {
            name
            for (name, fault), (decision, _) in self.defects().items()
            if fault != "Maelis" and decision != "dismissed"  # one wrong word is only a warning
        }
        return {
            name: name not in blocked
            and not chapter.is_unfinished
            and all(chapter.key(check) in chapter.results for check in chapter.had)
            and (self.has_word or not chapter.excused.get(chapter.key("text")))
            for name, chapter in self._current().items()
        }

    def decide(self, name, fault, decision, note):
        self.review[name, self.chapters[name].audio, fault] = decision, note

    def forget_word(self):
        self.has_word = False
        self.review = {key: review for key, review in self.review.items() if key[2] != "Maelis"}

    def _current(self):
        return {name: chapter for name, chapter in self.chapters.items() if chapter.is_in_book}


def _faults(check, name, audio, edition, has_word):
    """Each is known by the words that should have been read."""
    found = {
        "too quiet": check == "level" and audio == "quiet",
        SKIPPED: check == "text" and audio == "skips",
        ADDED: check == "text" and edition == "longer",
        "Maelis": check == "text" and audio == "misnames" and not has_word,
    }
    return {fault for fault, is_found in found.items() if is_found}
