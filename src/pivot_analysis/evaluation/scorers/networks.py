"""Running pretrained transformers. It is imported only when a sentence is not in the cache."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import torch
import transformers

from pivot_analysis.classifiers.device import choose_device
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.options import ENCODER
from pivot_analysis.evaluation.scorers.cache import Compute
from pivot_analysis.evaluation.scorers.hub import Model, ModelUnavailableError
from pivot_analysis.evaluation.scorers.speedups import linear, speed_up

_BATCH_TOKENS = 512
_TREE_NODES = 256  # Attention is quadratic in this, and matrix products want it large.
_HEAD_WORDS = 1024  # The logits of this many words fit the processor's cache.
_MAX_TOKENS = 512

Ids = list[list[int]]


def length_batches(lengths: Sequence[int], tokens: int = _BATCH_TOKENS) -> Iterator[list[int]]:
    """Row numbers in batches of one length, which need no padding, and of about `tokens` tokens."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for length, group in groupby(order, lengths.__getitem__):
        rows = list(group)
        count = min(math.ceil(len(rows) * length / tokens), len(rows))
        yield from (rows[start::count] for start in range(count))


def _in_batches(ids: Ids, run: Callable[[list[int]], torch.Tensor]) -> list[np.ndarray]:
    """What `run` gives for each row of `ids`, in their order."""
    values: dict[int, np.ndarray] = {}
    with torch.inference_mode():
        for rows in length_batches([len(row) for row in ids]):
            values.update(zip(rows, run(rows).cpu().numpy(), strict=True))
    return [values[row] for row in range(len(ids))]


class _Network:
    """A tokenizer and a model in float32, on the chosen device."""

    kind: Any

    def __init__(self, model: Model, device: torch.device) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device = device
        try:
            self.tokenizer, network, self.limit = self._load(model)
        except Exception as error:  # Damaged files raise many kinds.
            raise ModelUnavailableError(model.name, error) from error
        if len(self.tokenizer) <= len(self.tokenizer.all_special_tokens):
            raise ModelUnavailableError(model.name, "its tokenizer files are missing")
        if self.tokenizer.pad_token is None:
            self.tokenizer.pad_token = self.tokenizer.eos_token or self.tokenizer.decode([0])
        self.network = network.float().to(self.device).eval()
        speed_up(getattr(self.network, "base_model", self.network))

    def _load(self, model: Model) -> tuple[Any, Any, int]:
        """The tokenizer, the network, and the most tokens that it reads."""
        tokenizer = transformers.AutoTokenizer.from_pretrained(model.folder)
        network, loaded = self.kind.from_pretrained(
            model.folder, use_safetensors=True, output_loading_info=True
        )
        if absent := sorted(key for key in loaded["missing_keys"] if "pooler" not in key):
            raise ValueError(f"it is another kind of model, with no weights for {absent[0]}")
        positions = getattr(network.config, "max_position_embeddings", _MAX_TOKENS)
        return tokenizer, network, min(positions, tokenizer.model_max_length, _MAX_TOKENS)

    def _ids(self, texts: list[str]) -> Ids:
        """A text without tokens gets the pad token, since no network takes an empty input."""
        rows = self.tokenizer(texts, truncation=True, max_length=self.limit)["input_ids"]
        return [row or [self.tokenizer.pad_token_id] for row in rows]

    def _tensor(self, values: Any) -> torch.Tensor:
        return torch.as_tensor(values, device=self.device)


class EncoderNetwork(_Network):
    """The vectors that sentence-transformers gives, scaled to unit length."""

    def _load(self, model: Model) -> tuple[Any, Any, int]:
        from sentence_transformers import SentenceTransformer

        network = SentenceTransformer(str(model.folder), device="cpu")
        if model.name == ENCODER:  # The shipped fits and cached scores were made with this limit.
            network.max_seq_length = _MAX_TOKENS
        return network.tokenizer, network, _MAX_TOKENS

    def __call__(self, texts: list[str]) -> list[np.ndarray]:
        ids, pad = self._ids(texts), self.tokenizer.pad_token

        def run(rows: list[int]) -> torch.Tensor:
            batch = [pad if ids[r] == [self.tokenizer.pad_token_id] else texts[r] for r in rows]
            vectors = self.network.encode(
                batch, batch_size=len(rows), convert_to_tensor=True, show_progress_bar=False
            )
            return torch.nn.functional.normalize(vectors)

        return _in_batches(ids, run)


class ClassifierNetwork(_Network):
    """Log-probabilities of a sequence classifier's labels."""

    kind = transformers.AutoModelForSequenceClassification

    def __init__(self, model: Model, device: torch.device) -> None:
        super().__init__(model, device)
        config = self.network.config
        if getattr(config, "pad_token_id", None) is None:  # GPT-2 takes no batch without one.
            config.pad_token_id = -1
        if config.model_type == "distilbert":  # Of the last layer, it reads the first token only.
            last = self.network.base_model.transformer.layer[-1]
            last.sa_layer_norm.register_forward_pre_hook(lambda _, inputs: inputs[0][:, :1])

    def __call__(self, texts: list[str]) -> list[np.ndarray]:
        ids = self._ids(texts)

        def run(rows: list[int]) -> torch.Tensor:
            return self.network(self._tensor([ids[row] for row in rows])).logits.log_softmax(1)

        return _in_batches(ids, run)


