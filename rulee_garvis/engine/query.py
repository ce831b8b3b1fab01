"""Choosing rules with an analyst's SQL, in a database that can see nothing else."""

import difflib
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulee_garvis.engine import measures
from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.frames import measure_column, name_lists
from rulee_garvis.engine.query_limits import MEGABYTES, SECONDS
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet

Builders = Mapping[str, Callable[[], Any]]

COLUMNS = {
    "id": "The rule’s row number, from 0.",
    "lhs": "The names on the left side, as a list: 'yogurt' IN lhs.",
    "rhs": "The names on the right side, as a list: 'whole milk' IN rhs.",
    "items": "The names on both sides, as one list.",
    "lhs_length": "The number of names on the left side.",
    "rhs_length": "The number of names on the right side.",
    "lhs_under": "The left side with every category above it: 'dairy produce*' IN lhs_under.",
    "rhs_under": "The right side with every category above it.",
    "generalized": "Which sides hold a category: 'lhs', 'rhs', 'both' or 'neither'.",
}

_CONDITION = "SELECT id FROM rules WHERE\n"
_WORD = re.compile(rb'"((?:[^"]|"")*)"|([\w\x80-\xff]+|\()')
_BATCH_ROWS = 65_536
# DuckDB checks its limits between steps. These wait, or build a value of any size, within one step.
_UNBOUNDED_FUNCTIONS = {
    *("sleep_ms", "repeat", "range", "generate_series", "lpad", "rpad", "list_resize", "array_resize"),
    *("bitstring", "query", "json_execute_serialized_sql"),
}


def sql_text(name: str) -> str:
    """``name`` as an SQL string, whatever it holds."""
    quoted = "'" + name.replace("'", "''") + "'"
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in name else quoted


def select_rows(
    rules: RuleSet,
    sql: str,
    extra: Builders | None = None,
    *,
    seconds: float = SECONDS,
    megabytes: float = MEGABYTES,
) -> IntArray:
    """The rows that ``sql`` chooses, each once: a condition, or a whole SELECT over ``rules``.

    ``extra`` gives further columns by name. Like the others, each is built only if the query names it.
    """
    if seconds <= 0 or megabytes <= 0:
        raise InputError("A query’s limits on seconds and megabytes must both be above 0.")
    sql = sql.encode(errors="replace").decode()
    if "\0" in sql:
        raise InputError("The query holds a NUL character. Remove it.")
    words = _words(sql)
    for word, following in pairwise(words):
        if word in _UNBOUNDED_FUNCTIONS and following == "(":
            raise InputError(
                f"{word}() could outrun the limits on time and memory. Write the query without it."
            )
    builders = _builders(rules) | {name.lower(): build for name, build in (extra or {}).items()}
    named = dict.fromkeys(["id", *(word for word in words if word in builders)])
    table = pa.table({name: _as_arrow(builders[name]()) for name in named})
    try:
        with _locked_database(table, seconds, megabytes) as database:
            rows = _chosen_rows(database.sql(_one_select(database, sql)), rules)
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        raise InputError(_explain(error, rules, builders, seconds, megabytes)) from None
    return rows if "order" in words else np.sort(rows)


def _words(sql: str) -> list[str]:
    """The names, keywords and opening brackets of ``sql``, in lower case, but not its strings or comments."""
    encoded = sql.encode()  # the tokens' positions are in bytes
    kinds = (duckdb.token_type.identifier, duckdb.token_type.keyword, duckdb.token_type.operator)
    found = (_WORD.match(encoded, start) for start, kind in duckdb.tokenize(sql) if kind in kinds)
    return [(word[1] or word[2] or b"").decode().replace('""', '"').lower() for word in found if word]


def _builders(rules: RuleSet) -> dict[str, Callable[[], Any]]:
    nodes = rules.nodes

    def under(side: Ragged) -> Ragged:
        return side.through(nodes.lineages) if nodes.has_taxonomy else side

    def kept(name: str, build: Callable[[], Ragged]) -> Any:
        if (key := f"query:{name}") not in rules.cache:
            rules.cache[key] = build()
        return name_lists(rules.cache[key], nodes)

    builders: dict[str, Callable[[], Any]] = {
        "id": lambda: np.arange(len(rules)),
        "lhs": lambda: name_lists(rules.lhs, nodes),
        "rhs": lambda: name_lists(rules.rhs, nodes),
        "items": lambda: kept("items", lambda: rules.lhs.union(rules.rhs)),
        "lhs_length": lambda: rules.lhs.lengths,
        "rhs_length": lambda: rules.rhs.lengths,
        "lhs_under": lambda: kept("lhs_under", lambda: under(rules.lhs)),
        "rhs_under": lambda: kept("rhs_under", lambda: under(rules.rhs)),
        "generalized": lambda: _generalized(rules),
    }
    for measure in measures.available(rules):
        for name in (measure.name, *measure.aliases):
            for spelling in (name, name.replace(" ", "_")):
                builders[spelling.lower()] = partial(measure_column, rules, measure.name)
    return builders


def _generalized(rules: RuleSet) -> pa.Array:
    # A side is sorted, and categories come after items, so only its last node needs a look.
    left, right = (
        side.values[side.offsets[1:] - 1] >= rules.nodes.n_items for side in (rules.lhs, rules.rhs)
    )
    return pa.array(["neither", "lhs", "rhs", "both"]).take(left + 2 * right)


def _as_arrow(column: Any) -> pa.Array:
    # DuckDB holds that NaN is above every number, so an undefined value has to be NULL.
    return column if isinstance(column, pa.Array) else pa.array(column, from_pandas=True)


