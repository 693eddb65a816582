"""Headless Chromium and Firefox, and the real review server."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.cli import ROOT

NAMES = ("chromium", "chromium-browser", "google-chrome")
NO_BACKGROUND_TRAFFIC = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.search.update": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.blocklist.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.default_volume": "0.0",  # else it refuses to play on a machine with no sound card
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.trr.mode": 5,  # no DNS over HTTPS
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "telemetry.fog.test.localhost_port": -1,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


@contextmanager
def chromium():
    """The one on PATH, or else Playwright's own: scripts/install-browser sees to one of them."""
    with sync_playwright() as playwright:
        found = next(filter(None, map(shutil.which, NAMES)), None)
        browser = playwright.chromium.launch(executable_path=found, args=NO_BACKGROUND_TRAFFIC)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def firefox():
    """A selenium driver. Naming both programs keeps Selenium Manager, which would go online, from running."""
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = _installed("firefox-esr", "firefox")
    options.add_argument("-headless")
    environment = os.environ | {"MOZ_CRASHREPORTER_DISABLE": "1", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    service = webdriver.FirefoxService(_installed("geckodriver"), env=environment)
    # Whatever still tries to leave this machine goes to a port of our own, on which nothing listens.
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        proxy = {"type": 1} | dict(
            zip(("http", "http_port", "ssl", "ssl_port"), 2 * dead_end.getsockname(), strict=True)
        )
        for name, value in (QUIET_FIREFOX | {f"network.proxy.{key}": proxy[key] for key in proxy}).items():
            options.set_preference(name, value)
        with webdriver.Firefox(options, service) as driver:
            yield driver


def _installed(*names):
    places = os.pathsep.join([os.environ["PATH"], str(ROOT / ".tools" / "browsers" / "bin")])
    found = next(filter(None, (shutil.which(name, path=places) for name in names)), None)
    assert found, f"{names[-1]} is not installed: run scripts/install-browser"
    return found


@contextmanager
def serving(cli, *arguments, **settings):
    """The address of `prooflisten serve` on a free port."""
    with cli.start("serve", "--port", 0, *arguments, stdout=subprocess.PIPE, **settings) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://"), "the server did not start"
            yield address.rstrip("/")
        finally:
            os.kill(server.pid, signal.SIGTERM)
