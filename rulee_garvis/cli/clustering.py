"""PAR-COM as the ``cluster`` command runs and lists it."""

from typing import Any

import numpy as np

from rulee_garvis.cli.options import CLUSTERING, Given, flag
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.parcom import Clusters, parcom, parcom_suggest
from rulee_garvis.engine.parcom.settings import ClusterSettings
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet


class Clustering:
    """Checks the options when it is made, so that a slip is refused before any long work."""

    def __init__(self, given: Given) -> None:
        self._typed = typed = CLUSTERING.pick(given)
        self._suggest, self._shown_only = typed.pop("suggest", False), typed.pop("shown_only", False)
        if self._suggest:
            for name in sorted(typed.keys() & {"algorithm", "similarity", "k"}):
                raise InputError(f"--suggest chooses {flag(name)} itself. Leave one of them out.")
        elif "min_coverage" in typed:
            raise InputError("--min-coverage has no effect without --suggest. Add that.")
        settings = {name: value for name, value in typed.items() if name != "min_coverage"}
        ClusterSettings(k=settings.pop("k", 1), **settings)

    def run(self, rules: RuleSet, progress: Progress) -> Clusters:
        if not len(rules):
            raise InputError("There are no rules to cluster. Lower the thresholds, or widen the query.")
        if self._suggest:
            return parcom_suggest(rules, **self._typed, progress=progress)
        return parcom(rules, **self._typed, progress=progress)

    @staticmethod
    def describe(found: Clusters) -> str:
        used = found.settings
        return (
            f"Clustered with --algorithm {used.algorithm} --similarity {used.similarity} --k {used.k}, "
            f"ranked by {used.measure}: reduction {found.reduction:.1%}, "
            f"top coverage {found.top_coverage:.1%}, next coverage {found.next_coverage:.1%}.\n"
            + found.summary
        )

    def listing(self, found: Clusters) -> tuple[RuleSet, dict[str, Any]]:
        """The rules cluster by cluster, those to read first, with columns that say where each belongs."""
        clusters = found.shown if self._shown_only else found.sizes.index
        rows = np.concatenate([found.rows_of(cluster) for cluster in clusters])
        return found.rules.take(rows), {name: column[rows] for name, column in found.membership.items()}
