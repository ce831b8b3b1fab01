import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.measures import available, values
from rulee_garvis.engine.query import COLUMNS, select_rows, sql_text
from tests.builders import make_baskets, make_rules
from tests.engine.measures.tables import rules_of_cells

BASKETS = make_baskets(
    "fig, oat, bag; fig, oat, rye, bag; fig, bag; rye, oat, bag; jam, bag",
    {"grain": "oat, rye", "sweet": "fig, jam", "food": "grain*, sweet*"},
)
TEXTS = ["fig => oat", "fig => bag", "grain* => fig", "fig, rye => oat", "rye => sweet*", "grain* => sweet*"]
RULES = make_rules(BASKETS, TEXTS)
ENDLESS = ", ".join(f"rules r{rank}" for rank in range(16))


def rows(sql, **options):
    return select_rows(RULES, sql, **options).tolist()


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("", [0, 1, 2, 3, 4, 5]),
        ("lift > 1 AND 'oat' IN rhs", [0, 3]),
        ("where LIFT > 1.5;", [3]),
        ("-- it's the café's\nlift > 1.5 -- strong", [3]),
        ("'é' <> '' AND rules.confidence = 1", [1, 3]),
        ("'rye' IN items", [3, 4]),
        ("list_has_any(lhs, ['rye', 'jam'])", [3, 4]),
        ("list_has_all(items, ['oat', 'fig'])", [0, 3]),
        ("lhs_under && ['rye', 'jam'] AND array_to_string(rhs, ' ') ILIKE 'O%'", [3]),
        ("lhs = ['fig'] AND rhs_length = 1", [0, 1]),
        ("lhs_length = 2 AND length = 3 AND count = 1", [3]),
        ("'grain*' IN lhs_under", [2, 3, 4, 5]),
        ("'food*' NOT IN rhs_under", [1]),
        ("generalized = 'lhs'", [2]),
        ("generalized IN ('rhs', 'both')", [4, 5]),
        ('"antecedent support" = 0.2 AND antecedent_support = 0.2 AND yuleQ = 1', [3]),
        ("conviction > 1000", [3]),
        ("conviction IS NULL", [1]),
        ("lift > 1 ORDER BY lift DESC", [3, 0, 2]),
        ("(SELECT max(lift) FROM rules) = lift", [3]),
        ("SELECT * FROM rules ORDER BY conviction DESC, id DESC LIMIT 3", [3, 2, 0]),
        ("SELECT * FROM rules WHERE id < 2 ORDER BY conviction", [0, 1]),
        ("SELECT rhs, lhs FROM rules ORDER BY lift, id LIMIT 2", [4, 5]),
        ("WITH long AS (FROM rules WHERE length > 2) SELECT id FROM long", [3]),
        ("SELECT * FROM rules a JOIN rules b ON a.rhs = b.rhs AND a.lift <= b.lift WHERE a.id = 0", [0]),
        ("lift > 9", []),
        ("SELECT lhs, rhs FROM rules LIMIT 0", []),
    ],
)
def test_chooses(sql, expected):
    assert rows(sql) == expected


@pytest.mark.parametrize("n_rules", [0, 1])
def test_every_column_can_be_used(n_rules):
    rules = make_rules(make_baskets("fig, oat; fig"), TEXTS[:n_rules])
    names = [*COLUMNS, *(measure.name for measure in available(rules))]
    assert len(select_rows(rules, f"SELECT {', '.join(names)} FROM rules")) == n_rules


def test_the_order_of_a_large_result_is_kept():
    n11 = np.random.default_rng(0).permutation(200_000)
    rules = rules_of_cells(np.column_stack([n11, 200_000 - n11, n11 * 0, n11 * 0]))
    found = select_rows(rules, "SELECT * FROM rules WHERE confidence >= 0.07 ORDER BY support DESC")
    np.testing.assert_array_equal(found, np.argsort(-values(rules, "support"))[:186_000])


def test_only_named_columns_are_built():
    rules = make_rules(BASKETS, TEXTS)
    extra = {"Cluster": lambda: np.arange(6) % 3, "note": lambda: pytest.fail("not named")}
    found = select_rows(
        rules, "SELECT * FROM rules WHERE cluster = 1 AND lift > 0 AND 'note' <> 'phi'", extra
    )
    assert found.tolist() == [1, 4]
    assert [key for key in rules.cache if key.startswith("measure:")] == ["measure:lift"]


