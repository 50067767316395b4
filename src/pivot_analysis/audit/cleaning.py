"""A system as it is measured: without wrappers, and with its failed outputs empty."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from pivot_analysis.audit.failures import LOOP, failure_causes
from pivot_analysis.audit.spacing import respaced
from pivot_analysis.audit.wrappers import unwrapped
from pivot_analysis.corpus.encoder import string_array
from pivot_analysis.inputs.pairs import System
from pivot_analysis.messages import listing, plural, quoted

#: A larger system is searched for wrappers only if a sample of this many pairs has some.
SAMPLED_PAIRS = 1000
#: It is respaced only if this share of the sample needs that.
RESPACED_SHARE = 0.01
#: The columns that `cleaned` adds to keep the texts. `unwrapped` is the output in its own spacing.
KEPT_TEXTS = ["written_source", "written_output", "unwrapped"]
_REMOVED = {
    "source": "a prompt or code that the outputs lack was removed from {}",
    "output": "text around the rewrite was removed from {}",
    "echo": "{} repeat their whole source before the rewrite, which was removed",
    "subwords": "subwords were joined in {}",
}
_NOTHING = pd.DataFrame(columns=["row", "kind", "piece"])


def cleaned(system: System) -> System:
    """The system without wrappers, with failed outputs empty, and with warnings that show both.

    Its pairs gain the column `failed` and the `KEPT_TEXTS`. A system that is taken `as_written`
    keeps its texts, and only its blank outputs have failed.
    """
    pairs = system.pairs
    if "failed" in pairs:
        return system
    pairs = pairs.assign(written_source=pairs["source"], written_output=pairs["output"])
    pairs["unwrapped"] = pairs["output"]
    if system.as_written:
        is_blank = pairs["output"].fillna("").eq("").to_numpy(bool)
        found, removed = pd.DataFrame({"cause": np.where(is_blank, "no word", "")}), _NOTHING
    else:
        found, removed = _inspect(pairs["source"], pairs["output"])
        for name in ("source", "output", "unwrapped"):
            pairs[name] = found[name].array
    failed = (found["cause"] != "").to_numpy()
    notes = [*_wrapper_notes(removed), *_failure_notes(found["cause"], pairs["written_output"])]
    emptied = {name: pairs[name].mask(failed, "") for name in ("output", "unwrapped")}
    pairs = pairs.assign(**emptied, failed=failed)
    warnings = [*system.warnings, *(f"{system.name}: {note}" for note in notes)]
    return replace(system, pairs=pairs, warnings=warnings)


def failed_outputs(sources: Iterable[str], outputs: Iterable[str]) -> np.ndarray:
    """Whether each output has failed. Give all pairs of one system, which are judged together."""
    return (_inspect(sources, outputs)[0]["cause"] != "").to_numpy()


def _inspect(sources: Iterable[str], outputs: Iterable[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each pair's bare `source` and `output` and its failure's `cause`, and the removed pieces."""
    given = pa.table({"source": string_array(sources), "output": string_array(outputs)}).to_pandas()
    # Repeated pairs count once, and their order is that of their hashes.
    keys = pd.util.hash_pandas_object(given, index=False, categorize=False).to_numpy()
    _, first, copies = np.unique(keys, return_index=True, return_inverse=True)
    pairs = given.iloc[first].reset_index(drop=True)
    sample = pairs[:SAMPLED_PAIRS]
    bare = unwrapped(sample["source"].tolist(), sample["output"].tolist())
    if bare.removed and len(sample) < len(pairs):
        bare = unwrapped(pairs["source"].tolist(), pairs["output"].tolist())
    loops = np.zeros(len(pairs), bool)
    if bare.removed:  # The turns of a loop at the end of several outputs look like a wrapper.
        loops = failure_causes(pairs, find_refusals=False) == LOOP
        pairs = pd.DataFrame({"source": bare.sources, "output": bare.outputs})
    pairs["unwrapped"] = pairs["output"]
    head = pairs[:SAMPLED_PAIRS]
    spaced = list(map(respaced, head["source"].tolist(), head["output"].tolist()))
    if len(head) == len(pairs):
        pairs["output"] = spaced
    elif (head["output"] != spaced).mean() > RESPACED_SHARE:
        pairs["output"] = list(map(respaced, pairs["source"].tolist(), pairs["output"].tolist()))
    pairs["cause"] = failure_causes(pairs)
    pairs.loc[loops, "cause"] = LOOP
    removed = pd.DataFrame(bare.removed, columns=_NOTHING.columns).astype({"row": int})
    is_shown = (removed["kind"] == "source") | (pairs["cause"].to_numpy()[removed["row"]] == "")
    removed["copies"] = np.bincount(copies)[removed["row"]]
    return pairs.iloc[copies].reset_index(drop=True), removed[is_shown]


def _wrapper_notes(removed: pd.DataFrame) -> Iterator[str]:
    for kind, own in removed.groupby("kind"):
        count = int(own.drop_duplicates("row")["copies"].sum())
        texts = plural(count, "source" if kind == "source" else "output")
        pieces = listing(own["piece"].value_counts().index, 3)
        yield f"{_REMOVED[str(kind)].format(texts)}: {pieces}. That is no edit, and earns nothing."


def _failure_notes(causes: pd.Series, outputs: pd.Series) -> Iterator[str]:
    failed = causes[causes != ""]
    if len(failed):
        described = (
            f"{len(own):,} with {cause}, such as {quoted(outputs.iloc[own.index[0]], 60)} in pair "
            f"{own.index[0] + 1}"
            for cause, own in failed.groupby(failed)
        )
        yield (
            f"{len(failed):,} of {plural(len(causes), 'output')} failed, and count as empty: "
            f"{'; '.join(described)}."
        )
