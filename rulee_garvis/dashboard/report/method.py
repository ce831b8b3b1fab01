"""The data and settings behind a study's rules, in words and as a script that makes the rules again."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

from rulee_garvis.dashboard.words import counted, percent
from rulee_garvis.formats import ReadOptions
from rulee_garvis.study import clustering
from rulee_garvis.study.contents import Recipe
from rulee_garvis.study.desk import Desk

_SIDES = {"lhs": "the left side", "rhs": "the right side", "both": "both sides"}
_ALWAYS_STATED = ("min_confidence", "max_length", "max_rhs")


def facts(desk: Desk) -> list[tuple[str, list[str]]]:
    """Headings, each with its lines."""
    contents, recipe = desk.contents, desk.contents.recipe
    data = [f"{counted(desk.rules.n_baskets, 'basket')} of {counted(contents.nodes.n_items, 'item')}."]
    if recipe.data and contents.baskets is not None:
        data = [f"{recipe.data.upload.name}: {data[0]}", *contents.baskets.notes]
    n_categories = len(contents.nodes) - contents.nodes.n_items
    taxonomy = (
        f"{recipe.taxonomy_name or 'From the data'}: {counted(n_categories, 'category', 'categories')}."
    )
    unanswered = desk.filtered.problems
    found = {
        "Data": data,
        "Taxonomy": [taxonomy] if n_categories else [],
        "Rules": [*_making(desk), *recipe.notes],
        "Focus": [f"{each}{' (could not be applied)' * (each in unanswered)}" for each in desk.focus.filters],
        "Clusters": list(_clustering(desk)),
    }
    return [(heading, lines) for heading, lines in found.items() if lines]


def _making(desk: Desk) -> Iterator[str]:
    recipe, rules, search = desk.contents.recipe, desk.rules, desk.rules.thresholds
    if recipe.imported_from:
        recounted = "" if rules.baskets is None else ", and counted in the data"
        yield f"Imported from {recipe.imported_from}{recounted}."
    elif recipe.mining:
        yield (
            f"Mined with a support of at least {counted(search.min_count, 'basket')} "
            f"({percent(search.min_count / rules.n_baskets)}), a confidence of at least "
            f"{100 * search.min_confidence:g}%, and up to {search.max_length} items in a rule, "
            f"{search.max_rhs} of them on the right."
        )
    if how := recipe.generalizing:
        yield f"Generalized on {_SIDES[how.side]}, by {how.measure}, with a gain of {how.gain:g}."


def _clustering(desk: Desk) -> Iterator[str]:
    if any(entry.origin == "cluster" for entry in desk.queue.values()):
        choice = asdict(clustering.trail(desk).plan.choice)
        settings = (
            f"{name} {'chosen to suit' if value is None else value}" for name, value in choice.items()
        )
        yield f"PAR-COM, as last set: {', '.join(settings)}."


def script(recipe: Recipe) -> str:
    """Python that gives the same rules when it is run beside the study's files."""
    lines = ["import rulee_garvis as rg", ""]
    if recipe.data:
        options = _changed(recipe.data.settled, ReadOptions())
        taxonomy = {"taxonomy": recipe.taxonomy_name} if recipe.taxonomy_name else {}
        lines.append(_call("baskets = rg.read_baskets", [repr(recipe.data.upload.name)], taxonomy | options))
    if recipe.imported_from:
        sources = [repr(recipe.imported_from), *(["baskets=baskets"] if recipe.data else [])]
        lines.append(_call("rules = rg.read_rules", sources, {}))
    elif mining := recipe.mining:
        stated = {name: getattr(mining, name) for name in _ALWAYS_STATED}
        lines.append(_call("rules = rg.mine", ["baskets"], _changed(mining, type(mining)()) | stated))
    if recipe.generalizing:
        lines.append(_call("rules = rg.generalize", ["rules"], asdict(recipe.generalizing)))
    return "\n".join(lines)


def _changed(settings: Any, defaults: Any) -> dict[str, Any]:
    values = {part.name: getattr(settings, part.name) for part in fields(settings)}
    return {name: value for name, value in values.items() if value != getattr(defaults, name)}


def _call(start: str, arguments: list[str], options: dict[str, Any]) -> str:
    arguments = [*arguments, *(f"{name}={value!r}" for name, value in options.items())]
    if len(line := f"{start}({', '.join(arguments)})") <= 76:
        return line
    return "\n".join([f"{start}(", *(f"    {argument}," for argument in arguments), ")"])
