"""The options of ``mine`` and ``cluster``, declared once. One that is left out has the API's default."""

import inspect
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import typer
from typer.core import TyperCommand

from rulee_garvis.study.wording import reworded

Given = Mapping[str, Any]


class Option(NamedTuple):
    kind: Any
    value: str  # what --help calls its value
    help: str
    flags: tuple[str, ...] = ()  # where they are not simply its name


class Group(NamedTuple):
    title: str
    options: Mapping[str, Option]

    def pick(self, given: Given) -> dict[str, Any]:
        """Those of this group's options that were typed."""
        return {name: given[name] for name in self.options if given.get(name) not in (None, [], ())}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _several(value: str, meaning: str) -> Option:
    return Option(list[str], value, f"{meaning} Can be repeated.")


def _either(name: str, meaning: str) -> Option:
    return Option(bool, "", meaning, (f"{flag(name)}/{flag('no_' + name)}",))


SOURCES = Group(
    "Other sources",
    {
        "taxonomy": Option(Path, "FILE", "The categories above the items."),
        "baskets": Option(Path, "FILE", "For a rule file: the baskets, in which its rules are counted."),
        "n_baskets": Option(int, "N", "For a rule file that gives only shares: the number of baskets."),
        "spark": Option(str, "MASTER", "Mine FILE, a Parquet folder of order lines, on this Spark master."),
    },
)
READING = Group(
    "Reading (guessed when left out)",
    {
        "layout": Option(str, "NAME", "baskets, lines, matrix or records."),
        "basket": _several("COLUMN", "What identifies a basket."),
        "item": Option(str, "COLUMN", "The items, or lists of them."),
        "item_name": Option(str, "COLUMN", "Display names, where --item holds codes."),
        "item_separator": Option(str, "TEXT", "What joins the names in one cell."),
        "quantity": Option(str, "COLUMN", "Quantities. A line with 0 or less is left out."),
        "price": Option(str, "COLUMN", "The price of one unit."),
        "amount": Option(str, "COLUMN", "The value of a whole line."),
        "categories": _several("COLUMN", "A level of the taxonomy."),
        "ignore": _several("COLUMN", "A column to leave out."),
        "bins": Option(int, "N", "Bins for a numeric column of records; 4 by default."),
        "exclude": _several("NAME", "An item or category to leave out."),
        "where": _several("COLUMN=VALUE", "Baskets to keep: country=France, date=2024-01..2024-03."),
        "merge_names": _either("merge_names", "Merge names that differ in case or spacing; on by default."),
        "sheet": Option(str, "NAME", "A workbook's sheet, or a file in a zip archive."),
        "separator": Option(str, "MARK", "One character, tab or space."),
        "encoding": Option(str, "NAME", "Such as cp1251."),
        "header": _either("header", "Whether a row names the columns."),
        "skip_rows": Option(int, "N", "Title rows above the header or the data."),
        "decimal": Option(str, "MARK", "The decimal mark: '.' or ','."),
        "day_first": _either("day_first", "Whether 01/02/2024 is in February."),
        "size_limit": Option(int, "BYTES", "The most to read, after unpacking; 4 GB by default."),
    },
)
MINING = Group(
    "Mining",
    {
        "min_support": Option(float, "SHARE", "The least support, such as 0.01 for 1%."),
        "min_count": Option(int, "N", "The least support, as a number of baskets."),
        "about": Option(int, "N", "Find the support that gives about N rules; 1,000 if none is given."),
        "min_confidence": Option(float, "SHARE", "0.5 by default."),
        "max_length": Option(int, "N", "The most items in a rule; 10 by default."),
        "max_rhs": Option(int, "N", "The most items on the right; 1 by default."),
        "all_levels": Option(bool, "", "Mine the taxonomy's categories as well as items."),
        "min_interest": Option(float, "RATIO", "With --all-levels: the least R-interest, such as 1.1."),
        "lhs_only": _several("NAME", "What may appear on the left."),
        "rhs_only": _several("NAME", "What may appear on the right."),
        "lhs_contains": _several("NAME", "What must appear on the left."),
        "rhs_contains": _several("NAME", "What must appear on the right."),
        "max_rules": Option(int, "N", "The limit on rules; 5 million by default."),
        "max_itemsets": Option(int, "N", "The limit on frequent itemsets; 20 million by default."),
    },
)
GENERALIZING = Group(
    "Generalizing",
    {
        "generalize": Option(
            Literal["lhs", "rhs", "both"], "SIDE", "Merge rules up the taxonomy, on lhs, rhs or both."
        ),
        "generalize_measure": Option(
            Literal["support", "confidence"], "NAME", "Judge a merge by support (the default) or confidence."
        ),
        "gain": Option(float, "SHARE", "How much better a general rule must be; 0 by default."),
    },
)
QUERY_LIMITS = Group(
    "Limits",
    {
        "query_seconds": Option(float, "N", "The limit on an SQL query's time; 10 by default."),
        "query_megabytes": Option(float, "N", "The limit on its memory; 2,048 by default."),
    },
)
LIMITS = Group(
    "Limits",
    {
        "size_limit": READING.options["size_limit"],
        **QUERY_LIMITS.options,
        "max_queue": Option(int, "N", "The most rules in a review queue; 2,000 by default."),
    },
)
FILTERING = Group(
    "Filtering",
    {
        "query": Option(str, "SQL", "A condition such as \"lift > 2 AND 'curd' IN lhs\", or a SELECT."),
        **QUERY_LIMITS.options,
    },
)
CLUSTERING = Group(
    "Clustering",
    {
        "measure": Option(str, "NAME", "What ranks the rules; lift by default."),
        "algorithm": Option(str, "NAME", "pam (the default), average, complete or single."),
        "similarity": Option(str, "NAME", "transactions (the default, given baskets) or items."),
        "k": Option(int, "N", "The number of clusters; 15 by default."),
        "h": Option(int, "N", "The number of top rules; 15 by default."),
        "m": Option(int, "N", "The number of clusters to read; 3 by default."),
        "max_exact": Option(int, "N", "Past this many itemsets, cluster a sample; 10,000 by default."),
        "suggest": Option(bool, "", "Choose the algorithm, similarity and k that leave least to read."),
        "min_coverage": Option(float, "SHARE", "With --suggest: the coverage to keep; 0.8 by default."),
        "shown_only": Option(bool, "", "Write only the rules of the clusters to read."),
    },
)
ORDER = Group(
    "Order",
    {
        "sort": Option(str, "MEASURE", "Put the rules in order, highest first."),
        "top": Option(int, "N", "Keep the first N: by --sort, the query's ORDER BY, or else lift."),
    },
)
OUTPUT = Group(
    "Output",
    {
        "output": Option(Path, "FILE", "A .csv, .xlsx, .parquet, .jsonl or .pmml file.", ("-o", "--output")),
        "format": Option(
            Literal["csv", "xlsx", "parquet", "jsonl", "pmml"], "NAME", "The format, if no suffix gives it."
        ),
        "measures": Option(list[str], "NAMES", "The measures to give, such as lift,phi; or all."),
        "quiet": Option(bool, "", "No progress and no notes.", ("-q", "--quiet")),
    },
)
_GROUPS = (SOURCES, READING, MINING, GENERALIZING, FILTERING, CLUSTERING, ORDER, OUTPUT, LIMITS)


