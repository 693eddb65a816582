"""The studio as a proofer uses it: a real browser, the real server, and for the whole loop the real models."""

import io
import os
import re
import signal
import subprocess
import zipfile
from contextlib import ExitStack, contextmanager
from random import Random
from types import SimpleNamespace

import av
import pytest
import soundfile
from playwright.sync_api import expect

from prooflisten.hashing import key_of_file
from prooflisten_cli.review.studio.inbox import PIECE_BYTES
from tests.support.browser import chromium, serving
from tests.support.cli import EXAMPLE_BOOK, Cli
from tests.support.cluster import Cluster
from tests.support.servers import free_port

WORK_MS = 300_000
PIECES = re.compile(r"/page/uploads\?name")
MARKUP = "<img src=x onerror=alert(1)> & Söhne"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    troubles = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda d: (d.type == "beforeunload" or troubles.append(d.message), d.accept()))
        page.on("console", lambda line: "Content Security Policy" in line.text and troubles.append(line.text))
        yield page
    assert not troubles


def cut(source, start_s, end_s, path):
    samples, rate = soundfile.read(source)
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, samples[round(start_s * rate) : round(end_s * rate)], rate)
    return path


def choose(page, button, *paths):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(paths)


def drop(page, target, path):
    """As from a file manager, which Playwright's own dragging cannot do."""
    box, browser = target.bounding_box(), page.context.new_cdp_session(page)
    dragged = {"x": box["x"], "y": box["y"], "data": {"items": [], "files": [str(path)], "dragOperationsMask": 1}}
    for event in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": event, **dragged})


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    with zipfile.ZipFile(download.value.path()) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def studio(runner, request, tmp_path):
    """The server's address."""
    with ExitStack() as stack:
        cli = Cli(tmp_path)
        if runner == "cluster":
            servers = request.getfixturevalue("redis_server").url, request.getfixturevalue("postgres_url")
            cluster = stack.enter_context(Cluster(tmp_path, *servers))
            cluster.start("scheduler")
            cluster.start("worker", "--pool-size", 1)
            cli = cluster.cli
        yield stack.enter_context(serving(cli))


@pytest.mark.parametrize("runner", ["server", "cluster"])
@pytest.mark.timeout(900)
def test_a_book_goes_from_upload_to_masters(page, studio, runner, tmp_path):
    def reaches(stage):
        advice = page.get_by_role("region", name="What to do next")
        expect(advice).to_contain_text(re.compile(f"{stage}|Cancel"), timeout=WORK_MS)
        expect(advice).not_to_contain_text("Cancel", timeout=WORK_MS)
        expect(advice).to_contain_text(f"{stage}.")

    # Three sentences, one of them misread, and the last attempt at it in the narrator's reply.
    folder = cut(EXAMPLE_BOOK / "01.mp3", 0, 16.4, tmp_path / "The Ferry" / "01.wav").parent
    (folder / "01.txt").write_text((EXAMPLE_BOOK / "01.txt").read_text().partition("\n")[0])
    reply = cut(EXAMPLE_BOOK.parent / "pickups.mp3", 14.3, 19.2, tmp_path / "reply.wav")

    page.goto(studio)
    page.get_by_role("link", name="Start the first book").click()
    drop(page, page.get_by_text("Drop the audio"), folder)
    expect(page.get_by_role("textbox", name="Name")).to_have_value("The Ferry")
    page.get_by_role("button", name="Start checking").dblclick()
    reaches("In review")

    page.get_by_role("link", name="01.wav").click()
    page.get_by_role("option", name=re.compile("apples")).click()
    with page.expect_response("**/decision*"):
        page.get_by_role("button", name="Accept").click()
    page.goto(f"{studio}/books/1")
    pack = downloaded(page, page.get_by_role("button", name="Download the pack"))
    assert "She carried a basket of bread" in pack["pickups.csv"].decode()
    reaches("Awaiting pickups")
    page.get_by_role("link", name="Studio").click()
    expect(page.get_by_role("row", name="The Ferry").get_by_role("cell").nth(3)).to_have_text("1")
    page.get_by_role("link", name="The Ferry").click()

    choose(page, "Choose files: the narrator's pickups", reply)
    page.get_by_role("button", name="Receive the pickups").click()
    reaches("Ready to edit")
    expect(page.get_by_role("list", name="Pickups")).to_contain_text("Received")
    page.get_by_role("button", name="Make the edit").click()
    reaches("Ready to master")
    edited = downloaded(page, page.get_by_role("link", name="Download the edit"))
    assert {"01.wav", "01.rpp", "edits.csv"} <= set(edited)
    assert edited["01.wav"] != (folder / "01.wav").read_bytes()

    page.get_by_label("Author").fill(MARKUP)
    page.get_by_label("one M4B file").check()
    page.get_by_role("button", name="Make the masters").click()
    reaches("Mastered")
    expect(page.locator("#verdict")).to_contain_text("Pass")
    masters = downloaded(page, page.get_by_role("link", name="Download the masters"))
    assert set(masters) == {"01.mp3", "retail-sample.mp3", "The Ferry.m4b"}
    with av.open(io.BytesIO(masters["01.mp3"])) as master:
        assert master.metadata["artist"] == MARKUP
        assert 16 < master.duration / av.time_base < 20
    expect(page.get_by_text("older than the book")).to_have_count(0)
    assert [batch["runner"] for batch in page.request.get(f"{studio}/api/batches").json()["batches"]] == [runner] * 4


@contextmanager
def killed_at_the_end(cli, port):
    with cli.start("serve", "--port", port, stdout=subprocess.PIPE) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def test_an_upload_outlives_the_server_and_the_page_and_knows_its_own_file(page, tmp_path):
    cli, port = Cli(tmp_path, mode="generate"), free_port()
    content = bytearray(Random(1).randbytes(6 * PIECE_BYTES + 100))
    (mine := tmp_path / "01.wav").write_bytes(content)
    content[PIECE_BYTES + 7] ^= 1
    (namesake := tmp_path / "other" / "01.wav").parent.mkdir()
    namesake.write_bytes(content)
    link = SimpleNamespace(pieces=[], drops_after=2)

    def reaches(share):
        expect(page.get_by_role("listitem")).to_contain_text(share)

    page.add_init_script("delete Crypto.prototype.subtle")  # as over plain HTTP from another machine
    page.on("response", lambda answer: answer.request.method == "PUT" and link.pieces.append(answer.status))
    page.route(PIECES, lambda route: route.continue_() if len(link.pieces) < link.drops_after else route.abort())
    with killed_at_the_end(cli, port) as address:
        page.goto(f"{address}new")
        page.get_by_role("textbox", name="Name").fill(MARKUP)
        choose(page, "Choose files", mine)
        reaches("33%")
    expect(page.get_by_text("The upload goes on as soon as it can")).to_be_visible()

    link.drops_after = 4
    with killed_at_the_end(cli, port):
        reaches("66%")
        page.reload()
        expect(page.get_by_text("You were uploading 01.wav")).to_be_visible()
        link.drops_after = 5
        choose(page, "Choose files", namesake)
        reaches("16%")  # of its own
        choose(page, "Choose files", mine)
        reaches("66%")
        link.drops_after = 100
        page.get_by_role("button", name="Start checking").click()
        expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    assert link.pieces == [200] * 8  # so none was sent twice
    ((key,),) = cli.sql("SELECT audio_key FROM takes")
    assert key == key_of_file(mine) == key_of_file(cli.home / "media" / "audio" / key)
