import csv
import io
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import openpyxl
import pytest
from playwright.sync_api import expect
from sqlalchemy import select, update

from prooflisten.findings import Findings, Severity
from prooflisten.reports.files import write_reports
from prooflisten.store.results import save_findings
from prooflisten.store.tables import Batch, Project, Step, Take
from tests.support.browser import chromium, serving
from tests.support.cli import Cli, wait_until
from tests.support.large_book import add_book, clip_name
from tests.support.review import File, Shelf, click, misread, too_quiet, write_scale

MARKUP = "</script><img src=x onerror=alert(1)><b>{{7*7}}</b>"
FORMULA = '=HYPERLINK("x","<b>y</b>")'
TOKEN = "a-long-enough-secret"
ON_EACH_DATABASE = pytest.mark.parametrize("served", ["sqlite", "postgresql"], indirect=True)

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test on a script error, an alert, a breach of the page's policy or a request to anywhere else."""
    troubles = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and troubles.append(line.text))
        page.on("request", lambda r: r.url.startswith("http") and "127.0.0.1" not in r.url and troubles.append(r.url))
        yield page
    assert not troubles


@pytest.fixture(scope="module")
def served(request, tmp_path_factory):
    """A server for the tests that bring a project of their own."""
    on_postgres = getattr(request, "param", "sqlite") == "postgresql"
    settings = {"database_url": request.getfixturevalue("postgres").new_database()} if on_postgres else {}
    cli = Cli(tmp_path_factory.mktemp("served"), **settings)
    shelf = Shelf(cli, settings.get("database_url"))
    with serving(cli) as shelf.address:
        yield shelf
    shelf.database.close()


def open_new(page, served, project, *files):
    page.goto(f"{served.address}/batches/{served.add(*files, project=project)}")
    expect(page.get_by_role("heading", level=1)).to_have_text(project)


def open_project(page, served, project, *files):
    served.add(*files, project=project)
    page.goto(f"{served.address}/projects/{served.defects(project=project)[0]['project_id']}")
    expect(page.get_by_role("heading", level=1)).to_have_text(project)


def stored(served, project, field):
    return [defect[field] for defect in served.defects(project=project)]


def names():
    return File("1.wav", [misread("Maelis", "malice", s, after=5 * s) for s in (0, 12)])


def length_playing(page):
    """Waits until sound really plays. The page's policy forbids the polling that Playwright does by itself."""
    return page.locator("audio").evaluate(
        """async (audio) => {
          for (let tries = 0; tries < 1500; tries++) {
            if (!audio.paused && audio.currentTime >= 0.05) return audio.duration;
            await new Promise((resolve) => setTimeout(resolve, 20));
          }
          throw new Error("nothing plays");
        }"""
    )


def download(page, button):
    page.keyboard.press("e")
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    page.keyboard.press("Escape")
    return started.value.path().read_bytes()


def pickups(page):
    return list(csv.DictReader(io.StringIO(download(page, "CSV").decode("utf-8-sig"))))


def test_a_producer_opens_a_batch_plays_a_defect_dismisses_it_reloads_and_exports(page, checked_copy):
    cli = checked_copy
    voice = cli.json("defects", "--kind", "consistency")["defects"][0]
    with serving(cli) as address:
        page.goto(f"{address}/batches/1")
        expect(page.get_by_text("1 of 3 chapters passes")).to_be_visible()
        expect(page.get_by_role("row", name="02.mp3")).to_contain_text("Fail")
        expect(page.locator(".chart circle")).to_have_count(9)
        expect(page.locator(".chart circle.outside")).to_have_count(2)

        page.keyboard.press("j")
        expect(page.locator("#card")).to_contain_text("Room tone at the start")
        page.keyboard.press("j")
        assert 3.5 < length_playing(page) < 5
        expect(page.locator("mark.current .written")).to_have_text("bread")
        page.keyboard.press("n")
        page.keyboard.type("the author agreed\n")
        page.keyboard.press("d")
        page.get_by_role("option", name="RMS is").click()
        expect(page.locator("#card dl")).to_contain_text("To fixraise by")
        page.get_by_role("listbox").get_by_role("option", name="The voice differs").click()
        page.keyboard.press("d")
        expect(page.locator("#chapter-head")).to_contain_text("Pass")

        page.reload()
        page.get_by_role("listbox").get_by_role("option", name="The voice differs").click()
        expect(page.locator("#card")).to_contain_text("Dismissed")
        expect(page.get_by_role("option", name="bread")).to_contain_text("the author agreed")
        listed = [(row["Chapter"], row["Issue"].startswith("Room tone at the start")) for row in pickups(page)]
        assert [chapter for chapter, is_advice in listed if is_advice] == ["01.mp3", "02.mp3", "03.mp3"]
        assert {chapter for chapter, is_advice in listed if not is_advice} == {"02.mp3"}
    cli.run("check", "book")
    again = next(defect for defect in cli.read("defects.json")["defects"] if defect["kind"] == "consistency")
    assert (again["id"] != voice["id"], again["decision"]) == (True, "dismissed")
    assert [chapter["passed"] for chapter in cli.json("gate", status=1)["chapters"]] == [True, False, True]


