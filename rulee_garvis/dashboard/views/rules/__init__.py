"""Rules: mine them, generalize them with the taxonomy, or import them."""

from functools import partial
from typing import Any, Literal

import numpy as np
from dash import html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import (
    box,
    button,
    card,
    field,
    figures,
    form,
    notice,
    number_box,
    page_head,
    problem,
    select,
    step_link,
    upload_button,
)
from rulee_garvis.dashboard.components.rule_text import rule_chips
from rulee_garvis.dashboard.views.rules import mining, suggesting
from rulee_garvis.dashboard.wiring import Wiring, does
from rulee_garvis.dashboard.words import counted, percent
from rulee_garvis.engine.errors import InputError
from rulee_garvis.study import preparing
from rulee_garvis.study.contents import Generalizing
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.wording import refusing_in

_SIDES = {"lhs": "the left side", "rhs": "the right side", "both": "both sides"}
_MAX_GONE_SHOWN = 20


def tally(desk: Desk) -> str:
    return f"{len(desk.rules):,}" if desk.has_rules else ""


def layout(desk: Desk) -> list[Any]:
    recipe = desk.contents.recipe
    onward = desk.has_rules and len(desk.rules) and step_link(desk, "focus", "Focus")
    doubted = recipe.data and recipe.data.doubts
    check = (
        html.Span("The file may have been read wrongly.", className="grow"),
        step_link(desk, "data", "Check it", "plain"),
    )
    correct = (
        html.Span("The new basket file needs a correction before it can be read.", className="grow"),
        step_link(desk, "data", "Correct it", "plain"),
    )
    ways = box(
        "columns-of wide-first",
        mining.layout(desk),
        box("stack loose", _generalizing(desk), _importing(desk)),
    )
    # Until the one question about an imported file is answered, there is nothing else to do.
    only_asking = recipe.pending_rules and not desk.has_rules and desk.contents.baskets is None
    return [
        page_head(
            "Rules", "Find the rules in the baskets, or bring ones that you already have.", onward or None
        ),
        notice(box("row-of", *check), tone="warning") if doubted else None,
        *(notice(mining.on_screen(note), tone="warning") for note in recipe.notes),
        notice(box("row-of", *correct), tone="warning") if recipe.pending_data else None,
        _basket_count_form(desk) if recipe.pending_rules else None,
        _summary(desk) if desk.has_rules else None,
        None if only_asking else ways,
        *suggesting.layout(desk),
    ]


def _summary(desk: Desk) -> Component:
    rules, recipe, new_rows = desk.rules, desk.contents.recipe, desk.contents.new_rows
    least = rules.thresholds
    facts = [
        (f"{len(rules):,}", "rule" if len(rules) == 1 else "rules"),
        (percent(least.min_count / rules.n_baskets), f"least support ({counted(least.min_count, 'basket')})"),
        (percent(least.min_confidence), "least confidence"),
    ]
    if rules.sources:
        general = np.count_nonzero(rules.sources.members.lengths)
        facts.append(
            (f"{general:,}", f"general, in place of {len(np.unique(rules.sources.members.values)):,}")
        )
    if new_rows is not None and len(new_rows):
        facts.append((f"{len(new_rows):,}", "new since the last change"))
    gone = desk.gone([key for key in desk.judged if desk.judgements[key].origin != "related"])
    listed = [html.Div(rule_chips(desk.judgements[key].rule)) for key in gone[:_MAX_GONE_SHOWN]]
    more = f" ({_MAX_GONE_SHOWN} of {len(gone):,} listed)" * (len(gone) > _MAX_GONE_SHOWN)
    kept = html.Summary(f"Judged, but not among these rules: {len(gone):,}{more}. The judgements are kept.")
    return card(
        f"Imported from {recipe.imported_from}" if recipe.imported_from else None,
        figures(*facts),
        None
        if len(rules)
        else notice("No rule meets these settings. Lower the support or the confidence.", tone="warning"),
        html.Details([kept, box("stack tight", *listed)]) if gone else None,
        class_name="stack",
    )


