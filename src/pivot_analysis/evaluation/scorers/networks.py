"""Running pretrained transformers. The only module of the evaluation that imports torch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
import transformers

from pivot_analysis.classifiers.device import choose_device
from pivot_analysis.evaluation.options import ENCODER
from pivot_analysis.evaluation.scorers.cache import Compute
from pivot_analysis.evaluation.scorers.hub import Model, ModelUnavailableError

_BATCH_TOKENS = 2048
_TREE_NODES = 256  # attention is quadratic in this; matrix products want it large
_LOGIT_ROWS = 256
_HEAD_WORDS = 1024
_MAX_TOKENS = 512


def length_batches(lengths: Sequence[int], tokens: int = _BATCH_TOKENS) -> Iterator[list[int]]:
    """Row numbers in batches of similar length, each padding to at most `tokens` tokens."""
    batch: list[int] = []
    for row in np.argsort(lengths, kind="stable").tolist():
        if batch and (len(batch) + 1) * lengths[row] > tokens:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


@contextmanager
def _loading(model: Model) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # Damaged files raise many kinds.
        raise ModelUnavailableError(model.name, error) from error


def _require_tokenizer(model: Model, tokenizer: Any) -> None:
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ModelUnavailableError(model.name, "its tokenizer files are missing")


class _Network:
    """A tokenizer and a model in float32, on the chosen device."""

    def __init__(self, model: Model, kind: Any, device: str) -> None:
        self.device = choose_device(device)
        with _loading(model):
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(model.folder)
            network, loaded = kind.from_pretrained(
                model.folder, use_safetensors=True, output_loading_info=True
            )
        absent = sorted(key for key in loaded["missing_keys"] if "pooler" not in key)
        if absent:
            raise ModelUnavailableError(
                model.name, f"it is another kind of model, with no weights for {absent[0]}"
            )
        _require_tokenizer(model, self.tokenizer)
        self.network = network.float().to(self.device).eval()
        positions = getattr(network.config, "max_position_embeddings", _MAX_TOKENS)
        self.limit = min(positions, self.tokenizer.model_max_length, _MAX_TOKENS)

    def _padded(self, texts: list[str]) -> Iterator[tuple[list[int], dict[str, torch.Tensor]]]:
        ids = self.tokenizer(texts, truncation=True, max_length=self.limit)["input_ids"]
        for rows in length_batches([len(row) for row in ids]):
            batch = self.tokenizer.pad({"input_ids": [ids[r] for r in rows]}, return_tensors="pt")
            yield rows, {key: value.to(self.device) for key, value in batch.items()}


class EncoderNetwork:
    """The vectors that sentence-transformers gives, scaled to unit length."""

    def __init__(self, model: Model, device: str) -> None:
        from sentence_transformers import SentenceTransformer

        with _loading(model):
            self.network = SentenceTransformer(str(model.folder), device="cpu")
        _require_tokenizer(model, self.network.tokenizer)
        self.network.float().to(choose_device(device))
        if model.name == ENCODER:  # The shipped fits and cached scores were made with this limit.
            self.network.max_seq_length = _MAX_TOKENS

    def __call__(self, texts: list[str]) -> list[np.ndarray]:
        return list(self.network.encode(texts, normalize_embeddings=True, show_progress_bar=False))


class ClassifierNetwork(_Network):
    """Log-probabilities of a sequence classifier's labels."""

    def __init__(self, model: Model, device: str) -> None:
        super().__init__(model, transformers.AutoModelForSequenceClassification, device)

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> list[np.ndarray]:
        scores: dict[int, np.ndarray] = {}
        for rows, batch in self._padded(texts):
            logits = self.network(**batch).logits
            scores.update(zip(rows, logits.log_softmax(1).cpu().numpy(), strict=True))
        return [scores[row] for row in range(len(texts))]


class CausalNetwork(_Network):
    """Each token's negative log-likelihood under a left-to-right language model.

    Rewrites of one source often start alike. Sorted sentences are therefore merged into prefix
    trees, in which a token attends to its ancestors only: a shared prefix is computed once and
    nothing is padded. A model that fails a self-test of this runs in plain length batches.
    """

    def __init__(self, model: Model, device: str) -> None:
        super().__init__(model, transformers.AutoModelForCausalLM, device)
        start = self.tokenizer.bos_token_id
        self.start = self.tokenizer.eos_token_id if start is None else start
        if self.start is None:
            raise ModelUnavailableError(model.name, "it is not a left-to-right language model")
        self.shares_prefixes = self._trees_work()

    def __call__(self, texts: list[str]) -> list[np.ndarray]:
        encoded = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        ids = [[self.start, *row[: self.limit - 1]] for row in encoded]
        return self.by_trees(ids) if self.shares_prefixes else self.by_batches(ids)

    @torch.inference_mode()
    def by_batches(self, ids: list[list[int]]) -> list[np.ndarray]:
        """The plain way. Padding is on the right, where no real token can see it."""
        losses: dict[int, np.ndarray] = {}
        for rows in length_batches([len(row) for row in ids], _LOGIT_ROWS):
            width = len(ids[rows[-1]])
            batch = self._tensor([ids[r] + [self.start] * (width - len(ids[r])) for r in rows])
            scores = self.network(batch).logits[:, :-1].log_softmax(2)
            picked = -scores.gather(2, batch[:, 1:, None])[..., 0].cpu().numpy()
            losses.update({r: picked[i, : len(ids[r]) - 1] for i, r in enumerate(rows)})
        return [losses[row] for row in range(len(ids))]

    @torch.inference_mode()
    def by_trees(self, ids: list[list[int]]) -> list[np.ndarray]:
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
        self, nodes: list[tuple[int, int]], paths: dict[int, list[int]], ids: list[list[int]]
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
        head = self.network.get_output_embeddings().weight
        picked = (states[at] * head[following]).sum(1)
        # In blocks of words that fit the processor's cache.
        blocks = [(states @ block.T).logsumexp(1) for block in head.split(_HEAD_WORDS)]
        total = torch.stack(blocks).logsumexp(0)
        ends = np.cumsum([len(path) for path in paths.values()])[:-1]
        return dict(zip(paths, np.split((total[at] - picked).cpu().numpy(), ends), strict=True))

    def _trees_work(self) -> bool:
        probe = [[self.start, *row] for row in ([5, 6, 7, 8], [5, 6, 9, 7, 8], [7, 5, 6])]
        try:
            merged = np.concatenate(self.by_trees(probe))
        except (AttributeError, RuntimeError, TypeError, ValueError):
            return False
        return bool(np.allclose(merged, np.concatenate(self.by_batches(probe)), atol=2e-3))

    def _tensor(self, values: Any) -> torch.Tensor:
        return torch.as_tensor(values, device=self.device)


NETWORKS: dict[str, Callable[[Model, str], Compute]] = {
    "encoder-v1": EncoderNetwork,
    "causal-lm-v1": CausalNetwork,
    "classifier-v1": ClassifierNetwork,
}
