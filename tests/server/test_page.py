"""The workbench and the OpenAPI page, in headless Chromium."""

import threading
from urllib.parse import urlsplit

import pytest
from selenium.common import NoAlertPresentException
from selenium.webdriver import Keys
from selenium.webdriver.common.action_chains import ActionChains

import topicbtg
from support import planted
from support.browser import PAGE_PATIENCE, REMOTE_HOST, Page, chromium
from support.corpora import QUICK, write_lines, write_parallel
from support.server import serving
from support.workbench import PAGE
from topicbtg.server import drafts

CAT, KING = "Le chat voit la pomme rouge.", "Un roi aime la crème noire."
CAT_EN, KING_EN = "The cat sees the red apple.", "A king likes the black cream."
RIVER = ["rivera riverb riverc riverd rivere riverf"] * 4


class Workbench(Page):
    def prepare(self, url):
        self.browser.execute_cdp_cmd("Storage.clearDataForOrigin", {"origin": url, "storageTypes": "all"})

    def settle(self):
        self.one("main[aria-busy=false]")

    def submit(self, *lines):
        self.wait(lambda: self.texts("#direction") != [""])
        if not self.one("#text").is_displayed():
            self.one("#new").click()
        # The driver cannot type an emoji.
        self.run("arguments[0].value = arguments[1]", self.one("#text"), "\n".join(lines))
        self.one("#translate").click()

    def translate(self, *lines):
        self.settle()
        self.submit(*lines)
        self.settle()

    def drop(self, name, content):
        self.settle()
        script = """const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([arguments[1]], arguments[0]));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }))"""
        self.run(script, name, content)
        self.settle()

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def retype(self, number, *keys):
        self.all(".target")[number].send_keys(Keys.CONTROL, "a", Keys.NULL, *keys)

    def click_word(self, paragraph, word):
        script = """const [paragraph, word] = arguments;
            const nodes = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
            while (nodes.nextNode() && !nodes.currentNode.data.includes(word));
            const [range, start] = [new Range(), nodes.currentNode.data.indexOf(word)];
            range.setStart(nodes.currentNode, start);
            range.setEnd(nodes.currentNode, start + word.length);
            const box = range.getBoundingClientRect();
            return [box.left + box.width / 2, box.top + box.height / 2]"""
        actions = ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(*self.run(script, paragraph, word)).click()
        actions.perform()

    def reload(self):
        self.browser.refresh()
        self.one(".segment")
        self.settle()

    def copied(self):
        """What Copy puts on the clipboard, read by pasting it."""
        self.one("#copy").click()
        self.wait(lambda: self.texts("#status") == ["Copied."])
        field = self.run("return document.body.appendChild(document.createElement('textarea'))")
        field.send_keys(Keys.CONTROL, "v")
        return self.run("arguments[0].remove(); return arguments[0].value", field)

    def downloaded(self, path):
        behaviour = {"behavior": "allow", "downloadPath": str(path.parent)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
        self.one("#download").click()
        self.wait(lambda: path.exists() and path.stat().st_size)
        return path.read_text()

    @property
    def targets(self):
        return self.texts(".target", "value")

    @property
    def focused(self):
        return self.run("return document.activeElement.ariaLabel")

    @property
    def error(self):
        """The message, once it is on the screen."""
        self.wait(lambda: self.is_in_view(self.one("#error")))
        return self.one("#error").text


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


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


class Gate:
    """Holds back the server's drafts until it is opened, at the latest when its `with` block ends."""

    def __init__(self):
        self._drafts, self._arrivals, self._opened = drafts.drafts, threading.Semaphore(0), threading.Event()

    def drafts(self, *arguments):
        self._arrivals.release()
        self._opened.wait()
        yield from self._drafts(*arguments)

    def wait_for_arrival(self):
        assert self._arrivals.acquire(timeout=PAGE_PATIENCE)

    def open(self):
        self._opened.set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.open()


@pytest.fixture
def gate(monkeypatch):
    gate = Gate()
    monkeypatch.setattr(drafts, "drafts", gate.drafts)
    return gate


def test_a_text_is_edited_by_keyboard_and_survives_a_reload(browser, server, tmp_path):
    page = Workbench(browser, server.url)
    page.translate(CAT, "", f"  {KING}", "Le chat voit la zorglub rouge.")
    assert page.targets[:2] == [CAT_EN, KING_EN]
    assert page.texts(".warning") == ["Unknown word: zorglub"]

    page.retype(0, "That puss s")
    page.wait(lambda: page.texts(".active .ghost") == ["ees the red apple."])
    page.press(Keys.CONTROL, Keys.ARROW_RIGHT)
    assert page.targets[0] == "That puss sees"
    page.press(Keys.TAB, Keys.ENTER)
    assert (page.targets[0], page.focused) == ("That puss sees the red apple.", "Translation 3")
    page.press(Keys.ENTER, Keys.SHIFT, Keys.TAB, Keys.TAB, Keys.NULL, Keys.F8)
    assert page.focused == "Translation 4"

    page.reload()
    assert page.texts("#counts") == ["2 of 3 confirmed · 1 to review"]
    expected = f"That puss sees the red apple.\n\n  {KING_EN}\n{page.targets[2]}"
    assert page.copied() == expected
    assert page.downloaded(tmp_path / "text.en.txt") == f"{expected}\n"
    page.assert_kept_to(server.url)


def test_a_dropped_file_comes_back_corrected_and_a_broken_tag_stops_it(browser, server, tmp_path):
    page = Workbench(browser, server.url)
    page.drop("guide.html", PAGE)
    page.retype(0, "<a1><b2>Red</b2> apples", Keys.ENTER)
    assert (page.texts(".fault"), page.all(".confirmed")) == (["Missing: </a1>"], [])
    page.one("#download").click()
    assert "Segment 1 would break the file" in page.error
    page.press(Keys.END, Keys.ALT, "1", Keys.NULL, " & co", Keys.ENTER)
    assert page.downloaded(tmp_path / "guide.en.html") == (
        '<p><a href="/x"><b>Red</b> apples</a> &amp; co</p>\n<p>A king likes <code>a &lt; b</code>.</p>\n'
    )
    assert page.copied() == "Red apples & co\nA king likes a < b."
    page.assert_kept_to(server.url)


def test_confirming_teaches_the_model_and_refreshes_only_what_is_untouched(browser, old_model):
    with serving(topicbtg.Translator.load(old_model), learns=True) as server:
        page = Workbench(browser, server.url)
        page.translate(CAT, CAT, CAT, KING)
        page.retype(1, "Mine.")
        page.retype(0, "The tomcat sees the red apple.", Keys.ENTER)
        page.wait(lambda: page.texts(".lesson") == ["Learnt"])
        page.settle()
        assert page.targets == [
            "The tomcat sees the red apple.",
            "Mine.",
            "The tomcat sees the red apple.",
            KING_EN,
        ]
        assert (page.texts("del"), page.texts("ins")) == (["cat"], ["tomcat"])
        assert "100% match from a correction" in page.texts(".notes")[2]
        page.retype(3, "a " * 40, Keys.ENTER)
        page.wait(
            lambda: "Not learnt. The pair has sides of very different lengths." in page.texts(".lesson")
        )
        page.assert_kept_to(server.url)


def test_an_alternative_is_picked_and_a_slider_spares_the_edit(browser, planted_translator):
    lines = [*RIVER, "bank", "bank"]
    with serving(planted_translator) as server:
        page = Workbench(browser, server.url)
        page.translate(*lines)
        original = [each.text for each in planted_translator.translate(lines)]
        assert page.targets == original and original[-1].upper() == "SHORE"

        page.click_word(page.all(".source")[-1], "bank")
        page.wait(lambda: page.texts("#card .pair") == [f"bank → {original[-1]}"])
        page.one("#card button").click()
        assert page.targets[-1].upper() == "LENDER"
        page.press(Keys.ALT, "1")
        assert page.targets == original

        page.one("#topic-panel summary").click()
        shares = page.texts(".share")
        page.all("#topics input")[1].send_keys(Keys.PAGE_UP * 10)
        page.settle()
        assert page.texts(".share") == ["0%", "100%"]
        assert [text.upper() for text in page.targets[-2:]] == ["LENDER", "SHORE"]
        assert page.texts("#changes") == ["1 of 6 segments changed"]
        page.one("#reset").click()
        page.settle()
        assert (page.targets, page.texts(".share"), page.all("ins")) == (original, shares, [])
        page.assert_kept_to(server.url)


def test_work_goes_on_while_the_server_is_stopped(browser, old_model):
    translator = topicbtg.Translator.load(old_model)
    with serving(translator, learns=True) as server:
        page = Workbench(browser, server.url)
        page.translate(*[CAT] * 40)
        page.one("#topic-panel summary").click()
    shares = page.texts(".share")
    page.run("scrollTo(0, 1000)")
    page.one("#topics input").send_keys(Keys.PAGE_DOWN)
    assert "does not answer" in page.error
    assert page.texts(".share") == shares
    page.retype(39, "Puss sees the red apple.", Keys.ENTER)
    assert page.texts(".lesson") == ["Not learnt yet"]
    assert page.copied().splitlines() == [CAT_EN] * 39 + ["Puss sees the red apple."]
    with serving(translator, learns=True, port=urlsplit(server.url).port):
        page.wait(lambda: set(page.targets) == {"Puss sees the red apple."})
        assert not page.one("#error").is_displayed()
    page.assert_kept_to(server.url)


def test_a_slow_request_can_be_cancelled_or_overtaken(browser, translator, gate):
    # The gate holds a thread for each of three drafts, even those that the page has given up. A fourth opens the text.
    with serving(translator, threads=4) as server, gate:
        page = Workbench(browser, server.url)
        page.submit(CAT)
        gate.wait_for_arrival()
        page.one("#cancel").click()
        assert page.error == "Stopped, with 1 segment not up to date."
        page.one("#retry").click()
        gate.wait_for_arrival()
        page.submit(KING)
        gate.wait_for_arrival()
        assert (page.texts(".source"), page.targets) == ([KING], [""])
        page.one("#topic-panel summary").click()
        page.one("#topics input").send_keys(Keys.ARROW_LEFT)
        gate.open()
        page.wait(lambda: page.targets == [KING_EN])
        page.assert_kept_to(server.url)


def test_a_refused_text_gets_a_message_and_costs_no_work(browser, server):
    page = Workbench(browser, server.url)
    page.translate(CAT)
    page.retype(0, "Mine.")
    for lines, cause in ((["", " "], "no text"), (["a"] * 10_001, "The text has over 10,000 segments")):
        page.translate(*lines)
        assert cause in page.error and not page.one("#result").is_displayed()
    page.drop("a.pdf", "%PDF")
    assert "PDF document" in page.error
    page.translate(KING, CAT)
    assert page.targets == [KING_EN, "Mine."]
    page.submit(KING)
    page.wait(lambda: page.browser.switch_to.alert, NoAlertPresentException).dismiss()
    page.one("#back").click()
    assert page.targets == [KING_EN, "Mine."]


def test_a_failed_start_is_tried_again(browser, server):
    browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/api/model"]})
    page = Workbench(browser, server.url)
    assert "does not answer" in page.error
    browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})
    page.one("#text").send_keys(CAT, Keys.CONTROL, Keys.ENTER)
    page.wait(lambda: page.targets == [CAT_EN])


