"""Language models, vectors and pretrained networks. The networks here are tiny and random."""

import gzip
import json
import shutil
import struct

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import save_file
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer, models, pre_tokenizers

from pivot_analysis import InputError
from pivot_analysis.corpus.encoder import Encoder
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.recipe import ModelUse
from pivot_analysis.evaluation.scorers.ngram_lm import NgramLanguageModel
from pivot_analysis.evaluation.scorers.pretrained import ModelRunner, ScoreCache
from pivot_analysis.evaluation.scorers.resources import load_resources, read_vectors
from pivot_analysis.evaluation.scorers.vectors import WordVectors

WORDS = ["<s>", "<unk>", "The", "food", "was", "good", "bad", "very", "so", "not"]
TEXTS = ["the food was good", "the food was very very bad", "good", "the food"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    special = {"bos_token": "<s>", "pad_token": "<s>", "unk_token": "<unk>"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(
        path
    )
    torch.manual_seed(0)
    size = {"n_embd": 16, "n_layer": 1, "n_head": 2, "bos_token_id": 0, "eos_token_id": 0}
    config = transformers.GPT2Config(vocab_size=len(WORDS), initializer_range=0.5, **size)
    transformers.GPT2LMHeadModel(config).save_pretrained(path)
    return path


def sentence_transformer(base, folder, pooling, dense=False):
    """`base` with pooling, perhaps a Dense layer, and Normalize, as the Hub's models are saved."""
    shutil.copytree(base, folder)
    modes = {f"pooling_mode_{mode}": mode == pooling for mode in ("mean_tokens", pooling)}
    layers = {"Pooling": {"word_embedding_dimension": 16, **modes}}
    layers |= {"Dense": {"in_features": 16, "out_features": 5}} if dense else {}
    paths = {name: f"{i}_{name}" for i, name in enumerate([*layers, "Normalize"], 1)}
    for name, config in layers.items():
        (folder / paths[name]).mkdir()
        (folder / paths[name] / "config.json").write_text(json.dumps(config))
    if dense:
        weights = {"linear.weight": torch.randn(5, 16), "linear.bias": torch.randn(5)}
        save_file(weights, folder / "2_Dense/model.safetensors")
    modules = [
        {"idx": i, "name": str(i), "path": path, "type": f"sentence_transformers.models.{name}"}
        for i, (name, path) in enumerate({"Transformer": "", **paths}.items())
    ]
    (folder / "modules.json").write_text(json.dumps(modules))
    return folder


def test_an_encoder_gives_the_vectors_of_sentence_transformers(folder, tmp_path):
    variants = [("mean_tokens", False), ("max_tokens", False), ("mean_tokens", True)]
    for number, variant in enumerate(variants):  # One transformer, and one cache.
        saved = str(sentence_transformer(folder, tmp_path / str(number), *variant))
        found = ModelRunner("cpu", tmp_path / "cache").vectors(ModelUse("encoder", saved), TEXTS)
        assert found == pytest.approx(SentenceTransformer(saved).encode(TEXTS), abs=1e-5)
    assert found.shape == (4, 5)


def test_each_distinct_sentence_is_scored_once_ever(tmp_path):
    seen = []

    def compute(texts):
        seen.extend(texts)
        return [np.array([len(text)]) for text in texts]

    for texts in (["aa", "b", "aa"], ["b", "ccc"]):
        assert ScoreCache(tmp_path, "recipe").fetch(texts, compute) == [len(t) for t in texts]
    assert seen == ["aa", "b", "ccc"]
    next(tmp_path.iterdir()).write_bytes(b"damaged" * 99)
    assert ScoreCache(tmp_path, "recipe").fetch(["b"], compute) == [1]


def test_the_corpus_model_is_a_distribution_and_prefers_order():
    encoder = Encoder("whitespace")
    sentences = encoder.encode(["a b c", "a b d", "b c", "d a"] * 3)
    model = NgramLanguageModel(sentences, encoder.words.to_pylist())
    loss, tokens = model.losses(["a b c", "c b a", "x y z"])
    assert loss[0] < loss[1] < loss[2] and tokens.tolist() == [4, 4, 4]
    texts = [""]
    for length in range(5):
        texts += [f"{t} {w}" for t in texts if len(t.split()) == length for w in "abcd"]
    assert 0.9 < np.exp(-model.losses(texts)[0]).sum() <= 1


VECTOR_FILES = {
    "glove": b"a 1 0\nb 0 1\n",
    "word2vec": b"2 2\r\nA 1 0\r\nb 0 1\r\n",
    "binary": b"2 2\na " + struct.pack("<2f", 1, 0) + b"\nb " + struct.pack("<2f", 0, 1),
    "gzip": gzip.compress(b"a 1 0\nb 0 1\n", mtime=0),
}


@pytest.mark.parametrize("name", VECTOR_FILES)
def test_vectors_are_weighted_by_idf(tmp_path, name):
    (tmp_path / name).write_bytes(VECTOR_FILES[name])
    encoder = Encoder("whitespace")
    sentences = encoder.encode(["a b", "a", "c", "c"])
    file = load_resources(ScorerOptions(scorers="local", vectors=tmp_path / name)).vectors
    vectors = WordVectors(sentences, encoder.words.to_pylist(), file)
    assert vectors.cosine(["a b"] * 2, ["a", "b"]) == pytest.approx(np.array([1, 2]) / 5**0.5)
    assert vectors.cosine(["x y", "x"], ["x z", "y"]) == pytest.approx([0.5, 0])


def test_a_damaged_vector_file_names_its_line(tmp_path):
    (tmp_path / "vectors").write_text("a 1 0\nb 0\n")
    with pytest.raises(InputError, match="line 2"):
        read_vectors(tmp_path / "vectors")
