"""`audit_systems`: what transfer systems changed in their inputs, and whether they differ."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from pivot_analysis.api.method import MethodOptions
from pivot_analysis.api.reading import SystemsCall, Training, read_training
from pivot_analysis.audit.measures import CONTROLS, HEADLINE, KINDS
from pivot_analysis.audit.result import AuditResult
from pivot_analysis.audit.run import run_audit
from pivot_analysis.audit.structure.parser import Parser
from pivot_analysis.audit.structure.run import PARSED_PAIRS, StructureOptions
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.notes import Reading
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.systems import load_systems
from pivot_analysis.options import option, options_from, takes, whole_number
from pivot_analysis.pivots.lexicon import COLUMNS, Lexicon
from pivot_analysis.report.formats import notebook_html, notebook_table, notebook_text
from pivot_analysis.storage import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WITHOUT_TRAIN = "Without --train there are no chance levels and no check for leaks."
_WITHOUT_PIVOTS = (
    "Without --train there are no pivots. It would add the pivot share, the chance levels, and "
    "which edits carry the transfer."
)


@dataclass(frozen=True, repr=False)
class Audit(AuditResult):
    """The result of `audit_systems`."""

    def plot(self) -> Figure:
        """Each system's pivot share beside its chance level, as a matplotlib figure."""
        from pivot_analysis.report.figures.results import pivot_shares  # It is slow to load.
        from pivot_analysis.report.figures.style import for_notebook

        return for_notebook(lambda: pivot_shares(self.systems, self.intervals))

    def __repr__(self) -> str:
        return notebook_text(self.answer, self.warnings)

    def _repr_html_(self) -> str:
        tables = (
            notebook_table(self.systems, self.intervals, KINDS, "The share of each kind of pair."),
            notebook_table(self.systems, self.intervals, HEADLINE, "The main measures.", CONTROLS),
        )
        return notebook_html(self.answer, tables, self.warnings)

    def save(self, folder: StrPath) -> list[str]:
        """Write what `--out` writes, and return the files' names.

        Args:
            folder: Where to write. It is created if need be.
        """
        from pivot_analysis.report.out_files import write_audit  # Jinja is slow to load

        return write_audit(folder, self)


@dataclass(frozen=True, kw_only=True)
class AuditOptions:
    """What an audit takes besides its method."""

    lexicon: StrPath | None = option(
        None,
        "use the lexicon.json of `pivots analyze --out`; --train then only gives the controls",
        metavar="FILE",
        type=Path,
    )
    parser: StrPath | None = option(
        None,
        "compare parse trees, with a spaCy pipeline's name or folder, such as en_core_web_sm",
        metavar="MODEL",
    )
    parsed_pairs: int | None = option(
        None,
        f"parse a sample of this many pairs of each system (default: {PARSED_PAIRS})",
        metavar="N",
        type=whole_number,
    )


@dataclass(frozen=True)
class AuditCall(SystemsCall, AuditOptions, MethodOptions):
    """The arguments of `audit_systems`."""


@takes(AuditCall)
def audit_systems(call: AuditCall) -> Audit:
    """Measure what each system changed, against the pivots of `train` or of a `lexicon`, if any."""
    stored = None if call.lexicon is None else Lexicon.load(call.lexicon)
    has_thresholds = (call.p0, call.f0, call.stop_words) != (None, None, None)
    if stored and has_thresholds:
        raise InputError("A saved lexicon has its own p0, f0 and stop words. Leave those out.")
    call = replace(call, tokenizer=call.tokenizer or (stored.tokenizer if stored else None))
    call = replace(call, encoding=call.chosen_encoding(call.encoding))
    method, warnings = call.method(call.seed)
    tokenizer, structure = (
        call.chosen_tokenizer(),
        _structure_options(call.parser, call.parsed_pairs),
    )
    lexicon, empty = stored, Split.empty()
    if call.train is not None:
        options = options_from(CorpusOptions, vars(call))
        training = read_training(
            call.train, options, call.seed, tokenizer=tokenizer, hold_out=False, progress=call.tell
        )
    elif stored:
        corpus = Corpus(stored.words(), stored.classes, empty, empty, empty, tokenizer)
        training = Training(corpus, warnings=[_WITHOUT_TRAIN])
    elif has_thresholds or method.protocol.mask != "modified" or call.protocol != "paper":
        raise InputError("These settings concern pivots, which need --train or a --lexicon.")
    else:
        training = Training(
            Corpus([], [], empty, empty, empty, tokenizer), warnings=[_WITHOUT_PIVOTS]
        )
        lexicon = Lexicon(pd.DataFrame(columns=[*COLUMNS]).astype(COLUMNS), [], 1, 0, tokenizer)
    systems = load_systems(
        call.systems, training.corpus.classes, options_from(PairOptions, vars(call))
    )
    warnings += [*training.warnings, *(_check_lexicon(stored, training.corpus) if stored else ())]
    result = run_audit(
        training.corpus, systems, method, lexicon, structure=structure, progress=call.tell
    )
    readings = [*training.readings_with(systems), *call.readings(method)]
    if stored:
        rows = len(stored.table)
        readings.append(Reading(str(call.lexicon), "lexicon", None, None, {}, rows, None))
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
