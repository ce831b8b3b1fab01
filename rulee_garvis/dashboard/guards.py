"""What keeps other sites away from the dashboard, and the dashboard away from other sites."""

from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")

# Plotly and AG Grid write styles into the page, and draw exports through data and blob addresses.
# Plotly's WebGL plots compile their drawing code in the browser, and show nothing without 'unsafe-eval'.
_CONTENT_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "font-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'; script-src 'self' 'unsafe-eval'"
)


def guard(server: Flask, script_hashes: list[str]) -> None:
    # A foreign name that resolves to this machine would otherwise count as the same origin.
    server.config["TRUSTED_HOSTS"] = list(LOOPBACK_HOSTS)

    def add_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = " ".join([_CONTENT_POLICY, *script_hashes])
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        return response

    server.before_request_funcs.setdefault(None, []).insert(0, _refuse_other_origins)
    server.after_request(add_headers)


def _refuse_other_origins() -> None:
    host, origin = request.host, request.headers.get("Origin")
    if origin is not None and urlsplit(origin).netloc != host:
        abort(403, "Requests from other sites are refused.")
    follows_a_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
    if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin") and not follows_a_link:
        abort(403, "Requests from other sites are refused.")
