import csv
import html
import io
import re

import pytest
import typer
from flask import Flask
from scipy.stats import binomtest
from typer.testing import CliRunner

from rulee_garvis.cli.report import report
from rulee_garvis.dashboard.report import download_report
from rulee_garvis.dashboard.report.page import render
from rulee_garvis.engine.errors import InputError
from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.filters import Range
from rulee_garvis.study.findings import Findings
from rulee_garvis.study.intake import receive_into
from rulee_garvis.study.samples import create_sample
from rulee_garvis.study.workspace import Workspace
from tests.builders import SAMPLES, as_dict
from tests.studies import finish, key_of, load, make_study, mine_into

BASKETS = "fig,oat\n" * 30 + "fig\n" * 10 + "rye,jam\n" * 5 + "rye\n" * 50 + "oat,rye,jam\n" * 5


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "home")


@pytest.fixture
def study(workspace):
    """Only experts have judged it. They agree on one rule of two."""
    study = make_study(workspace, BASKETS)
    for reviewer, text, name in [
        ("Ana", "oat, rye => jam", "useful"),
        ("Bo", "oat, rye => jam", "obvious"),
        ("Ana", "fig => oat", "unexpected"),
        ("Bo", "fig => oat", "useful"),
    ]:
        review.classify(Desk(study, reviewer), key_of(study, text), name)
    review.write_note(Desk(study, "Bo"), key_of(study, "fig => oat"), "Shelve them together")
    return study


def words_of(page):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", page, flags=re.S)).split())


def run(*arguments):
    app = typer.Typer()
    app.command()(report)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_agreed_rules_come_first_and_dissent_is_shown(study):
    said = words_of(render(Findings.of(study)))
    assert said.index("75% of the 40 baskets with fig") < said.index("All the 5 baskets with oat and rye")
    assert "Bo Useful ★ interesting Shelve them together" in said
    assert "Bo Obvious not interesting" in said


def test_the_evidence_agrees_with_scipy(study):
    low, high = binomtest(30, 40).proportion_ci(method="wilson")
    said = words_of(render(Findings.of(study)))
    assert (
        f"Baskets 30 of 40 30% of all baskets Confidence 75% likely {low:.0%} to {high:.0%} Lift 2.14" in said
    )
    assert "Revenue" not in said


def test_the_narrowing_follows_the_filters(study):
    study.change_focus(lambda focus: focus.adding(Range("lift", 1.5), Range("confidence", 0.8)))
    frame = Desk(study).columns()
    lifted = frame["lift"] >= 1.5
    expected = [len(lifted), lifted.sum(), (lifted & (frame["confidence"] >= 0.8)).sum(), 2, 2]
    assert [
        stage.n_rules for stage in Findings.of(study).narrowing() if "review" not in stage.label
    ] == expected


def test_an_expert_downloads_only_their_own_judgements(study):
    def downloaded(desk, whose=" "):
        with Flask(__name__).test_request_context():
            return words_of(b"".join(download_report(desk, whose).response).decode())

    assert "Shelve them" in downloaded(Desk(study))
    assert not re.search(r"\bBo\b|Shelve them", downloaded(Desk(study, "Ana")))
    assert "Data and settings" in downloaded(Desk(study))
    assert "Data and settings" not in downloaded(Desk(study, "Ana"))
    assert "None has been marked interesting" in downloaded(Desk(study, "Cy"))
    assert "Judged by Ana ·" in downloaded(Desk(study), "Ana")
    assert "Shelve them" not in downloaded(Desk(study, "Ana"), "Bo")


def test_each_rule_is_shown_month_by_month(workspace):
    months = {1: ["rye", "oat"], 2: ["rye", "fig oat"], 3: ["rye", "fig oat"]}
    lines = [
        f"{month}{number},2024-0{month}-15,{item}"
        for month, kinds in months.items()
        for number in range(40)
        for item in kinds[number % 2].split()
    ]
    study = make_study(workspace, "\n".join(["order,date,item", *lines]))
    review.mark(Desk(study), key_of(study, "fig => oat"))
    said = words_of(render(Findings.of(study)))
    assert "By date (month): Held in 2, absent in 1. 2024-01 Absent 2024-02 Held 100%: 20 of 20" in said


