"""Taxonomies from child-parent pairs, tables of levels and product tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Nodes, fold, tidy
from rulee_garvis.engine.taxonomy import Taxonomy, missed_items
from rulee_garvis.formats.columns import Column, Table, as_text, group_rows
from rulee_garvis.formats.findings import Findings, some
from rulee_garvis.formats.headings import is_known, names_a_code, names_a_name, role, with_role, words
from rulee_garvis.formats.opening import Data, open_source
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.sources import Source
from rulee_garvis.formats.tables import (
    Head,
    count_known_headings,
    divide,
    read_table,
    title_candidates,
    trimmed_rows,
)
from rulee_garvis.formats.values import holds_dates, holds_flags, holds_numbers

TaxonomyData = Data | Mapping[Any, Any] | Taxonomy
_RANKS = {"subcategory": 0, "aisle": 1, "category": 1, "department": 2, "dept": 2}
_FACETS = {"brand", "supplier", "manufacturer", "vendor", "type", "marke", "marque", "marca"}
_ARROWS = {">", "<", "->", "=>", "→", "-", "=", "/"}  # between names, as in "dairy > milk"
_MISSED = "Items that the taxonomy gives no category"


def read_taxonomy(
    source: TaxonomyData,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Taxonomy:
    """Read a taxonomy from a file, a DataFrame or a dict of child to parent or of category to members."""
    if isinstance(source, Taxonomy):
        return source
    if isinstance(source, Mapping):
        return _of_pairs(list(_pairs_in(source)))
    opened = open_source(source, ReadOptions(sheet=sheet, separator=separator, encoding=encoding))
    if opened.findings.doubts:
        remedy = "For a taxonomy, only read_taxonomy takes it; otherwise save the table alone, as CSV."
        raise InputError(" ".join([*opened.findings.doubts, remedy]))
    head = _find_head(opened)
    table = read_table(opened, head)
    names_split = opened.settled.get("separator") == " " and any(len(row) != head.width for row in head.rows)
    table = {
        name: column.as_typed()
        for name, column in table.items()
        if not _ARROWS.issuperset(column.examples(2) or [""])
    }
    if len(table) < 2 or (names_split and not separator):
        raise InputError(
            f"{opened.name} has one column. A taxonomy needs child,parent pairs, or an item and its "
            "categories on each row."
        )
    return _of_table(_filled_down(table))


def add_taxonomy(baskets: Baskets, source: TaxonomyData) -> Baskets:
    """Put ``baskets`` under a taxonomy, in place of any that they had. Item ids and keys stay the same."""
    placed = baskets.with_taxonomy(taxonomy := read_taxonomy(source))
    findings = Findings(list(without_taxonomy(baskets).notes))
    if placed.nodes.has_taxonomy:
        missed = missed_items(placed.nodes)
        _refuse_another_shape(taxonomy, missed, placed.nodes.n_items - len(missed))
        findings.count(_MISSED, len(missed), missed)
    return replace(placed, notes=tuple(findings.notes))


def without_taxonomy(baskets: Baskets) -> Baskets:
    nodes = baskets.nodes
    items = Nodes.of_items(nodes.names[: nodes.n_items], nodes.keys[: nodes.n_items])
    notes = tuple(note for note in baskets.notes if not note.startswith(_MISSED))
    return replace(baskets, nodes=items, notes=notes)


def taxonomy_of_levels(item: Column, levels: Table, names: dict[str, str] | None = None) -> Taxonomy:
    """From a column of items and columns of their categories, in any order."""
    _, distinct = group_rows([item, *levels.values()])
    labels = item.cells(distinct)
    cells = {
        name: _category_names(name, levels[name].take(distinct).evenly_spelled())
        for name in _lowest_first(levels)
    }
    categories: dict[str, str] = {}
    item_parents: list[tuple[str, str]] = []
    category_parents: dict[tuple[str, str], None] = {}
    for hierarchy in _hierarchies(cells):
        # A category's id is its path from the top, so "other" under two departments is two categories.
        prefix = f"{fold(hierarchy[0])}: " if categories else ""
        named: list[dict[str, tuple[str, str]]] = [{} for _ in hierarchy]
        rows = list(zip(*(cells[name] for name in reversed(hierarchy)), strict=True))
        lowest = {}
        for row in dict.fromkeys(rows):
            path = above = ""
            for level, name in zip(reversed(named), row, strict=True):
                if name:
                    parent, path = path, f"{path} > {fold(name)}" if path else prefix + fold(name)
                    level.setdefault(path, (name, above))
                    above = name
                    if parent:
                        category_parents[path, parent] = None
            lowest[row] = path
        item_parents += [(label, lowest[row]) for label, row in zip(labels, rows, strict=True) if lowest[row]]
        for level in named:
            uses = Counter(fold(name) for name, _ in level.values())
            for path, (name, above) in sorted(level.items()):
                categories[path] = f"{name} ({above})" if uses[fold(name)] > 1 and above else name
    return Taxonomy(categories, item_parents, list(category_parents), names or {})


def _refuse_another_shape(taxonomy: Taxonomy, missed: list[str], n_placed: int) -> None:
    """Items that the file names, but not as items, show that it lists several of them to a row or a cell."""
    texts = [*taxonomy.categories.values(), *(label for label, _ in taxonomy.item_parents)]
    mentioned = {fold(part) for text in texts for part in re.split(r"[,;|]| \(", text)}
    misplaced = [name for name in missed if fold(name) in mentioned]
    if len(misplaced) > 1 and 2 * len(misplaced) >= n_placed:
        raise InputError(
            f"The taxonomy names {some(misplaced, 3)}, but not as items on rows of their own. Give each "
            "item one row, with its categories beside it."
        )


def _filled_down(table: Table) -> Table:
    """An outline names each category once, on the left, and leaves the cells below it empty."""
    filled = dict(table)
    for position, (name, column) in enumerate(table.items()):
        named = column.codes[column.filled]
        if column.blank < 0 or not column.filled[0] or holds_numbers(column) or np.any(np.diff(named) == 0):
            continue
        complete = [other.blank < 0 for other in table.values()]
        if True in complete and position < complete.index(True):
            filled[name] = replace(column, codes=named[np.cumsum(column.filled) - 1]).take(slice(None))
        elif role(name) in ("category", "parent") and 1 < len(named) == column.n_values <= len(column) / 2:
            raise InputError(
                f"Column {name!r} names each category once, with empty cells below. They may repeat it or "
                "mean no category. Fill them in, or remove those rows."
            )
    return filled


def _find_head(source: Source) -> Head:
    """A header that is taken for data does no harm, as it matches no item; so only a plain one counts."""
    rows = trimmed_rows(source)
    if source.header:
        return divide(rows, 0, True)
    starts = [start for start in title_candidates(rows) if len(rows[start]) > 1]
    heads = [divide(rows, start, True) for start in starts]
    for head in sorted(heads, key=count_known_headings, reverse=True):
        known = count_known_headings(head)
        if known > 1 or (known and all(map(set(head.headings or []).isdisjoint, head.rows))):
            return head
    return divide(rows, starts[0] if starts else 0, False)


def _of_table(table: Table) -> Taxonomy:
    parents = with_role(table, "parent")
    item, name = _item_columns({heading: table[heading] for heading in table if heading not in parents[:1]})
    names = dict(_filled_pairs(table[item], table[name])) if name else {}
    levels = {heading: column for heading, column in table.items() if heading not in (item, name)}
    if len(parents) == 1:
        return _of_pairs(_filled_pairs(table[item], table[parents[0]]), names)
    if len(table) == 2 and not name and not names_a_code(item):
        pairs = _filled_pairs(table[item], *levels.values())
        above = {fold(parent) for _, parent in pairs}
        inner = above & {fold(child) for child, parent in pairs if fold(child) != fold(parent)}
        # Under "item,category", an item may share its name with some other category by chance.
        if not any(map(is_known, table)) or len(inner) * 3 >= len(above):
            return _of_pairs(pairs)
    return taxonomy_of_levels(table[item], _levels_among(levels), names)


def _item_columns(table: Table) -> tuple[str, str | None]:
    """The column that identifies the items, and the one that gives them display names."""
    about_items = [
        name for name in table if role(name) in ("item", "child") or (is_known(name) and not role(name))
    ]
    codes = [name for name in about_items if names_a_code(name)]
    others = [name for name in table if role(name) is None] or list(table)
    item = max(codes or about_items or others, key=lambda name: table[name].n_values)
    names = [name for name in about_items if name != item and not holds_numbers(table[name])]
    if not about_items and len(table) > 2:
        twins = [name for name in table if table[name].n_values >= 0.9 * table[item].n_values]
        if len(twins) == 2 and [holds_numbers(table[name]) for name in twins] == [True, False]:
            return twins[0], twins[1]
    if not codes and not holds_numbers(table[item]):
        return item, None
    return item, min(
        names, key=lambda name: ("name" not in words(name), not names_a_name(name)), default=None
    )


def _levels_among(table: Table) -> Table:
    """Leave out prices, dates and the like, and the codes of categories that also have a name."""
    levels = {}
    for name, column in table.items():
        measure = holds_numbers(column) and not names_a_code(name) and not name.startswith("column ")
        other = role(name) in ("item", "price", "amount") or holds_dates(column) or holds_flags(column)
        if role(name) == "category" or not (measure or other):
            levels[name] = column
    if with_role(levels, "category"):  # beside named levels, a column with one value is a remark
        levels = {name: column for name, column in levels.items() if role(name) or column.n_values > 1}
    for name in [name for name in levels if names_a_code(name)]:
        code = levels[name]
        twins = [twin for twin in levels if not names_a_code(twin) and words(twin)[:1] == words(name)[:1]]
        if any(len(group_rows([code, levels[twin]])[1]) == len(code.labels) for twin in twins):
            del levels[name]
    return levels


def _lowest_first(levels: Table) -> list[str]:
    """A lower level has more categories. Where headings leave no doubt, they decide."""
    ranks = {
        name: _RANKS.get("".join(word for word in words(name) if word not in ("id", "name")))
        for name in levels
    }
    if None not in ranks.values() and len(set(ranks.values())) == len(ranks):
        return sorted(levels, key=lambda name: ranks[name] or 0)
    return sorted(levels, key=lambda name: -len({fold(text) for text in levels[name].texts if text}))


def _category_names(heading: str, column: Column) -> list[str]:
    """Bare numbers take their column's name: "aisle 61"."""
    kind = " ".join(words(heading)[:-1] if names_a_code(heading) else words(heading))
    prefix = f"{kind} " if kind and kind != "column" and holds_numbers(column) else ""
    return [prefix + tidy(text) if text else "" for text in column.cells(slice(None))]


