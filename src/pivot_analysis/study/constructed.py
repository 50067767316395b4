"""The two baseline panels of Figure 5, computed from corpora that are built to be extreme."""

import numpy as np
import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.pivots.fit import fit_pivots
from pivot_analysis.pivots.protocol import PROTOCOLS


def constructed_corpora(seed: int = 0) -> dict[str, Corpus]:
    """`all pivots` has disjoint vocabularies. `no pivots` has each sentence also in reverse."""
    sentences = np.random.default_rng(seed).integers(100, size=(500, 8))

    def texts(letter: str, rows: np.ndarray) -> list[str]:
        return [" ".join(f"{letter}{word}" for word in row) for row in rows]

    labels = ["class 0"] * len(sentences) + ["class 1"] * len(sentences)
    second_class = {
        "all pivots": texts("b", sentences),
        "no pivots": texts("a", sentences[:, ::-1]),
    }
    return {
        name: Corpus.from_texts({"train": (texts("a", sentences) + second, labels)})
        for name, second in second_class.items()
    }


def baseline_histograms() -> pd.DataFrame:
    """Algorithm 3 on both constructed corpora, under both protocols."""
    return pd.concat(
        fit_pivots(corpus, protocol, p0=0.5, f0=1)
        .histogram()
        .assign(dataset=name, edition="constructed", kind="constructed", protocol=protocol.name)
        for name, corpus in constructed_corpora().items()
        for protocol in PROTOCOLS.values()
    )
