"""The addresses of pages, which hold the study and the step."""

import re

from flask import has_request_context, request

_PAGE = re.compile(r"/studies/([^/]+)(?:/([^/]*))?/?$")


def address(path: str = "/") -> str:
    """``path`` under whatever prefix the app is served at."""
    return (request.script_root if has_request_context() else "") + path


def step_address(study_id: str, step: str) -> str:
    return address(f"/studies/{study_id}/{step}")


def parse(pathname: str) -> tuple[str, str] | None:
    """The study and step that a page's address names, or None for the home page."""
    found = _PAGE.search(pathname)
    return (found[1], found[2] or "") if found else None
