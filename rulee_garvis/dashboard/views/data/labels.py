"""What the Data step calls the options for reading a file."""

from typing import Any

from rulee_garvis.study.wording import reworded

LABELS = {
    "layout": "Each row is",
    "basket": "Basket",
    "item": "Item",
    "item_name": "Item’s name",
    "item_separator": "Between items",
    "quantity": "Quantity",
    "price": "Unit price",
    "amount": "Line total",
    "categories": "Categories",
    "ignore": "Columns to ignore",
    "bins": "Bins for numbers",
    "merge_names": "Merge names that differ only in case or spacing",
    "sheet": "Sheet or file",
    "separator": "Separator",
    "encoding": "Encoding",
    "header": "Header row",
    "skip_rows": "Title rows to skip",
    "decimal": "Decimal mark",
    "day_first": "Dates",
}
MARKS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}
CHOICES: dict[str, dict[Any, str]] = {
    "layout": {
        "baskets": "A list of items",
        "lines": "An order line",
        "matrix": "A basket, a column an item",
        "records": "A record of attributes",
    },
    "separator": MARKS,
    "item_separator": MARKS | {"\n": "New line"},
    "encoding": {
        "utf-8": "Unicode (UTF-8)",
        "utf-16": "Unicode (UTF-16)",
        "cp1252": "Western European",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "cp1253": "Greek",
        "cp1254": "Turkish",
        "cp1255": "Hebrew",
        "cp1256": "Arabic",
        "cp1257": "Baltic",
        "cp932": "Japanese",
        "gb18030": "Simplified Chinese",
        "cp950": "Traditional Chinese",
        "cp949": "Korean",
    },
    "header": {True: "Yes", False: "No"},
    "decimal": {".": "Point (1.5)", ",": "Comma (1,5)"},
    "day_first": {True: "Day first", False: "Month first"},
}
# Advice that has no control of the same name on this screen.
_OTHER_ADVICE = {
    "Widen where": "Remove a restriction",
}


def on_screen(message: str) -> str:
    """A reader's message, with each option named as its control is."""
    for advice, instead in _OTHER_ADVICE.items():
        message = message.replace(advice, instead)
    names = {option: f"“{label}”" for option, label in LABELS.items()}
    return reworded(message, names, lambda option, value: f"{names[option]} to {choice(option, value)}")


def choice(option: str, value: Any) -> str:
    """An option's value as its control shows it."""
    values = value if isinstance(value, list | tuple) else [value]
    return " + ".join(f"'{CHOICES.get(option, {}).get(each, each)}'" for each in values)
