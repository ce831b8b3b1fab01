import io
import os
import re
import signal
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest
import typer.main

import rulee_garvis as rg
from rulee_garvis import cli
from rulee_garvis.cli import options
from rulee_garvis.engine.mining import MiningSettings
from rulee_garvis.engine.parcom.settings import ClusterSettings
from rulee_garvis.formats import ReadOptions

ROOT = Path(__file__).parents[2]
GROCERIES, TAXONOMY = (
    str(ROOT / "sample_data" / name) for name in ("groceries.csv", "groceries-taxonomy.csv")
)
THRESHOLDS = ["--min-support", "0.005", "--min-confidence", "0.4"]  # arules finds 270 rules
COMMAND = [sys.executable, "-c", "from rulee_garvis.cli import main; main()"]
FILES = {
    "shop.csv": "fig,oat\nfig,oat,bag\nfig\npear,oat\n",
    "kinds.csv": "child,parent\nfig,fruit\npear,fruit\n",
    "visits.csv": "member id,date,product\n"
    "1,2024-01-01,fig\n1,2024-01-01,oat\n1,2024-02-01,fig\n2,2024-02-01,rye\n",
    "shares.csv": "antecedents,consequents,support,confidence,lift\n"
    "frozenset({'fig'}),frozenset({'oat'}),0.5,1,2\n",
    "empty.csv": "",
    "header.csv": "order_id,product\n",
}


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs a command in a folder that holds ``FILES``, and gives its exit code, output and messages."""
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)

    def running(*arguments, terminal=False):
        monkeypatch.setattr(sys, "argv", ["rulee-garvis", *map(str, arguments)])
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return running


@pytest.fixture
def piped(run):
    def table(*arguments):
        code, output, messages = run(*arguments)
        assert code == 0, messages
        return pd.read_csv(io.StringIO(output))

    return table


@pytest.fixture(scope="module")
def groceries():
    return rg.mine(rg.read_baskets(GROCERIES, taxonomy=TAXONOMY), min_support=0.005, min_confidence=0.4)


def test_a_pipe_gets_only_csv_and_notes_go_to_standard_error(run):
    code, output, messages = run("mine", GROCERIES, *THRESHOLDS)
    assert (code, len(pd.read_csv(io.StringIO(output)))) == (0, 270)
    assert "9,835 baskets of 169 items" in messages
    assert run("mine", GROCERIES, *THRESHOLDS, "-q") == (0, output, "")


def test_generalizing_filtering_and_sorting_agree_with_the_api(piped, groceries):
    expected = rg.generalize(groceries, side="both", gain=0.1).query("lift > 2").to_frame(["phi"])
    steps = ["--taxonomy", TAXONOMY, "--generalize", "both", "--gain", "0.1", "--query", "lift > 2"]
    table = piped(
        "mine", GROCERIES, *THRESHOLDS, *steps, "--measures", "phi,lift", "--sort", "phi", "--top", "9"
    )
    assert list(table.phi) == pytest.approx(list(expected.phi.nlargest(9)))
    assert "confidence" not in table


def test_all_levels_and_targets(piped):
    table = piped(
        "mine",
        "shop.csv",
        "--taxonomy",
        "kinds.csv",
        "--all-levels",
        "--lhs-contains",
        "fruit*",
        "--exclude",
        "bag",
    )
    assert dict(zip(table.lhs, table["count"], strict=True)) == {"fruit*": 3, "fig": 2, "pear": 1}


def test_where_takes_alternatives_and_ranges(piped):
    Path("dated.csv").write_text(
        "order_id,shop,day,product\n"
        + "".join(
            f"{n},{shop},2024-0{n}-01,{item}\n" for n, shop in enumerate("ABCA", 1) for item in ("fig", "oat")
        )
    )
    table = piped("mine", "dated.csv", "--where", "shop=A", "--where", "shop=B", "--where", "day=..2024-03")
    assert set(table.n_baskets) == {2}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl", "pmml"])
def test_every_format_is_written_and_read_back(run, piped, suffix):
    assert run("mine", "shop.csv", "-o", f"rules.{suffix}")[:2] == (0, "")
    pd.testing.assert_frame_equal(piped("mine", f"rules.{suffix}"), piped("mine", "shop.csv"))


def test_a_rule_file_is_counted_generalized_and_filtered(piped):
    assert list(piped("mine", "shares.csv", "--n-baskets", "10")["count"]) == [5]
    assert list(piped("mine", "shares.csv", "--baskets", "shop.csv")["count"]) == [2]
    piped("mine", "shop.csv", "--exclude", "bag", "--rhs-only", "oat").to_csv("mined.csv", index=False)
    general = piped(
        "mine", "mined.csv", "--baskets", "shop.csv", "--taxonomy", "kinds.csv", "--generalize", "lhs"
    )
    assert list(general.lhs) == ["fruit*"]


def test_clusters_agree_with_the_api(run, piped, groceries):
    found = rg.parcom(groceries, algorithm="average", k=8, m=2, measure="phi")
    settings = [GROCERIES, *THRESHOLDS, "--algorithm", "average", "--k", "8", "--m", "2", "--measure", "phi"]
    table = piped("cluster", *settings)
    assert list(table.cluster.value_counts().sort_index()) == list(found.sizes)
    assert list(table[table.shown].cluster.unique()) == list(found.shown)
    assert table.shown.is_monotonic_decreasing
    assert set(table[table.top].index) == set(table.phi.nlargest(15).index)
    assert len(piped("cluster", *settings, "--shown-only")) == found.is_shown.sum()
    _, output, messages = run("cluster", *settings, terminal=True)
    assert found.summary in messages
    assert re.findall(r"Cluster (\d+):", output) == [str(cluster) for cluster in found.shown]


def test_suggested_settings_can_be_typed_again_and_need_no_baskets(run, groceries):
    groceries.write("mined.csv")
    _, output, messages = run("cluster", "mined.csv", "--suggest")
    settings = re.search(r"Clustered with (.*?),", messages)[1].split()
    assert run("cluster", "mined.csv", *settings)[1] == output
    assert "--similarity items" in run("cluster", "mined.csv")[2]


def test_a_terminal_gets_a_table_in_which_names_stay_text(run):
    Path("odd.jsonl").write_text('["[bold]fig[/]", ":smile:", "a\\u001b]0;b"]\n["oat", "rye"]\n')
    code, output, messages = run("mine", "odd.jsonl", "--max-length", "2", "--exclude", "oat", terminal=True)
    assert code == 0
    assert all(name in output for name in ("[bold]fig[/]", ":smile:", "a\\x1b]0;b"))
    assert "\x1b]" not in output + messages
    assert "25 of 270 rules" in run("mine", GROCERIES, *THRESHOLDS, terminal=True)[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mine missing.csv", "Cannot open missing.csv"),
        ("mine empty.csv", "is empty"),
        ("mine header.csv", "no rows"),
        ("mine shop.csv --size-limit 10", "raise --size-limit"),
        ("mine visits.csv", "Set --basket 'member id' --basket date or --basket 'member id'."),
        ("mine shop.csv --min-support 5", "--min-support is a share"),
        ("mine shop.csv --about 9 --min-count 2", "--min-count and --about each set"),
        ("mine shop.csv --bins 1", "--bins takes"),
        ("mine shop.csv --all-levels", "turn --all-levels off"),
        ("mine shop.csv --min-count 1 --max-rules 2", "(--min-count 2) fits"),
        ("mine shop.csv --exclude min_count", "named 'min_count'"),
        ("mine shop.csv --where France", "--where takes a column"),
        ("mine shop.csv --gain 0.1", "without --generalize"),
        ("mine shop.csv --generalize lhs", "Add --taxonomy"),
        ("mine shop.csv --measures lfit", "lfit"),
        ("mine shop.csv -o ./shop.csv", "would overwrite shop.csv"),
        ("mine shop.csv --taxonomy kinds.csv -o kinds.csv", "would overwrite kinds.csv"),
        ("mine shop.csv -o rules.txt", "or give --format"),
        ("mine shop.csv -o nowhere/rules.csv", "no folder nowhere"),
        ("mine shares.csv", "as --n-baskets"),
        ("mine shares.csv --n-baskets 8 --min-count 2", "--min-count is for mining"),
        ("mine shares.csv --n-baskets 8 --exclude fig", "--exclude is for reading baskets"),
        ("mine lines/ --spark local --exclude bag", "--exclude cannot be used with --spark"),
        ("cluster shop.csv --k 0", "--k, the number of clusters"),
        ("cluster shop.csv --suggest --k 4", "--suggest chooses --k"),
        ("cluster shop.csv --min-count 4", "no rules to cluster"),
        ("cluster shares.csv --n-baskets 8 --similarity transactions", "Use --similarity items,"),
    ],
)
def test_a_refusal_exits_with_2_and_names_options_as_they_are_typed(run, arguments, message):
    code, output, messages = run(*arguments.split())
    assert (code, output) == (2, "")
    assert message in messages
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(
        [*COMMAND, "mine", GROCERIES, "--about", "5000", "-q"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().startswith(b'"lhs"')
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_is_quiet_and_writes_no_file(tmp_path):
    endless = "lift < (SELECT sum(a.lift * b.lift * c.lift * d.lift) FROM rules a, rules b, rules c, rules d)"
    arguments = ["mine", GROCERIES, "--query", endless, "-o", tmp_path / "rules.csv"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Rules mined"))
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == ("", 130)
    assert list(tmp_path.iterdir()) == []


def test_help_loads_no_heavy_library():
    check = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
    done = subprocess.run(
        [sys.executable, "-c", check + COMMAND[-1], "cluster", "--help"], capture_output=True, text=True
    )
    assert "Clustering:" in done.stdout
    assert {"numpy", "pandas", "dash", "numba", "rich"}.isdisjoint(done.stderr.split())


@pytest.mark.parametrize(
    ("settings", "group"),
    [(ReadOptions, options.READING), (MiningSettings, options.MINING), (ClusterSettings, options.CLUSTERING)],
)
def test_every_setting_of_the_api_is_an_option(settings, group):
    assert {field.name for field in fields(settings)} <= group.options.keys()


def test_every_command_and_option_is_documented():
    page, root = (ROOT / "docs" / "command-line.md").read_text("utf-8"), typer.main.get_command(cli.app)
    flags = {
        flag
        for command in (root, *root.commands.values())
        for parameter in command.params
        for flag in (*parameter.opts, *parameter.secondary_opts)
        if flag.startswith("-")
    }
    assert "--no-header" in flags
    assert flags - set(re.findall(r"`(--?[a-z-]+)", page)) == set()
    assert [name for name in root.commands if f"rulee-garvis {name} " not in page] == []
