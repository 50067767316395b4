"""Time each hand-written fast path alone, against the library call that it replaces.

A fast path stays only while it is at least 1.3 times as fast. The times are CPU seconds on one
thread, and the inputs are synthetic.
"""

import time
from collections.abc import Callable

import numpy as np
import torch

from pivot_analysis.classifiers.device import fast_products, prefers_onednn
from pivot_analysis.classifiers.training import LazyAdagrad
from pivot_analysis.evaluation.scorers import networks
from pivot_analysis.evaluation.scorers.hub import find_model

CPU = torch.device("cpu")


def seconds(step: Callable[[], object], repeats: int) -> float:
    step()
    start = time.process_time()
    for _ in range(repeats):
        step()
    return time.process_time() - start


def adagrad() -> tuple[float, float]:
    """Steps on the 500 words of a batch, in an embedding of 50,000."""
    weights = torch.nn.Parameter(torch.randn(50_000, 64))
    rows = torch.randperm(50_000)[None, :500]
    weights.grad = torch.sparse_coo_tensor(
        rows, torch.randn(500, 64), weights.shape, check_invariants=False
    )
    ours = LazyAdagrad([weights], 0.1, 1e-3)
    theirs = torch.optim.Adagrad([weights], 0.1, initial_accumulator_value=1e-3)
    return seconds(ours.step, 2000), seconds(theirs.step, 2000)


@torch.inference_mode()
def linear_layer() -> tuple[float, float]:
    """A batch of 512 tokens through a layer of DistilGPT-2's size."""
    layer, states = torch.nn.Linear(768, 3072), torch.randn(512, 768)
    ours = networks.linear(layer.weight, layer.bias)
    return seconds(lambda: ours(states), 40), seconds(lambda: layer(states), 40)


def training_product() -> tuple[float, float]:
    """A step of a GRU of the `small` CA's size, forwards and backwards."""
    layer, words = torch.nn.GRU(128, 256), torch.randn(16, 64, 128)

    def step() -> None:
        layer(words)[0].sum().backward()

    with fast_products(CPU):
        ours = seconds(step, 40)
    return ours, seconds(step, 40)


def shared_prefixes() -> tuple[float, float]:
    """DistilGPT-2 on five rewrites of each of 40 sentences, which replace one word of twelve."""
    rng = np.random.default_rng(0)
    model = networks.LanguageModel(find_model("distilbert/distilgpt2", None), CPU)
    sources = rng.integers(1000, 5000, (40, 12)).repeat(5, axis=0)
    sources[np.arange(200), rng.integers(12, size=200)] = rng.integers(1000, 5000, 200)
    texts = model.tokenizer.batch_decode(sources)
    ours = seconds(lambda: model(texts), 1)
    model.shares_prefixes = False
    return ours, seconds(lambda: model(texts), 1)


if __name__ == "__main__":
    torch.set_num_threads(1)
    paths = {"Adagrad on a batch's rows": adagrad, "Shared prefixes": shared_prefixes}
    if prefers_onednn():
        paths["oneDNN in training"] = training_product
        paths["oneDNN's linear layer"] = linear_layer
    for name, run in paths.items():
        ours, theirs = run()
        print(f"{name}: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f} times as fast")
