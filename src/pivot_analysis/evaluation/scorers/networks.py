"""Running pretrained models. It is imported only when a text is not in the score cache.

A network gives a row of values for each text. The last is 1 if the text was cut at its limit.
"""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from torch import nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from pivot_analysis.classifiers.device import prefers_onednn
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.scorers.hub import Model, ModelUnavailableError

Layer = Callable[[torch.Tensor], torch.Tensor]
_TYPICAL_ROWS = 256
_BATCH_TOKENS = 512
_TREE_TOKENS = 160
_NO_LIMIT = 1_000_000

Ids = list[list[int]]


def linear(weight: torch.Tensor, bias: torch.Tensor | None = None) -> Layer:
    """A float32 linear layer, in the library that is faster on this processor."""
    if not (prefers_onednn() and str(weight.device) == "cpu"):
        return partial(nn.functional.linear, weight=weight, bias=bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), _TYPICAL_ROWS)
    return lambda states: torch.ops.mkldnn._linear_pointwise(states, packed, bias, "none", [], "")


def speed_up(network: nn.Module) -> None:
    """Speed up the linear layers, and GPT-2's GELU, which is written as eight operations."""
    layer: Any
    for layer in network.modules():
        if type(layer) is nn.Linear:
            vars(layer)["forward"] = linear(layer.weight, layer.bias)
        elif type(layer) is Conv1D:
            vars(layer)["forward"] = linear(layer.weight.T, layer.bias)
        elif type(layer) is NewGELUActivation:
            vars(layer)["forward"] = nn.GELU("tanh")


