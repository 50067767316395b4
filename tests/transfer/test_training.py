"""The training loop, the batches, and the published settings."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.errors import InputError, PivotError
from pivot_analysis.transfer import learner as learner_module
from pivot_analysis.transfer.batches import Batches
from pivot_analysis.transfer.layers import Choices, Words, gumbel_softmax, word_losses
from pivot_analysis.transfer.settings import get_settings
from pivot_analysis.transfer.training import Schedule, build_learner, train
from pivot_analysis.transfer.training_set import EOS, GO, PAD, UNK, TrainingSet

CPU = torch.device("cpu")


def brief(section, model, **changes):
    schedule = {"epochs": 3, "warmup_epochs": 1, "epoch_steps": 3, "dev_sentences": 4}
    noise = {"dropout": 0.2, "word_dropout": 0.2, "batch_size": 100, "gate": 9.0}
    return get_settings(model, **(section[model] | schedule | noise | changes))


def final_weights(data, settings, folder, progress=None):
    checks, phase = train(data, settings, folder, CPU, progress)
    return phase.read_weights(checks[-1].step)


def same(first, second):
    return all(torch.equal(first[name], second[name]) for name in first)


def corpus_of(negative, positive):
    split = ([*negative, *positive], ["a"] * len(negative) + ["b"] * len(positive))
    return Corpus.from_texts({"train": split, "dev": split})


@pytest.mark.parametrize(("model", "mixed"), [("cg", False), ("ca", False), ("ca", True)])
def test_a_resumed_run_equals_an_unbroken_one(
    planted, section, tmp_path, monkeypatch, model, mixed
):
    monkeypatch.setattr(learner_module, "uses_mixed_precision", lambda *_: mixed)
    settings = brief(section, model)
    data = TrainingSet.from_corpus(planted, settings)
    unbroken, reached = final_weights(data, settings, tmp_path / "unbroken"), []

    def preempt(check, steps):
        reached.append(check.step)
        raise KeyboardInterrupt

    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            train(data, settings, tmp_path / "broken", CPU, preempt)
    assert reached == [3, 6]
    assert same(unbroken, final_weights(data, settings, tmp_path / "broken"))


def test_checkpoints_belong_to_their_settings_and_data(planted, section, tmp_path):
    settings = brief(section, "ca", epochs=2)
    data = TrainingSet.from_corpus(planted, settings)
    state = torch.get_rng_state()
    first = train(data, settings, tmp_path, CPU)[1]
    assert torch.equal(state, torch.get_rng_state())
    respelled = brief(section, "ca", epochs=2.0, gate=9, beam=4)
    assert train(data, respelled, tmp_path, CPU)[1].folder == first.folder
    for other in (
        (replace(data, labels=1 - data.labels), settings),
        (data, replace(settings, seed=1)),
    ):
        assert not same(first.read_weights(6), final_weights(*other, tmp_path))
    (first.folder / "state.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match="Delete their folder"):
        train(data, settings, tmp_path, CPU)


def test_divergence_is_an_error_and_is_not_saved(planted, section, tmp_path):
    settings = brief(section, "cg", learning_rate=math.inf)
    with pytest.raises(PivotError, match="diverged"):
        train(TrainingSet.from_corpus(planted, settings), settings, tmp_path, CPU)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("model", ["cg", "ca"])
def test_one_step_at_paper_size(planted, model):
    settings = get_settings(model, "paper", gate=9.0)
    learner = build_learner(TrainingSet.from_corpus(planted, settings), settings, CPU)
    assert learner.generator.decoder.weight_hh_l0.shape == (2100, 700)
    assert len(learner.batches.at(0).labels) == {"cg": 64, "ca": 128}[model]
    modules = (learner.generator, learner.critics)
    before = [(p, p.detach().clone()) for module in modules for p in module.parameters()]
    losses = learner.update(0, settings.style_weight, settings.temperature)
    assert all(not torch.equal(now, then) and now.grad is None for now, then in before)
    # An untrained model guesses: CG averages that over words, and CA sums it over 5 or 6.
    words = losses["reconstruction"] / math.log(len(learner.data.vocabulary))
    assert words == pytest.approx({"cg": 1, "ca": 5.67}[model], rel=0.15)
    assert losses["style"] == pytest.approx(math.log(2) * {"cg": 1, "ca": 2}[model], rel=0.5)


def test_a_shut_gate_trains_only_reconstruction(planted, section):
    data = TrainingSet.from_corpus(planted, brief(section, "ca"))

    def after_a_step(gate, weight):
        learner = build_learner(data, brief(section, "ca", gate=gate), CPU)
        assert learner.update(0, weight, 0.1)["gate"] == (gate > 0)
        return learner.generator.state_dict()

    assert same(after_a_step(0, 1.0), after_a_step(0, 50.0))
    assert not same(after_a_step(9, 1.0), after_a_step(9, 50.0))


def test_published_schedules():
    cg, ca = (Schedule(get_settings(model, "paper"), 100) for model in ("cg", "ca"))
    assert (cg.steps, ca.steps) == (1200, 2000)
    assert cg.at(999)[:2] == (5e-4, 0)
    assert (cg.at(1000), cg.at(1199)) == ((5e-4, 0.1, 0.5), (5e-4, 0.1, 0.25))
    assert ca.at(0) == ca.at(1999) == (5e-4, 1.0, 0.1)
    assert Schedule(cg.settings, 1).checks() == list(range(1, 13))


def test_length_limit_follows_the_data():
    corpus = corpus_of(["x " * 30] * 200, ["y"] * 200 + ["y " * 90, ""])
    data = TrainingSet.from_corpus(corpus, get_settings("cg"))
    assert (data.max_length, data.too_long, len(data.labels)) == (35, 1, 400)


@pytest.mark.parametrize(
    ("corpus", "changes", "message"),
    [
        (Corpus.from_texts({"train": (["a", "b", "c"], "xyz")}), {}, "two classes"),
        (Corpus.from_texts({"train": (["a", "b"], "xy")}), {}, "dev sentences"),
        (corpus_of(["a a"], ["b b b"]), {"max_length": 2}, "Class 'b' has no training sentence"),
        (corpus_of(["a"], ["b"]), {}, "lower min_count"),
    ],
)
def test_unusable_corpora(corpus, changes, message):
    with pytest.raises(InputError, match=message):
        TrainingSet.from_corpus(corpus, get_settings("cg", **changes))


def test_matched_batches_hide_the_class_lengths():
    corpus = corpus_of(["x " * 6] * 30 + ["x " * 9] * 10, ["y " * 6] * 10 + ["y " * 9] * 70)
    for batching, matched in ("matched", True), ("paired", False):
        settings = get_settings("ca", batching=batching, batch_size=8)
        batches = Batches(TrainingSet.from_corpus(corpus, settings), settings, CPU)
        drawn = [batches.at(step) for step in range(len(batches))]
        assert all(batch.labels.tolist() == [0] * 4 + [1] * 4 for batch in drawn)
        assert all(torch.equal(*(b.targets != PAD).chunk(2)) for b in drawn) == matched


def test_published_ca_noise_is_local_and_drawn_once():
    sentence = " ".join("abcdefghijkl")
    settings = get_settings("ca", "paper")
    data = TrainingSet.from_corpus(corpus_of([sentence] * 99, [sentence] * 9), settings)
    batches = Batches(data, settings, CPU)
    batch, ids = batches.at(0), data.vocabulary.encode(sentence.split())
    assert (batch.inputs[0].tolist(), batch.targets[0].tolist()) == ([GO, *ids], [*ids, EOS])
    assert (batch.source - torch.tensor(ids)).abs().max() == 3
    assert torch.equal(batch.source, batches.at(len(batches)).source)


def test_decoder_noise_replaces_previous_words_and_nothing_else(planted):
    settings = get_settings("cg", batch_size=640)
    data = TrainingSet.from_corpus(planted, settings)
    noisy, clean = (Batches(data, replace(settings, decoder_noise=p), CPU).at(0) for p in (0.25, 0))
    assert torch.equal(noisy.source, clean.source) and torch.equal(noisy.targets, clean.targets)
    assert torch.equal(noisy.inputs > UNK, clean.inputs > UNK)
    # A replacement is drawn from the batch, so now and then it is the same word.
    assert 0.18 < (noisy.inputs != clean.inputs).sum() / (clean.inputs > UNK).sum() < 0.25


def test_special_symbols_in_text_are_ordinary_unknown_words():
    data = TrainingSet.from_corpus(corpus_of(["<eos> a"] * 3, ["<pad> a"] * 3), get_settings("cg"))
    assert data.vocabulary.encode(["<eos>", "<pad>", "a"]) == [UNK, UNK, UNK + 1]


def test_a_shortlisted_word_stands_in_for_those_left_off():
    choices = Choices(torch.tensor([0, 2, 7]), torch.zeros(3, 1), torch.zeros(3, 1), torch.zeros(3))
    inclusion = torch.tensor([1, 1, 0.125]).log()
    losses = word_losses(torch.ones(1, 2, 1), torch.tensor([[2, PAD]]), choices, inclusion)
    np.testing.assert_allclose(losses, [[math.log(10), 0]], rtol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_padding_a_shortlist_changes_no_loss_and_is_never_written(seed):
    torch.manual_seed(seed)
    words = Words(30, get_settings("cg", "small", embedding_size=8))
    listed, features = torch.tensor([0, 1, 2, 3, 9, 17]), torch.randn(4, 5, 8)
    targets = listed[torch.randint(6, (4, 5))]
    plain, padded = (words.choices(ids) for ids in (listed, torch.cat([listed, listed[[-1] * 3]])))
    expected, found = (word_losses(features, targets, each, None) for each in (plain, padded))
    assert torch.allclose(found, expected)
    assert gumbel_softmax(padded.logits(features[0]), 0.5)[:, 6:].max() < 1e-9