@settings(max_examples=25)
@given(st.text(min_size=1) | st.sampled_from(["O'Neil", "') OR true --", "a\\", "a\0b", '"', "$$", "?"]))
def test_any_name_can_be_quoted(name):
    rules = make_rules(make_baskets("fig, oat"), ["fig => oat", "oat => fig"])
    rules.nodes.names[:] = [name, name + "x"]
    assert select_rows(rules, f"{sql_text(name)} IN rhs").tolist() == [1]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("lif > 2", "no column named 'lif'. Did you mean lift"),
        ('"fig" IN lhs', "single quotes: 'fig' IN items"),
        ("lhs = 'fig'", "are lists"),
        ("lhs LIKE 'f%'", "are lists"),
        ("lift > > 2", 'mistake near ">"'),
        ("SELECT * FROM rules WHERE lift 2", 'mistake near "2"'),
        ("'baker's' IN lhs", "quote is not closed"),
        ("revenue > 0", "needs order lines with prices"),
        ("conforming > 0", "needs a reviewer"),
        ("SELECT avg(lift) FROM rules", "Select \\*, id, or both lhs and rhs"),
        ("SELECT lift AS id FROM rules", "Select \\*, id, or both lhs and rhs"),
        ("SELECT id - 1 AS id FROM rules", "not rules"),
        ("SELECT NULL::INT AS id", "not rules"),
        ("SELECT ['x'] AS lhs, rhs FROM rules", "not rules"),
        ("SELECT lhs AS rhs, rhs AS lhs FROM rules", "not rules"),
        ("SELECT * FROM RULES_2", "only the table named rules"),
        ("lift > ?", "parameter"),
        ("lift > 0\0 AND false", "NUL"),
    ],
)
def test_mistakes_are_explained(sql, message):
    with pytest.raises(InputError, match=message) as caught:
        rows(sql)
    assert "LINE" not in str(caught.value)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM read_csv('{folder}/ids.csv')",
        "SELECT * FROM '{folder}/ids.csv'",
        "id < (SELECT size FROM read_text('{folder}/ids.csv'))",
        "id < (SELECT count(*) FROM glob('{folder}/*'))",
        "COPY rules TO '{folder}/out.csv'",
        "true; COPY rules TO '{folder}/out.csv'",
        "WITH done AS (COPY rules TO '{folder}/out.csv') SELECT id FROM rules",
        "ATTACH '{folder}/new.db'",
        "EXPORT DATABASE '{folder}/dump'",
        "SET enable_external_access = true",
        "DROP VIEW rules",
        "UPDATE rules SET id = 0",
        "WITH gone AS (DELETE FROM rules RETURNING id) SELECT id FROM gone",
        "SELECT * FROM table",
        'SELECT * FROM "table"',
    ],
)
def test_sql_can_touch_no_file_and_change_nothing(sql, tmp_path):
    (tmp_path / "ids.csv").write_text("id\n1\n")
    with pytest.raises(InputError):
        rows(sql.format(folder=tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["ids.csv"]
    assert rows("true") == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "sql",
    [
        "WITH RECURSIVE t(id) AS (SELECT 0 UNION ALL SELECT id FROM t) SELECT max(id) AS id FROM t",
        f"SELECT r0.id FROM {ENDLESS}",
    ],
)
def test_the_time_limit(sql):
    with pytest.raises(InputError, match=r"stopped after 0\.2 s"):
        rows(sql, seconds=0.2)


def test_the_memory_limit():
    with pytest.raises(InputError, match="more than 30 MB"):
        rows(f"SELECT r0.id FROM {ENDLESS} ORDER BY random()", megabytes=30)


@pytest.mark.parametrize("call", ["sleep_ms(1)", "REPEAT /* */ ('x', 2)", '"range"(2)'])
def test_functions_that_the_limits_cannot_stop_are_refused(call):
    with pytest.raises(InputError, match="could outrun the limits"):
        rows(f"{call} IS NULL")
