"""An analyst and experts, each in a browser of their own, and what happens when saving fails."""

import csv
import re
import resource
import shutil

import pytest
from playwright.sync_api import expect

from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.links import MAX_NAME
from rulee_garvis.study.scope import Scope
from rulee_garvis.study.study import Study
from rulee_garvis.study.workspace import Workspace
from tests.driving import Server, Tab
from tests.proxying import ProxiedServer
from tests.studies import make_study

BASKETS = "fig,oat\nfig,oat\nfig,oat\nrye,tea\nrye,tea\nrye\nfig\ntea\n"  # four rules


@pytest.fixture
def study(tmp_path):
    study = make_study(Workspace(tmp_path), BASKETS)
    review.enqueue(Desk(study), Desk(study).excerpt(Scope()), "objective")
    return study


@pytest.fixture
def start(browser, study, tmp_path):
    started = []

    def start(*arguments, kind=Server):
        started.append(kind(tmp_path, *arguments))
        return started[-1]

    yield start
    for context in browser.contexts:
        if any(page.url.startswith(started[0].url) for page in context.pages):
            context.close()
    started[0].kill()
    assert "Traceback" not in "".join(started[0].log), "".join(started[0].log)


def arrive(browser, server, link):
    tab = Tab(browser, server)
    tab.page.goto(link)
    expect(tab.page.locator(".brand")).to_be_visible()
    tab.settle()
    return tab


def analyst_in_study(browser, server):
    analyst = arrive(browser, server, server.first_address)
    analyst.page.locator("a.study-row").click()
    return analyst


def invite(analyst, name):
    analyst.press("Share")
    analyst.page.get_by_label("Expert’s name").fill(name)
    analyst.press("Make a link")
    link = analyst.page.get_by_label(f"Link for {name}").input_value()
    analyst.press("Copy")
    analyst.page.get_by_label("Expert’s name").press("ControlOrMeta+v")
    expect(analyst.page.get_by_label("Expert’s name")).to_have_value(link[:MAX_NAME])
    analyst.press("Close", ".modal")
    return link


def notes(study, reviewer):
    return [said.note for said in Study(study.file.path).ledger.judgements(reviewer).values()]


def test_an_expert_meets_no_statistics_unexplained(browser, start):
    server = start("--share")
    expert = arrive(browser, server, invite(analyst_in_study(browser, server), "Ann"))
    page, jargon = expert.page, "lift|confidence|support|interval|adjusted|complement|redundant|taxonomy|IM"

    def check(part, words):
        expect(page.locator(part)).to_contain_text(words)
        assert re.findall(rf"\b(?:{jargon})s?\b", page.locator(part).inner_text(), re.IGNORECASE) == []

    expert.segment("Evidence")
    check(".inspector", "Times the usual")
    expect(page.locator(".inspector h3")).to_have_text(["Is it real?"])
    expert.segment("Related")
    check(".inspector", "No exception or similar rule was found.")
    expert.segment("Measures")
    expect(page.locator(".measure-list")).to_contain_text("How many times as likely as usual")
    expert.keys("5")
    expert.segment("List")
    expert.press("Pictures", exact=False)
    check(".pictures", "Darker dots are stronger rules")
    expert.keys("Escape")
    expert.step("Discover")  # no rule confirms the judged one, so it opens on a question that has answers
    expect(page.locator(".questions [aria-pressed=true]")).to_have_text("Unlike anything I know")
    expert.segment("X-Y")
    expect(page.locator("#discover-plot-caption")).to_contain_text("Lift: How many times as likely")
    assert expert.complaints == []


def test_an_analyst_and_two_experts_finish_a_review(browser, start):
    server = start("--share")
    analyst = analyst_in_study(browser, server)
    links = [invite(analyst, name) for name in ("Ann", "Ben <b>")]
    ann, ben = (arrive(browser, server, link) for link in links)
    expect(ann.page.locator("main")).to_contain_text("Welcome, Ann.")
    expect(ann.page.locator(".step span")).to_have_text(["Review", "Discover", "Results"])
    assert ann.page.url.endswith("/review")
    assert ann.page.evaluate("document.cookie") == ""

    ann.keys("5", "n")
    ann.page.keyboard.type("Shelve together")
    ann.keys("Escape", "ArrowRight", "5", "ArrowRight", "2", "ArrowRight", "2")
    ben.keys("5", "ArrowRight", "2", "ArrowRight", "2", "ArrowRight", "1")
    ben.press("Only this rule")
    for expert, interesting in ((ann, "2"), (ben, "1")):
        expect(expert.page.locator("main")).to_contain_text("The queue is done")
        expect(expert.tally("results")).to_have_text(interesting)
        expert.step("Discover")
        expert.step("Results")
    expect(ann.page.locator("main")).to_contain_text("Shelve together")
    expect(ben.page.locator("main")).not_to_contain_text("Shelve together")
    assert "Shelve" not in ben.download("Export", "CSV").read_text("utf-8")

    analyst.step("Results")
    expect(analyst.page.locator(".reviewer")).to_have_text(["Ann4 of 4 judged", "Ben <b>4 of 4 judged"])
    # They agree on three rules of four, where chance gives two.
    expect(analyst.page.locator(".agreement tbody tr").first).to_have_text("Interesting75%0.50")
    expect(analyst.page.locator("#results-disputed .said")).to_have_text(
        ["Interesting to: Ann (useful)", "Not to: Ben <b> (obvious)"]
    )
    with analyst.download("Export", "CSV").open(encoding="utf-8-sig") as file:
        assert sorted(row["reviewer"] for row in csv.DictReader(file)) == ["Ann"] * 4 + ["Ben <b>"] * 4
    analyst.page.get_by_label("Judged by").select_option("Ben <b>")
    expect(analyst.page.locator("main .figures")).to_contain_text("1interesting")
    assert analyst.complaints == ann.complaints == ben.complaints == []

    analyst.press("Share")
    analyst.press("Revoke Ann’s link")
    ann.page.reload()
    expect(ann.page.locator("h1")).to_have_text("You need a link")
    ann.page.goto(links[0])
    expect(ann.page.locator("main")).to_contain_text("revoked")
    assert "#" not in ann.page.url
    assert not any(link.split("#")[1] in "".join(server.log) for link in links)


