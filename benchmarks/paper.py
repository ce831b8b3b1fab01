"""Rerun the 48 configurations of the PAR-COM paper, and draw them beside its figures.

python -m benchmarks.paper
"""

from itertools import product

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from benchmarks.harness import ROOT
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.parcom import parcom_sweep
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.formats import read_baskets

MIN_SUPPORT = {"adult": 0.1, "income": 0.17}
MEASURES = ["certainty", "collective_strength", "gini", "laplace", "lift", "leverage"]
SIMILARITIES = {"items": "J-RI", "transactions": "J-RT"}
ALGORITHMS = {"pam": "PAM", "average": "Average"}
LINES = {
    "reduction": ("Reduction", "#0072b2", "circle"),
    "next_coverage": ("Next h shown", "#d55e00", "diamond"),
}
OUTPUT = ROOT / "benchmarks" / "output" / "parcom-paper.html"


def paper_rules(data: str) -> RuleSet:
    settings = MiningSettings(min_support=MIN_SUPPORT[data], min_confidence=0.5, max_length=5)
    return mine(read_baskets(ROOT / "sample_data" / f"{data}.csv.gz"), settings)


def compare() -> pd.DataFrame:
    """One row a configuration and k, with our figures and the paper's, in per cent."""
    sweeps = []
    for data in MIN_SUPPORT:
        rules = paper_rules(data)
        for algorithm, similarity in product(ALGORITHMS, SIMILARITIES):
            sweep = parcom_sweep(rules, measures=MEASURES, algorithm=algorithm, similarity=similarity)
            sweep[list(LINES)] *= 100
            sweeps.append(sweep.assign(data=data, algorithm=algorithm, similarity=similarity))
    paper = pd.read_csv(ROOT / "tests" / "reference" / "parcom-paper.csv")
    paper = paper.rename(columns={"next_h_pct": "paper_next_coverage", "reduction_pct": "paper_reduction"})
    return pd.concat(sweeps).merge(paper, how="left", validate="one_to_one")


def agreement(results: pd.DataFrame) -> pd.DataFrame:
    """For each clustering: how many of its 60 cells are within a point of the paper, and both means."""
    gaps = pd.DataFrame({line: (results[line] - results[f"paper_{line}"]).abs() for line in LINES})
    groups = results.assign(agree=(gaps <= 1).all(axis=1)).groupby(["data", "algorithm", "similarity"])
    means = groups[[prefix + line for line in LINES for prefix in ("", "paper_")]].mean().round()
    return pd.concat([groups["agree"].sum(), means.astype(int)], axis=1)


def draw(results: pd.DataFrame) -> go.Figure:
    rows = list(product(MIN_SUPPORT, ALGORITHMS, SIMILARITIES))
    figure = make_subplots(
        len(rows),
        len(MEASURES),
        column_titles=[measure.replace("_", " ").capitalize() for measure in MEASURES],
        row_titles=[f"{data.title()}<br>{ALGORITHMS[how]}, {SIMILARITIES[by]}" for data, how, by in rows],
        x_title="Clusters, k",
        shared_xaxes=True,
        shared_yaxes=True,
        horizontal_spacing=0.015,
        vertical_spacing=0.018,
    )
    for (*clustering, measure), panel in results.groupby(["data", "algorithm", "similarity", "measure"]):
        row, column = rows.index(tuple(clustering)) + 1, MEASURES.index(measure) + 1
        for (line, (label, colour, symbol)), is_ours in product(LINES.items(), (True, False)):
            name = f"{label}, {'ours' if is_ours else 'paper'}"
            trace = go.Scatter(
                x=panel["k"],
                y=panel[line if is_ours else f"paper_{line}"],
                mode="lines" if is_ours else "markers",
                line={"color": colour},
                marker={"color": colour, "symbol": f"{symbol}-open", "size": 7},
                name=name,
                legendgroup=name,
                showlegend=row == column == 1,
                hovertemplate="k = %{x}: %{y:.0f}%",
            )
            figure.add_trace(trace, row, column)
    figure.update_yaxes(range=[-4, 108], tickvals=[0, 50, 100], ticksuffix="%")
    figure.update_xaxes(tickvals=[6, 9, 12, 15])
    return figure.update_layout(
        template="plotly_white",
        title="PAR-COM: our results (lines) beside the paper's (marks), with h = 15 and m = 3",
        height=1300,
        margin={"t": 140},
        legend={"orientation": "h", "x": 0, "y": 1.06},
    )


def main() -> None:
    results = compare()
    OUTPUT.parent.mkdir(exist_ok=True)
    draw(results).write_html(OUTPUT, config={"showSendToCloud": False, "displaylogo": False})
    print(agreement(results).to_string(), f"Drawn in {OUTPUT}", sep="\n\n")


if __name__ == "__main__":
    main()
