"""The public ratings, and agreement with them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pivot_analysis.datasets import ratings
from pivot_analysis.datasets.editions import choose_edition
from pivot_analysis.datasets.released import collect_systems
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.evaluation.human import agreement
from pivot_analysis.evaluation.run import SourceSample
from pivot_analysis.storage import read_frame, write_frame
from pivot_analysis.workflow.stages.ratings import match_ratings


def test_yelp_ratings_give_the_known_success_rates(mirror, tmp_path):
    sources = Sources(cache=tmp_path, mirror=mirror, offline=True)
    record = choose_edition("yelp", {"edition": "reduced"}, sources)
    write_frame(
        tmp_path / "pairs", collect_systems(record, {}, ["negative", "positive"], sources)[0]
    )
    record.save(tmp_path / "record")
    match_ratings(tmp_path / "record", tmp_path / "pairs", sources, tmp_path / "out")
    table = read_frame(tmp_path / "out")
    assert table["study"].value_counts().to_dict() == {"Li": 3200, "Mir": 2928}
    assert not any("worker" in column.lower() for column in table)
    li = table[table["study"] == "Li"]
    success = 100 * ratings.by_system(li, ratings.success(li).astype(float)).mean()
    known = {"Human": 75.2, "DeleteAndRetrieve": 28.8, "CA": 14.5, "StyleEmbedding": 8.6}
    assert success[list(known)].to_dict() == pytest.approx(known, abs=0.3)


def test_the_measure_is_chosen_on_li_whatever_mir_says():
    random = np.random.default_rng(0)
    people, noise = random.random((2, 200))
    shared = {
        "dataset": "yelp",
        "scorers": "local",
        "item": np.arange(200) // 4,
        "human_content": people,
    }
    shared |= dict.fromkeys(
        ["sim", "pp", "style", "intensity", "panel_intensity", "target_probability"], noise
    )
    li = pd.DataFrame({**shared, "study": "Li", "bleu": people + noise, "chrf": noise})
    table = agreement.correlations(pd.concat([li, li.assign(study="Mir", chrf=people)]), 0)
    assert table.loc[table["chosen"], "measure"].tolist() == ["BLEU", "BLEU"]
    assert table["pearson"][0] == pytest.approx(stats.pearsonr(people + noise, people)[0])
    assert table["low"][0] < table["pearson"][0] < table["high"][0]


def test_systems_share_one_sample_and_rated_sources_lead():
    one = pd.DataFrame({"system": "a", "source": [f"s{i}" for i in range(50)]})
    other = one.assign(system="b", source=one["source"].str.upper()).iloc[::-1]
    sample = SourceSample(5, ["s7"]).take(pd.concat([one, other], ignore_index=True), 0)
    a, b = (set(rows.str.lower()) for _, rows in sample.groupby("system")["source"])
    assert a == b and len(a) == 5 and "s7" in a
