"""A declared dataset by its name, outside the workflow's own records of editions."""

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.editions import choose_edition
from pivot_analysis.datasets.prepare import prepare
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.sources import Sources, Unavailable


def declared_corpus(
    name: str, sources: Sources, seed: int, pin: str | None = None
) -> tuple[Corpus, Edition]:
    """The most faithful available edition of a dataset in the registry, or the one pinned."""
    edition = choose_edition(name, {"edition": pin}, sources)
    if not edition.available:
        raise Unavailable(
            f"The corpus '{name}' is unavailable ({edition.reason}). Connect to the network once, "
            "or set PIVOT_MIRROR to a mirror that holds it."
        )
    return prepare(edition, {}, sources, seed), edition
