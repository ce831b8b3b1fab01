"""From a sample to saved and exported judgements, and the corners of Focus and Review."""

import csv

import pytest
from playwright.sync_api import expect

import rulee_garvis as rg
from tests.builders import SAMPLES
from tests.driving import Tab

# A notch in its top edge tells a lasso from the box around it.
LASSO = [(0.0125, 0.3), (0.0125, 0.6), (0.018, 0.6), (0.018, 0.4), (0.027, 0.4), (0.027, 0.3), (0.013, 0.3)]
IN_LASSO = (
    "support > 0.0125 AND support < 0.027 AND confidence > 0.3 AND (support < 0.018 OR confidence < 0.4)"
)


@pytest.fixture(scope="module")
def groceries():
    baskets = rg.read_baskets(SAMPLES / "groceries.csv", taxonomy=SAMPLES / "groceries-taxonomy.csv")
    return rg.generalize(rg.mine(baskets, min_support=0.005, min_confidence=0.1, max_length=5))


def selected(tab):
    """How many points Plotly itself has lit in each trace of the Focus plot."""
    return tab.page.evaluate(
        """document.querySelector('#focus-plot .js-plotly-plot')._fullData
            .map((trace) => trace.selectedpoints?.length)"""
    )


def run_sql(tab, sql):
    tab.segment("SQL")
    tab.page.fill("#focus-sql", sql)
    tab.press("Run")


def test_from_groceries_to_an_export_that_survives_a_restart(tab, browser, server, groceries):
    page = tab.page
    tab.open_sample()
    run_sql(tab, "lift > 2")
    tab.press("Close", "main")
    expect(tab.tally("focus")).to_have_text(f"{len(groceries.query('lift > 2'))}")

    tab.drag("focus-plot", LASSO)
    [brushed] = selected(tab)
    expect(page.locator("#focus-table-count")).to_have_text(f"{brushed} rules brushed")
    # The mouse moves in whole pixels, so a rule on the very edge may fall either way.
    assert brushed == pytest.approx(len(groceries.query(f"lift > 2 AND {IN_LASSO}")), abs=2)
    tab.press("Send to review")

    tab.step("Review")
    first = page.locator(".review-form .sentence").inner_text()
    tab.keys("5", "n")
    page.keyboard.type("=shelve together")
    tab.keys("Escape", "ArrowRight", "2", "3", "ArrowRight", "4", "ArrowRight", "5", "z")
    expect(tab.tally("review")).to_have_text(f"3/{brushed}")

    tab.step("Results")
    expect(page.locator("main")).to_contain_text(first)
    expect(page.locator("#results-pie .slice")).to_have_count(2)
    with tab.download("Export", "CSV").open(encoding="utf-8-sig") as file:
        exported = list(csv.DictReader(file))
    assert [row["classes"] for row in exported] == ["useful", "unexpected"]
    assert "=shelve together" in exported[0]["note"]
    assert not exported[0]["note"].startswith("=")

    tab.close()
    server.kill()
    server.start()
    again = Tab(browser, server)
    again.home()
    again.page.locator("a.study-row").first.click()
    expect(again.page.locator(".filter-chip")).to_have_text("lift > 2")
    expect(again.tally("results")).to_have_text("2")
    again.step("Review")
    expect(again.page.locator(".review-form")).to_contain_text(f"Rule 4 of {brushed}")
    again.keys("ArrowLeft", "ArrowLeft")
    expect(again.page.locator(".review-form .class[aria-pressed=true] strong")).to_have_text(
        ["Obvious", "Previous"]
    )
    again.keys("ArrowLeft")
    expect(again.page.get_by_label("Note")).to_have_value("=shelve together")
    again.close()
    assert again.complaints == []


