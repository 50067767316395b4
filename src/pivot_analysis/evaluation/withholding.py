"""Each scorer is tried on a system's own sources, before the numbers that rest on it are shown.

A test returns the reason to withhold them, which says what to do, or None. It takes evidence to
withhold: sources that are too few or too alike decide nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from pivot_analysis.audit.cleaning import KEPT_TEXTS
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.failures import overlap
from pivot_analysis.audit.withholding import (
    Fault,
    judge_fault,
    pairing_fault,
    target_fault,
    vocabulary_fault,
)
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.language import is_english, script_of
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation import references
from pivot_analysis.evaluation.measures import all_measures
from pivot_analysis.evaluation.scorers.passages import passages
from pivot_analysis.evaluation.scorers.pretrained import as_prose
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.pairs import PAIR_COLUMNS
from pivot_analysis.measures import Measure
from pivot_analysis.stats import MISSING, Estimate, balanced_accuracy, text_keys

_AGGREGATES = ("j", "score", "g")
_OF_ASPECT = {
    "style": "acc style_score intensity target_probability style panel_intensity surviving_style "
    "scaled_style by_content with_pivots without_pivots",
    "similarity": "sim sim_encoder scaled_sim part_",
    "fluency": "pp fluent fluency_score scaled_pp",
}
_OF_CORPUS = ["pp_corpus", "chrf_corpus_mask", "sim_vectors_corpus_mask", "by_content"]
_OF_CORPUS += ["with_pivots", "without_pivots"]
_TEXTS = [*PAIR_COLUMNS, *KEPT_TEXTS, "references", "control"]


Faults = Sequence[tuple[str, Fault]]
"""Each system's faults, which cover columns of the scored pairs."""
_SAMPLE = 40
_FIRST_ROUND = 10
_MOST_IN_TARGET = 0.6
_LEAST_SCRIPT_SHARE = 0.1
_UNRELATED_PAIRS, _LEAST_PAIRS = 8, 3
_SHARED_WORDS = 0.3
_CLEAR_GAP, _LEAST_GAP, _SHARE_OF_ENGLISH = 0.5, 0.1, 0.6
_NONSENSE_GAP = 0.68
_PREFERS_ORDER = 0.8
"""A language model prefers at least this share of real sentences to their shuffled words."""
_ENGLISH = (
    "The river froze early that winter.",
    "My cousin repairs old bicycles for a living.",
    "Interest rates rose again on Thursday.",
    "Add two eggs and stir until smooth.",
    "Nobody in our class could solve the last problem.",
)

Texts = Sequence[str]


def _covering(*columns: str) -> Callable[[str], bool]:
    """`part_` stands for all columns that start so."""
    return lambda column: column in columns or f"{column.partition('_')[0]}_" in columns


def find_faults(scorers: Scorers, pairs: pd.DataFrame, samples: pd.DataFrame) -> Faults:
    """Try the pairing and the references on all `pairs`, and the scorers on the scored `samples`.

    Each system is tried alone. Its targets are those that were stated.
    """
    found = []
    by_tasks: dict[frozenset[tuple[str, ...]], list[Fault]] = {}
    for name, own in pairs.groupby("system", sort=False):
        tasks = samples[samples["system"] == name].drop_duplicates(["source", "target"])
        key = frozenset(tasks[["source", "target"]].fillna("").itertuples(index=False))
        if key not in by_tasks:
            by_tasks[key] = list(scorer_faults(scorers, tasks))
        found += [(str(name), fault) for fault in (*_pair_faults(scorers, own), *by_tasks[key])]
    return found


