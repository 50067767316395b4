"""One run of the demo from the wheel, and what does and does not run again after it."""

import json
import os
import re
import shutil
import signal
import time
from pathlib import Path

import pandas as pd
import pytest
import yaml

from pivot_analysis import Lexicon
from pivot_analysis.audit.structure.install import ENGLISH, locate

GOLDEN = Path(__file__).parent / "golden/demo"
PLANTED = json.loads((GOLDEN / "planted.json").read_text())
SYSTEMS = {
    f"{name}-like (generated)": f"generated/rewrites/{name.lower()}-like.csv"
    for name in ("CG", "CA", "Human")
}
SECTIONS = ["Ranking", "Outputs", "Audit", "Examples", "Pivots", "Accuracy", "Controls"]
SECTIONS += ["Inputs", "Data"]
SUMMARIES = {"corpus_summary", "summary", "draw_corpora", "draw_systems", "page", "all"}
SUMMARIES |= {"draw_measured", "verdicts"}


@pytest.fixture(scope="module")
def demo(installed, tmp_path_factory):
    home = tmp_path_factory.mktemp("un dossier d'été 数据")
    done = installed.pivots("demo", "--cores", 2, cwd=home)
    assert done.status == 0, done.output
    assert str(installed.site) in done.output
    assert (
        "Open results/demo/report.html" in done.output[-400:] and "synthetic" in done.output[-400:]
    )
    return home / "results/demo"


def test_it_writes_every_table_and_figure_and_labels_them_synthetic(demo):
    for number in range(1, 7):
        for suffix in ("csv", "md", "tex"):
            assert "synthetic" in (demo / f"tables/table{number}.{suffix}").read_text()
    for number in range(1, 8):
        assert (demo / f"figures/figure{number}.pdf").read_bytes().startswith(b"%PDF")
        assert (demo / f"figures/figure{number}.png").stat().st_size > 10_000
    verdicts = pd.read_csv(demo / "reproduction.csv")
    assert list(verdicts) == (
        [
            "item",
            "dataset",
            "system",
            "metric",
            "protocol",
            "edition",
            "published",
            "measured",
            "low",
            "high",
            "verdict",
            "note",
            "gap",
            "tolerance",
            "reason",
            "extra",
        ]
    )
    assert set(verdicts["verdict"]) == {"not measured"}
    page = (demo / "report.html").read_text()
    assert 'id="verdicts"' not in page and "Pivots alone classify" in page


@pytest.mark.parametrize("number", range(1, 7))
def test_the_tables_keep_their_values(demo, number):
    expected = pd.read_csv(GOLDEN / f"table{number}.csv")
    found = pd.read_csv(demo / f"tables/table{number}.csv")[list(expected)]
    if "system" in expected:
        assert set(found["system"]) == set(SYSTEMS)
        found = found[found["system"].isin(expected["system"])].reset_index(drop=True)
    # Training rounds differently on other processors. Accuracy is in percentage points.
    trained = [name for name in expected if name.startswith(("logistic_ours", "cnn_ours"))]
    pd.testing.assert_frame_equal(found[trained], expected[trained], check_dtype=False, atol=3)
    pd.testing.assert_frame_equal(
        found.drop(columns=trained), expected.drop(columns=trained), check_dtype=False, atol=2e-4
    )


def test_the_files_in_the_manual_are_written(demo):
    for pattern in (
        "summary/accuracy.csv",
        "summary/accuracy.parquet",
        "editions/demo_strong.json",
        "data/demo_strong/corpus/corpus.json",
        "data/demo_strong/pairs.parquet",
        *(f"figures/{name}.p[dn][fg]" for name in ("figure3_swap", "thresholds", "systems")),
        *(f"pivots/demo_strong/released/{name}.*" for name in ("lexicon", "grid", "histogram")),
        "pivots/demo_strong/paper/predictions.*",
        *(f"{stage}/demo_strong/*" for stage in ("baselines", "study", "swap", "audit")),
        "evaluation/demo_strong/scores/leaderboard.csv",
        "logs/*/*.log",
        "benchmarks/*/*.tsv",
    ):
        assert list(demo.glob(pattern)), pattern


@pytest.fixture
def command(pivots, demo, monkeypatch):
    """The JSON of a command that is run on the demo's input files."""
    monkeypatch.chdir(demo)

    def run(name, *flags):
        systems = [f"{system}={path}" for system, path in SYSTEMS.items()]
        inputs = [] if name == "analyze" else [*systems, "--train"]
        done = pivots(name, *inputs, "generated/demo_strong", *flags, "--json")
        assert done.status == 0, done.err
        return done.json

    return run


