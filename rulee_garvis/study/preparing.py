"""The ways to make new contents from old: reading data, a taxonomy or rules, mining and generalizing.

Whatever depends on the part that changed is made again, so a study's rules always match its data.
"""

import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.counting import count_rules
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.generalize import generalize
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.engine.taxonomy import Taxonomy, attach
from rulee_garvis.formats import Preview, ReadOptions, add_taxonomy, interpret, preview, read_taxonomy
from rulee_garvis.formats.containers import unpack
from rulee_garvis.formats.rules import NeedsBasketCountError, import_rules
from rulee_garvis.formats.taxonomy import without_taxonomy
from rulee_garvis.study.contents import Contents, DataRecord, Generalizing
from rulee_garvis.study.correcting import confirmed
from rulee_garvis.study.limits import with_start_option
from rulee_garvis.study.uploads import Upload, Uploads, file_name
from rulee_garvis.study.wording import refusing_in

FEW_BASKETS = 10  # a rule seen in fewer can have a huge lift by luck
_ENOUGH_RULES = 50
_MAX_TAXONOMY_BYTES = 256 * 2**20
_STILL_WAITING = "The rule file cannot be imported yet."


@refusing_in(with_start_option)
def read_data(
    contents: Contents, progress: Progress, *, uploads: Uploads, upload: Upload, options: ReadOptions
) -> Contents:
    """A file that has rows but gives no baskets is left pending, for the user to correct the options.

    Wrong options for the rows that are already on the screen are simply refused.
    """
    if not uploads.has(upload):
        raise InputError(f"{upload.name} is not on this machine. Load the file again to read it another way.")
    path, recipe = uploads.path(upload), contents.recipe
    try:
        contents = _with_baskets(contents, progress, uploads, upload, options)
    except InputError as error:
        top, shown = preview(path, uploads.limited(options)), recipe.data
        is_shown = shown and not recipe.pending_data and (shown.upload, shown.preview) == (upload, top)
        if is_shown or not has_rows(top):
            raise
        # Nothing on the screen mends a damaged or oversized archive, which this refuses.
        unpack(path, size_limit=uploads.size_limit, progress=progress)
        pending = DataRecord(upload, options, options, top, problem=str(error))
        return replace(contents, recipe=replace(recipe, pending_data=pending))
    contents = replace(contents, recipe=replace(contents.recipe, pending_data=None))
    return _with_waiting_rules(contents, progress, uploads)


def has_rows(top: Preview) -> bool:
    """Whether there is anything in the file that other options might make baskets of."""
    return len(top.rows) > top.data_start or len(top.sheets) > 1


def confirm_reading(contents: Contents, _progress: Progress) -> Contents:
    record = contents.recipe.data
    return replace(contents, recipe=replace(contents.recipe, data=record and confirmed(record)))


def set_taxonomy(
    contents: Contents, progress: Progress, *, path: Path | None, uploads: Uploads | None = None
) -> Contents:
    """Put the items under the taxonomy in a file, or with no path under none.

    A taxonomy can name codes, and categories can be excluded, so data that is in ``uploads`` is read again.
    """
    progress.report("Reading the taxonomy")
    if path and path.stat().st_size > _MAX_TAXONOMY_BYTES:
        raise InputError(f"{path.name} is over {_MAX_TAXONOMY_BYTES // 2**20} MB, too large for a taxonomy.")
    taxonomy, baskets, record = path and read_taxonomy(path), contents.baskets, contents.recipe.data
    recipe = replace(contents.recipe, taxonomy_name=path.name if path else "")
    contents = replace(contents, recipe=recipe, taxonomy_file=path.read_bytes() if path else None)
    if record and uploads and uploads.has(record.upload):
        contents = _with_baskets(contents, progress, uploads, record.upload, record.chosen)
        return _with_waiting_rules(contents, progress, uploads)
    if baskets is not None:
        baskets = add_taxonomy(baskets, taxonomy) if taxonomy else without_taxonomy(baskets)
    elif taxonomy and contents.imported is not None:
        attach(taxonomy, contents.imported.nodes)  # refuses one that matches no item
    return _with_rules_again(replace(contents, baskets=baskets), progress)


