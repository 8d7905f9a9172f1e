"""Headless Chromium, and a page in it."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest
from selenium.webdriver import Chrome, ChromeOptions, ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

_CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
_DRIVER = shutil.which("chromedriver")
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --no-proxy-server "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1200,900"
)
PAGE_PATIENCE = 60
"""Seconds to wait for a page: ten times what the slowest step takes on an idle machine."""
REMOTE_HOST = "translate.test"
"""Stands for loopback too, but the browser gives its pages only what it gives any other over plain HTTP."""


@contextmanager
def chromium():
    if not (_CHROMIUM and _DRIVER):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(
            "chromium and chromedriver are not on PATH"
        )
    options = ChromeOptions()
    options.binary_location = _CHROMIUM
    # Chromium does not start as root with its sandbox.
    for flag in _FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    rules = f"MAP {REMOTE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    options.add_argument(f"--host-resolver-rules={rules}")
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        # Given the driver's path, Selenium downloads and reports nothing.
        with Chrome(options, ChromeService(_DRIVER)) as browser:
            browser.set_page_load_timeout(PAGE_PATIENCE)
            yield browser


class Page:
    def __init__(self, browser, url, width=1200, height=800, is_dark=False):
        self.browser = browser
        browser.get("about:blank")
        for log in ("performance", "browser"):
            browser.get_log(log)
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
        self.prepare(url)
        browser.get(url)

    def prepare(self, url):
        """What a subclass does before the page loads."""

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.wait(lambda: self.all(selector))[0]

    def texts(self, selector, field="textContent"):
        script = "return Array.from(document.querySelectorAll(arguments[0]), (each) => each[arguments[1]])"
        return self.run(script, selector, field)

    def wait(self, condition, *ignored):
        return WebDriverWait(self.browser, PAGE_PATIENCE, 0.05, ignored).until(lambda _: condition())

    def is_in_view(self, element):
        """Whether the element is on the screen, with nothing on top of its middle."""
        script = """const box = arguments[0].getBoundingClientRect();
            const top = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
            return box.height > 0 && arguments[0].contains(top)"""
        return self.run(script, element)

    def scrolls_sideways(self):
        return self.run("return document.documentElement.scrollWidth > document.documentElement.clientWidth")

    def is_dark(self):
        style = self.run(
            "const { color, backgroundColor } = getComputedStyle(document.body); return [color, backgroundColor]"
        )
        ink, paper = (int(colour[4:].split(",")[0]) for colour in style)
        return ink > 200 and paper < 50

    def assert_kept_to(self, origin):
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        urls = [
            each["params"]["request"]["url"]
            for each in events
            if each["method"] == "Network.requestWillBeSent"
        ]
        assert urls
        assert [url for url in urls if not url.startswith((f"{origin}/", "data:"))] == []
        # Whatever the content security policy stopped is logged here, as is any error of a script.
        logged = self.browser.get_log("browser")
        assert [each for each in logged if each["level"] == "SEVERE" and each["source"] != "network"] == []
