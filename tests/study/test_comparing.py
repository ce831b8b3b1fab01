import io

import pandas as pd
import plotly.graph_objects as go
import pytest

from rulee_garvis.dashboard.figures.evidence import before_and_after, by_group, mosaic
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.evidence.summary import Evidence
from rulee_garvis.study import comparing, review
from rulee_garvis.study.comparing import Question
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.study import Study
from rulee_garvis.study.workspace import Workspace
from tests.studies import finish, key_of, make_study, mine_into


def orders(planted, items=("tea", "jam", "oat")):
    """Three months of order lines, where tea brings jam only in the months ``planted``."""
    tea, jam, oat = items
    lines = ["order,date,item"]
    for number in range(600):
        month, has_tea = number % 3 + 1, number % 2
        has_jam = has_tea if month in planted else number % 10 < 2
        lines += [f"{number},2024-0{month}-15,{item}" for item in [oat, *[tea] * has_tea, *[jam] * has_jam]]
    return "\n".join(lines)


@pytest.fixture
def study(tmp_path):
    return make_study(Workspace(tmp_path), orders({1}))


def receive(study, text):
    return comparing.receive_second(study, "next.csv", io.BytesIO(text.encode()))


def verdict(study, question):
    found = comparing.answer(Desk(study), question)
    return found.comparison.verdicts[found.excerpt.places([key_of(study, "tea => jam")])[0]]


def test_a_rule_planted_in_one_month_is_found(study):
    by = comparing.usual_grouping(Desk(study))
    assert by == "date (month)"
    assert verdict(study, Question(by=by, group="2024-01")) == "strengthened"
    assert verdict(study, Question(by=by, group="2024-02", against="2024-01")) == "vanished"
    excerpt, months = comparing.overview(Desk(study), Question(by=by))
    place = excerpt.places([key_of(study, "tea => jam")])[0]
    assert [found.verdicts[place] for found in months.values()] == ["strengthened", "vanished", "vanished"]


def test_a_second_file_outlives_tidying_and_a_restart(study):
    with pytest.raises(InputError, match="second file"):
        comparing.answer(Desk(study), Question())
    finish(receive(study, orders({1, 2, 3})))
    assert verdict(study, Question()) == "strengthened"
    finish(receive(study, orders(set())))
    assert verdict(study, Question()) == "vanished"
    assert len(list(study.uploads.folder.glob("*/*"))) == 1  # the study's own file
    study.uploads.keep_only(study.contents.recipe.uploads)
    assert verdict(Study(study.file.path), Question()) == "vanished"


def test_a_refused_file_leaves_the_last_one(study):
    finish(receive(study, orders({1})))
    job = receive(study, orders({1}, ("fig", "rye", "ham")))
    job.wait()
    assert "shares no item" in job.problem
    assert verdict(study, Question()) == "held"


def test_missing_items_and_doubts_are_told(study):
    finish(receive(study, orders({1})))
    assert comparing.cautions(Desk(study), comparing.second_file(Desk(study))) == []
    finish(receive(study, orders({1}, ("tea", "jelly", "oat"))))
    (caution,) = comparing.cautions(Desk(study), comparing.second_file(Desk(study)))
    assert "lacks 1 of the rules’ 3 items, such as jam" in caution
    two_item_columns = (
        f"{n // 2},{('oat', 'tea', 'fig', 'jam')[n % 4]},{('tea', 'jam', 'oat')[n % 3]}" for n in range(60)
    )
    finish(receive(study, "\n".join(["basket,item,product", *two_item_columns])))
    doubt = comparing.cautions(Desk(study), comparing.second_file(Desk(study)))[0]
    assert "read wrongly" in doubt
    assert doubt.endswith("hold the items. If so, lay it out like the study’s own file and choose it again.")


@pytest.mark.parametrize(("n_strangers", "expected"), [(3, []), (4, ["only 3 of the second file’s 7 items"])])
def test_a_file_of_mostly_other_items_is_doubted(study, n_strangers, expected):
    strangers = "".join(f"\n{number},2024-01-15,other {number}" for number in range(0, 3 * n_strangers, 3))
    finish(receive(study, orders({1}) + strangers))
    cautions = comparing.cautions(Desk(study), comparing.second_file(Desk(study)))
    assert all(words in caution for words, caution in zip(expected, cautions, strict=True))


def test_the_interesting_rules_are_those_of_every_reviewer(study):
    review.classify(Desk(study, "Ann"), key_of(study, "tea => jam"), "useful")
    review.classify(Desk(study, "Ann"), key_of(study, "tea => oat"), "obvious")
    review.mark(Desk(study), key_of(study, "jam => tea"))
    excerpt, _ = comparing.overview(Desk(study), Question("interesting", "date (month)"))
    assert sorted(map(str, excerpt.rules())) == ["jam ⇒ tea", "tea ⇒ jam"]


def test_a_large_comparison_waits_for_its_job(study, monkeypatch):
    monkeypatch.setattr(comparing, "_QUICK_RULES", 1)
    question = Question(by="date (month)", group="2024-01")
    waiting = comparing.stamp(Desk(study), question)
    assert comparing.answer(Desk(study), question) is None
    finish(comparing.start(Desk(study), question))
    assert verdict(study, question) == "strengthened"
    assert comparing.stamp(Desk(study), question) != waiting
    mine_into(study, min_count=100)
    assert comparing.answer(Desk(study), question) is None


def test_sorting_and_exporting_one_verdict(study):
    found = comparing.answer(Desk(study), Question(by="date (month)", group="2024-01"))
    lifts = found["lift_after"][found.places("", "lift_after", descending=True)].tolist()
    assert lifts == sorted(found["lift_after"], reverse=True)
    found.write("strengthened", written := io.BytesIO(), "csv")
    table = pd.read_csv(io.BytesIO(written.getvalue()))
    assert table["verdict"].tolist() == ["strengthened"] * found.comparison.summary()["strengthened"] != []
    assert (table["confidence_after"] > table["confidence_before"]).all()


def test_the_figures_are_valid_and_true(study):
    desk = Desk(study)
    found = comparing.answer(desk, Question(by="date (month)", group="2024-01"))
    evidence = Evidence.of(desk.rules, desk.rules.find([key_of(study, "tea => jam")])[0])
    plot, drawn = before_and_after(found, "", ("<b>", "after"))
    assert drawn == len(desk.rules)
    assert "<b>" not in go.Figure(plot.to_dict()).layout.xaxis.title.text
    cells = go.Figure(mosaic(evidence.rule)[0].to_dict()).data
    areas = [600 * width * height for bar in cells for width, height in zip(bar.width, bar.y, strict=True)]
    assert areas == pytest.approx([140, 40, 160, 260])
    for over_time in (True, False):
        chart = by_group(evidence.by_group("date (month)"), 0.5, over_time=over_time)
        assert len(go.Figure(chart.to_dict()).layout["xaxis" if over_time else "yaxis"].ticktext) == 3


def test_a_steep_fall_that_is_not_significant_has_not_held(tmp_path):
    def shop(with_jam):
        return "tea,jam\n" * with_jam + "tea,oat\n" * (12 - with_jam) + "oat,rye\n" * 200

    study = make_study(Workspace(tmp_path), shop(10))
    for with_jam, expected in ((9, "held"), (4, "too few baskets")):
        finish(receive(study, shop(with_jam)))
        assert verdict(study, Question()) == expected
