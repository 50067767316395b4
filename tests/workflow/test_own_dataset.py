"""A user's three-class corpus through every stage, beside a missing dataset and model."""

import html
import re

import numpy as np
import pandas as pd
import pytest
import yaml

CLASSES = ["$1_a", "<b>bold</b>", "=été"]
SIZES = [900, 60, 40]
BETTER = "50% & <i>"
OF_THE_PAPER = r"\bpaper|\b(?:Table|Figure|Algorithm) \d|publish|released|protocol|authors|Fu et al"


@pytest.fixture(scope="module")
def run(installed, tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("own"), np.random.default_rng(0)

    def sentence(label):
        fillers = [f"{place}{random.integers(8)}" for place in "abcde"]
        return " ".join([*fillers, ["$", "_num_", "<script>"][label]])

    rows = [(sentence(i), CLASSES[i]) for i, size in enumerate(SIZES) for _ in range(size)]
    pd.DataFrame(rows, columns=["Body", "Mood"]).to_csv(
        folder / "my data.csv", sep=";", index=False
    )
    pairs = [(text := sentence(0), text.replace("$", "_num_"), CLASSES[1]) for _ in range(30)]
    pd.DataFrame(pairs, columns=["source", "output", "target"]).to_excel(
        folder / "mine.xlsx", index=False
    )
    copies = [(source, source, target) for source, _, target in pairs]
    pd.DataFrame(copies, columns=["source", "output", "target"]).to_csv(
        folder / "copies.tsv", sep="\t", index=False
    )
    stuck = [(source, f"{source.split()[0]} _num_", target) for source, _, target in pairs]
    pd.DataFrame(stuck, columns=["source", "output", "target"]).to_csv(
        folder / "stuck.csv", index=False
    )
    systems = {"copier": {"path": "copies.tsv"}, BETTER: {"path": "mine.xlsx", "role": "CG"}}
    systems["stuck"] = {"path": "stuck.csv"}
    own = {"path": "my data.csv", "text_column": "Body", "label_column": "Mood"}
    config = {
        "include": ["yelp", "mine"],
        "datasets": {"mine": own | {"systems": systems}},
        "evaluation": {"scorers": "local", "encoder": "./absent"},
        "audit": {"parser": "xx_absent_sm"},
    }
    config["datasets"]["yelp"] = {"evaluation": {"enabled": False}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    done = installed.pivots("run", "--cores", 2, cwd=folder)
    assert done.status == 0, done.output
    done.results = folder / "results"
    return done


@pytest.fixture(scope="module")
def target(installed, run):
    """The run of the dataset's own target, with the `ending` of what it printed."""
    done = installed.pivots("run", "mine", "--cores", 2, cwd=run.results.parent)
    assert done.status == 0, done.output
    done.ending = done.output.rpartition("Data in this run")[2]
    return done


@pytest.fixture(params=["its view beside the paper", "its own page"])
def page(request, run, target, open_page):
    """A function that opens the user's dataset in a browser."""
    if request.param == "its own page":
        return lambda **how: open_page(run.results / "datasets/mine/report.html", **how)
    return lambda **how: open_page(run.results / "report.html", "#dataset-mine", **how)


def all_text(tab):
    """What the page shows with everything unfolded, and what it says of its pictures."""
    tab.get("document.querySelectorAll('details').forEach(each => each.open = true)")
    pictures = "[...document.images].filter(e => e.checkVisibility()).map(e => e.alt)"
    return "\n".join(
        [*tab.texts("header .answer, header .origin, main, footer"), *tab.get(pictures)]
    )


def test_the_users_data_opens_with_the_ranking_and_the_class_sizes(page):
    tab = page(phone=True)
    assert tab.texts(".answer")[0].startswith(BETTER)
    assert tab.texts("section > h2")[0] == "Which system is best?"
    sizes = "1,000 texts: 900 $1_a (90.0%), 60 <b>bold</b> (6.0%) and 40 =été (4.0%)"
    assert sizes in tab.texts(".origin")[0]
    assert tab.in_first_screen(":is(header, .view:not(.closed)) > .answer")
    assert tab.phone_faults() == []


def test_nothing_in_it_is_about_the_paper_and_the_baseline_is_marked(page):
    text = all_text(page())
    assert "Pivot share" in text and not re.findall(f".*(?:{OF_THE_PAPER}).*", text, re.I)
    assert "PivotSwap (added by us)" in text
    assert not re.findall(r".*PivotSwap(?! \(added by us\)|\sA baseline added by us).*", text)


def test_the_leaderboards_file_ranks_as_the_page_does(run):
    board = pd.read_csv(run.results / "evaluation/mine/scores/leaderboard.csv", index_col="system")
    assert list(board.index[~board["control"]]) == [BETTER, "copier", "stuck"]
    assert list(board.index[board["flagged"]]) == ["stuck"] and board["control"]["PivotSwap"]
    assert "stuck (flagged) is left out" in (run.results / "report.html").read_text()


def test_it_says_how_each_file_was_read(page):
    text = all_text(page())
    assert re.search(r"my data.csv: CSV.*1,000 rows; text = 'Body', label = 'Mood'", text)
    assert re.search(r"mine.xlsx: .*30 rows", text) and re.search(r"copies.tsv: TSV.*30 rows", text)


def test_the_target_ends_with_the_pages_sentences_and_nothing_about_the_paper(run, target):
    written = (run.results / "datasets/mine/report.html").read_text()
    answer = re.search(r'<div class="answer">(.*?)</div>', written)[1]
    sentences = [html.unescape(each) for each in re.findall("<p>(.*?)</p>", answer)]
    assert 2 <= len(sentences) <= 3 and "\n".join(sentences) in target.ending
    assert not re.findall(OF_THE_PAPER, target.ending, re.I)
    assert "\n  ".join(["mine:", *sentences]) in run.output


def test_the_datasets_folder_has_nothing_about_the_paper(run, target):
    folder = run.results / "datasets/mine"
    drawn = {path.stem for path in folder.glob("[tf]*s/*")}
    assert drawn == {"accuracy", "edits", "examples", "systems", "structure"}
    assert not [*folder.rglob("reproduction.*"), *folder.rglob("claims.*")]
    for path in folder.glob("tables/*"):
        assert not re.findall(OF_THE_PAPER, path.read_text(), re.I), path


def test_own_data_alone_builds_the_papers_files_only_when_asked(installed, run):
    def planned(*targets):
        flags = ["--dry-run", "--config", "include=mine"]
        done = installed.pivots("run", *targets, *flags, cwd=run.results.parent)
        assert done.status == 0, done.output
        return done.jobs

    of_the_paper = {"draw_corpora", "draw_systems", "verdicts"}
    assert {"draw_measured", "page"} <= (jobs := planned()) and not jobs & of_the_paper
    assert of_the_paper <= planned("reproduction")


def test_the_users_dataset_and_system_are_in_the_tables(run):
    accuracy = pd.read_csv(run.results / "tables/table2.csv").query("split == 'test'")
    yelp, mine = accuracy.to_dict("records")
    assert (yelp["edition"], yelp["status"], yelp["pivot_published"]) == (
        "unavailable",
        "missing",
        88.35,
    )
    assert (mine["edition"], mine["pivot_paper"], mine["logistic_ours"]) == ("user", 100, 100)
    assert (
        r"mine & user & 50\% \& \textless{}i\textgreater{} & 100.0"
        in (run.results / "tables/table4.tex").read_text()
    )


def test_what_is_missing_is_said_and_names_stay_text(run):
    page = (run.results / "report.html").read_text()
    assert "Yelp: unavailable" in run.output and "could not be loaded: ./absent" in run.output
    assert "the dataset is not available" in page and "./absent&#39; cannot be loaded" in page
    assert "&lt;b&gt;bold&lt;/b&gt;" in page and "<b>bold" not in page and "& <i>" not in page


def test_without_its_parser_the_run_says_how_to_get_it(run):
    advice = "python -m spacy download xx_absent_sm"
    assert advice in run.output and advice in (run.results / "report.html").read_text()


def test_an_own_corpus_is_not_trained_on_unasked(run):
    assert not (run.results / "transfer/mine").exists()