# The workflow's `paper` protocol balances by down-sampling, and the commands' by weight.
PROTOCOL_FLAGS = {
    "paper": ["--balance", "down"],
    "released": ["--protocol", "released", "--stop-words", "english"],
}


@pytest.mark.parametrize("protocol", PROTOCOL_FLAGS)
def test_analyze_gives_the_workflows_pivots_and_accuracy(demo, command, protocol):
    found = command("analyze", *PROTOCOL_FLAGS[protocol])
    lexicon = Lexicon.load(demo / f"pivots/demo_strong/{protocol}/lexicon.json")
    assert (found["p0"], found["f0"]) == (lexicon.p0, lexicon.f0)
    for name, pivots in found["pivots"].items():
        table = lexicon.table[lexicon.table["class"] == name].set_index("word")
        for key in ("count", "precision"):
            voters = {pivot["word"]: pivot[key] for pivot in pivots if pivot["in_lexicon"]}
            assert voters == pytest.approx(table[key].to_dict())
    table = pd.read_csv(demo / "tables/table2.csv").drop_duplicates("split").set_index("split")
    for split in ("dev", "test"):
        assert 100 * found["accuracy"][split] == pytest.approx(table[f"pivot_{protocol}"][split])


@pytest.mark.parametrize("protocol", PROTOCOL_FLAGS)
def test_audit_gives_the_workflows_measures(demo, command, workflow_audit, protocol):
    found = command("audit", *PROTOCOL_FLAGS[protocol])["systems"]
    for system in SYSTEMS:
        expected = workflow_audit(demo / "audit/demo_strong", system, protocol)
        assert {name: found[system][name] for name in expected} == pytest.approx(expected)


def test_evaluate_gives_the_workflows_scores(demo, command, workflow_scores, tmp_path):
    (tmp_path / "style.txt").write_text("\n".join(set().union(*PLANTED.values())))
    flags = ["--scorers", "local", "--style-words", tmp_path / "style.txt"]
    found = command("evaluate", *flags, "--human", "Human-like (generated)")["systems"]
    for system in SYSTEMS:
        expected = workflow_scores(demo / "evaluation/demo_strong", system)
        scores = {name: found[system][name] for name in expected}
        assert scores == pytest.approx(expected, rel=1e-4)


def test_the_planted_pivots_and_differences_come_out(demo):
    lexicon = Lexicon.load(demo / "pivots/demo_strong/paper/lexicon.json")
    for name, planted in PLANTED.items():
        assert set(planted) <= set(lexicon.words(name))
    accuracy = pd.read_csv(demo / "tables/table2.csv").query("split == 'test'")
    assert accuracy["pivot_paper"].is_monotonic_decreasing
    cg, ca, _ = pd.read_csv(demo / "tables/table4.csv").to_dict("records")
    assert cg["share_paper"] > ca["share_paper"] > ca["share_paper_chance"]


def test_the_report_shows_no_markup_as_text(demo, markup_shown):
    assert markup_shown(demo / "report.html") == []


def test_the_report_is_one_small_offline_page(demo):
    html = (demo / "report.html").read_text()
    assert len(html) < 10e6 and not re.search(r"(src|href)=\"(?!data:|#)", html)
    ids = re.findall(r' id="([^"]*)"', html)
    assert len(ids) == len(set(ids))


def test_the_overview_is_short_and_leads_to_each_dataset_and_back(demo, open_page):
    tab = open_page(demo / "report.html")
    assert tab.in_first_screen(".answer") and tab.texts("section > h2") == ["Tables", "Figures"]
    assert tab.get("document.documentElement.scrollHeight / innerHeight") < 6
    tab.click('#overview a[href="#dataset-demo_weak"]')
    tab.wait("!document.querySelector('#overview').checkVisibility()")
    assert tab.texts(".opening")[0].startswith("Weak pivots")
    tab.go(-1)
    assert tab.texts("section > h2") == ["Tables", "Figures"]


def test_a_view_holds_all_of_its_dataset_and_nothing_of_another(demo, open_page):
    tab = open_page(demo / "report.html", "#dataset-demo_strong")
    assert tab.texts("nav .sections a") == SECTIONS
    text = tab.get("document.querySelector('#dataset-demo_strong').textContent")
    assert all(name in text for name in SYSTEMS)
    assert "demo_weak" not in text and "Weak pivots" not in text
    assert tab.texts(".answer")[0].startswith("Human-like (generated)")
    first = "document.getElementById('dataset-demo_strong.audit').querySelector('table, .stacks')"
    assert tab.get(f"{first}.matches('.stacks')")


