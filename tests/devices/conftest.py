"""The device under test: a simulated GPU by default, and a real one under `pytest -m gpu`."""

import time

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from pivot_analysis.classifiers.device import choose_device

SIMULATED = torch.device("cpu", 1)
# As on CUDA, these may take an index or a source that is on the CPU.
ACROSS_DEVICES = {"__getitem__", "__setitem__", "copy_", "__set__"}
ACROSS_DEVICES |= {"_has_compatible_shallow_copy_type"}


def holder(tensor):
    """What remembers a tensor's device: its storage, so that views share it."""
    return tensor if tensor.is_sparse else tensor.untyped_storage()


def is_moved(tensor):
    return getattr(holder(tensor), "on_simulated_gpu", False)


class SimulatedGpu(TorchFunctionMode):
    """Makes `cpu:1` a device of its own, which like a GPU refuses tensors from the CPU."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, getattr(function, "__name__", "")
        leaves = tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
        moved = any(map(is_moved, tensors))
        if function == torch.Tensor.device.__get__ and moved:
            return SIMULATED
        if name in ("numpy", "__array__") and moved:
            raise TypeError("Cannot convert a tensor on the simulated GPU to NumPy.")
        result = function(*args, **kwargs)
        if name in ("to", "cpu"):
            places = [p for p in leaves[1:] if isinstance(p, torch.Tensor | torch.device | str)]
            if places or name == "cpu":
                moved = any(is_moved(p) if torch.is_tensor(p) else p == SIMULATED for p in places)
            if moved != is_moved(args[0]):
                result = result.clone()
        elif kwargs.get("device") is not None:
            moved = kwargs["device"] == SIMULATED
            if moved and name == "as_tensor":
                result = result.clone()
        elif moved and any(t.dim() and not is_moved(t) for t in tensors):
            if name not in ACROSS_DEVICES or (name == "__getitem__" and not is_moved(args[0])):
                raise RuntimeError(f"{name} got tensors on two devices.")
            moved = is_moved(args[0])
        for tensor in filter(torch.is_tensor, tree_leaves(result)):
            holder(tensor).on_simulated_gpu = moved
        return result


@pytest.fixture
def simulated():
    with SimulatedGpu():
        yield SIMULATED


@pytest.fixture(params=["simulated", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    """Asking for the GPU's tests without a GPU is a failure, not a skip."""
    if request.param == "cuda":
        return choose_device("cuda")
    return request.getfixturevalue("simulated")


@pytest.fixture
def on_both(device, capsys, request):
    """Calls a function with the CPU and with the device. With a real GPU, it prints the times."""

    def run(function):
        results, seconds = [], []
        for each in (torch.device("cpu"), device):
            began = time.perf_counter()
            results.append(function(each))
            seconds.append(time.perf_counter() - began)
        if device.type == "cuda":
            with capsys.disabled():
                print(f"\n{request.node.name}: CPU {seconds[0]:.1f} s, GPU {seconds[1]:.1f} s")
        return results

    return run
