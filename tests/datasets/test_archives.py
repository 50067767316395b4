"""The authors' bundle and the official archives, and exporting a mirror."""

import io
import stat
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import gdown
import pytest
from gdown.exceptions import DownloadError, FileURLRetrievalError

from pivot_analysis.cli.main import main
from pivot_analysis.datasets import download, notices
from pivot_analysis.datasets.editions import (
    choose_edition,
    fetch_optional_files,
    is_printed_size,
    recorded_files,
)
from pivot_analysis.datasets.prepare import prepare
from pivot_analysis.datasets.sources import DownloadFailed, Sources
from pivot_analysis.datasets.store import export_mirror
from pivot_analysis.errors import PivotError


def pack(files, kind):
    stream = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(stream, "w") as archive:
            for name, body in files.items():
                archive.writestr(name, body)
    else:
        with tarfile.open(fileobj=stream, mode="w:gz" if kind == "tgz" else "w") as archive:
            for name, body in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(body)
                archive.addfile(member, io.BytesIO(body))
    return stream.getvalue()


def local(world, body, name="my bundle"):
    return world.sources(bundle=world.folder("own", {name: body}) / name, offline=True)


def refusal(sources):
    record = choose_edition("toy", {}, sources)
    assert record.kind != "full"
    return record.passed_over["full-bundle"]


def contents(record, sources):
    paths = recorded_files(record, sources)
    return {name.removeprefix("bundle:"): path.read_bytes() for name, path in paths.items()}


@pytest.mark.parametrize("kind", ["folder", "zip in a folder", "zip", "tar", "tgz"])
@pytest.mark.parametrize("depth", ["", "./données/deep er/"])
def test_a_local_bundle_is_found_at_any_depth_and_beats_the_hashed_edition(world, kind, depth):
    files = {depth + name: body for name, body in world.members.items()}
    if "folder" in kind:
        path = world.folder("own", {"all.zip": pack(files, "zip")} if "zip" in kind else files)
    else:
        path = world.folder("own", {"bundle": pack(files, kind)}) / "bundle"
    sources = world.sources(bundle=path, mirror=world.mirror())
    record = choose_edition("toy", {}, sources)
    assert (record.edition, record.kind) == ("full-bundle", "full")
    assert contents(record, sources) == world.members


def test_the_hashed_edition_beats_a_downloaded_bundle(world, server):
    world.serve()
    server.files["bundle"] = pack(world.members, "zip")
    assert choose_edition("toy", {}, world.sources()).edition == "full"
    assert not server.hits["bundle"]


def test_runs_that_share_a_cache_download_the_bundle_once(world, server):
    server.files["bundle"] = pack(world.members, "tgz")
    with ThreadPoolExecutor(3) as pool:
        records = list(pool.map(lambda _: choose_edition("toy", {}, world.sources()), range(3)))
    assert [record.edition for record in records] == ["full-bundle"] * 3
    assert server.hits["bundle"] == 1
    assert contents(records[0], world.sources(offline=True)) == world.members


def test_a_bundle_that_is_a_drive_folder(world, server, monkeypatch, capsys):
    def download_folder(url, output, **options):
        names = world.members
        return [SimpleNamespace(id=n, path=n, local_path=f"{output}/{n}") for n in names]

    def download_file(url, output, **options):
        if "id=" not in url:
            raise FileURLRetrievalError("not a file")
        Path(output).write_bytes(world.members[url.partition("id=")[2]])

    world.write_registry(server.url, folder_url=f"{server.url}/folder")
    monkeypatch.setattr(gdown, "download", download_file)
    monkeypatch.setattr(gdown, "download_folder", download_folder)
    record = choose_edition("toy", {}, world.sources())
    assert contents(record, world.sources(offline=True)) == world.members
    assert "toy/test.1 (6 of 6)" in capsys.readouterr().err


def test_googles_own_error_is_kept_whole(world, server, monkeypatch):
    quota = "Too many users have viewed or downloaded this file recently. " * 4 + "Try later."

    def failing(error):
        def fail(*arguments, **options):
            raise error

        return fail

    world.serve(without="big")
    world.write_registry(server.url, folder_url=f"{server.url}/folder")
    monkeypatch.setattr(gdown, "download", failing(FileURLRetrievalError(quota)))
    monkeypatch.setattr(gdown, "download_folder", failing(DownloadError("no such folder")))
    record = choose_edition("toy", {}, world.sources())
    assert f"{quota}; no such folder" in record.passed_over["full-bundle"]
    later = choose_edition("toy", {}, world.sources(), record)
    for each in (record, later):
        assert "quota is spent" in notices.closing_message([each], world.sources())


@pytest.mark.parametrize("fault", ["page", "truncated", "truncated silently", "stalled", 404, 500])
def test_a_bad_bundle_download_is_not_used(world, server, fault):
    server.files["bundle"] = pack(world.members, "zip")
    server.faults["bundle"] = [fault]
    sources = world.sources(
        download={"retries": 0, "read_timeout": 0.3 if fault == "stalled" else 9}
    )
    if fault in ("truncated", "stalled", 500):
        with pytest.raises(DownloadFailed):
            choose_edition("toy", {}, sources)
    else:
        assert refusal(sources)
    assert server.hits["bundle"] == 1
    assert [path for path in world.cached() if path.suffix != ".part"] == []
    assert choose_edition("toy", {}, world.sources()).edition == "full-bundle"