@pytest.mark.parametrize("anchor", ["", "#dataset-demo_strong", "#dataset-demo_weak"])
@pytest.mark.parametrize("phone", [False, True])
def test_the_first_screen_has_the_answer(demo, open_page, anchor, phone):
    tab = open_page(demo / "report.html", anchor, phone=phone)
    assert tab.in_first_screen(".view:not(.closed) .answer")
    assert 2 <= len(tab.texts(".view:not(.closed) .answer:nth-of-type(1) p")) <= 3


def test_every_view_works_on_a_phone(demo, open_page):
    assert open_page(demo / "report.html", phone=True).phone_faults() == []


def test_back_returns_from_a_search_and_then_from_the_view(demo, open_page):
    tab = open_page(demo / "report.html")
    tab.click('nav a[href="#dataset-demo_strong"]')
    tab.wait("document.querySelector('#dataset-demo_strong').checkVisibility()")
    words = "#dataset-demo_strong .lexicon tbody td:first-child"
    before, word = tab.texts(words), min(set().union(*PLANTED.values()))
    tab.click("#dataset-demo_strong .lexicon input")
    tab.press(*word)
    assert tab.texts(words)[0] == word and all(word in each for each in tab.texts(words))
    tab.go(-1)
    assert tab.texts(words) == before and len(before) == 10
    tab.go(-1)
    assert tab.texts(words) == [] and tab.texts("nav [aria-current]") == ["Overview"]


@pytest.mark.parametrize("name", ["demo_strong", "demo_weak"])
def test_a_word_is_a_pivot_everywhere_in_a_view_or_nowhere(demo, open_page, name):
    tab = open_page(demo / "report.html", f"#dataset-{name}")
    view = f"document.querySelector('#dataset-{name}')"
    pivots = set(Lexicon.load(demo / f"audit/{name}/lexicon.json").words())
    listed = tab.get(f"JSON.parse({view}.querySelector('.lexicon script').textContent).rows")
    assert {row[0] for row in listed} == pivots
    shown = f"{view}.querySelectorAll(':is([id$=pivots], [id$=examples]) .sentence')"
    marks = "[...each.querySelectorAll('mark')].map(mark => mark.textContent)"
    sentences = tab.get(f"[...{shown}].map(each => [each.textContent, {marks}])")
    assert len(sentences) > 20
    for text, marked in sentences:
        assert marked == [word for word in text.split() if word in pivots]


def test_the_latex_has_every_example_of_the_views(demo, open_page):
    tab = open_page(demo / "report.html")
    shown = "[...document.querySelectorAll('[id$=examples] .sentence')].map(e => e.textContent)"
    latex = (demo / "tables/examples.tex").read_text()
    plain = re.sub(r"\\[a-z]+|\W", "", latex)
    sentences = tab.get(shown)
    assert sentences and [each for each in sentences if re.sub(r"\W", "", each) not in plain] == []
    assert not re.search(r"PivotSwap(?! \(added by us\))", latex)


def planned(installed, folder, *arguments):
    done = installed.pivots("run", "--dry-run", *arguments, cwd=folder)
    assert done.status == 0, done.output
    return done.jobs


def test_a_second_demo_after_a_reinstall_runs_nothing(installed, demo):
    installed.reinstall()
    done = installed.pivots("demo", cwd=demo.parents[1])
    assert (done.status, done.jobs) == (0, set()), done.output


def test_one_datasets_settings_rerun_only_what_depends_on_them(installed, demo):
    jobs = planned(
        installed, demo, "--config", "datasets={demo_weak: {baselines: {cnn: {epochs: 2}}}}"
    )
    assert jobs == {"baseline_cnn demo_weak", "study demo_weak", *SUMMARIES}


def test_one_stages_code_reruns_only_that_stage(installed, demo):
    with (installed.site / "pivot_analysis/report/figures/corpora.py").open("a") as module:
        module.write("CHANGED = True\n")
    try:
        drawing = {"draw_corpora", "draw_systems", "draw_measured"}
        assert planned(installed, demo) == {*drawing, "page", "all"}
    finally:
        installed.reinstall()


def test_a_dataset_is_a_target(installed, demo):
    jobs = planned(installed, demo, "demo_weak", "--config", "study={seeds: 2}")
    rules = ("study", "dataset_summary", "draw_dataset", "dataset_page")
    rules += ("draw_dataset_measured", "dataset_verdicts")
    assert jobs == {"demo_weak", *(f"{rule} demo_weak" for rule in rules)}


