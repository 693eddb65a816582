"""The Compare screen, in Chromium on the real server."""

from playwright.sync_api import expect

from tests.support.browser import chromium, serving
from tests.support.comparing import two_voices

expect.set_options(timeout=60_000)


def test_two_voices_are_chosen_compared_and_heard(cli):
    with two_voices(cli.folder, home=cli.home), serving(cli) as address, chromium() as browser:
        page, errors = browser.new_page(viewport={"width": 390, "height": 800}), []
        page.on("pageerror", errors.append)
        page.set_default_timeout(60_000)
        page.goto(f"{address}/compare")
        outcome, lines = page.locator("#outcome"), page.locator("#lines > li")
        expect(outcome).to_contain_text("Choose two sides")
        page.get_by_role("button", name="Compare").press("Enter")
        expect(outcome).to_contain_text("Both sides are the same")

        for side, voice in (("Side A", "clara"), ("Side B", "tom")):
            page.get_by_role("group", name=side).get_by_label("Voice").select_option(voice)
        page.get_by_role("button", name="Compare").press("Enter")
        expect(outcome).to_contain_text("A fails less often")
        expect(page.locator("#rates tbody tr", has_text="Click")).to_contain_text("Cannot tell")
        expect(lines).to_have_count(10)
        expect(lines.first.get_by_role("heading")).to_have_text("Line 1 <b>goes</b> so.")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        page.reload()  # the address holds the choice
        page.get_by_label("Differing in").select_option("click")
        expect(lines).to_have_count(2)
        heard = []
        for name in ("Play A", "Play B"):
            with page.expect_response("**/sound?*") as sound:
                lines.first.get_by_role("button", name=name).press("Space")
            heard.append((sound.value.url, sound.value.status))
            expect(page.locator("#audio")).to_have_js_property("paused", False)
        assert heard[0] != heard[1]
        assert [status for _, status in heard] == [200, 200]
        assert errors == []
