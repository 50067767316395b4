"""A file as people really save it gives the clean file's corpus."""

import csv
import gzip
import io
import json
import tarfile
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError, PivotError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.systems import load_system

ROWS = [
    *((f'the café was "great", number {i}', "pos") for i in range(20)),
    *((f"a 5\" pizza; it's awful {i}", "neg") for i in range(20)),
    ("n/a", "pos"),
    ("null", "neg"),
]


def table(rows=ROWS, header=("text", "label"), **options):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **options}).writerows([header, *rows])
    return buffer.getvalue()


def workbook():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [("Reviews",), (), ("text", "label"), *ROWS]:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


def zipped(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            archive.writestr(zipfile.ZipInfo(name), table(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


RECORDS = [{"text": text, "label": label} for text, label in ROWS]
FORMS = {
    "plain.csv": table(),
    "bom.csv": table().encode("utf-8-sig"),
    "utf16.csv": table().encode("utf-16"),
    "utf16-no-mark.csv": table().encode("utf-16-le"),
    "by-id.json": json.dumps({f"r{i}": record for i, record in enumerate(RECORDS)}),
    "table.csv.zip": zipped("table.csv", "__MACOSX/._table.csv"),
    "windows.csv": table().encode("cp1252"),
    "crlf.csv": table(lineterminator="\r\n"),
    "semicolons.csv": table(delimiter=";"),
    "title.csv": "Reviews exported in May\n\n" + table(),
    "blank-rows.csv": table().replace("pos\n", "pos\n,\n\n"),
    "line-breaks.csv": table([(text.replace(" was ", " was\n"), label) for text, label in ROWS]),
    "header-case.csv": table(header=(" Text", "LABEL ")),
    "label-case.csv": table([(t, f" {c.upper()} " if "7" in t else c) for t, c in ROWS]),
    "other-names.csv": table([(i, c, t) for i, (t, c) in enumerate(ROWS)], ("id", "y", "body")),
    "bare-quotes.tsv": "".join(f"{t}\t{c}\n" for t, c in [("text", "label"), *ROWS]),
    "records.json": json.dumps(RECORDS),
    "lines.jsonl": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "table.parquet": pd.DataFrame(RECORDS).to_parquet(),
    "book.xlsx": workbook(),
    "fasttext.txt": "".join(f"__label__{label} {text}\n" for text, label in ROWS),
    "packed.csv.gz": gzip.compress(table().encode(), mtime=0),
}


def save(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def examples(loaded):
    corpus = loaded.corpus
    return sorted(
        (text, corpus.classes[label])
        for split in corpus.splits.values()
        for text, label in zip(corpus.decode(split.sentences), split.labels, strict=True)
    )


def expected(rows=ROWS):
    return sorted((normalize([text])[0], label) for text, label in rows)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_result(tmp_path, name):
    loaded = load_corpus(save(tmp_path, name, FORMS[name]))
    assert examples(loaded) == expected()
    assert loaded.corpus.digest() == load_corpus(pd.DataFrame(RECORDS)).corpus.digest()


def test_an_archive_is_refused_for_what_it_is(tmp_path):
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(save(tmp_path, "train.csv", table()), "train.csv")
    with pytest.raises(InputError, match="is a tar archive"):
        load_corpus(tmp_path / "a.tar.gz")
    with pytest.raises(InputError, match=r"zip archive of 'train.csv', 'test.csv'"):
        load_corpus(save(tmp_path, "a.zip", zipped("train.csv", "test.csv")))


def test_one_file_per_class(tmp_path):
    files = [
        save(tmp_path, f"{label}.txt", "".join(f"{t}\r\n" for t, c in ROWS if c == label))
        for label in ("neg", "pos")
    ]
    assert examples(load_corpus(files)) == examples(load_corpus(tmp_path)) == expected()


def test_given_splits_are_kept(tmp_path):
    splits = ["train"] * 3 + ["Validation", "test"]
    rows = [(*row, splits[i % 5]) for i, row in enumerate(ROWS[:40])]
    corpus = load_corpus(save(tmp_path, "a.csv", table(rows, ("text", "label", "split")))).corpus
    assert [len(split) for split in corpus.splits.values()] == [24, 8, 8]


def test_a_split_is_stratified_and_keeps_duplicates_together():
    frame = pd.DataFrame({"text": [f"w{i % 300}" for i in range(900)], "label": list("aab") * 300})
    corpus = load_corpus(frame).corpus
    texts = [set(corpus.decode(split.sentences)) for split in corpus.splits.values()]
    assert sum(map(len, texts)) == 300
    assert [(split.labels == 1).mean() for split in corpus.splits.values()] == pytest.approx(
        [1 / 3] * 3, abs=0.03
    )
    assert load_corpus(frame, seed=1).corpus.digest() == corpus.digest()


def test_skipped_rows_and_bad_bytes_are_counted_and_located(tmp_path):
    lines = table().encode().split(b"\n")
    lines[3:3] = [b"no label here,", b"a bad \xff byte,pos"]
    warnings = "\n".join(load_corpus(save(tmp_path, "a.csv", b"\n".join(lines))).warnings)
    assert "1 row" in warnings and "(line 4)" in warnings
    assert "1 byte" in warnings and "(line 5)" in warnings


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        (table(ROWS[:20]), {}, "one class"),
        (table(), {"text_column": "review"}, "review.*text"),
        (table([(t, f"u{i}") for i, (t, _) in enumerate(ROWS)]), {}, "--label-column"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, {}, "not (a )?text|binary|image"),
        ("[" * 5000, {}, "nest"),
        (table([(t + str(i), f"c{i % 300}") for i in range(3000) for t in "w"]), {}, "200"),
        (gzip.compress(table().encode())[:-20], {}, "gzip|cut short|damaged"),
        (table([*ROWS, ("w " * limits.MAX_LINE_BYTES, "pos")]), {}, "line 44"),
    ],
    ids=["empty", "one class", "column", "unique", "binary", "nesting", "classes", "gzip", "line"],
)
def test_bad_files_are_named_with_the_fix(tmp_path, content, options, message):
    with pytest.raises(InputError, match=message) as error:
        load_corpus(save(tmp_path, "bad file.csv", content), CorpusOptions(**options))
    assert "bad file.csv" in str(error.value)


TEXT = st.text(st.sampled_from([*"ab \"',;\t\né#\\"]), max_size=12).map(lambda t: f"some {t} words")


@settings(max_examples=60)
@given(st.lists(TEXT, min_size=8, max_size=12), st.sampled_from(",;\t"), st.booleans())
def test_any_text_survives_a_csv_writer(tmp_path_factory, texts, delimiter, quote_all):
    rows = [(text, "pos" if i % 2 else "neg") for i, text in enumerate(texts)]
    content = table(rows, delimiter=delimiter, quoting=csv.QUOTE_ALL * quote_all)
    path = save(tmp_path_factory.mktemp("fuzz"), "a.csv", content)
    assert examples(load_corpus(path)) == expected(rows)


@settings(max_examples=150)
@given(st.sampled_from(sorted(FORMS)), st.data())
def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path_factory, name, data):
    content = FORMS[name].encode() if isinstance(FORMS[name], str) else FORMS[name]
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.sampled_from([0, 1, 20, len(content)]))
    damaged = content[:start] + data.draw(st.binary(max_size=4)) + content[end:]
    path = save(tmp_path_factory.mktemp("fuzz"), name, damaged)
    for read in (
        lambda: len(load_corpus(path).parts),
        lambda: len(
            load_system(
                "x", path, ["neg", "pos"], PairOptions(source_column="1", output_column="2")
            ).pairs
        ),
    ):
        try:
            assert read() > 0
        except PivotError as error:
            assert name in str(error)
