import csv
import io

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from rulee_garvis.engine.errors import InputError
from rulee_garvis.study import review
from rulee_garvis.study.agreement import agreement, disputed, kappa, verdicts
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.panel import write_judgements
from rulee_garvis.study.workspace import Workspace
from tests.studies import key_of, make_study


def rated(*rules):
    """Each rule is a string with a letter for each reviewer's answer, or a dot for none."""
    return [{str(who): answer for who, answer in enumerate(rule) if answer != "."} for rule in rules]


@given(st.lists(st.text("abc", min_size=2, max_size=2), min_size=1))
def test_cohens_kappa_is_scikit_learns(rules):
    assume(len(set("".join(rules))) > 1)
    found = kappa(rated(*rules, "a.", "..b"))
    assert (found.statistic, found.n_rules, found.n_reviewers) == ("Cohen", len(rules), 2)
    assert found.kappa == pytest.approx(cohen_kappa_score(*map(list, zip(*rules, strict=True))))


def test_fleiss_kappa_is_that_of_statsmodels():
    table = [
        *([0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1]),
        *([7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7]),
    ]
    found = kappa(rated(*("".join(a * n for a, n in zip("abcde", row, strict=True)) for row in table)))
    assert (found.statistic, found.n_reviewers) == ("Fleiss", 14)
    assert found.kappa == pytest.approx(0.20993070442195522)  # statsmodels.stats.inter_rater.fleiss_kappa


def test_an_unfinished_review_worked_by_hand():
    # Pairs agree in (1 + 1/3 + 1) / 3 = 7/9. "y" has (1 + 2/3 + 0) / 3 = 5/9, so chance gives 41/81.
    found = kappa(rated("yyy", "yyn", "n.n", "y.."))
    assert (found.observed, found.kappa, found.n_rules) == pytest.approx((7 / 9, 22 / 40, 3))


def test_kappa_needs_overlap_and_variety():
    assert kappa([]) is kappa(rated("y.", ".n")) is None
    assert kappa(rated("yy", "yy")).kappa is kappa(rated("yyy")).kappa is None
    assert kappa(rated("yn", "ny")).kappa == -1


def test_disputes_and_the_export(tmp_path):
    study = make_study(Workspace(tmp_path), "fig,oat\nfig,rye\n")
    with pytest.raises(InputError, match="no judgements"):
        write_judgements(Desk(study), ["Ann"], io.BytesIO(), "csv")
    keys = [key_of(study, text) for text in ("fig => oat", "oat => fig", "fig => rye", "rye => fig")]
    for key, answers in zip(keys, ["yyn", "yn.", "yyy", "y.."], strict=True):
        for name, answer in zip(["Ann", "=Ben", "Cy"], answers, strict=True):
            if answer != ".":
                review.classify(Desk(study, name), key, "useful" if answer == "y" else "obvious")
    review.write_note(Desk(study, "Cy"), keys[3], "Not sure")
    said = verdicts(study.ledger, study.ledger.reviewers)
    assert disputed(said) == [keys[1], keys[0]]
    assert agreement(said, lambda judgement: judgement.interesting) == kappa(rated("yyn", "yn.", "yyy"))

    write_judgements(Desk(study), ["=Ben", "Cy"], file := io.BytesIO(), "csv")
    rows = list(csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig"))))
    assert [(row["reviewer"], row["interesting"], row["note"]) for row in rows] == [
        *(("'=Ben", "yes", ""), ("Cy", "no", ""), ("'=Ben", "yes", ""), ("Cy", "yes", "")),
        *(("'=Ben", "no", ""), ("Cy", "", "Not sure")),
    ]
