"""The fast models and optimiser against torch's own layers."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from pivot_analysis.classifiers.models import KimCNN, Logistic
from pivot_analysis.classifiers.settings import get_settings
from pivot_analysis.classifiers.training import (
    DeviceSentences,
    LazyAdagrad,
    shuffled_batches,
    sorted_batches,
)
from pivot_analysis.corpus.corpus import Sentences

SENTENCES = [[3, 1, 4, 1, 5, 9, 2, 6], [], [5], [7, 7, 7, 7, 7, 7], [0, 8, 2]]
KNOWN = np.arange(10) != 8
DATA = DeviceSentences.of(Sentences.from_lists(SENTENCES), torch.device("cpu"))
ROWS = torch.arange(len(SENTENCES))


def small_cnn(**changes):
    torch.manual_seed(0)
    overrides = {"dimensions": 6, "filters": 7, "dropout": 0.0, **changes}
    model = KimCNN(KNOWN, 3, get_settings("cnn", overrides=overrides)).double()
    for weights in model.parameters():
        torch.nn.init.normal_(weights)
    return model


def with_conv1d(model):
    ids = torch.zeros(len(SENTENCES), 30, dtype=torch.long)
    for row, words in enumerate(SENTENCES):
        words = words[: model.max_length]
        ids[row, 10 : 10 + len(words)] = model.row_of_word[words]
    vectors = (model.embedding[ids] * (ids > 0)[..., None]).transpose(1, 2)
    kernels = model.taps.unflatten(1, (-1, model.filters)).split(model.widths, 1)
    pooled = [functional.conv1d(vectors, k.permute(2, 0, 1)).max(2).values for k in kernels]
    return model.output((torch.cat(pooled, 1) + model.bias).relu())


def gradients(model, logits):
    model.zero_grad()
    functional.cross_entropy(logits, ROWS % 3).backward()
    return [weights.grad.to_dense() for weights in model.parameters()]


@pytest.mark.parametrize("changes", [{}, {"widths": [1, 2]}, {"widths": [7], "max_length": 4}])
def test_cnn_has_the_outputs_and_gradients_of_conv1d(changes):
    model = small_cnn(**changes)
    expected = with_conv1d(model)
    torch.testing.assert_close(model.eval()(DATA, ROWS), expected)
    logits = model.train()(DATA, ROWS)
    torch.testing.assert_close(logits, expected)
    torch.testing.assert_close(gradients(model, logits), gradients(model, expected))


def test_cnn_prediction_does_not_depend_on_the_batch():
    model = small_cnn().eval()
    alone = torch.cat([model(DATA, row[None]) for row in ROWS])
    torch.testing.assert_close(alone, model(DATA, ROWS))


def test_cnn_trains_under_mixed_precision():
    model = small_cnn().float()
    with torch.autocast("cpu", dtype=torch.bfloat16):
        logits = model(DATA, ROWS)
    assert logits.dtype == torch.bfloat16
    torch.testing.assert_close(logits.float(), with_conv1d(model), rtol=0.05, atol=0.5)
    assert all(each.dtype == torch.float32 and each.any() for each in gradients(model, logits))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_logistic_counts_each_known_word_once(n_classes):
    model = Logistic(KNOWN, n_classes, l2=1.0)
    torch.nn.init.normal_(model.weights)
    data = DeviceSentences.of(model.prepare(Sentences.from_lists(SENTENCES)), model.device)
    logits = model(data, ROWS).detach().numpy()
    for words, scores in zip(SENTENCES, logits, strict=True):
        lead = scores - (scores.sum() - scores) / (n_classes - 1)
        expected = model.word_weights()[:, list(set(words) - {8})].sum(axis=1)
        np.testing.assert_allclose(lead, expected, atol=1e-5)


def test_lazy_adagrad_takes_the_steps_of_torch_adagrad():
    ours, theirs = small_cnn(), small_cnn()
    lazy = LazyAdagrad(ours.parameters(), 0.1, 1e-3)
    dense = torch.optim.Adagrad(theirs.parameters(), 0.1, initial_accumulator_value=1e-3, eps=0)
    for rows in (ROWS[:2], ROWS[1:2], ROWS[2:], ROWS):
        for model in (ours, theirs):
            model.zero_grad()
            functional.cross_entropy(model(DATA, rows), rows % 3).backward()
        theirs.embedding.grad = theirs.embedding.grad.to_dense()
        lazy.step()
        dense.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_batches_cover_each_row_once_and_bucketing_saves_padding():
    rng = np.random.default_rng(0)
    lengths = rng.integers(0, 40, 1001)
    plain, bucketed = (shuffled_batches(1001, 20, rng, by) for by in (None, lengths))
    for batches in (plain, bucketed, sorted_batches(lengths, 300)):
        assert sorted(np.concatenate(batches)) == list(range(1001))
    padded = [sum(len(b) * lengths[b].max() for b in batches) for batches in (plain, bucketed)]
    assert padded[1] < 0.7 * padded[0]
