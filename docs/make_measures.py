"""Write measures.md from the table of measures: ``python docs/make_measures.py``."""

import math
from pathlib import Path

from rulee_garvis.engine.measures import MEASURES, Measure

PAGE = Path(__file__).with_name("measures.md")

_TEMPLATE = """\
<!-- Written by make_measures.py. Change that file, or the table in rulee_garvis/engine/measures/table.py. -->

# Measures

Any measure can be an axis, a colour, a filter, an [SQL column](sql.md) or a column of an
[export](rule-files.md). Ask for it by its name or by another that is listed here, in any case; the names of
arules and mlxtend are among them.

```python
import rulee_garvis as rg

rules = rg.mine(rg.read_baskets("sample_data/groceries.csv"), min_support=0.01, min_confidence=0.3)
rules.to_frame(measures=["phi", "oddsRatio"])
rules.to_frame(measures="all")
```

## Notation

A rule A ⇒ B sorts the N baskets into four cells:

| | B | not B |
|---|---|---|
| **A** | n11 | n10 |
| **not A** | n01 | n00 |

| Symbol | Stands for |
|---|---|
| a, b, s | The shares of baskets that hold A, B, and both |
| c, d | P(B given A) = s/a, and P(B given not A) |
| po, pe | The share that hold both sides or neither, and that share by chance: ab + (1 − a)(1 − b) |
| I, H | Mutual information and entropy |
| X | The baskets that would hold both sides if A and B fell at random: a hypergeometric variable |

Higher is better, except where ↓ follows the range.

## Common

{common}

## Counts

{counts}

## Objective

These include the 21 of Tan, Kumar and Srivastava. Those that depend on the rule's direction are directional
here, as in arules and mlxtend, and the symmetric form ends in `_sym`. For rules generalized on the left,
GARVis recommends `cosine`, `jaccard`, `phi`, `leverage` and `kappa`.

{objective}

## Evidence

{evidence}

- `p_adjusted`, after Webb, corrects for every rule that the search could have found. L is the rule's length,
  m the number of items and categories searched, and splits the number of ways to choose a right side: L, if
  right sides have one item. It is strict on long rules, and "not shown to be real" is not "false".
- `improvement`, after Bayardo, and `redundant`, after Zaki, compare the rule with the whole mined,
  generalized or imported set. A filter does not change them. With no shorter rule in the set, `improvement`
  is the confidence.
- The two revenues exist only where the order lines have a price or an amount. The usual spend is the mean
  over the baskets that hold B.

## Subjective

After Liu et al., these compare a rule with what a reviewer has judged or believes. L is the smaller of two
shares: of the rule's left side that matches the known rule's left side, and of the known left side that is
matched. R is the same for the right. Against several known rules, each of the first three is the largest
found.

{subjective}

## Infinite and undefined values

- x/0 is infinite. A rule that never fails has infinite conviction, and sorts above every finite one.
- 0/0 is undefined: NaN in a DataFrame, NULL in SQL, an empty cell in a file, and last in any sort. Conviction
  is undefined when every basket holds B. A `_sym` form is undefined if either direction is.
- 0·ln 0 is 0, and Yule's Q and Y are 1 at an infinite odds ratio. arules gives NaN for both.

## Precision

Subtractions are done on the whole counts, for up to two billion baskets. So `confidence >= 0.75` keeps a rule
that holds 3 times in 4, and independent sides have a lift of exactly 1 and a leverage of exactly 0.

The tail of X is summed term by term, to about ten digits. Where its standard deviation is above 100, which
takes more than 160,000 baskets, a saddlepoint formula gives it to about six.

The tests compare the measures with arules 1.7.14 on 400 Groceries rules, and with mlxtend and SciPy. That
version of arules has a different `collective_strength`, which is not 1 for independent sides.
"""


def _bound(value: float) -> str:
    return (f"{value:g}" if math.isfinite(value) else "∞" if value > 0 else "-∞").replace("-", "−")


def _row(measure: Measure) -> str:
    cells = [
        f"**{measure.label}**<br>" + ", ".join(f"`{name}`" for name in (measure.name, *measure.aliases)),
        measure.meaning,
        measure.formula.replace("|", "\\|"),
        f"{_bound(measure.low)} to {_bound(measure.high)}{'' if measure.higher_is_better else ' ↓'}",
    ]
    return f"| {' | '.join(cells)} |"


def page() -> str:
    tables: dict[str, str] = {}
    for measure in MEASURES.values():
        table = tables.get(measure.group, "| Measure | Meaning | Formula | Range |\n|---|---|---|---|")
        tables[measure.group] = f"{table}\n{_row(measure)}"
    return _TEMPLATE.format_map(tables)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
