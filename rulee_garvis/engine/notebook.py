"""How a notebook shows our objects: a sentence over the top of a table."""

from html import escape

import pandas as pd

SHOWN_ROWS = 20
_SHOWN_NAMES = 12


def html_table(headline: str, top: pd.DataFrame, total: int, which: str = "first") -> str:
    """``top`` is the ``which`` rows out of ``total``. Tuples of names are joined, and all text is escaped."""
    capped = f"<p>Showing the {which} {len(top):,} of {total:,}.</p>" if total > len(top) else ""
    table = top.map(_cell).to_html(index=False, border=0) if len(top) else ""
    # Without these classes, Jupyter would set the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(headline)}</p>{table}{capped}</div>'


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        more = f" and {len(value) - _SHOWN_NAMES:,} more" * (len(value) > _SHOWN_NAMES)
        return " + ".join(value[:_SHOWN_NAMES]) + more
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"
    return str(value)
