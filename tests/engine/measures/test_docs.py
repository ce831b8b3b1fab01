import runpy
from pathlib import Path

from rulee_garvis.engine.query import COLUMNS

DOCS = Path(__file__).parents[3] / "docs"


def test_the_measures_page_is_current():
    page = runpy.run_path(str(DOCS / "make_measures.py"))["page"]()
    assert (DOCS / "measures.md").read_text("utf-8") == page, "run python docs/make_measures.py"


def test_the_sql_page_has_every_column():
    page = (DOCS / "sql.md").read_text("utf-8")
    assert [name for name in COLUMNS if f"`{name}`" not in page] == []
