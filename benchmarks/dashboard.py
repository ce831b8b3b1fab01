"""The dashboard in a real browser: starting, and each interaction at 100,000 and a million rules."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

from playwright.sync_api import Browser, expect, sync_playwright

from benchmarks.harness import ROOT, Figure
from rulee_garvis.engine.mining import MiningSettings
from rulee_garvis.study import preparing
from rulee_garvis.study.intake import open_path
from rulee_garvis.study.workspace import Workspace
from tests.driving import CHROMIUM, CHROMIUM_FLAGS, Server, Tab

REPEATS = 5
SIZES = {100_000: 300, 1_000_000: 1000}  # rules -> the target for an interaction, in ms

# From the last click or key to the frame after the page's last change, and the server's part in that.
_WATCH = """() => {
    const watch = (window.watch = { input: 0, change: 0 });
    for (const type of ["mouseup", "keydown"]) {
        addEventListener(type, (event) => (watch.input ||= event.timeStamp), true);
    }
    const idle = "#job, #toast, #connection, .hoverlayer, .ag-aria-description-container";
    new MutationObserver((changes) => {
        if (changes.every(({ target }) => target.closest?.(idle))) return;
        requestAnimationFrame(() => (watch.change = performance.now()));
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
}"""
_RESET = "() => { performance.clearResourceTimings(); window.watch.input = 0; }"
_READ = """() => {
    const { input, change } = window.watch;
    const requests = performance.getEntriesByType("resource").filter((entry) => entry.startTime >= input);
    let server = 0, until = 0;
    for (const { requestStart, responseStart } of requests.sort((a, b) => a.requestStart - b.requestStart)) {
        if (requestStart < change) server += Math.max(0, responseStart - Math.max(until, requestStart));
        until = Math.max(until, responseStart);
    }
    return [change - input, server, requests.reduce((sum, entry) => sum + entry.transferSize, 0)];
}"""


def run(_data: Path) -> Iterator[Figure]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
        yield from _starting(browser)
        for size, target in SIZES.items():
            yield from _interactions(browser, size, target)


@contextmanager
def _served(browser: Browser, home: str) -> Iterator[Tab]:
    server = Server(home)
    try:
        tab = Tab(browser, server)
        yield tab
        tab.close()
    finally:
        server.kill()


def _starting(browser: Browser) -> Iterator[Figure]:
    def plot_of_sample(tab: Tab) -> float:
        tab.page.locator(".sample", has_text="Groceries").click()
        tab.page.wait_for_selector("#focus-plot .point")
        return time.perf_counter()

    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as home, _served(browser, home) as tab:
            tab.home()
            yield Figure(
                "First run ever, from the command to a sample's plot", plot_of_sample(tab) - start, "s", 10
            )
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as home, _served(browser, home) as tab:
            tab.home()
            yield Figure("Start to first page", (click := time.perf_counter()) - start, "s", 3)
            yield Figure("Later runs, from the click to a sample's plot", plot_of_sample(tab) - click, "s", 2)


def _interactions(browser: Browser, size: int, target: int) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home:
        study, _ = open_path(Workspace(Path(home)), ROOT / "sample_data" / "adult.csv.gz")
        study.job.wait()
        settings = MiningSettings(about=size, max_length=7)
        study.prepare("Mining", partial(preparing.mine_rules, settings=settings)).wait()
        with _served(browser, home) as tab:
            page = tab.page
            tab.home()
            time.sleep(3)  # as long as it takes to read the list
            start = time.perf_counter()
            page.locator("a.study-row").click()
            page.wait_for_selector("#focus-plot .heatmaplayer image", state="attached")
            page.wait_for_selector("#focus-table .chip")
            yield Figure(f"{size:,} rules: open the study", time.perf_counter() - start, "s", 2)
            page.evaluate(_WATCH)
            for name, prepare in _STEPS.items():
                yield from _timed(tab, f"{size:,} rules: {name}", prepare, target)
            _brush(tab, 0)()
            tab.settle()
            for row in range(REPEATS + 2):
                page.locator(f"#focus-table .ag-row[row-index='{row}']").get_by_role("checkbox").check()
            tab.settle()
            tab.press("Send to review")
            tab.step("Review")
            yield from _timed(tab, f"{size:,} rules: save a judgement and show the next rule", _judge, 150)
            expect(tab.tally("review")).to_contain_text(f"{REPEATS}/")


def _timed(
    tab: Tab, name: str, prepare: Callable[[Tab, int], Callable[[], None]], target: int
) -> Iterator[Figure]:
    """``prepare`` does all but the last click, and returns that. Each repeat asks for something new."""
    trials = []
    for repeat in range(REPEATS):
        act = prepare(tab, repeat)
        tab.settle()
        tab.page.evaluate(_RESET)
        act()
        tab.settle()
        tab.page.wait_for_timeout(300)
        trials.append(tab.page.evaluate(_READ))
    whole, server, sent = (statistics.median(column) for column in zip(*trials, strict=True))
    slowest = max(trial[0] for trial in trials)
    detail = (
        f"server {server:.0f}, browser {whole - server:.0f}, slowest {slowest:.0f}; {sent / 2**20:.2f} MB"
    )
    yield Figure(name, whole, "ms", target, detail=detail)


def _brush(tab: Tab, repeat: int) -> Callable[[], None]:
    left, top = 0.002 + 0.003 * repeat, 0.99 - 0.02 * repeat
    return tab.begin_drag("focus-plot", [(0.3, top), (0.3, 0.55), (left, 0.6), (left, top)])


def _sort(tab: Tab, repeat: int) -> Callable[[], None]:
    column = ("Support", "Confidence", "Lift")[repeat % 3]
    return tab.page.locator("#focus-table .ag-header-cell", has_text=column).click


def _open_rule(tab: Tab, repeat: int) -> Callable[[], None]:
    return tab.page.locator(f"#focus-table .ag-row[row-index='{repeat}'] .chip").first.click


def _filter(tab: Tab, repeat: int) -> Callable[[], None]:
    tab.segment("Measure")
    tab.page.fill("#filter-value", str(0.5 + 0.05 * repeat))
    return partial(tab.page.keyboard.press, "Enter")


def _change_axis(tab: Tab, repeat: int) -> Callable[[], None]:
    label = ("Leverage", "Jaccard", "Conviction", "Kappa", "Confidence")[repeat]
    tab.page.locator("#focus-plot-y").click()
    tab.page.locator(".dash-dropdown-search").fill(label)
    return tab.page.locator(".dash-dropdown-content").get_by_text(label, exact=True).first.click


def _judge(tab: Tab, _repeat: int) -> Callable[[], None]:
    def press() -> None:
        tab.page.keyboard.press("5")
        tab.page.keyboard.press("ArrowRight")

    return press


_STEPS = {
    "sort": _sort,
    "open a rule": _open_rule,
    "change an axis": _change_axis,
    "filter": _filter,
    "brush": _brush,
}