def length_batches(lengths: Sequence[int], pads: bool) -> Iterator[list[int]]:
    """Row numbers in batches of similar lengths, or of one length unless the network `pads`."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        is_full = (len(batch) + 1) * lengths[row] > _BATCH_TOKENS
        if batch and (is_full or (not pads and lengths[row] > lengths[batch[0]])):
            yield batch
            batch = []
        batch.append(row)
    yield batch


def tree_batches(ids: Ids) -> Iterator[list[int]]:
    """Row numbers in batches of texts that begin alike, with a limit on their distinct prefixes."""
    batch: list[int] = []
    prefixes: set[tuple[int, ...]] = set()
    for row in sorted(range(len(ids)), key=ids.__getitem__):
        own = {tuple(ids[row][:end]) for end in range(1, len(ids[row]))}
        if batch and len(prefixes | own) > _TREE_TOKENS:
            yield batch
            batch, prefixes = [], set()
        batch.append(row)
        prefixes |= own
    yield batch


def _positions(network: Any) -> int:
    """The most tokens that a network can number. RoBERTa starts after its padding token."""
    stated = getattr(getattr(network, "config", None), "max_position_embeddings", -1)
    tables = (
        each for name, each in network.named_modules() if name.endswith("position_embeddings")
    )
    padding = getattr(next(tables, None), "padding_idx", None)
    return _NO_LIMIT if stated < 0 else stated - (0 if padding is None else padding + 1)


class Network:
    """A tokenizer and a model in float32, on a device. It reads at most `limit` tokens."""

    auto_class: str
    pads = True

    def __init__(self, model: Model, device: torch.device, max_tokens: int | None = None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        # Else loading `pytorch_model.bin` asks the hub to convert the model's repository.
        os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
        self.device = device
        try:
            self.network, self.tokenizer, transformer = self._load(*model.location)
        except Exception as error:  # Damaged files raise many kinds.
            raise ModelUnavailableError(model.name, error) from error
        if len(self.tokenizer) <= len(self.tokenizer.all_special_tokens):
            raise ModelUnavailableError(model.name, "its tokenizer files are missing")
        if self.tokenizer.pad_token is None:
            self.tokenizer.pad_token = self.tokenizer.eos_token or self.tokenizer.decode([0])
        self.limit = min(max_tokens or self.tokenizer.model_max_length, _positions(transformer))
        self.network.float().to(device).eval()
        speed_up(self.network)

    def _load(self, name: str, where: dict[str, Any]) -> tuple[Any, Any, Any]:
        """What is called, its tokenizer, and the transformer within it."""
        auto_class = getattr(transformers, self.auto_class)
        network, report = auto_class.from_pretrained(name, output_loading_info=True, **where)
        if report["missing_keys"]:
            absent = min(report["missing_keys"])
            raise ValueError(f"it is another kind of model, with no weights for {absent}")
        return network, transformers.AutoTokenizer.from_pretrained(name, **where), network

    def _in_batches(
        self, whole: Ids, run: Callable[[list[int]], torch.Tensor], batches: Ids | None = None
    ) -> np.ndarray:
        """What `run` gives for each text, whose tokens before any cut are `whole`."""
        lengths = np.array([len(ids) for ids in whole])
        batches = batches or list(
            length_batches(np.minimum(lengths, self.limit).tolist(), self.pads)
        )
        with torch.inference_mode():
            values = np.concatenate([run(rows).cpu().numpy() for rows in batches])
        return np.column_stack([values[np.argsort(np.concatenate(batches))], lengths > self.limit])

    def __call__(self, texts: list[str]) -> np.ndarray:
        raise NotImplementedError


class Encoder(Network):
    """The vectors that sentence-transformers gives, scaled to unit length."""

    def _load(self, name: str, where: dict[str, Any]) -> tuple[Any, Any, Any]:
        from sentence_transformers import SentenceTransformer

        network = SentenceTransformer(name, device="cpu", **where)
        return network, network.tokenizer, network.transformers_model

    def __call__(self, texts: list[str]) -> np.ndarray:
        self.network.max_seq_length = self.limit
        whole = self.tokenizer(texts)["input_ids"]

        def run(rows: list[int]) -> torch.Tensor:
            # No network takes an input without tokens.
            batch = [texts[row] if whole[row] else self.tokenizer.pad_token for row in rows]
            options = {"convert_to_tensor": True, "normalize_embeddings": True}
            return self.network.encode(batch, batch_size=len(rows), **options)

        return self._in_batches(whole, run)


class Classifier(Network):
    """The logits of a sequence classifier."""

    auto_class = "AutoModelForSequenceClassification"
    pads = False  # Padding changes the logits of some, such as those that read the last token.

    def __call__(self, texts: list[str]) -> np.ndarray:
        if getattr(self.network.config, "pad_token_id", None) is None:
            self.network.config.pad_token_id = -1  # GPT-2 takes no batch without one.
        whole = self.tokenizer(texts)["input_ids"]

        def run(rows: list[int]) -> torch.Tensor:
            batch = [texts[row] if whole[row] else self.tokenizer.pad_token for row in rows]
            inputs = self.tokenizer(batch, truncation=True, max_length=self.limit)
            tensors = {key: torch.tensor(ids, device=self.device) for key, ids in inputs.items()}
            return self.network(**tensors).logits

        return self._in_batches(whole, run)


class CrossEncoder(Network):
    """The scores that sentence-transformers gives to pairs of texts, which come as JSON."""

    def _load(self, name: str, where: dict[str, Any]) -> tuple[Any, Any, Any]:
        import sentence_transformers

        network = sentence_transformers.CrossEncoder(name, device="cpu", **where)
        stored = str(network.model.config.architectures)
        if "ForSequenceClassification" not in stored and "ForCausalLM" not in stored:
            raise ValueError("it is no cross-encoder, so its scores would be random")
        return network, network.tokenizer, network.model

    def __call__(self, texts: list[str]) -> np.ndarray:
        self.tokenizer.model_max_length = self.limit
        pairs = [json.loads(text) for text in texts]

        def run(rows: list[int]) -> torch.Tensor:
            batch = [pairs[row] for row in rows]
            scores = self.network.predict(batch, batch_size=len(rows), convert_to_tensor=True)
            return scores.reshape(len(rows), -1)

        first, second = map(list, zip(*pairs, strict=True))
        return self._in_batches(self.tokenizer(first, second)["input_ids"], run)


class LanguageModel(Network):
    """A text's negative log-likelihood under a left-to-right model, and its number of tokens."""

    auto_class = "AutoModelForCausalLM"

    def __init__(self, model: Model, device: torch.device, max_tokens: int | None = None) -> None:
        super().__init__(model, device, max_tokens)
        start = self.tokenizer.bos_token_id
        self.start = self.tokenizer.eos_token_id if start is None else start
        # Other kinds of model may ignore a mask or the positions, or attend to a window.
        self.shares_prefixes = self.network.config.model_type == "gpt2"
        is_masked = "ForMaskedLM" in str(self.network.config.architectures)
        if self.start is None or is_masked or self._looks_ahead():
            raise InputError(
                f"{model.name!r} is not a left-to-right language model, so it gives no perplexity. "
                "Give --language-model one such as GPT-2, not a masked one such as BERT."
            )

    def __call__(self, texts: list[str]) -> np.ndarray:
        encoded = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        whole = [[self.start, *ids] for ids in encoded]
        cut = [ids[: self.limit] for ids in whole]
        run = self._as_tree if self.shares_prefixes else self._padded
        batches = list(tree_batches(cut)) if self.shares_prefixes else None
        return self._in_batches(whole, lambda rows: run([cut[row] for row in rows]), batches)

    def _padded(self, ids: Ids) -> torch.Tensor:
        width = max(2, *map(len, ids))
        # Padding on the right cannot change what comes before it.
        losses = self._losses([each + [self.start] * (width - len(each)) for each in ids])
        tokens = torch.tensor([len(each) - 1 for each in ids], device=self.device)
        counted = torch.arange(width - 1, device=self.device) < tokens[:, None]
        return torch.stack([(losses * counted).sum(1), tokens], 1)

    def _as_tree(self, ids: Ids) -> torch.Tensor:
        """Read each distinct prefix once. Rewrites of one source mostly begin alike."""
        nodes = {(-1, self.start): 0}  # by their parent and their token
        paths = []
        for each in ids:
            path = [0]
            for token in each[1:-1]:
                path.append(nodes.setdefault((path[-1], token), len(nodes)))
            paths.append(path)
        sees = np.eye(len(nodes), dtype=bool)
        for (parent, _), node in list(nodes.items())[1:]:
            sees[node] |= sees[parent]
        mask = torch.tensor(sees, device=self.device)
        logits = self.network(
            torch.tensor([[token for _, token in nodes]], device=self.device),
            attention_mask=torch.where(mask, 0.0, -torch.inf)[None, None],
            position_ids=mask.sum(1)[None] - 1,
            use_cache=False,
        ).logits
        log_p = logits[0].log_softmax(1)
        rows = []
        for path, (_, *tokens) in zip(paths, ids, strict=True):
            rows.append([-log_p[path[: len(tokens)], tokens].sum().item(), len(tokens)])
        return torch.tensor(rows)

    def _losses(self, ids: Ids) -> torch.Tensor:
        batch = torch.tensor(ids, device=self.device)
        logits = self.network(batch[:, :-1], use_cache=False).logits
        return -logits.log_softmax(2).gather(2, batch[:, 1:, None])[..., 0]

    @torch.inference_mode()
    def _looks_ahead(self) -> bool:
        """Whether a later token changes an earlier one's loss, as in a masked language model."""
        one, other = self._losses([[self.start, 5, 6, later, 9] for later in (7, 8)])
        return not torch.allclose(one[:2], other[:2], atol=1e-3)


NETWORKS: dict[str, type[Network]] = {
    "encoder": Encoder,
    "classifier": Classifier,
    "cross-encoder": CrossEncoder,
    "language model": LanguageModel,
}