def test_a_datasets_target_ends_with_its_numbers_and_its_page_every_time(installed, demo):
    accuracy = pd.read_csv(demo / "tables/table2.csv").query("split == 'test'")["pivot_paper"]
    for _ in range(2):
        done = installed.pivots("run", "demo_strong", cwd=demo)
        assert done.status == 0, done.output
        ending = done.output.rpartition("Data in this run")[2]
        assert f"balanced accuracy of {accuracy.iloc[0]:.1f}%" in ending
        assert "Open datasets/demo_strong/report.html" in ending
    page = (demo / "datasets/demo_strong/report.html").read_text()
    assert re.findall(r'<h2 data-menu="(\w+)"', page) == SECTIONS and "demo_weak" not in page


def test_a_typo_gets_one_line(installed, demo):
    done = installed.pivots("run", "--config", "pivots={po: [0.7]}", cwd=demo)
    assert done.status == 2 and "Traceback" not in done.output
    assert done.output.splitlines()[-1].startswith("Config error: unknown key 'pivots.po'.")


def test_analyze_runs_from_the_wheel(installed, demo, tmp_path):
    done = installed.pivots("analyze", demo / "generated/demo_weak", "--out", "out", cwd=tmp_path)
    assert done.status == 0 and (tmp_path / "out/report.html").exists(), done.output


def test_snakemakes_own_report(installed, demo, tmp_path):
    done = installed.pivots("run", "--report", tmp_path / "run.html", cwd=demo)
    assert done.status == 0, done.output
    page = (tmp_path / "run.html").read_text()
    assert "figure5.png" in page and "precision-recall histograms" in page and "Fu et al." in page


@pytest.fixture
def fresh(demo, tmp_path):
    """A folder with the demo's first dataset and nothing built."""
    shutil.copytree(demo / "generated", tmp_path / "generated")
    config = yaml.safe_load((demo / "config.yaml").read_text()) | {"include": ["demo_strong"]}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return tmp_path


def test_kill_9_in_each_kind_of_stage_then_a_resume_gives_identical_tables(installed, demo, fresh):
    logs = ["data/demo_strong.prepare", "audit/demo_strong", "evaluation/demo_strong"]
    waiting = {
        fresh / f"logs/{name}.log" for name in [*logs, "baselines/demo_strong.cnn", "draw_systems"]
    }
    while waiting:
        with installed.start("run", "--cores", 1, "--nolock", "--quiet", cwd=fresh) as process:
            while not (started := {log for log in waiting if log.exists()}):
                assert process.poll() is None, process.stdout.read()
                time.sleep(0.02)
            time.sleep(0.4)
            os.killpg(process.pid, signal.SIGKILL)
        waiting -= started
    done = installed.pivots("run", "--cores", 2, cwd=fresh)
    assert done.status == 0 and "page" in done.jobs, done.output
    tables = [f"tables/table{number}.csv" for number in range(1, 7)]
    for name in (*tables, "evaluation/demo_strong/scores/sentences.csv"):
        lines = (fresh / name).read_text().splitlines()
        assert len(lines) > 1 and lines == (demo / name).read_text().splitlines()[: len(lines)], (
            name
        )


def test_a_failed_rules_log_names_the_cause(installed, fresh):
    for path in (fresh / "generated/demo_strong").iterdir():
        path.write_bytes(b"")
    done = installed.pivots("run", "demo_strong", cwd=fresh)
    log = (fresh / "logs/data/demo_strong.prepare.log").read_text()
    assert done.status == 1 and "no rows" in log and "Traceback" not in log
    assert log.splitlines()[-1] in done.output and not (fresh / "data/demo_strong/corpus").exists()


def test_structure_is_measured_with_the_parser_if_there_is_one(demo):
    parsed = locate(ENGLISH) is not None
    verdicts = pd.read_csv(demo / "reproduction.csv").drop_duplicates("metric").set_index("metric")
    assert verdicts["note"]["claim_3_tree_distance"].startswith("no data") != parsed
    html = (demo / "report.html").read_text()
    assert ("python -m spacy download" in html) != parsed and 'class="stack"' in html
    assert "Pivot swap & " in (demo / "tables/examples.tex").read_text()
    pairs = pd.read_csv(demo / "audit/demo_strong/pairs.csv")
    kinds = pairs.query("protocol == 'paper'")["pair_kind"]
    assert kinds.notna().all() and ("restructured" in set(kinds)) == parsed
