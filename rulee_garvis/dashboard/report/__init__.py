"""The report: one HTML file with no script, which opens offline and prints."""

import io

from dash.development.base_component import Component
from flask import Response

from rulee_garvis.dashboard.components.controls import button
from rulee_garvis.dashboard.components.export_menu import DOWNLOAD, attachment
from rulee_garvis.dashboard.report.page import render
from rulee_garvis.dashboard.wiring import Wiring, does
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.findings import Findings


def download_button(picker: str = "") -> Component:
    """``picker`` is the id of a control that names one reviewer, or is blank for everyone."""
    hint = "One file to print or send on, with the interesting rules and their evidence"
    downloading = does(download_report, reads={"whose": picker} if picker else {})
    return button("Report", downloading | DOWNLOAD, symbol="file-earmark-text", title=hint)


def download_report(desk: Desk, whose: str = "") -> Response:
    """The analyst's report has the judgements of ``whose`` or of everyone; an expert's only their own."""
    reviewer = whose.strip() if desk.is_analyst else desk.reviewer
    findings = Findings.of(desk.study, [reviewer] if reviewer else None)
    page = render(findings, for_expert=not desk.is_analyst)
    return attachment(io.BytesIO(page.encode()), f"{desk.study.name} - report.html", "text/html")


def wire(ui: Wiring) -> None:
    ui.offer(download_report)