def taking(*groups: Group) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Have Typer see a command's ``**given`` as the options of ``groups``."""

    def declare(command: Any) -> Any:
        *parameters, _given = inspect.signature(command).parameters.values()
        for group in groups:
            for name, option in group.options.items():
                declared = typer.Option(
                    *(option.flags or [flag(name)]),
                    metavar=option.value or None,
                    help=option.help,
                    rich_help_panel=group.title,
                    show_default=False,
                )
                annotation = Annotated[option.kind | None, declared]  # type: ignore[name-defined]
                parameters.append(
                    inspect.Parameter(
                        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
                    )
                )
        command.__signature__ = inspect.Signature(parameters)
        return command

    return declare


class GroupedHelp(TyperCommand):
    """Typer groups options only through Rich, which takes longer to load than all the rest of ``--help``."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            other = "Arguments" if parameter.param_type_name == "argument" else "Help"
            sections[getattr(parameter, "rich_help_panel", None) or other].append(
                parameter.get_help_record(ctx)
            )
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def as_typed(message: str) -> str:
    """``message`` with its options as they are typed in a shell."""
    flags = {name: flag(name) for group in _GROUPS for name in group.options}
    message = reworded(message, flags, _with_value)
    return re.sub(r"(?<=allow it more )(seconds|megabytes)\.$", r"with --query-\1.", message)


def _with_value(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return flag(name if value else f"no_{name}")
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{flag(name)} {shlex.quote(str(each))}" for each in values)
