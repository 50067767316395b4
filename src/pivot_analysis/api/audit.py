"""`audit_systems`: what transfer systems changed in their inputs, and whether they differ."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from pivot_analysis.api.inputs import Inputs, read_inputs
from pivot_analysis.api.method import MethodOptions, StopWords
from pivot_analysis.api.training import Train
from pivot_analysis.audit.result import AuditResult
from pivot_analysis.audit.run import run_audit
from pivot_analysis.audit.structure.analyst import PARSED_PAIRS, StructureOptions
from pivot_analysis.audit.structure.parser import Parser
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.inputs.systems import load_systems
from pivot_analysis.options import options_from
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.report.formats import AUDIT, notebook_html
from pivot_analysis.storage import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Audit(AuditResult):
    """The result of `audit_systems`."""

    def plot(self) -> Figure:
        """Each system's pivot share beside its chance level, as a matplotlib figure."""
        from pivot_analysis.report.figures.results import pivot_shares  # It is slow to load.
        from pivot_analysis.report.figures.style import for_notebook

        return for_notebook(lambda: pivot_shares(self.systems, self.intervals))

    def _repr_html_(self) -> str:
        return notebook_html(
            [self.systems.filter(["pairs", *AUDIT, "pivot_share_chance"])], self.warnings
        )

    def save(self, folder: StrPath) -> list[str]:
        """Write what `--out` writes, and return the files' names.

        Args:
            folder: Where to write. It is created if need be.
        """
        from pivot_analysis.report.audit_files import write_audit  # Jinja is slow to load

        return write_audit(folder, self)


def audit_systems(
    train: Train | None,
    systems: Mapping[str, Any],
    *,
    sources: Any = None,
    target: str | None = None,
    labels: Mapping[str, str] | None = None,
    lexicon: StrPath | None = None,
    parser: StrPath | None = None,
    parsed_pairs: int | None = None,
    p0: float | None = None,
    f0: int | None = None,
    stop_words: StopWords = None,
    tokenizer: str | None = None,
    protocol: str = "paper",
    balance: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    text_column: str | None = None,
    label_column: str | None = None,
    split_column: str | None = None,
    class_columns: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
    source_column: str | None = None,
    output_column: str | Sequence[str] | None = None,
    target_column: str | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Audit:
    """Measure what each system changed, against the pivots of the training data.

    Args:
        train: The labelled data, as for `analyze_corpus`. With a `lexicon` it may be None, at
            the cost of the chance levels.
        systems: Each system's name and its pairs: a file, a DataFrame, a mapping of columns, a
            list of `(source, output[, target])`, or a list of outputs that matches `sources`.
        sources: The sources, for systems that hold only outputs: a file, a table or a list.
        target: The target class of pairs that name none.
        labels: Maps classes as the systems' files write them to those of `train`.
        lexicon: A saved `lexicon.json` to use in place of mining.
        parser: A spaCy pipeline of the texts' language, by name or folder, for tree distances.
        parsed_pairs: The size of the sample of each system that is parsed. None means 2,000.
        p0: The precision that a pivot must exceed. None chooses it on dev.
        f0: The frequency that a pivot must exceed. None chooses it on dev.
        stop_words: Words that cannot be pivots: `english`, `authors`, `none`, a file or a list.
        tokenizer: `default` or `whitespace`. None takes the protocol's.
        protocol: `paper` for the printed method, or `released` for the authors' code.
        balance: How classes are made equal in size: `weight`, `down`, `up` or `none`.
        settings: Changes to single settings of the protocol, as with `--set`.
        seed: Seeds every split, sample and tie.
        text_column: The column of texts, by name or number. None finds it.
        label_column: The column of labels. None finds it.
        split_column: The column that says train, dev or test.
        class_columns: For a table with a column of texts for each class, those columns.
        classes: Keep only these classes, in this order.
        source_column: The column of sources. None finds it by name.
        output_column: The column of outputs, or one for each system. None finds it by name.
        target_column: The column of target classes. None finds it by name.
        id_column: The column on which outputs are joined to `sources`.
        encoding: The encoding of text files. None detects UTF-8, UTF-16 or Windows-1252.
        sheet: The sheet to read of a workbook.
        progress: Called with a few words at each step.
    """
    keywords, tell = dict(locals()), progress or (lambda _: None)
    stored = None if lexicon is None else Lexicon.load(lexicon)
    if stored and (p0, f0, stop_words) != (None, None, None):
        raise InputError("A saved lexicon has its own p0, f0 and stop words. Leave those out.")
    tokenizer = tokenizer or (stored.tokenizer if stored else None)
    options = options_from(MethodOptions, keywords, tokenizer=tokenizer)
    method, warnings = options.method(seed)
    tokenizer, keywords["encoding"] = options.chosen_tokenizer(), options.chosen_encoding(encoding)
    structure = _structure_options(parser, parsed_pairs)
    if train is not None:
        read = read_inputs(
            train, systems, keywords, tokenizer=tokenizer, hold_out=False, progress=tell
        )
    elif stored:
        none = Split.empty()
        read = Inputs(
            Corpus(stored.words(), stored.classes, none, none, none, tokenizer),
            load_systems(systems, stored.classes, options_from(PairOptions, keywords)),
            ["Without --train there are no chance levels and no check for leaks."],
        )
    else:
        raise InputError("Give the labelled training data with --train, or a saved --lexicon.")
    warnings += [*read.warnings, *(_check_lexicon(stored, read.corpus) if stored else ())]
    result = run_audit(
        read.corpus, read.systems, method, stored, structure=structure, progress=tell
    )
    readings = [*read.readings, *options.readings(method)]
    if stored:
        readings.append(Reading(str(lexicon), "lexicon", None, None, {}, len(stored.table), None))
    return replace(Audit(**vars(result)), warnings=warnings + result.warnings, readings=readings)


def _structure_options(parser: StrPath | None, parsed_pairs: int | None) -> StructureOptions:
    if parser is None and parsed_pairs is not None:
        raise InputError("--parsed-pairs needs a --parser.")
    size = PARSED_PAIRS if parsed_pairs is None else parsed_pairs
    return StructureOptions(None if parser is None else Parser(parser), size)


def _check_lexicon(stored: Lexicon, corpus: Corpus) -> list[str]:
    if stored.tokenizer != corpus.tokenizer:
        raise InputError(f"The lexicon was made with --tokenizer {stored.tokenizer}. Use the same.")
    stored.require_classes(corpus.classes)
    if stored.meta.get("ngrams", 1) != 1:
        return ["An audit compares single words, so the lexicon's longer phrases are not counted."]
    return []
