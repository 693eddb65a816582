"""Runs the real checks on evidence that a test has made."""

from prooflisten.checks.book import BookChapter, BookEvidence
from prooflisten.checks.chapter import ChapterEvidence
from prooflisten.checks.evidence import InMemory
from prooflisten.checks.judge import judge_book, judge_chapter
from prooflisten.checks.profiles import load_profile
from prooflisten.checks.registry import registry
from prooflisten.findings import Kind
from prooflisten.settings import Options


def evidence(profile="none", options=None, **recorded):
    rules = load_profile(profile) if isinstance(profile, str) else profile
    return ChapterEvidence(InMemory(**recorded), options or Options(), rules)


def judged(*names, profile="none", options=None, **recorded):
    """By the checks that are named, or else by all that have their evidence."""
    return _unbroken(judge_chapter(evidence(profile, options, **recorded), _checks(names)))


def chapter(name, *, character=None, is_settled=False, **recorded):
    return BookChapter(name=name, character=character, is_settled=is_settled, evidence=lambda: evidence(**recorded))


def judged_together(chapters, *names, profile="none", options=None, **more):
    """Each chapter's findings, in order."""
    book = BookEvidence(chapters=chapters, options=options or Options(), profile=evidence(profile).profile, **more)
    found = judge_book(book, _checks(names))
    _unbroken(found[None])
    return [found[each] for each in chapters]


def _checks(names):
    return [registry().checks[name] for name in names or registry().checks]


def _unbroken(findings):
    assert not [defect.message for defect in findings.defects if defect.kind == Kind.PIPELINE]
    return findings
