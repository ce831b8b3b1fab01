import gzip

import pandas as pd
from playwright.sync_api import expect

from tests.driving import ROOT

LINES = "order_id,country,day,product,qty\n" + "".join(
    f"{order},{country},2024-0{order}-15,{item},1\n"
    for order, country, items in [
        (1, "France", "fig oat bag"),
        (2, "France", "fig oat <b>x</b>"),
        (3, "Spain", "fig rye bag"),
        (4, "France", "pear oat"),
    ]
    for item in items.split()
)


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def start_with(tab, path):
    tab.home()
    tab.upload("Drop a file here", path)
    expect(tab.page.locator(".study")).to_be_visible()
    tab.settle()


def test_order_lines_are_uploaded_corrected_and_mined(tab, outside_data):
    start_with(tab, outside_data / "public" / "online-retail-day.csv")
    expect(tab.tally("data")).to_have_text("127")
    expect(tab.page.locator("#reading-notes")).to_contain_text("a quantity of 0 or less): 27.")
    expect(tab.page.locator(".basket-line").first).to_contain_text("WHITE METAL LANTERN")

    tab.page.get_by_label("Item", exact=True).select_option("StockCode")
    tab.press("Read it this way")
    expect(tab.page.locator(".basket-line").first).to_contain_text("85123A")
    expect(tab.page.locator(".raw th", has_text="StockCode")).to_contain_text("Item")

    tab.step("Rules")
    tab.page.fill("#mine-max_length", "2")
    tab.press("Mine")
    expect(tab.tally("rules")).to_contain_text(",")
    tab.step("Data")
    tab.press("Back to the guesses")
    expect(tab.page.locator(".figures").first).to_contain_text("1,340")


def test_excluding_restricting_and_a_taxonomy(tab, tmp_path):
    start_with(tab, saved(tmp_path / "shop.csv", LINES))
    items = tab.page.locator("#item-list")
    expect(items).to_contain_text("<b>x</b>")
    tab.press("Exclude bag")
    expect(items).not_to_contain_text("bag")
    assert tab.page.locator("main").evaluate("page => page.scrollTop") > 0

    tab.choose("restrict-values", "France (3)")
    tab.press("Keep these")
    expect(tab.tally("data")).to_have_text("3")
    tab.page.select_option("#restrict-column", "day")
    expect(tab.page.locator("#restrict-high")).to_have_value("2024-04-15")
    tab.page.fill("#restrict-high", "2024-02-15")
    tab.press("Keep these")
    expect(tab.tally("data")).to_have_text("2")
    tab.press("Remove the restriction on country")
    tab.press("Remove the restriction on day")
    expect(tab.tally("data")).to_have_text("4")

    tab.upload("Add a taxonomy", saved(tmp_path / "cycle.csv", "child,parent\nfig,a\na,b\nb,a\n"))
    expect(tab.page.locator("#taxonomy-problem")).to_contain_text("cycle")
    tab.upload("Add a taxonomy", saved(tmp_path / "kinds.csv", "child,parent\nfig,fruit\npear,fruit\n"))
    expect(tab.page.locator("#missed-items .chip")).to_have_text(["oat", "<b>x</b>", "rye"])
    expect(tab.page.locator("#data-sunburst")).to_contain_text("fruit*")

    tab.upload("Load another file", saved(tmp_path / "cut.csv.gz", gzip.compress(LINES.encode())[:-12]))
    expect(tab.page.locator("#data-problem")).to_contain_text("damaged or cut short")
    expect(tab.tally("data")).to_have_text("4")


def test_a_doubt_is_settled_and_a_pending_file_is_corrected(tab, tmp_path):
    lines = pd.read_csv(saved(tmp_path / "shop.csv", LINES))
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        lines.to_excel(writer, sheet_name="March", index=False)
        lines[:9].to_excel(writer, sheet_name="April", index=False)
    start_with(tab, book)
    expect(tab.page.locator("#doubts")).to_contain_text("Set “Sheet or file” to one of")
    tab.page.get_by_label("Sheet or file").select_option("April")
    tab.press("Read it this way")
    expect(tab.tally("data")).to_have_text("3")
    expect(tab.page.locator("#doubts")).to_have_count(0)

    tab.upload("Load another file", saved(tmp_path / "next.csv", LINES + "5,Spain,2024-05-15,fig,1,extra\n"))
    expect(tab.page.locator(".notice")).to_contain_text("next.csv needs a correction")
    expect(tab.tally("data")).to_have_text("3")
    tab.choose("read-ignore", "column 6")
    tab.press("Read it this way")
    expect(tab.tally("data")).to_have_text("5")


def test_the_defaults_lead_a_bakery_to_sound_rules(tab, outside_data):
    start_with(tab, outside_data / "public" / "bread-basket.csv")
    tab.press("Exclude NONE")
    tab.step("Rules")
    tab.press("Mine")
    expect(tab.page.locator("#mine-min_count")).to_have_value("10")
    tab.step("Focus")
    expect(tab.page.locator("#focus-table [row-index='3'] .chip")).to_have_text(["Toast", "Coffee"])
    tab.press("Keep the other 15")
    expect(tab.tally("focus")).to_have_text("15")


def test_imported_rules_are_generalized_without_leaving_the_step(tab, outside_data):
    page, samples = tab.page, ROOT / "sample_data"
    start_with(tab, outside_data / "rules" / "mlxtend.csv")
    expect(page.locator("main h2")).to_have_text(["How many baskets was mlxtend.csv mined from?"])
    tab.upload("Load the baskets", samples / "groceries.csv")
    tab.upload("Add a taxonomy", samples / "groceries-taxonomy.csv")
    tab.press("Generalize")
    expect(page.locator("main .figures")).to_contain_text("16general, in place of 68")
