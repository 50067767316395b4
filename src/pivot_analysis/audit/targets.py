"""The target class of pairs that name none."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.inputs.pairs import System
from pivot_analysis.messages import plural


def with_targets(
    systems: Sequence[System], corpus: Corpus, seed: int, judge: Judge | None = None
) -> list[System]:
    """The systems with every missing target set to a class other than the source's, and a warning.

    The source's class is the one that its file states, or else the judge's prediction. Without a
    `judge`, one is trained on `corpus` if it is needed.
    """
    classes, filled = np.array(corpus.classes, object), []
    for system in systems:
        unknown = system.pairs["target"].isna().to_numpy()
        if unknown.any():
            sources = normalize(system.pairs.loc[unknown, "source"], corpus.tokenizer)
            stated = pd.Index(classes).get_indexer(system.pairs.loc[unknown, "source_class"])
            own = stated
            if (stated < 0).any():
                judge = judge or Judge.fit(corpus, seed)
                own = np.where(stated >= 0, stated, judge.probabilities(sources).argmax(axis=1))
            # Drawn from the text, so that every system gets the same target for one source.
            draws = np.array([zlib.crc32(f"{seed} {text}".encode()) for text in sources])
            targets = system.pairs["target"].to_numpy(object, copy=True)
            targets[unknown] = classes[(own + 1 + draws % (len(classes) - 1)) % len(classes)]
            warning = (
                f"{system.name}: no target class is given for {plural(len(sources), 'pair')}, so "
                "it is a class that the judge does not give the source. A copy then never "
                "succeeds. Add a target column, or --target."
            )
            pairs = system.pairs.assign(target=targets)
            system = replace(system, pairs=pairs, warnings=[*system.warnings, warning])
        filled.append(system)
    return filled
