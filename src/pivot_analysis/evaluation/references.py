"""Corpus BLEU and chrF against people's references, as sacreBLEU gives them, from 0 to 100.

Each is a function of counts that are summed over pairs, so that sources can be resampled.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import regex
from sacrebleu.metrics import BLEU, CHRF

from pivot_analysis.audit.spacing import respaced
from pivot_analysis.corpus.tokenize import TOKENIZERS, TYPOGRAPHY, unescape
from pivot_analysis.evaluation.scorers.similarity import corpus_bleu
from pivot_analysis.messages import listing

NAMES = ("ref_bleu", "ref_chrf")
_BLEU_COUNTS, _CHRF_COUNTS, _BETA = 10, 18, 2
COUNTS = [f"ref_count_{i}" for i in range(_BLEU_COUNTS + _CHRF_COUNTS)]
_HAN = regex.compile(r"\p{Han}")
_OTHER_SPACELESS = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}]")
_SPACED_MARK = regex.compile(r"\w [.,](?!\w)|\w (?:n't|'\s?(?:s|m|d|re|ve|ll|t))\b")
_LOOSE = regex.compile(r" (?=n't\b|'(?:s|m|d|re|ve|ll)\b)|(?<=\w) (?=- \w)|(?<=\w -) (?=\w)")
_TREEBANK = {"``": '"', "''": '"', "-lrb-": "(", "-rrb-": ")", "can not": "cannot"}
_OFTEN, _SELDOM_CASE, _SELDOM_SPACING = 0.25, 0.1, 0.33

Texts = Sequence[str]


def reference_counts(pairs: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Each pair's `COUNTS`, which are 0 if it has no reference, and sacreBLEU's signatures.

    Where a system and its references differ throughout in case or tokenisation, both are read
    without it, and the signature says so.
    """
    counts, signed = [], {name: dict[str, list[str]]() for name in NAMES}
    for system, own in pairs.groupby("system", sort=False):
        outputs = own.get("unwrapped", own["output"]).fillna(own["output"])
        found, signatures = _counts(outputs.tolist(), own["references"].tolist())
        counts.append(pd.DataFrame(found, own.index, COUNTS))
        for name, signature in zip(NAMES, signatures, strict=True):
            if not own["control"].any():
                signed[name].setdefault(signature, []).append(str(system))
    return pd.concat(counts), {name: _described(groups) for name, groups in signed.items()}


def _described(groups: dict[str, list[str]]) -> str:
    described = [f"{signature} for {listing(names, 99)}" for signature, names in groups.items()]
    return ", and ".join(described if len(groups) > 1 else groups)


def _counts(outputs: Texts, references: Sequence[Texts]) -> tuple[np.ndarray, list[str]]:
    texts = [text for each in references for text in each]
    sides = [text for text in outputs if text] or texts or [""], texts or [""]
    lowercase = _differ([*map(_case_shares, sides)], _SELDOM_CASE)
    detokenize = _differ([*map(_spacing_shares, sides)], _SELDOM_SPACING)
    read = _detokenized if detokenize else str
    bleu = BLEU(lowercase, force=True, tokenize=_tokenizer_for("".join(texts)))
    metrics = bleu, CHRF(lowercase=lowercase)
    counts = np.zeros((len(outputs), len(COUNTS)))
    # The n-grams of a reference take a thousand times its size, so one pair's are held at a time.
    for row in np.flatnonzero([*map(len, references)]).tolist():
        output, own = read(outputs[row]), [read(text) for text in references[row]]
        pair = [respaced(own[0], output) if detokenize else output], [[text] for text in own]
        # sacreBLEU's own significance tests take the counts from this method.
        counts[row] = np.hstack([metric._extract_corpus_statistics(*pair) for metric in metrics])
    sizes = {len(each) for each in references if each}
    for metric in metrics:
        metric.num_refs = min(sizes) if len(sizes) == 1 else -1  # -1 is its mark for "varies"
    return counts, [f"{metric.get_signature()}{'|detok:yes' * detokenize}" for metric in metrics]


def _tokenizer_for(text: str) -> str:
    """sacreBLEU's default needs spaces between words."""
    least = 0.1 * sum(map(str.isalpha, text))
    if len(_OTHER_SPACELESS.findall(text)) > least:
        return "char"
    return "zh" if len(_HAN.findall(text)) > least else "13a"


def _case_shares(texts: Texts) -> np.ndarray:
    """The shares of the texts that have a capital, and that have a small letter."""
    return np.mean([(t != t.lower(), t != t.upper()) for t in texts], axis=0)


def _spacing_shares(texts: Texts) -> np.ndarray:
    """The share of the texts that set a stop, a comma or a clitic apart from its word."""
    return np.mean([[bool(_SPACED_MARK.search(text))] for text in texts], axis=0)


def _differ(shares: Sequence[np.ndarray], seldom: float) -> bool:
    """Whether one side often has what the other hardly ever has."""
    low, high = np.min(shares, axis=0), np.max(shares, axis=0)
    return bool(np.any((high >= _OFTEN) & (low <= seldom * high)))


def _detokenized(text: str) -> str:
    """A text without what Treebank's, Moses's and BERT's tokenisers do to words."""
    text = unescape(text).translate(TYPOGRAPHY)
    for pattern, replacement in TOKENIZERS["default"].joins:
        text = regex.sub(pattern, replacement, text)
    for spelt, plain in _TREEBANK.items():
        text = text.replace(spelt, plain).replace(spelt.upper(), plain)
    return _LOOSE.sub("", text)


def reference_scores(sums: np.ndarray) -> np.ndarray:
    """BLEU and chrF for each row of summed `COUNTS`. They are NaN without any reference."""
    bleu = corpus_bleu(sums[:, [*range(2, _BLEU_COUNTS), 1]])
    output, reference, matches = sums[:, _BLEU_COUNTS:].reshape(len(sums), -1, 3).transpose(2, 0, 1)
    used = (output > 0) & (reference > 0)
    precision, recall = (
        (matches / np.where(used, total, np.inf)).sum(axis=1) / np.maximum(used.sum(axis=1), 1)
        for total in (output, reference)
    )
    chrf = (1 + _BETA**2) * precision * recall / np.maximum(_BETA**2 * precision + recall, 1e-16)
    return np.where(sums[:, [1]] > 0, 100 * np.column_stack([bleu, chrf]), np.nan)
