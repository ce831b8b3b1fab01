"""How each class and origin looks, everywhere. Colours are Okabe and Ito's, and never the only cue."""

from typing import NamedTuple

from rulee_garvis.study.judgements import Origin, RuleClass

ACCENT = "#3552c7"
INK = "#1c2333"
MUTED = "#5b6478"
FAINT = "#b9bfcc"
GRID = "#eceef3"


class Look(NamedTuple):
    label: str
    meaning: str
    colour: str
    icon: str = ""  # Bootstrap's
    symbol: str = "circle"  # Plotly's


CLASS_LOOKS: dict[RuleClass, Look] = {
    "irrelevant": Look("Irrelevant", "Not my concern", "#767d8c", "slash-circle", "x"),
    "obvious": Look("Obvious", "Anyone would know it", "#56b4e9", "sun", "square"),
    "previous": Look("Previous", "I knew it already", "#0072b2", "book", "diamond"),
    "unexpected": Look("Unexpected", "It surprises me", "#d55e00", "lightning-charge", "triangle-up"),
    "useful": Look("Useful", "I could act on it", "#009e73", "tools", "circle"),
}
UNCLASSIFIED = Look("Unclassified", "Not given a class", FAINT)

# From Paul Tol's schemes, so that no cluster looks like a class.
CLUSTER_LOOKS = tuple(
    Look("", "", *marks)
    for marks in (
        ("#aa3377", "caret-down-fill", "triangle-down"),
        ("#ddaa33", "pentagon-fill", "pentagon"),
        ("#332288", "plus-lg", "cross"),
        ("#44aa99", "caret-right-fill", "triangle-right"),
        ("#ee6677", "hexagon-fill", "hexagon"),
        ("#663333", "caret-left-fill", "triangle-left"),
        ("#999933", "square-fill", "square"),
        ("#117733", "diamond-fill", "diamond"),
    )
)
OTHER_CLUSTERS = Look("Other clusters", "Not among those to read", FAINT, "circle-fill")
TOP_RULES = Look("Top rules", "The best by the ranking measure", INK, "star", "star-open")

ORIGIN_LOOKS: dict[Origin, Look] = {
    "objective": Look("Objective", "Picked by objective measures", ACCENT),
    "subjective": Look("Subjective", "Found by comparing with judged rules", "#cc79a7"),
    "cluster": Look("Cluster", "Drawn from a cluster", "#e69f00"),
    "related": Look("Related rule", "Related to another rule", "#44aa99"),
}