@refusing_in(with_start_option)
def read_rules(
    contents: Contents, progress: Progress, *, uploads: Uploads, upload: Upload, n_baskets: int | None = None
) -> Contents:
    """A file that gives only shares is left pending, for the user to give the baskets or their number."""
    if not uploads.has(upload):
        raise InputError(f"{upload.name} is not on this machine. Choose the rule file again.")
    try:
        imported, notes = import_rules(
            uploads.path(upload),
            baskets=contents.baskets,
            n_baskets=n_baskets,
            options=uploads.limited(),
            progress=progress,
        )
    except NeedsBasketCountError:
        if n_baskets is not None:
            raise
        return replace(contents, recipe=replace(contents.recipe, pending_rules=upload))
    rules = imported
    if contents.baskets is None and contents.taxonomy_file:
        rules = carried_over(imported, None, _taxonomy(contents), progress)
        notes += _lost(imported, rules)
    recipe = replace(
        contents.recipe,
        mining=None,
        generalizing=None,
        imported_from=upload.name,
        pending_rules=None,
        notes=notes,
    )
    return replace(contents, recipe=recipe, imported=replace(imported, baskets=None), rules=rules)


def mine_rules(contents: Contents, progress: Progress, *, settings: MiningSettings) -> Contents:
    if contents.baskets is None:
        raise InputError("Mining needs baskets. Load them in the Data step.")
    recipe = replace(
        contents.recipe, mining=settings, generalizing=None, imported_from="", pending_rules=None, notes=()
    )
    return replace(contents, recipe=recipe, imported=None, rules=mine(contents.baskets, settings, progress))


def mine_first_rules(contents: Contents, progress: Progress, *, settings: MiningSettings) -> Contents:
    """As ``mine_rules``, but rules seen in a handful of baskets are left out if enough others remain."""
    mined = mine_rules(contents, progress, settings=settings)
    rules = mined.rules
    if rules is None or not _ENOUGH_RULES <= np.count_nonzero(rules.count >= FEW_BASKETS) < len(rules):
        return mined
    mined = mine_rules(contents, progress, settings=replace(settings, about=None, min_count=FEW_BASKETS))
    note = f"Rules seen in fewer than {FEW_BASKETS} baskets were left out, since luck alone gives many such."
    return replace(mined, recipe=replace(mined.recipe, notes=(note,)))


def generalize_rules(contents: Contents, progress: Progress, *, how: Generalizing | None) -> Contents:
    """Starts from the rules as they were mined or imported, and with ``how`` of None goes back to those."""
    if contents.rules is None:
        raise InputError("There are no rules to generalize. Mine or import some first.")
    specific = contents.rules.sources.specific if contents.rules.sources else contents.rules
    rules = generalize(specific, **asdict(how), progress=progress) if how else specific
    return replace(contents, recipe=replace(contents.recipe, generalizing=how), rules=rules)


def forget_pending_data(contents: Contents, _progress: Progress) -> Contents:
    return replace(contents, recipe=replace(contents.recipe, pending_data=None))


def forget_pending_rules(contents: Contents, _progress: Progress) -> Contents:
    notes = tuple(note for note in contents.recipe.notes if not note.startswith(_STILL_WAITING))
    return replace(contents, recipe=replace(contents.recipe, pending_rules=None, notes=notes))


