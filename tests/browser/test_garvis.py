from playwright.sync_api import expect

from tests.garvis_walk import walk


def test_the_papers_experiment(tab):
    walk(tab)


def test_a_belief_finds_rules_as_text_plot_and_bars_and_drives_the_focus(tab):
    page = tab.page
    tab.open_sample()
    tab.step("Discover")
    expect(page.locator("#discover-advice")).to_contain_text("nothing to compare with")
    tab.segment("Add a belief")
    tab.choose("belief-lhs", "fruit*")
    tab.press("Add belief")
    expect(page.locator("#belief-problem")).to_contain_text("each side")
    tab.choose("belief-rhs", "yogurt")
    tab.press("Add belief")
    expect(page.locator("#discover-title")).to_have_text("Compared with belief: fruit* ⇒ yogurt")
    top = page.locator("#discover-table .ag-row[row-index='0']")
    expect(top.locator("[col-id=conforming]")).to_have_text("1.00")
    expect(top.locator("[col-id=rhs]")).to_have_text("yogurt")
    matches = int(page.inner_text("#discover-table-count").split()[0])
    tab.segment("X-Y")
    expect(page.locator("#discover-plot .point")).to_have_count(matches)
    tab.segment("Bars")
    expect(page.locator("#discover-bars .bars .point")).to_have_count(3 * min(matches, 20))

    tab.step("Focus")
    tab.segment("SQL")
    page.fill("#focus-sql", "conforming >= 0.5")
    tab.press("Run")
    expect(tab.tally("focus")).to_have_text(str(matches))
    expect(page.locator("#focus-against")).to_be_visible()


def test_the_sunburst_filters_the_focus(tab):
    page = tab.page
    tab.open_sample()
    tab.segment("Taxonomy")
    page.locator("#focus-sunburst .slice", has_text="fresh products*").locator("path").click(force=True)
    option = page.locator("#focus-category .option", has_text="on the right")
    count = option.locator("span").inner_text()
    option.click()
    expect(page.locator(".filter-chip")).to_have_text("with anything under fresh products* on the right")
    expect(tab.tally("focus")).to_have_text(count)
