from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from prooflisten_cli.commands.queries import AsJson
from prooflisten_cli.exits import Exit
from prooflisten_cli.terminal import counted, plain, print_table

if TYPE_CHECKING:
    from prooflisten.store.gate import ProjectVerdict

FILES_NAMED = 3


def gate(
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Needed if there are several.")] = None,
    as_json: AsJson = False,
) -> None:
    """Exit 0 only if every chapter of the project passes, as its audio and text now are."""
    from prooflisten.reports.documents import gate_document
    from prooflisten.reports.files import to_json
    from prooflisten.settings import Mode
    from prooflisten.store.gate import project_verdict
    from prooflisten.store.queries import find_project
    from prooflisten_cli.store_access import reading
    from prooflisten_cli.summary import result_cell

    with reading() as session:
        found = find_project(session, project)
        verdict = project_verdict(session, found.id)
        document = gate_document(session, found, verdict)
    if as_json:
        print(to_json(document))
    else:
        rows = [(files, result_cell(False) if files else "", reason) for files, reason in _reasons(verdict)]
        if rows:
            print_table(("File", "Result", "Why"), rows)
        passed = sum(not chapter.reasons for chapter in verdict.chapters)
        total = counted(len(verdict.chapters), "chapter")
        rest = f", with {len(to_come)} still to come" if (to_come := document["to_come"]) else ""
        print(plain(f"{'PASS' if verdict.passed else 'FAIL'}: {passed} of {total} of {found.name} passed{rest}."))
        if partly := sum(not Mode(chapter.mode).uses_models for chapter in verdict.chapters):
            print(f"{counted(partly, 'chapter')} ran only in generate or delivery mode, which do not listen.")
    raise typer.Exit(Exit.RAN if verdict.passed else Exit.FAILED)


def _reasons(verdict: "ProjectVerdict") -> Iterator[tuple[str, str]]:
    """Each with its files, or with none if it is the same chapter's as the last. A cause is named once."""
    files = {chapter.chapter_id: chapter.file for chapter in verdict.chapters}
    own = {chapter.chapter_id: list(chapter.reasons) for chapter in verdict.chapters}
    for cause in verdict.shared:
        for number, reason in cause.reasons.items():
            own[number].remove(reason)
        names = [files[number] for number in cause.reasons]
        more = f" and {len(names) - FILES_NAMED} more" if names[FILES_NAMED:] else ""
        yield ", ".join(names[:FILES_NAMED]) + more, cause.message
    for number, reasons in own.items():
        yield from (("" if at else files[number], reason) for at, reason in enumerate(reasons))
    yield from (("(project)", reason) for reason in verdict.reasons)
