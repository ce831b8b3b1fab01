"""A study's data and rules, with a record of how they were made."""

import uuid
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.mining import MiningSettings
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.formats import Preview, ReadOptions
from rulee_garvis.study import packing
from rulee_garvis.study.file import Transaction
from rulee_garvis.study.memo import Memo
from rulee_garvis.study.uploads import Upload


@dataclass(frozen=True)
class DataRecord:
    """A basket file and how it was read."""

    upload: Upload
    chosen: ReadOptions  # what the user set
    settled: ReadOptions  # the same with every guess filled in
    preview: Preview
    doubts: tuple[str, ...] = ()
    problem: str = ""  # why it gave no baskets


@dataclass(frozen=True)
class Generalizing:
    side: Literal["lhs", "rhs", "both"] = "lhs"
    measure: Literal["support", "confidence"] = "support"
    gain: float = 0.0


@dataclass(frozen=True)
class Recipe:
    """Enough to make the rules again."""

    data: DataRecord | None = None
    taxonomy_name: str = ""
    mining: MiningSettings | None = None
    imported_from: str = ""
    generalizing: Generalizing | None = None
    notes: tuple[str, ...] = ()  # what importing or recounting left out
    # Files that cannot be used until the user says more. Meanwhile the study is as it was.
    pending_data: DataRecord | None = None
    pending_rules: Upload | None = None

    @property
    def uploads(self) -> list[Upload]:
        files = [record and record.upload for record in (self.data, self.pending_data)]
        return [upload for upload in (*files, self.pending_rules) if upload]


@dataclass(frozen=True, eq=False)
class Contents:
    """Never changed in place: a request works on one consistent version, whatever a job does meanwhile."""

    recipe: Recipe = Recipe()
    baskets: Baskets | None = None
    taxonomy_file: bytes | None = None
    imported: RuleSet | None = None  # as the rule file gave them, to be recounted when the data changes
    rules: RuleSet | None = None
    new_rows: IntArray | None = None  # the rules that the version before lacked; None for the first
    stamp: str = field(default_factory=lambda: uuid.uuid4().hex, init=False)
    # Results that hold for as long as this version does: masks, and ones that take tens of MB.
    small: Memo = field(default_factory=partial(Memo, 128), init=False)
    large: Memo = field(default_factory=partial(Memo, 16), init=False)

    @property
    def nodes(self) -> Nodes:
        holder = self.rules if self.baskets is None else self.baskets
        return Nodes.of_items([]) if holder is None else holder.nodes

    def following(self, earlier: "Contents") -> "Contents":
        """These contents, knowing which of their rules ``earlier`` lacked."""
        if self.rules is earlier.rules:
            return self
        if self.rules is None or earlier.rules is None:
            return replace(self, new_rows=None)
        return replace(
            self, new_rows=np.flatnonzero(earlier.rules.find_fingerprints(self.rules.fingerprints) < 0)
        )


def load_contents(stored: Transaction) -> Contents:
    baskets = packing.load_baskets(stored)
    rules = packing.load_rules(stored, "rules", baskets)
    return Contents(
        stored.setting("recipe", Recipe) or Recipe(),
        baskets,
        stored.part("taxonomy"),
        packing.load_rules(stored, "imported", None),
        rules,
        packing.load_rows(stored, "new_rows", 0 if rules is None else len(rules)),
    )


def save_contents(saving: Transaction, contents: Contents, saved: Contents) -> None:
    """Write the parts of ``contents`` that differ from ``saved``."""
    saving.set_setting("recipe", contents.recipe)
    if contents.baskets is not saved.baskets:
        packing.save_baskets(saving, contents.baskets)
    if contents.taxonomy_file is not saved.taxonomy_file:
        saving.set_part("taxonomy", contents.taxonomy_file)
    if contents.imported is not saved.imported:
        packing.save_rules(saving, "imported", contents.imported)
    if contents.rules is not saved.rules:
        packing.save_rules(saving, "rules", contents.rules)
    if contents.new_rows is not saved.new_rows:
        packing.save_rows(saving, "new_rows", contents.new_rows)
