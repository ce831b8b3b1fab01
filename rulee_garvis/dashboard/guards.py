"""What keeps other sites away from the dashboard, and the dashboard away from other sites."""

import re
from functools import partial

from flask import Flask, Response, abort, request

from rulee_garvis.dashboard.site import Site

# Plotly and AG Grid write styles into the page, and draw exports through data and blob addresses.
# Plotly's WebGL plots compile their drawing code in the browser, and show nothing without 'unsafe-eval'.
_CONTENT_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "font-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'; script-src 'self' 'unsafe-eval'"
)


def guard(server: Flask, site: Site, script_hashes: list[str]) -> None:
    def add_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = " ".join([_CONTENT_POLICY, *script_hashes])
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        response.cache_control.private = True  # or a proxy might show one person's page to another
        return response

    server.before_request_funcs.setdefault(None, []).insert(0, partial(_refuse_other_sites, site))
    server.after_request(add_headers)


def _refuse_other_sites(site: Site) -> None:
    # Flask's TRUSTED_HOSTS takes a list, and a machine's addresses cannot be listed reliably.
    name = re.sub(r":\d+$", "", request.host).strip("[]").lower()
    if not site.answers_to(name):
        abort(400, "This address is not the dashboard's. To use it, start RulEE-GARVis with --public-url.")
    origin = request.headers.get("Origin")
    if origin and origin not in (site.public_origin, f"{request.scheme}://{request.host}"):
        abort(403, "Requests from other sites are refused.")
    follows_a_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
    if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin") and not follows_a_link:
        abort(403, "Requests from other sites are refused.")
