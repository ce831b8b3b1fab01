"""Every step and dialog passes axe-core, and a review can be done by keyboard alone or by touch."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rulee_garvis.dashboard.addresses import step_address
from rulee_garvis.dashboard.steps import STEPS
from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.scope import Scope
from rulee_garvis.study.workspace import Workspace
from tests.driving import Tab
from tests.studies import make_study

BASKETS = "fig,oat\nfig,oat\nfig,oat\nrye,tea\nrye,tea\nrye\nfig\ntea\n"  # four rules


@pytest.fixture
def address(server):
    study = make_study(Workspace(server.home), BASKETS)
    review.enqueue(Desk(study), Desk(study).excerpt(Scope()), "objective")
    return server.url + step_address(study.id, "review")


def test_no_serious_finding_on_any_step_or_dialog(tab, address):
    page, findings = tab.page, []

    def check(state):
        tab.settle()
        found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
        findings.extend(
            (state, fault["id"], fault["nodes"][0]["html"])
            for fault in found.response["violations"]
            if fault["impact"] in ("serious", "critical") or fault["id"] == "empty-table-header"
        )

    tab.home()
    check("home")
    page.goto(address)
    expect(page.locator(".review-form")).to_be_visible()
    tab.keys("5", "ArrowRight", "1")
    check("removal")
    tab.keys("Escape")
    for step in STEPS.values():
        tab.step(step.title)
        page.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))")
        check(step.title)
    tab.step("Focus")
    page.locator("#focus-plot-x").click()
    check("dropdown")
    tab.keys("Escape")
    tab.press("Share")
    check("share")
    assert findings == []


def test_the_keyboard_is_never_stranded(tab, address):
    page = tab.page
    page.goto(address)
    onward = page.get_by_role("button", name="Next")
    onward.press("Enter")
    tab.keys("1")
    expect(page.locator("#removal-confirm")).to_be_disabled()  # no rule is similar
    tab.keys("Enter")
    expect(page.locator(".modal")).to_have_count(0)
    expect(onward).to_be_focused()

    page.locator(".step", has_text="Focus").press("Enter")
    expect(page.locator("main:has(#focus-table)")).to_be_focused()
    page.get_by_role("combobox", name="X", exact=True).focus()
    tab.keys("Tab")
    expect(page.get_by_role("combobox", name="Y", exact=True)).to_be_focused()
    page.locator("#focus-table .ag-row[row-index='0'] [col-id=lhs]").press("Enter")
    tab.settle()
    tab.keys("Tab")
    expect(page.locator(".inspector").get_by_role("button", name="Close")).to_be_focused()


@pytest.mark.parametrize(("width", "height"), [(820, 1180), (1024, 768)])
def test_on_a_tablet_the_inspector_leaves_the_form_clear(browser, server, address, width, height):
    tab = Tab(browser, server, viewport={"width": width, "height": height}, has_touch=True)
    tab.page.goto(address)
    for name in ("Useful", "Next"):
        tab.page.locator(".review-form").get_by_role("button", name=name).tap()
        tab.settle()
    expect(tab.tally("review")).to_have_text("1/4")
    expect(tab.page.get_by_label("Note")).to_have_attribute("placeholder", "Add a note")
    expect(tab.page.locator("kbd:visible")).to_have_count(0)
    form, inspector = (tab.page.locator(part).bounding_box() for part in (".review-form", ".inspector"))
    assert form["x"] + form["width"] <= inspector["x"] or form["y"] + form["height"] <= inspector["y"]
    tab.close()
    assert tab.complaints == []


def test_the_inspector_does_not_cover_the_row_that_opened_it(browser, server, address):
    tab = Tab(browser, server, viewport={"width": 820, "height": 1180}, has_touch=True)
    tab.page.goto(address.removesuffix("review") + "focus")
    row = tab.page.locator("#focus-table .ag-row[row-index='2'] [col-id=lhs]")
    row.tap()
    expect(tab.page.locator(".inspected")).to_be_visible()
    expect(row).to_be_in_viewport(ratio=0.95)
    tab.close()
    assert tab.complaints == []
