"""Time `evaluate --scorers sentiment`, with no cached score, against a plain transformers script.

Both get Li et al.'s 1,000 Yelp sentences with their human rewrites, from PIVOT_MIRROR or the
network. The plain script only runs the three models. `evaluate` also trains on Yelp's dev set,
scales its scores against real sentences, and scores three controls.
"""

import argparse
import csv
import json
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from measure import python

HERE = Path(__file__).resolve()
BATCH = 32
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LANGUAGE_MODEL = "distilbert/distilgpt2"
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def prepare(folder: Path) -> None:
    """Write the pairs as prose, which is how `evaluate` shows them to the models."""
    import pandas as pd

    from pivot_analysis.corpus.tokenize import normalize
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.datasets.store import Store
    from pivot_analysis.evaluation.scorers.hub import find_model
    from pivot_analysis.evaluation.scorers.pretrained import as_prose

    store = Store(Sources.from_config({"cache": folder / "cache"}))
    names = [f"li:evaluation/outputs/yelp/sentiment.test.{k}.human" for k in (0, 1)]
    paths = store.fetch(names).values()
    rows = [
        (*map(as_prose, normalize(line.split("\t"))), target)
        for path, target in zip(paths, ("positive", "negative"), strict=True)
        for line in path.read_text("utf-8", "replace").splitlines()
    ]
    pairs = pd.DataFrame(rows, columns=["source", "output", "target"])
    pairs.to_csv(folder / "pairs.csv", index=False)
    print(json.dumps([str(find_model(m).folder) for m in (ENCODER, LANGUAGE_MODEL, CLASSIFIER)]))


def plain(pairs: Path, encoder: str, language_model: str, classifier: str) -> None:
    """Similarity of each pair, and perplexity and sentiment of each output, in padded batches."""
    import torch
    import transformers as hf

    def run(kind: Any, folder: str, texts: list[str]) -> Iterator[tuple[Any, Any, Any]]:
        tokenizer, model = hf.AutoTokenizer.from_pretrained(folder), kind.from_pretrained(folder)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        for start in range(0, len(texts), BATCH):
            batch = tokenizer(texts[start : start + BATCH], padding=True, return_tensors="pt")
            yield batch["input_ids"], batch["attention_mask"], model(**batch)

    with pairs.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    sources, outputs = ([row[side] for row in rows] for side in ("source", "output"))
    torch.set_grad_enabled(False)
    batches = run(hf.AutoModel, encoder, sources + outputs)
    vectors = torch.cat([(out[0] * mask[..., None]).sum(1) for _, mask, out in batches])
    loss = tokens = 0.0
    started = [f"<|endoftext|>{text}" for text in outputs]
    for ids, mask, out in run(hf.AutoModelForCausalLM, language_model, started):
        losses = -out.logits[:, :-1].log_softmax(2).gather(2, ids[:, 1:, None])[..., 0]
        loss, tokens = loss + float((losses * mask[:, 1:]).sum()), tokens + int(mask[:, 1:].sum())
    batches = run(hf.AutoModelForSequenceClassification, classifier, outputs)
    positive = torch.cat([out.logits.argmax(1) for *_, out in batches]).float().mean()
    similarity = torch.cosine_similarity(vectors[: len(rows)], vectors[len(rows) :]).mean()
    values = {"sim_encoder": float(similarity), "positive": float(positive)}
    print(json.dumps(values | {"pp": math.exp(loss / tokens)}))


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        python(HERE.with_name("programs.py"), "yelp_csv", folder / "train.csv")
        models = python(HERE, "prepare", folder).report
        os.environ["PIVOT_CACHE"] = str(folder / "empty")
        files = [f"--train={folder}/train.csv", f"{folder}/pairs.csv"]
        ours = python("-m", "pivot_analysis", "evaluate", *files, "--scorers=sentiment", "--json")
        peer = python(HERE, "plain", folder / "pairs.csv", *models)
    print(f"evaluate: {ours}\nplain transformers: {peer}\nratio: {ours.seconds / peer.seconds:.2f}")
    both = {m: (ours.report["systems"]["pairs"][m], peer.report[m]) for m in ("sim_encoder", "pp")}
    print(f"values: {both}")
    return not all(math.isclose(*values, rel_tol=1e-4) for values in both.values())


if __name__ == "__main__":
    if sys.argv[1:2] in (["prepare"], ["plain"]):
        globals()[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
    else:
        sys.exit(main())