def _generalizing(desk: Desk) -> Component:
    contents = desk.contents
    intro = html.P("Merge rules that differ only within a category into one rule about the category.")
    if contents.baskets is not None and not contents.nodes.has_taxonomy:
        advice = "It needs a taxonomy: a file of child,parent pairs, or with a column for each level."
        adding = box("row-of", upload_button("Add a taxonomy", "taxonomy", "generalize-problem"))
        parts = html.P(advice, className="caption"), adding, problem("generalize-problem")
        return card("Generalize", intro, *parts, class_name="stack")
    if contents.baskets is None or not desk.has_rules:
        lacks = "It needs the baskets." if contents.baskets is None else "Mine or import some rules first."
        return card("Generalize", intro, html.P(lacks, className="caption"), class_name="stack")
    how = contents.recipe.generalizing or Generalizing()
    reads = {name: f"generalize-{name}" for name in ("side", "measure", "gain")}
    revert = contents.recipe.generalizing and button(
        "Back to the specific rules", does(specialize), look="quiet"
    )
    return card(
        "Generalize",
        intro,
        form(
            box(
                "fields",
                field("On", select("generalize-side", _SIDES, how.side)),
                field(
                    "Compared by",
                    select(
                        "generalize-measure", {"support": "support", "confidence": "confidence"}, how.measure
                    ),
                ),
                field("Least gain, %", number_box("generalize-gain", round(how.gain * 100, 10))),
            ),
            html.P(
                "A general rule must match the best of the rules that it replaces, plus the gain.",
                className="caption",
            ),
            box(
                "row-of",
                button(
                    "Generalize",
                    does(generalize, reads=reads, problem="generalize-problem"),
                    look="plain submit",
                ),
                revert,
            ),
            problem("generalize-problem"),
        ),
        class_name="stack",
    )


def _importing(desk: Desk) -> Component:
    counting = (
        "They are counted afresh in the baskets." if desk.contents.baskets else "The baskets are optional."
    )
    return card(
        "Import",
        html.P(f"Rules from arules, mlxtend, PMML, Spark or an export of ours. {counting}"),
        box("row-of", upload_button("Choose a rule file", "rules", "import-problem")),
        problem("import-problem"),
        class_name="stack",
    )


def _basket_count_form(desk: Desk) -> Component:
    upload = desk.contents.recipe.pending_rules
    discarding = button("Discard the file", does(discard_pending), look="quiet")
    if desk.contents.baskets is not None:
        advice = html.P("It does not fit the baskets as they were read. Correct them, or load others.")
        ways = box("row-of", step_link(desk, "data", "Check the data", "plain"), discarding)
        return card(f"{upload and upload.name} is waiting", advice, ways, class_name="stack")
    finishing = does(finish_import, reads={"n_baskets": "import-count"}, problem="import-count-problem")
    return card(
        f"How many baskets was {upload and upload.name} mined from?",
        html.P("The file gives only shares. Type the number, or load the baskets, which allows every step."),
        form(
            box(
                "row-of bottom",
                field("Number of baskets", number_box("import-count", autoFocus=True)),
                button("Import", finishing, look="primary"),
                upload_button("Load the baskets", "baskets", "import-count-problem"),
                discarding,
            ),
            problem("import-count-problem"),
        ),
        class_name="stack",
    )


def generalize(
    desk: Desk,
    side: Literal["lhs", "rhs", "both"],
    measure: Literal["support", "confidence"],
    gain: float | None = None,
) -> None:
    how = Generalizing(side, measure, mining.share(gain or 0))
    desk.study.prepare("Generalizing", partial(preparing.generalize_rules, how=how))


def specialize(desk: Desk) -> None:
    desk.study.prepare("Going back to the specific rules", partial(preparing.generalize_rules, how=None))


def finish_import(desk: Desk, n_baskets: int | None = None) -> None:
    upload = desk.contents.recipe.pending_rules
    if upload is None or n_baskets is None:
        raise InputError("Type the number of baskets." if upload else "Choose the rule file again.")
    reading = partial(preparing.read_rules, uploads=desk.study.uploads, upload=upload, n_baskets=n_baskets)
    desk.study.prepare(f"Reading {upload.name}", refusing_in(mining.on_screen)(reading))


def discard_pending(desk: Desk) -> None:
    desk.study.prepare("Discarding the file", preparing.forget_pending_rules)


def wire(ui: Wiring) -> None:
    ui.offer(generalize, specialize, finish_import, discard_pending)
    mining.wire(ui)
    suggesting.wire(ui)
