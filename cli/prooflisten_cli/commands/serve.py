from typing import Annotated

from typer import Option


def serve(
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but a loopback address needs PROOFLISTEN_SERVE_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8765,
    workers: Annotated[
        bool | None,
        Option(help="Leave batches to the workers, or run them here.  [default: the workers, if there are any]"),
    ] = None,
) -> None:
    """Check and review books in a browser, and answer the JSON API."""
    from prooflisten.settings import load_settings
    from prooflisten_cli.review.server import run_server

    run_server(load_settings(), host, port, workers)
