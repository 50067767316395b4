from types import SimpleNamespace

import pytest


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
