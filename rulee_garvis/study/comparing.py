"""Recounting a study's rules on a second file, or in groups of its own baskets."""

import hashlib
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Literal

import numpy as np

from rulee_garvis.engine.arrays import FloatArray, IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.evidence import groups
from rulee_garvis.engine.evidence.compare import (
    VERDICTS,
    Comparison,
    compare,
    compare_each_group,
    compare_groups,
    own_baskets,
)
from rulee_garvis.engine.measures import ranking, values
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats import ReadOptions
from rulee_garvis.formats.rules import is_rule_file, write_rules
from rulee_garvis.study import correcting, packing, preparing
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.contents import Contents, Recipe
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.file import DamagedError, StudyFile, is_study_file
from rulee_garvis.study.findings import Findings
from rulee_garvis.study.jobs import Job
from rulee_garvis.study.memo import Memo
from rulee_garvis.study.scope import Scope
from rulee_garvis.study.study import Study
from rulee_garvis.study.uploads import Upload, Uploads

OVERVIEW_RULES = 20
_FEW_SHARED = 0.5  # of the second file's items
_LOPSIDED = 0.9  # of the baskets in one group
# Up to these sizes a comparison is made while the page waits; past them it is a job.
_QUICK_RULES = 30_000
_QUICK_BASKETS = 200_000
# The table's columns, by name: a measure, and which of the two counts it is taken from.
FIGURES = {
    f"{measure}_{side}": (measure, side) for measure in ("confidence", "lift") for side in ("before", "after")
}

Base = Literal["focus", "interesting"]


@dataclass(frozen=True)
class SecondRecord:
    name: str
    doubts: tuple[str, ...]
    study_options: ReadOptions | None  # how the study's own file was being read at the time


@dataclass(frozen=True, eq=False)
class Second:
    """The second file, as it was read."""

    record: SecondRecord
    baskets: Baskets


@dataclass(frozen=True)
class Question:
    base: Base = "focus"
    by: str = ""  # a grouping's name, or nothing for the second file
    group: str = ""  # nothing for an overview of every group
    against: str = ""  # nothing for all the other groups

    @property
    def is_overview(self) -> bool:
        return bool(self.by and not self.group)


@dataclass(frozen=True, eq=False)
class Answer:
    """Row ``i`` of the comparison is place ``i`` of the excerpt."""

    excerpt: Excerpt
    comparison: Comparison
    _orders: Memo = field(default_factory=partial(Memo, 2), init=False)

    def __getitem__(self, column: str) -> FloatArray:
        if column == "p_adjusted":
            return self.comparison.p_adjusted
        if column == "outcome":
            return np.asarray(self.comparison.verdicts.codes, np.float64)
        if column not in FIGURES:
            raise InputError(f"A comparison has no column {column!r}.")
        measure, side = FIGURES[column]
        return values(getattr(self.comparison, side), measure)

    def places(self, verdict: str = "", column: str = "", descending: bool = False) -> IntArray:
        """The rules with one verdict, or all, in the order of a column or else the clearest change first."""

        def ordered() -> IntArray:
            codes = self.comparison.verdicts.codes
            kept = np.flatnonzero(codes == VERDICTS.index(verdict) if verdict in VERDICTS else codes >= 0)
            unconfirmed = codes >= VERDICTS.index("too few baskets")
            keys = self[column] if column else self.comparison.p_value + unconfirmed
            return kept[ranking(keys[kept], descending)]

        return self._orders.get((verdict, column, descending), ordered)

    def write(self, verdict: str, destination: IO[bytes], file_format: str) -> None:
        places = self.places(verdict)
        rules, extra = self.excerpt.take(places).to_rule_set(), self.comparison.columns(places)
        # Read back as a rule file, a column named p_adjusted would be taken for the measure.
        extra |= {"change_p_value": extra.pop("p_value"), "change_p_adjusted": extra.pop("p_adjusted")}
        write_rules(rules, destination, format=file_format, measures=[], extra=extra)


# The second file


def receive_second(study: Study, name: str, stream: IO[bytes]) -> Job:
    """Read a file as the study's own was read. Its baskets are kept beside the study; the file is not."""
    upload = study.uploads.receive(name, stream)

    def work(progress: Progress) -> None:
        try:
            _keep(study, _read(study, upload, progress), upload, progress)
        finally:
            study.uploads.discard(upload)

    try:
        path = study.uploads.path(upload)
        if is_study_file(path) or is_rule_file(path):
            raise InputError(f"{upload.name} holds rules or a whole study. Choose a file of baskets.")
        return study.start(f"Reading {upload.name}", work)
    except InputError:
        study.uploads.discard(upload)
        raise


