"""SPMF: a basket of codes on each line, after a legend of ``@ITEM=code=name`` lines."""

import re

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.columns import Column
from rulee_garvis.formats.containers import Content
from rulee_garvis.formats.delimited import split_unquoted
from rulee_garvis.formats.sources import HEAD_ROWS, Cells, Source

_LEGEND = re.compile(r"\n[ \t]*@ITEM=(\d+)=(.*)", re.IGNORECASE)
_NOT_DATA = re.compile(r"\n[ \t]*[@#%].*")


def is_spmf(opening: str) -> bool:
    return bool(re.search(r"^\s*@(ITEM=|CONVERTED_FROM)", opening, re.IGNORECASE | re.MULTILINE))


class SpmfSource(Source):
    header = False
    lists_baskets = True

    def __init__(self, content: Content, encoding: str) -> None:
        super().__init__(content.name)
        with content.text(encoding) as stream:
            text = "\n" + stream.read()
        self.item_names = {code: name.strip() for code, name in _LEGEND.findall(text)}
        self._text = _NOT_DATA.sub("", text)[1:].replace("\t", " ")
        if ":" in self._text or "-" in self._text:
            raise InputError(
                f"{self.name} holds sequences or utilities, not plain baskets. Use SPMF's transaction format."
            )

    @property
    def head(self) -> list[list[str]]:
        return [line.split() for line in self._text[: 2**16].splitlines()[:HEAD_ROWS]]

    def columns(self, skip: int, width: int) -> list[Column]:
        raise InputError(f"{self.name} is in SPMF's format, which has no columns. Set layout to 'baskets'.")

    def cells(self, skip: int) -> Cells:
        return split_unquoted(self._text.split("\n", skip)[-1], " ")
