"""SPMF: a basket of codes on each line, after a legend of ``@ITEM=code=name`` lines."""

import re
from collections.abc import Iterator
from functools import cached_property

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.columns import Column
from rulee_garvis.formats.containers import Content, blocks
from rulee_garvis.formats.delimited import split_unquoted
from rulee_garvis.formats.sources import HEAD_ROWS, Cells, Source, join_cells

_LEGEND = re.compile(r"\n[ \t]*@ITEM=(\d+)=(.*)", re.IGNORECASE)
_NOT_DATA = re.compile(r"\n[ \t]*[@#%].*")


def is_spmf(opening: str) -> bool:
    return bool(re.search(r"^\s*@(ITEM=|CONVERTED_FROM)", opening, re.IGNORECASE | re.MULTILINE))


class SpmfSource(Source):
    header = False
    lists_baskets = True

    def __init__(self, content: Content, encoding: str) -> None:
        super().__init__(content.name)
        self._content, self._encoding = content, encoding

    @cached_property
    def head(self) -> list[list[str]]:
        first = next((text for text in self._data() if text), "")
        return [line.split() for line in first.split("\n", HEAD_ROWS)[:HEAD_ROWS]]

    def columns(self, skip: int, width: int) -> list[Column]:
        raise InputError(f"{self.name} is in SPMF's format, which has no columns. Set layout to 'baskets'.")

    def cells(self, skip: int) -> Cells:
        texts = enumerate(filter(None, self._data()))
        return join_cells(
            [split_unquoted(text if at else text.split("\n", skip)[-1], " ") for at, text in texts]
        )

    def _data(self) -> Iterator[str]:
        """Blocks of basket lines. The legend is gathered on the way."""
        with self._content.text(self._encoding) as stream:
            for block in blocks(stream):
                self.item_names.update(_LEGEND.findall("\n" + block))
                text = _NOT_DATA.sub("", "\n" + block)[1:].replace("\t", " ")
                if ":" in text or "-" in text:
                    raise InputError(
                        f"{self.name} holds sequences or utilities, not plain baskets. "
                        "Use SPMF's transaction format."
                    )
                yield text