def _read(study: Study, upload: Upload, progress: Progress) -> Second:
    own = study.contents
    options, notes = _options(own, study.uploads, upload)
    blank = Contents(Recipe(taxonomy_name=own.recipe.taxonomy_name), taxonomy_file=own.taxonomy_file)
    read = preparing.read_data(blank, progress, uploads=study.uploads, upload=upload, options=options)
    if read.baskets is None or read.recipe.data is None:
        cause = read.recipe.pending_data and read.recipe.pending_data.problem
        raise InputError(f"{upload.name} cannot be read the way that the study’s own file was. {cause}")
    if own.nodes.id_of_key.keys().isdisjoint(read.baskets.nodes.keys[: read.baskets.nodes.n_items]):
        raise InputError(
            f"{upload.name} shares no item with this study: it has {read.baskets.nodes.names[:3]}. "
            "Choose a file with the same items, laid out like the study’s own."
        )
    chosen = own.recipe.data.chosen if own.recipe.data else None
    record = SecondRecord(upload.name, read.recipe.data.doubts, chosen)
    return Second(record, replace(read.baskets, notes=(*notes, *read.baskets.notes)))


def _options(own: Contents, uploads: Uploads, upload: Upload) -> tuple[ReadOptions, list[str]]:
    record = own.recipe.data
    if record is None or own.baskets is None:
        return ReadOptions(), []
    if record.settled.layout == "lines" and not record.doubts:
        # Guessed afresh, the second file might be keyed by another column, and no item would match.
        roles = {name: getattr(record.settled, name) for name in ("layout", "basket", "item", "item_name")}
        record = replace(record, chosen=replace(record.chosen, **roles))
    options = correcting.for_next_file(record, uploads, upload)
    dated = [name for name, _ in options.where if name in own.baskets.attributes.select_dtypes("datetime")]
    notes = [f"The study’s restriction on {name} was not applied to this file." for name in dated]
    if record.chosen.where and not options.where:
        notes.append("This file has other columns, so the study’s restriction of baskets was not applied.")
    return replace(options, where=tuple(pair for pair in options.where if pair[0] not in dated)), notes


def _second_path(study: Study) -> Path:
    return study.uploads.folder / "second.sqlite"  # tidying clears only the folders here


def _keep(study: Study, second: Second, upload: Upload, progress: Progress) -> None:
    progress.report("Saving", 1.0)
    draft = study.uploads.path(upload).with_name(upload.folder)
    with StudyFile.create(draft).writing() as saving:
        saving.set_setting("second", second.record)
        packing.save_baskets(saving, second.baskets)
    progress.check()
    draft.replace(_second_path(study))


def second_file(desk: Desk) -> Second | None:
    path = _second_path(desk.study)
    if not path.is_file():
        return None

    def load() -> Second:
        with StudyFile(path, "The copy of the second file").reading() as stored:
            record, baskets = stored.setting("second", SecondRecord), packing.load_baskets(stored)
            if record is None or baskets is None:
                raise DamagedError("it has no baskets")
        return Second(record, baskets)

    status = path.stat()
    return _memo(desk, "second", 1).get((status.st_ino, status.st_mtime_ns), load)


def cautions(desk: Desk, second: Second) -> list[str]:
    """What could make a comparison with the second file mislead."""
    rules, data = desk.rules, desk.contents.recipe.data
    # A doubt ends with the option that settles it, and a second file has none of its own.
    found = [
        f"{second.record.name} may have been read wrongly. {doubt.rpartition(' Set ')[0] or doubt} "
        "If so, lay it out like the study’s own file and choose it again."
        for doubt in second.record.doubts
    ]
    if second.record.study_options != (data and data.chosen):
        found.append("The study’s own file is now read another way. Choose the second file again to match.")
    theirs = second.baskets.nodes
    shared = sum(key in rules.nodes.id_of_key for key in theirs.keys[: theirs.n_items])
    # Rules that came without their baskets know only the items that they name.
    if rules.baskets is not None and shared < _FEW_SHARED * theirs.n_items:
        found.append(
            f"This study has only {shared:,} of the second file’s {theirs.n_items:,} items. If the file is "
            "from another source, or names its items differently, the verdicts say little about the rules."
        )
    used = np.zeros(len(rules.nodes), bool)
    used[rules.lhs.values] = used[rules.rhs.values] = True
    items = [rules.nodes[item] for item in np.flatnonzero(used[: rules.nodes.n_items]).tolist()]
    if lacking := [item.name for item in items if item.key not in theirs.id_of_key]:
        found.append(
            f"The second file lacks {len(lacking):,} of the rules’ {len(items):,} items, such as "
            f"{', '.join(lacking[:3])}. If they were renamed, their rules only seem to be absent."
        )
    return found


# Comparing


def rules_of(desk: Desk, base: Base) -> Excerpt:
    """The interesting rules are those of any reviewer, as in Results."""
    return desk.excerpt(Scope()) if base == "focus" else desk.loose(Findings.of(desk.study).backed)


