"""The faster layers give what torch's own give."""

import pytest
import torch

from pivot_analysis.evaluation.scorers import speedups

X86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


@pytest.mark.parametrize("onednn", [False, X86 and torch.backends.mkldnn.is_available()])
def test_a_linear_layer_is_the_same_in_either_library(onednn, monkeypatch):
    monkeypatch.setattr(speedups, "_prefers_onednn", lambda: onednn)
    torch.manual_seed(0)
    layer, states = torch.nn.Linear(24, 40), torch.randn(3, 7, 24)
    with torch.inference_mode():
        expected = layer(states)
        speedups.speed_up(layer)
        torch.testing.assert_close(layer(states), expected)
