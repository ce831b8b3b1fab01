"""The GARVis paper's experiment on Groceries. It is a browser test, and it takes the tutorial's pictures."""

from playwright.sync_api import expect

# The top of the Jaccard panel, which holds twelve of the rules with a lift above 2.
TOP_BY_JACCARD = [(0.015, 0.1143), (0.015, 0.19), (0.0488, 0.19), (0.0488, 0.1143), (0.017, 0.1143)]
# Model-labelled, for the walk: the keys pressed for each rule, strongest lift first.
VERDICTS = ["5", "4", "45", "5", "3", "5", "4", "3", "5", "4", "2"]


def walk(tab, picture=lambda name: None):
    _focus(tab, picture)
    _review(tab, picture)
    _discover(tab, picture)

    tab.step("Results")
    tab.segment("By how found")
    picture("results")
    slices = tab.page.evaluate("document.querySelector('#results-pie .js-plotly-plot').data[0]")
    assert dict(zip(slices["labels"], slices["values"], strict=True)) == {
        "Objective": 8,
        "Subjective": 3,
        "Related rule": 1,
    }
    expect(tab.tally("results")).to_have_text("12")


def _focus(tab, picture):
    page = tab.page
    tab.open_sample("Groceries")
    expect(tab.tally("rules")).to_have_text("869")
    page.locator("#focus-table .ag-header-cell", has_text="Support").click()
    page.locator("#focus-table .chip.category").first.click()
    tab.segment("Inside")
    expect(page.locator(".inspector")).to_contain_text("Stands for")
    expect(page.locator("#child-shares-0 .bars .point").first).to_be_visible()
    picture("general-rule")
    page.locator("#focus-table .ag-header-cell", has_text="Lift").click()

    tab.segment("Measure")
    page.fill("#filter-value", "2")
    tab.keys("Enter")
    expect(tab.tally("focus")).to_have_text("409")
    tab.segment("Five measures")
    tab.drag("focus-plot", TOP_BY_JACCARD, panel="3")
    expect(page.locator("#focus-table-count")).to_have_text("12 rules brushed")
    lit = page.evaluate(
        """document.querySelector('#focus-plot .js-plotly-plot')._fullData
            .map((trace) => trace.selectedpoints.map((at) => trace.customdata[at]).sort().join())"""
    )
    assert len(lit) == 6
    assert len(set(lit)) == 1
    assert lit[0].count(",") == 11
    page.locator("#focus-table .ag-row[row-index='0'] .chip").first.click()
    tab.segment("Measures")
    picture("focus")
    tab.press("Send to review")


def _review(tab, picture):
    page = tab.page
    tab.step("Review")
    for keys in VERDICTS:
        tab.keys(*keys, "ArrowRight")
    expect(tab.tally("review")).to_have_text("11/12")

    tab.keys("1")
    confirm = page.locator("#removal-confirm")
    expect(confirm).to_be_enabled()
    similar = int(confirm.inner_text().split()[1])
    expect(tab.tally("focus")).to_have_text("408")  # so far only the rule itself has gone
    picture("irrelevant")
    tab.keys("Enter")
    expect(tab.tally("focus")).to_have_text(str(408 - similar))
    tab.keys("z")
    expect(tab.tally("focus")).to_have_text("408")
    tab.segment("Removed as irrelevant")
    tab.press("Remove similar…")
    tab.keys("Enter")
    expect(page.locator("#removed-table-count")).to_have_text(f"{similar + 1} rules")
    tab.segment("Compare on X-Y")

    tab.keys(*["ArrowLeft"] * 8)
    tab.segment("Related")
    exception = page.locator("#related-rules .rule-line", has_text="…but with").first
    exception.get_by_role("button", name="Review").click()
    expect(tab.tally("review")).to_have_text("12/13")
    page.locator("main h1").scroll_into_view_if_needed()
    picture("review")
    page.locator("main h1").click()
    tab.keys(*["ArrowRight"] * 9, "4")
    expect(page.locator("main")).to_contain_text("The queue is done")


def _discover(tab, picture):
    page = tab.page
    tab.step("Discover")
    page.locator("#known-list .choice", has=page.locator(".rule")).first.click()
    questions = ["What else confirms this?", "Same outcome, different cause?", "Unlike anything I know"]
    for found, question in enumerate(questions, 1):
        tab.press(question)
        page.locator("#discover-table .star[aria-pressed=false]").first.click()
        expect(tab.tally("discover")).to_have_text(str(found))
        if found == 2:
            picture("discover")