class CausalNetwork(_Network):
    """Each token's negative log-likelihood under a left-to-right language model.

    Rewrites of one source often start alike. Sorted sentences are therefore merged into prefix
    trees, in which a token attends to its ancestors only, so a shared prefix is computed once.
    A model that fails a self-test of this runs in plain batches.
    """

    kind = transformers.AutoModelForCausalLM

    def __init__(self, model: Model, device: torch.device) -> None:
        super().__init__(model, device)
        start = self.tokenizer.bos_token_id
        self.start = self.tokenizer.eos_token_id if start is None else start
        masked = "ForMaskedLM" in str(self.network.config.architectures)
        if self.start is None or masked or self._looks_ahead():
            raise InputError(
                f"{model.name!r} is not a left-to-right language model, so it gives no perplexity. "
                "Give --language-model one such as GPT-2, not a masked one such as BERT."
            )
        self._head = self.network.get_output_embeddings().weight
        self._head_blocks = [linear(block) for block in self._head.split(_HEAD_WORDS)]
        self.shares_prefixes = self._trees_work()

    def __call__(self, texts: list[str]) -> list[np.ndarray]:
        encoded = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        ids = [[self.start, *row[: self.limit - 1]] for row in encoded]
        return self.by_trees(ids) if self.shares_prefixes else self.by_batches(ids)

    def by_batches(self, ids: Ids) -> list[np.ndarray]:
        """The plain way."""

        def run(rows: list[int]) -> torch.Tensor:
            batch = self._tensor([ids[row] for row in rows])
            scores = self.network(batch).logits[:, :-1].log_softmax(2)
            return -scores.gather(2, batch[:, 1:, None])[..., 0]

        return _in_batches(ids, run)

    @torch.inference_mode()
    def by_trees(self, ids: Ids) -> list[np.ndarray]:
        """The same numbers, with shared prefixes computed once."""
        losses = {row: np.zeros(0, np.float32) for row in range(len(ids))}
        nodes: dict[tuple[int, int], int] = {}  # (parent node, token) -> node
        paths: dict[int, list[int]] = {}
        order = sorted((r for r in range(len(ids)) if len(ids[r]) > 1), key=ids.__getitem__)
        for row in order:
            path = [-1]
            for token in ids[row][:-1]:  # the last token predicts nothing
                path.append(nodes.setdefault((path[-1], token), len(nodes)))
            paths[row] = path[1:]
            if len(nodes) >= _TREE_NODES or row == order[-1]:
                losses.update(self._score_tree(list(nodes), paths, ids))
                nodes, paths = {}, {}
        return [losses[row] for row in range(len(ids))]

    def _score_tree(
        self, nodes: list[tuple[int, int]], paths: dict[int, list[int]], ids: Ids
    ) -> dict[int, np.ndarray]:
        visible = np.eye(len(nodes), dtype=bool)
        for node, (parent, _) in enumerate(nodes):
            if parent >= 0:
                visible[node] |= visible[parent]
        mask = np.where(visible, 0, np.finfo(np.float32).min).astype(np.float32)
        states = self.network.base_model(
            input_ids=self._tensor([[token for _, token in nodes]]),
            position_ids=self._tensor(visible.sum(1)[None] - 1),
            attention_mask=self._tensor(mask[None, None]),
            use_cache=False,
        ).last_hidden_state[0]
        at = self._tensor([node for path in paths.values() for node in path])
        following = self._tensor([token for row in paths for token in ids[row][1:]])
        picked = (states[at] * self._head[following]).sum(1)
        total = torch.stack([block(states).logsumexp(1) for block in self._head_blocks]).logsumexp(
            0
        )
        ends = np.cumsum([len(path) for path in paths.values()])[:-1]
        return dict(zip(paths, np.split((total[at] - picked).cpu().numpy(), ends), strict=True))

    def _trees_work(self) -> bool:
        probe = [[self.start, *row] for row in ([5, 6, 7, 8], [5, 6, 9, 7, 8], [7, 5, 6])]
        try:
            merged = np.concatenate(self.by_trees(probe))
        except (AttributeError, RuntimeError, TypeError, ValueError):
            return False
        return bool(np.allclose(merged, np.concatenate(self.by_batches(probe)), atol=2e-3))

    def _looks_ahead(self) -> bool:
        """Whether a later token changes an earlier one's loss, as in a masked language model."""
        one, other = self.by_batches([[self.start, 5, 6, last] for last in (7, 8)])
        return not np.allclose(one[:-1], other[:-1], atol=1e-3)


_in_use: WeakValueDictionary[tuple[str, str, str], Compute] = WeakValueDictionary()


def load_network(kind: str, model: Model, device: str) -> Compute:
    """The network behind a kind of scorer, on `auto`, `cpu` or `cuda`. Scorers share one copy."""
    classes: dict[str, Callable[[Model, torch.device], Compute]] = {
        "encoder-v1": EncoderNetwork,
        "causal-lm-v1": CausalNetwork,
        "classifier-v1": ClassifierNetwork,
    }
    key = kind, model.digest, device
    network = _in_use[key] = _in_use.get(key) or classes[kind](model, choose_device(device))
    return network
