"""Reading baskets and taxonomies."""

from rulee_garvis import formats
from rulee_garvis.api.checks import checked
from rulee_garvis.engine.baskets import Baskets

__all__ = ["Baskets", "read_baskets", "read_taxonomy"]

read_baskets = checked(formats.read_baskets)
read_taxonomy = checked(formats.read_taxonomy)
