"""What an export lacks, so that nobody takes a part for the whole."""

from collections.abc import Iterator, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.checks.aspects import Aspect
from prooflisten.reports.exports import CUED, MARKERS, TRANSCRIPTS, defects_to_list, known_format
from prooflisten.reports.exports.regenerate import failed_takes, listed_lines
from prooflisten.reports.selection import Selection
from prooflisten.store.media import MediaStore
from prooflisten.store.tables import Batch, Chapter, Standing, Take, TranscriptLine

MOST_NAMED = 3


def gaps_in(session: Session, selection: Selection, form: str, *, accepted_only: bool, media: MediaStore) -> list[str]:
    form = known_format(form)
    unfinished = [take for take in selection.takes if take.passed is None or take.failure]
    finished = [take for take in selection.takes if take.passed is not None and not take.failure]
    gaps = list(_some(unfinished, selection, ("was", "were"), "not checked to the end"))
    if form == "regenerate":
        listed = listed_lines(session, selection, media)
        unlisted = [take for take in failed_takes(session, selection) if take.file not in listed]
        return list(_some(unlisted, selection, ("fails", "fail"), "but came from no manifest"))
    if form in TRANSCRIPTS:
        has_lines = select(TranscriptLine).where(TranscriptLine.take_id == Take.id).exists()
        transcribed = set(session.scalars(select(Take.id).join(Chapter).where(selection.holds, has_lines)))
        silent = [take for take in finished if take.id not in transcribed]
        return [*gaps, *_some(silent, selection, ("has", "have"), "no transcript")]
    unheard = [take for take in finished if not session.get_one(Batch, take.batch_id).mode.uses_models]
    gaps += _some(unheard, selection, ("was", "were"), "not listened to")
    if not selection.batch:
        due = select(Standing.chapter_id).filter_by(aspect=Aspect.TEXT).where(Standing.due.is_not(None)).join(Chapter)
        outdated = set(session.scalars(due.where(Chapter.project_id == selection.project.id)))
        outdated -= {take.chapter_id for take in unheard}
        gaps += _some([t for t in finished if t.chapter_id in outdated], selection, ("needs", "need"), "proofing again")
    marked = defects_to_list(session, selection, accepted_only) if form in (*MARKERS, CUED) else []
    if any(defect["chapter_id"] is None for defect in marked):
        gaps.append("defects of the whole book have no marker, and are only in the pickups")
    return gaps


def _some(takes: Sequence[Take], selection: Selection, verbs: tuple[str, str], lack: str) -> Iterator[str]:
    if takes:
        files = ", ".join(take.chapter.file for take in takes[:MOST_NAMED]) + (", …" if takes[MOST_NAMED:] else "")
        among = f"{len(takes)} of {len(selection.takes)} chapters" if len(selection.takes) > 1 else "the chapter"
        yield f"{among} {verbs[len(takes) > 1]} {lack} ({files})"