@contextmanager
def _locked_database(
    table: pa.Table, seconds: float, megabytes: float
) -> Iterator[duckdb.DuckDBPyConnection]:
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": "",
        "memory_limit": f"{megabytes:f}MiB",
    }
    with duckdb.connect(config=settings) as database:
        database.register("rules", pa.Table.from_batches(table.to_batches(_BATCH_ROWS), table.schema))
        database.execute(
            f"SET max_execution_time = {max(1, round(min(seconds, 10**9) * 1000))};"
            "SET enable_progress_bar = false; SET enable_external_access = false;"
            "SET lock_configuration = true;"
            "BEGIN TRANSACTION READ ONLY"  # a SELECT can hold a DELETE
        )
        yield database


def _one_select(database: duckdb.DuckDBPyConnection, sql: str) -> duckdb.Statement:
    """The statement that ``sql`` stands for. It must be a SELECT: read-only still allows DROP VIEW."""
    try:
        statements = database.extract_statements(sql) or database.extract_statements("SELECT id FROM rules")
    except duckdb.ParserException:
        if _words(sql)[:1] in (["select"], ["with"], ["from"]):
            raise
        statements = database.extract_statements(_CONDITION + re.sub(r"(?i)^\s*where\b", "", sql))
    if len(statements) > 1:
        raise InputError("Give one query at a time: remove the semicolon and what follows it.")
    if statements[0].type != duckdb.StatementType.SELECT:
        raise InputError("SQL can only choose rules here. Give a condition such as lift > 2, or a SELECT.")
    return statements[0]


def _chosen_rows(result: duckdb.DuckDBPyRelation, rules: RuleSet) -> IntArray:
    # By position, since a join can return one name twice. The first of them counts.
    place = {name.lower(): f"#{rank}" for rank, name in reversed(list(enumerate(result.columns, 1)))}
    types = {f"#{rank}": str(kind) for rank, kind in enumerate(result.types, 1)}
    if "id" in place and types[place["id"]].endswith(("INT", "INTEGER")):
        wanted = f"{place['id']}::BIGINT"
    elif all(side in place and types[place[side]] == "VARCHAR[]" for side in ("lhs", "rhs")):
        wanted = f"{place['lhs']}, {place['rhs']}"
    else:
        raise InputError("The result must say which rules it means. Select *, id, or both lhs and rhs.")

    # A batch at a time, so that a join which repeats rules without end takes no memory.
    seen, chosen = np.zeros(len(rules), bool), [np.empty(0, np.int64)]
    for batch in result.project(wanted).to_arrow_reader(_BATCH_ROWS):
        if batch.num_columns == 1:
            rows = batch[0].fill_null(-1).to_numpy()
        else:
            rows = _rows_of_sides(batch[0], batch[1], rules)
        if ((rows < 0) | (rows >= len(rules))).any():
            raise InputError("The result has rows that are not rules. Select id, lhs and rhs unchanged.")
        rows = pd.unique(rows[~seen[rows]])
        seen[rows] = True
        if len(rows):
            chosen.append(rows)
    return np.concatenate(chosen)


def _rows_of_sides(lhs: pa.Array, rhs: pa.Array, rules: RuleSet) -> IntArray:
    names, sides = pa.array(rules.nodes.names, pa.string()), []
    for side in (lhs, rhs):
        nodes = pc.index_in(side.flatten(), names)
        if nodes.null_count:
            return np.array([-1])
        owners = pc.list_parent_indices(side).to_numpy()
        sides.append(Ragged.from_pairs(owners, nodes.to_numpy(), len(side)))
    return rules.find_sides(*sides)


def _explain(error: Exception, rules: RuleSet, columns: Builders, seconds: float, megabytes: float) -> str:
    """DuckDB's message, for someone who has not seen the query that a condition is wrapped in."""
    kind, _, message = str(error).partition("Error: ")
    message = message or kind
    summary = message.partition("\n")[0].rstrip(".!")
    if "INTERRUPT" in kind.upper() or "maximum execution time" in summary:
        return f"The query was stopped after {seconds:g} s. Simplify it, or allow it more seconds."
    if "Out of Memory" in kind:
        return f"The query needs more than {megabytes:,g} MB. Simplify it, or allow it more megabytes."
    if "Permission" in kind or "Table with name" in summary:
        return "SQL can read only the table named rules here: no other table, and no file."
    if unknown := re.search(r'column (?:named )?"(.*?)"(?: not found|$)', summary):
        return _explain_unknown(unknown[1], rules, columns)
    if "VARCHAR[]" in summary:
        return f"lhs, rhs and items are lists. To ask for an item, write 'whole milk' IN lhs. ({summary}.)"
    if "unterminated" in summary:
        return "A quote is not closed. Inside a name, write a quote twice: 'baker''s yeast'."
    if "Parser" in kind:
        near = re.search(r'at or near (".*")', summary)
        if near or "end of input" in summary:
            where = f"has a mistake near {near[1]}" if near else "stops too soon"
            return f"The query {where}. A condition looks like lift > 2 AND 'whole milk' IN rhs."
    hint = re.search(r"Did you mean .*", message)
    return f"{summary}. {hint[0]}" if hint else f"{summary}."


def _explain_unknown(name: str, rules: RuleSet, columns: Builders) -> str:
    start = f"There is no column named {name!r}."
    if (node := rules.nodes.find(name)) is not None:
        return f"{start} Put an item in single quotes: {sql_text(rules.nodes.names[node])} IN items."
    if (measure := measures.find(name)) and measure.name not in columns:
        needs = "order lines with prices" if measure.needs_amounts else "a reviewer’s judged rules or beliefs"
        return f"{start} That measure needs {needs}."
    near = difflib.get_close_matches(name.lower(), columns, n=3)
    return f"{start} Did you mean {' or '.join(near)}?" if near else f"{start} Text goes in single quotes."
