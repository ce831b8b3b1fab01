"""Fills in ``report.html``."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined

from rulee_garvis.dashboard import words
from rulee_garvis.dashboard.palette import CLASS_LOOKS, ORIGIN_LOOKS, UNCLASSIFIED, Look
from rulee_garvis.dashboard.report import method
from rulee_garvis.dashboard.report.groups import Groups
from rulee_garvis.dashboard.report.landscape import landscape
from rulee_garvis.engine import measures
from rulee_garvis.engine.evidence.intervals import confidence_interval, lift_interval
from rulee_garvis.engine.rules import Rule
from rulee_garvis.resources import VERSION
from rulee_garvis.study.filters import CHANCE_LEVEL
from rulee_garvis.study.findings import Findings
from rulee_garvis.study.judgements import Judgement

_TINY_P = 0.001


@dataclass(frozen=True)
class Entry:
    """One interesting rule, with its evidence."""

    rule: Rule
    values: Mapping[str, float]
    verdicts: Mapping[str, Judgement]
    is_outside: bool  # not among the study's rules

    @property
    def backing(self) -> list[Judgement]:
        return [judgement for judgement in self.verdicts.values() if judgement.interesting]

    @property
    def could_be_chance(self) -> bool:
        return not self.values["p_adjusted"] <= CHANCE_LEVEL

    @property
    def chance(self) -> str:
        p = self.values["p_adjusted"]
        return f"p < {_TINY_P}" if p < _TINY_P else f"p = {p:.2g}"


def render(findings: Findings, *, for_expert: bool = False) -> str:
    """An expert's copy leaves out the settings and groups, which can name customers or stores."""
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": words.percent, "number": words.number, "thousands": "{:,.0f}".format}
    templates.globals |= {
        "counted": words.counted,
        "listed": words.listed,
        "sentence": words.sentence,
        "confidence_interval": confidence_interval,
        "lift_interval": lift_interval,
        "class_looks": CLASS_LOOKS,
    }
    desk, entries, today = findings.desk, list(_entries(findings)), date.today()
    return templates.get_template("report.html").render(
        name=desk.study.name,
        rules=desk.rules,
        reviewers=list(findings.judgements),
        n_judged=len(findings.judged),
        entries=entries,
        for_expert=for_expert,
        groups=None if for_expert else Groups.of(findings),
        stages=findings.narrowing(),
        by_class=_by_class(entries),
        by_origin=_by_origin(entries),
        landscape=landscape(desk.columns(), findings.interesting),
        facts=method.facts(desk),
        script=method.script(desk.contents.recipe),
        made=f"{today.day} {today:%B %Y}",
        version=VERSION,
    )


def _entries(findings: Findings) -> Iterator[Entry]:
    excerpt = findings.interesting
    priced = [measure.name for measure in measures.available(findings.desk.rules) if measure.needs_amounts]
    columns = {name: excerpt[name] for name in ("support", "confidence", "lift", "p_adjusted", *priced)}
    rules = excerpt.rules()
    outside = set(findings.desk.gone([rule.key for rule in rules]))
    for place, rule in enumerate(rules):
        values = {name: float(column[place]) for name, column in columns.items()}
        yield Entry(rule, values, findings.verdicts(rule.key), rule.key in outside)


def _by_class(entries: list[Entry]) -> list[tuple[Look, int]]:
    counts: Counter[Look] = Counter()
    for entry in entries:
        names = sorted({name for judgement in entry.backing for name in judgement.classes})
        counts.update([CLASS_LOOKS[name] for name in names] or [UNCLASSIFIED])
    return counts.most_common()


def _by_origin(entries: list[Entry]) -> list[tuple[Look, int]]:
    return Counter(ORIGIN_LOOKS[entry.backing[0].origin] for entry in entries).most_common()
