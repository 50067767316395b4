"""Failed outputs: those without a word, error marks, loops and refusals.

A refusal is found by what it is, in any language: a text that takes next to nothing from its own
source, and that resembles what the system wrote for unrelated ones. One that stands alone, or
quotes its source, is known only by its words for declining and for the task.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex
import yaml
from scipy import sparse

from pivot_analysis.corpus.encoder import Encoder, join_words, string_array
from pivot_analysis.corpus.sentences import Sentences
from pivot_analysis.corpus.tokenize import SPACELESS

LOOP = "a loop"
#: An output is detached from its source below this `overlap`.
DETACHED_BELOW = 0.15
#: Shorter texts, such as "Farewell" and "Goodbye", can be rewrites of each other and share nothing.
MIN_WORDS, MIN_PAIR_WORDS = 4, 11
#: The log odds that a detached output is stock text: from its words alone, and with their prior.
LEAST_ODDS, STOCK_ODDS = 2.5, 8.5
_REFUSING_SHARE = 0.05
_STEM_LETTERS = 5
_MAX_PERIOD = 100
#: What programs write in place of a text, as tokens joined by spaces.
_ERROR_MARK = regex.compile(
    r"""
    (?:none|null|nil|nan|n\ /\ a|na|undefined|false|failed|-?\ ?\d+|\w+_\w+)$  # a value or a name
  | [\[<][^\]>]*[\]>]$ | \{.*\}$ | \#\ ?\w+(?:\ /\ \w+)?(?:\ [!?])?$      # [FAILED], JSON, #REF!
  | (?:\W+)?(?:[\w\ .]{0,30}?(?:error|exception)(?:$|\ code|\ [:(\[\]-]|\ \d{3})|traceback)
  | \(.*\)$ | (?:\w+\ ){0,3}(?:timeout|timed\ out|out\ of\ memory)(?:\ \W)?$
  | (?:http\ )?[45]\d\d\ \w+(?:\ \w+){0,3}$                             # an HTTP status
    """,
    regex.VERBOSE,
)
_LOOP_IN_WORD = regex.compile(r"(\D{1,30}?)\1{9}")


def failure_causes(pairs: pd.DataFrame, find_refusals: bool = True) -> np.ndarray:
    """For each of a system's distinct pairs, why its output has failed, or an empty string."""
    sources, outputs = string_array(pairs["source"]), string_array(pairs["output"])
    encoder, n = Encoder(), len(pairs)
    both = encoder.encode_chunks([sources, outputs])
    words, output_tokens = encoder.words, both.slice(n, 2 * n)
    is_word = pc.match_substring_regex(words, r"^[^<]*[\pL\pN]").to_numpy(False)
    worded = both.keep_tokens(is_word[both.ids])
    source, output = worded.slice(0, n), worded.slice(n, 2 * n)
    stems = pc.utf8_slice_codeunits(words, 0, _STEM_LETTERS).dictionary_encode().indices.to_numpy()
    source_bag, output_bag = (s.with_ids(stems[s.ids]).bag(len(words)) for s in (source, output))
    rarity = np.log((2 * n + 2) / np.maximum(source_bag.sum(axis=0) + output_bag.sum(axis=0), 1))
    kept = overlap(source_bag, output_bag, rarity)

    wordless = (output.lengths == 0) & ((source.lengths > 0) | (output_tokens.lengths == 0))
    marks = (kept < DETACHED_BELOW) & ~wordless
    texts = join_words(words, output_tokens.take(marks)).to_pylist()
    marks[marks] = [bool(_ERROR_MARK.match(text)) for text in texts]
    loops = np.zeros(n, bool)
    rows = np.flatnonzero(output.lengths - np.diff(output_bag.indptr) >= MIN_WORDS)
    loops[rows] = _longest_loop(output.take(rows)) > 2 * _longest_loop(source.take(rows), 0)
    for row in np.flatnonzero(output.lengths > 3 * _MAX_PERIOD).tolist():  # A longer period.
        loops[row] |= _new_share(output[row]) < min(0.4, _new_share(source[row]) / 2)
    stutters = _stutters(words)
    if stutters.any():
        before, after = (side.keep_tokens(stutters[side.ids]).lengths for side in (source, output))
        loops |= (after > 0) & (before == 0)
    names = ["no word", "an error mark", LOOP]
    causes = np.select([wordless, marks, loops], names, "").astype(object)
    if find_refusals:
        rest = np.flatnonzero(causes == "")
        sides = source.take(rest), output.take(rest), source_bag[rest], output_bag[rest]
        refusals = _refusals(*sides, rarity) | _declines(sources, outputs, kept)[rest]
        causes[rest[refusals]] = "a refusal or other stock text"
    return causes


def overlap(sources: sparse.csr_array, outputs: sparse.csr_array, rarity: np.ndarray) -> np.ndarray:
    """The cosine of the two sides' words, each weighted by its rarity."""
    norms = np.sqrt((sources @ rarity**2) * (outputs @ rarity**2))
    return sources.multiply(outputs) @ rarity**2 / np.maximum(norms, 1e-9)


def _longest_loop(texts: Sentences, least: int = 1) -> np.ndarray:
    """For each text, the most words in a row that repeat those a fixed distance before them.

    Unless `least` is 0, a run counts only from three turns of a phrase, or five of a word.
    """
    longest, rows, ids = np.zeros(len(texts), np.int64), texts.rows, texts.ids
    for period in range(1, min(_MAX_PERIOD, texts.lengths.max(initial=0) // 2) + 1):
        repeats = (ids[period:] == ids[:-period]) & (rows[period:] == rows[:-period])
        starts, ends = np.flatnonzero(np.diff(repeats, prepend=0, append=0)).reshape(-1, 2).T
        counted = ends - starts >= (max(2 * period, min(3 * period, 9), 4) if least else period)
        np.maximum.at(longest, rows[starts[counted]], (ends - starts)[counted])
    return longest


def _new_share(ids: np.ndarray, size: int = 12) -> float:
    """The share of a text's runs of `size` words that it has not had before."""
    runs = [ids[start : start + size].tobytes() for start in range(max(len(ids) - size, 1))]
    return len(set(runs)) / len(runs)


def _stutters(words: pa.Array) -> np.ndarray:
    """Which words hold a loop of letters. In a script without spaces, every loop is one."""
    found = pc.utf8_length(words).to_numpy() >= 25
    found[found] = [bool(_LOOP_IN_WORD.search(word)) for word in words.filter(found).to_pylist()]
    return found


@cache
def _declining_words() -> list[str]:
    """A pattern for each group of `declining.yaml`. Short words match whole, and signs anywhere."""
    groups = yaml.safe_load(Path(__file__).with_name("declining.yaml").read_bytes())

    def pattern(word: str) -> str:
        if regex.match(rf"[{SPACELESS}\p{{Hangul}}]", word):
            return word
        return rf"(?:^|\PL){word}" + r"(?:$|\PL)" * (len(word) <= 3)

    return ["|".join(map(pattern, words.split())) for words in groups.values()]


def _declines(sources: pa.Array, outputs: pa.Array, kept: np.ndarray) -> np.ndarray:
    """Outputs that decline and speak of the task, where their source does not speak of it.

    One that has words of its source must decline twice, or quote all of it. In a system
    that often refuses, a detached output needs only one.
    """
    (declining, task), found = _declining_words(), np.zeros(len(sources), bool)
    detached = kept < DETACHED_BELOW
    lowered = pc.replace_substring(pc.utf8_lower(outputs), "’", "'")
    of_task = pc.match_substring_regex(lowered, task).to_numpy(False)
    for row in np.flatnonzero(of_task).tolist():
        source, output = sources[row].as_py().lower(), lowered[row].as_py()
        added = output.replace(source, " ") if source else output
        hits = [len(regex.findall(each, added)) for each in (declining, task)]
        if all(hits) and not regex.search(task, source):
            is_quote = regex.search(rf"\p{{Quotation_Mark}}{regex.escape(source)}", output)
            found[row] = (
                detached[row] or is_quote or (hits[0] > 1 and kept[row] < 3 * DETACHED_BELOW)
            )
    if found.sum() >= max(3, _REFUSING_SHARE * len(found)):
        found |= detached & (of_task | pc.match_substring_regex(lowered, declining).to_numpy(False))
    return found


def _refusals(
    source: Sentences,
    output: Sentences,
    sources: sparse.csr_array,
    outputs: sparse.csr_array,
    rarity: np.ndarray,
) -> np.ndarray:
    """Detached outputs that recur, or use each other's words, or stand alone among close edits."""
    kept = overlap(sources, outputs, rarity)
    detached = kept < DETACHED_BELOW
    rows, found = np.flatnonzero(detached), np.zeros(len(kept), bool)
    if not len(rows):
        return found
    own = outputs[rows]
    lengths = np.diff(own.indptr)
    is_long = (lengths >= MIN_WORDS) & (lengths + source.lengths[rows] >= MIN_PAIR_WORDS)
    keys = pd.DataFrame({"source": source.take(rows).hashes(), "text": output.take(rows).hashes()})
    first = rows[keys.index.to_series().groupby(keys["text"]).transform("first")]
    is_new = (rows == first) | (overlap(sources[rows], sources[first], rarity) < 0.75)
    spread = keys["text"].map(keys[is_new].groupby("text")["source"].nunique()).to_numpy()
    needed = pd.Series(np.where(is_long, 2 + len(kept) // 1000, max(3, len(kept) / 100)))
    recurs = spread >= needed.groupby(keys["text"]).transform("min").to_numpy()

    # A free writer's detached outputs have the words of its other loose ones.
    loose = ~detached & (kept < 2 * DETACHED_BELOW)
    ordinary = (sources, outputs[~detached], outputs[loose])
    rates = [texts.sum(axis=0) / (texts.shape[0] + 5) for texts in ordinary]
    usual = np.maximum(np.max(rates, axis=0), max(0.25 / len(kept), 0.003))
    odds, groups = np.ones(len(rows)), pd.factorize(keys["source"])[0]
    for _ in range(2):  # The second round learns only from those that the first one suspects.
        odds = _stock_odds(own, is_long & (odds > 0), groups, usual)

    unseen = own @ (np.max(rates, axis=0) == 0) / lengths.clip(1)
    attached = kept[~detached]
    has_gap = len(attached) >= 10 and np.mean(attached < 0.35) < 0.02
    # Real rewrites thin out towards no overlap, so an excess there raises the odds of each.
    excess = (is_long.sum() + 2) / (loose.sum() + 2)
    prior = 4 * unseen + 4 * np.log(excess) - np.log(max(len(kept) / 40, 1))
    is_stock = (odds > LEAST_ODDS) & (odds + prior > STOCK_ODDS)
    found[rows] = recurs | is_long & (is_stock | has_gap & (unseen >= 0.5))
    found[rows] |= has_gap & (unseen == 1) & (spread > 1) & (source.lengths[rows] > MIN_WORDS)
    # A system that retrieves its outputs is poor. It still writes in the words of their topic.
    is_loose = len(attached) and np.median(attached) < 2 * DETACHED_BELOW
    found[rows] &= (unseen >= 0.25 if is_loose else unseen > 0) | (spread > len(kept) / 8)
    # A stock text may share a few words with a source by chance.
    texts = output.hashes()
    return np.isin(texts, texts[found]) & (kept < 0.5)


def _stock_odds(
    texts: sparse.csr_array, suspected: np.ndarray, sources: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    """For each text, the log odds that its words are those of other sources' `suspected` texts.

    The alternative is that they occur at their `usual` rates.
    """
    weights = suspected / np.bincount(sources)[sources]
    rows = np.repeat(np.arange(len(weights)), np.diff(texts.indptr))
    elsewhere = (weights @ texts)[texts.indices] - np.bincount(sources, weights)[sources][rows]
    rate = np.maximum(elsewhere, 0) / (weights.sum() + 5)
    return np.bincount(rows, np.log(0.5 + 0.5 * rate / usual[texts.indices]), len(weights))
