"""Pretrained networks give their libraries' own values. The models here are tiny and random."""

import json

import numpy as np
import pytest
import sentence_transformers
import sentencepiece
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from pivot_analysis import InputError
from pivot_analysis.classifiers.device import has_onednn
from pivot_analysis.evaluation.recipe import ModelUse
from pivot_analysis.evaluation.scorers import networks
from pivot_analysis.evaluation.scorers.hub import ModelUnavailableError, find_model
from pivot_analysis.evaluation.scorers.pretrained import ModelRunner

CPU = torch.device("cpu")
WORDS = ["<s>", "<pad>", "<unk>", "the", "food", "was", "good", "bad", "very", "so", "not"]
TEXTS = ["the food was good", "the food was very very bad", "so not very good", "good", "the food"]
LONG = " ".join(np.random.default_rng(0).choice(WORDS[3:], 700))
GPT2 = {"n_embd": 16, "n_layer": 2, "n_head": 2, "bos_token_id": 0, "eos_token_id": 0}
NEO = {"hidden_size": 16, "num_layers": 2, "num_heads": 2, "bos_token_id": 0, "eos_token_id": 0}
NEO |= {"attention_types": [[["global", "local"], 1]], "window_size": 2}
BERT = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
ROBERTA = BERT | {"max_position_embeddings": 34}
NETWORKS = {
    "encoder": ("encoder", "BertModel", BERT),
    "GPT-2": ("language model", "GPT2LMHeadModel", GPT2),
    "GPT-Neo": ("language model", "GPTNeoForCausalLM", NEO),
    "DistilBERT": ("classifier", "DistilBertForSequenceClassification", BERT),
    "GPT-2 classifier": ("classifier", "GPT2ForSequenceClassification", GPT2),
}


def saved(folder, architecture, size, **special):
    """Saves a model with a tokenizer that states no limit, and gives the model."""
    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    special |= {"bos_token": "<s>", "unk_token": "<unk>"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    kind = getattr(transformers, architecture)
    network = kind(kind.config_class(**{"vocab_size": len(WORDS), "initializer_range": 0.3} | size))
    network.save_pretrained(folder)
    return network.eval()


def loaded(kind, folder, device=CPU):
    return networks.NETWORKS[kind](find_model(str(folder)), device)


@torch.no_grad()
def plainly(kind, network, text, limit=None):
    ids = torch.tensor([[WORDS.index(word) for word in text.split()][:limit]])
    if kind == "encoder":
        return torch.nn.functional.normalize(network(ids)[0].mean(1))[0].tolist()
    if kind == "language model":
        started = torch.nn.functional.pad(ids, (1, 0))
        return [network(started, labels=started).loss.item() * ids.numel(), ids.numel()]
    return network(ids).logits[0].tolist()


@pytest.fixture(params=["torch", "oneDNN"])
def layers(request, monkeypatch):
    """Each library of linear layers, whichever this processor prefers."""
    if request.param == "oneDNN" and not has_onednn():
        pytest.skip("needs an x86 processor")
    monkeypatch.setattr(networks, "prefers_onednn", lambda: request.param == "oneDNN")


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_gives_what_transformers_gives_for_each_text_alone(name, layers, tmp_path):
    kind, architecture, size = NETWORKS[name]
    network = saved(tmp_path, architecture, size)
    found = loaded(kind, tmp_path)([*TEXTS, ""])
    expected = [[*plainly(kind, network, text), 0] for text in TEXTS]
    assert found[:-1] == pytest.approx(np.array(expected), abs=1e-4)
    assert np.isfinite(found[-1]).all()


@pytest.mark.parametrize("seed", range(3))
def test_texts_that_share_prefixes_keep_their_own_losses(seed, tmp_path):
    rng = np.random.default_rng(seed)
    texts = [" ".join(rng.choice(WORDS[3:6], rng.integers(1, 12))) for _ in range(150)]
    network = saved(tmp_path, "GPT2LMHeadModel", GPT2)
    model = loaded("language model", tmp_path)
    assert model.shares_prefixes
    expected = [[*plainly("language model", network, text), 0] for text in texts]
    assert model(texts) == pytest.approx(np.array(expected), abs=1e-4)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_gives_the_cpus_values_on_the_device(name, on_both, tmp_path):
    kind, architecture, size = NETWORKS[name]
    saved(tmp_path, architecture, size)

    def run(device):
        network = loaded(kind, tmp_path, device)
        assert next(network.network.parameters()).device.type == device.type
        return network(TEXTS)

    # The simulated device cannot follow oneDNN's packed weights, which no GPU uses.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(networks, "prefers_onednn", lambda: False)
        expected, found = on_both(run)
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "architecture", "size", "limit"),
    [
        ("classifier", "RobertaForSequenceClassification", ROBERTA, 32),
        ("encoder", "RobertaModel", ROBERTA, 32),
        ("classifier", "BertForSequenceClassification", BERT, 512),
        (
            "classifier",
            "XLNetForSequenceClassification",
            {"d_model": 16, "n_head": 2, "n_layer": 1},
            None,
        ),
    ],
)
def test_a_long_text_is_read_as_far_as_the_model_can(kind, architecture, size, limit, tmp_path):
    network = saved(tmp_path, architecture, size)
    *values, cut = loaded(kind, tmp_path)([LONG])[0]
    assert values == pytest.approx(plainly(kind, network, LONG, limit), abs=1e-4)
    assert cut == (limit is not None)


