"""The two pages that need no link. They stand alone, since even the styles and scripts need one."""

import base64
import hashlib

from flask import Response

# The token follows the "#", which browsers keep out of requests, and so out of logs and Referer headers.
_SCRIPT = """
async function join() {
  const body = new URLSearchParams({ token: location.hash.slice(1) });
  history.replaceState(null, "", location.pathname);
  const reply = await fetch(location.pathname, { method: "POST", body })
    .then((response) => response.json())
    .catch(() => ({ problem: "The server did not answer. Open the link again in a moment." }));
  if (reply.go) return location.replace(reply.go);
  document.querySelector("h1").textContent = "This link did not open";
  document.querySelector("p").textContent = reply.problem;
}
addEventListener("hashchange", join);
join();
"""
SCRIPT_HASH = f"'sha256-{base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()}'"

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>RulEE-GARVis</title><link rel="icon" href="data:,">
</head>
<body style="background: #f5f6f9; color: #1c2333; font: 15px/1.5 system-ui, sans-serif">
<main style="max-width: 440px; margin: 24vh auto 0; padding: 0 20px" aria-live="polite">
<strong style="color: #3552c7">RulEE-GARVis</strong><h1 style="font-size: 22px">{title}</h1><p>{text}</p>
</main>{script}
</body>
</html>"""


def joining() -> Response:
    return Response(_PAGE.format(title="Opening your link…", text="", script=f"<script>{_SCRIPT}</script>"))


def closed() -> Response:
    text = (
        "Open the link that you were sent, or ask the analyst for a new one. "
        "The analyst’s own is in the terminal where RulEE-GARVis runs."
    )
    return Response(_PAGE.format(title="You need a link", text=text, script=""), 401)
