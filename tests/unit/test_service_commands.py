from types import SimpleNamespace

import pytest

from prooflisten import UsageError
from prooflisten_cli.commands import services


@pytest.mark.parametrize("command", [services.worker, services.scheduler, services.flower, services.up])
def test_on_windows_a_cluster_is_refused_with_what_to_use_instead(monkeypatch, command):
    monkeypatch.setattr(services, "os", SimpleNamespace(name="nt"))
    monkeypatch.setattr("prooflisten.settings.load_settings", lambda: pytest.fail("it went on to start"))
    with pytest.raises(UsageError, match="on Windows, use `check` or `serve`"):
        command()
