"""A real server in its own process, and a browser tab that works it as a person would."""

import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parents[1]
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--enable-unsafe-swiftshader",
]
PATIENCE_MS = 30_000  # the first click may compile the miner


class Server:
    """``RULEE_GARVIS_COMMAND`` names an installed command to run instead of the checkout's ``app.py``."""

    def __init__(self, home, *arguments):
        self.home, self.arguments, self.port = Path(home), arguments, 0
        self.start()

    def start(self):
        installed = os.environ.get("RULEE_GARVIS_COMMAND")
        command = [installed] if installed else [sys.executable, str(ROOT / "app.py")]
        options = ["--home", str(self.home), "--port", str(self.port), "--no-browser"]
        self.home.mkdir(parents=True, exist_ok=True)
        self.process = subprocess.Popen(
            [*command, *self.arguments, *options], cwd=self.home, stderr=subprocess.PIPE, text=True
        )
        self.log = []
        for line in self.process.stderr:
            self.log.append(line)
            if found := re.search(r"(http://[^/\s]+:(\d+))\S*", line):
                self.first_address, self.url, self.port = found[0], found[1], int(found[2])
                threading.Thread(target=self.log.extend, args=(self.process.stderr,), daemon=True).start()
                return
        raise RuntimeError("The server did not start:\n" + "".join(self.log))

    def kill(self):
        self.process.kill()
        self.process.wait()


class Tab:
    """Collects console errors and requests that leave the server in ``complaints``."""

    def __init__(self, browser, server, **options):
        options.setdefault("viewport", {"width": 1366, "height": 768})
        self.server, self.complaints = server, []
        self.page = page = browser.new_context(**options).new_page()
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("request", self._check_request)

    def _check_request(self, request):
        if not request.url.startswith((self.server.url, "data:", "blob:")):
            self.complaints.append(f"outside request: {request.url}")

    def close(self):
        self.page.context.close()

    def settle(self):
        """Wait until nothing has been in flight for a few frames."""
        self.page.evaluate(
            """async (patience) => {
                const busy = `._dash-loading, ._dash-loading-callback, #job:not([hidden]),
                    [data-state='Saving…'], [data-upload][aria-busy]`;
                for (let quiet = 0, deadline = Date.now() + patience; quiet < 8; ) {
                    if (Date.now() > deadline) throw new Error("The page never came to rest");
                    await new Promise((resume) => setTimeout(resume, 20));
                    quiet = document.querySelector(busy) ? 0 : quiet + 1;
                }
            }""",
            PATIENCE_MS,
        )

    def reload(self):
        self.settle()  # a callback cut off by the reload would be logged as an error
        self.page.reload()

    def home(self):
        self.page.goto(self.server.url)
        expect(self.page.locator(".home")).to_be_visible()

    def open_sample(self, title="Groceries"):
        self.home()
        self.page.locator(".sample").get_by_text(title, exact=True).click()
        expect(self.page.locator("#focus-table .ag-row .chip").first).to_be_visible()
        self.settle()

    def upload(self, button, path):
        with self.page.expect_file_chooser() as choosing:
            self.page.get_by_role("button", name=button).click()
        choosing.value.set_files(path)
        self.settle()

    def step(self, title):
        self.page.locator(".step", has_text=title).click()
        expect(self.page.locator(".step.current")).to_contain_text(title)
        self.settle()

    def tally(self, step):
        return self.page.locator(f"#tally-{step}")

    def press(self, name, within=None, exact=True):
        """Click a button by its name."""
        scope = self.page.locator(within) if within else self.page
        scope.get_by_role("button", name=name, exact=exact).first.click()
        self.settle()

    def segment(self, label):
        self.page.locator(".segments").get_by_text(label, exact=True).first.click()
        self.settle()

    def choose(self, picker_id, label):
        """Pick an option of a searchable picker."""
        self.page.locator(f"#{picker_id}").click()
        self.page.locator(".dash-dropdown-search").fill(label)
        self.page.locator(".dash-dropdown-content").get_by_text(label, exact=True).first.click()
        self.page.keyboard.press("Escape")
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def pixel(self, plot_id, x, y, panel=""):
        """Where a point, in data units, is on the screen."""
        return self.page.evaluate(
            """([id, x, y, panel]) => {
                const plot = document.querySelector(`#${id} .js-plotly-plot`);
                plot.scrollIntoView({ block: "nearest" });
                const box = plot.getBoundingClientRect();
                const [across, up] = ["xaxis", "yaxis"].map((axis) => plot._fullLayout[axis + panel]);
                const spot = [box.left + across._offset + across.d2p(x), box.top + up._offset + up.d2p(y)];
                return spot.map(Math.round);
            }""",
            [plot_id, x, y, panel],
        )

    def click_point(self, plot_id, x, y):
        """Plotly clicks on what it last hovered over, so the pointer rests there first."""
        self.settle()
        self.page.mouse.move(*self.pixel(plot_id, x, y))
        expect(self.page.locator(f"#{plot_id} .hoverlayer g").first).to_be_attached()
        self.page.mouse.down()
        self.page.mouse.up()

    def drag(self, plot_id, corners, panel=""):
        """Draw through ``corners``, in data units, with the mouse."""
        self.begin_drag(plot_id, corners, panel)()
        self.settle()

    def begin_drag(self, plot_id, corners, panel=""):
        """As ``drag``, but returns the function that lets go of the button."""
        first, *rest = [self.pixel(plot_id, x, y, panel) for x, y in corners]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for corner in rest:
            self.page.mouse.move(*corner, steps=6)
        return self.page.mouse.up

    def download(self, menu, item):
        """The path of the file that a menu's item gives."""
        self.page.get_by_role("button", name=menu).first.click()
        with self.page.expect_download() as downloading:
            self.page.locator(".dropdown-menu.show").get_by_text(item, exact=True).click()
        path = self.server.home / downloading.value.suggested_filename
        downloading.value.save_as(path)
        return path