def test_the_report_plays_a_defect_from_disk_with_nothing_beside_it(page, checked_example, tmp_path):
    page.goto(shutil.copy(checked_example.home / "report.html", tmp_path / "alone.html").as_uri())
    page.get_by_role("link", name="01.mp3").click()
    page.locator("#waveform button").first.click()
    assert 3.5 < length_playing(page) < 5
    expect(page.locator(".close-up .wave")).to_be_visible()
    assert page.locator("#waveform .wave path").get_attribute("d").count("L") > 1000
    page.keyboard.press("Space")
    assert page.locator("audio").evaluate("(audio) => audio.paused")
    expect(page.get_by_role("button", name="Dismiss")).to_have_count(0)


def test_markup_and_formulas_stay_text_in_both_pages_and_both_pickup_lists(page, served, tmp_path):
    text, name = f"🙂 {MARKUP} {FORMULA} end", f"={MARKUP}.wav"
    open_new(page, served, MARKUP, File(name, [misread(FORMULA, MARKUP, 5, text=text)], text=text))
    page.keyboard.type(f"jn{FORMULA}\n")
    (row,) = pickups(page)
    wanted = {"Chapter": name, "Should be": FORMULA, "Sentence": FORMULA, "Note": FORMULA}
    assert {key: row[key] for key in wanted} == {key: f"'{value}" for key, value in wanted.items()}
    header, cells = openpyxl.load_workbook(io.BytesIO(download(page, "XLSX"))).active.rows
    assert (
        wanted.items() <= {h.value: c.value for h, c in zip(header, cells, strict=True) if c.data_type == "s"}.items()
    )

    reports = write_reports(served.database, served.media, served.defects(project=MARKUP)[0]["batch_id"], tmp_path)
    for address in (page.url, f"{reports.files[0].as_uri()}#review"):
        page.goto("about:blank")
        page.goto(address)
        expect(page.locator("#chapter h1")).to_have_text(name)
        expect(page.locator("mark .written")).to_have_text(FORMULA)
        expect(page.locator(".prose")).to_contain_text(MARKUP)
        expect(page.locator("#defects .note")).to_have_text(FORMULA)
        page.keyboard.press("o")
        expect(page.locator("#overview h1")).to_have_text(MARKUP)
        expect(page.locator("img, b")).to_have_count(0)


def test_fast_keys_decide_one_filtered_defect_each_and_undo_takes_the_last_back(page, served):
    open_new(page, served, "keys", File("1.wav", [too_quiet(), click(1), click(2)]), File("2.wav", [click(3)]))
    page.keyboard.type("jd")
    expect(page.locator("#toast")).to_contain_text("cannot be dismissed")
    page.keyboard.type("/click\ndadz")
    expect(page.locator("#toast")).to_have_text("Undone.")
    assert [row["Time"] for row in pickups(page)] == ["", "0:02.000", "0:03.000"]
    assert [defect["decision"] for defect in served.defects(project="keys")] == [None, "dismissed", "accepted", None]


def test_a_decision_that_cannot_be_saved_is_shown_as_undecided(page, served):
    open_new(page, served, "offline", File("1.wav", [click(1), click(2)]))
    page.route("**/decision?*", lambda route: route.abort())
    page.keyboard.type("jd")
    expect(page.locator("#toast")).to_contain_text("Not saved")
    expect(page.locator("#card")).to_contain_text("0:01.0")
    expect(page.locator("#progress")).to_have_text("0 of 2 decided")


