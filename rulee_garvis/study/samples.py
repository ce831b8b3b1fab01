"""The three sample studies."""

from dataclasses import dataclass

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats import ReadOptions
from rulee_garvis.resources import SAMPLE_DATA
from rulee_garvis.study import preparing
from rulee_garvis.study.contents import Contents, Generalizing
from rulee_garvis.study.study import Study
from rulee_garvis.study.workspace import Workspace


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    credit: str
    file: str
    mining: MiningSettings
    taxonomy: str = ""  # with one, the rules are generalized on the left


SAMPLES = {
    "groceries": Sample(
        "Groceries",
        "A month at a grocery shop: 9,835 baskets, with a taxonomy and generalized rules.",
        "Hahsler, Hornik and Reutterer",
        "groceries.csv",
        MiningSettings(min_support=0.005, min_confidence=0.1, max_length=5),
        "groceries-taxonomy.csv",
    ),
    "adult": Sample(
        "Adult",
        "48,842 census records: work, education, family and income.",
        "Becker and Kohavi, UCI",
        "adult.csv.gz",
        MiningSettings(min_support=0.1, min_confidence=0.5, max_length=5),
    ),
    "income": Sample(
        "Income",
        "6,876 answers to a marketing survey on households and earnings.",
        "Hastie, Tibshirani and Friedman",
        "income.csv.gz",
        MiningSettings(min_support=0.17, min_confidence=0.5, max_length=5),
    ),
}


def create_sample(workspace: Workspace, name: str) -> Study:
    """Start a study of a sample. Its job reads and mines the data."""
    if name not in SAMPLES:
        raise InputError(f"The samples are {', '.join(SAMPLES)}.")
    sample = SAMPLES[name]
    workspace.erase_blanks()
    taken = {listing.title.name for listing in workspace.listings() if not listing.is_blank}
    titles = (
        f"{sample.title} {number}" if number > 1 else sample.title for number in range(1, len(taken) + 2)
    )
    study = workspace.create(next(title for title in titles if title not in taken))
    with (SAMPLE_DATA / sample.file).open("rb") as stream:
        upload = study.uploads.receive(sample.file, stream)

    def build(contents: Contents, progress: Progress) -> Contents:
        if sample.taxonomy:
            contents = preparing.set_taxonomy(contents, progress, path=SAMPLE_DATA / sample.taxonomy)
        contents = preparing.read_data(
            contents, progress, uploads=study.uploads, upload=upload, options=ReadOptions()
        )
        contents = preparing.mine_rules(contents, progress, settings=sample.mining)
        return (
            preparing.generalize_rules(contents, progress, how=Generalizing())
            if sample.taxonomy
            else contents
        )

    study.prepare(f"Preparing {sample.title}", build)
    return study