def test_users_text_stays_text(workspace):
    hostile = "<script>alert(1)</script>{{7*7}}"
    study = make_study(workspace, f"{hostile},oat\n{hostile},oat\nrye\n")
    study.rename(hostile)
    for reviewer in (hostile, "Bo"):
        review.mark(Desk(study, reviewer), key := key_of(study, f"{hostile} => oat"))
        review.write_note(Desk(study, reviewer), key, hostile)
    page = render(Findings.of(study))
    assert "<script" not in page
    assert f"baskets with {hostile} also hold oat" in words_of(page)
    assert not re.search(r"https?:|url\(|src=", page)


def test_revenue_is_given_where_there_are_prices(workspace):
    lines = [(1, "fig", 1), (1, "oat", 4), (2, "fig", 1), (2, "oat", 6), (3, "fig", 1), (4, "rye", 2)]
    text = "order_id,product,quantity,price\n" + "".join(
        f"{n},{item},1,{price}\n" for n, item, price in lines
    )
    study = make_study(workspace, text)
    review.mark(Desk(study), key_of(study, "fig => oat"))
    assert "Revenue 10.0 from the right side Revenue at stake 5.00" in words_of(render(Findings.of(study)))


def test_a_rule_that_the_data_has_lost_is_still_reported(study):
    load(study, "baskets", "rye,jam\nrye,jam\noat\n")
    mine_into(study, min_count=1)
    said = words_of(render(Findings.of(study)))
    assert "no count of baskets with fig. Not among the study’s rules." in said


def test_imported_rules_without_baskets(workspace, study, tmp_path):
    Findings.of(study, ["Ana"]).export(path := tmp_path / "rules.csv")
    other = workspace.create("Imported")
    finish(receive_into(other, "rules", "rules.csv", io.BytesIO(path.read_bytes())))
    review.mark(Desk(other), key_of(other, "fig => oat"))
    said = words_of(render(Findings.of(other)))
    assert "75% of the 40 baskets" in said
    assert "rg.read_rules('rules.csv')" in said


def test_the_script_makes_the_same_rules(workspace, monkeypatch):
    study = create_sample(workspace, "groceries")
    finish(study.job)
    script = html.unescape(re.search("<pre>(.*)</pre>", render(Findings.of(study)), re.S)[1])
    monkeypatch.chdir(SAMPLES)
    exec(script, names := {})
    assert as_dict(names["rules"]) == as_dict(study.contents.rules)


def test_the_command_finds_a_study_by_file_name_or_id_and_leaves_it_alone(study, workspace, tmp_path):
    def on_disk():
        return {path: path.read_bytes() for path in workspace.home.rglob("*") if path.is_file()}

    before = on_disk()
    for number, wanted in enumerate((study.file.path, "test", study.id)):
        run(wanted, "-o", page := tmp_path / f"{number}.html", "--home", workspace.home)
        assert "2 were marked interesting" in page.read_text()
    run(study.file.path, "-o", page, "--reviewer", "bo")
    assert "1 was marked interesting" in page.read_text()
    assert on_disk() == before


def test_the_command_exports(study, tmp_path):
    def exported(*options):
        run(study.file.path, "-o", path := tmp_path / "out.csv", *options)
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))

    assert [(row["interesting_to"], row["classes"]) for row in exported()] == [
        ("Ana, Bo", "Ana: unexpected; Bo: useful"),
        ("Ana", "Ana: useful; Bo: obvious"),
    ]
    assert [row["note"] for row in exported("--reviewer", "Bo")] == ["Shelve them together"]


@pytest.mark.parametrize(
    ("wanted", "out", "more", "refusal"),
    [
        ("Test", "out.pdf", [], "print the .html"),
        ("Test", "missing/out.html", [], "cannot be written"),
        ("Test", "out.html", ["--reviewer", "Cy"], "Choose from 'Ana', 'Bo'"),
        ("Nothing", "out.html", [], "Its studies are"),
        ("Twin", "out.html", [], "Several studies"),
        ("Empty", "out.html", [], "no rules yet"),
    ],
)
def test_the_command_refuses_with_a_remedy(study, workspace, tmp_path, wanted, out, more, refusal):
    for name in ("Twin", "Twin", "Empty"):
        workspace.create(name)
    with pytest.raises(InputError, match=refusal):
        run(wanted, "-o", tmp_path / out, "--home", workspace.home, *more)
    assert not (tmp_path / out).exists()
