"""Listen through, in Chromium, on the real server."""

import pytest
from playwright.sync_api import expect

from prooflisten.proofing.kinds import RETAKE
from tests.support.browser import chromium, serving
from tests.support.cli import Cli, wait_until
from tests.support.hearings import WORD_S
from tests.support.listening import HeardShelf
from tests.support.review import misread

MARKUP = "<b>{{7*7}}</b>"
FILLER = "\n\n".join(f"Line {number} goes by." for number in range(1000, 1040))
TEXT = f"𠮷 😀 Maelis crossed {MARKUP} the yard.\n\n{FILLER}\n\nThe old house was dark."
SPOKEN = "[...CSS.highlights.get('spoken')].join()"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("listening"))
    shelf = HeardShelf(cli)
    with serving(cli) as shelf.address, chromium() as shelf.browser:
        yield shelf
    shelf.database.close()


@pytest.fixture
def opened(served, request):
    """Opens a book of the test's own, on a tablet. Fails the test on a script error."""
    troubles = []
    with served.browser.new_context(viewport={"width": 820, "height": 700}, has_touch=True) as context:
        page = context.new_page()
        page.on("pageerror", troubles.append)

        def open_book(*files):
            batch = served.add(*files, project=request.node.name)
            page.goto(f"{served.address}/projects/{batch}/listen")  # each project has one batch
            expect(page.locator("#subtitle")).to_contain_text("Manuscript")
            return page

        yield open_book
    assert not troubles


def player(page, question):
    return page.locator("audio").evaluate(f"(audio) => {question}")


def middle_of(page, word):
    """Of its first place in the text, which is scrolled to it."""
    page.locator("#text p", has_text=word).first.scroll_into_view_if_needed()
    find = """async (paragraph, word) => {
      const nodes = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT), range = new Range();
      while (!nodes.nextNode().data.includes(word));
      const at = nodes.currentNode.data.indexOf(word);
      range.setStart(nodes.currentNode, at);
      range.setEnd(nodes.currentNode, at + word.length);
      // Paragraphs that come into view are laid out in the next frames, which moves this one.
      let box = {};
      for (let still = 0; still < 5; ) {
        await new Promise(requestAnimationFrame);
        still = range.getBoundingClientRect().y === box.y ? still + 1 : 0;
        box = range.getBoundingClientRect();
      }
      return [box.x + box.width / 2, box.y + box.height / 2];
    }"""
    return page.locator("#text p", has_text=word).first.evaluate(find, word)


def test_the_text_follows_into_the_next_chapter_and_the_place_is_remembered(served, opened):
    page = opened(served.read_aloud("1.wav", TEXT, [misread("house", "horse", 85.5, text=TEXT)]),
                  served.read_aloud("2.wav", FILLER))  # fmt: skip
    expect(page.locator("#text p").first).to_contain_text(MARKUP)
    expect(page.locator("#text mark")).to_have_text("house")
    page.mouse.click(*middle_of(page, "crossed"))
    assert (page.evaluate(SPOKEN), player(page, "audio.currentTime")) == ("crossed", 2 * WORD_S)
    page.get_by_label("Position").fill("86.5")
    expect(page.locator("#text mark")).to_be_in_viewport()

    page.get_by_label("Speed").select_option("2×")
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("2.wav")
    wait_until(lambda: player(page, "audio.currentTime") > 1)
    assert player(page, "[audio.playbackRate, audio.preservesPitch]") == [2, True]
    page.get_by_role("button", name="Pause").click()
    stopped_s, word = player(page, "audio.currentTime"), page.evaluate(SPOKEN)
    assert word == FILLER.split()[int((stopped_s + 0.005) / WORD_S)].strip(".")
    expect(page.get_by_role("link", name="1.wav")).to_contain_text("% listened")
    address = page.url.replace("/listen/", "/page/listen/")
    wait_until(lambda: page.request.get(address).json()["position_s"] == pytest.approx(stopped_s, abs=0.1))
    page.goto(page.get_by_role("link", name="Overview").evaluate("(link) => link.href") + "/listen")
    wait_until(lambda: player(page, "audio.currentTime") == pytest.approx(stopped_s, abs=0.1))
    expect(page.get_by_label("Speed")).to_have_value("2")


def test_a_defect_is_marked_by_keyboard_by_mouse_and_by_touch(served, opened, request):
    def marked():
        return [(d["expected"], d["note"], d["severity"]) for d in served.defects(project=request.node.name)]

    page = opened(served.read_aloud("1.wav", TEXT))
    page.get_by_role("region", name="Text").focus()
    for key in ("ArrowRight", "Shift+ArrowRight", "m"):
        page.keyboard.press(key)
    page.keyboard.type(f"{MARKUP}\n")
    expect(page.locator("#text mark")).to_have_text("Maelis crossed")
    expect(page.get_by_role("region", name="Text")).to_be_focused()

    start, end = middle_of(page, "old"), middle_of(page, "was")
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()
    page.get_by_role("button", name="Mark a defect").click()
    page.get_by_label("The chapter fails").uncheck()
    page.route("**/defects?", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("Not saved")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#text mark")).to_have_count(2)
    assert marked() == [("Maelis crossed", MARKUP, "ERROR"), ("old house was", None, "WARNING")]

    page.get_by_role("button", name="Change").first.tap()
    page.get_by_role("button", name="Remove").tap()
    expect(page.locator("#text mark")).to_have_count(1)
    page.touchscreen.tap(*middle_of(page, "yard"))
    page.get_by_role("button", name="Mark a defect").tap()
    page.get_by_role("group", name="First word").get_by_role("button", name="Earlier").tap()
    page.get_by_role("button", name="Save").tap()
    expect(page.locator("#text mark")).to_have_text(["the yard", "old house was"])


def test_retakes_are_skipped_unless_they_are_wanted(served, opened):
    context = {"details": {"pauses": [[0, 0], [0, 0]]}}
    retakes = [RETAKE.defect("Abandoned", start_s=at_s, end_s=at_s + 30, context=context) for at_s in (0.3, 30.3)]
    page = opened(served.read_aloud("1.wav", TEXT, retakes))
    page.get_by_role("button", name="Play").click()
    wait_until(lambda: player(page, "audio.currentTime") > 60.3)
    assert player(page, "audio.played.end(0)") < 20
    page.get_by_label("Skip retakes").uncheck()
    page.get_by_label("Position").fill("30")
    wait_until(lambda: 30.6 < player(page, "audio.currentTime") < 60)


def test_audio_that_has_gone_is_said_to_have(served, opened):
    file = served.read_aloud("gone.wav", "One two three.")
    page = opened(file)
    file.audio.unlink()
    page.reload()
    expect(page.locator("#toast")).to_contain_text("gone.wav was moved or changed")