def test_a_right_name_joins_the_word_list_and_can_be_taken_out(page, served):
    open_new(page, served, "names", names())
    page.keyboard.type("jw")
    expect(page.locator("#progress")).to_have_text("2 of 2 decided")
    page.get_by_role("button", name="Word list").click()
    page.get_by_role("button", name="Remove Maelis").click()
    expect(page.locator("#word-list")).to_contain_text("None yet")
    expect(page.locator("#progress")).to_have_text("0 of 2 decided")


@ON_EACH_DATABASE
def test_undoing_a_right_name_takes_it_off_the_word_list(page, served):
    open_new(page, served, "undo", names())
    page.keyboard.type("jwz")
    expect(page.locator("#toast")).to_contain_text("Undone.")
    expect(page.locator("#progress")).to_have_text("0 of 2 decided")
    page.get_by_role("button", name="Word list").click()
    expect(page.locator("#word-list")).to_contain_text("None yet")
    assert stored(served, "undo", "note") == [None, None]


def one_name_in_two_files():
    def heard(start_s, after):
        return misread("Maelis", "malice", start_s, after=after, group="maelis")

    return File("1.wav", [heard(3, 0), click(6), heard(12, 9)]), File("2.wav", [heard(7, 90)])


def decisions_of_places(served, project):
    return [place["decision"] for place in served.defects(project=project)[0]["places"]]


def test_a_cause_is_one_row_whose_places_are_marked_and_played_in_both_pages(page, served, tmp_path):
    open_new(page, served, "places", *one_name_in_two_files())
    reports = write_reports(served.database, served.media, stored(served, "places", "batch_id")[0], tmp_path)
    for address in (page.url, reports.files[0].as_uri()):
        page.goto(address)
        expect(page.locator(".verdict")).to_contain_text("2 warnings")
        page.keyboard.press("j")
        expect(page.locator("#defects .about")).to_have_text(["3 places in 2 files · Substitution", "0:06.0 · Click"])
        expect(page.locator("#waveform .related, .prose .related")).to_have_count(2)
        page.keyboard.press("l")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#chapter h1")).to_have_text("2.wav")
        expect(page.locator("#card")).to_contain_text("Place 3 of 3")
        assert length_playing(page) == pytest.approx(4, abs=0.2)
        expect(page.locator("#waveform .current, .prose .current")).to_have_count(2)
        page.get_by_role("button", name="1.wav, 0:12.0").click()
        page.reload()
        expect(page.locator("#card")).to_contain_text("Place 2 of 3")
        page.keyboard.press("j")
        expect(page.locator("#card h2")).to_have_text("A click")