def test_a_key_is_asked_for_and_copy_works_over_plain_http(browser, keyed_server):
    page = Workbench(browser, keyed_server.url.replace("127.0.0.1", REMOTE_HOST))
    page.wait(lambda: page.is_in_view(page.one("#key")))
    page.press("wrong", Keys.ENTER)
    assert page.error == "That key is wrong."
    page.one("#key").clear()
    page.one("#key").send_keys("sesame", Keys.ENTER)
    page.translate(CAT)
    page.reload()
    assert not page.run("return isSecureContext")
    assert (page.copied(), page.texts("#direction")) == (CAT_EN, ["French to English"])


def test_a_dark_phone_shows_the_result_first_and_a_card_for_either_side(browser, server, translator):
    lines = ['😀 𠮷 Le chat voit <img src=x onerror="document.title=1">.', "مرحبا بالعالم", *[KING] * 20]
    page = Workbench(browser, server.url, width=390, height=700, is_dark=True)
    page.translate(*lines)
    assert (page.texts(".source"), page.targets) == (
        lines,
        [each.text for each in translator.translate(lines)],
    )
    assert page.is_in_view(page.one(".target")) and page.is_dark() and not page.scrolls_sideways()
    assert [len(page.all(f"{side}:dir(rtl)")) for side in (".source", ".mirror", ".target")] == [1, 1, 1]
    for side, word, other in ((".mirror", "cat", "chat"), (".source", "voit", "sees")):
        page.click_word(page.one(side), word)
        page.wait(lambda word=word, other=other: {word, other} <= set(" ".join(page.texts(".lit")).split()))
        assert page.is_in_view(page.one("#card .pair"))
    assert (page.browser.title, page.all("main img")) == ("topicbtg", [])
    page.assert_kept_to(server.url)