def scorer_faults(scorers: Scorers, tasks: pd.DataFrame) -> Iterator[Fault]:
    """The faults of the scorers on some sources, with their stated targets."""
    sources, models = tasks["source"].tolist(), scorers.models
    unread = vocabulary_fault(models.corpus, sources) if models.judge else None
    reasons = {
        "style": style_fault(scorers, tasks, unread),
        "similarity": similarity_fault(scorers, sources),
        "fluency": fluency_fault(scorers, sources),
    }
    if unread:
        fluency, columns = scorers.recipe.fluency, [*_OF_CORPUS]
        if fluency.kind == "perplexity" and not fluency.model:
            reasons["fluency"] = unread
        for aspect in [aspect for aspect, reason in reasons.items() if reason == unread]:
            columns += [*_OF_ASPECT[aspect].split(), *_AGGREGATES]
            del reasons[aspect]
        yield Fault("all that rests on the training data is", _covering(*columns), unread)
    for aspect, reason in reasons.items():
        if reason:
            covers = _covering(*_OF_ASPECT[aspect].split(), *_AGGREGATES)
            yield Fault(f"{aspect} and all that rests on it are", covers, reason)


def _pair_faults(scorers: Scorers, pairs: pd.DataFrame) -> Iterator[Fault]:
    corpus = scorers.models.corpus
    if reason := pairing_fault(Pairs.encode(corpus, pairs, tokenized=False)):
        yield Fault("every measure is", lambda column: column not in _TEXTS, reason)
    elif "references" in pairs and (reason := references_fault(corpus, pairs)):
        columns = [*references.COUNTS]
        for aspect, scorer in scorers.recipe.aspects.items():
            if scorer.against == "references":
                columns += [*_OF_ASPECT[aspect].split(), *_AGGREGATES]
        yield Fault("the scores against references are", _covering(*columns), reason)


def lacking(faults: Faults, column: str) -> set[str]:
    """The systems for which a column is withheld."""
    return {name for name, fault in faults if fault.covers(column)}


def withhold(scored: pd.DataFrame, faults: Faults) -> pd.DataFrame:
    """`scored` without the values at fault. A control loses those that no system keeps."""
    scored, is_control = scored.copy(), scored.get("control", np.zeros(len(scored), bool))
    tasks = scored["source"] + "\n" + scored["target"].fillna("")
    for column in scored:
        if names := lacking(faults, str(column)):
            lost = scored["system"].isin(names)
            lost |= is_control & ~tasks.isin(tasks[~lost & ~is_control])
            scored[column] = scored[column].astype(float).mask(lost)
    return scored


def withheld_measures(whole: pd.DataFrame, kept: pd.DataFrame, own: Sequence[str]) -> list[str]:
    """The measures that have values for fewer pairs in `kept`."""
    if whole.count().equals(kept.count()):
        return []

    def is_withheld(measure: Measure) -> bool:
        before, after = (np.array(measure.terms(each), float) for each in (whole, kept))
        has_value = np.isfinite(measure.pool(np.nansum(before, axis=1)[None])[0])
        return bool(has_value and np.isnan(after).sum() > np.isnan(before).sum())

    present = (m for m in all_measures(own).values() if (m.column or m.key) in whole)
    return [measure.key for measure in filter(is_withheld, present)]


def reasons(faults: Faults, n_systems: int) -> list[str]:
    """A sentence for each fault. It names its systems unless it concerns them all."""
    concerned: dict[str, list[str]] = {}
    for name, fault in faults:
        concerned.setdefault(str(fault), []).append(name)
    return [
        text[0].upper() + text[1:] if len(names) == n_systems else f"{', '.join(names)}: {text}"
        for text, names in concerned.items()
    ]


def judge_accuracy(scorers: Scorers, pairs: pd.DataFrame) -> tuple[Estimate, int, str]:
    """The judge's balanced accuracy, the number of texts behind it, and what those are."""
    models = scorers.models
    if not scorers.judge:
        return MISSING, 0, ""
    if models.judge and scorers.judge == scorers.context.models.verdicts:
        return models.judge.held_out, models.judge.tested, "held-out sentences"
    texts, labels, kind = models.real.written, models.real.labels, "held-out sentences"
    if not models.judge:
        (texts, labels), kind = _known(pairs, scorers.classes), "sources and references"
    chosen = scorers.judge(texts).chosen if texts else labels
    return balanced_accuracy(labels, chosen), len(texts), kind