@ON_EACH_DATABASE
def test_one_key_settles_a_cause_but_spares_a_place_that_was_singled_out(page, served):
    def settled(*wanted):
        wait_until(lambda: decisions_of_places(served, "single") == list(wanted))

    page.set_viewport_size({"width": 360, "height": 700})
    open_new(page, served, "single", *one_name_in_two_files())
    page.keyboard.type("jna village\nl")
    page.keyboard.press("Shift+A")
    expect(page.get_by_role("button", name="Dismiss the rest")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.keyboard.press("d")
    expect(page.locator("#progress")).to_have_text("1 of 2 decided")
    assert [(row["Time"], row["Note"]) for row in pickups(page)] == [("0:06.000", ""), ("0:12.000", "a village")]
    page.keyboard.type("kd")
    expect(page.locator("#toast")).to_contain_text("decided one by one")
    page.keyboard.press("u")
    settled(None, None, None)
    page.keyboard.press("z")
    settled("dismissed", "accepted", "dismissed")


def test_a_cause_opens_at_its_worst_place_and_a_place_that_the_page_lacks_is_not_decided(page, served):
    crackle = [click(1, group="crackle"), click(5, Severity.ERROR, group="crackle")]
    open_project(page, served, "unseen", File("1.wav", crackle))
    page.route("**/page/news?*", lambda route: route.abort())
    page.keyboard.press("j")
    expect(page.locator("#card")).to_contain_text("Place 2 of 2")
    expect(page.locator("#news")).to_contain_text("out of date")
    served.add(File("2.wav", crackle[1:]), project="unseen")
    page.keyboard.press("d")
    wait_until(lambda: decisions_of_places(served, "unseen") == ["dismissed", "dismissed", None])
    page.unroute("**/page/news?*")
    expect(page.get_by_role("button", name="Dismiss the rest")).to_be_visible()


def test_a_double_click_decides_one_defect(page, served):
    open_new(page, served, "double", File("1.wav", [click(1), click(2), click(3)]))
    page.keyboard.press("j")
    page.get_by_role("button", name="Dismiss").dblclick()
    assert [row["Time"] for row in pickups(page)] == ["0:02.000", "0:03.000"]


def test_a_note_outlives_a_reload_and_a_failed_save(page, served):
    open_new(page, served, "notes", File("1.wav", [click(1), click(2)]))
    page.route("**/decision?*", lambda route: route.abort())
    page.keyboard.type("jna door\n")
    expect(page.get_by_role("option", name="a door")).to_contain_text("Note not saved")
    page.keyboard.type("nsomething else")
    page.keyboard.press("Escape")
    page.keyboard.type("jnhalf a wo")
    page.reload()
    expect(page.get_by_label("Note", exact=True)).to_have_value("half a wo")
    page.unroute("**/decision?*")
    expect(page.get_by_text("Note not saved")).to_have_count(0)
    assert stored(served, "notes", "note") == ["a door", "half a wo"]


def test_a_kept_note_does_not_replace_a_later_one_unasked(page, served):
    open_new(page, served, "rivals", File("1.wav", [click(1)]))
    page.route("**/decision?*", lambda route: route.abort())
    page.keyboard.type("jnmine\n")
    expect(page.locator("#toast")).to_contain_text("Note not saved")
    page.request.put(
        f"{served.address}/api/defects/{stored(served, 'rivals', 'id')[0]}/decision", data={"note": "hers"}
    )
    expect(page.locator("#card")).to_contain_text("Saved meanwhile: hers")
    page.unroute("**/decision?*")
    page.reload()
    expect(page.get_by_label("Note", exact=True)).to_have_value("mine")
    assert pickups(page)[0]["Note"] == "hers"
    page.keyboard.type("n\n")
    wait_until(lambda: stored(served, "rivals", "note") == ["mine"])


def test_filters_outlive_a_reload(page, served):
    open_new(page, served, "filters", File("1.wav", [too_quiet(), click(1), click(2)]), File("2.wav", [click(3)]))
    page.get_by_label("Only those that fail").check()
    page.keyboard.type("j/1.wav\n")
    page.get_by_label("Kind").select_option("click")
    page.get_by_role("link", name="Overview").click()
    page.reload()
    expect(page.get_by_label("Only those that fail")).to_be_checked()
    page.get_by_role("link", name="Review").click()
    expect(page.locator("#shown")).to_have_text("2 defects of 4 in all")


def test_a_bookmark_leads_to_its_own_defect_or_to_none(page, served, tmp_path):
    def visit(address):
        page.goto("about:blank")
        page.goto(address)
        return expect(page.locator("#card"))

    open_project(page, served, "marks", File("1.wav", [click(1), click(5)]))
    page.keyboard.type("jj")
    bookmark, by_id = page.url, f"{page.url.partition('#')[0]}#defect={stored(served, 'marks', 'id')[1]}"
    served.add(File("1.wav", [click(1), click(3), click(5)]), project="marks")
    visit(bookmark).to_contain_text("0:05.0")
    visit(by_id).to_contain_text("0:05.0")
    served.add(File("1.wav", [click(5)], audio=write_scale(tmp_path / "new.wav", level=0.2)), project="marks")
    visit(bookmark).to_contain_text("no longer listed")


@ON_EACH_DATABASE
def test_an_open_page_follows_a_batch_and_a_new_take_and_keeps_the_note_being_typed(page, served, tmp_path):
    open_project(page, served, "follow", File("1.wav", [misread("yard", "yarn", 2)]))
    page.keyboard.type("jnsay it ")
    running = served.add(File("1.wav", [misread("yard", "yarn", 2)]), File("2.wav", [click(3)]), project="follow")
    with served.database.write() as session:
        session.execute(update(Batch).filter_by(id=running).values(state="running"))
    expect(page.locator("#news")).to_contain_text(f"Batch {running} has not finished")
    expect(page.locator("#defects .file")).to_have_text(["1.wav", "2.wav"])
    page.keyboard.type("again\n")
    wait_until(lambda: stored(served, "follow", "note") == ["say it again", None])

    retake = File("1.wav", [misread("house", "horse", 5)], audio=write_scale(tmp_path / "new.wav", 12))
    served.add(retake, project="follow")
    expect(page.locator("#card")).to_contain_text("no longer listed")
    expect(page.locator("#chapter-head")).to_contain_text("0:12")
    expect(page.locator("mark .written")).to_have_text(["house"])
    page.keyboard.press("d")
    assert [row["Said"] for row in pickups(page)] == ["horse", ""]


def test_the_page_of_one_batch_points_to_a_newer_one(page, served):
    open_new(page, served, "older", File("1.wav", [click(1)]))
    served.add(File("2.wav", [click(2)]), project="older")
    page.get_by_role("link", name="Show the latest takes").click()
    expect(page.get_by_role("link", name="2.wav")).to_be_visible()


def test_an_empty_or_partial_export_says_so(page, served):
    served.add(File("2.wav"), project="partial", mode="delivery")
    open_project(page, served, "partial", File("1.wav", [click(1)]))
    page.keyboard.press("e")
    page.get_by_role("button", name="XLSX").click()
    expect(page.locator("#export-status")).to_have_text(
        "partial - pickups.xlsx is incomplete: 1 of 2 chapters was not listened to (2.wav)."
    )
    page.get_by_label("Only accepted").check()
    page.get_by_role("button", name="XLSX").click()
    expect(page.locator("#export-status")).to_contain_text("Not exported: there is nothing to list")
    page.get_by_role("button", name="Failed lines").click()
    expect(page.locator("#export-status")).to_contain_text("check the book from its manifest")


def test_an_unknown_address_says_so_and_leads_back(page, served):
    page.goto(f"{served.address}/projects/999")
    expect(page.locator("main")).to_contain_text("There is no project 999")
    page.get_by_role("link", name="Show the studio").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Studio")


def test_a_new_take_is_shown_against_the_last_and_fits_a_phone(page, served, tmp_path):
    name = "A chapter with a very long name, as some studios like them, take 2_FINAL_mastered_v3.wav"
    served.add(File(name, [misread("yard", "yarn", 2), misread("house", "horse", 5)]), project="retake")
    page.set_viewport_size({"width": 360, "height": 700})
    retake = File(name, [misread("house", "horse", 5), click(9)], audio=write_scale(tmp_path / "new.wav", level=0.2))
    open_new(page, served, "retake", retake)
    expect(page.locator(".verdict")).to_contain_text("1 fixed, 1 still there, 1 new")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.keyboard.press("j")
    expect(page.locator(".fixed")).to_contain_text('Read "yarn" for "yard"')
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_label("Decision").select_option("new")
    expect(page.locator("#defects .message")).to_have_text(["A click"])


def open_large(page, served, project, address=""):
    """Each clip has one defect. Every tenth is a place of one name, so the list has 721 rows."""
    add_book(served, project, clips=800, defects=800)
    with served.database.read() as session:
        page.goto(f"{served.address}/projects/{session.scalar(select(Project.id).filter_by(name=project))}{address}")


def expect_clip(page, number):
    expect(page.locator("#chapter h1")).to_have_text(clip_name(number))
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")


@ON_EACH_DATABASE
def test_a_large_book_is_paged_searched_and_walked_through_with_only_a_part_of_it_fetched(page, served):
    answers = []
    page.on("response", lambda response: "/page/book" in response.url and answers.append(response))
    open_large(page, served, "large")
    expect(page.locator(".verdict")).to_contain_text("720 of 800 chapters pass")
    page.get_by_label("Only those that fail").check()
    expect(page.locator("#table-pager span")).to_have_text("80 chapters of 800 in all")
    page.get_by_label("Find a chapter").fill("0555")
    expect(page.locator("#chapter-table a")).to_have_text([clip_name(555)])
    page.get_by_role("link", name=clip_name(555)).click()
    expect_clip(page, 555)
    expect(page.locator("#shown")).to_have_text("501–600 of 721 defects")
    page.keyboard.press("k")
    expect_clip(page, 554)
    expect(page.locator("#shown")).to_have_text("401–500 of 721 defects")
    for first in (301, 201, 101):
        page.locator("#list-pager").get_by_role("button", name="Earlier").click()
        expect(page.locator("#shown")).to_contain_text(f"{first}–")
    page.keyboard.press("j")
    expect_clip(page, 555)
    page.keyboard.press("]")
    expect_clip(page, 556)
    page.reload()
    expect_clip(page, 556)

    page.keyboard.type("/LAMP 0079\n")
    expect_clip(page, 795)
    expect(page.locator("#shown")).to_have_text("1 defect of 721 in all")
    page.keyboard.press("d")
    expect(page.locator("#chapter-head")).to_contain_text("Pass")
    assert max(len(answer.json()["chapters"]) for answer in answers[-3:]) < 400


def test_a_cause_is_decided_and_undone_in_the_places_that_a_large_book_has_not_fetched(page, served):
    def settled(*wanted):
        wait_until(lambda: decisions_of_places(served, "spread") == list(wanted))

    open_large(page, served, "spread", "?state=undecided#review")
    expect(page.locator("#card")).to_contain_text("Place 1 of 80")
    page.keyboard.press("l")
    expect_clip(page, 10)
    page.keyboard.press("Shift+A")
    expect_clip(page, 20)
    page.keyboard.press("d")
    settled("dismissed", "accepted", *["dismissed"] * 78)
    expect(page.locator("#progress")).to_have_text("1 of 721 decided")
    page.reload()
    expect(page.locator("#shown")).to_have_text("1–100 of 720 defects of 721 in all")
    page.keyboard.press("d")
    page.get_by_label("Kind").select_option("omission")
    expect_clip(page, 5)
    page.get_by_role("button", name="Undo").click()
    expect_clip(page, 1)
    expect(page.locator("#progress")).to_have_text("1 of 721 decided")


@ON_EACH_DATABASE
def test_a_chapter_is_reviewed_while_its_batch_runs_and_is_proofed_again(page, served):
    batch_id = served.add(File("1.wav", [click(1), click(2)]), File("2.wav"), project="early")
    with served.database.write() as session:
        session.execute(update(Batch).filter_by(id=batch_id).values(state="running"))
        session.execute(update(Take).filter_by(batch_id=batch_id).values(passed=None))
        session.execute(update(Take).filter_by(batch_id=batch_id, file="2.wav").values(parcel=2))
        session.add(Step(batch_id=batch_id, parcel=1, kind="proof", label="", state="done"))
    page.goto(f"{served.address}/batches/{batch_id}")
    expect(page.locator("#chapter-table .result")).to_have_text(["Ready to review", "Not checked"])
    page.route("**/page/news?*", lambda route: route.abort())
    page.keyboard.type("jd")
    wait_until(lambda: stored(served, "early", "decision") == ["dismissed", None])
    with served.database.write() as session:
        take = session.scalar(select(Take).filter_by(batch_id=batch_id, file="1.wav"))
        save_findings(session, take, "proof", Findings(defects=(click(1), click(2))))
    page.keyboard.press("a")  # the page still has the ids of the first proof
    wait_until(lambda: stored(served, "early", "decision") == ["dismissed", "accepted"])


def test_a_signed_in_browser_works_and_a_page_on_another_port_gets_nothing_from_it(page, cli, tmp_path):
    shelf = Shelf(cli)
    shelf.add(File("1.wav", [misread("Maelis", "malice", 1)]))
    (tmp_path / "other").mkdir()
    other = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "other"))
    threading.Thread(target=other.serve_forever, daemon=True).start()
    with other, serving(cli, serve_token=TOKEN) as address:
        page.goto(address.replace("//", f"//me:{TOKEN}@") + "/projects/1")
        page.get_by_role("button", name="Review the defects").click()
        assert length_playing(page) == pytest.approx(3)
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
        outcomes = page.evaluate(
            """(base) => Promise.allSettled([
                fetch(`${base}/api/defects`, {credentials: "include"}),
                fetch(`${base}/api/defects/1/name-is-right`, {method: "POST", mode: "no-cors", credentials: "include"}),
                new Audio(`${base}/page/takes/1/sound?start_s=0&end_s=1`).play(),
            ]).then((all) => all.map((each) => each.status))""",
            address,
        )
    assert outcomes == ["rejected"] * 3
    assert shelf.defects()[0]["decision"] is None