def test_a_keystroke_among_2000_segments_redraws_only_its_own(browser, server):
    page = Workbench(browser, server.url)
    page.translate(*["chat"] * 1999, "zorglub")
    page.press(Keys.SHIFT, Keys.F8)
    last = page.one(".active .target")
    assert page.focused == "Translation 2000" and page.wait(lambda: page.is_in_view(last))
    page.run("""window.redrawn = new Set();
        const note = (records) => records.map(({ target }) => redrawn.add(target.closest(".segment").dataset.index));
        new MutationObserver(note).observe(segments, { subtree: true, childList: true, attributes: true })""")
    page.retype(1999, "new")
    assert page.run("return [...redrawn]") == ["1999"]
    page.reload()
    assert page.copied().split() == ["cat"] * 1999 + ["new"]


def test_a_second_tab_takes_the_work_over(browser, server):
    page, first = Workbench(browser, server.url), browser.current_window_handle
    page.translate(CAT)
    browser.switch_to.new_window("tab")
    browser.get(server.url)
    page.wait(lambda: page.targets == [CAT_EN])
    page.retype(0, "Mine.")
    browser.close()
    browser.switch_to.window(first)
    page.one("dialog[open] button").click()
    page.wait(lambda: page.targets == ["Mine."])


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("You'll see it.", "You'll see it.", []),
        ("You'll see the red apple.", "You'll see the apple.", [("red ", "")]),
        ("use it now", "now use it", [("", "now "), (" now", "")]),
        ("the user", "The use", [("the", "The"), ("user", "use")]),
    ],
)
def test_the_word_diff_marks_what_changed_and_no_more(browser, server, before, after, expected):
    if not browser.current_url.startswith(server.url):
        Workbench(browser, server.url)
    script = "return import('./page/diff.js').then(({ changes }) => changes(...arguments))"
    found = browser.execute_script(script, before, after)
    assert [(before[each["start"] : each["end"]], each["text"]) for each in found] == expected


def test_the_openapi_page_sends_the_key_without_the_network(browser, keyed_server):
    page = Page(browser, f"{keyed_server.url}/docs")
    page.one("button.authorize").click()
    page.one(".auth-container input").send_keys("sesame", Keys.ENTER)
    page.one(".btn-done").click()
    page.one('[data-path="/translate"]').click()
    page.one(".try-out__btn").click()
    page.one(".execute").click()
    assert "translatedText" in page.one(".live-responses-table .highlight-code").text
    page.assert_kept_to(keyed_server.url)
