"""Two batches or voices side by side."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import HTMLResponse
from sqlalchemy import select

from prooflisten.findings import Json
from prooflisten.reports.comparison import COMPARE
from prooflisten.reports.comparison.compare import compare_sides
from prooflisten.reports.comparison.lines import Side, voices_of
from prooflisten.reports.comparison.records import Comparison
from prooflisten.store.queries import Scope, find_batch, find_project
from prooflisten.store.tables import Batch, Project
from prooflisten_cli.review.api import LARGEST_PAGE, ProjectName
from prooflisten_cli.review.context import Store

router = APIRouter(generate_unique_id_function=lambda route: route.name)
BatchId = Annotated[int | None, Query(description="One batch; without it, the project as it now stands")]
Character = Annotated[str | None, Query(description="Only this voice's lines")]


def _side_a(a_project: ProjectName = None, a_batch: BatchId = None, a_character: Character = None) -> Side:
    return Side(project=a_project, batch=a_batch, character=a_character)


def _side_b(b_project: ProjectName = None, b_batch: BatchId = None, b_character: Character = None) -> Side:
    return Side(project=b_project, batch=b_batch, character=b_character)


SideA = Annotated[Side, Depends(_side_a)]
SideB = Annotated[Side, Depends(_side_b)]


@router.get("/api/compare")
def compare(
    store: Store,
    a: SideA,
    b: SideB,
    kind: Annotated[str | None, Query(description="List only the lines that differ in this kind, or `failed`")] = None,
    offset: Annotated[int, Query(ge=0, description="Into the lines that differ")] = 0,
    limit: Annotated[int, Query(ge=0, le=LARGEST_PAGE)] = 100,
) -> Comparison:
    """Pair two sides' lines by their text, and give each side's failure rates with their 95% intervals."""
    with store.database.read() as session:
        return compare_sides(session, a, b, kind=kind, offset=offset, limit=limit)


@router.get("/compare", include_in_schema=False)
def compare_screen(store: Store, a: SideA, b: SideB) -> Response:
    with store.database.read() as session:
        projects = [row._asdict() for row in session.execute(select(Project.id, Project.name).order_by(-Project.id))]
        first = {
            name: find_batch(session, side.batch).project_id if side.batch else find_project(session, side.project).id
            for name, side in {"a": a, "b": b}.items()
            if side.batch or side.project
        }
    return HTMLResponse(COMPARE.render("Compare", {"projects": projects, "firstProjects": first}))


@router.get("/page/compare/choices", include_in_schema=False)
def choices(store: Store, project: int, batch: int | None = None) -> Json:
    with store.database.read() as session:
        scope = Scope(project=find_project(session, project).id, batch=batch and find_batch(session, batch).id)
        batches = select(Batch.id, Batch.state, Batch.created_at.label("at")).filter_by(project_id=scope.project)
        listed = session.execute(batches.where(Batch.is_reply.is_not(True)).order_by(Batch.id.desc()))
        return {"batches": [row._asdict() for row in listed], "voices": voices_of(session, scope)}
