"""The web page and the OpenAPI page, in headless Chromium."""

import json
import os
import shutil

import pytest
from selenium.webdriver import Chrome, ChromeOptions, ChromeService, Keys
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import topicbtg
from support import planted
from support.commands import PATIENCE
from support.corpora import QUICK, write_lines, write_parallel
from support.server import serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
DRIVER = shutil.which("chromedriver")
MISSING = "chromium and chromedriver are not on PATH"
pytestmark = pytest.mark.skipif(
    not ((CHROMIUM and DRIVER) or os.environ.get("REQUIRE_BROWSER")), reason=MISSING
)

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --no-proxy-server "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1200,900"
)


class Page:
    def __init__(self, browser, url):
        self.browser = browser
        browser.get(url)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.wait(lambda: self.all(selector))[0]

    def texts(self, selector):
        script = "return Array.from(document.querySelectorAll(arguments[0]), (each) => each.textContent)"
        return self.browser.execute_script(script, selector)

    def wait(self, condition):
        return WebDriverWait(self.browser, PATIENCE, poll_frequency=0.05).until(lambda _: condition())

    def settle(self):
        self.one("#result[aria-busy=false]")

    def translate(self, *lines):
        self.settle()
        # The driver cannot type an emoji.
        self.browser.execute_script("arguments[0].value = arguments[1]", self.one("#text"), "\n".join(lines))
        self.one("#translate").click()
        self.settle()

    def point_at(self, element):
        ActionChains(self.browser, duration=0).move_to_element(element).perform()

    def assert_kept_to(self, server):
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        urls = [
            each["params"]["request"]["url"]
            for each in events
            if each["method"] == "Network.requestWillBeSent"
        ]
        assert urls
        assert [url for url in urls if not url.startswith((f"{server.url}/", "data:"))] == []
        # Whatever the content security policy stopped is logged here, as is any error of a script.
        assert [entry for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"] == []


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM and DRIVER, MISSING
    options = ChromeOptions()
    options.binary_location = CHROMIUM
    # Chromium does not start as root with its sandbox.
    for flag in _FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        # Given the driver's path, Selenium downloads and reports nothing.
        with Chrome(options, ChromeService(DRIVER)) as browser:
            yield browser


@pytest.fixture
def visit(browser):
    browser.get("about:blank")
    for log in ("performance", "browser"):
        browser.get_log(log)
    return lambda url: Page(browser, url)


@pytest.fixture(scope="module")
def planted_translator(tmp_path_factory):
    folder, training = tmp_path_factory.mktemp("planted"), planted.documents("train", 60, planted=4)
    topicbtg.train(
        folder / "model",
        source_lang="xx",
        target_lang="yy",
        **write_parallel(folder, "train", training),
        alignments=write_lines(folder / "links", [planted.links(*p) for pairs in training for p in pairs]),
        pretokenized=True,
        settings=QUICK | {"topics.topics": 2, "tbrae.min_steps": 120, "tbrae.max_steps": 120},
        threads=1,
    )
    return topicbtg.Translator.load(folder / "model", system="topics")


def test_a_phrase_shows_its_source_and_alternatives_and_a_topic_changes_the_wording(
    visit, planted_translator
):
    lines = ["rivera riverb riverc riverd rivere riverf"] * 4 + ["bank"]
    with serving(planted_translator) as server:
        page = visit(server.url)
        page.translate(*lines)
        original = page.texts(".target")
        assert original == [each.text for each in planted_translator.translate(lines)]
        assert original[-1].upper() == "SHORE"

        page.point_at(page.all(".target .phrase")[-1])
        assert page.texts(".lit") == ["bank", original[-1]]
        assert page.one("#card").is_displayed()
        assert page.texts("#card .pair") == [f"bank → {original[-1]}"]
        assert page.texts("#card td")[0].upper() == "LENDER"
        page.point_at(page.one("h1"))
        assert not page.one("#card").is_displayed()

        assert ["money" in words for words in page.texts("#topics [lang]")] == [False, True]
        shares = page.texts(".share")
        page.all("#topics input")[1].send_keys(Keys.PAGE_UP * 10)
        page.settle()
        assert page.texts(".share") == ["0%", "100%"]
        assert [text.upper() for text in page.texts(".changed")] == ["LENDER"]
        assert page.texts(".before") == [f"Before: {original[-1]}"]
        assert page.texts("#changes") == ["1 of 5 lines changed"]

        page.one("#reset").click()
        assert (page.texts(".target"), page.texts(".share"), page.all(".changed")) == (original, shares, [])
        page.assert_kept_to(server)


def test_markup_and_emoji_stay_text_and_the_keyboard_reaches_every_phrase(visit, server, translator):
    lines = ['😀 <img src=x onerror="document.title=1"> &amp; 𠮷 Le chat voit.', "", "</p><script>1</script>"]
    page = visit(server.url)
    page.translate(*lines)
    translations = translator.translate(lines, details=True)
    assert page.texts(".source") == lines
    assert page.texts(".target") == [each.text for each in translations]

    page.one("#translate").send_keys(Keys.TAB)
    for phrase in translations[0].details.phrases:
        assert page.texts(".lit") == [phrase.source, phrase.target]
        assert page.texts("#card .pair") == [f"{phrase.source} → {phrase.target}"]
        page.browser.switch_to.active_element.send_keys(Keys.ARROW_RIGHT)
    assert (page.browser.title, page.all("main img, main script")) == ("topicbtg", [])
    page.assert_kept_to(server)


def test_the_page_asks_for_the_key_and_shows_why_a_request_failed(visit, keyed_server):
    page = visit(keyed_server.url)
    page.settle()
    for key, error in (("wrong", "That key is wrong."), ("sesame", "")):
        page.one("#key").clear()
        page.one("#key").send_keys(key, Keys.ENTER)
        page.settle()
        assert (page.texts("#error"), page.one("#key").is_displayed()) == ([error], bool(error))
    assert page.texts("#direction") == ["French to English"]
    page.translate("Le chat voit la pomme rouge.")
    assert page.texts(".target") == ["The cat sees the red apple."]
    page.translate(*["a"] * 10_001)
    assert "10,001 lines" in page.one("#error").text


def test_the_openapi_page_runs_a_request_without_the_network(visit, server):
    page = visit(f"{server.url}/docs")
    page.one('[data-path="/health"]').click()
    page.one(".try-out__btn").click()
    page.one(".execute").click()
    assert '"ok"' in page.one(".live-responses-table .highlight-code").text
    page.assert_kept_to(server)
