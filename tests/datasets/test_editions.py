"""The registry, the choice of an edition, and what users are told about it."""

import csv
import re
import shutil
from pathlib import Path

import pytest
import yaml

from pivot_analysis.datasets import notices
from pivot_analysis.datasets.declarations import expand
from pivot_analysis.datasets.editions import (
    CHOICE_KEYS,
    choose_edition,
    fetch_optional_files,
    ranked_editions,
    refresh_editions,
)
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.registry import CATALOG, Registry, Remote, load_registry
from pivot_analysis.datasets.released import collect_systems
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.stop_words import fetch_stop_words, strings_in_pickle
from pivot_analysis.errors import InputError, PivotError
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.options import option_names
from pivot_analysis.workflow.data import check_datasets

PAPER = ["yelp", "amazon", "caption", "paper", "gender", "politics", "reddit", "twitter"]


def test_braces_expand_in_order():
    assert expand("{a,b}.{0,1}") == ["a.0", "a.1", "b.0", "b.1"]


def test_the_registry_has_the_papers_datasets_each_with_a_bundle_edition():
    datasets = load_registry().datasets
    assert [name for name, entry in datasets.items() if not entry.evaluation_only] == PAPER
    assert all(datasets[name].editions["full-bundle"].kind == "full" for name in PAPER)
    assert all(entry.credit for entry in datasets.values())


def test_every_repository_file_is_pinned_to_a_commit_and_a_checksum():
    registry = load_registry()
    files = [f for f in map(registry.file, registry.all_references()) if isinstance(f, Remote)]
    assert len(files) == len((CATALOG / "checksums.tsv").read_text().splitlines()) - 1
    for file in files:
        assert all(re.fullmatch(r"https://([^/]+/){3}[0-9a-f]{40}/.+", url) for url in file.urls)
        assert re.fullmatch("sha256:[0-9a-f]{64}|git:[0-9a-f]{40}", file.checksum)


def test_checksums_and_licences_agree_with_the_mirrors_manifest(mirror):
    if not (mirror / "MANIFEST.tsv").exists():
        pytest.skip("this mirror has no manifest")
    with (mirror / "MANIFEST.tsv").open() as file:
        rows = {
            "{repo}/{commit}/{path}".format(**r): r for r in csv.DictReader(file, delimiter="\t")
        }
    registry = load_registry()
    files = [f for f in map(registry.file, registry.all_references()) if f.path in rows]
    assert len(files) > 150
    for file in files:
        assert file.checksum == f"sha256:{rows[file.path]['sha256']}"
        assert rows[file.path]["licence"].startswith(file.licence)


def test_editing_one_entry_changes_only_that_datasets_digest(tmp_path):
    copy = shutil.copytree(CATALOG, tmp_path / "catalog")
    entry, sums = copy / "datasets/caption.yaml", copy / "checksums.tsv"
    entry.write_text(entry.read_text().replace("dev: 0.1", "dev: 0.2"))
    sums.write_text(sums.read_text().replace("labeled_data.csv\tsha256:", "labeled_data.csv\tgit:"))
    old, new = load_registry(), Registry(copy)
    assert [n for n in old.datasets if old.digest(n) != new.digest(n)] == ["caption", "twitter"]


def test_editions_rank_by_kind_then_local_hashed_and_bundle(tmp_path):
    order = ["full", "full-official", "full-bundle", "reduced"]
    assert ranked_editions("politics", Sources()) == order
    assert ranked_editions("politics", Sources(local={"bundle": tmp_path}))[0] == "full-bundle"
    assert ranked_editions("paper", Sources()) == ["full-bundle", "variant", "reduced"]
    assert ranked_editions("politics", Sources(), pin="full") == order[:3]


def test_a_lesser_edition_is_labelled_with_why_and_how_to_do_better(world):
    sources = world.sources(mirror=world.mirror(without="big"), offline=True)
    record = choose_edition("toy", {}, sources)
    assert (record.edition, record.licence) == ("reduced", "owner/repo: MIT")
    assert list(record.passed_over) == ["full", "full-bundle"]
    assert "not full: big.0 of owner/repo: mirror: not there" in notices.describe_choice(record)
    closing = notices.closing_message([record], sources)
    assert all(part in closing for part in ("Toy: reduced", "a mirror", "`bundle`", "`refresh`"))


def test_the_closing_message_links_to_the_authors_bundle(tmp_path):
    sources = Sources(cache=tmp_path, offline=True)
    closing = notices.closing_message([choose_edition("reddit", {}, sources)], sources)
    assert "https://drive.google.com/open?id=1ZtDIfHKc_GhNElRwHdDvk7tiCkv5_wJa" in closing


def test_a_full_edition_needs_no_advice(world):
    sources = world.sources(mirror=world.mirror(), offline=True)
    closing = notices.closing_message([choose_edition("toy", {}, sources)], sources)
    assert closing == "Data in this run:\n  Toy: full edition"


