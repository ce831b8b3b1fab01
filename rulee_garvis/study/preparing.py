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
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.engine.taxonomy import Taxonomy, attach
from rulee_garvis.formats import ReadOptions, add_taxonomy, interpret, preview, read_taxonomy
from rulee_garvis.formats.rules import NeedsBasketCountError, import_rules
from rulee_garvis.study.contents import Contents, DataRecord, Generalizing
from rulee_garvis.study.uploads import Upload, Uploads, file_name

_MAX_TAXONOMY_BYTES = 256 * 2**20


def read_data(
    contents: Contents, progress: Progress, *, uploads: Uploads, upload: Upload, options: ReadOptions
) -> Contents:
    """A new file that has rows but gives no baskets is left pending, for the user to correct the options."""
    if not uploads.has(upload):
        raise InputError(f"{upload.name} is not on this machine. Load the file again to read it another way.")
    path, recipe = uploads.path(upload), contents.recipe
    try:
        reading = interpret(path, options, _taxonomy(contents), progress)
    except InputError as error:
        top = preview(path, options)
        if len(top.rows) <= top.data_start or (recipe.data and recipe.data.upload == upload):
            raise
        pending = DataRecord(upload, options, options, top, problem=str(error))
        return replace(contents, recipe=replace(recipe, pending_data=pending))
    record = DataRecord(upload, options, reading.options, reading.preview, reading.doubts)
    contents = replace(
        contents, baskets=reading.baskets, recipe=replace(recipe, data=record, pending_data=None)
    )
    if recipe.pending_rules and uploads.has(recipe.pending_rules):
        return read_rules(contents, progress, uploads=uploads, upload=recipe.pending_rules)
    return _with_rules_again(contents, progress)


def set_taxonomy(contents: Contents, progress: Progress, *, path: Path | None) -> Contents:
    """Put the items under the taxonomy in a file, or with no path under none."""
    progress.report("Reading the taxonomy")
    if path and path.stat().st_size > _MAX_TAXONOMY_BYTES:
        raise InputError(f"{path.name} is over {_MAX_TAXONOMY_BYTES // 2**20} MB, too large for a taxonomy.")
    taxonomy, baskets = path and read_taxonomy(path), contents.baskets
    if baskets is not None:
        n_items = baskets.nodes.n_items
        bare = Nodes.of_items(baskets.nodes.names[:n_items], baskets.nodes.keys[:n_items])
        baskets = add_taxonomy(baskets, taxonomy) if taxonomy else replace(baskets, nodes=bare)
    elif taxonomy and contents.imported is not None:
        attach(taxonomy, contents.imported.nodes)  # refuses one that matches no item
    recipe = replace(contents.recipe, taxonomy_name=path.name if path else "")
    changed = replace(
        contents, recipe=recipe, baskets=baskets, taxonomy_file=path.read_bytes() if path else None
    )
    return _with_rules_again(changed, progress)


def read_rules(
    contents: Contents, progress: Progress, *, uploads: Uploads, upload: Upload, n_baskets: int | None = None
) -> Contents:
    """A file that gives only shares is left pending, for the user to give the baskets or their number."""
    try:
        rules, notes = import_rules(
            uploads.path(upload), baskets=contents.baskets, n_baskets=n_baskets, progress=progress
        )
    except NeedsBasketCountError:
        return replace(contents, recipe=replace(contents.recipe, pending_rules=upload))
    recipe = replace(
        contents.recipe,
        mining=None,
        generalizing=None,
        imported_from=upload.name,
        pending_rules=None,
        notes=notes,
    )
    contents = replace(contents, recipe=recipe, imported=replace(rules, baskets=None))
    if contents.baskets is None and contents.taxonomy_file:
        return _with_rules_again(contents, progress)
    return replace(contents, rules=rules)


def mine_rules(contents: Contents, progress: Progress, *, settings: MiningSettings) -> Contents:
    if contents.baskets is None:
        raise InputError("Mining needs baskets. Load them in the Data step.")
    recipe = replace(contents.recipe, mining=settings, generalizing=None, imported_from="", notes=())
    return replace(contents, recipe=recipe, imported=None, rules=mine(contents.baskets, settings, progress))


def generalize_rules(contents: Contents, progress: Progress, *, how: Generalizing | None) -> Contents:
    """Starts from the rules as they were mined or imported, and with ``how`` of None goes back to those."""
    if contents.rules is None:
        raise InputError("There are no rules to generalize. Mine or import some first.")
    specific = contents.rules.sources.specific if contents.rules.sources else contents.rules
    rules = generalize(specific, **asdict(how), progress=progress) if how else specific
    return replace(contents, recipe=replace(contents.recipe, generalizing=how), rules=rules)


def forget_pending(contents: Contents, _progress: Progress) -> Contents:
    return replace(contents, recipe=replace(contents.recipe, pending_data=None, pending_rules=None))


def _with_rules_again(contents: Contents, progress: Progress) -> Contents:
    """Follow the recipe on changed data. If it no longer works, the data is kept and a note says why."""
    recipe, baskets, rules = contents.recipe, contents.baskets, None
    notes: tuple[str, ...] = ()
    try:
        if contents.imported is not None:
            rules = carried_over(contents.imported, baskets, _taxonomy(contents), progress)
            lost = len(contents.imported) - len(rules)
            notes = (f"Imported rules left out, since the data lacks one of their items: {lost:,}.",) * bool(
                lost
            )
        elif recipe.mining and baskets is not None:
            rules = mine(baskets, recipe.mining, progress)
    except InputError as error:
        notes = (f"The rules could not be made again on this data. {error}",)
    how = recipe.generalizing if rules is not None and rules.baskets and rules.nodes.has_taxonomy else None
    if rules is not None and how:
        rules = generalize(rules, **asdict(how), progress=progress)
    return replace(contents, recipe=replace(recipe, generalizing=how, notes=notes), rules=rules)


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
