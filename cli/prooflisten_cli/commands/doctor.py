from typing import Annotated

import typer

from prooflisten.errors import UsageError
from prooflisten_cli.exits import Exit
from prooflisten_cli.terminal import Styled, print_table


def doctor(
    models: Annotated[bool, typer.Option(help="Load each model, downloading it if need be.")] = True,
    webhook_secret: Annotated[
        bool, typer.Option("--webhook-secret", help="Only print the secret that signs the webhook's calls.")
    ] = False,
) -> None:
    """Try the settings, database, media store, broker and models. Exit 3 if `check` could not run."""
    from prooflisten.settings import load_settings
    from prooflisten.store.migrate import open_database
    from prooflisten_workers.health import examine
    from prooflisten_workers.webhook import secret_of

    settings = load_settings()
    if webhook_secret:
        if not settings.webhook_url:
            raise UsageError("there is no webhook: give the setting webhook_url first")
        print(secret_of(settings, open_database(settings.database)))
        return
    results = list(examine(settings, models=models))
    marks = {"ok": "green", "absent": "yellow", "failing": "yellow", "FAILED": "red"}
    print_table(("Part", "State", "Detail"), [(r.part, Styled(r.state, marks[r.state]), r.detail) for r in results])
    raise typer.Exit(Exit.UNCHECKED if any(result.state == "FAILED" for result in results) else Exit.RAN)
