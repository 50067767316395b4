"""Pages in headless Chromium, driven with real clicks and keys through its DevTools pipe."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

DESKTOP = {"width": 1200, "height": 800, "deviceScaleFactor": 1, "mobile": False}
PHONE = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
# A phone widens its window to hold a page that overflows, so widths are compared with its screen.
PHONE_FAULTS = """(() => {
  document.querySelectorAll("details").forEach((each) => (each.open = true));
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const name = (each) => each.outerHTML.slice(0, 100);
  const box = (each) => each.getBoundingClientRect();
  const controls = shown("button, input, select, summary, nav a, .controls a");
  const boxes = shown("table, img").map((each) => each.closest(".scroll") ?? each);
  return [
    ...(document.documentElement.scrollWidth > screen.width ? ["the page scrolls sideways"] : []),
    ...boxes.filter((each) => box(each).right > screen.width).map((e) => `too wide: ${name(e)}`),
    ...controls
      .filter((each) => box(each).height < 40 || box(each).width < 24)
      .map((each) => `too small to tap: ${name(each)}`),
  ];
})()"""


class Browser:
    def __init__(self, program, profile):
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]
        flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        flags += [f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # Chromium reads commands from descriptor 3 and answers on 4.
        shell = 'exec "$@" --remote-debugging-pipe 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        command = ["sh", "-c", shell, "sh", program, *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread = b""
        self.sent = 0
        self.events = []

    def receive(self):
        while b"\0" not in self.unread:
            data = self.process.stdout.read1()
            assert data, "Chromium has stopped"
            self.unread += data
        line, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(line)
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method, session=None, **params):
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": params}
        message |= {"sessionId": session} if session else {}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()

    def call(self, method, session=None, **params):
        self.send(method, session, **params)
        while (reply := self.receive()).get("id") != self.sent:
            pass
        assert "result" in reply, reply
        return reply["result"]


class Tab:
    def __init__(self, browser):
        self.browser = browser
        self.target = browser.call("Target.createTarget", url="about:blank", newWindow=True)
        self.session = browser.call("Target.attachToTarget", **self.target, flatten=True)[
            "sessionId"
        ]
        self.call("Page.enable")
        self.call("Runtime.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def call(self, method, **params):
        return self.browser.call(method, self.session, **params)

    def events(self, method):
        own = (each for each in self.browser.events if each.get("sessionId") == self.session)
        return [each["params"] for each in own if each["method"] == method]

    def load(self, method, **params):
        """Load a page. Gives whether the last one asked before it was left, which is accepted."""
        loads = len(self.events("Page.loadEventFired"))
        asked = False
        self.browser.send(method, self.session, **params)
        while len(self.events("Page.loadEventFired")) == loads:
            if self.browser.receive().get("method") == "Page.javascriptDialogOpening":
                self.browser.send("Page.handleJavaScriptDialog", self.session, accept=True)
                asked = True
        return asked

    def reload(self):
        return self.load("Page.reload")

    def go(self, steps):
        """Back or Forward, within the page."""
        arrived = "addEventListener('popstate', () => setTimeout(done), {once: true})"
        self.get(f"new Promise((done) => {{ {arrived}; history.go({steps}); }})")

    def get(self, script):
        options = {"awaitPromise": True, "returnByValue": True, "timeout": 60_000}
        reply = self.call("Runtime.evaluate", expression=script, **options)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def wait(self, condition):
        self.get(
            f"(async () => {{ for (let i = 0; !({condition}); i++) {{"
            "if (i > 1500) throw Error('never'); await new Promise(go => setTimeout(go, 20)); }})()"
        )

    def texts(self, selector):
        """The text of each element that is shown."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.get(f"{found}.filter(e => e.checkVisibility()).map(e => e.innerText.trim())")

    def box(self, selector):
        return self.get(f"{_element(selector)}.getBoundingClientRect().toJSON()")

    def in_first_screen(self, selector):
        box = self.box(selector)
        return 0 <= box["top"] < box["bottom"] <= self.get("innerHeight")

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else key * (len(key) == 1)
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def click(self, selector, count=1):
        self.get(f"{_element(selector)}.scrollIntoView({{block: 'center', inline: 'center'}})")
        box = self.box(selector)
        centre = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mouseMoved", "mousePressed", "mouseReleased"):
            self.call(
                "Input.dispatchMouseEvent", type=kind, button="left", clickCount=count, **centre
            )

    def choose(self, selector, text):
        """Pick the option of a <select> that shows `text`."""
        self.get(
            f"""(select => {{
              select.value = [...select.options].find(e => e.text === {json.dumps(text)}).value;
              for (const kind of ["input", "change"]) select.dispatchEvent(new Event(kind));
            }})({_element(selector)})"""
        )

    def phone_faults(self):
        """What keeps a page that was opened with `phone=True` from working, in any of its views."""
        faults = self.get(PHONE_FAULTS)
        for position in range(1, len(self.texts("nav .views a"))):
            self.click(f"nav .views a:nth-child({position + 1})")
            faults += self.get(PHONE_FAULTS)
        return sorted(set(faults))


def _element(selector):
    return f"document.querySelector({json.dumps(selector)})"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on the PATH")
    started = Browser(program, tmp_path_factory.mktemp("chromium"))
    with started.process:
        yield started
        started.process.terminate()


@pytest.fixture
def open_page(browser):
    """A function that opens a file in a new `Tab`. An error in a page's script fails the test."""
    tabs = []

    def start(path, anchor="", phone=False, before="", javascript=True):
        tab = Tab(browser)
        tabs.append(tab)
        tab.call("Emulation.setDeviceMetricsOverride", **(PHONE if phone else DESKTOP))
        tab.call("Emulation.setTouchEmulationEnabled", enabled=phone)
        tab.call("Emulation.setScriptExecutionDisabled", value=not javascript)
        tab.call("Page.addScriptToEvaluateOnNewDocument", source=before)
        tab.load("Page.navigate", url=Path(path).resolve().as_uri() + anchor)
        return tab

    yield start
    errors = [error for tab in tabs for error in tab.events("Runtime.exceptionThrown")]
    for tab in tabs:
        browser.call("Target.closeTarget", **tab.target)
    assert errors == []


@pytest.fixture
def browser_dom(open_page):
    """A function that gives a page's DOM after its scripts have run."""
    return lambda path, *_: open_page(path).get("document.documentElement.outerHTML")