def test_the_filter_builder_focus_sets_and_the_table(tab, groceries):
    page = tab.page
    tab.open_sample()
    run_sql(tab, "lif > 2")
    expect(page.locator("#filter-problem")).to_contain_text("Did you mean lift?")

    tab.segment("Measure")
    tab.choose("filter-measure", "Support")
    page.select_option("#filter-relation", "at least")
    page.fill("#filter-value", "0.0075")
    tab.keys("Enter")
    tab.segment("Items")
    tab.choose("filter-nodes", "dairy produce*")
    page.select_option("#filter-side", "rhs")
    tab.press("Add filter")
    tab.segment("Length")
    page.fill("#filter-longest", "2")
    tab.keys("Enter")
    wanted = groceries.query("support >= 0.0075 AND 'dairy produce*' IN rhs_under AND length <= 2")
    expect(tab.tally("focus")).to_have_text(str(len(wanted)))

    tab.press("Focus sets", exact=False)
    page.get_by_text("Save these filters as…").click()
    page.fill("#focus-name", "Dairy")
    tab.keys("Enter")
    tab.press("Focus sets", exact=False)
    page.get_by_text("Clear all filters").click()
    expect(tab.tally("focus")).to_have_text(str(len(groceries)))
    tab.press("Focus sets", exact=False)
    page.locator(".saved-set").get_by_text("Dairy").click()
    expect(tab.tally("focus")).to_have_text(str(len(wanted)))
    tab.settle()

    page.locator("#focus-table .ag-header-cell", has_text="Confidence").click()
    top = page.locator("#focus-table .ag-row[row-index='0']")
    expect(top.locator("[col-id=confidence]")).to_have_text(f"{wanted.to_frame().confidence.max():.3f}")
    with tab.download("Export", "CSV").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == len(wanted) > 50  # more than one block of the table
    top.get_by_role("checkbox").check()
    expect(page.locator("#focus-table-count")).to_have_text("1 rule ticked")
    tab.press("Send to review")
    expect(tab.tally("review")).to_have_text("0/1")


def test_a_box_on_log_axes_in_webgl_brushes_what_plotly_lights(tab):
    tab.open_sample("Adult")
    expect(tab.tally("focus")).to_have_text("6,508")
    tab.segment("Log X")
    tab.segment("Log Y")
    tab.drag("focus-plot", [(0.15, 0.55), (0.15, 0.95), (0.6, 0.55), (0.16, 0.55)])
    assert selected(tab)[0] > 100
    expect(tab.page.locator("#focus-table-count")).to_have_text(f"{selected(tab)[0]:,} rules brushed")
    tab.page.locator("#focus-plot [data-title='Box Select']").click()
    tab.drag("focus-plot", [(0.65, 0.6), (0.85, 0.99)])
    expect(tab.page.locator("#focus-table-count")).to_have_text(f"{selected(tab)[0]:,} rules brushed")
    expect(tab.page.get_by_text("WebGL is not supported")).to_be_hidden()


def test_every_step_works_with_one_rule_and_with_none(tab):
    tab.open_sample("Income")
    for sql, rules in (("SELECT * FROM rules LIMIT 1", "1"), ("lift > 99", "0")):
        run_sql(tab, sql)
        expect(tab.tally("focus")).to_have_text(rules)
        for step in ("Clusters", "Review", "Discover", "Results", "Compare", "Focus"):
            tab.step(step)
            expect(tab.page.locator("main h1")).to_have_text(step)
    expect(tab.page.locator("#focus-plot")).to_contain_text("relax a filter")
    tab.step("Review")
    tab.keys("5")
    expect(tab.page.locator("main")).to_contain_text("The queue is empty")
    tab.page.go_back()
    expect(tab.page.locator("main h1")).to_have_text("Focus")


def test_hostile_names_stay_text(tab, tmp_path):
    names = ["<img src=x onerror=alert(1)>", "a} => {b", "=1+1", "O'Neil"]
    (path := tmp_path / "odd <b>.csv").write_text(
        f"{','.join(names)}\n{names[0]},{names[2]}\n{names[3]}\n" * 3
    )
    tab.home()
    tab.upload("Drop a file", path)
    tab.step("Rules")
    tab.press("Mine")
    tab.step("Focus")
    tab.segment("SQL")
    tab.page.locator(".example", has_text="IN rhs").click()
    tab.press("Run")
    expect(tab.page.locator(".filter-chip")).to_contain_text("IN rhs")
    tab.press("Send to review")
    tab.step("Review")
    tab.keys("5")
    tab.segment("List")
    tab.segment("Compare on bars")
    expect(tab.page.locator("#review-table .chip", has_text=names[0]).first).to_be_visible()
    for step in ("Discover", "Results", "Data"):
        tab.step(step)
        expect(tab.page.locator("img[src=x]")).to_have_count(0)
    expect(tab.page.locator("main")).to_contain_text(names[0])