def _known(pairs: pd.DataFrame, classes: list[str]) -> tuple[list[str], np.ndarray]:
    """The sources whose class was given or follows from a given target, and the references."""
    stated = pairs["source_class"]
    if len(classes) == 2:
        stated = stated.fillna(pairs["target"].map(dict(zip(classes, classes[::-1], strict=True))))
    parts = [pd.DataFrame({"text": pairs["source"], "label": stated})]
    if "references" in pairs:
        both = pd.DataFrame({"text": pairs["references"], "label": pairs["target"]})
        parts.append(both.explode("text"))
    known = pd.concat(parts).dropna().drop_duplicates()
    return list(known["text"]), pd.Index(classes).get_indexer(known["label"])


def style_fault(scorers: Scorers, tasks: pd.DataFrame, unread: str | None) -> str | None:
    """`tasks` has each distinct `source` with its `target`, as far as that was stated.

    `unread` is why the corpus, and so any judge that was trained on it, cannot read them.
    """
    style, sources = scorers.aspects["style"], tasks["source"].tolist()
    if scorers.judge:
        chosen = scorers.judge(sources).chosen
        targets = pd.Index(scorers.classes).get_indexer(tasks["target"])
    elif style.uses and scorers.recipe.style.kind == "classifier":
        chosen = _scores(scorers, "style", sources, sources)["acc"]
        targets = np.ones(len(tasks), int)
    else:
        return None
    # Sources of one class cannot show how it tells classes apart.
    is_testable = scorers.models.judge or tasks["target"].nunique() >= len(scorers.classes)
    accuracy = judge_accuracy(scorers, tasks)[0] if is_testable else MISSING
    fault = judge_fault(accuracy, max(len(scorers.classes), 2))
    if scorers.judge and scorers.judge != style.classifier:
        return fault or unread or target_fault(chosen, targets)
    # English sources may belong to neither class. Most classifiers read nothing else.
    fault = fault or target_fault(chosen, targets, 1 if is_english(sources) else _MOST_IN_TARGET)
    return fault and f"{fault} If the classifier cannot read their language, give one that can."


def similarity_fault(scorers: Scorers, sources: Texts) -> str | None:
    """A model must put unrelated sources far below copies, or nearly as far as it does English."""
    if not scorers.aspects["similarity"].uses:
        return None

    def levels(pairs: Sequence[tuple[str, str]]) -> tuple[float, float]:
        first, second = map(list, zip(*pairs, strict=True))
        values = _scores(scorers, "similarity", first * 2, first + second)["factor"]
        return values[: len(pairs)].mean(), values[len(pairs) :].mean()

    few = len(set(sources)) < _FIRST_ROUND
    spare = scorers.models.real.written if few else []
    for texts in _by_script(sources, spare):
        pairs = [pair for pair in pairwise(texts) if _shared_words(*pair) < _SHARED_WORDS]
        if len(pairs) < _LEAST_PAIRS:
            continue
        copy, unrelated = levels(pairs[:_UNRELATED_PAIRS])
        if copy - unrelated >= _CLEAR_GAP:
            continue
        # The sources may only be alike in meaning, if it tells them from other letters.
        nonsense = [(text, _next_letters(text)) for text in texts[:_UNRELATED_PAIRS]]
        if np.subtract(*levels(nonsense)) >= _NONSENSE_GAP:
            continue
        english = np.subtract(*levels([*pairwise(_ENGLISH)]))
        if copy - unrelated < max(_LEAST_GAP, _SHARE_OF_ENGLISH * english):
            return (
                f"its model gives unrelated sources {unrelated:.2f}, and copies {copy:.2f}, so it "
                "cannot read their language. Use --scorers multilingual, or an --encoder that can."
            )
    return None


def _next_letters(text: str) -> str:
    """Nonsense in a text's own script."""
    shifted = (chr(ord(letter) + 1) if letter.isalpha() else letter for letter in text)
    return "".join(new if new.isalpha() else old for old, new in zip(text, shifted, strict=True))


def _shared_words(first: str, second: str) -> float:
    ours, theirs = ({word for word in t.split() if word[0].isalnum()} for t in (first, second))
    return len(ours & theirs) / max(len(ours | theirs), 1)