@pytest.mark.parametrize(
    "head",
    [
        {"num_labels": 3},
        {"num_labels": 3, "problem_type": "multi_label_classification"},
        {"num_labels": 1},
        {"num_labels": 1, "problem_type": "regression"},
    ],
)
def test_every_head_gives_the_scores_of_the_pipeline(head, tmp_path):
    saved(tmp_path, "BertForSequenceClassification", BERT | head)
    pipeline = transformers.pipeline("text-classification", str(tmp_path), device="cpu", top_k=None)
    expected = [
        [r["score"] for r in sorted(row, key=lambda r: r["label"])] for row in pipeline(TEXTS)
    ]
    found = ModelRunner("cpu", None).probabilities(ModelUse("classifier", str(tmp_path)), TEXTS)
    assert found == pytest.approx(np.array(expected), abs=1e-5)


def test_pickled_weights_and_a_bare_sentencepiece_file(tmp_path):
    size = BERT | {"vocab_size": 40}
    network = saved(tmp_path, "XLMRobertaForSequenceClassification", size)
    for path in [*tmp_path.glob("tokenizer*"), tmp_path / "model.safetensors"]:
        path.unlink()
    torch.save(network.state_dict(), tmp_path / "pytorch_model.bin")
    with (tmp_path / "sentencepiece.bpe.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(TEXTS), model_writer=file, vocab_size=20, minloglevel=2
        )
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    expected = [
        network(**tokenizer(text, return_tensors="pt")).logits[0].tolist() for text in TEXTS
    ]
    assert loaded("classifier", tmp_path)(TEXTS)[:, :-1] == pytest.approx(
        np.array(expected), abs=1e-4
    )
    assert len(set(map(tuple, expected))) == len(TEXTS)


@pytest.mark.parametrize("labels", [1, 3])
def test_a_cross_encoder_gives_the_scores_of_sentence_transformers(labels, tmp_path):
    saved(
        tmp_path, "BertForSequenceClassification", BERT | {"num_labels": labels}, pad_token="<pad>"
    )
    pairs = [(text, TEXTS[0]) for text in (*TEXTS, "two\nlines")]
    expected = sentence_transformers.CrossEncoder(str(tmp_path)).predict(pairs)
    found = loaded("cross-encoder", tmp_path)([*map(json.dumps, pairs)])
    assert found[:, :-1].ravel() == pytest.approx(expected.ravel(), abs=1e-4)


@pytest.mark.parametrize("architecture", ["BertForMaskedLM", "BertLMHeadModel"])
def test_a_model_that_sees_later_words_is_no_language_model(architecture, tmp_path):
    saved(tmp_path, architecture, BERT)
    with pytest.raises(InputError, match="not a left-to-right language model"):
        loaded("language model", tmp_path)


@pytest.mark.parametrize("kind", ["classifier", "cross-encoder"])
def test_a_model_without_a_trained_head_is_refused(kind, tmp_path):
    saved(tmp_path, "BertModel", BERT)
    with pytest.raises(ModelUnavailableError, match=r"another kind|no cross-encoder"):
        loaded(kind, tmp_path)


def test_batches_are_of_one_length_unless_they_are_padded():
    lengths = [200, 2, 200, 2, 3, 200]
    assert list(networks.length_batches(lengths, pads=False)) == [[1, 3], [4], [0, 2], [5]]
    assert list(networks.length_batches(lengths, pads=True)) == [[1, 3, 4], [0, 2], [5]]


@pytest.mark.parametrize("keep", [False, True])
def test_one_model_is_in_memory_unless_they_are_kept(keep, tmp_path):
    steps = []
    runner = ModelRunner("cpu", None, steps.append, keep)
    for name in "ab":
        saved(tmp_path / name, "BertForSequenceClassification", BERT)
    for name, text in zip("aba", TEXTS, strict=False):
        runner.probabilities(ModelUse("classifier", str(tmp_path / name)), [text])
    assert sum(step.startswith("Loading") for step in steps) == (2 if keep else 3)
