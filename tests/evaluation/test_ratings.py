"""The public ratings, and agreement with them."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis.datasets import ratings
from pivot_analysis.datasets.declarations import RatedPart, RatedSet
from pivot_analysis.datasets.editions import choose_edition
from pivot_analysis.datasets.ratings import COLUMNS, load_rated_set
from pivot_analysis.datasets.released import collect_systems
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.evaluation.human import across_tasks
from pivot_analysis.evaluation.human.across_tasks import task_agreement
from pivot_analysis.evaluation.recipe import BLEND_PARTS


def test_yelp_ratings_give_the_known_success_rates(mirror, tmp_path):
    sources = Sources(cache=tmp_path, mirror=mirror, offline=True)
    record = choose_edition("yelp", {"edition": "reduced"}, sources)
    released = collect_systems(record, {}, ["negative", "positive"], sources)[0]
    li, mir = (
        load_rated_set(sources.registry.rated_sets[n], released, sources)
        for n in ("li-yelp", "mir")
    )
    assert (len(li), len(mir)) == (3200, 2928) and list(li) == COLUMNS
    success = 100 * ratings.by_system(li, ratings.success(li).astype(float)).mean()
    known = {"Human": 75.2, "DeleteAndRetrieve": 28.8, "CA": 14.5, "StyleEmbedding": 8.6}
    assert success[list(known)].to_dict() == pytest.approx(known, abs=0.3)


@pytest.mark.parametrize(
    ("name", "outputs", "aspects"),
    [
        ("pauli", 449, 2),
        ("pauli-sentiment", 50, 2),
        ("xu", 594, 3),
        ("simplicity-da", 600, 3),
        ("simpeval", 361, 4),  # One output differs between its two files.
        ("sgdd", 10255, 1),
        ("textdetox", 1999, 4),
        ("textdetox-zh", 1800, 4),
        ("simpeval-past", 2400, 1),
        ("pang-gimpel", 1298, 3),
    ],
)
def test_a_rated_set_is_read_whole_and_without_its_raters(mirror, tmp_path, name, outputs, aspects):
    sources = Sources(cache=tmp_path, mirror=mirror, offline=True)
    table = load_rated_set(sources.registry.rated_sets[name], pd.DataFrame(), sources)
    assert list(table) == COLUMNS and len(table) == outputs
    assert table.filter(like="human").notna().any().sum() == aspects
    for corpus, targets in table.groupby("corpus")["target"]:
        assert set(targets) <= set(sources.registry.dataset(corpus).classes)


def simulated(name, task, size, meaning="kept", seed=0):
    """Raters who go by style and by the part `sts`."""
    random = np.random.default_rng([seed, size])
    table = pd.DataFrame({f"part_{part}": random.random(size) for part in BLEND_PARTS}).assign(
        part_facts=1.0, part_length=1.0
    )
    style, item = random.random(size), np.arange(size) // 4
    constant = {"scorers": "universal", "pp": 9.0, "scaled_pp": 50, "acc": 1, "fluent": 1}
    constant |= dict.fromkeys(["human_fluency", "human_overall", "bleu", "chrf"], np.nan)
    table = table.assign(**constant, rated_set=name, task=task, meaning=meaning, systems="x")
    table = table.assign(item=item, source=[f"s{i}" for i in item], scaled_style=100 * style)
    return table.assign(human_style=style, human_content=table["part_sts"])


def test_overall_is_the_weakest_aspect_unless_it_was_rated():
    aspects = {"human_style": [1, 5, 3], "human_content": [100, 50, 0], "human_fluency": np.nan}
    table = pd.DataFrame({"rated_set": "a", **aspects, "human_overall": np.nan})
    both = pd.concat([table, table.assign(rated_set="b", human_overall=7)], ignore_index=True)
    assert across_tasks.overall_rating(both).tolist() == [0, 0.5, 0, 7, 7, 7]


def test_a_task_weighs_the_same_whatever_its_size():
    large, small = simulated("a", "a", 4000), simulated("b", "b", 400)
    rated = pd.concat([large, small.assign(human_content=small["part_cosine"])], ignore_index=True)
    weights = across_tasks.fit_blend(rated)["kept"]
    assert weights["sts"] == pytest.approx(weights["cosine"], abs=0.03) and weights["sts"] > 0.3
    rated = rated.assign(
        overall=across_tasks.overall_rating(rated), scaled_sim=0, source=rated["task"]
    )
    assert across_tasks.task_preferences(rated, 0)["source"].value_counts().nunique() == 1


def test_no_fit_sees_the_task_that_it_scores_or_a_set_that_only_reports(monkeypatch):
    monkeypatch.setattr(across_tasks, "PREFERENCES_A_TASK", 200)
    sets = {name: simulated(name, name, 200, seed=seed) for seed, name in enumerate("abc")}
    declared = {n: RatedSet(n, [RatedPart(n, "")], report_only=n == "c") for n in sets}

    def run(changed):
        other = (
            {changed: sets[changed].assign(human_content=sets[changed]["part_cosine"])}
            if changed
            else {}
        )
        rated = pd.concat((sets | other).values(), ignore_index=True)
        found = task_agreement(rated, rated[:0], declared, {"universal": {}}, {}, 0)
        table = found.tables["correlations"].query("aspect == 'content' and rated_set == 'a'")
        return found, table.set_index("measure")["spearman"]

    (plain, agreed), (_, unseen), (reported, _) = map(run, (None, "a", "c"))
    assert agreed["universal content"] > 0.95 and abs(unseen["universal content"]) < 0.2
    assert unseen["universal content, as shipped"] > 0.5
    assert (reported.fits, reported.blend) == (plain.fits, plain.blend)
