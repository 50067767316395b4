"""How an evaluation's statistics are named and printed, on pages and in the terminal."""

import math

METRICS = {
    "score": "Score",
    "acc": "Style accuracy",
    "sim": "Similarity",
    "pp": "Perplexity",
    "retention": "Content kept",
    "intensity": "Intensity",
    "g": "G",
    "j": "J",
    "bleu": "BLEU",
    "chrf": "chrF",
    "sim_encoder": "Encoder",
    "pp_corpus": "Corpus perplexity",
    "sim_vectors": "No mask",
    "sim_vectors_corpus_mask": "Corpus mask",
    "sim_vectors_outside_mask": "Outside list",
    "retention_names": "Names kept",
    "retention_numbers": "Numbers kept",
    "retention_topic_words": "Topic words kept",
    "success_by_content": "Success from content",
}
MAIN = ("score", "acc", "sim", "pp", "retention")


def show(metric: str, value: float) -> str:
    """A value in its metric's usual form, or a dash."""
    if math.isnan(value):
        return "-"
    if metric in ("acc", "success_by_content") or metric.startswith("retention"):
        return f"{value:.1%}"
    if metric in ("pp", "pp_corpus", "g"):
        return f"{value:.1f}"
    return f"{value:.3f}" if metric in METRICS else f"{value:.4g}"
