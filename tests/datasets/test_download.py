"""Faults of the network, the mirror and the cache. Every path here has spaces and accents."""

import errno
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pivot_analysis.datasets.checksums import git_blob_sha1
from pivot_analysis.datasets.editions import choose_edition
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.datasets.store import Store, fetch_resource
from pivot_analysis.errors import InputError, PivotError

BRIEF = {"connect_timeout": 2, "read_timeout": 0.2, "retries": 1}


def fetch(sources, name="big.0"):
    return Store(sources).fetch([f"r:{name}"])[f"r:{name}"].read_bytes()


def test_git_blob_hash_is_gits(tmp_path):
    (tmp_path / "file").write_bytes(b"hello\n")
    assert git_blob_sha1(tmp_path / "file") == "ce013625030ba8dba906f756967f9e9ca394464a"


@pytest.mark.parametrize("name", ["big.0", "small.0"])
def test_a_file_is_downloaded_once_and_then_serves_offline(world, server, name):
    world.serve()
    assert fetch(world.sources(), name) == world.pinned[name]
    assert fetch(world.sources(offline=True), name) == world.pinned[name]
    assert server.hits.total() == 1


def test_the_mirror_comes_before_the_network(world, server):
    world.serve()
    sources = world.sources(mirror=world.mirror(without="small"))
    assert fetch(sources) == world.pinned["big.0"]
    assert not server.hits
    assert fetch(sources, "small.0") == world.pinned["small.0"]


def test_offline_uses_a_mirror_url_and_nothing_else(world, server):
    world.serve()
    world.serve(without="small", under="my mirror/")
    sources = world.sources(mirror=f"{server.url}/my%20mirror/", offline=True)
    assert fetch(sources) == world.pinned["big.0"]
    with pytest.raises(Unavailable, match="answered 404; offline"):
        fetch(sources, "small.0")
    assert all(path.startswith("my mirror/") for path in server.hits)


@pytest.mark.parametrize(
    ("fault", "reason", "requests"),
    [
        ("truncated", "cut the download short", 2),
        ("truncated silently", "the file fails the checksum", 1),
        ("altered", "the file fails the checksum", 1),
        ("page", "got a web page", 1),
        ("stalled", "timed out", 2),
        (404, "answered 404", 1),
        (429, "answered 429", 2),
        (500, "answered 500", 2),
    ],
)
def test_a_bad_download_is_named_and_never_put_in_place(world, server, fault, reason, requests):
    world.serve()
    server.faults[world.path("big.0")] = [fault] * requests
    with pytest.raises(Unavailable, match=f"big.0 of owner/repo: .*{reason}"):
        fetch(world.sources(download=BRIEF if fault == "stalled" else {"retries": 1}))
    assert server.hits.total() == requests
    assert world.cached() == []
    assert fetch(world.sources()) == world.pinned["big.0"]


def test_passing_faults_are_retried_with_growing_pauses(world, server, pauses):
    world.serve()
    server.faults[world.path("big.0")] = [500, "truncated", 429]
    assert fetch(world.sources()) == world.pinned["big.0"]
    assert pauses == [0, 1, 7]


def test_a_failing_server_costs_one_round_of_retries_and_may_recover(world, server):
    world.serve()
    server.faults = {world.path("big.0"): [500] * 4, world.path("big.1"): [500]}
    sources = world.sources()
    for name in ("big.0", "big.1"):
        with pytest.raises(Unavailable, match="500"):
            fetch(sources, name)
    assert list(server.hits.values()) == [4, 1]
    assert fetch(sources, "dev.0") == world.pinned["dev.0"]
    server.faults[world.path("dev.1")] = [500]
    assert fetch(sources, "dev.1") == world.pinned["dev.1"]


def test_a_short_rate_limit_is_waited_for_after_another_file_failed(world, server, pauses):
    world.serve()
    server.faults = {world.path("big.0"): [500] * 4, world.path("big.1"): [429]}
    sources = world.sources()
    with pytest.raises(Unavailable, match="500"):
        fetch(sources)
    assert fetch(sources, "big.1") == world.pinned["big.1"]
    assert pauses[-1] == 7


def test_a_silent_server_is_given_up_for_one_run(world, silent_url, monkeypatch):
    world.write_registry(silent_url)
    lookups, resolve = [], socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda *a: lookups.append(a) or resolve(*a))
    for run in (1, 2):
        monkeypatch.setenv("PIVOT_RUN_ID", str(run))
        for _ in range(3):
            record = choose_edition("toy", {}, world.sources(download=BRIEF))
            assert all("timed out" in why for why in record.passed_over.values())
        assert len(lookups) == 4 * run  # two tries of the first file, and one of two more


