"""`analyze_corpus`: the words that give a corpus's labels away."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from pivot_analysis.api.method import MethodOptions, StopWords
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.options import options_from
from pivot_analysis.pivots.analysis import AnalysisResult, run_analysis
from pivot_analysis.report.formats import notebook_html
from pivot_analysis.storage import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Analysis(AnalysisResult):
    """The result of `analyze_corpus`."""

    def plot(self) -> Figure:
        """The precision-recall histogram, as a matplotlib figure."""
        from pivot_analysis.report.figures.results import recall_histogram  # It is slow to load.
        from pivot_analysis.report.figures.style import for_notebook

        return for_notebook(lambda: recall_histogram(self.histogram, self.classes))

    def _repr_html_(self) -> str:
        return notebook_html([self.accuracy, self.top(5).set_index("word")], self.warnings)

    def save(self, folder: StrPath) -> list[str]:
        """Write what `--out` writes, and return the files' names.

        Args:
            folder: Where to write. It is created if need be.
        """
        from pivot_analysis.report.analysis_files import write_analysis  # Jinja is slow to load

        return write_analysis(folder, self)


def analyze_corpus(
    data: StrPath | pd.DataFrame | Iterable[Any],
    labels: Iterable[Any] | None = None,
    *,
    p0: float | None = None,
    f0: int | None = None,
    ngrams: int = 1,
    stop_words: StopWords = None,
    tokenizer: str | None = None,
    protocol: str = "paper",
    balance: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    text_column: str | None = None,
    label_column: str | None = None,
    id_column: str | None = None,
    split_column: str | None = None,
    class_columns: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Analysis:
    """Find the words that give away the labels of a corpus.

    Args:
        data: Texts, or a DataFrame, a file, a folder or a list of files.
        labels: The label of each text, if `data` is texts.
        p0: The precision that a pivot must exceed. None chooses it on dev.
        f0: The frequency that a pivot must exceed. None chooses it on dev.
        ngrams: Also mine phrases of up to this many words.
        stop_words: Words that cannot be pivots: `english`, `authors`, `none`, a file or a list.
        tokenizer: `default` or `whitespace`. None takes the protocol's.
        protocol: `paper` for the printed method, or `released` for the authors' code.
        balance: How classes are made equal in size: `weight`, `down`, `up` or `none`.
        settings: Changes to single settings of the protocol, as with `--set`.
        seed: Seeds every split, sample and tie.
        text_column: The column of texts, by name or number. None finds it.
        label_column: The column of labels. None finds it.
        id_column: The column that identifies each row.
        split_column: The column that says train, dev or test.
        class_columns: For a table with a column of texts for each class, those columns.
        classes: Keep only these classes, in this order.
        encoding: The encoding of text files. None detects UTF-8, UTF-16 or Windows-1252.
        sheet: The sheet to read of a workbook.
        progress: Called with a few words at each step.
    """
    keywords, tell = dict(locals()), progress or (lambda _: None)
    options = options_from(MethodOptions, keywords)
    method, warnings = options.method(seed)
    loaded = load_corpus(
        labelled(data, labels),
        options_from(CorpusOptions, keywords, encoding=options.chosen_encoding(encoding)),
        tokenizer=options.chosen_tokenizer(),
        seed=seed,
        progress=lambda rows: tell(f"Read {rows:,} rows"),
    )
    result = run_analysis(loaded, method, ngrams, tell)
    readings = [*result.readings, *options.readings(method)]
    return replace(Analysis(**vars(result)), warnings=warnings + result.warnings, readings=readings)


def labelled(data: Any, labels: Iterable[Any] | None) -> Any:
    """`data` as `load_corpus` takes it: texts and labels become two columns."""
    is_table = isinstance(data, pd.DataFrame | Mapping)
    if labels is None:
        if is_table or isinstance(data, str | os.PathLike):
            return data
        paths = list(data)
        if not all(isinstance(p, str | os.PathLike) for p in paths) or (
            paths and not any(os.path.lexists(p) or p == "-" for p in paths[:5])
        ):
            raise InputError("Found no such files. If these are texts, pass their labels too.")
        return paths
    if is_table or isinstance(data, str | os.PathLike) or isinstance(labels, str):
        raise InputError("`labels` goes with a list of texts. For a table, pass `label_column`.")
    columns = {"text": data, "label": labels}
    return {**columns, "id": data.index} if isinstance(data, pd.Series) else columns
