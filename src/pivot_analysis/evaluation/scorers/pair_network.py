"""Running a cross-encoder. It is imported only when a pair is not in the cache."""

import numpy as np
import torch
import transformers

from pivot_analysis.evaluation.scorers.networks import _in_batches, _Network


class PairNetwork(_Network):
    """The logits of a classifier that reads two texts at once. A line feed separates them."""

    kind = transformers.AutoModelForSequenceClassification

    def __call__(self, pairs: list[str]) -> list[np.ndarray]:
        first, second = zip(*(pair.split("\n") for pair in pairs), strict=True)
        inputs = self.tokenizer(list(first), list(second), truncation=True, max_length=self.limit)

        def run(rows: list[int]) -> torch.Tensor:
            batch = {name: self._tensor([ids[row] for row in rows]) for name, ids in inputs.items()}
            return self.network(**batch).logits

        return _in_batches(inputs["input_ids"], run)
