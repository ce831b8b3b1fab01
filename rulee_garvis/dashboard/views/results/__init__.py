"""Results: the interesting rules of one reviewer or of all, and how far reviewers agree."""

import tempfile
from typing import Any, Literal

from dash import Input, Output, html
from flask import Response

from rulee_garvis.dashboard import report
from rulee_garvis.dashboard.components.controls import (
    box,
    card,
    field,
    menu,
    menu_item,
    page_head,
    segments,
    select,
    step_link,
)
from rulee_garvis.dashboard.components.export_menu import DOWNLOAD, attachment, export_menu
from rulee_garvis.dashboard.components.rule_plot import RuleBars
from rulee_garvis.dashboard.components.rule_table import scope_store
from rulee_garvis.dashboard.views.results import panel
from rulee_garvis.dashboard.views.results.findings import findings
from rulee_garvis.dashboard.wiring import REVIEW_CHANGED, Wiring, does
from rulee_garvis.formats.rules import EXPORT_FORMATS
from rulee_garvis.study import comparing
from rulee_garvis.study.agreement import verdicts
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import ANALYST
from rulee_garvis.study.panel import write_judgements
from rulee_garvis.study.scope import Scope

_INTERESTING = Scope("interesting")
_GROUPING, _WHOSE, _PICKER = "results-grouping", "results-whose", "results-picker"
_OWN, _ANYONES = "results-own", "results-content"  # what an expert sees, and what the analyst does
_OWN_EXPORT, _THEIR_EXPORT = "results-own-export", "results-their-export"
_EVERYONE = " "  # never a name, since names are trimmed
_BARS = RuleBars("results-bars", "results-scope")


def tally(desk: Desk) -> str:
    found = {
        key
        for name in _reviewers(desk, _EVERYONE)
        for key, judgement in desk.study.ledger.judgements(name).items()
        if judgement.interesting
    }
    return f"{len(found):,}" if found else ""


def layout(desk: Desk) -> list[Any]:
    groupings = segments(_GROUPING, {"class": "By class", "origin": "By how found"}, "class")
    own_export = export_menu(scope={"base": _INTERESTING.base})
    several = _reviewers(desk, _EVERYONE) != [desk.reviewer]
    return [
        scope_store(_BARS.scope, _INTERESTING),
        page_head(
            "Results",
            "The rules marked interesting.",
            groupings,
            report.download_button(_WHOSE if desk.is_analyst else ""),
            html.Div(own_export, id=_OWN_EXPORT, hidden=several) if desk.is_analyst else own_export,
            html.Div(_judgements_menu(), id=_THEIR_EXPORT, hidden=not several) if desk.is_analyst else None,
        ),
        _picker(desk) if desk.is_analyst else None,
        html.Div(id=_ANYONES if desk.is_analyst else _OWN, className="stack loose"),
    ]


def _judgements_menu() -> Any:
    exports = (
        menu_item(
            EXPORT_FORMATS[name].label,
            does(export_judgements, reads={"whose": _WHOSE}, file_format=name) | DOWNLOAD,
        )
        for name in ("csv", "xlsx")
    )
    return menu("Export", *exports, symbol="download")


def _picker(desk: Desk) -> Any:
    return box(
        "row-of",
        field("Judged by", select(_WHOSE, _people(desk), _EVERYONE), class_name="inline wide"),
        id=_PICKER,
        hidden=not _experts(desk),
    )


def _experts(desk: Desk) -> list[str]:
    return [name for name in desk.study.ledger.reviewers if name != ANALYST]


def _people(desk: Desk) -> dict[str, str]:
    return {_EVERYONE: "Everyone", ANALYST: "You"} | {name: name for name in _experts(desk)}


def _controls(desk: Desk, whose: str) -> tuple[list[dict[str, str]], bool, bool, bool]:
    options = [{"label": label, "value": name} for name, label in _people(desk).items()]
    own = _reviewers(desk, whose) == [desk.reviewer]
    return options, not _experts(desk), not own, own


def _reviewers(desk: Desk, whose: str) -> list[str]:
    if not (desk.is_analyst and _experts(desk)):
        return [desk.reviewer]
    return desk.study.ledger.reviewers if whose == _EVERYONE else [whose]


def _content(desk: Desk, grouping: str, whose: str = _EVERYONE) -> list[Any]:
    reviewers = _reviewers(desk, whose)
    said = verdicts(desk.study.ledger, reviewers)
    onward = _to_compare(desk) if desk.is_analyst and whose == _EVERYONE else None
    if reviewers == [desk.reviewer]:
        bars = card("Side by side", _BARS.layout(desk)) if desk.interesting and desk.is_analyst else None
        return [*findings(desk, said, grouping, onward), bars]
    if whose != _EVERYONE:
        theirs = Desk(desk.study, whose)
        return [card(None, panel.progress_line(theirs)), *findings(theirs, said, grouping, named=True)]
    return [*panel.layout(desk, said), *findings(desk, said, grouping, onward, named=True)]


def _to_compare(desk: Desk) -> Any:
    by = comparing.usual_grouping(desk)
    where = "every month" if by.endswith("(month)") else "every group" if by else "a second file"
    return step_link(desk, "compare", f"Do they hold in {where}?", "plain")


def export_judgements(desk: Desk, whose: str, file_format: Literal["csv", "xlsx"]) -> Response:
    spool, details = tempfile.TemporaryFile(), EXPORT_FORMATS[file_format]  # noqa: SIM115 (the response closes it)
    write_judgements(desk, _reviewers(desk, whose), spool, file_format)
    spool.seek(0)
    return attachment(spool, f"{desk.study.name} - judgements{details.suffix}", details.mime_type)


def wire(ui: Wiring) -> None:
    grouping, changed = Input(_GROUPING, "value"), [REVIEW_CHANGED]
    ui.draw(_content, Output(_OWN, "children"), grouping, when=changed)
    report.wire(ui)

    analysts, whose = ui.for_analyst(), Input(_WHOSE, "value")
    _BARS.wire(analysts)
    analysts.offer(export_judgements)
    analysts.draw(_content, Output(_ANYONES, "children"), grouping, whose, when=changed)
    hidden = (Output(part, "hidden") for part in (_PICKER, _OWN_EXPORT, _THEIR_EXPORT))
    analysts.draw(_controls, [Output(_WHOSE, "options"), *hidden], whose, when=changed)
