"""The target class of pairs that name none."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.pairs import System
from pivot_analysis.messages import listing, plural


def with_targets(
    systems: Sequence[System],
    corpus: Corpus,
    classify: Callable[[list[str]], np.ndarray] | None = None,
) -> list[System]:
    """The systems with every missing target set to the class that the source is not, and a warning.

    The source's class is the one that its file states, or else the likeliest by `classify`, which
    by default is a judge trained on `corpus`. Among three classes or more, that leaves the target
    open, which is an error. Without classes, targets stay as they are.
    """
    classes = np.array(corpus.classes, object)
    filled = []
    for system in systems:
        unknown = system.pairs["target"].isna().to_numpy()
        if unknown.any() and len(classes) > 2:
            raise InputError(
                f"{system.name}: no target is given for {plural(int(unknown.sum()), 'pair')}, and "
                f"there are the classes {listing(classes)}. Name their column with "
                "--target-column, give --target, or keep two classes with --classes."
            )
        if unknown.any() and len(classes) == 2:
            own = pd.Index(classes).get_indexer(system.pairs.loc[unknown, "source_class"])
            if (own < 0).any():
                classify = classify or Judge.fit(corpus).probabilities
                own[own < 0] = classify(list(system.pairs["source"][unknown][own < 0])).argmax(1)
            targets = system.pairs["target"].to_numpy(object, copy=True)
            targets[unknown] = classes[1 - own]
            warning = (
                f"{system.name}: no target class is given for {plural(len(own), 'pair')}, so "
                "it is the class that the judge does not give the source. A copy then never "
                "succeeds. Add a target column, or --target."
            )
            pairs = system.pairs.assign(target=targets)
            system = replace(system, pairs=pairs, warnings=[*system.warnings, warning])
        filled.append(system)
    return filled
