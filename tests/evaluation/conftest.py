from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from pivot_analysis.evaluation import withholding


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """Random networks over characters: a `classifier`, an `encoder`, `sts`, `nli` and `lm`."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, processors

    letters = ["<s>", "<unk>", *map(chr, range(32, 127))]
    tokenizer = Tokenizer(models.BPE({c: i for i, c in enumerate(letters)}, [], unk_token="<unk>"))
    tokenizer.post_processor = processors.TemplateProcessing("$A", "$A <s> $B", [("<s>", 0)])
    special = {"bos_token": "<s>", "pad_token": "<s>", "unk_token": "<unk>"}
    size = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    size |= {"vocab_size": len(letters), "initializer_range": 0.5}

    def bert(**more):
        return transformers.BertConfig(intermediate_size=16, **size, **more)

    torch.manual_seed(0)
    classify, labels = (
        transformers.BertForSequenceClassification,
        ["contradiction", "entailment", "neutral"],
    )
    networks = {
        "classifier": classify(bert()),
        "encoder": transformers.BertModel(bert()),
        "sts": classify(bert(num_labels=1)),
        "nli": classify(bert(id2label=dict(enumerate(labels)))),
        "lm": transformers.GPT2LMHeadModel(
            transformers.GPT2Config(bos_token_id=0, eos_token_id=0, **size)
        ),
    }
    folders = {name: tmp_path_factory.mktemp(name) for name in networks}
    for name, network in networks.items():
        network.save_pretrained(folders[name])
        fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special)
        fast.save_pretrained(folders[name])
    return SimpleNamespace(**folders)


@pytest.fixture
def untested(monkeypatch):
    """Random networks fail their self-tests. With this fixture, their values are shown anyway."""
    for name in ("style_fault", "similarity_fault", "fluency_fault"):
        monkeypatch.setattr(withholding, name, lambda *_: None)


SUBJECTS = ["ferry", "cabin", "museum", "garden", "market", "studio", "lecture", "canteen"]
SUBJECTS += ["harbour", "library", "orchard", "terrace"]
TIMES = ["when my aunt came", "after the storm", "in early spring", "before it closed"]
TIMES += ["on our last trip", "during the festival", "while we waited outside", "as fog lifted"]
STYLES = {"negative": ["grim", "shabby", "tedious"], "positive": ["charming", "cosy", "splendid"]}


@pytest.fixture(scope="session")
def reviews():
    """A function from a seed to synthetic `train` data and `pairs`, of which a fifth are copies."""

    def make(seed=0, size=60):
        rng = np.random.default_rng(seed)
        frames = [f"the {s} was {{}} {t} ." for s in SUBJECTS for t in TIMES]
        rows = [
            (frame.format(word), label)
            for frame in frames
            for label, words in STYLES.items()
            for word in rng.choice(words, 2, replace=False)
        ]
        pairs = []
        for frame in rng.choice(frames, size, replace=False):
            own, target = rng.permutation(list(STYLES))
            source, output = (
                frame.format(f"so {rng.choice(STYLES[each])}") for each in (own, target)
            )
            pairs.append((source, source if rng.random() < 0.2 else output, str(target)))
        return SimpleNamespace(
            train=pd.DataFrame(rows, columns=["text", "label"]),
            pairs=pd.DataFrame(pairs, columns=["source", "output", "target"]),
        )

    return make
