"""People's labels of which words carry a style, and a vocabulary of everyday English."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.store import fetch_resource

CREDIT = (
    "IMDB's causal terms (Wang and Culotta 2021), Hummingbird (Hayati et al. 2021) and toxic spans "
    "(Pavlopoulos et al. 2021)"
)
#: Hummingbird's mean absolute score of a style word is at least the first, and of a content word
#: under the second. The same goes for the share of a word's uses that lie in a toxic span.
PERCEIVED = (0.5, 0.1)
IN_SPANS = (0.5, 0.2)
MIN_SPAN_USES = 10
MIN_USES = 3
EVERYDAY_TEXT = ("film_reviews", "restaurant_reviews", "rude_comments", "toxic_spans")
_WORD = re.compile("[a-z]+(?:-[a-z]+)*")


def load_word_labels(sources: Sources) -> pd.DataFrame:
    """A row for each `task`, `style` and `word`: its `uses` there, and whether it `is_style`."""
    (causal,) = fetch_resource("causal_terms", sources).values()
    (spans,) = fetch_resource("toxic_spans", sources).values()
    terms = pd.read_csv(causal, keep_default_na=False)
    tables = {
        ("imdb", "sentiment"): _labels(zip(terms["term"], terms["causal"], strict=True), 1, 1),
        ("toxic_spans", "toxicity"): _toxic_spans(spans),
    }
    for name, path in fetch_resource("hummingbird", sources).items():
        tables["hummingbird", Path(name).stem] = _hummingbird(path)
    return pd.concat(tables, names=["task", "style"]).reset_index()


def common_words(sources: Sources) -> set[str]:
    """The words that occur a few times in reviews and comments."""
    uses: Counter[str] = Counter()
    for name in EVERYDAY_TEXT:
        for path in fetch_resource(name, sources).values():
            uses.update(_WORD.findall(path.read_text("utf-8", "replace").lower()))
    return {word for word, count in uses.items() if count >= MIN_USES}


def _labels(scores: Iterable[tuple[str, float]], style: float, content: float) -> pd.DataFrame:
    """The words whose mean score reaches `style`, or is under `content`."""
    words = pd.DataFrame(scores, columns=["word", "score"]).groupby("word")["score"]
    table = pd.DataFrame({"uses": words.size(), "is_style": words.mean() >= style})
    return table[table["is_style"] | (words.mean() < content)]


def _hummingbird(path: Path) -> pd.DataFrame:
    rows = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    scores: list[tuple[str, float]] = []
    for text, perceived in zip(rows["processed_text"], rows["perception_scores"], strict=True):
        values = [abs(float(each)) for each in perceived.split()]
        if len(values) == len(text.split()):
            scores += zip(text.split(), values, strict=True)
    return _labels(scores, *PERCEIVED)


def _toxic_spans(path: Path) -> pd.DataFrame:
    rows = pd.read_csv(path, keep_default_na=False)
    scores: list[tuple[str, float]] = []
    for text, span in zip(rows["text"], map(json.loads, rows["spans"]), strict=True):
        scores += [(word[0], word.start() in span) for word in _WORD.finditer(text.lower())]
    return _labels(scores, *IN_SPANS).query(f"uses >= {MIN_SPAN_USES}")
