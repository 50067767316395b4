"""The columns of a user's corpus that hold their classifiers' predictions."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from pivot_analysis.corpus.corpus import NO_PREDICTION, SPLITS
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.corpus import LoadedCorpus
from pivot_analysis.inputs.names import NO_LABEL, column_key, label_key, tidy_label
from pivot_analysis.messages import listing, plural, quoted

_OTHER_CLASS = -2


def read_predictions(
    loaded: LoadedCorpus, names: Sequence[str], splits: Sequence[str]
) -> tuple[dict[str, np.ndarray], list[str]]:
    """Each column's predicted classes for the rows of `splits`, end to end, and any warnings."""
    if loaded.corpus.info.parallel:
        raise InputError("--predictions needs one text in each row, so not --class-columns.")
    columns = {name: _column(loaded, name) for name in names}
    cells = pa.concat_tables(rows.extra.select([*{*columns.values()}]) for rows in loaded.rows())
    rows = np.concatenate([np.flatnonzero(loaded.parts == SPLITS.index(name)) for name in splits])
    where = "" if len(splits) == len(SPLITS) else f" of {' and '.join(splits)}"
    predictions = {}
    warnings = []
    for name, column in columns.items():
        written = cells[column].take(rows).fill_null("").combine_chunks().dictionary_encode()
        classes = _classes(loaded, name, written.dictionary.to_pylist())
        predictions[name] = classes[written.indices.to_numpy()]
        missing = int((predictions[name] == NO_PREDICTION).sum())
        if missing == len(rows):
            raise InputError(f"{loaded.name}: no row{where} has a prediction in {quoted(name)}.")
        if missing:
            warnings.append(f"{name}: skipped {plural(missing, 'row')}{where} without a prediction")
    return predictions, warnings


def _column(loaded: LoadedCorpus, name: str) -> str:
    found = [each for each in loaded.extra_columns if column_key(each) == column_key(name)]
    if name not in found and len(found) != 1:
        raise InputError(
            f"{loaded.name}: --predictions names {quoted(name)}, but the columns beside the text "
            f"and the label are {listing(loaded.extra_columns) or 'none'}. Correct it, or name the "
            "true labels with --label-column."
        )
    return name if name in found else found[0]


def _classes(loaded: LoadedCorpus, column: str, values: list[str]) -> np.ndarray:
    """The position of each value's class. A class that --classes left out is a wrong answer."""
    examples = loaded.examples
    known = dict.fromkeys(map(label_key, examples.left_out), _OTHER_CLASS)
    known |= {label_key(name): i for i, name in enumerate(loaded.corpus.classes)}
    for number, name in enumerate(examples.declared):
        known.setdefault(str(number), known.get(label_key(name), _OTHER_CLASS))
    strangers = (each for each in values if label_key(each) not in known)
    wrong = [each for each in strangers if tidy_label(each).casefold() not in NO_LABEL]
    if wrong:
        raise InputError(
            f"{loaded.name}: the predictions in {quoted(column)} include {listing(wrong, 3)}, and "
            f"the classes are {listing(loaded.corpus.classes)}. Write each prediction as its "
            "class, or leave it blank."
        )
    return np.array([known.get(label_key(each), NO_PREDICTION) for each in values], np.int16)
