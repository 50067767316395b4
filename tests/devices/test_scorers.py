"""The pretrained scorers' networks, on each device. The models here are tiny and random."""

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from pivot_analysis import InputError
from pivot_analysis.evaluation.scorers import networks
from pivot_analysis.evaluation.scorers.hub import find_model

CPU = torch.device("cpu")
WORDS = ["<s>", "<unk>", "the", "food", "was", "good", "bad", "very", "so", "not"]
TEXTS = ["the food was good", "the food was very very bad", "so not very good", "good", "the food"]
GPT2 = {"n_embd": 16, "n_layer": 2, "n_head": 2, "bos_token_id": 0, "eos_token_id": 0}
BERT = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
NETWORKS = {
    "encoder": (networks.EncoderNetwork, "BertModel", BERT),
    "language model": (networks.CausalNetwork, "GPT2LMHeadModel", GPT2),
    "DistilBERT": (networks.ClassifierNetwork, "DistilBertForSequenceClassification", BERT),
    "GPT-2 classifier": (networks.ClassifierNetwork, "GPT2ForSequenceClassification", GPT2),
}


def saved(folder, architecture, size):
    """A model whose tokenizer has no pad token, and the same model in memory."""
    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    special = {"bos_token": "<s>", "unk_token": "<unk>"}
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special)
    wrapped.save_pretrained(folder)
    torch.manual_seed(0)
    kind = getattr(transformers, architecture)
    network = kind(kind.config_class(vocab_size=len(WORDS), initializer_range=0.3, **size))
    network.save_pretrained(folder)
    return find_model(str(folder)), network.eval()


@torch.no_grad()
def plainly(name, network, text):
    ids = torch.tensor([[WORDS.index(word) for word in text.split()]])
    if name == "encoder":
        return torch.nn.functional.normalize(network(ids)[0].mean(1))[0]
    if name == "language model":
        logits = network(torch.nn.functional.pad(ids, (1, 0))).logits[0, :-1]
        return torch.nn.functional.cross_entropy(logits, ids[0], reduction="none")
    return network(ids).logits.log_softmax(1)[0]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_gives_what_transformers_gives_for_each_text_alone(name, tmp_path):
    runner, architecture, size = NETWORKS[name]
    model, network = saved(tmp_path, architecture, size)
    *found, empty = runner(model, CPU)([*TEXTS, ""])
    expected = np.concatenate([plainly(name, network, text) for text in TEXTS])
    assert np.concatenate(found) == pytest.approx(expected, abs=1e-4)
    assert np.isfinite(empty).all()


def test_prefix_trees_and_plain_batches_agree(tmp_path):
    runner = networks.CausalNetwork(saved(tmp_path, "GPT2LMHeadModel", GPT2)[0], CPU)
    assert runner.shares_prefixes
    by_trees, runner.shares_prefixes = np.concatenate(runner([*TEXTS, ""])), False
    assert np.concatenate(runner([*TEXTS, ""])) == pytest.approx(by_trees, abs=1e-4)


@pytest.fixture(params=NETWORKS)
def stored(request, tmp_path):
    runner, architecture, size = NETWORKS[request.param]
    return runner, saved(tmp_path, architecture, size)[0]


def test_a_network_gives_the_cpus_values_on_the_device(stored, on_both, monkeypatch):
    # The simulation cannot follow oneDNN's packed weights, which other tests here cover.
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)

    def run(device):
        runner = stored[0](stored[1], device)
        assert next(runner.network.parameters()).device.type == device.type
        values = runner(TEXTS)
        if isinstance(runner, networks.CausalNetwork):
            assert runner.shares_prefixes
            runner.shares_prefixes = False
            values += runner(TEXTS)
        return np.concatenate(values)

    expected, found = on_both(run)
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("architecture", ["BertForMaskedLM", "BertLMHeadModel"])
def test_a_model_that_sees_later_words_is_no_language_model(architecture, tmp_path):
    with pytest.raises(InputError, match="not a left-to-right language model"):
        networks.CausalNetwork(saved(tmp_path, architecture, BERT)[0], CPU)
