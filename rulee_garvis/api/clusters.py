"""PAR-COM, with a result that a notebook can show and write out."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from os import PathLike
from typing import ParamSpec

import pandas as pd

from rulee_garvis.api.checks import checked
from rulee_garvis.engine import frames
from rulee_garvis.engine import parcom as method
from rulee_garvis.engine.notebook import SHOWN_ROWS, html_table

Arguments = ParamSpec("Arguments")


class Clusters(method.Clusters):
    """Every rule's cluster, and the few clusters worth reading."""

    def _repr_html_(self) -> str:
        return html_table(self.summary, self.to_frame().head(SHOWN_ROWS), len(self))

    @checked
    def rules_frame(self, measures: str | Sequence[str] | None = None) -> pd.DataFrame:
        """One row a rule, as in ``Rules.to_frame``, with the columns cluster, shown and top."""
        return frames.to_frame(self.rules, measures, self.membership)

    @checked
    def write(
        self,
        path: str | PathLike[str],
        *,
        measures: str | Sequence[str] | None = None,
        format: str | None = None,
    ) -> None:
        """Write every rule, as ``Rules.write`` does, with the columns cluster, shown and top."""
        from rulee_garvis.formats.rules import write_rules

        write_rules(self.rules, path, format=format, measures=measures, extra=self.membership)


def _public(function: Callable[Arguments, method.Clusters]) -> Callable[Arguments, Clusters]:
    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Clusters:
        found = function(*arguments, **options)
        return Clusters(**{part.name: getattr(found, part.name) for part in fields(found) if part.init})

    return checked(call)


parcom = _public(method.parcom)
parcom_suggest = _public(method.parcom_suggest)
parcom_sweep = checked(method.parcom_sweep)
