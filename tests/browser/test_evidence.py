import pandas as pd
import pytest
from playwright.sync_api import expect

from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.workspace import Workspace
from tests.studies import key_of, make_study

HOSTILE = "<img src=x onerror=alert(1)>"


def orders(planted):
    """Priced order lines, where tea brings the hostile item only in the months ``planted``."""
    lines = ["order,date,item,price"]
    for number in range(600):
        month, has_tea = number % 3 + 1, number % 2
        follows = has_tea if month in planted else number % 10 < 2
        items = ["oat", *["tea"] * has_tea, *[HOSTILE] * follows]
        lines += [f"{number},2024-0{month}-15,{item},2.50" for item in items]
    return "\n".join(lines)


@pytest.fixture(scope="module")
def address(server):
    study = make_study(Workspace(server.home), orders({1}), max_length=2)
    return f"{server.url}/studies/{study.id}"


def test_a_rule_by_month_and_its_evidence(tab, address):
    page, inspector = tab.page, tab.page.locator(".inspector")
    page.goto(f"{address}/compare")
    row = page.locator(".overview tr", has_text=f"tea⇒{HOSTILE}")
    expect(row.locator("td")).to_contain_text(["Strengthened: 100%", "Vanished: 20%", "Vanished: 20%"])
    row.get_by_role("button").click()
    tab.segment("Evidence")
    for words in ("Unlikely to be chance", "41% to 52%", "350.00", "400.00", "a ceiling, not a forecast"):
        expect(inspector).to_contain_text(words)
    expect(page.locator("#confidence-by-group .point")).to_have_count(3)
    tab.segment("Baskets")
    expect(inspector.locator("h3")).to_have_text(["Support it3 of 140", "Break it3 of 160"])
    expect(page.locator("#mosaic .point")).to_have_count(4)

    page.select_option("#compare-group", label="2024-01")
    tab.segment("Strengthened 3")
    expect(page.locator("#compare-table .ag-row .tag")).to_have_text(["Strengthened"] * 3)
    expect(page.locator("#compare-table .ag-row [col-id=p_adjusted]")).to_have_text(["< 0.001"] * 3)
    tab.click_point("compare-plot", 0.5, 1)
    expect(inspector.locator(".inspected .chip")).to_have_text([HOSTILE, "tea"])
    assert sorted(pd.read_csv(tab.download("Export", "CSV"))["confidence_after"]) == [0.5, 1, 1]


def test_results_lead_on_to_the_months_with_an_experts_findings(tab, server):
    study = make_study(Workspace(server.home), orders({1}), max_length=2)
    review.classify(Desk(study, "Ann"), key_of(study, "tea => oat"), "useful")
    tab.page.goto(f"{server.url}/studies/{study.id}/results")
    tab.page.get_by_role("link", name="Do they hold in every month?").click()
    expect(tab.page.locator(".overview .rule")).to_have_text(["tea⇒oat"])


def test_a_second_file_and_suggestions(tab, address, tmp_path):
    page = tab.page
    page.goto(f"{address}/compare")
    page.select_option("#compare-by", label="A second file")
    (second := tmp_path / "next.csv").write_text(orders(set()))
    tab.upload("Choose a file", second)
    expect(page.locator("#compare-results")).to_contain_text("After: next.csv (600 baskets)")
    page.locator("#compare-table .ag-row", has_text="Vanished").first.locator(".chip").first.click()
    expect(page.locator(".inspected")).to_contain_text(HOSTILE)
    tab.step("Rules")
    tab.choose("suggest-basket", "tea")
    expect(page.locator(".suggested")).to_have_text(["oat", HOSTILE])
