"""Rate limits, time-outs and server errors: they are waited for or retried, and decide nothing."""

from dataclasses import replace
from email.utils import formatdate
from time import time

import pytest

from pivot_analysis.datasets import notices
from pivot_analysis.datasets.editions import choose_edition, fetch_optional_files
from pivot_analysis.datasets.records import Edition, StopWords
from pivot_analysis.datasets.registry import load_registry
from pivot_analysis.datasets.stop_words import fetch_stop_words
from pivot_analysis.datasets.store import Store
from pivot_analysis.errors import PivotError
from pivot_analysis.workflow.stages.refresh import refresh


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_for_and_announced(world, server, pauses, capsys, as_date):
    world.serve()
    server.retry_after = formatdate(time() + 200, usegmt=True) if as_date else "200"
    server.faults[world.path("big.1")] = [429]
    record = choose_edition("toy", {}, world.sources())
    assert (record.edition, record.provisional) == ("full", False)
    assert pauses == [pytest.approx(200, abs=60 if as_date else 0)]
    assert "answered 429 and asks for a wait of" in capsys.readouterr().err


def test_a_longer_limit_ends_the_runs_requests_and_keeps_what_finished(world, server, pauses):
    world.serve()
    server.retry_after, server.quota = "1800", 3
    sources = world.sources()
    limited = choose_edition("toy", {}, sources)
    assert (limited.available, limited.provisional) == (False, True)
    assert (server.hits.total(), pauses) == (4, [])
    assert "Run the same command again" in notices.closing_message([limited], sources)

    server.quota = 3
    record = choose_edition("toy", {}, world.sources(), held=limited)
    assert (record.edition, record.provisional) == ("full", False)


@pytest.mark.parametrize(
    ("fault", "provisional"),
    [(500, True), (408, True), ("stalled", True), ("page", True), (404, False), (403, False)],
)
def test_only_a_lasting_fault_settles_on_a_lesser_edition(world, server, fault, provisional):
    world.serve()
    server.faults[world.path("big.0")] = [fault]
    once = {"retries": 0, "read_timeout": 1 if fault == "stalled" else 9}
    held = choose_edition("toy", {}, world.sources(download=once))
    assert (held.edition, held.provisional) == ("reduced", provisional)
    again = choose_edition("toy", {}, world.sources(), held)
    assert again.edition == ("full" if provisional else "reduced")


def test_one_slow_reply_does_not_write_off_the_server(world, server):
    world.serve()
    server.faults[world.path("big.0")] = ["slow"]
    record = choose_edition("toy", {}, world.sources(download={"connect_timeout": 0.25}))
    assert (record.edition, server.hits.total()) == ("full", 6)


def test_a_pinned_edition_says_that_the_fault_may_pass(world, server):
    server.retry_after, server.quota = "1800", 0
    with pytest.raises(PivotError, match="Run the same command again later"):
        choose_edition("toy", {"edition": "full"}, world.sources())


def test_optional_files_that_hit_the_limit_are_provisional(world, server):
    world.serve()
    server.retry_after, server.quota = "1800", 6
    sources = world.sources()
    record = fetch_optional_files(choose_edition("toy", {}, sources), {}, sources)
    assert (record.edition, record.provisional) == ("full", True)
    assert [*record.missing_systems, *record.missing_resources] == ["CA", "li_ratings"]
    words = fetch_stop_words("authors", sources)
    assert "Toy, the stop words failed" in notices.closing_message([record], sources, words)


def test_refresh_fetches_ratings_and_stop_words_that_were_missing(world):
    lesser = world.sources(mirror=world.mirror(without="stop"), offline=True)
    choice, record, words = (world.root / name for name in "crw")
    fetch_optional_files(choose_edition("toy", {}, lesser), {}, lesser).save(record)
    fetch_stop_words("authors", lesser).save(words)
    assert list(Edition.load(record).missing_resources) == ["li_ratings"]
    config = world.config(mirror=world.mirror("complete"), offline=True, datasets={"toy": {}})
    refresh({"toy": choice}, {"toy": record}, words, [], config)
    assert not Edition.load(record).missing_resources
    assert StopWords.load(words).source == "authors"
    assert Edition.load(choice).edition == "full"


def test_a_second_copy_is_used_and_held_to_the_same_checksum(world, server):
    world.serve(without="big")
    server.files["other/copy/beef/large.0"] = world.pinned["big.0"]
    server.files["other/copy/beef/large.1"] = world.pinned["big.0"]
    world.write_registry(server.url, copies={"r:big.{0,1}": "copy:large.{0,1}"})
    store = Store(world.sources())
    assert store.fetch(["r:big.0"])["r:big.0"].read_bytes() == world.pinned["big.0"]
    with pytest.raises(PivotError, match="answered 404; the file fails the checksum"):
        store.fetch(["r:big.1"])


@pytest.mark.parametrize("name", ["amazon", "politics"])
def test_the_catalog_has_second_copies_of_these_training_sets(name):
    registry = load_registry()
    for reference in registry.dataset(name).editions["full"].references(["train"]):
        first, second = registry.file(reference).urls
        assert first != second and first.rpartition("/")[2] == second.rpartition("/")[2]


def test_an_offline_run_settles_nothing_that_it_still_lacks(world, server):
    server.retry_after, server.quota = "1800", 0
    path = world.root / "toy.json"
    choose_edition("toy", {}, world.sources()).save_download(path, "first")
    for without, edition, provisional in (("big", "reduced", True), ("no file", "full", False)):
        sources = world.sources(mirror=world.mirror(edition, without=without), offline=True)
        choose_edition("toy", {}, sources, Edition.load(path)).save_download(path, edition, True)
        stored = Edition.load(path)
        assert (stored.edition, stored.provisional) == (edition, provisional)


def test_a_record_changes_only_when_a_retry_gains_something(world, server):
    server.retry_after, server.quota = "1800", 0
    path = world.root / "toy.json"
    record = choose_edition("toy", {}, world.sources())
    record.save_download(path, "first")
    replace(record, reason="another").save_download(path, "second")
    assert Edition.load(path).retry_token == "first"
    replace(record, provisional=False).save_download(path, "third")
    assert Edition.load(path).retry_token == "third"
