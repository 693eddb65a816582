import os
import shutil

import pytest
from hypothesis import settings

from prooflisten_cli.main import LIBRARY_DEFAULTS
from tests.support.cli import EXAMPLE_BOOK, Cli

# As the command sets them, before any library reads them. Spinning threads would starve the other test process.
os.environ.update(LIBRARY_DEFAULTS | dict(os.environ))

pytest_plugins = ["tests.support.server_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# These concern the machine; any other setting of the developer's would change what the tests see.
KEPT_VARIABLES = {"PROOFLISTEN_THREADS", "PROOFLISTEN_MODEL_CACHE", "PROOFLISTEN_DEVICE"}


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PROOFLISTEN_") and name not in KEPT_VARIABLES]:
            patch.delenv(name)
        patch.setenv("PROOFLISTEN_SLOT_DIR", str(tmp_path_factory.mktemp("slots")))
        patch.setenv("PROOFLISTEN_NICENESS", "0")
        yield


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture(scope="session")
def checked_example(tmp_path_factory):
    """The example book, copied to `book/` and checked once. Only read from it; `checked_copy` may be changed."""
    cli = Cli(tmp_path_factory.mktemp("checked"))
    shutil.copytree(EXAMPLE_BOOK, cli.folder / "book")
    cli.output = cli.run("check", "book")
    return cli


@pytest.fixture
def checked_copy(checked_example, cli):
    """A home of its own that holds the checked example, and a `book/` whose results are therefore reused."""
    shutil.copytree(checked_example.home, cli.home)
    shutil.copytree(checked_example.folder / "book", cli.folder / "book")
    return cli