def test_behind_a_proxy_under_a_path_prefix(browser, start, study):
    server = start("/team/rules", kind=ProxiedServer)
    analyst = analyst_in_study(browser, server)
    link = invite(analyst, "Ann")
    assert link.startswith(f"{server.url}/team/rules/join#")
    ann = arrive(browser, server, link)
    ann.keys("5")
    ann.step("Results")
    ann.page.reload()
    expect(ann.page.locator("#results-pie .slice")).to_have_count(1)
    assert "useful" in ann.download("Export", "CSV").read_text("utf-8")

    analyst.page.locator(".brand").click()
    analyst.upload("Drop a file", shutil.copy(study.file.path, server.home / "mailed.rulee"))
    expect(analyst.page.locator("#focus-table .chip").first).to_be_visible()
    assert analyst.complaints == ann.complaints == []
    assert all(head.split()[1].startswith("/team/rules/") for head in server.heard)
    assert not any(link.split("#")[1] in head for head in server.heard)


def test_what_cannot_be_saved_says_so_and_is_saved_later(browser, start, study):
    server = start("--share")
    ann = arrive(browser, server, invite(analyst_in_study(browser, server), "Ann"))
    note, state, typed = ann.page.get_by_label("Note"), ann.page.locator("#save-state"), ""

    def limit_file_size(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    troubles = {
        "disk": (lambda: limit_file_size(1), lambda: limit_file_size(resource.RLIM_INFINITY)),
        "connection": (
            lambda: ann.page.context.set_offline(True),
            lambda: ann.page.context.set_offline(False),
        ),
        "server": (server.kill, server.start),
    }
    for name, (begin, end) in troubles.items():
        begin()
        note.press_sequentially(f"{name} ")
        expect(state).to_have_text("Not saved")
        expect(ann.page.locator("#connection")).to_contain_text("Not saved")
        end()
        expect(state).to_have_text("Saved")
        typed += f"{name} "
        expect(note).to_have_value(typed)
        assert notes(study, "Ann") == [typed]
    expect(ann.page.locator("#connection")).to_be_empty()


def test_two_tabs_keep_their_own_place_and_both_notes(browser, start, study):
    server = start()
    first, second = (arrive(browser, server, f"{server.url}/studies/{study.id}/review") for _ in range(2))
    second.page.get_by_label("Note").focus()
    first.page.get_by_label("Note").fill("From the first")
    first.keys("Escape", "ArrowRight")
    second.page.keyboard.type("From the second")
    second.keys("Escape")
    expect(second.page.locator("#toast")).to_contain_text("Both texts are kept")
    expect(second.page.get_by_label("Note")).to_have_value("From the first\nFrom the second")
    expect(first.page.locator(".review-form")).to_contain_text("Rule 2 of 4")
    expect(second.page.locator(".review-form")).to_contain_text("Rule 1 of 4")
    second.press("Test")
    second.page.get_by_text("Rename…").click()
    second.page.get_by_label("Name of the study").fill("Renamed")
    second.press("Rename")
    expect(first.page.locator(".rail")).to_contain_text("Renamed")  # so it was drawn afresh
    expect(first.page.locator(".review-form")).to_contain_text("Rule 2 of 4")
    second.press("Share")
    expect(second.page.locator(".modal")).to_contain_text("rulee-garvis --share")
    assert first.complaints == second.complaints == []


def test_a_file_over_the_limit_is_refused_before_it_is_sent(browser, start, tmp_path):
    server = start("--size-limit", str(2**20))
    (large := tmp_path / "large.csv").write_text(BASKETS * 30_000)
    tab = arrive(browser, server, server.first_address)
    tab.upload(re.compile("file"), large)
    expect(tab.page.locator("main")).to_contain_text("large.csv is over the limit of 1 MB.")
    expect(tab.page.locator("main")).to_contain_text("higher --size-limit")
    assert tab.complaints == []
