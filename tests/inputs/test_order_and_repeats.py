"""Rows pair by position only if nothing shows another order, and none counts twice."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import InputError, analyze_corpus
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.references import with_references
from pivot_analysis.inputs.systems import load_system

SOURCES = [f"the soup was cold on day {i} ." for i in range(12)]
OUTPUTS = [text.replace("cold", "warm") for text in SOURCES]
REFERENCES = [text.replace("cold", "hot") for text in SOURCES]
PAIRS = pd.DataFrame({"source": SOURCES, "output": OUTPUTS})
WRITERS = {"csv": "to_csv", "json": "to_json", "parquet": "to_parquet", "xlsx": "to_excel"}


def load(spec, **options):
    return load_system("m", spec, [], PairOptions(**options))


def references(spec, given):
    (system,) = with_references([load(spec)], given, [], PairOptions())
    return list(system.pairs["references"])


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("counter", [None, "doc", "request"])
def test_a_shuffled_counter_stops_pairing_by_line(write, suffix, counter):
    sources, lines = write("sources.txt", SOURCES), write("references.txt", REFERENCES)
    table = PAIRS.rename_axis(counter) if counter else PAIRS
    table = table.rename(lambda i: f"request-{i + 1}") if counter == "request" else table
    for seed in (None, 0, 1):
        rows = table if seed is None else table.sample(frac=1, random_state=seed)
        rows = rows.reset_index() if counter else rows
        getattr(rows, WRITERS[suffix])(f"pairs.{suffix}")
        getattr(rows.drop(columns="source"), WRITERS[suffix])(f"outputs.{suffix}")
        if seed is None:
            assert list(load(f"outputs.{suffix}", sources=sources).pairs["source"]) == SOURCES
            assert references(f"pairs.{suffix}", lines) == [(each,) for each in REFERENCES]
            continue
        with pytest.raises(InputError, match="not in order"):
            load(f"outputs.{suffix}", sources=sources)
        with pytest.raises(InputError, match="not in order"):
            references(f"pairs.{suffix}", lines)


def test_series_in_different_orders_are_refused():
    shuffled = PAIRS.assign(reference=REFERENCES).sample(frac=1, random_state=0)
    assert references(shuffled, shuffled["reference"])[0] == (shuffled["reference"].iloc[0],)
    with pytest.raises(InputError, match="not in order"):
        references(shuffled, pd.Series(REFERENCES))
    with pytest.raises(InputError, match="different orders"):
        analyze_corpus(shuffled["source"], pd.Series(["a", "b"] * 6))


def test_a_list_takes_the_index_of_its_sources_and_else_has_none():
    shuffled = PAIRS.sample(frac=1, random_state=0)
    assert load(list(shuffled["output"]), sources=shuffled["source"]).index.equals(shuffled.index)
    assert load(list(zip(SOURCES, OUTPUTS, strict=True))).index is None


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("blank", [0, 5])
def test_one_column_keeps_its_header_apart_and_its_blank_cells(write, suffix, blank):
    column = pd.DataFrame({"reference": REFERENCES}).mask(lambda t: t.eq(REFERENCES[blank]))
    getattr(column, WRITERS[suffix])(f"one.{suffix}", index=False)
    assert references(PAIRS, f"one.{suffix}") == [
        (r,) * (r != REFERENCES[blank]) for r in REFERENCES
    ]


def test_outputs_are_no_references_under_any_name(write):
    with pytest.raises(InputError, match="holds its own outputs"):
        references(PAIRS, write("copy.txt", OUTPUTS))
    table = PAIRS[["source"]].assign(reference_a=OUTPUTS, reference_b=REFERENCES, human=3)
    assert references(PAIRS, table) == [(each,) for each in REFERENCES]


def test_ids_that_are_numbered_differently_are_refused():
    table = pd.DataFrame({"id": range(1, 13), "reference": REFERENCES})
    with pytest.raises(InputError, match="numbered differently"):
        references(PAIRS.assign(id=range(12)), table)


@pytest.mark.parametrize("seed", range(3))
def test_a_resumed_run_counts_once_and_samples_count_each(seed):
    table, again = PAIRS.assign(id=range(12)), np.random.default_rng(seed).integers(12, size=4)
    resumed = load(pd.concat([table, table.iloc[again]]))
    assert list(resumed.pairs["output"]) == OUTPUTS and "skipped 4 rows" in resumed.warnings[0]
    samples = pd.concat([table, table, table.assign(output=REFERENCES)])
    assert len(load(samples).pairs) == 36


def test_a_file_given_twice_and_a_second_table_in_a_workbook_are_refused(write):
    write("a.csv", PAIRS.to_csv(index=False))
    with pytest.raises(InputError, match="only once"):
        load("a.csv,./a.c*")
    with pd.ExcelWriter("book.xlsx") as book:
        PAIRS[:6].to_excel(book, sheet_name="one", index=False)
        PAIRS[6:].to_excel(book, sheet_name="two", index=False, header=False)
    with pytest.raises(InputError, match="--sheet"):
        load("book.xlsx")


def test_a_real_id_shows_the_order_although_it_equals_the_index():
    shuffled = PAIRS[["output"]].sample(frac=1, random_state=0)
    assert list(load(shuffled, sources=SOURCES).pairs["output"]) == list(shuffled["output"])
    with pytest.raises(InputError, match="'id' is not in order"):
        load(shuffled.assign(id=shuffled.index), sources=SOURCES)
    whole = PAIRS.sample(frac=1, random_state=0)
    assert not load(whole).shuffled and load(whole.assign(id=whole.index)).shuffled
