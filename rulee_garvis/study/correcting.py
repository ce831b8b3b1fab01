"""What a user's corrections mean for the options that a file is read with."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from rulee_garvis.formats import ReadOptions, preview
from rulee_garvis.study.contents import DataRecord
from rulee_garvis.study.uploads import Upload, Uploads
from rulee_garvis.study.wording import mentioned

# The options that say what each column is for, by layout.
ROLES = {
    "baskets": ("basket", "item"),
    "lines": ("basket", "item", "quantity", "price", "amount", "item_name", "categories"),
    "matrix": ("basket",),
    "records": ("basket",),
}
_ALL_ROLES = ROLES["lines"]
_SHAPING = ("sheet", "separator", "encoding", "header", "skip_rows")  # these decide what the columns are
_GUESSED = ReadOptions()


def corrected(record: DataRecord, form: Mapping[str, Any]) -> ReadOptions:
    """The options after a form that showed ``record.settled`` came back as ``form``.

    The columns on the form are used as they stand, unless a change alters what the columns are.
    """
    shown, chosen = record.settled, confirmed(record).chosen
    layout = form.get("layout", shown.layout)
    roles = ROLES.get(layout, _ALL_ROLES)
    typed = replace(shown, **{**form, **_as_in(_GUESSED, *set(_ALL_ROLES).difference(roles))})
    changed = {name: getattr(typed, name) for name in form if getattr(typed, name) != getattr(shown, name)}
    if changed.keys() & set(_SHAPING):
        stale = [*_ALL_ROLES, "layout", "item_separator", "ignore", "where"]
        stale += _SHAPING if "sheet" in changed else ()
        return replace(chosen, **_as_in(_GUESSED, *stale) | changed)
    used = _columns(typed, *roles)
    # An empty role would be guessed again, so the column that was taken out of it is ignored.
    emptied = [role for role in roles if layout == shown.layout and not getattr(typed, role)]
    cleared = _columns(shown, *emptied)
    ignore = [name for name in (*typed.ignore, *cleared) if name not in used]
    options = replace(chosen, **changed | _as_in(typed, "layout", *_ALL_ROLES))
    return replace(options, ignore=tuple(ignore))


def confirmed(record: DataRecord) -> DataRecord:
    """The guesses in doubt, made the user's own choices."""
    options = [option.name for option in fields(ReadOptions)]
    doubted = [name for doubt in record.doubts for name in mentioned(doubt, options)]
    return replace(record, chosen=replace(record.chosen, **_as_in(record.settled, *doubted)), doubts=())


def guessed_again(record: DataRecord) -> ReadOptions:
    """No corrections, but the same items excluded."""
    return ReadOptions(exclude=record.chosen.exclude)


def is_corrected(record: DataRecord) -> bool:
    return replace(record.chosen, exclude=(), where=()) != _GUESSED


def for_next_file(earlier: DataRecord, uploads: Uploads, upload: Upload) -> ReadOptions:
    """Next month's file is read the way that this month's was. One with other columns is guessed afresh."""
    options = earlier.chosen
    top = preview(uploads.path(upload), uploads.limited(options))
    options = options if options.sheet in top.sheets else replace(options, sheet=None)
    before, now = set(earlier.preview.columns), set(top.columns)
    needed = {*_columns(options, *_ALL_ROLES, "ignore"), *(column for column, _ in options.where)}
    if needed <= now and 2 * len(before & now) > min(len(before), len(now)):
        return options
    return guessed_again(earlier)


def _as_in(options: ReadOptions, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names}


def _columns(options: ReadOptions, *roles: str) -> list[str]:
    values = _as_in(options, *roles).values()
    return [name for value in values for name in (value if isinstance(value, tuple) else [value]) if name]
