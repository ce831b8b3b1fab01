"""Home: start from a file or a sample, or go back to a study."""

from datetime import date, datetime
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.access import Visitor
from rulee_garvis.dashboard.addresses import address, step_address
from rulee_garvis.dashboard.components.controls import box, button, icon, icon_button, problem
from rulee_garvis.dashboard.figures.theme import graph
from rulee_garvis.dashboard.wiring import Reply, Wiring, does
from rulee_garvis.dashboard.words import counted
from rulee_garvis.study.samples import SAMPLES, create_sample
from rulee_garvis.study.workspace import Listing, Workspace


def brand() -> Component:
    return dcc.Link([html.Span("⇒", className="mark"), "RulEE-GARVis"], href=address(), className="brand")


def layout(workspace: Workspace) -> Component:
    studies = [listing for listing in workspace.listings() if not listing.is_blank]
    deleted = workspace.listings(deleted=True)
    drop_zone = button(
        [
            icon("cloud-arrow-up"),
            html.Strong("Drop a file here, or choose one"),
            html.Small(
                "Baskets, order lines or records; rules from arules, mlxtend, PMML or Spark; or a saved study"
            ),
        ],
        {"data-upload": "study", "data-problem": "upload-problem"},
        look="drop-zone",
    )
    samples = [
        button(
            [html.Strong(sample.title), html.Span(sample.description), html.Small(sample.credit)],
            does(open_sample, name=name),
            look="sample",
        )
        for name, sample in SAMPLES.items()
    ]
    bin_title = html.Summary(f"Deleted studies ({len(deleted)})")
    return html.Main(
        [
            brand(),
            html.H1("From thousands of rules to the few worth acting on"),
            html.P(
                "Mine or import association rules, narrow them down, and have someone who knows the field "
                "judge what is left. Your data stays on this machine.",
                className="intro",
            ),
            drop_zone,
            problem("upload-problem"),
            *([html.H2("Your studies"), box("panel list", *map(_study_row, studies))] if studies else []),
            html.H2("Try a sample"),
            box("samples", *samples),
            html.Div(graph("unseen", 1), hidden=True),  # loads Plotly while the user chooses
            html.Details([bin_title, box("panel list", *map(_deleted_row, deleted))]) if deleted else None,
        ],
        className="home",
    )


def invitations(workspace: Workspace, expert: Visitor) -> Component:
    """An expert's home: the studies that their links open."""
    rows = [
        dcc.Link(
            [html.Strong(listing.title.name), html.Span(f"Reviewing as {name}")],
            href=step_address(listing.id, "review"),
            className="study-row",
        )
        for listing in workspace.listings()
        if (name := expert.name_in(listing.id))
    ]
    studies = box("panel list", *rows) if rows else html.P("None is here now. Ask the analyst.")
    return html.Main([brand(), html.H1("Your studies"), studies], className="home")


def _summary(listing: Listing) -> list[Any]:
    facts = [
        listing.title.n_baskets is not None and counted(listing.title.n_baskets, "basket"),
        listing.title.n_rules is not None and counted(listing.title.n_rules, "rule"),
    ]
    detail = listing.problem or " · ".join(fact for fact in facts if isinstance(fact, str)) or "No data yet"
    return [html.Strong(listing.title.name), html.Span(detail), html.Small(_when(listing.changed))]


def _when(moment: datetime) -> str:
    return f"Today, {moment:%H:%M}" if moment.date() == date.today() else f"{moment.day} {moment:%b %Y}"


def _study_row(listing: Listing) -> Component:
    link = dcc.Link(_summary(listing), href=step_address(listing.id, ""), className="study-row")
    return box(
        "row-of",
        link,
        icon_button("trash", f"Delete {listing.title.name}", does(delete_study, study_id=listing.id)),
    )


def _deleted_row(listing: Listing) -> Component:
    erase = does(erase_study, study_id=listing.id)
    erase |= {"data-confirm": f"Erase “{listing.title.name}” and its judgements for good?"}
    return box(
        "row-of",
        box("study-row", *_summary(listing)),
        button("Restore", does(restore_study, study_id=listing.id)),
        button("Erase", erase, look="quiet"),
    )


def open_sample(workspace: Workspace, name: str) -> Reply:
    return Reply(go=step_address(create_sample(workspace, name).id, "focus"))


def delete_study(workspace: Workspace, study_id: str) -> Reply:
    workspace.delete(study_id)
    return Reply("Deleted. You can restore it from “Deleted studies”.", go=address())


def restore_study(workspace: Workspace, study_id: str) -> Reply:
    workspace.restore(study_id)
    return Reply("The study is back.", go=address())


def erase_study(workspace: Workspace, study_id: str) -> Reply:
    workspace.erase(study_id)
    return Reply("Erased.", go=address())


def wire(ui: Wiring) -> None:
    ui.offer(open_sample, delete_study, restore_study, erase_study, on_workspace=True)
