"""Each screen in Firefox: it opens, plays, decides and uploads. The tests in Chromium cover the detail."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.support.browser import firefox, serving
from tests.support.cli import wait_until
from tests.support.listening import HeardShelf
from tests.support.review import TEXT, misread

LONG_TEXT = "\n\n".join([TEXT, *(f"Line {number} goes by." for number in range(1000, 1100))])


class Visitor:
    def __init__(self, driver, address):
        self.driver, self.address = driver, address

    def open(self, path, words):
        self.driver.get(self.address + path)
        self.sees(words)

    def sees(self, words):
        wait_until(lambda: words in self.asks("document.body.innerText"), what=f"the text {words!r}")

    def asks(self, expression):
        return self.driver.execute_script(f"const audio = document.querySelector('audio'); return {expression}")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def types(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()


@pytest.fixture
def shelf(cli):
    shelf = HeardShelf(cli)
    shelf.add(shelf.read_aloud("1.wav", LONG_TEXT, [misread("house", "horse", 3, text=LONG_TEXT)]))
    yield shelf
    shelf.database.close()


def test_every_screen_works_in_firefox(cli, shelf):
    with serving(cli, mode="generate") as address, firefox() as driver:
        visitor = Visitor(driver, address)
        visitor.open("/", "1 book")
        visitor.open("/compare", "Compare")

        visitor.open("/projects/1#review", 'Read "horse" for "house"')
        visitor.types(" ")
        wait_until(lambda: visitor.asks("audio.currentTime") > 0.2, what="the defect's sound")
        visitor.types("d")
        wait_until(lambda: shelf.defects()[0]["decision"] == "dismissed")

        visitor.open("/listen/1?t=100", "Manuscript")
        visitor.find("#text").send_keys("++++ ")
        # Further than the server sends at a time.
        wait_until(lambda: visitor.asks("audio.currentTime") > 110.5, what="playing on")
        visitor.types(" ")
        assert visitor.asks("[audio.playbackRate, audio.played.length, audio.played.start(0)]") == [2, 1, 100]
        spoken = visitor.asks("[...CSS.highlights.get('spoken')].join()")
        assert spoken in LONG_TEXT.replace(".", "").split()[221:]
        visitor.types("m", "In Firefox", Keys.ENTER)
        visitor.sees(f'The reviewer marked "{spoken}"')

        visitor.open("/new", "Drop the audio")
        visitor.find("#files input[multiple]").send_keys(str(shelf.scale))
        visitor.sees("Uploaded 1 file")
        visitor.find("[name=title]").send_keys("Second", Keys.ENTER)
        wait_until(lambda: driver.current_url.endswith("/books/2"))
        visitor.sees("scale.wav")
