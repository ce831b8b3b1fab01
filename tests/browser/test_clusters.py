import csv
import re

from playwright.sync_api import expect

ANSWER = re.compile(r"Read these 3 groups: [\d,]+ of [\d,]+ rules\. They hold")


def open_clusters(tab):
    tab.open_sample()
    tab.step("Clusters")
    expect(tab.page.locator(".answer")).to_contain_text(ANSWER)
    tab.settle()


def size_of(card):
    return re.search(r"[\d,]+ rules", card.locator("h2").inner_text())[0]


def test_from_the_answer_to_judged_clusters_and_a_new_focus(tab):
    open_clusters(tab)
    page, cards = tab.page, tab.page.locator(".cluster-card")
    expect(cards).to_have_count(3)
    expect(tab.tally("clusters")).to_have_text("3")
    expect(page.locator("#clusters-plot .legend")).to_contain_text(re.compile("Other.*Cluster 3.*Top 15"))

    tab.press("Suggest rules to review")
    expect(tab.tally("review")).to_have_text("0/12")
    tab.step("Review")
    tab.keys("5")
    tab.step("Clusters")
    expect(cards.first).to_contain_text("1 interesting of 1 judged")
    tab.press("Queue the 5 best rules of Cluster 2")
    expect(tab.tally("review")).to_have_text("1/17")

    tab.press("Split Cluster 1", exact=False)
    expect(cards.first).to_contain_text("Cluster 1a")
    size = size_of(cards.first)
    tab.press("Open the rules of Cluster 1a")
    expect(page.locator("#clusters-table-count")).to_have_text(size)
    with tab.download("Export", "CSV").open(encoding="utf-8-sig") as file:
        assert [row["subcluster"] for row in csv.DictReader(file)] == ["1a"] * int(size.split()[0])

    tab.press("Focus set")
    expect(cards.nth(1)).to_contain_text("Cluster 2")
    size = size_of(cards.nth(1))
    tab.press("Focus on Cluster 2")
    expect(page.locator("#focus-table-count")).to_have_text(size)
    tab.choose("focus-plot-colour", "Cluster")
    expect(page.locator("#focus-plot .legendtext").first).to_have_text("Cluster 2")


def test_charts_pick_settings_that_stay(tab):
    open_clusters(tab)
    page = tab.page
    tab.segment("Map")
    expect(page.locator("#clusters-map .legend")).to_contain_text("Cluster 1")

    tab.segment("Choose k")
    expect(page.locator("#clusters-sweep .legend")).to_contain_text("Reduction")
    tab.click_point("clusters-sweep", 22, 0.5)
    expect(page.locator("#clusters-k")).to_have_value("22")
    expect(page.get_by_role("button", name="Other clusters (19)")).to_be_visible()

    tab.segment("Dendrogram")
    tab.press("Use average linkage")
    expect(page.locator("#clusters-tree .legend")).to_contain_text("Cluster 1")
    page.get_by_label("Show (m)").select_option("1")
    expect(page.locator(".cluster-card")).to_have_count(1)
    tab.reload()
    expect(page.locator(".answer")).to_contain_text("Read this group")
    expect(page.locator("#clusters-k")).to_have_value("22")

    tab.press("Suggest settings")
    expect(page.locator("#clusters-answer")).to_contain_text("The search saw the top 30 rules")
    expect(page.locator("#clusters-check")).to_contain_text("31–45")


def test_the_table_follows_the_ranking(tab):
    open_clusters(tab)
    tab.page.get_by_label("Rank by").first.select_option(label="Support")
    expect(tab.page.locator(".cluster-card").first).to_contain_text("Best by support")
    best = tab.page.locator(".cluster-card .scored > span").all_inner_texts()
    top = tab.page.locator("#clusters-table [row-index='0'] [col-id='support']")
    expect(top).to_have_text(max(best, key=float))