def _with_baskets(
    contents: Contents, progress: Progress, uploads: Uploads, upload: Upload, options: ReadOptions
) -> Contents:
    path, limited = uploads.path(upload), uploads.limited(options)
    # An item that was excluded last month need not be sold this month.
    reading = interpret(path, limited, _taxonomy(contents), progress, may_lack_excluded=True)
    settled = replace(reading.options, size_limit=options.size_limit)
    record = DataRecord(upload, options, settled, reading.preview, reading.doubts)
    return replace(contents, baskets=reading.baskets, recipe=replace(contents.recipe, data=record))


def _with_waiting_rules(contents: Contents, progress: Progress, uploads: Uploads) -> Contents:
    """Import the rule file that waits for baskets. If these do not fit it, they stay, to be corrected."""
    waiting = contents.recipe.pending_rules
    if waiting is None:
        return _with_rules_again(contents, progress)
    try:
        return read_rules(contents, progress, uploads=uploads, upload=waiting)
    except InputError as error:
        contents = _with_rules_again(contents, progress)
        notes = (*contents.recipe.notes, f"{_STILL_WAITING} {error}")
        return replace(contents, recipe=replace(contents.recipe, notes=notes))


def _with_rules_again(contents: Contents, progress: Progress) -> Contents:
    """Follow the recipe on changed data. If it no longer works, the data is kept and a note says why."""
    recipe, baskets, rules, how = contents.recipe, contents.baskets, None, None
    notes: tuple[str, ...] = ()
    has_levels = baskets is not None and baskets.nodes.has_taxonomy
    if recipe.mining and recipe.mining.all_levels and not has_levels:
        recipe = replace(recipe, mining=replace(recipe.mining, all_levels=False, min_interest=None))
    try:
        if contents.imported is not None:
            rules = carried_over(contents.imported, baskets, _taxonomy(contents), progress)
            notes = _lost(contents.imported, rules)
        elif recipe.mining and baskets is not None:
            rules = mine(baskets, recipe.mining, progress)
        if rules is not None and recipe.generalizing and has_levels:
            rules = generalize(rules, **asdict(recipe.generalizing), progress=progress)
            how = recipe.generalizing
    except InputError as error:
        failed = "made again on this data" if rules is None else "generalized again"
        notes += (f"The rules could not be {failed}. {error}",)
    return replace(contents, recipe=replace(recipe, generalizing=how, notes=notes), rules=rules)


def _lost(imported: RuleSet, kept: RuleSet) -> tuple[str, ...]:
    lost = len(imported) - len(kept)
    return (f"Imported rules left out, since the data lacks one of their items: {lost:,}.",) if lost else ()


def carried_over(
    imported: RuleSet, baskets: Baskets | None, taxonomy: Taxonomy | None, progress: Progress
) -> RuleSet:
    """Imported rules over the study's own nodes, and counted in its baskets if it has any."""
    own = imported.nodes
    nodes = baskets.nodes if baskets is not None else attach(taxonomy, own) if taxonomy else own
    matches = [
        nodes.id_of_key.get(key, nodes.find(name)) for key, name in zip(own.keys, own.names, strict=True)
    ]
    translation = Ragged.from_lists([] if match is None else [match] for match in matches)
    lhs, rhs = imported.lhs.through(translation), imported.rhs.through(translation)
    whole = np.flatnonzero(lhs.union(rhs).lengths == imported.lengths)
    lhs, rhs = lhs.take(whole), rhs.take(whole)
    if baskets is None:
        return replace(imported.take(whole), nodes=nodes, lhs=lhs, rhs=rhs, selection=None)
    was = imported.thresholds
    min_count = max(1, was.min_count * len(baskets) // imported.n_baskets)  # the same support
    thresholds = replace(was, min_count=min_count, n_nodes=max(was.n_nodes, nodes.n_items))
    return count_rules(baskets, lhs, rhs, thresholds, progress)


def _taxonomy(contents: Contents) -> Taxonomy | None:
    if contents.taxonomy_file is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / file_name(contents.recipe.taxonomy_name)
        path.write_bytes(contents.taxonomy_file)
        return read_taxonomy(path)