def fluency_fault(scorers: Scorers, sources: Texts) -> str | None:
    """A scorer that reads only the output must prefer the sources to their words shuffled."""
    fluency, kind = scorers.aspects["fluency"], scorers.recipe.fluency.kind
    if not fluency.method or kind not in ("perplexity", "classifier"):
        return None

    def badness(texts: list[str]) -> np.ndarray:
        columns = _scores(scorers, "fluency", texts, texts)
        return columns.get("pp", -columns["factor"])

    def preferred(pairs: Sequence[tuple[str, str]]) -> int:
        real, shuffled = badness([as_prose(t) for pair in pairs for t in pair]).reshape(-1, 2).T
        return int((real < shuffled - 1e-9).sum())

    for texts in _by_script(sources):
        pairs = [(text, other) for text in texts if (other := _shuffled(text))]
        if not pairs or preferred(pairs[:_FIRST_ROUND]) == len(pairs[:_FIRST_ROUND]):
            continue
        hits = preferred(pairs)
        if stats.binom.cdf(hits, len(pairs), _PREFERS_ORDER) < 0.01:
            return (
                f"its model prefers only {hits} of {len(pairs)} sources to their words shuffled, "
                "so it cannot read them. Give more --train text like them, other --scorers, or a "
                "--language-model of their language."
            )
    return None


def _shuffled(text: str) -> str | None:
    """A text with its words in another order and its marks in place, if it has enough words."""
    tokens = np.array(text.split(), object)
    words = np.flatnonzero([token[0].isalnum() for token in tokens])
    if len(set(tokens[words])) < 4:
        return None
    tokens[words] = np.random.default_rng(len(words)).permutation(tokens[words][::-1])
    return None if " ".join(tokens) == text else " ".join(tokens)


def _by_script(sources: Texts, spare: Texts = ()) -> Iterator[list[str]]:
    """For each common script of the sources, a sample of their normalised first passages."""
    texts = sorted(set(sources))
    sample = [texts[row] for row in text_keys(texts, 0).argsort()[: 5 * _SAMPLE]]
    scripts = pd.Series([*map(script_of, sample)])
    for script, rows in scripts.groupby(scripts).groups.items():
        if script and len(rows) >= _LEAST_SCRIPT_SHARE * len(sample):
            own = [*(sample[row] for row in rows), *(t for t in spare if script_of(t) == script)]
            yield list(dict.fromkeys(passages(text)[0] for text in normalize(own[:_SAMPLE])))


def _scores(scorers: Scorers, aspect: str, sources: Texts, outputs: Texts) -> dict[str, np.ndarray]:
    """One aspect's columns, where each source is its own reference."""
    references = [(text,) for text in sources]
    pairs = pd.DataFrame({"source": sources, "output": outputs, "references": references})
    return scorers.aspects[aspect].score(scorers.batch(pairs.assign(target=None), {}))


def references_fault(corpus: Corpus, pairs: pd.DataFrame) -> str | None:
    """Each set of references must match its own pairs better than it does others."""
    rows = pairs[["source", "output", "target", "references"]].reset_index(drop=True)
    rows = rows.explode("references").dropna(subset="references")
    is_copy = np.equal(normalize(rows["source"]), normalize(rows["references"]))
    if len(rows) >= _FIRST_ROUND and is_copy.all():
        return "the references are the sources. Give people's rewrites as --references."
    for _, own in rows.groupby(rows.groupby(level=0).cumcount().to_numpy()):
        to_sources, to_outputs = (
            Pairs.encode(corpus, own.assign(source=own[side], output=own["references"]), False)
            for side in ("source", "output")
        )
        if pairing_fault(to_sources) or all(map(_is_unrelated, (to_sources, to_outputs))):
            return (
                "many references do not belong to their own source. Put --references in the order "
                "of the sources, with an empty line for each missing one."
            )
    return None


def _is_unrelated(pairs: Pairs) -> bool:
    """Whether each side shares no more words with its partner than with another one, and few."""
    pairs = pairs.take(np.unique(pairs.source.hashes(), return_index=True)[1])
    left, right, rarity = pairs.bags()
    others = np.roll(np.arange(len(pairs)), len(pairs) // 2)
    own, other = (overlap(side, right, rarity).mean() for side in (left, left[others]))
    return len(pairs) >= _FIRST_ROUND and own < min(other + 0.03, 0.3)
