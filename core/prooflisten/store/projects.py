"""Projects, their word lists, and defects that callers log against them."""

from collections.abc import Iterable

from sqlalchemy import func, select, text
from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.findings import Defect
from prooflisten.store.database import upsert
from prooflisten.store.results import defect_columns
from prooflisten.store.tables import Chapter, DefectRow, LexiconWord, Project, Take
from prooflisten.store.verdicts import refresh_verdicts


def ensure_project(session: Session, name: str) -> Project:
    """Find or make the project, and lock it: submissions to one project take turns."""
    if not name.strip():
        raise UsageError("a project needs a name: give one with --project")
    named = select(Project).where(Project.name == name).with_for_update(key_share=True)
    if project := session.scalar(named):
        return project
    session.execute(upsert(session, Project).values(name=name).on_conflict_do_nothing())
    return session.scalars(named).one()


def lock_project(session: Session, project_id: int) -> None:
    """Whoever also needs a batch's lock takes that first."""
    if session.scalar(select(Project.id).where(Project.id == project_id).with_for_update(key_share=True)) is None:
        raise UsageError(f"project {project_id} has just been deleted: check the book again")


def ensure_project_id(session: Session, project_id: int) -> Project:
    """A caller may number its own projects."""
    if project := session.get(Project, project_id):
        return project
    session.execute(
        upsert(session, Project).values(id=project_id, name=f"project {project_id}").on_conflict_do_nothing()
    )
    if session.get_bind().dialect.name == "postgresql":
        next_id = func.greatest(select(func.max(Project.id)).scalar_subquery(), func.nextval(text("'projects_id_seq'")))
        session.execute(select(func.setval(text("'projects_id_seq'"), next_id)))
    return session.get_one(Project, project_id)


def lexicon_of(session: Session, project_id: int) -> list[str]:
    return sorted(session.scalars(select(LexiconWord.word).where(LexiconWord.project_id == project_id)))


def add_to_lexicon(session: Session, project_id: int, words: Iterable[str]) -> None:
    if rows := [{"project_id": project_id, "word": word} for word in words]:
        session.execute(upsert(session, LexiconWord).on_conflict_do_nothing(), rows)


def log_defect(session: Session, project: Project, defect: Defect, chapter_id: int | None) -> int:
    """Logged against a chapter, a defect belongs to the take that the review page shows."""
    row = DefectRow(**defect_columns(defect), project_id=project.id, chapter_id=chapter_id)
    if chapter_id is not None:
        shown = select(Take).join(Chapter).where(Take.id == Chapter.shown_take_id)
        if not (take := session.scalar(shown.where(Chapter.id == chapter_id, Chapter.project_id == project.id))):
            raise UsageError(f"project {project.name!r} has no chapter {chapter_id}: report.json lists their ids")
        row.take_id, row.batch_id = take.id, take.batch_id
    session.add(row)
    session.flush()
    if row.take_id:
        refresh_verdicts(session, [row.take_id])
    return row.id