def test_without_a_network_a_run_makes_one_attempt(world, monkeypatch, pauses):
    lookups = []

    def fail(*arguments):
        lookups.append(arguments)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    sources = world.sources()
    for _ in range(2):
        record = choose_edition("toy", {}, sources)
        assert all("cannot be reached" in why for why in record.passed_over.values())
    assert (len(lookups), pauses) == (1, [])


def test_a_mirrors_password_stays_out_of_messages(world, server):
    url = server.url.replace("//", "//me:secret@")
    with pytest.raises(Unavailable, match="answered 404") as caught:
        fetch(world.sources(mirror=url, offline=True))
    assert "secret" not in str(caught.value)


def test_a_corrupt_mirror_file_gives_way_to_the_network(world):
    mirror = world.mirror()
    (mirror / world.path("big.0")).write_bytes(b"rotten")
    with pytest.raises(Unavailable, match="mirror: the file fails the checksum; offline"):
        fetch(world.sources(mirror=mirror, offline=True))
    world.serve()
    assert fetch(world.sources(mirror=mirror)) == world.pinned["big.0"]


def test_a_corrupt_cached_file_is_never_served(world):
    world.serve()
    fetch(world.sources())
    (cached,) = world.cached()
    cached.write_bytes(world.pinned["big.0"].replace(b"bad", b"sad"))
    with pytest.raises(Unavailable, match="the cached copy is corrupt"):
        fetch(world.sources(offline=True))
    assert fetch(world.sources()) == world.pinned["big.0"]


def test_a_read_only_mirror_is_only_read(world):
    mirror = world.mirror()
    paths = [mirror, *mirror.rglob("*")]
    for path in paths:
        path.chmod(0o555 if path.is_dir() else 0o444)
    # Root ignores the modes, so the times show that nothing was written.
    before = [path.stat().st_mtime_ns for path in paths]
    assert choose_edition("toy", {}, world.sources(mirror=mirror)).edition == "full"
    assert [path.stat().st_mtime_ns for path in paths] == before
    assert all(os.access(path, os.W_OK) and path.stat().st_mode & 0o200 for path in world.cached())
    for path in paths:
        path.chmod(0o755)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("source", ["network", "mirror", "bundle"])
def test_a_full_disk_is_an_error_and_not_a_lesser_edition(world, monkeypatch, source):
    world.serve()
    folders = {"mirror": world.mirror(), "bundle": world.folder("bundle", world.members)}
    settings = {source: folders[source]} if source in folders else {}
    real = Path.open

    def full(path, mode="r", *arguments, **options):
        return real(Path("/dev/full") if "w" in mode else path, mode, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", full)
        with pytest.raises(PivotError, match=os.strerror(errno.ENOSPC)) as caught:
            choose_edition("toy", {}, world.sources(**settings))
    assert not isinstance(caught.value, Unavailable)
    assert world.cached() == []
    assert choose_edition("toy", {}, world.sources(**settings)).kind == "full"


def test_runs_that_share_a_cache_all_get_whole_files(world):
    world.serve()
    with ThreadPoolExecutor(4) as pool:
        records = list(pool.map(lambda _: choose_edition("toy", {}, world.sources()), range(4)))
    assert all(record == records[0] and record.edition == "full" for record in records)
    assert len(world.cached()) == 6
    assert all(path.read_bytes() == world.pinned[path.name] for path in world.cached())


def test_resources_are_fetched_by_name(world):
    paths = fetch_resource("li_ratings", world.sources(mirror=world.mirror()))
    assert paths["stop.pkl"].read_bytes() == world.pinned["stop.pkl"]


def test_variables_override_the_config(monkeypatch, tmp_path):
    monkeypatch.setenv("PIVOT_MIRROR", (tmp_path / "a b").as_uri())
    monkeypatch.setenv("PIVOT_OFFLINE", "1")
    monkeypatch.setenv("PIVOT_CACHE", "there")
    sources = Sources.from_config({"mirror": "other", "offline": False, "cache": "here"})
    assert (sources.mirror, sources.offline, sources.cache) == (
        tmp_path / "a b",
        True,
        Path("there"),
    )
    monkeypatch.setenv("PIVOT_OFFLINE", "maybe")
    with pytest.raises(InputError, match="PIVOT_OFFLINE"):
        Sources.from_config({})
