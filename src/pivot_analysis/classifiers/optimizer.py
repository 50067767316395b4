"""The optimisers of the baselines."""

from collections.abc import Iterable

import torch
from torch import Tensor


class LazyAdagrad:
    """Adagrad that touches only the embedding rows of a batch's words.

    Sparse gradients must name each row once. It takes the steps of `torch.optim.Adagrad`, without
    its sorting and masking, and without the second that it takes to import torch's compiler.
    """

    def __init__(self, parameters: Iterable[Tensor], rate: float, floor: float) -> None:
        self.rate = rate
        self.squares = {weights: torch.full_like(weights, floor) for weights in parameters}

    @torch.no_grad()
    def step(self) -> None:
        for weights, squares in self.squares.items():
            gradient = weights.grad
            assert gradient is not None
            if gradient.is_sparse:
                rows, values = gradient._indices()[0], gradient._values()
                seen = squares.index_select(0, rows).addcmul_(values, values)
                squares.index_copy_(0, rows, seen)
                moved = weights.index_select(0, rows).addcmul_(
                    values, seen.rsqrt_(), value=-self.rate
                )
                weights.index_copy_(0, rows, moved)
            else:
                squares.addcmul_(gradient, gradient)
                weights.addcmul_(gradient, squares.rsqrt(), value=-self.rate)


class DenseAdam:
    """Adam over every row at every step, as in Keras, for the authors' recipe."""

    def __init__(self, parameters: Iterable[Tensor], rate: float) -> None:
        self.parameters = list(parameters)
        self.adam = torch.optim.Adam(self.parameters, lr=rate, eps=1e-7, fused=True)

    def step(self) -> None:
        for weights in self.parameters:
            assert weights.grad is not None
            weights.grad = weights.grad.to_dense()
        self.adam.step()
