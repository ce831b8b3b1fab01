"""Giving a verdict on a rule. The buttons are in the review form, the inspector and every table."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, button, icon, problem
from rulee_garvis.dashboard.components.removal import REMOVING
from rulee_garvis.dashboard.palette import CLASS_LOOKS
from rulee_garvis.dashboard.wiring import Reply, Wiring, does
from rulee_garvis.dashboard.words import counted
from rulee_garvis.engine.rules import RuleKey
from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import CLASSES, Origin, RuleClass, from_handle, to_handle
from rulee_garvis.study.scope import Scope

NOTE_PROBLEM = "note-problem"


def class_buttons(desk: Desk, key: RuleKey) -> Component:
    judgement = desk.judgements.get(key)
    buttons = []
    for number, name in enumerate(CLASSES, 1):
        look, ticked = CLASS_LOOKS[name], bool(judgement and name in judgement.classes)
        label = [html.Kbd(number), icon(look.icon), html.Strong(look.label), html.Small(look.meaning)]
        behaviour = does(classify, handle=to_handle(key), name=name, ticked=not ticked) | _pressed(ticked)
        buttons.append(button(label, behaviour, look="class", key=str(number), style={"--tone": look.colour}))
    return box("class-buttons", *buttons)


def star_button(desk: Desk, key: RuleKey, origin: Origin = "objective", shortcut: str = "") -> Component:
    marked = key in desk.judgements and desk.judgements[key].interesting
    behaviour = does(mark, handle=to_handle(key), interesting=not marked, origin=origin) | _pressed(marked)
    label = [
        icon("star-fill" if marked else "star"),
        "Interesting",
        html.Kbd(shortcut.upper()) if shortcut else None,
    ]
    return button(label, behaviour, look="plain star", key=shortcut)


def queue_button(desk: Desk, key: RuleKey, origin: Origin, look: str = "plain") -> Component:
    if key in desk.queue:
        return html.Span([icon("check2"), "In the queue"], className="status")
    behaviour = does(send_to_review, scope={"ticked": [to_handle(key)]}, origin=origin)
    return button("Review", behaviour, look=look, symbol="plus-lg", title="Add this rule to the review queue")


def note_box(desk: Desk, key: RuleKey) -> Component:
    """Saves as the reviewer types. Its id is the rule's, so drawing it again leaves their typing alone."""
    handle, note = to_handle(key), desk.judgements[key].note if key in desk.judgements else ""
    behaviour = does(write_note, handle=handle, problem=NOTE_PROBLEM)
    behaviour |= {"data-key": "n", "data-saved": note, "aria-label": "Note", "aria-keyshortcuts": "n"}
    area = html.Textarea(
        id={"note": handle},
        placeholder="Add a note",
        maxLength=review.MAX_NOTE,
        rows=2,
        className="form-control",
        **behaviour,
    )
    return box("note", area, html.Kbd("N"), problem(NOTE_PROBLEM))


def _pressed(pressed: bool) -> dict[str, Any]:
    return {"aria-pressed": str(pressed).lower()}


def classify(desk: Desk, handle: str, name: RuleClass, ticked: bool) -> Reply:
    review.classify(desk, from_handle(handle), name, ticked)
    return Reply(set={REMOVING: {"data": handle}} if name == "irrelevant" and ticked else {})


def mark(desk: Desk, handle: str, interesting: bool, origin: Origin = "objective") -> None:
    review.mark(desk, from_handle(handle), interesting, origin)


def write_note(desk: Desk, handle: str, text: str, replacing: str) -> Reply:
    saved = review.write_note(desk, from_handle(handle), text, replacing)
    return Reply("" if saved == text else "This note was also changed in another tab. Both texts are kept.")


def send_to_review(desk: Desk, scope: Scope, origin: Origin) -> Reply:
    excerpt = desk.excerpt(scope)
    added = review.enqueue(desk, excerpt if scope.ticked else excerpt.sorted_by("lift"), origin)
    already = f" {len(excerpt) - added:,} there already." if added < len(excerpt) else ""
    return Reply(f"{counted(added, 'rule')} sent to review.{already}")


def wire(ui: Wiring) -> None:
    ui.offer(classify, mark, write_note, send_to_review)
