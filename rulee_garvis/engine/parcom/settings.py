"""PAR-COM's options, checked once."""

from dataclasses import dataclass
from numbers import Integral

from rulee_garvis.engine import measures
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.parcom.linkage import LINKAGES

ALGORITHMS = ("pam", *LINKAGES)
SIMILARITIES = ("transactions", "items")
MAX_K = 200
MAX_EXACT = 10_000


@dataclass(frozen=True)
class ClusterSettings:
    """Show the ``m`` of ``k`` clusters that hold the most of the top ``h`` rules by ``measure``."""

    measure: str = "lift"
    algorithm: str = "pam"
    similarity: str = "transactions"
    k: int = 15
    h: int = 15
    m: int = 3
    max_exact: int = MAX_EXACT  # distinct itemsets; past it, a sample is clustered

    def __post_init__(self) -> None:
        object.__setattr__(self, "measure", measures.resolve(self.measure).name)
        for name, known in (("algorithm", ALGORITHMS), ("similarity", SIMILARITIES)):
            if (value := getattr(self, name)) not in known:
                raise InputError(f"There is no {name} named {value!r}. Choose from {', '.join(known)}.")
        for name, meaning in (
            ("k", "the number of clusters"),
            ("h", "the number of top rules"),
            ("m", "the number of clusters to show"),
            ("max_exact", "the most itemsets to cluster exactly"),
        ):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
                raise InputError(f"{name}, {meaning}, must be a whole number of 1 or more, not {value!r}.")
            object.__setattr__(self, name, int(value))
        if self.k > MAX_K:
            raise InputError(f"k can be at most {MAX_K}. For finer groups, cluster the rules of one cluster.")
        if self.k > self.max_exact:
            raise InputError(f"{self.k} clusters need a max_exact of {self.k} or more. Raise it, or lower k.")
