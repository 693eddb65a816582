"""Results are keyed by content, so audio that was met before costs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists, func, insert, literal, select, true, update
from sqlalchemy.orm import InstrumentedAttribute, Session, aliased, undefer

from prooflisten.findings import Json
from prooflisten.store.database import NO_SYNC
from prooflisten.store.tables import BlockRow, Take, TranscriptLine
from prooflisten_workers.steps.keys import MIXED, file_under

LENDERS_CONSIDERED = 5
DECODE_COLUMNS = ("hearing", "decode_s", "decoding", "host", "prep_s", "ready_at", "started_at", "finished_at")
SCORE_COLUMNS = ("score", "mos_score", "score_s")
EVERY_BLOCK = true()


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """The keys of the results that a take can use. None matches nothing."""

    prepare_key: str
    decode_key: str | None
    score_key: str | None


@dataclass(frozen=True, kw_only=True)
class Lenders:
    """The earlier takes that have the most to lend."""

    decoded: int | None
    scored: int | None
    whole: tuple[Json, list[BlockRow]] | None  # what prepare would make, if no audio need be read at all


def was_scored(session: Session, alike: ColumnElement[bool]) -> bool:
    scored = select(Take.id).join(BlockRow).where(alike, BlockRow.score_s.is_not(None))
    return session.scalar(scored.limit(1)) is not None


def find_lenders(session: Session, take: Take, wanted: Wanted, *, needs_blocks: bool) -> Lenders:
    decoded, decoded_count = _best(session, take, Take.decode_key, wanted.decode_key, BlockRow.finished_at.is_not(None))
    scored, scored_count = _best(session, take, Take.score_key, wanted.score_key, BlockRow.score_s.is_not(None))
    prepared_alike = select(Take).where(Take.prepare_key == wanted.prepare_key, Take.id != take.id)
    whole = None
    if twin := session.scalar(prepared_alike.options(undefer(Take.prepared)).order_by(Take.id.desc()).limit(1)):
        its_blocks = select(BlockRow).where(BlockRow.take_id == twin.id).options(undefer(BlockRow.frames))
        rows = session.scalars(its_blocks.order_by(BlockRow.index)).all()
        if twin.prepared and (not needs_blocks or decoded_count == scored_count == len(rows)):
            whole = twin.prepared, [_blank_copy(row, take) for row in rows]
    return Lenders(decoded=decoded, scored=scored, whole=whole)


def borrow(session: Session, take: Take, wanted: Wanted, lenders: Lenders) -> None:
    """Fill this take's unfinished blocks from the lenders', and file it under the keys of what it then holds."""
    for column, key, done in (
        (Take.decode_key, wanted.decode_key, BlockRow.finished_at.is_not(None)),
        (Take.score_key, wanted.score_key, BlockRow.score_s.is_not(None)),
    ):
        # An earlier try that made nothing does not bind this one to its weights.
        is_blank = ~exists().where(BlockRow.take_id == take.id, done)
        blank = update(Take).where(Take.id == take.id, column.is_not(None), is_blank)
        session.execute(blank.values({column: None}), execution_options=NO_SYNC)
        file_under(session, take, column, key)
    if lenders.scored:
        _copy_blocks(session, take.id, lenders.scored, Take.score_key == wanted.score_key, "score_s", SCORE_COLUMNS)
    if lenders.decoded:
        _copy_hearings(session, take.id, lenders.decoded, wanted.decode_key, EVERY_BLOCK)


def borrow_from_twins(session: Session, takes: Sequence[Take], run: int | None) -> None:
    """Identical files of one batch have nothing to lend yet when they are prepared, so a decode step asks again."""
    twin, lent, in_run = aliased(Take), aliased(BlockRow), BlockRow.run == run
    alike = twin.batch_id == Take.batch_id, twin.decode_key == Take.decode_key, twin.decode_key != MIXED
    has_heard_it = lent.take_id == twin.id, lent.index == BlockRow.index, lent.finished_at.is_not(None)
    lender = select(twin.id).where(*alike, *has_heard_it).limit(1).correlate(Take, BlockRow).scalar_subquery()
    lacking = Take.id.in_([take.id for take in takes]), in_run, BlockRow.finished_at.is_(None)
    offers = select(Take.id, lender, Take.decode_key).join(BlockRow).where(*lacking).distinct()
    for take_id, lender_id, key in session.execute(offers).all():
        if lender_id:
            _copy_hearings(session, take_id, lender_id, key, in_run)


def _copy_hearings(session: Session, take_id: int, lender: int, key: str | None, among: ColumnElement[bool]) -> None:
    _copy_blocks(session, take_id, lender, Take.decode_key == key, "finished_at", DECODE_COLUMNS, among, reused=True)
    _copy_lines(session, take_id, lender)


def _copy_blocks(
    session: Session,
    take_id: int,
    lender: int,
    alike: ColumnElement[bool],
    done: str,
    columns: tuple[str, ...],
    among: ColumnElement[bool] = EVERY_BLOCK,
    **values: object,
) -> None:
    """A reused block keeps its original timings. The lender may have run on since it was found, on other weights."""
    lent = aliased(BlockRow)
    lacking = BlockRow.take_id == take_id, among, getattr(BlockRow, done).is_(None)
    on_offer = lent.take_id == lender, getattr(lent, done).is_not(None), exists().where(Take.id == lender, alike)
    copying = update(BlockRow).where(*lacking, *on_offer, lent.index == BlockRow.index)
    session.execute(copying.values(values | {name: getattr(lent, name) for name in columns}), execution_options=NO_SYNC)


def _copy_lines(session: Session, take_id: int, lender: int) -> None:
    """For just the blocks that were copied: a running lender may have finished another since."""
    line, own = TranscriptLine, aliased(TranscriptLine)
    has_lines = exists().where(own.take_id == take_id, own.block_index == BlockRow.index)
    copied = select(BlockRow.index).where(BlockRow.take_id == take_id, BlockRow.reused, ~has_lines)
    columns = line.block_index, line.line, line.start_s, line.end_s, line.text
    lines = select(literal(take_id), *columns).where(line.take_id == lender, line.block_index.in_(copied))
    session.execute(insert(line).from_select([line.take_id, *columns], lines))


def _best(
    session: Session, take: Take, column: InstrumentedAttribute[str | None], key: str | None, done: ColumnElement[bool]
) -> tuple[int | None, int]:
    if key is None:
        return None, 0
    recent = select(Take.id).where(column == key, Take.id != take.id).order_by(Take.id.desc()).limit(LENDERS_CONSIDERED)
    counts = select(BlockRow.take_id, func.count()).where(BlockRow.take_id.in_(recent), done).group_by(BlockRow.take_id)
    best = session.execute(counts.order_by(func.count().desc(), BlockRow.take_id.desc()).limit(1)).first()
    return (best[0], best[1]) if best else (None, 0)


def _blank_copy(row: BlockRow, take: Take) -> BlockRow:
    kept = ("index", "audio_s", "end_s", "prep_s", "turns", "layout", "frames", "ready_at")
    return BlockRow(take_id=take.id, **{name: getattr(row, name) for name in kept})
