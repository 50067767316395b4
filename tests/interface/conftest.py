"""What release 0.1.0 promised its users.

`inputs/` is synthetic data, `stored/` holds files that 0.1.0 wrote from it, and `golden/` holds
what 0.1.0 answered. Never write these again with later code. A deliberate correction edits the
golden values that it moves, and its commit says why.
"""

import json
import shutil
from operator import itemgetter
from pathlib import Path

import pandas as pd
import pytest

HERE = Path(__file__).parent
# In a golden file: the key must exist, and its value is free to change.
ANY = "<any>"


def differences(found, expected, where=""):
    """Each place where `found` lacks a key of `expected` or has another value. It may add keys."""
    if where == "/comparisons" and isinstance(found, list):  # and more rows, in any order
        key = itemgetter("a", "b", "metric")
        found, expected = ({key(row): row for row in rows} for rows in (found, expected))
    if where == "/pivot_roles" and isinstance(found, list):
        found, expected = ({row["word"]: row for row in rows} for rows in (found, expected))
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, value in expected.items():
            if key in found:
                yield from differences(found[key], value, f"{where}/{key}")
            else:
                yield f"{where}/{key} is missing"
    elif isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        for index, pair in enumerate(zip(found, expected, strict=True)):
            yield from differences(*pair, f"{where}/{index}")
    elif isinstance(expected, float):
        if found != pytest.approx(expected, rel=1e-4, abs=1e-6):
            yield f"{where} is {found!r}, not {expected!r}"
    elif expected not in (ANY, found):
        yield f"{where} is {found!r}, not {expected!r}"


@pytest.fixture(scope="session")
def golden():
    """A function from a golden file's name to its content."""
    return lambda name: json.loads((HERE / f"golden/{name}.json").read_text())


@pytest.fixture
def changes(golden):
    """A function that lists how a JSON value departs from the golden file of a name."""
    return lambda found, name: list(differences(found, golden(name)))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with a copy of the inputs and of `stored/`."""
    shutil.copytree(HERE / "inputs", tmp_path, dirs_exist_ok=True)
    shutil.copytree(HERE / "stored", tmp_path / "stored")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def json_of(pivots, folder):
    """A function that runs a command line in `folder`, and gives its JSON."""

    def run(line):
        done = pivots(*line.split(), "--json")
        assert done.status == 0, done.err
        return done.json

    return run


@pytest.fixture
def workflow_audit():
    """A function that gives one system's measures from a dataset's audit folder."""

    def read(folder, system, protocol="paper"):
        rows = pd.read_csv(folder / "summary.csv").set_index("metric")
        values = rows["value"][(rows["system"] == system) & (rows["protocol"] == protocol)].dropna()
        assert {"modified", "pivot_share", "masked_distance"} <= set(values.index)
        # The demo's config names a parser, and the commands here do not.
        needs_parser = values.index.str.contains("tree|pos_distance|kind_re")
        return values[~needs_parser].to_dict()

    return read


@pytest.fixture
def workflow_scores():
    """A function that gives one system's scores from a dataset's evaluation folder."""

    def read(folder, system):
        board = pd.read_csv(folder / "scores/leaderboard.csv", index_col="system")
        values = board.select_dtypes("number").loc[system].dropna()
        assert {"score", "acc", "sim", "pp"} <= set(values.index)
        return values.to_dict()

    return read