def test_a_bundle_shows_its_progress_and_resumes_in_the_next_run(
    world, server, monkeypatch, capsys
):
    monkeypatch.setattr(download, "PROGRESS_SECONDS", 0)
    server.files["bundle"] = pack(world.members | {"padding": bytes(4_000_000)}, "zip")
    server.faults["bundle"] = ["truncated"]
    with pytest.raises(DownloadFailed):
        choose_edition("toy", {}, world.sources())
    assert choose_edition("toy", {}, world.sources()).edition == "full-bundle"
    assert server.starts[-1] > 1_000_000
    shown = capsys.readouterr().err
    assert f"Downloading the bundle from {server.url}/bundle" in shown
    assert "the bundle: 4 of 4 MB" in shown


def test_a_corrupt_cached_bundle_is_fetched_again(world, server):
    server.files["bundle"] = pack(world.members, "zip")
    record = choose_edition("toy", {}, world.sources())
    for path in world.cached():
        path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(PivotError, match="no longer available"):
        contents(record, world.sources(offline=True))
    assert contents(record, world.sources()) == world.members


@pytest.mark.parametrize("kind", ["zip", "tar"])
@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped", "{root}/escaped"])
def test_a_member_that_points_outside_refuses_the_archive(world, kind, name):
    files = world.members | {name.format(root=world.root): b"gotcha"}
    assert "points outside" in refusal(local(world, pack(files, kind)))
    assert not list(world.root.parent.rglob("*escaped"))


@pytest.mark.parametrize("kind", ["zip", tarfile.SYMTYPE, tarfile.LNKTYPE])
def test_links_in_an_archive_are_not_followed(world, kind):
    outside = world.folder("outside", {"file": world.members.pop("toy/dev.0")}) / "file"
    stream = io.BytesIO(pack(world.members, "zip" if kind == "zip" else "tar"))
    if kind == "zip":
        link = zipfile.ZipInfo("toy/dev.0")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        with zipfile.ZipFile(stream, "a") as archive:
            archive.writestr(link, str(outside))
    else:
        link = tarfile.TarInfo("toy/dev.0")
        link.type, link.linkname = kind, str(outside)
        with tarfile.open(fileobj=stream, mode="a") as archive:
            archive.addfile(link)
    assert "has no toy/dev.0" in refusal(local(world, stream.getvalue()))


