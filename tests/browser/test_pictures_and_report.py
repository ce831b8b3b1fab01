from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from rulee_garvis.dashboard.addresses import step_address
from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.filters import Range
from rulee_garvis.study.workspace import Workspace
from tests.studies import key_of, make_study

HOSTILE = "<img src=x onerror=alert(1)>"
BASKETS = f"{HOSTILE},%{{x}} & co\n" * 3 + f"{HOSTILE},oat\n" + "oat,rye\n" * 2 + "rye\n"


@pytest.fixture
def study(server):
    return make_study(Workspace(server.home), BASKETS)


def visit(tab, study, step):
    tab.page.goto(tab.server.url + step_address(study.id, step))
    expect(tab.page.locator("main h1")).to_be_visible()
    tab.settle()


def open_pictures(tab):
    tab.press("Pictures", exact=False)
    expect(tab.page.locator(".pictures")).to_be_visible()
    tab.settle()


def saved(tab, button):
    with tab.page.expect_download() as downloading:
        button.click()
    downloading.value.save_as(path := tab.server.home / downloading.value.suggested_filename)
    return path


def check_downloads(tab, chart, words):
    png, svg = (
        saved(tab, tab.page.locator(f"[data-chart={chart}] [data-image={kind}]")) for kind in ("png", "svg")
    )
    assert png.read_bytes().startswith(b"\x89PNG")
    assert words in "".join(ElementTree.parse(svg).getroot().itertext())


def click_through(tab, point):
    tab.page.mouse.move(point[0] + 1, point[1])
    tab.page.mouse.click(*point, delay=120)
    expect(tab.page.locator(".inspected .sentence")).to_be_visible()
    sentence = tab.page.locator(".inspected .sentence").inner_text()
    tab.press("Close", within=".inspector")
    return sentence


def test_each_picture_opens_rules_and_downloads(tab, study):
    best = "All the 3 baskets with %{x} & co"
    visit(tab, study, "focus")
    assert tab.page.evaluate("typeof dash_cytoscape") == "undefined"
    open_pictures(tab)
    tab.choose("pictures-ranking", "Conviction")
    expect(tab.page.locator(".pictures .caption")).to_contain_text("∞")
    check_downloads(tab, "network", HOSTILE.replace("x on", "xon"))  # its label breaks at that space
    dot = tab.page.evaluate(
        """() => {
            const [dot, box] = [cy.$id("rule0").renderedPosition(), cy.container().getBoundingClientRect()];
            return [box.left + dot.x, box.top + dot.y];
        }"""
    )
    assert best in click_through(tab, dot)

    tab.segment("Grouped matrix")
    expect(tab.page.locator("#matrix .ytick").first).to_have_text("%{x} & co")
    assert best in click_through(tab, tab.pixel("matrix", 0, 0))
    check_downloads(tab, "matrix", HOSTILE)

    tab.segment("Parallel coordinates")
    expect(tab.page.locator("#parallel")).to_contain_text("∞")
    assert best in click_through(tab, tab.pixel("parallel", 4, 1))
    check_downloads(tab, "parallel", "Conviction")

    tab.keys("Escape")
    expect(tab.page.get_by_role("button", name="Pictures")).to_be_focused()


def test_long_names_are_never_cut_mid_line_or_dropped_unsaid(tab, server):
    names = [f"WHITE HANGING HEART T-LIGHT HOLDER WITH WARM GLOW {number}" for number in range(5)]
    study = make_study(Workspace(server.home), BASKETS + (",".join(names) + "\n") * 3)
    study.change_focus(lambda focus: focus.adding(Range("length", 5)))
    visit(tab, study, "focus")
    left, right = (tab.page.locator(f"#focus-table .ag-row [col-id={side}]").first for side in ("lhs", "rhs"))
    expect(left.locator(".unseen")).to_have_text("+2")
    titles = (side.locator(".side").get_attribute("title") for side in (left, right))
    assert sorted(" + ".join(titles).split(" + ")) == names
    assert right.locator(".chip").bounding_box()["height"] == 2 * 17 + 2  # two lines, and the border
    frame = left.locator(".rule").bounding_box()
    second, third = (left.locator(".chip").nth(place).bounding_box() for place in (1, 2))
    assert second["y"] + second["height"] <= frame["y"] + frame["height"] <= third["y"]

    open_pictures(tab)
    expect(tab.page.locator("#network canvas").first).to_be_visible()
    label = "{ includeNodes: false, includeOverlays: false }"
    spills = f"cy.$('.item').map((item) => item.boundingBox({label}).w > item.width())"
    assert tab.page.evaluate(spills) == [False] * 5


def test_one_rule_and_none(tab, study):
    study.change_focus(lambda focus: focus.adding(Range("confidence", 1)))
    visit(tab, study, "focus")
    open_pictures(tab)
    for picture in ("Item network", "Grouped matrix", "Parallel coordinates"):
        tab.segment(picture)
        expect(tab.page.locator(".pictures .caption")).to_contain_text("1 rule.")
    study.change_focus(lambda focus: focus.adding(Range("lift", 99)))
    visit(tab, study, "focus")
    open_pictures(tab)
    expect(tab.page.locator(".pictures")).to_contain_text("No rules to draw")


def test_a_group_opens_to_its_rules(tab):
    tab.open_sample()
    open_pictures(tab)
    expect(tab.page.locator(".pictures .caption")).to_contain_text("50 of ")
    tab.segment("Grouped matrix")
    tab.press("Open a group")
    tab.page.locator(".dropdown-menu.show .dropdown-item").first.click()
    expect(tab.page.locator("#matrix-head")).to_contain_text("In this group")
    tab.page.locator("#matrix-list .rule-button").first.press("Enter")
    expect(tab.page.locator(".inspected")).to_be_visible()
    tab.press("Back", exact=False)
    expect(tab.page.locator("#matrix-head")).not_to_contain_text("In this group")


def test_the_report_opens_offline_and_prints(tab, study, browser):
    review.classify(Desk(study), key := key_of(study, f"{HOSTILE} => oat"), "useful")
    review.write_note(Desk(study), key, "</blockquote><h1>note")
    visit(tab, study, "results")
    report = saved(tab, tab.page.get_by_role("button", name="Report"))
    with browser.new_context(offline=True) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: tab.complaints.append(message.text))
        page.goto(report.as_uri())
        expect(page.locator("article")).to_contain_text(f"25% of the 4 baskets with {HOSTILE} also hold oat")
        expect(page.locator("blockquote")).to_have_text("</blockquote><h1>note")
        assert page.pdf().startswith(b"%PDF")
    assert requests == [report.as_uri()]