def test_a_run_on_own_data_ends_without_a_word_on_the_paper(world):
    sources = world.sources(offline=True)
    own = choose_edition("mine", {"path": __file__}, sources)
    closing = notices.closing_message([own], sources, fetch_stop_words("authors", sources))
    assert closing == "Data in this run:\n  mine: user edition (your own data)"


def test_a_mistyped_bundle_path_is_named_at_the_end(world):
    sources = world.sources(mirror=world.mirror(without="big"), offline=True, bundle="bundel.zip")
    closing = notices.closing_message([choose_edition("toy", {}, sources)], sources)
    assert "bundel.zip does not exist" in closing


def test_a_pinned_edition_fails_rather_than_falls_back(world):
    sources = world.sources(mirror=world.mirror(without="big"), offline=True)
    with pytest.raises(PivotError, match="pinned to its full edition"):
        choose_edition("toy", {"edition": "full"}, sources)
    complete = world.sources(mirror=world.mirror("complete"))
    assert choose_edition("toy", {"edition": "reduced"}, complete).edition == "reduced"


def test_a_held_edition_lasts_until_a_refresh_or_a_pin(world):
    held = choose_edition(
        "toy", {}, world.sources(mirror=world.mirror(without="big"), offline=True)
    )
    better = world.sources(mirror=world.mirror("complete"), offline=True)
    assert choose_edition("toy", {}, better, held) == held
    assert choose_edition("toy", {"edition": "full"}, better, held).edition == "full"

    path = world.root / "toy.json"
    choice = world.root / "choice.json"
    held.save(path)
    held.save(choice)
    assert refresh_editions({"toy": None}, {"toy": choice}, {"toy": path}, better) == ["toy"]
    assert Edition.load(path).edition == "full"
    written = path.stat().st_mtime_ns
    assert refresh_editions({"toy": None}, {"toy": choice}, {"toy": path}, better) == []
    assert path.stat().st_mtime_ns == written


def test_a_held_edition_that_is_lost_is_not_quietly_replaced(world):
    held = choose_edition("toy", {}, world.sources(mirror=world.mirror()))
    shutil.rmtree(world.root / "cache")
    lesser = world.sources(mirror=world.mirror("lesser", without="big"), offline=True)
    with pytest.raises(PivotError, match="refresh_toy"):
        choose_edition("toy", {}, lesser, held)


def test_a_missing_system_is_reported_and_the_dataset_goes_on(world):
    sources = world.sources(mirror=world.mirror(without="system"), offline=True)
    record = fetch_optional_files(choose_edition("toy", {}, sources), {}, sources)
    pairs, systems = collect_systems(record, {}, ["negative", "positive"], sources)
    assert pairs.empty
    assert systems["CA"].status == "missing"
    assert "system.tsv" in systems["CA"].reason
    assert "missing outputs: CA" in notices.closing_message([record], sources)


@pytest.mark.parametrize(
    ("datasets", "message"),
    [
        ({"yepl": None}, "'datasets.yepl' is not in the registry.*Did you mean 'yelp'"),
        ({"yelp": {"edition": "ful"}}, "datasets.yelp.edition: there is no edition 'ful'"),
        ({"yelp": {"tokenizer": "default"}}, "'datasets.yelp.tokenizer' applies only"),
        ({"mine": {"path": "a.csv", "edition": "full"}}, "'datasets.mine.edition'"),
    ],
)
def test_slips_in_the_config_name_their_key(datasets, message):
    with pytest.raises(InputError, match=message):
        check_datasets(datasets, Sources())


def test_the_schema_has_every_option_of_the_readers_and_no_other():
    schema = yaml.safe_load((Path(__file__).parents[2] / "schemas/datasets.yaml").read_text())
    dataset = schema["additionalProperties"]["properties"]
    system = dataset["systems"]["additionalProperties"]["properties"]
    sections = {key for key, value in dataset.items() if value == {"type": "object"}}
    others = {*CHOICE_KEYS, *sections, "seed", "systems", "tokenizer", "defaults"}
    assert dataset.keys() - others == set(option_names(CorpusOptions))
    assert system.keys() - {"path", "role", "kind", "credit"} == set(option_names(PairOptions)) - {
        "reference_column"
    }


def test_the_stop_word_pickle_is_read_without_being_run(tmp_path):
    marker = tmp_path / "ran"
    (tmp_path / "list.pkl").write_bytes(b"cos\nmkdir\n(V%s\ntR." % bytes(marker))
    assert strings_in_pickle(tmp_path / "list.pkl") == [str(marker)]
    assert not marker.exists()


def test_a_substitute_for_the_authors_stop_words_is_recorded_and_announced(world):
    record = fetch_stop_words("authors", world.sources(offline=True))
    assert (record.source, record.available) == ("project", False)
    assert "stop words are unavailable" in notices.closing_message([], world.sources(), record)
    record = fetch_stop_words("authors", world.sources(mirror=world.mirror()))
    assert record.source == "authors"
    assert {"the", "was", "mightn't"} <= set(record.words)
