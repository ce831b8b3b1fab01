"""Rule files: reading ours and those of other tools, and writing ours."""

from rulee_garvis.formats.rules.counts import NeedsBasketCountError
from rulee_garvis.formats.rules.files import is_rule_file
from rulee_garvis.formats.rules.reading import import_rules, read_rules
from rulee_garvis.formats.rules.writing import EXPORT_FORMATS, ExportFormat, write_rules

__all__ = [
    "EXPORT_FORMATS",
    "ExportFormat",
    "NeedsBasketCountError",
    "import_rules",
    "is_rule_file",
    "read_rules",
    "write_rules",
]
