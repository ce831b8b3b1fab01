"""Files to and from engine objects."""

from rulee_garvis.formats.baskets.reading import Preview, Reading, interpret, preview, read_baskets
from rulee_garvis.formats.options import LAYOUTS, ReadOptions
from rulee_garvis.formats.taxonomy import add_taxonomy, read_taxonomy

__all__ = [
    "LAYOUTS",
    "Preview",
    "ReadOptions",
    "Reading",
    "add_taxonomy",
    "interpret",
    "preview",
    "read_baskets",
    "read_taxonomy",
]
