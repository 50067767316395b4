"""The terms that pages define where they use them, and readers' names for published values."""

TERMS = {
    "Pivot": "A word that mostly occurs in one class, as “delicious” does in positive reviews.",
    "p0": "The least precision of a pivot: the share of its occurrences that fall in its class.",
    "f0": "A pivot must occur more often than this.",
    "Protocol": "A version of the method: `paper` is as Fu et al. print it, and `released` is what "
    "their code does. Both are run here, so neither is a published number.",
    "Edition": "Which copy of a dataset was used. Only `full` is the paper's data. A `variant` is "
    "split or tokenised otherwise, `reduced` is a part of it, and a `stand-in` is another corpus.",
    "Indicative": "Measured on other data or on other outputs than the paper's, so it can neither "
    "confirm nor refute the published value.",
    "CG": "Controlled generation (Hu et al. 2017), a transfer model that the paper analyses.",
    "CA": "The cross-aligned autoencoder (Shen et al. 2017), the paper's other transfer model.",
    "Balanced accuracy": "The mean over the classes of the share of sentences labelled rightly.",
    "Modified words": "Words that are only in the source or only in the output, as the mean of the "
    "two counts.",
    "Pivot share": "The share of the modified words that are pivots, from 0 to 100%.",
    "Masked distance": "The edit distance between source and output once some words are masked: "
    "the modified ones under `paper`, and all pivots under `released`. At 0, the rest is the same.",
    "Chance": "The same measure with a random sentence of the target class as each output.",
}

_METRICS = {
    "sentence_length": "words in a sentence",
    "modified": "modified words",
    "modified_percent": "modified words (% of length)",
    "pivot_percent": "pivot share (%)",
    "masked_distance_percent": "masked distance (% of length)",
    "p_value": "p-value",
}
_SYSTEMS = {"cnn": "CNN", "logistic_capped": "logistic, by the authors' recipe"}
_DECIMALS = {"table1": 0, "figure3": 3, "figure5": 3}


def value_name(item: str, system: str, metric: str) -> str:
    """`Figure 5, humorous: recall at precision 0.5 to 0.6`, from the keys of reproduction.csv."""
    if item == "figure5":
        edge = float(metric.removeprefix("recall_"))
        name = f"recall at precision {edge:.1f} to {edge + 0.1:.1f}"
    else:
        name = _METRICS.get(metric, metric.replace("_percent", " (% of pairs)").replace("_", " "))
    place = f"{item[:-1].capitalize()} {item[-1]}"
    return f"{place}, {system_name(system)}: {name}" if system else f"{place}: {name}"


def system_name(system: str) -> str:
    """A classifier's name for readers. Any other name stays as it is."""
    return _SYSTEMS.get(system, system)


def value_format(item: str) -> str:
    """The format of the values in one of the paper's tables or figures."""
    return f",.{_DECIMALS.get(item, 2)}f"