@pytest.mark.parametrize("kind", ["zip", "tar", "tgz"])
def test_a_truncated_archive_is_passed_over(world, kind):
    body = pack(world.members, kind)
    assert "my bundle" in refusal(local(world, body[: len(body) // 4]))
    assert world.cached() == []


def test_a_flipped_byte_in_a_zip_is_noticed(world):
    body = pack(world.members, "zip").replace(b"number 7", b"number 8", 1)
    assert "cannot be read" in refusal(local(world, body))


def test_a_bundle_of_the_wrong_size_is_not_taken_for_the_papers_data(world):
    files = world.members | {"toy/train.0": b"one line\n"}
    reason = refusal(local(world, pack(files, "zip")))
    assert "its train set has 51 sentences where the paper's has 100" in reason


@pytest.mark.parametrize("pin", ["full", "full-bundle"])
def test_a_pinned_copy_of_another_size_passes_with_a_warning_and_is_not_full(world, pin):
    sources = local(world, pack(world.members | {"toy/train.0": b"one line\n"}, "zip"))
    unpinned = notices.closing_message([choose_edition("toy", {}, sources)], sources)
    assert "pin it with `edition: full-bundle`" in unpinned
    record = choose_edition("toy", {"edition": pin}, sources)
    corpus = prepare(record, {}, sources)
    assert (corpus.info.edition, corpus.info.kind) == ("variant-bundle", "variant")
    assert len(corpus.train) == 51
    for message in (notices.describe_choice(record), notices.closing_message([record], sources)):
        assert "has 51 sentences where the paper's has 100" in message


def test_a_pinned_copy_that_lacks_a_file_is_an_error(world):
    del world.members["toy/dev.1"]
    with pytest.raises(PivotError, match=r"has no toy/dev\.1"):
        choose_edition("toy", {"edition": "full"}, local(world, pack(world.members, "zip")))


@pytest.mark.parametrize("downloaded", [False, True])
def test_the_papers_own_outputs_in_a_bundle_are_pointed_out(world, server, downloaded):
    body = pack(world.members | {"data/toy_transfer/cmu/dev.tsf": b"a rewrite\n"}, "zip")
    server.files["bundle"] = body
    sources = world.sources() if downloaded else local(world, body)
    closing = notices.closing_message([choose_edition("toy", {}, sources)] * 2, sources)
    assert closing.count("holds toy_transfer/, which may be the paper's own") == 1
    assert "role: CG" in closing
    assert not choose_edition("toy", {}, local(world, pack(world.members, "zip"))).warnings


def test_a_downloaded_bundle_that_is_rejected_is_explained_and_searched_for_outputs(world, server):
    del world.members["toy/dev.1"]
    server.files["bundle"] = pack(world.members | {"toy_transfer/dev.tsf": b"a rewrite\n"}, "zip")
    sources = world.sources()
    closing = notices.closing_message([choose_edition("toy", {}, sources)], sources)
    assert "was not used" in closing and "has no toy/dev.1" in closing
    assert "holds toy_transfer/" in closing


def test_two_candidates_for_one_file_are_not_guessed_between(world):
    files = {f"{copy}/{name}": body for copy in "ab" for name, body in world.members.items()}
    assert "twice" in refusal(local(world, pack(files, "zip")))


@pytest.mark.parametrize(
    ("found", "printed", "expected"),
    [
        (554_997, "554K", True),
        (555_000, "554K", False),
        (2_669_184, "2M", True),
        (1_999, "2K", True),
        (600, "1K", False),
        (205_006, "392K", False),
    ],
)
def test_table_1_sizes_are_truncated(found, printed, expected):
    assert is_printed_size(found, printed) == expected


def test_a_local_copy_outlives_its_setting_but_reaches_no_other_run(world):
    record = choose_edition("toy", {}, local(world, pack(world.members, "zip")))
    without = world.sources(offline=True)
    assert contents(record, without) == world.members
    assert not choose_edition("toy", {}, without).available


def test_a_bundle_that_changed_since_it_was_recorded_is_refused(world):
    record = choose_edition("toy", {}, local(world, pack(world.members, "zip")))
    for path in world.cached():
        path.unlink()
    edited = {name: body.upper() for name, body in world.members.items()}
    with pytest.raises(PivotError, match="no longer the file that was recorded"):
        recorded_files(record, local(world, pack(edited, "zip")))


def test_the_official_politics_archive_at_full_size(tmp_path):
    files = {
        f"political_data/{party}_only.{split}.en": (
            f"{party} " * (split != "test") + "it &apos;s fine\n"
        ).encode()
        * count
        for party in ("democratic", "republican")
        for split, count in {"train": 268_961, "dev": 2000, "test": 28_000}.items()
    }
    (tmp_path / "political_data.tar").write_bytes(pack(files, "tar"))
    local_copy = {"politics": tmp_path / "political_data.tar"}
    sources = Sources(cache=tmp_path / "cache", offline=True, local=local_copy)
    record = choose_edition("politics", {}, sources)
    corpus = prepare(record, {}, sources)
    assert (record.edition, len(corpus.train)) == ("full-official", 537_922)
    assert corpus.words.to_pylist() == ["it", "'s", "fine"]
    assert corpus.info.label_token == ("train", "dev")


def test_a_mirror_may_hold_the_bundle_as_an_archive(world):
    mirror = world.folder("mirror", {"archives/bundle.zip": pack(world.members, "zip")})
    record = choose_edition("toy", {}, world.sources(mirror=mirror, offline=True))
    assert record.edition == "full-bundle"


def test_an_exported_mirror_gives_the_same_edition_as_a_folder_and_as_a_url(world, server):
    world.serve(without="big")
    server.files["bundle"] = pack(world.members, "zip")
    first = fetch_optional_files(choose_edition("toy", {}, world.sources()), {}, world.sources())
    folder = world.root / "export é"
    assert len(export_mirror(world.sources(), folder).files) == 8
    exported = (path for path in folder.rglob("*") if path.is_file())
    server.files = {f"m/{p.relative_to(folder).as_posix()}": p.read_bytes() for p in exported}
    for index, mirror in enumerate([folder, f"{server.url}/m"]):
        sources = world.sources(mirror=mirror, offline=True, cache=world.root / f"cache{index}")
        again = fetch_optional_files(choose_edition("toy", {}, sources), {}, sources)
        assert (again.files, again.missing_systems) == (first.files, {})

    (folder / "archives/bundle/toy/dev.0").write_bytes(world.members["toy/dev.1"])
    fresh = world.sources(mirror=folder, offline=True, cache=world.root / "fresh")
    assert "toy/dev.0 fails the checksum" in refusal(fresh)


def test_the_export_command(world, monkeypatch, capsys):
    monkeypatch.chdir(world.root)
    Path("config.yaml").write_text("cache: cache\nregistry: ./registry/\n")
    assert main(["mirror", "export", "out"]) == 2
    assert "pivots run download" in capsys.readouterr().err
    assert not Path("out").exists()

    choose_edition("toy", {}, world.sources(mirror=world.mirror()))
    Path("cache", world.path("dev.0")).write_bytes(b"rotten")
    assert main(["mirror", "export", "out"]) == 0
    printed = capsys.readouterr()
    assert "Exported 5 files" in printed.out
    assert "corrupt: owner/repo/c0ffee/dev.0" in printed.err
    assert not Path("out", world.path("dev.0")).exists()
    assert Path("out/FILES.tsv").read_text().count("owner/repo\tMIT") == 5
    for target in ("config.yaml", "cache"):
        assert main(["mirror", "export", target]) == 2