def _hierarchies(cells: dict[str, list[str]]) -> list[list[str]]:
    """Chains of levels, lowest first. A column that cuts across the others, like brand, is its own."""
    main = with_role(cells, "category")
    chains = [main] if main else []
    for name in (name for name in cells if name not in main):
        for chain in chains:
            longer = [other for other in cells if other in chain or other == name]
            links = [link for link in pairwise(longer) if name in link]
            if all(_nests(cells[lower], cells[upper]) for lower, upper in links):
                chain[:] = longer
                break
        else:
            if not main or _FACETS.intersection(words(name)):
                chains.append([name])
    return chains


def _nests(lower: list[str], upper: list[str]) -> bool:
    parents = defaultdict(set)
    for child, parent in set(zip(lower, upper, strict=True)):
        if child and parent:
            parents[fold(child)].add(fold(parent))
    return sum(len(found) > 1 for found in parents.values()) * 4 <= len(parents)


def _filled_pairs(first: Column, second: Column) -> list[tuple[str, str]]:
    pairs = zip(first.cells(slice(None)), second.cells(slice(None)), strict=True)
    return [pair for pair in pairs if all(pair)]


def _pairs_in(mapping: Mapping[Any, Any]) -> Iterator[tuple[str, str]]:
    for key, value in mapping.items():
        if isinstance(value, Mapping | list | tuple | set | frozenset):
            yield from ((as_text(member), as_text(key)) for member in value)
            if isinstance(value, Mapping):
                yield from _pairs_in(value)
        elif as_text(value):
            yield as_text(key), as_text(value)


def _of_pairs(pairs: list[tuple[str, str]], names: dict[str, str] | None = None) -> Taxonomy:
    """A child that is also a parent is a category. One that is its own parent is an item of the same name."""
    names = names or {}
    categories: dict[str, str] = {}
    for parent, _ in Counter(parent for _, parent in pairs).most_common():
        categories.setdefault(_category_id(parent), tidy(names.get(parent, parent).rstrip("*")))
    namesakes = {fold(child) for child, parent in pairs if fold(child) == _category_id(parent)}
    item_parents, category_parents = [], []
    for child, parent in pairs:
        lower, upper = _category_id(child), _category_id(parent)
        if lower in categories and lower != upper:
            category_parents.append((lower, upper))
        if lower == upper or fold(child) not in namesakes:
            item_parents.append((child, upper))
    return Taxonomy(dict(sorted(categories.items())), item_parents, category_parents, names)


def _category_id(name: str) -> str:
    return fold(name).rstrip("*")
