"""`analyze_corpus`: the words that give a corpus's labels away."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from pivot_analysis.api.method import MethodOptions
from pivot_analysis.api.reading import Call
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.options import argument, options_from, takes
from pivot_analysis.pivots.analysis import AnalysisResult, run_analysis
from pivot_analysis.report.formats import notebook_html, notebook_text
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

    def __repr__(self) -> str:
        return notebook_text(self.answer, self.warnings)

    def _repr_html_(self) -> str:
        tables = [self.accuracy, self.top(5).set_index("word")]
        if len(self.predictions):
            tables.append(self.predictions.set_index(["classifier", "kind"]))
        return notebook_html(self.answer, tables, self.warnings)

    def save(self, folder: StrPath) -> list[str]:
        """Write what `--out` writes, and return the files' names.

        Args:
            folder: Where to write. It is created if need be.
        """
        from pivot_analysis.report.out_files import write_analysis  # Jinja is slow to load

        return write_analysis(folder, self)


@dataclass(frozen=True)
class AnalyzeCall(Call, CorpusOptions, MethodOptions):
    """The arguments of `analyze_corpus`."""

    data: StrPath | pd.DataFrame | Iterable[Any] = argument(
        "texts, or a DataFrame, a file, a folder or a list of files"
    )
    labels: Iterable[Any] | None = argument("the label of each text, if `data` is texts", None)
    _: KW_ONLY
    ngrams: int = argument("also mine phrases of up to this many words", 1)
    predictions: str | Sequence[str] = argument(
        "columns of classifiers' predictions, to score on each kind of example", ()
    )


@takes(AnalyzeCall)
def analyze_corpus(call: AnalyzeCall) -> Analysis:
    """Find the words that give away the labels of a corpus."""
    method, warnings = call.method(call.seed)
    loaded = load_corpus(
        labelled(call.data, call.labels),
        options_from(CorpusOptions, vars(call), encoding=call.chosen_encoding(call.encoding)),
        tokenizer=call.chosen_tokenizer(),
        seed=call.seed,
        progress=lambda rows: call.tell(f"Read {rows:,} rows"),
    )
    columns = (
        [call.predictions] if isinstance(call.predictions, str) else list(call.predictions or ())
    )
    result = run_analysis(loaded, method, call.ngrams, columns, call.tell)
    readings = [*result.readings, *call.readings(method)]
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