def groupings(desk: Desk) -> dict[str, groups.Grouping]:
    """The ways to split the study's baskets, by name."""
    baskets = desk.contents.baskets
    if baskets is None:
        return {}
    return desk.contents.small.get("groupings", lambda: {way.name: way for way in groups.groupings(baskets)})


def usual_grouping(desk: Desk) -> str:
    """The one to show first: by month, or else the fewest groups, unless nearly all is in one of them."""
    ways = groupings(desk)

    def rank(name: str) -> tuple[bool, bool, int]:
        sizes = np.bincount(ways[name].codes + 1)[1:]
        return bool(sizes.max() > _LOPSIDED * sizes.sum()), not name.endswith("(month)"), len(sizes)

    return desk.contents.small.get("usual grouping", lambda: min(ways, key=rank, default=""))


def grouping(desk: Desk, name: str) -> groups.Grouping:
    return groupings(desk).get(name) or groups.find_grouping(own_baskets(desk.rules), name)


def overview(desk: Desk, question: Question) -> tuple[Excerpt, dict[str, Comparison]]:
    """The rules least likely to be chance, and how they fare in each group against the rest."""
    shown = rules_of(desk, question.base).sorted_by("fisher_p").take(slice(OVERVIEW_RULES))
    return shown, in_each_group(desk, shown, question.by)


def in_each_group(desk: Desk, excerpt: Excerpt, by: str) -> dict[str, Comparison]:
    work = partial(compare_each_group, excerpt.to_rule_set(), grouping(desk, by))
    return _memo(desk, "overviews", 4).get((by, _digest(excerpt)), work)


def largest_groups(by_group: dict[str, Comparison], most: int) -> dict[str, Comparison]:
    """Still in their own order."""
    largest = set(sorted(by_group, key=lambda label: -by_group[label].after.n_baskets)[:most])
    return {label: found for label, found in by_group.items() if label in largest}


def verdicts_in_words(by_group: dict[str, Comparison], place: int) -> str:
    """How one rule fared over all the groups."""
    counts = Counter(str(found.verdicts[place]) for found in by_group.values())
    if counts["held"] == len(by_group):
        return "Held in every group."
    parts = [f"{name} in\N{NO-BREAK SPACE}{counts[name]:,}" for name in VERDICTS if counts[name]]
    return ", ".join(parts).replace("only here in", "found only in").capitalize() + "."


def answer(desk: Desk, question: Question) -> Answer | None:
    """None if it is too much work to wait for, and ``start`` has not done it."""
    excerpt, second = rules_of(desk, question.base), _second_for(desk, question)
    n_baskets = len(second.baskets) if second else desk.rules.n_baskets
    if len(excerpt) <= _QUICK_RULES and n_baskets <= _QUICK_BASKETS:
        return _answer(desk, question, Progress())
    ready: Answer | None = _memo(desk, "answers", 3).peek(_key(question, excerpt, second))
    return ready


def stamp(desk: Desk, question: Question) -> str:
    """Changes whenever what there is to show for a question does."""
    excerpt, second = rules_of(desk, question.base), None if question.by else second_file(desk)
    waits = bool(second or question.group) and answer(desk, question) is None
    return str(hash((_key(question, excerpt, second), waits, waits and desk.study.busy)))


def start(desk: Desk, question: Question) -> Job:
    return desk.study.start("Comparing", partial(_answer, desk, question))


def _answer(desk: Desk, question: Question, progress: Progress) -> Answer:
    excerpt, second = rules_of(desk, question.base), _second_for(desk, question)

    def work() -> Answer:
        rules = excerpt.to_rule_set()
        if second:
            return Answer(excerpt, compare(rules, second.baskets, progress))
        way = grouping(desk, question.by)
        return Answer(excerpt, compare_groups(rules, way, question.group, question.against or None, progress))

    return _memo(desk, "answers", 3).get(_key(question, excerpt, second), work)


def _second_for(desk: Desk, question: Question) -> Second | None:
    second = None if question.by else second_file(desk)
    if second is None and not question.by:
        raise InputError("Choose a second file first.")
    return second


def _key(question: Question, excerpt: Excerpt, second: Second | None) -> Hashable:
    return question, _digest(excerpt), second


def _digest(excerpt: Excerpt) -> bytes:
    """Tells which rules these are, so that an answer outlives the changes that leave them as they were."""
    return hashlib.sha256(excerpt.columns.rules.fingerprints[excerpt.rows].tobytes()).digest()


def _memo(desk: Desk, name: str, size: int) -> Memo:
    """A cache of its own, which other steps' results do not crowd out."""
    return desk.contents.small.get(("comparing", name), partial(Memo, size))
