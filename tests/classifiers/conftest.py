import numpy as np
import pytest

from pivot_analysis.corpus.corpus import Corpus


def _planted(classes=("a", "b"), sizes=(300, 300), noise=0.0, held_out=150, info=None):
    """Filler words and one cue per sentence, which with probability `noise` is any class's."""
    rng = np.random.default_rng(0)

    def split(counts):
        labels = rng.permutation(np.repeat(classes, counts)).tolist()
        texts = []
        for label in labels:
            words = [f"w{n}" for n in rng.integers(30, size=rng.integers(1, 8))]
            cue = rng.choice(classes) if rng.random() < noise else label
            words.insert(rng.integers(len(words) + 1), f"{cue}{rng.integers(3)}")
            texts.append(" ".join(words))
        return texts, labels

    splits = {"train": split(sizes), "dev": split(held_out), "test": split(held_out)}
    return Corpus.from_texts(splits, classes, info=info)


@pytest.fixture(scope="session")
def planted():
    return _planted
