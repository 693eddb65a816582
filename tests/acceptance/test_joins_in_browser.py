import socket
from contextlib import contextmanager
from threading import Thread

import uvicorn
from playwright.sync_api import expect

from prooflisten_workers.embedded import run_batch
from tests.support.browser import chromium
from tests.support.cutting_room import CuttingRoom

expect.set_options(timeout=60_000)


@contextmanager
def served(room):
    """In this process, where the stand-in for the models is. The test runs the batches."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(room.web.app, lifespan="off", log_level="warning"))
        (thread := Thread(target=server.run, args=([listener],))).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def test_a_join_is_heard_undone_and_edited_out(tmp_path):
    with CuttingRoom(tmp_path) as room, served(room) as address, chromium() as browser:
        room.check_raw()
        room.edit()
        first, errors, page = room.joins()[0], [], browser.new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", errors.append)
        page.goto(f"{address}/projects/1#chapter=1")
        page.get_by_role("button", name="Show joins").click()
        row = page.locator(".joins li").first
        expect(row).to_contain_text("=<b>Try</b> 1")
        for side in ("before", "after"):
            with page.expect_response(f"**/page/takes/{first[side]['take_id']}/sound?start_s=1.*") as sound:
                row.get_by_role("button", name=f"Hear {side}").click()
            assert sound.value.ok

        row.get_by_role("button", name="Undo").press("Enter")
        expect(row).to_contain_text("Undone, but still in the audio")
        expect(row.get_by_role("button", name="Restore")).to_be_focused()
        with page.expect_response(lambda response: response.request.method == "POST") as started:
            page.get_by_role("button", name="Edit again").click()
        run_batch(room.worker, started.value.json()["id"])
        expect(row.get_by_role("button", name="Hear after")).to_be_disabled()
        expect(page.locator(".joins li").last.get_by_role("button", name="Hear after")).to_be_enabled()
        expect(page.get_by_role("button", name="Edit again")).to_be_hidden()
        assert (errors, room.gate()["passed"]) == ([], True)
